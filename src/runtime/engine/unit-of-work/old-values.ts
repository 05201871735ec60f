import { formulaValue } from "../../../common/field-types/values.ts";
import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Model } from "../../../language/model/model.ts";
import { isVariable } from "../../../language/rules/build.ts";
import { compileRule, type Evaluator } from "../../../language/rules/evaluate.ts";
import {
  bind,
  bindAll,
  type EvaluationContext,
  rootScope,
  type Scope,
} from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { nodesOf } from "../../../language/rules/walk.ts";
import { preselecting } from "./preselection.ts";
import { LiveRecord, PastRecord } from "./records.ts";
import type { UnitOfWork } from "./unit-of-work.ts";

// The data as it was before the write. The database has only the present, so the past is worked out in memory: a record
// that the write has not touched is as it was, and one that it has touched has kept its row.

/** What a rule gave for the record before the write. */
export function pastVerdict(
  unitOfWork: UnitOfWork,
  rule: Rule,
  past: PastRecord,
  me: LiveRecord | null = null,
): Value {
  return pastValue(unitOfWork, rule, bind(bind(pastScope(unitOfWork, me), "old", past), "this", past));
}

export function pastScope(unitOfWork: UnitOfWork, me: LiveRecord | null = null): Scope {
  return rootScope(new PastContext(unitOfWork), me?.past ?? null);
}

/** `scope` comes from `pastScope`. */
export function pastValue({ model }: UnitOfWork, rule: Rule, scope: Scope): Value {
  return pastEvaluators(model)(rule)(scope);
}

/** A field as it was before the write. */
export function pastField(unitOfWork: UnitOfWork, past: PastRecord, name: string): Value {
  const field = fieldOf(past.present.definition, name);
  const { type, formula } = field;
  if (formula && !formula.stored && !unitOfWork.isFrozen(past, field))
    return formulaValue(type, pastVerdict(unitOfWork, formula.rule, past));
  if (type.kind !== "referrers") return inThePast(unitOfWork.stored(past.present, field));
  const now = unitOfWork.field(past.present, name) as readonly RecordValue[];
  return pastMembers(unitOfWork, type.entity, now).filter(
    (member) =>
      !unitOfWork.touched.has(member.present) ||
      [pastField(unitOfWork, member, type.via)]
        .flat()
        .some((target) => (target as RecordValue)?.id === past.id),
  );
}

function inThePast(value: Value): Value {
  if (value instanceof LiveRecord) return new PastRecord(value);
  return Array.isArray(value) ? value.map(inThePast) : value;
}

/** Whatever was in a list before the write is in it now, or has been changed. */
function pastMembers(unitOfWork: UnitOfWork, entity: string, now: readonly RecordValue[]): PastRecord[] {
  const changed = [...unitOfWork.touched].filter((record) => record.entity === entity);
  return [...new Set([...(now as readonly LiveRecord[]), ...changed])]
    .flatMap((record) => record.past ?? [])
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

const pastEvaluators = memoized((model: Model) => {
  function delegate(node: Rule): Evaluator | undefined {
    if (!("variable" in node && "list" in node) || node.list.kind !== "all") return undefined;
    const { entity } = node.list;
    return preselecting(node, {
      delegate,
      accepts: (condition) => nodesOf(condition).every((each) => isOwnData(model, each, node.variable)),
      select(list, given, { context }) {
        const { unitOfWork } = context as PastContext;
        const now = unitOfWork.evaluate(list, bindAll(unitOfWork.scope, given)) as readonly RecordValue[];
        return pastMembers(unitOfWork, entity, now);
      },
    });
  }
  return memoized((rule: Rule) => compileRule(rule, delegate));
});

/** Whether a node of a condition reads only what is the same now as it was, unless the item itself has been touched. */
function isOwnData(model: Model, node: Rule, item: string): boolean {
  if (node.kind !== "field") return node.kind !== "all";
  const { type, formula } = fieldOf(entityOf(model, node.entity), node.field);
  return isVariable(node.of, item) && type.kind !== "referrers" && formula?.stored !== false;
}

class PastContext implements EvaluationContext {
  readonly unitOfWork: UnitOfWork;
  readonly now: string;
  readonly timeZone: string;

  constructor(unitOfWork: UnitOfWork) {
    this.unitOfWork = unitOfWork;
    this.now = unitOfWork.now;
    this.timeZone = unitOfWork.timeZone;
  }

  field(record: RecordValue, name: string): Value {
    return this.unitOfWork.field(record, name);
  }

  all(entity: string): readonly RecordValue[] {
    return pastMembers(this.unitOfWork, entity, this.unitOfWork.all(entity));
  }

  record(entity: string, id: string): RecordValue {
    return new PastRecord(this.unitOfWork.record(entity, id));
  }

  bodies(...walk: Parameters<UnitOfWork["bodies"]>): readonly Value[] | null {
    return this.unitOfWork.bodies(...walk);
  }

  env(name: string): string | null {
    return this.unitOfWork.env(name);
  }
}
