import { isLink } from "../../../common/field-types/index.ts";
import type { Message } from "../../../common/i18n/server.ts";
import { memoized } from "../../../common/values/cache.ts";
import { fieldOf, rootOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { sameValue } from "../../../language/rules/compare.ts";
import { firstRow, rows, type Work } from "../../storage/database.ts";
import { linkedToSql, matchingSql } from "../../storage/queries/rows.ts";
import { tableOf } from "../../storage/schema/tables.ts";
import { holdersSql, keyOf } from "../../storage/schema/unique-keys.ts";
import { failure } from "../problem.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { Transaction } from "./transaction.ts";

// Neither check names the other record, which the actor may have no right to see.

const keysOf = memoized((entity: Entity) =>
  entity.unique.map((key) => ({
    key,
    fields: key.fields.map((name) => fieldOf(entity, name)),
    select: holdersSql(entity.name, key),
  })),
);

/**
 * `changed` is null for a new record. The transaction has been flushed. Only values that the write has changed are
 * checked, so that records which have clashed since an upgrade can be edited.
 */
export function* checkUnique(
  transaction: Transaction,
  record: LiveRecord,
  changed: readonly string[] | null,
): Work<void> {
  const entity = record.definition;
  const maybeSet = (field: Field): boolean =>
    field.formula ? transaction.isStale(record, field) : (changed?.includes(field.name) ?? true);
  const isKept = (field: Field): boolean =>
    sameValue(transaction.field(record, field.name), transaction.stored(record, field));
  for (const { key, fields, select } of keysOf(entity)) {
    const { caseless } = key;
    if (!fields.some(maybeSet) || fields.some(({ name }) => transaction.isRefused(record, name))) continue;
    const values = yield* transaction.resolve(() =>
      !record.isNew && fields.every(isKept)
        ? null
        : fields.map((field) =>
            transaction.runtime.dialect.encode(field.ruleType, transaction.field(record, field.name)),
          ),
    );
    if (!values || values.includes(null)) continue;
    const compared = fields.map(({ name }, at) =>
      caseless.includes(name) ? keyOf(values[at]) : (values[at] ?? null),
    );
    const parameters = caseless.length > 0 ? [...compared, ...values] : values;
    if (transaction.deferredUniques && record.isNew) {
      transaction.deferredUniques.add(record, key, compared, parameters);
      continue;
    }
    if ((yield* rows(select, parameters)).every(([id]) => id === record.id)) continue;
    const shown = fields.findLast((field) => field.type.kind !== "part of") ?? fields[0];
    const labels = fields.map((field) => field.label);
    const detail: Message = (t) => t.record.duplicate(entity.label, labels);
    transaction.failures.push(failure("DUPLICATE", detail, transaction.placeOf(record, shown?.name ?? null)));
  }
}

const referencesTo = memoized((model: Model) =>
  memoized((target: Entity) =>
    [...model.entities.values()].flatMap((entity) => {
      const { columns, links } = tableOf(entity);
      return [...columns, ...links].flatMap((field) => {
        const { type } = field;
        if (!isLink(type) || type.entity !== target.name) return [];
        const select =
          type.kind === "many"
            ? linkedToSql(entity.name, field.name)
            : matchingSql(entity.name, [field.name]);
        return { entity, select };
      });
    }),
  ),
);

/** The transaction has been flushed, so what is deleted with the record no longer refers to it. */
export function* checkNotInUse(transaction: Transaction, record: LiveRecord): Work<void> {
  const { model, access } = transaction;
  const { label } = record.definition;
  const refuse = (message: Message): void => {
    const inUse = failure("IN_USE", message);
    if (!transaction.failures.some((each) => each.detail === inUse.detail)) transaction.failures.push(inUse);
  };
  for (const { entity, select } of referencesTo(model)(record.definition)) {
    if (!(yield* firstRow(select, [record.id]))) continue;
    if (!access.mayRead(entity)) return refuse((t) => t.record.inHiddenUse(label));
    return refuse((t) => t.record.inUse(label, rootOf(model, entity).root.plural));
  }
  if (record.entity !== "user") return;
  const acted =
    record === transaction.me ||
    (yield* firstRow("SELECT 1 FROM _history WHERE actor = ? LIMIT 1", [record.id]));
  if (acted) refuse((t) => t.record.inHistory);
}
