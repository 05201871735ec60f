import { hasLinkTable, placesOf, ruleTypeOf } from "../../../common/field-types/index.ts";
import { fromInputForm, inputForm } from "../../../common/field-types/values.ts";
import type { Json } from "../../../common/protocol/json.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import { BY_ID } from "../../../common/values/value.ts";
import { flagName } from "../../../language/model/frozen.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { execute, type Row, rows, type Work } from "../../storage/database.ts";
import type { Dialect } from "../../storage/dialect.ts";
import { linkStatements, updateSql } from "../../storage/queries/rows.ts";
import type { FieldShape } from "../../storage/schema/shape.ts";
import { columnSql } from "../../storage/schema/tables.ts";
import { addKeys } from "../../storage/schema/unique-keys.ts";
import { choiceFor, convert } from "./conversion.ts";
import { type Migration, type Records, recordCount, Tally, typeChange, typeText } from "./findings.ts";
import type { EntityPair } from "./pairing.ts";
import { eachBatch } from "./sampling.ts";

/** Writes one field of one record, past the write path: a migration is no edit, and sets nothing off. */
export function* storeValue(
  dialect: Dialect,
  entity: Entity,
  field: Field,
  id: string,
  value: Value,
): Work<void> {
  if (!hasLinkTable(field.type)) {
    const [columns, values] = [[field.name], [dialect.encode(field.ruleType, value)]];
    addKeys(entity, columns, values);
    yield* execute(updateSql(entity.name, columns), [...values, id]);
    return;
  }
  const { clear, insert } = linkStatements(entity.name, field.name);
  yield* execute(clear, [id]);
  for (const [position, target] of (value as readonly RecordValue[]).entries()) {
    yield* execute(insert, [id, target.id, BigInt(position)]);
  }
}

/** Fills a field's new column from `aside`, which holds what it stored `before`. */
export function* copyConverted(
  migration: Migration,
  pair: EntityPair,
  aside: FieldShape,
  before: FieldShape,
  field: Field,
): Work<void> {
  const { dialect, model } = migration.runtime;
  const { entity } = pair;
  const from = aside.type;
  const unfit = new Tally();
  let changed = 0;

  function* oldValue([id, stored = null]: Row): Work<Json> {
    if (!hasLinkTable(from)) return inputForm(from, dialect.decode(ruleTypeOf(from), stored, BY_ID));
    const links = yield* rows(linkStatements(entity.name, aside.name).select, [id as string]);
    return links.map(([target]) => target as string);
  }
  const columns = hasLinkTable(from) ? "id" : `id, ${columnSql("", aside.name)}`;
  // A formula's other values are worked out again.
  const kept = field.formula ? columnSql("", flagName(field.name)) : "TRUE";
  yield* eachBatch(entity.name, columns, kept, function* (batch) {
    for (const row of batch) {
      const id = row[0] as string;
      const old = yield* oldValue(row);
      if (old === null) continue;
      const { value, whole } = convert(from, field, old, model.timeZone);
      if (!whole) unfit.add(id, [old].flat().join(", "));
      if (String(old) !== String(value) || (from.kind !== field.type.kind && String(old) !== "")) changed++;
      yield* storeValue(dialect, entity, field, id, fromInputForm(field.type, value));
    }
  });
  migration.rewritten.add(field);
  report(migration, pair, before, field, changed, unfit);
}

function report(
  migration: Migration,
  { entity, before: stored }: EntityPair,
  { type: from, name: formerName }: FieldShape,
  field: Field,
  changed: number,
  unfit: Records,
): void {
  const subject = `${entity.label}: ${field.label}`;
  const path = `${entity.name}.${field.name}`;
  const former = "choices" in from && "choices" in field.type ? from.choices : [];
  const heirs = former.map((choice) => [choice, choiceFor(field, choice, from)] as const);
  const lost = heirs.flatMap(([choice, heir]) => (heir ? [] : choice));
  const edits = [
    ...(typeText(from) === typeText(field.type) && placesOf(from) === placesOf(field.type)
      ? []
      : [typeChange(from, field.type)]),
    ...heirs.flatMap(([choice, heir]) => (heir && heir !== choice ? `has "${heir}" for "${choice}"` : [])),
    ...(lost.length > 0 ? [`no longer has ${lost.map((choice) => `"${choice}"`).join(", ")}`] : []),
  ].join(", and ");
  // Every record must be in some state, and only the author can say which.
  const droppable = !field.system;
  const dropped = droppable && migration.mayDrop(path, `${stored?.name}.${formerName}`);
  if (unfit.count === 0 || dropped) {
    const losing = unfit.count > 0 ? `; what does not fit is dropped from ${recordCount(unfit.count)}` : "";
    const text = edits || "has its choices in a new order";
    migration.changes.push(`${subject} ${text}: ${recordCount(changed)} rewritten${losing}.`);
    return;
  }
  const choices = "choices" in field.type ? field.type.choices : [];
  const heir = choices.find((choice) => !heirs.some(([, each]) => each === choice));
  const missed = lost.find((choice) => unfit.samples.some(({ value }) => value?.includes(choice)));
  const rename = heir ? "If it was renamed" : "To move them to another";
  migration.refusals.push({
    ...unfit,
    entity,
    text: `${subject} ${edits}, which does not fit ${recordCount(unfit.count)}`,
    waysOut: [
      ...(missed ? [`${rename}, write "${heir ?? "Its label"} (was ${missed})".`] : []),
      "To keep the values, change those records under the former specification first.",
      ...(droppable ? [`To let go of what does not fit, run ninefold migrate with --drop ${path}.`] : []),
    ],
  });
}
