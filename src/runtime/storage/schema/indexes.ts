import { createHash } from "node:crypto";
import { definitionOf, isLink } from "../../../common/field-types/index.ts";
import { rulesOf } from "../../../language/model/inventory.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model, SortKey } from "../../../language/model/model.ts";
import { allOf, conjunctsOf, isVariable, TRUE } from "../../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../../language/rules/tree.ts";
import { freeVariables, nodesOf } from "../../../language/rules/walk.ts";
import { SORTED_CHARACTERS } from "../collation.ts";
import type { Dialect, IndexKey } from "../dialect.ts";
import { isAlwaysSet, ownSortable } from "../queries/sort-keys.ts";
import { statement } from "../sql/fragment.ts";
import { runningTotalColumns, stateFilterColumns } from "./fold-indexes.ts";
import { grantsFor, listsOf } from "./screen-lists.ts";
import { subsetSql } from "./subsets.ts";
import { columnSql, hasColumn, linkTableSql, tableOf, tableSql } from "./tables.ts";
import { comparedColumns, isKeyColumn } from "./unique-keys.ts";

/** Enough for a number, a date or an id. */
const SMALL_BYTES = 48;
const CHARACTER_BYTES = 4;

const ID: IndexKey = { sql: "id", bytes: SMALL_BYTES };
const POSITION: IndexKey = { sql: "_position", bytes: SMALL_BYTES };

interface ListIndex {
  readonly keys: IndexKey[];
  /** The condition of a partial index; empty for one of the whole table. */
  readonly subset: string;
}

/** Every index that the model calls for, by a name that changes when its definition does. */
export function indexesOf(model: Model, dialect: Dialect): Map<string, string> {
  const indexes = new Map<string, string>();
  function add(kind: string, table: string, keys: string): void {
    const definition = `ON ${table} ${keys}`;
    const name = `_index__${createHash("sha256")
      .update(kind + definition)
      .digest("hex")
      .slice(0, 16)}`;
    indexes.set(name, `CREATE ${kind} ${name} ${definition}`);
  }
  const definitions = (wanted: readonly IndexKey[][]): string[] =>
    withoutRedundant(wanted).flatMap(dialect.indexDefinitions);
  const lookedUp = lookedUpFields(model);
  const picked = pickedEntities(model);
  for (const entity of model.entities.values()) {
    const table = tableSql(entity.name);
    const byTitle =
      picked.has(entity.name) && entity.title ? [{ path: [entity.title], descending: false }] : [];
    const lists = listIndexes(model, dialect, entity);
    const whole = [
      ...referenceKeys(entity),
      ...entity.unique.map(({ fields }) => fields.map((field) => columnKey(entity, field))),
      ...entity.unique.map((key) =>
        comparedColumns(key).map((name) =>
          isKeyColumn(name) ? { sql: columnSql("", name), bytes: null } : columnKey(entity, name),
        ),
      ),
      ...[...runningTotalColumns(model, entity), ...stateFilterColumns(model, entity)].map((names) =>
        names.map((name) => (name === "id" ? ID : columnKey(entity, name))),
      ),
      ...[...(lookedUp.get(entity.name) ?? [])].map((field) => [columnKey(entity, field), ID]),
      ...lists.filter(({ subset, keys }) => subset === "" && keys.length > 0).map(({ keys }) => keys),
      [...sortKeys(model, dialect, entity, byTitle), ID],
    ];
    for (const keys of definitions(whole)) {
      // The id has an index of its own.
      if (keys !== `(${ID.sql})`) add("INDEX", table, keys);
    }
    for (const subset of new Set(lists.map((list) => list.subset).filter(Boolean))) {
      const wanted = lists.flatMap((list) =>
        list.subset === subset && list.keys.length > 0 ? [list.keys] : [],
      );
      for (const keys of definitions(wanted.length > 0 ? wanted : [[ID]])) {
        add("INDEX", table, `${keys} WHERE ${subset}`);
      }
    }
    for (const field of tableOf(entity).columns) {
      if (field.sequence) add("UNIQUE INDEX", table, `(${columnSql("", field.name)})`);
    }
    for (const field of tableOf(entity).links) {
      add("INDEX", linkTableSql(entity.name, field.name), "(target, owner)");
    }
  }
  return indexes;
}

export function columnKey(entity: Entity, name: string): IndexKey {
  return { sql: columnSql("", name), bytes: mostBytes(fieldOf(entity, name)) };
}

function mostBytes({ type, formula }: Field): number | null {
  const definition = definitionOf(type);
  if (definition.isList) return null;
  const extra = definition.holds === "values" ? definition.extraBytes(type, formula !== null) : 0;
  return extra === null ? null : SMALL_BYTES + extra;
}

function referenceKeys(entity: Entity): IndexKey[][] {
  return tableOf(entity).columns.flatMap(({ name, type, system }) => {
    if (type.kind === "part of") return [[columnKey(entity, name), POSITION]];
    return type.kind === "reference" && !system ? [[columnKey(entity, name), ID]] : [];
  });
}

