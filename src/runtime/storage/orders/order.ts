import { hash } from "node:crypto";
import { definitionOf } from "../../../common/field-types/index.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model, SortKey } from "../../../language/model/model.ts";
import { conjunctsOf } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { freeVariables, nodesOf } from "../../../language/rules/walk.ts";
import type { Access } from "../../policy/access.ts";
import { masked } from "../../policy/mask.ts";
import { titleRule } from "../../policy/titles.ts";
import type { Dialect, IndexKey } from "../dialect.ts";
import { columnKey, sortIndexKey } from "../schema/indexes.ts";
import { ownColumn, subsetSql } from "../schema/subsets.ts";
import { hasColumn, tableName } from "../schema/tables.ts";

/** The index that would give a list its pages in order. Lists that differ only in the values that they pin share one. */
export interface Order {
  /** Changes when anything else here does. */
  readonly name: string;
  readonly table: string;
  /** The columns that the list holds to one value each. */
  readonly pinned: readonly IndexKey[];
  /** The id is last. */
  readonly keys: readonly IndexKey[];
  /** The condition of a partial index; empty for one of the whole table. */
  readonly subset: string;
  /** The fields whose change can move a row. */
  readonly fields: readonly string[];
}

/** A condition such as `owner = me`. */
export interface Pin {
  readonly field: Field;
  /** Null for a value that the query supplies itself. */
  readonly condition: Rule | null;
}

/** A list's conditions, as far as an index can stand for them. */
export interface Coverage {
  readonly entity: Entity;
  readonly pins: readonly Pin[];
  readonly subsets: readonly Rule[];
  /** Whether every row of the index that has the pinned values is in the list. */
  readonly isExact: boolean;
}

/** The column of text that is the title as this reader sees it, in every record or in every `readable` one. */
export function titleColumn(access: Access, entity: Entity, readable: boolean): Field | null {
  const field = ownColumn(entity, masked(access, titleRule(access.model, entity), { readable }));
  return field && definitionOf(field.type).sortBy === "text" ? field : null;
}

/** The column that a condition holds to one value. */
export function pinnedBy(entity: Entity, condition: Rule): Field | null {
  if (condition.kind !== "equal") return null;
  const { left, right } = condition;
  const [own, other] = freeVariables(left).has("this") ? [left, right] : [right, left];
  return freeVariables(other).has("this") ? null : ownColumn(entity, own);
}

/** A query spells its `filters`, but not its `grant`, as a partial index needs it. */
export function coverageOf(entity: Entity, grant: Rule, filters: readonly Rule[]): Coverage {
  const subsets = filters.flatMap(conjunctsOf).filter((each) => subsetSql(entity, "", each) !== null);
  const pins: Pin[] = [];
  let isExact = true;
  for (const condition of [grant, ...filters].flatMap(conjunctsOf)) {
    if (subsets.includes(condition) || !freeVariables(condition).has("this")) continue;
    const field = pinnedBy(entity, condition);
    // A b-tree cannot hold a value of any length, and SQLite may have to rescale a number to compare it.
    if (field && field.ruleType.kind !== "number" && columnKey(entity, field.name).bytes !== null)
      pins.push({ field, condition });
    else isExact = false;
  }
  return { entity, pins, subsets, isExact };
}

/** `sort` names columns of the entity that are no references. Ties go by id, unless it ends in `-id`. */
export function orderFor(
  model: Model,
  dialect: Dialect,
  { entity, pins, subsets }: Coverage,
  sort: readonly SortKey[],
): Order {
  const pinned = [...new Set(pins.map(({ field }) => field.name))].sort();
  const named = sort.map(({ path, descending }) => ({ field: fieldOf(entity, path.join()), descending }));
  const sorted =
    named.at(-1)?.field.name === "id"
      ? named
      : [...named, { field: fieldOf(entity, "id"), descending: false }];
  const tested = subsets.flatMap(nodesOf).flatMap((node) => ownColumn(entity, node)?.name ?? []);
  const definition = {
    table: tableName(entity.name),
    pinned: pinned.map((name) => columnKey(entity, name)),
    keys: sorted.map(({ field, descending }) => sortIndexKey(model, dialect, field, descending)),
    subset: [...new Set(subsets.map((each) => subsetSql(entity, "", each)))].sort().join(" AND "),
    fields: [...new Set([...pinned, ...sorted.map(({ field }) => field.name), ...tested.sort()])],
  };
  const digest = hash("sha256", JSON.stringify([definition, dialect.orderIndexes.version]));
  return { name: `_order__${digest.slice(0, 16)}`, ...definition };
}

/** Whether the table's own columns give this key's order. */
export function isOwnOrder(entity: Entity, { path }: SortKey): boolean {
  const field = fieldOf(entity, path[0] ?? "id");
  return path.length === 1 && hasColumn(field) && !("entity" in field.type);
}

/** The keys that decide the order: none after the id, which never ties, and none that has one value throughout. */
export function decidingKeys(sort: readonly SortKey[], isConstant: (name: string) => boolean): SortKey[] {
  const idAt = sort.findIndex(({ path }) => path.join() === "id");
  return sort
    .slice(0, idAt < 0 ? sort.length : idAt + 1)
    .filter(({ path }) => path.length > 1 || !isConstant(path.join()));
}
