import { holdsList } from "../../../common/field-types/index.ts";
import { fitFormula } from "../../../common/field-types/values.ts";
import { memoized } from "../../../common/values/cache.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import type { Value } from "../../../common/values/value.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model, Validation } from "../../../language/model/model.ts";
import { ownFieldsRead, readsOf } from "../../../language/model/reads.ts";
import { allOf, equal, fieldRule, literal, nothing, thisRecord } from "../../../language/rules/build.ts";
import { bind } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { BOOLEAN, INTEGER } from "../../../language/rules/types.ts";
import { freeVariables } from "../../../language/rules/walk.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import { refusalOf } from "../messages.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { checkAccounts } from "./accounts.ts";
import { checkNotInUse, checkUnique } from "./integrity.ts";
import type { Occasion, Transaction } from "./transaction.ts";
import { type Watched, Watchers } from "./watchers.ts";

/** A validation, or a field's Required rule. */
type Check = Watched & { readonly reads: readonly string[] } & (
    | { readonly validation: Validation }
    | { readonly required: Field }
  );

const ZERO = literal(Decimal.ZERO, INTEGER);

export function isEmpty(value: Value): boolean {
  return value === null || (Array.isArray(value) && value.length === 0);
}

const checksOf = memoized((entity: Entity): Check[] => {
  const check = (rule: Rule): Watched & { reads: string[] } => ({
    entity,
    rule,
    reads: [...ownFieldsRead(entity, rule)],
  });
  const required = [...entity.fields.values()].flatMap((field) =>
    typeof field.required === "boolean"
      ? []
      : { ...check(allOf([field.required, isMissing(entity, field)])), required: field },
  );
  return [
    ...required,
    ...entity.validations.map((validation) => ({ ...check(validation.rule), validation })),
  ];
});

export function isMissing(entity: Entity, field: Field): Rule {
  const value = fieldRule(thisRecord(entity.name), field);
  if (holdsList(field.type))
    return equal({ kind: "aggregate", aggregate: "count", list: value, type: INTEGER }, ZERO);
  return { kind: "equal", left: value, right: nothing(value.type), strict: false, type: BOOLEAN };
}

function occasionsOf(check: Check): readonly string[] {
  return "validation" in check ? check.validation.on : [];
}

/** A narrow search costs a query for each changed record, and a wide one for each list that they are in. */
const MOST_NARROWED = 8;

const hasChecks = memoized((model: Model) =>
  [...model.entities.values()].some((entity) => checksOf(entity).length > 0),
);

const standingChecks = memoized((model: Model) => {
  const checks = [...model.entities.values()]
    .flatMap(checksOf)
    .filter((check) => occasionsOf(check).length === 0);
  // Any other may have come to fail while nothing that it reads has changed.
  const isOfDataAlone = ({ rule }: Check): boolean =>
    readsOf(model, rule).clock === null && [...freeVariables(rule)].every((name) => name === "this");
  return { wide: new Watchers(model, checks), narrow: new Watchers(model, checks, isOfDataAlone) };
});

/** Checks all that the write has touched, once, and adds every failure to the transaction's. */
export function* validate(transaction: Transaction): Work<void> {
  yield* transaction.flush();
  const changes = yield* transaction.netChanges();
  // A part that its holder has thawed has no changed field, and yet its formulas have new values.
  const fieldsOf = (record: LiveRecord): readonly string[] | null =>
    changes.has(record) ? (changes.get(record) ?? null) : [];
  const written =
    changes.size === transaction.touched.size
      ? transaction.touched
      : new Set([...changes.keys(), ...transaction.touched]);
  for (const record of written) {
    if (record.deleted) yield* checkNotInUse(transaction, record);
    else if (checkedFields(record.definition).length > 0)
      yield* transaction.resolve(() => checkFields(transaction, record, fieldsOf(record)));
  }
  for (const record of written) {
    if (!record.deleted && record.definition.unique.length > 0)
      yield* checkUnique(transaction, record, fieldsOf(record));
    if (transaction.isDueToPause()) yield* checkpoint();
  }
  yield* checkAccounts(transaction);
  if (hasChecks(transaction.model)) yield* runChecks(transaction, changes);
}

function* runChecks(
  transaction: Transaction,
  changes: ReadonlyMap<LiveRecord, readonly string[] | null>,
): Work<void> {
  const occasions = yield* occasionsIn(transaction, changes);
  const { narrow, wide } = standingChecks(transaction.model);
  const due = yield* (changes.size <= MOST_NARROWED ? narrow : wide).affected(transaction, changes);
  for (const record of occasions.keys()) {
    if (transaction.isDueToPause()) yield* checkpoint();
    for (const check of checksOf(record.definition)) {
      const on = occasionsOf(check);
      if (
        on.length === 0
          ? record.isNew && !record.deleted
          : occasions.get(record)?.some(({ name }) => on.includes(name))
      ) {
        due.set(check, (due.get(check) ?? new Set<LiveRecord>()).add(record));
      }
    }
  }
  function actorsFor(check: Check, record: LiveRecord): (LiveRecord | null)[] {
    const named = occasions.get(record)?.filter(({ name }) => occasionsOf(check).includes(name)) ?? [];
    return named.length === 0 ? [transaction.causeOf(record).me] : [...new Set(named.map(({ me }) => me))];
  }
  const lineOf = (check: Check): number => ("validation" in check ? check.validation.line : 0);
  for (const [check, records] of [...due].sort(([a], [b]) => lineOf(a) - lineOf(b))) {
    // What the write changed comes first, so that a failure which others share is told at its field.
    yield* transaction.preload(records);
    for (const isChanged of [true, false]) {
      for (const record of records) {
        if (changes.has(record) === isChanged)
          yield* transaction.resolve(() => runCheck(transaction, check, record, actorsFor(check, record)));
        else if (transaction.isDueToPause()) yield* checkpoint();
      }
    }
  }
}

