import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Model } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import { allOf, not, TRUE } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { freeVariables } from "../../../language/rules/walk.ts";
import type { Work } from "../../storage/database.ts";
import { holdsValueSql } from "../../storage/schema/alterations.ts";
import { digestOf } from "../../storage/schema/shape.ts";
import { columnSql, hasColumn, tableSql } from "../../storage/schema/tables.ts";
import { isMissing } from "../write/validation.ts";
import { type Migration, recordCount } from "./findings.ts";
import type { EntityPair } from "./pairing.ts";
import { recordsWhere, rowsWhere } from "./sampling.ts";

const MEND_FIRST = "change those records under the former specification first";

/** Whether no two records share the values of these fields. If some do, that is a refusal. */
function* requireUnique(migration: Migration, entity: Entity, names: readonly string[]): Work<boolean> {
  const columns = names.map((name) => columnSql("", name));
  const set = columns.map((column) => `${column} IS NOT NULL`).join(" AND ");
  const shared = `SELECT ${columns} FROM ${tableSql(entity.name)} WHERE ${set} GROUP BY ${columns} HAVING count(*) > 1`;
  const clashing = yield* rowsWhere(entity.name, `(${columns}) IN (${shared})`);
  if (clashing.count === 0) return true;
  const labels = names.map((name) => fieldOf(entity, name).label).join(" and ");
  migration.refusals.push({
    ...clashing,
    entity,
    text: `${entity.label}: ${labels} must be unique, but ${recordCount(clashing.count)} share theirs with another`,
    waysOut: [`Leave it as it was, or ${MEND_FIRST}.`],
  });
  return false;
}

/** Whether the texts that have become sequences can have their unique indexes. */
export function* checkSequences(migration: Migration): Work<boolean> {
  let sound = true;
  for (const { entity, fields } of migration.pairing.entities.values()) {
    for (const { field, converted } of fields) {
      if (field.sequence && converted && !(yield* requireUnique(migration, entity, [field.name])))
        sound = false;
    }
  }
  return sound;
}

/** Required and Unique, wherever they or the values under them are new. */
export function* checkConstraints(migration: Migration, pair: EntityPair): Work<void> {
  const { before: stored, entity, fields } = pair;
  if (!stored) return;
  const formerName = (name: string): string | undefined =>
    fields.find(({ field }) => field.name === name)?.before?.name;
  const held = new Set(stored.unique.map((names) => String(names.toSorted())));
  for (const names of entity.unique) {
    const isNew = !held.has(String(names.map(formerName).toSorted()));
    if (!isNew && !names.some((name) => migration.rewritten.has(fieldOf(entity, name)))) continue;
    const labels = names.map((name) => fieldOf(entity, name).label).join(" and ");
    if ((yield* requireUnique(migration, entity, names)) && isNew)
      migration.changes.push(`${entity.label}: ${labels} must be unique, and is.`);
  }
  for (const { before, field } of fields) {
    if (field.required !== true || field.sequence || field.type.kind === "boolean") continue;
    if (before?.required && !migration.rewritten.has(field)) continue;
    const subject = `${entity.label}: ${field.label} is required`;
    if (migration.refusals.some(({ text }) => text.startsWith(`${entity.label}: ${field.label} `))) continue;
    const empty = yield* rowsWhere(entity.name, `NOT (${holdsValueSql(entity.name, field)})`);
    if (empty.count === 0) {
      if (before && !before.required) migration.changes.push(`${subject}, and every record has it.`);
      continue;
    }
    const advice = field.default ? "a Default that gives every record a value" : "a Default";
    migration.refusals.push({
      ...empty,
      entity,
      text: `${subject}, but is empty in ${recordCount(empty.count)}`,
      waysOut: [`Give it ${advice}, or leave it optional until every record has it.`],
    });
  }
}

/** Something that should be true of no stored record. */
interface Standard {
  readonly entity: Entity;
  readonly brokenIf: Rule;
  readonly name: string;
}

function standardsOf(model: Model): Standard[] {
  const standards = [...model.entities.values()].flatMap((entity) => [
    ...entity.validations
      .filter(({ on, implied }) => on.length === 0 && !implied)
      .map(({ rule, line }) => ({ entity, brokenIf: not(rule), name: `the validation on line ${line}` })),
    ...[...entity.fields.values()].flatMap((field) => {
      const { required, label, type } = field;
      // A plain Required on a stored field is refused instead.
      if (required === false || (required === true && (hasColumn(field) || type.kind === "many"))) return [];
      const brokenIf = allOf([required === true ? TRUE : required, isMissing(entity, field)]);
      return { entity, brokenIf, name: `the Required of ${label}` };
    }),
    ...model.promises
      .filter((promise) => promise.entity === entity.name && promise.never.kind === "exist")
      .map(({ name, when }) => ({ entity, brokenIf: when ?? TRUE, name: `the promise "${name}"` })),
  ]);
  // A rule about `me` or `old` judges a write, not a record.
  return standards.filter(({ brokenIf }) => [...freeVariables(brokenIf)].every((name) => name === "this"));
}

/** Lists the records that break a rule which they were not stored under. */
export function* listBreaches(migration: Migration): Work<void> {
  const { runtime, former, pairing, rewritten } = migration;
  const { model } = runtime;
  const keyOf = ({ entity, brokenIf }: Standard): string => entity.name + digestOf(brokenIf, model.timeZone);
  const known = new Set(former.model ? standardsOf(former.model).map(keyOf) : []);
  for (const standard of standardsOf(model)) {
    const { entity, brokenIf, name } = standard;
    if (!pairing.entities.get(entity.name)?.before) continue;
    const mayDiffer = [...readsOf(model, brokenIf).fields.keys()].some(
      (field) => rewritten.has(field) || field.formula?.stored === false,
    );
    if (known.has(keyOf(standard)) && !mayDiffer) continue;
    const breaking = yield* recordsWhere(migration.unitOfWork(), entity, brokenIf);
    if (breaking.count === 0) continue;
    const text = `${entity.label}: ${name} is broken by ${recordCount(breaking.count)}`;
    migration.breaches.push({ ...breaking, entity, text, waysOut: [] });
  }
}
