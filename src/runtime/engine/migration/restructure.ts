import { hasLinkTable } from "../../../common/field-types/index.ts";
import { execute, executeAll, rows, type Work } from "../../storage/database.ts";
import type { Dialect } from "../../storage/dialect.ts";
import { dropOrders } from "../../storage/orders/registry.ts";
import { dropField, renameEntity, renameField } from "../../storage/schema/alterations.ts";
import { addColumn, connectField, createEntity } from "../../storage/schema/definitions.ts";
import { indexesOf } from "../../storage/schema/indexes.ts";
import type { EntityShape, FieldShape } from "../../storage/schema/shape.ts";
import { linkTableName, tableName, tableOf } from "../../storage/schema/tables.ts";
import { formOf } from "../../storage/search/columns.ts";
import { copyConverted } from "./copying.ts";
import type { Migration } from "./findings.ts";
import { fitKeyColumns } from "./key-columns.ts";
import { type EntityPair, type FieldPair, isAltered, isRenamed } from "./pairing.ts";
import { removeWhatIsGone } from "./removals.ts";

/** Gives the database the model's tables and columns, with every stored value in its new place. */
export function* restructure(migration: Migration): Work<void> {
  const { dialect } = migration.runtime;
  const pairs = [...migration.pairing.entities.values()];
  yield* dropIndexes(migration, pairs);
  yield* removeWhatIsGone(migration);
  yield* executeAll(pairs.flatMap((each) => renames(dialect, each)));
  for (const { before, entity, fields } of pairs) {
    const added = fields
      .filter((each) => needsStorage(each) && !hasLinkTable(each.field.type))
      .map(({ field }) => field);
    yield* executeAll(
      before
        ? added.map((field) => addColumn(dialect, entity.name, field))
        : [createEntity(dialect, { name: entity.name, fields: added })],
    );
  }
  for (const { entity, fields } of pairs) {
    yield* executeAll(
      fields.filter(needsStorage).flatMap(({ field }) => connectField(dialect, entity.name, field)),
    );
  }
  for (const pair of pairs) {
    yield* fitKeyColumns(migration, pair);
    for (const { before, field, converted } of pair.fields) {
      if (!before || !converted) continue;
      const keepsValues = !field.formula || (before.frozen && field.formula.frozenWhen);
      if (keepsValues) yield* copyConverted(migration, pair, setAside(before), before, field);
      yield* execute(dropField(pair.entity.name, setAside(before)));
    }
  }
  // Starting rows are written as any others are, which takes an index to write to.
  for (const { entity } of pairs.filter(needsSearchIndex))
    yield* executeAll(dialect.search.create(tableOf(entity)));
}

function needsStorage({ before, converted }: FieldPair): boolean {
  return !before || converted;
}

/** Where a field's old values wait while they are converted. */
function setAside(stored: FieldShape): FieldShape {
  return { ...stored, name: `_old__${stored.name}` };
}

function renames(dialect: Dialect, { before, entity, fields }: EntityPair): string[] {
  if (!before) return [];
  const kept = fields.flatMap((each) => each.before ?? []);
  return [
    ...(before.name === entity.name ? [] : renameEntity(dialect, before.name, entity.name, kept)),
    ...fields.flatMap((each) => {
      if (!each.before || !(each.converted || isRenamed(each))) return [];
      const name = each.converted ? setAside(each.before).name : each.field.name;
      return renameField(dialect, entity.name, each.before, name);
    }),
  ];
}

function needsSearchIndex(pair: EntityPair): boolean {
  const { before, entity } = pair;
  const { searched } = tableOf(entity);
  const wanted = [searched.map(({ name }) => name), searched.map((field) => formOf(entity, field))];
  return !before || isAltered(pair) || String([before.searched, before.searchForms]) !== String(wanted);
}

function* dropIndexes({ runtime, pairing, former }: Migration, pairs: readonly EntityPair[]): Work<void> {
  const { model, dialect } = runtime;
  const formerOf = (chosen: (pair: EntityPair) => boolean): EntityShape[] => [
    ...pairing.gone,
    ...pairs.filter(chosen).flatMap(({ before }) => before ?? []),
  ];
  const altered = formerOf(isAltered).flatMap(({ name, fields }) => [
    tableName(name),
    ...fields.map((field) => linkTableName(name, field.name)),
  ]);
  yield* dropOrders(dialect, (table) => altered.includes(table) || former.model?.locale !== model.locale);
  const wanted = indexesOf(model, dialect);
  for (const [index, table] of (yield* rows(dialect.listIndexes)) as [string, string][]) {
    if (!wanted.has(index) || altered.includes(table)) yield* execute(`DROP INDEX ${index}`);
  }
  for (const { name } of formerOf(needsSearchIndex)) {
    yield* executeAll(dialect.search.drop(tableName(name)));
  }
}

/** Makes those that are missing. Without `unique`, for values that have yet to prove so, it leaves those out. */
export function* createIndexes({ runtime: { model, dialect } }: Migration, unique: boolean): Work<void> {
  const present = new Set((yield* rows(dialect.listIndexes)).map(([name]) => name));
  for (const [name, definition] of indexesOf(model, dialect)) {
    if (!present.has(name) && (unique || !definition.startsWith("CREATE UNIQUE"))) yield* execute(definition);
  }
}

export function* fillSearchIndexes({ runtime, pairing, rewritten }: Migration): Work<void> {
  const { search } = runtime.dialect;
  for (const pair of pairing.entities.values()) {
    const table = tableOf(pair.entity);
    // A migration stores values past the write path, and a starting row's effects index only the fields that they set.
    const isStale = table.searched.some((field) => rewritten.has(field));
    if (table.searched.length === 0 || !(isStale || (pair.before && needsSearchIndex(pair)))) continue;
    yield* executeAll([...search.drop(table.name), ...search.create(table)]);
    yield* search.catchUp(table);
  }
}
