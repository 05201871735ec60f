import type { Reading } from "../../../common/field-types/definition.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Action, Call, Field, Transition } from "../../../language/model/model.ts";
import { bind, type Scope } from "../../../language/rules/scope.ts";
import type { Effect, Rule } from "../../../language/rules/tree.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import { queueCall } from "../background/calls.ts";
import { Problem } from "../problem.ts";
import { verdictOn } from "../transitions.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { store, valueFor } from "./assign.ts";
import { fillDefaults } from "./defaults.ts";
import { deleteByEffect, noteLoopOverParts } from "./deletion.ts";
import { tooManyParts } from "./permission.ts";
import { giveNumbers } from "./sequences.ts";
import type { Cause, Transaction } from "./transaction.ts";

export const MAX_DEPTH = 16;

/** Within the depth, effects that each set off several could still run for ever. */
export const MAX_EFFECTS = 100_000;

type EffectOf<Kind extends Effect["kind"]> = Effect & { readonly kind: Kind };

/** The cause of something that `cause` sets off, which `what` names if that goes on too long. */
export function nestedCause(cause: Cause, what: string, changes: Partial<Cause> = {}): Cause {
  if (cause.depth >= MAX_DEPTH) {
    const detail = `Effects and auto actions set one another off more than ${MAX_DEPTH} deep, in a loop through ${what}. Nothing was stored.`;
    throw Problem.of("INVALID", detail);
  }
  return { me: cause.me, via: "effect", updating: cause.updating, ...changes, depth: cause.depth + 1 };
}

export function* runEffects(
  transaction: Transaction,
  effects: readonly Effect[],
  start: Scope,
  cause: Cause,
): Work<void> {
  let scope = start;
  const evaluate = (rule: Rule): Work<Value> => transaction.resolve(() => transaction.evaluate(rule, scope));
  for (const effect of effects) {
    if (cause.inTimer !== "round" && ++transaction.effectCount > MAX_EFFECTS) {
      throw Problem.of("INVALID", `One write can run at most ${MAX_EFFECTS} effects. Nothing was stored.`);
    }
    switch (effect.kind) {
      case "assign": {
        const record = yield* targetOf(transaction, effect.record, scope);
        if (!record) break;
        const field = fieldOf(record.definition, effect.field);
        const reading = yield* valueFor(transaction, field, effect.value, scope);
        yield* store(transaction, record, field, reading, { ...cause, via: effectVia(cause) });
        if (effect.forgets) transaction.retention.forget(record, field);
        break;
      }
      case "delete":
        yield* deleteByEffect(transaction, effect, scope, { ...cause, via: effectVia(cause) });
        break;
      case "create": {
        const record = yield* create(transaction, effect, scope, cause);
        if (effect.as) scope = bind(scope, effect.as, record);
        break;
      }
      case "take":
        yield* take(transaction, effect, scope, cause);
        break;
      case "call": {
        const call = transaction.model.calls.get(effect.call) as Call;
        const record = yield* targetOf(transaction, effect.record, scope);
        if (record || call.entity === null) yield* queueCall(transaction, call, record);
        break;
      }
      case "for": {
        yield* noteLoopOverParts(transaction, effect, scope);
        const items = (yield* evaluate(effect.list)) as readonly Value[];
        yield* transaction.preload(items);
        for (const item of items) {
          const round: Cause = { ...cause, inTimer: cause.inTimer === "does" ? "round" : undefined };
          yield* runEffects(
            transaction,
            effect.body,
            bind(scope, effect.variable, item),
            cause.inTimer ? round : cause,
          );
        }
        break;
      }
      case "if":
        if ((yield* evaluate(effect.condition)) === true)
          yield* runEffects(transaction, effect.body, scope, cause);
        break;
      case "let":
        scope = bind(scope, effect.variable, yield* evaluate(effect.value));
        break;
      case "do": {
        const record = yield* targetOf(transaction, effect.record, scope);
        if (!record) break;
        const inner = bind(bind(scope, effect.variable, record), effect.past, record.past);
        yield* runEffects(transaction, effect.body, inner, cause);
        break;
      }
      default:
        effect satisfies never;
    }
  }
}

function effectVia({ depth, via }: Cause): string {
  return depth === 0 ? "effect" : via;
}

