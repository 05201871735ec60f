import { isToOne } from "../../common/field-types/index.ts";
import { Decimal } from "../../common/values/decimal.ts";
import { actionRowsOf, effectListsOf, type RulePlace, rulesOf } from "../../language/model/inventory.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model, SpecPromise } from "../../language/model/model.ts";
import { ownFieldsRead, readsOf } from "../../language/model/reads.ts";
import { writesOf } from "../../language/model/writes.ts";
import {
  allOf,
  conjunctsOf,
  equal,
  fieldRule,
  isVariable,
  literal,
  not,
  nothing,
  same,
  TRUE,
  thisRecord,
} from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { BOOLEAN, INTEGER, TEXT } from "../../language/rules/types.ts";
import { effectsIn, nodesOf } from "../../language/rules/walk.ts";
import { entitiesReadBy } from "../reach.ts";
import type { Term } from "../smt/terms.ts";
import { currencyOf, isShownChange, shownFields } from "../symbolic/changes.ts";
import { queuedColumn } from "../symbolic/heap.ts";
import { holds } from "../symbolic/translate.ts";
import { about, atStart, type View } from "../symbolic/view.ts";
import { violation } from "../symbolic/violations.ts";
import { storedFields } from "../symbolic/write.ts";
import { isAboutData, isRepeatable } from "../symbolic/write-set.ts";

/** Something that may be true of every record of an entity. Those that are not inductive are dropped. */
export interface Candidate {
  readonly entity: Entity;
  /**
   * If so, it is about stored data alone and carries over from one write to the next. If not, it
   * relates a write's start to some later point of it, and is plainly true at that start.
   */
  readonly lasting: boolean;
  /** True of a record of which it is not. */
  fails(view: View, id: Term): Term;
  /** The entities that it reads, besides its own. */
  readonly reads: Iterable<string>;
  /** True for one of the many guesses about single values, on each of which little effort is spent. */
  readonly isPlain?: boolean;
}

/** That the rule is true of no record. */
export function never(model: Model, entity: Entity, rule: Rule): Candidate {
  return {
    entity,
    lasting: true,
    reads: entitiesReadBy(model, rule),
    fails: (view, id) =>
      view.context.terms.and(view.heap.exists(entity.name, id), holds(about(view, entity.name, id), rule)),
  };
}

export function stateIs(record: Rule, entity: Entity, state: string): Rule {
  return equal(fieldRule(record, fieldOf(entity, "state")), literal(state, TEXT));
}

/** The rules whose values the promise is about: its When, and for `update` the fields. */
export function rulesOfPromise(model: Model, { entity: name, when, never: verb }: SpecPromise): Rule[] {
  const entity = entityOf(model, name);
  const withParts = (holder: Entity, field: Field): Rule[] => [
    fieldRule(thisRecord(holder.name), field),
    ...[currencyOf(model, holder, field) ?? []].flat(),
    ...(field.type.kind === "parts" ? whole(entityOf(model, field.type.entity)) : []),
  ];
  const whole = (holder: Entity): Rule[] => shownFields(holder).flatMap((field) => withParts(holder, field));
  function along(holder: Entity, [first = "", ...rest]: readonly string[]): Rule[] {
    const field = fieldOf(holder, first);
    if (field.system && field.name !== "state" && field.name !== "id") return whole(holder);
    if (rest.length === 0 || field.type.kind !== "parts") return withParts(holder, field);
    return [fieldRule(thisRecord(holder.name), field), ...along(entityOf(model, field.type.entity), rest)];
  }
  const fields =
    verb.kind === "update"
      ? (verb.fields?.flatMap((path) => along(entity, path.split("."))) ?? whole(entity))
      : [];
  return [...(when ? [when] : []), ...fields];
}

/** The promise itself, where it can be carried through a write. */
export function promiseCandidate(model: Model, promise: SpecPromise): Candidate | undefined {
  const { kind } = promise.never;
  const rules = rulesOfPromise(model, promise);
  if (kind === "read" || kind === "action" || !rules.every((rule) => isRepeatable(model, rule)))
    return undefined;
  return {
    entity: entityOf(model, promise.entity),
    lasting: kind === "exist",
    reads: rules.flatMap((rule) => [...entitiesReadBy(model, rule)]),
    fails: (view, id) => violation(view, promise, id),
  };
}

/** The fields about which invariants are guessed, each with its entity. */
export type Focus = ReadonlyMap<Field, Entity>;

export function focusOn(model: Model, entity: Entity, rules: readonly Rule[]): Focus {
  const state = entity.fields.get("state");
  const own: [Field, Entity][] = entity.workflow && state ? [[state, entity]] : [];
  return new Map([...own, ...rules.flatMap((rule) => [...readsOf(model, rule).fields])]);
}

