import { ruleTypeOf } from "../../../common/field-types/index.ts";
import { flaggedName } from "../../../language/model/frozen.ts";
import type { Field } from "../../../language/model/model.ts";
import { closest } from "../../../language/rules/names.ts";
import { execute, type Work } from "../../storage/database.ts";
import { dropField, holdsValueSql } from "../../storage/schema/alterations.ts";
import type { EntityShape, FieldShape } from "../../storage/schema/shape.ts";
import { columnSql, tableSql } from "../../storage/schema/tables.ts";
import { isConvertible } from "./conversion.ts";
import { type Migration, recordCount, typeText } from "./findings.ts";
import { weighThaw } from "./frozen.ts";
import type { EntityPair } from "./pairing.ts";
import { rowsWhere } from "./sampling.ts";

// What is refused is removed all the same, so that the later steps can find their own objections.
// The transaction is undone in the end.

/** Tables still have their former names. */
export function* removeWhatIsGone(migration: Migration): Work<void> {
  const { entities, gone } = migration.pairing;
  for (const stored of gone) yield* weighEntity(migration, stored);
  for (const each of entities.values()) {
    const { before } = each;
    if (!before) continue;
    for (const field of each.gone) yield* weighField(migration, each, before, field);
    for (const field of each.gone) yield* execute(dropField(before.name, field));
  }
  // Links go first, so that the tables can go in any order.
  for (const { name, fields } of gone) {
    for (const field of fields) if ("entity" in field.type) yield* execute(dropField(name, field));
  }
  for (const { name } of gone) yield* execute(`DROP TABLE ${tableSql(name)}`);
}

function* weighEntity(migration: Migration, stored: EntityShape): Work<void> {
  const label = migration.formerLabel(stored.name);
  const named = stored.fields.find(
    ({ name, type }) => stored.searched.includes(name) && ruleTypeOf(type).kind === "text",
  )?.name;
  const held = yield* rowsWhere(stored.name, "TRUE", named && columnSql("", named));
  if (migration.mayDrop(stored.name) || held.count === 0) {
    migration.changes.push(`Remove ${label}, which has ${recordCount(held.count)}.`);
    return;
  }
  const added = [...migration.pairing.entities.values()].filter(({ before }) => !before);
  const namesake = added.find(({ entity }) => entity.name === stored.name || entity.was === stored.name);
  const heir = namesake ? undefined : added.find((each) => resembles(each, stored));
  const text = namesake
    ? `${label} cannot change what it is part of, because it has`
    : `${label} is gone from the specification, but has`;
  migration.refusals.push({
    ...held,
    entity: null,
    text: `${text} ${recordCount(held.count)}`,
    waysOut: [
      ...(heir ? [`If it was renamed, write "### ${heir.entity.label} (was ${label})".`] : []),
      `To let them go, run ninefold migrate with --drop ${stored.name}. Export them first, to import them again.`,
    ],
  });
}

/** Whether half of the declared fields are alike. */
function resembles({ entity }: EntityPair, stored: EntityShape): boolean {
  const isOwn = (name: string): boolean => !entity.fields.get(name)?.system && flaggedName(name) === null;
  const names = stored.fields.map(({ name }) => name).filter(isOwn);
  return names.filter((name) => entity.fields.has(name)).length * 2 >= names.length;
}

function* weighField(
  migration: Migration,
  pair: EntityPair,
  { name: table, fields }: EntityShape,
  gone: FieldShape,
): Work<void> {
  const { entity } = pair;
  // A formula's frozen values are weighed once, by their flag, which goes if they go or thaw.
  if (gone.frozen) return;
  const frozen = fields.find(({ name }) => name === flaggedName(gone.name));
  const stored = frozen ?? gone;
  const label = migration.formerLabel(table, stored.name);
  const path = `${entity.name}.${stored.name}`;
  const dropped = migration.mayDrop(path, `${table}.${stored.name}`);
  if (gone.formula) {
    if (!entity.fields.has(stored.name))
      migration.changes.push(`${entity.label}: remove the formula ${label}.`);
    return;
  }
  const held = yield* rowsWhere(table, holdsValueSql(table, gone));
  if (frozen) {
    const heir = pair.fields.find(({ before }) => before === frozen)?.field;
    const successor = heir ?? successorOf(pair, frozen);
    if (successor?.formula) return weighThaw(migration, entity, successor, held);
    if (heir) return;
  }
  const count = recordCount(held.count);
  if (dropped || held.count === 0) {
    migration.changes.push(`${entity.label}: remove ${label}, which has a value in ${count}.`);
    return;
  }
  const { text, waysOut } = whyGone(pair, stored, label);
  migration.refusals.push({
    ...held,
    entity,
    text: `${entity.label}: ${label} ${text}, but has a value in ${count}`,
    waysOut: [...waysOut, `To let the values go, run ninefold migrate with --drop ${path}.`],
  });
}

/** The field that has its name now, or says that it was it. */
function successorOf({ entity }: EntityPair, stored: FieldShape): Field | undefined {
  return [...entity.fields.values()].find(({ name, was }) => name === stored.name || was === stored.name);
}

function whyGone(pair: EntityPair, stored: FieldShape, label: string): { text: string; waysOut: string[] } {
  const successor = successorOf(pair, stored);
  if (!successor) {
    const heir = likelyHeir(pair, stored);
    const waysOut = heir ? [`If it was renamed, write "${heir.label} (was ${label})".`] : [];
    return { text: "is gone from the specification", waysOut };
  }
  if (pair.fields.some(({ field, before }) => field === successor && before)) {
    const waysOut = [`To keep it as it is, take the (was …) off ${successor.label}.`];
    return { text: "would be overwritten by the field that is renamed to it", waysOut };
  }
  const type = successor.formula ? "a formula" : typeText(successor.type);
  const waysOut = ["To keep the values, leave it as it was, and add a field of another name."];
  return { text: `changes from ${typeText(stored.type)} to ${type}`, waysOut };
}

function likelyHeir({ fields }: EntityPair, stored: FieldShape): Field | undefined {
  const added = fields
    .flatMap(({ before, field }) => (before || field.system || flaggedName(field.name) !== null ? [] : field))
    .filter((field) => stored.frozen || !field.formula)
    .filter((field) => isConvertible(stored.type, field.type));
  const near = closest(
    stored.name,
    added.map(({ name }) => name),
  );
  return added.find(({ name }) => name === near) ?? added.find(({ type }) => type.kind === stored.type.kind);
}