/** Null for an empty reference, on which an effect does nothing. */
function targetOf(transaction: Transaction, rule: Rule, scope: Scope): Work<LiveRecord | null> {
  return transaction.resolve(() => {
    const value = transaction.evaluate(rule, scope) as RecordValue | null;
    const record = value && transaction.live(value);
    return record && transaction.exists(record) ? record : null;
  });
}

/** Numbers new records and runs their `On create`. Parts go first, so that a parent's sees them whole. */
export function* runOnCreate(
  transaction: Transaction,
  records: readonly LiveRecord[],
  cause: Cause,
): Work<void> {
  for (const record of records) {
    if (transaction.isDueToPause()) yield* checkpoint();
    yield* giveNumbers(transaction, record, null, cause);
  }
  const parts = records.filter((record) => record.definition.parent);
  for (const record of [...parts, ...records.filter((each) => !each.definition.parent)]) {
    yield* runEffects(transaction, record.definition.onCreate, transaction.about(record, cause.me), cause);
    transaction.awaitingOnCreate.delete(record);
    if (transaction.isDueToPause()) yield* checkpoint();
  }
}

function* create(
  transaction: Transaction,
  effect: EffectOf<"create">,
  scope: Scope,
  outer: Cause,
): Work<LiveRecord> {
  const entity = entityOf(transaction.model, effect.entity);
  const cause = nestedCause(outer, `create ${entity.label}`);
  const readings = new Map<Field, Reading>();
  for (const { field: name, value } of effect.values) {
    const field = fieldOf(entity, name);
    readings.set(field, yield* valueFor(transaction, field, value, scope));
  }
  let record: LiveRecord;
  if (entity.parent) {
    const link = fieldOf(entity, entity.parent.field);
    const reading = readings.get(link);
    const parent = reading && "value" in reading ? (reading.value as RecordValue | null) : null;
    if (!parent) throw Problem.of("REQUIRED", `${link.label} of ${entity.label} is required.`);
    record = yield* addPart(transaction, transaction.live(parent), entity.parent.list, effect.entity, cause);
  } else record = transaction.make(entity, cause);
  for (const [field, reading] of readings) yield* store(transaction, record, field, reading, cause);
  yield* fillDefaults(
    transaction,
    record,
    new Map([[record, new Set(effect.values.map(({ field }) => field))]]),
    cause,
  );
  transaction.publishNewRecords();
  yield* runOnCreate(transaction, [record], cause);
  return record;
}

export function* addPart(
  transaction: Transaction,
  parent: LiveRecord,
  list: string,
  entity: string,
  cause: Cause,
): Work<LiveRecord> {
  const field = fieldOf(parent.definition, list);
  const siblings = yield* transaction.resolve(() => transaction.partsOf(parent, list));
  if (siblings.length >= transaction.model.limits.maxParts)
    throw tooManyParts(transaction.model, field, null);
  const part = transaction.make(entityOf(transaction.model, entity), cause, parent);
  yield* transaction.set(parent, field, [...siblings, part], cause);
  return part;
}

function* take(transaction: Transaction, effect: EffectOf<"take">, scope: Scope, outer: Cause): Work<void> {
  const record = yield* targetOf(transaction, effect.record, scope);
  const action = record?.definition.workflow?.actions.get(effect.action);
  if (!record || !action) return;
  const cause = nestedCause(outer, `${action.label} on ${record.definition.label}`);
  const verdict = yield* transaction.resolve(() =>
    verdictOn(transaction, record, action, action.rows, cause.me),
  );
  if (verdict.refusal) throw new Problem([verdict.refusal]);
  yield* transaction.journal.begin(record, action.name, cause);
  yield* makeTransition(transaction, record, action, verdict.row, cause);
}

/** Moves the record, gives the action's numbers and runs its effects. Its history entry is open. */
export function* makeTransition(
  transaction: Transaction,
  record: LiveRecord,
  action: Action,
  row: Transition,
  cause: Cause,
): Work<void> {
  const taken = transaction.taken.get(record) ?? [];
  if (!taken.some(({ name, me }) => name === action.name && me === cause.me))
    taken.push({ name: action.name, me: cause.me });
  transaction.taken.set(record, taken);
  if (row.to !== null) {
    transaction.entered.add(record);
    yield* transaction.set(record, fieldOf(record.definition, "state"), row.to, cause);
  }
  yield* giveNumbers(transaction, record, action.name, cause);
  yield* runEffects(transaction, row.does, transaction.about(record, cause.me), cause);
}