/** For each list, alone and under each grant of its readers: the fields that they fix, then its order. */
function listIndexes(model: Model, dialect: Dialect, entity: Entity): ListIndex[] {
  const grants = model.grants.filter((grant) => grant.entity === entity.name && grant.can === "read");
  // Lists that fix the same fields share an index.
  const orders = new Map<string, string[]>();
  function inFirstOrder(names: string[]): string[] {
    const key = [...names].sort().join();
    if (!orders.has(key)) orders.set(key, names);
    return orders.get(key) ?? names;
  }
  return listsOf(model, entity).flatMap(({ where, lane, sort, roles }) => {
    const subsets = conjunctsOf(where).flatMap((each) => subsetSql(entity, "", each) ?? []);
    const subset = [...new Set(subsets)].sort().join(" AND ");
    return [...grantsFor(roles, grants), null].map((grant) => {
      const condition = allOf([entity.within ?? TRUE, grant?.where ?? TRUE, where]);
      const pinned = conjunctsOf(condition).flatMap((each) => fixedField(entity, each));
      const fixed = inFirstOrder([...new Set([...pinned, ...lane])]);
      const free = (sort ?? []).filter(({ path }) => !fixed.includes(path.join()));
      const keys = [
        ...fixed.map((name) => columnKey(entity, name)),
        ...sortKeys(model, dialect, entity, free),
      ];
      // Even after a sort that no index holds, a later page seeks its ties by id.
      return { subset, keys: sort ? [...keys, ID] : keys };
    });
  });
}

/** The column that a condition pins: `owner` for `owner = me`, and for `owner.team = me.team`. */
function fixedField(entity: Entity, condition: Rule): string[] {
  if (condition.kind !== "equal") return [];
  const { left, right } = condition;
  let [side, other] = freeVariables(left).has("this") ? [left, right] : [right, left];
  while (side.kind === "field" && side.of.kind === "field") side = side.of;
  if (side.kind !== "field" || !isVariable(side.of, "this") || freeVariables(other).has("this")) return [];
  return side.field !== "id" && hasColumn(fieldOf(entity, side.field)) ? [side.field] : [];
}

/** As much of the order as the table's own columns give. */
function sortKeys(model: Model, dialect: Dialect, entity: Entity, sort: readonly SortKey[]): IndexKey[] {
  const keys: IndexKey[] = [];
  for (const { path, descending } of sort) {
    const field = fieldOf(entity, path[0] ?? "id");
    if (!hasColumn(field) || "entity" in field.type || field.name === "id") break;
    if (definitionOf(field.type).sortBy === "text" && !dialect.indexesTextOrder) break;
    keys.push(sortIndexKey(model, dialect, field, descending));
  }
  return keys;
}

export function sortIndexKey(
  { locale }: Model,
  dialect: Dialect,
  field: Field,
  descending: boolean,
): IndexKey {
  if (field.name === "id") return { ...ID, descending };
  const column = { sql: columnSql("", field.name), type: field.ruleType };
  const { value, keyOf } = ownSortable(dialect, locale, field.type, column);
  const isText = definitionOf(field.type).sortBy === "text";
  const bytes = SMALL_BYTES + (isText ? SORTED_CHARACTERS * CHARACTER_BYTES : 0);
  return { sql: statement(keyOf(value)).sql, bytes, descending, nullable: !isAlwaysSet(field) };
}

export function pickedEntities(model: Model): Set<string> {
  const fields = [...model.entities.values()].flatMap((entity) => [...entity.fields.values()]);
  return new Set(fields.flatMap(({ type, system }) => (!system && isLink(type) ? type.entity : [])));
}

/** The columns by which rules find records in a table, as in `Booking[day = this.day]`. */
function lookedUpFields(model: Model): Map<string, Set<string>> {
  const found = new Map<string, Set<string>>();
  function add({ entity, field }: RuleOf<"field">): void {
    if (field !== "id" && hasColumn(fieldOf(entityOf(model, entity), field)))
      found.set(entity, (found.get(entity) ?? new Set<string>()).add(field));
  }
  // No request evaluates a promise.
  const rules = rulesOf(model).filter(({ place }) => place !== "promise");
  for (const node of rules.flatMap(({ rule }) => nodesOf(rule))) {
    // A tree is searched from the top: for the records that start from what lies below.
    if (node.kind === "member" && node.list.kind === "ancestors") {
      const start = firstStep(node.list.record);
      if (start) add(start);
      if (node.list.body.kind === "field") add(node.list.body);
    }
    if (!("variable" in node && "list" in node) || node.list.kind !== "all") continue;
    for (const condition of conjunctsOf(node.body)) {
      for (const side of condition.kind === "equal" ? [condition.left, condition.right] : []) {
        if (side.kind === "field" && side.of.kind === "variable") add(side);
      }
    }
  }
  return found;
}

/** `owner`, of `owner.manager`. */
function firstStep(path: Rule): RuleOf<"field"> | null {
  return path.kind === "field" ? (firstStep(path.of) ?? path) : null;
}

/** An index serves every search that one of its beginnings would. */
function withoutRedundant(wanted: readonly IndexKey[][]): IndexKey[][] {
  const byText = new Map(
    wanted.map((keys) => [keys.map((key) => (key.descending ? `-${key.sql}` : key.sql)).join("\n"), keys]),
  );
  const texts = [...byText.keys()];
  return [...byText]
    .filter(([text]) => !texts.some((other) => other.startsWith(`${text}\n`)))
    .map(([, keys]) => keys);
}