const DECIDING: readonly RulePlace[] = [
  "When",
  "effect",
  "Default",
  "validation",
  "grant",
  "Within",
  "Choose from",
  "Frozen when",
];

/** With what is read by the rules of its own entities, and of those whose effects write its fields. */
export function widened(model: Model, focus: Focus, subject: Entity): Focus {
  const names = new Set([subject, ...focus.values()].map(({ name }) => name));
  const writers = effectListsOf(model).filter(({ effects }) =>
    writesOf(model, [effects]).some((write) =>
      write.kind === "field"
        ? focus.has(fieldOf(entityOf(model, write.entity), write.field))
        : "entity" in write && names.has(write.entity),
    ),
  );
  const entities = new Set([...names, ...writers.map(({ entity }) => entity)]);
  const rules = rulesOf(model).filter(
    ({ place, entity }) => DECIDING.includes(place) && entities.has(entity),
  );
  return new Map([...focus, ...rules.flatMap(({ rule }) => [...readsOf(model, rule).fields])]);
}

/** The few guesses that most often carry a promise about one state: what it forbids is absent earlier too. */
export function likelyCandidates(model: Model, { entity: name, when }: SpecPromise): Candidate[] {
  const entity = entityOf(model, name);
  const parts = (when ? conjunctsOf(when) : []).filter((rule) => isAboutData(model, rule));
  const forbidden = parts.filter((rule) => [...ownFieldsRead(entity, rule)].join() !== "state");
  return forbidden.length > 0 ? inEachState(model, entity, [allOf(forbidden)]) : [];
}

/** For a promise about certain states: that what let a record into them is still so. */
export function entryCandidates(model: Model, { entity: name, when, never: verb }: SpecPromise): Candidate[] {
  const entity = entityOf(model, name);
  const rows = actionRowsOf(entity);
  const named = (when ? conjunctsOf(when) : [])
    .filter((rule) => [...ownFieldsRead(entity, rule)].join() === "state" && rule.kind !== "not")
    .flatMap((rule) => nodesOf(rule).flatMap((node) => (node.kind === "literal" ? [node.value].flat() : [])));
  const from = rows.flatMap(({ action, row }) =>
    verb.kind === "action" && verb.action === action.name ? row.from : [],
  );
  const read = new Set(when ? readsOf(model, when).fields.keys() : []);
  const isNear = (rule: Rule): boolean =>
    [...readsOf(model, rule).fields.keys()].some((field) => read.has(field));
  return rows.flatMap(({ row: { to, when: guard } }) =>
    to !== null && guard && [...named, ...from].includes(to)
      ? conjunctsOf(guard)
          .filter((rule) => isAboutData(model, rule) && isNear(rule))
          .map((rule) => never(model, entity, allOf([stateIs(thisRecord(name), entity, to), not(rule)])))
      : [],
  );
}

function inEachState(model: Model, entity: Entity, rules: readonly Rule[]): Candidate[] {
  const states = entity.workflow?.states.map((state) => stateIs(thisRecord(entity.name), entity, state)) ?? [
    TRUE,
  ];
  return states.flatMap((state) => rules.map((rule) => never(model, entity, allOf([state, rule]))));
}

/** Guesses, for each state, from nullness, guards, assignments, validations, promises and the states of other records. */
export function stateCandidates(model: Model, entity: Entity, focus: Focus): Candidate[] {
  const self = thisRecord(entity.name);
  const fields = storedFields(entity).filter((field) => field.ruleType.kind !== "list" && focus.has(field));
  const isInFocus = (rule: Rule): boolean =>
    [...readsOf(model, rule).fields].some(
      ([field, holder]) => focus.has(field) && (field.name !== "state" || holder !== entity),
    );
  const written = rulesAbout(model, entity).filter((rule) => isAboutData(model, rule) && isInFocus(rule));
  const others = storedFields(entity).flatMap((field) => {
    const target = isToOne(field.type) ? entityOf(model, field.type.entity) : null;
    if (!target?.workflow) return [];
    return target.workflow.states.map((state) => stateIs(fieldRule(self, field), target, state));
  });
  const rules = [...fields.flatMap((field) => rulesOfField(entity, field, fields)), ...written, ...others];
  const hasList = (rule: Rule): boolean => {
    const { fields: read, tables } = readsOf(model, rule);
    return tables.size > 0 || [...read.keys()].some(({ ruleType }) => ruleType.kind === "list");
  };
  const plain = inEachState(model, entity, [
    ...rules.filter((rule) => !hasList(rule)),
    ...(entity.workflow ? [TRUE] : []),
  ]);
  return [
    ...[...plain, ...neverQueued(model, entity)].map((each) => ({ ...each, isPlain: true })),
    ...inEachState(model, entity, rules.filter(hasList)),
  ];
}