/** For each record, `create` or `update`, and the actions taken on it or its holder. */
export function* occasionsIn(
  transaction: Transaction,
  changes: ReadonlyMap<LiveRecord, unknown>,
): Work<Map<LiveRecord, Occasion[]>> {
  const occasions = new Map<LiveRecord, Occasion[]>();
  for (const record of changes.keys()) {
    const { me } = transaction.causeOf(record);
    if (!record.deleted) occasions.set(record, [{ name: record.isNew ? "create" : "update", me }]);
    if (transaction.isDueToPause()) yield* checkpoint();
  }
  for (const [record, taken] of transaction.taken) {
    const actions = new Set(taken.map(({ name }) => name));
    for (const each of yield* transaction.resolve(() => withCheckedParts(transaction, record, actions)))
      occasions.set(each, [...(occasions.get(each) ?? []), ...taken]);
  }
  return occasions;
}

/** The record, and its parts as far down as a validation names one of the actions. No others are loaded. */
function withCheckedParts(
  transaction: Transaction,
  record: LiveRecord,
  actions: ReadonlySet<string>,
): LiveRecord[] {
  const isChecked = ({ type }: Field): boolean => {
    if (type.kind !== "parts") return false;
    const { validations, warnings, fields } = entityOf(transaction.model, type.entity);
    return (
      [...validations, ...warnings].some(({ on }) => on.some((name) => actions.has(name))) ||
      [...fields.values()].some(isChecked)
    );
  };
  const lists = [...record.definition.fields.values()].filter(isChecked);
  const parts = lists.flatMap((list) => transaction.partsOf(record, list.name));
  return [record, ...parts.flatMap((part) => withCheckedParts(transaction, part, actions))];
}

const checkedFields = memoized((entity: Entity) =>
  [...entity.fields.values()].filter(
    ({ required, formula, chooseFrom }) => required === true || formula || chooseFrom,
  ),
);

/** Required, Choose from, and the size of formulas. `changed` is null for a new record. */
function checkFields(transaction: Transaction, record: LiveRecord, changed: readonly string[] | null): void {
  for (const field of checkedFields(record.definition)) {
    const isSet = field.formula
      ? field.formula.stored && transaction.isStale(record, field)
      : (changed?.includes(field.name) ?? true);
    if (!isSet || field.type.kind === "referrers") continue;
    const value = transaction.field(record, field.name);
    if (isEmpty(value)) {
      if (field.required === true) transaction.refuse(record, field, (t) => t.field.required, "REQUIRED");
    } else if (field.formula) {
      const reading = fitFormula(field.type, value);
      if ("problem" in reading) transaction.refuse(record, field, reading.problem);
    } else if (field.chooseFrom && !isChoosable(transaction, record, field, field.chooseFrom)) {
      transaction.refuse(record, field, (t) => t.field.choosable);
    }
  }
}

function isChoosable(transaction: Transaction, record: LiveRecord, field: Field, rule: Rule): boolean {
  const before = new Set([transaction.stored(record, field)].flat());
  const added = [transaction.field(record, field.name)].flat().filter((target) => !before.has(target));
  const scope = transaction.about(record, transaction.causeOf(record).me);
  return added.every((target) => transaction.evaluate(rule, bind(scope, "item", target as Value)) === true);
}

function runCheck(
  transaction: Transaction,
  check: Check,
  record: LiveRecord,
  actors: readonly (LiveRecord | null)[],
): void {
  // A field that was refused does not hold what the caller meant, so a rule about it says nothing.
  if (check.reads.some((field) => transaction.isRefused(record, field))) return;
  const failsOn = "required" in check;
  if (actors.every((me) => transaction.evaluate(check.rule, transaction.about(record, me)) !== failsOn))
    return;
  loadPosition(transaction, record);
  if ("required" in check) transaction.refuse(record, check.required, (t) => t.field.required, "REQUIRED");
  else {
    const { refusal, field } = check.validation;
    const failed = refusalOf(transaction, refusal, record, transaction.placeOf(record, field));
    // Failures in other records read alike, and their number is not the caller's to know.
    const repeated =
      failed.field === null &&
      transaction.failures.some((each) => each.code === failed.code && each.detail === failed.detail);
    if (!repeated) transaction.failures.push(failed);
  }
}

/** A part learns its position when its parent's list is loaded. */
export function loadPosition(transaction: Transaction, record: LiveRecord): void {
  const { parent } = record.definition;
  const holder = transaction.parentOf(record);
  if (!parent || !holder) return;
  transaction.partsOf(holder, parent.list);
  loadPosition(transaction, holder);
}
