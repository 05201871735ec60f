import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model, UniqueKey } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import { allOf, not, TRUE } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { freeVariables } from "../../../language/rules/walk.ts";
import { rows, type Work } from "../../storage/database.ts";
import { holdsValueSql } from "../../storage/schema/alterations.ts";
import { digestOf } from "../../storage/schema/shape.ts";
import { columnSql, hasColumn, tableSql } from "../../storage/schema/tables.ts";
import { comparedColumns } from "../../storage/schema/unique-keys.ts";
import { isMissing } from "../write/validation.ts";
import { type Migration, type Records, recordCount, SAMPLES } from "./findings.ts";
import type { EntityPair } from "./pairing.ts";
import { countRows, recordsWhere, rowsWhere } from "./sampling.ts";

const MEND_FIRST = "change those records under the former specification first";

/** How many clashing records a report names. They can be found in no other way. */
const MOST_CLASHES = 200;

function labelsOf(entity: Entity, { fields }: UniqueKey): string {
  return fields.map((name) => fieldOf(entity, name).label).join(" and ");
}

/** The records that share their values with another, each beside those that it clashes with. */
function* clashesOf(entity: Entity, key: UniqueKey, most: number): Work<Records> {
  const table = tableSql(entity.name);
  const columns = comparedColumns(key).map((name) => columnSql("", name));
  const set = columns.map((column) => `${column} IS NOT NULL`).join(" AND ");
  const shared = `SELECT ${columns} FROM ${table} WHERE ${set} GROUP BY ${columns} HAVING count(*) > 1`;
  const condition = `(${columns}) IN (${shared})`;
  const count = yield* countRows(entity.name, condition);
  const shown = key.caseless[0] ? columnSql("", key.caseless[0]) : "NULL";
  const select = `SELECT id, ${shown} FROM ${table} WHERE ${condition} ORDER BY ${columns}, id LIMIT ${most}`;
  const found = count > 0 ? ((yield* rows(select)) as [string, string | null][]) : [];
  return { count, samples: found.map(([id, value]) => ({ id, value: value ?? undefined })) };
}

function exactly(key: Omit<UniqueKey, "caseless">): UniqueKey {
  return { ...key, caseless: [] };
}

function exactlyAdvice(entity: Entity, { fields }: UniqueKey): string {
  const labels = fields.map((name) => fieldOf(entity, name).label).join(", ");
  return `If letter case and spacing tell them apart, write "Unique: exactly ${labels}".`;
}

/** Whether no two records share the values of these fields. If some do, that is a refusal. */
function* requireUnique(migration: Migration, entity: Entity, key: UniqueKey): Work<boolean> {
  const clashing = yield* clashesOf(entity, key, SAMPLES);
  if (clashing.count === 0) return true;
  const differ = key.caseless.length > 0 && (yield* clashesOf(entity, exactly(key), 0)).count === 0;
  migration.refusals.push({
    ...clashing,
    entity,
    text: `${entity.label}: ${labelsOf(entity, key)} must be unique, but ${recordCount(clashing.count)} share theirs with another`,
    waysOut: [`Leave it as it was, or ${MEND_FIRST}.`, ...(differ ? [exactlyAdvice(entity, key)] : [])],
  });
  return false;
}

/** Records that an unchanged Unique took when it still heeded case are kept. */
function* listClashes(migration: Migration, entity: Entity, key: UniqueKey): Work<void> {
  const clashing = yield* clashesOf(entity, key, MOST_CLASHES);
  if (clashing.count === 0) return;
  migration.breaches.push({
    ...clashing,
    entity,
    text: `${entity.label}: ${labelsOf(entity, key)} must be unique, but ${recordCount(clashing.count)} differ from another only in letter case or spacing`,
    waysOut: ["They are kept, and can be edited.", exactlyAdvice(entity, key)],
  });
}

function* checkUnique(
  migration: Migration,
  { before: stored, entity, fields }: EntityPair,
  key: UniqueKey,
): Work<void> {
  const formerName = (name: string): string =>
    fields.find(({ field }) => field.name === name)?.before?.name ?? "";
  const former = String(key.fields.map(formerName).toSorted());
  const index = stored?.unique.findIndex((names) => String(names.toSorted()) === former) ?? -1;
  const wasCaseless = stored?.caseless?.[index];
  const isStricter = wasCaseless && key.caseless.some((name) => !wasCaseless.includes(formerName(name)));
  const subject = `${entity.label}: ${labelsOf(entity, key)} must be unique`;
  if (index < 0 || isStricter) {
    const how = index < 0 ? "" : " whatever the letter case and spacing";
    if (yield* requireUnique(migration, entity, key)) migration.changes.push(`${subject}${how}, and is.`);
    return;
  }
  if (wasCaseless && wasCaseless.length > key.caseless.length)
    migration.changes.push(`${subject} only exactly as it is written.`);
  const isAny = (among: ReadonlySet<Field>): boolean =>
    key.fields.some((name) => among.has(fieldOf(entity, name)));
  const isRewritten = isAny(migration.rewritten);
  if (isRewritten && !(yield* requireUnique(migration, entity, exactly(key)))) return;
  if (key.caseless.length > 0 && (isRewritten || isAny(migration.newlyKeyed)))
    yield* listClashes(migration, entity, key);
}

/** Whether the texts that have become sequences can have their unique indexes. */
export function* checkSequences(migration: Migration): Work<boolean> {
  let sound = true;
  for (const { entity, fields } of migration.pairing.entities.values()) {
    for (const { field, converted } of fields) {
      if (
        field.sequence &&
        converted &&
        !(yield* requireUnique(migration, entity, exactly({ fields: [field.name], line: field.line })))
      )
        sound = false;
    }
  }
  return sound;
}

/** Required and Unique, wherever they or the values under them are new. */
export function* checkConstraints(migration: Migration, pair: EntityPair): Work<void> {
  const { before: stored, entity, fields } = pair;
  if (!stored) return;
  for (const key of entity.unique) yield* checkUnique(migration, pair, key);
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