/** A call's Then cannot run in a state that comes before the call. */
function neverQueued(model: Model, entity: Entity): Candidate[] {
  const calls = [...model.calls.values()].filter(
    (call) =>
      call.entity === entity.name &&
      call.on.length === 0 &&
      call.afterSuccess.length + call.afterFailure.length > 0,
  );
  return calls.flatMap(({ name }) =>
    inEachState(model, entity, [TRUE]).map(
      (each): Candidate => ({
        ...each,
        fails: (view, id) =>
          view.context.terms.and(each.fails(view, id), view.heap.holds(queuedColumn(entity.name, name), id)),
      }),
    ),
  );
}

function rulesOfField(entity: Entity, field: Field, fields: readonly Field[]): Rule[] {
  const own = (each: Field): Rule => fieldRule(thisRecord(entity.name), each);
  const { ruleType: type } = field;
  if (field.system && field.name !== "created_by") return [];
  const rules =
    type.kind === "boolean" ? [own(field)] : field.required === true ? [] : [same(own(field), nothing(type))];
  const zero = literal(Decimal.ZERO, INTEGER);
  if (type.kind === "number")
    rules.push(
      ...(["<", ">"] as const).map(
        (order): Rule => ({ kind: "compare", order, left: own(field), right: zero, type: BOOLEAN }),
      ),
    );
  for (const other of type.kind === "record" ? fields.slice(0, fields.indexOf(field)) : []) {
    if (other.ruleType.kind === "record" && type.kind === "record" && other.ruleType.entity === type.entity)
      rules.push(same(own(field), own(other)));
  }
  return rules.flatMap((rule) => [rule, not(rule)]);
}

/** Each is what would be amiss: a guard that is false, an assignment that no longer holds, a promise's When. */
function rulesAbout(model: Model, entity: Entity): Rule[] {
  const self = thisRecord(entity.name);
  const rows = actionRowsOf(entity).map(({ row }) => row);
  const fields = [...entity.fields.values()];
  const guards = [
    ...rows.map(({ when }) => when),
    ...model.grants
      .filter((grant) => grant.entity === entity.name && grant.can === "create")
      .map(({ where }) => where),
    ...entity.validations
      .filter(({ on, rule }) => on.length > 0 || readsOf(model, rule).clock)
      .map(({ rule }) => rule),
  ];
  const forbidden = model.promises.flatMap((promise) =>
    promise.entity === entity.name && promise.when ? [promise.when, ...conjunctsOf(promise.when)] : [],
  );
  const given = [
    ...effectsIn([...entity.onCreate, ...rows.flatMap(({ does }) => does)]).flatMap((effect) =>
      effect.kind === "assign" && isVariable(effect.record, "this")
        ? { field: fieldOf(entity, effect.field), value: effect.value }
        : [],
    ),
    ...fields.flatMap((field) => {
      const value = field.formula?.frozenWhen ? field.formula.rule : field.default;
      return value ? { field, value } : [];
    }),
  ];
  const equalities = given
    .filter(({ field, value }) => value.type.kind === field.ruleType.kind && field.ruleType.kind !== "list")
    .map(({ field, value }) => same(fieldRule(self, field), value));
  return [
    ...new Set([
      ...[...guards.flatMap((rule) => (rule ? conjunctsOf(rule) : [])), ...equalities].map(not),
      ...forbidden,
    ]),
  ];
}

/** Guesses at what a loop may rely on, given how the record stood at the start of the write. */
export function twoStateCandidates(
  model: Model,
  { entity: name, when, never: verb }: SpecPromise,
): Candidate[] {
  if (!when || (verb.kind !== "update" && verb.kind !== "delete") || !isRepeatable(model, when)) return [];
  const entity = entityOf(model, name);
  const meets = (view: View, id: Term): Term =>
    view.context.terms.and(view.heap.exists(name, id), holds(about(view, name, id), when));
  const since = (isChanged: Candidate["fails"]): Candidate => ({
    entity,
    lasting: false,
    reads: entitiesReadBy(model, when),
    fails: (view, id) =>
      view.context.terms.and(meets(atStart(view), id), view.heap.exists(name, id), isChanged(view, id)),
  });
  return [
    since((view, id) => view.context.terms.not(meets(view, id))),
    ...storedFields(entity).map((field) =>
      since((view, id) => isShownChange(view, entity, id, [field.name])),
    ),
  ];
}
