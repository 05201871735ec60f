import { memoized, RecentCache } from "../../../common/values/cache.ts";
import { amountText } from "../../../common/values/currencies.ts";
import { asDecimal } from "../../../common/values/decimal.ts";
import { pathRule } from "../../../language/model/currencies.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { FALSE, isTrue, TRUE, thisRecord } from "../../../language/rules/build.ts";
import type { Access } from "../../policy/access.ts";
import { titleRule } from "../../policy/titles.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import { type RecordStatements, recordStatements } from "../../storage/queries/single.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import { presentRecord, recordText } from "../read/record.ts";
import { STEPS } from "../unit-of-work/budget.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { taintOf } from "./taint/of-write.ts";
import type { Taint } from "./taint/taint.ts";
import type { Transaction } from "./transaction.ts";

// What a preview, or an import's dry run, shows of a record that will not be stored.

type Values = Record<string, unknown>;

const SHAPES_PER_ROLE_SET = 50;
const statements = memoized((_access: Access) => new RecentCache<RecordStatements>(SHAPES_PER_ROLE_SET));

/** The fields, of the record and its parts, that are `allowed` and give nothing hidden away. */
export function* shownFields(
  transaction: Transaction,
  taint: Taint,
  record: LiveRecord,
  allowed: (entity: Entity, field: Field) => boolean,
): Work<Set<Field>> {
  const levels = yield* levelsOf(transaction, record.definition, [record]);
  const shown = new Set<Field>();
  function* isCleanInAll(records: readonly LiveRecord[], field: Field): Work<boolean> {
    for (const each of records) {
      // A new number that is not clean shows as one that is not given yet.
      if (field.sequence && each.isNew) continue;
      if (!(yield* transaction.resolve(() => taint.isCleanField(each, field)))) return false;
    }
    return true;
  }
  for (const [entity, records] of levels) {
    for (const field of entity.fields.values()) {
      if (field.type.kind === "referrers" || !(yield* transaction.resolve(() => allowed(entity, field))))
        continue;
      if (yield* isCleanInAll(records, field)) shown.add(field);
    }
  }
  return shown;
}

/** The records and their parts, by entity. It loads what they refer to, or the analysis would start again for each. */
function* levelsOf(
  transaction: Transaction,
  entity: Entity,
  records: readonly LiveRecord[],
): Work<[Entity, readonly LiveRecord[]][]> {
  const levels: [Entity, readonly LiveRecord[]][] = [[entity, records]];
  for (const { name, type, system, formula } of entity.fields.values()) {
    if (system || formula || (type.kind !== "parts" && type.kind !== "reference")) continue;
    const target = entityOf(transaction.model, type.entity);
    const reached: LiveRecord[] = [];
    for (const each of records)
      reached.push(
        ...([(yield* transaction.resolve(() => transaction.field(each, name))) ?? []].flat() as LiveRecord[]),
      );
    if (type.kind === "parts") levels.push(...(yield* levelsOf(transaction, target, reached)));
    else if (!isTrue(transaction.access.reads(target)))
      for (const { id } of reached) yield* transaction.load(target.name, id);
  }
  return levels;
}

/** What the actor could read of a record that the transaction has written, if that is to be undone. */
export function* presentUnsaved(transaction: Transaction, record: LiveRecord): Work<Values | null> {
  if (record.deleted) return null;
  const taint = transaction.actor.operator ? null : taintOf(transaction);
  if (!taint) {
    const stored = yield* presentRecord(transaction, record);
    return stored && (JSON.parse(stored.json) as Values);
  }
  const shown = yield* shownFields(transaction, taint, record, (entity, field) =>
    taint.isReadableAfter(entity, field),
  );
  return yield* unsavedValues(transaction, taint, record, shown);
}

/** The record as the API gives one, with these fields. The transaction has been flushed. */
export function* unsavedValues(
  transaction: Transaction,
  taint: Taint,
  record: LiveRecord,
  shown: ReadonlySet<Field>,
): Work<Values> {
  const { access, runtime } = transaction;
  const key = [record.entity, ...[...shown].map(({ name, line }) => `${name}:${line}`)].join();
  const selects = statements(access).get(key, () => {
    const shows = (_: Entity, field: Field): typeof TRUE => (shown.has(field) ? TRUE : FALSE);
    return recordStatements(newFrame(runtime), { access, shows, withParts: true }, record.definition, TRUE);
  });
  const values = JSON.parse((yield* recordText(transaction, record, selects)) as string) as Values;
  yield* hideWhatInputRevealed(transaction, taint, record.definition, values);
  return values;
}

/** The database gave titles and lists by the grants as the unsaved input leaves them. */
function* hideWhatInputRevealed(
  transaction: Transaction,
  taint: Taint,
  entity: Entity,
  values: Values,
): Work<void> {
  if (transaction.budget.spend(STEPS.row)) yield* checkpoint();
  const holder = transaction.record(entity.name, values.id as string);
  for (const field of entity.fields.values()) {
    const { name, type } = field;
    if (type.kind === "money in" && name in values) {
      const currency = pathRule(transaction.model, thisRecord(entity.name), type.path);
      if (!(yield* transaction.resolve(() => taint.isCleanRule(holder, currency))))
        hideCurrency(values, name);
    }
    if (!values[name]) continue;
    if (field.sequence && !(yield* transaction.resolve(() => taint.isCleanField(holder, field))))
      values[name] = null;
    if (!("entity" in type)) continue;
    const target = entityOf(transaction.model, type.entity);
    const items = [values[name]].flat() as Values[];
    const kept: Values[] = [];
    for (const item of items) {
      const record = transaction.record(target.name, item.id as string);
      if (type.kind === "parts") yield* hideWhatInputRevealed(transaction, taint, target, item);
      else if (
        !(yield* transaction.resolve(() => taint.isCleanRule(record, titleRule(transaction.model, target))))
      )
        item.title = null;
      const isListed = (): boolean =>
        type.kind !== "many" ||
        target.name === "user" ||
        taint.wasReadable(record, fieldOf(target, "version"));
      if (yield* transaction.resolve(isListed)) kept.push(item);
    }
    if (type.kind === "many") values[name] = kept;
  }
}

/** The amount's places would tell of it too. */
function hideCurrency(values: Values, name: string): void {
  const amount = asDecimal(values[name]);
  values[name] = amount && amountText(amount, null);
  values._currencies = { ...(values._currencies as Values), [name]: null };
}
