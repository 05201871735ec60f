import { createHash } from "node:crypto";
import { allOf, conjunctsOf, isVariable, TRUE } from "../../rules/build.ts";
import type { Rule } from "../../rules/tree.ts";
import { effectsIn, freeVariables, nodesOf, rulesOfEffect } from "../../rules/walk.ts";
import { entityOf, fieldOf } from "../../spec/lookup.ts";
import type { Entity, Model, SortKey } from "../../spec/model.ts";
import type { Dialect } from "../dialect.ts";
import { ownSortKey } from "../queries/sort-keys.ts";
import { quoted, statement } from "../sql/fragment.ts";
import { hasColumn, linkTableSql, tableOf, tableSql } from "./tables.ts";

/** Every index that the model calls for, by a name that changes when its definition does. */
export function indexesOf(model: Model, dialect: Dialect): Map<string, string> {
  const indexes = new Map<string, string>();
  function add(kind: string, table: string, keys: readonly string[]): void {
    const definition = `ON ${table} (${keys.join(", ")})`;
    const name = `_index__${createHash("sha256")
      .update(kind + definition)
      .digest("hex")
      .slice(0, 16)}`;
    indexes.set(name, `CREATE ${kind} ${name} ${definition}`);
  }
  const lookedUp = lookedUpFields(model);
  const picked = pickedEntities(model);
  for (const entity of model.entities.values()) {
    const table = tableSql(entity.name);
    const byTitle =
      picked.has(entity.name) && entity.title ? [{ path: [entity.title], descending: false }] : [];
    const wanted = [
      ...referenceKeys(entity),
      ...entity.unique.map((fields) => fields.map(quoted)),
      ...[...(lookedUp.get(entity.name) ?? [])].map((field) => [quoted(field), "id"]),
      ...listKeys(model, dialect, entity),
      [...sortKeys(dialect, entity, byTitle), "id"],
    ];
    for (const keys of withoutRedundant(wanted)) add("INDEX", table, keys);
    for (const field of tableOf(entity).columns) {
      if (field.sequence) add("UNIQUE INDEX", table, [quoted(field.name)]);
    }
    for (const field of tableOf(entity).links) {
      add("INDEX", linkTableSql(entity.name, field.name), ["target", "owner"]);
    }
  }
  return indexes;
}

function referenceKeys(entity: Entity): string[][] {
  return tableOf(entity).columns.flatMap(({ name, type, system }) => {
    if (type.kind === "part of") return [[quoted(name), "_position"]];
    return type.kind === "reference" && !system ? [[quoted(name), "id"]] : [];
  });
}

/** For each read grant and each screen: the fields that they fix, then the screen's order. */
function listKeys(model: Model, dialect: Dialect, entity: Entity): string[][] {
  const grants = model.grants.filter((grant) => grant.entity === entity.name && grant.can === "read");
  const screens = model.screens.filter(
    (screen) => screen.entity === entity.name && screen.view.kind !== "form",
  );
  return [null, ...screens].flatMap((screen) =>
    [null, ...grants].map((grant) => {
      const condition = allOf([entity.within ?? TRUE, grant?.where ?? TRUE, screen?.where ?? TRUE]);
      const fixed = [...new Set(conjunctsOf(condition).flatMap((each) => fixedField(entity, each)))];
      const sort = (screen?.sort ?? []).filter(({ path }) => !fixed.includes(path.join()));
      return [...fixed.map(quoted), ...sortKeys(dialect, entity, sort), "id"];
    }),
  );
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
function sortKeys(dialect: Dialect, entity: Entity, sort: readonly SortKey[]): string[] {
  const keys: string[] = [];
  for (const { path, descending } of sort) {
    const field = fieldOf(entity, path[0] ?? "id");
    if (!hasColumn(field) || "entity" in field.type || field.name === "id") break;
    const key = statement(
      ownSortKey(dialect, field.type, { sql: quoted(field.name), type: field.ruleType }),
    ).sql;
    keys.push(descending ? `${key} DESC` : key);
  }
  return keys;
}

function pickedEntities(model: Model): Set<string> {
  const fields = [...model.entities.values()].flatMap((entity) => [...entity.fields.values()]);
  return new Set(
    fields.flatMap(({ type, system }) =>
      !system && (type.kind === "reference" || type.kind === "many") ? type.entity : [],
    ),
  );
}

/** The columns by which rules find records in a table, as in `Booking[day = this.day]`. */
function lookedUpFields(model: Model): Map<string, Set<string>> {
  const found = new Map<string, Set<string>>();
  for (const node of rulesOf(model).flatMap(nodesOf)) {
    if (!("variable" in node) || node.list.kind !== "all") continue;
    for (const condition of conjunctsOf(node.body)) {
      for (const side of condition.kind === "equal" ? [condition.left, condition.right] : []) {
        if (side.kind !== "field" || side.of.kind !== "variable" || side.field === "id") continue;
        if (!hasColumn(fieldOf(entityOf(model, side.entity), side.field))) continue;
        found.set(side.entity, (found.get(side.entity) ?? new Set<string>()).add(side.field));
      }
    }
  }
  return found;
}

function rulesOf(model: Model): Rule[] {
  const entities = [...model.entities.values()];
  const fields = entities.flatMap((entity) => [...entity.fields.values()]);
  const rows = entities
    .flatMap((entity) => [...(entity.workflow?.actions.values() ?? [])])
    .flatMap((action) => action.rows);
  const effects = [
    ...entities.flatMap((entity) => [...entity.onCreate, ...entity.onUpdate]),
    ...rows.flatMap((row) => row.does),
    ...model.receivers.flatMap((receiver) => receiver.effects),
    ...[...model.calls.values()].flatMap((call) => [...call.afterSuccess, ...call.afterFailure]),
  ];
  return [
    ...entities.flatMap((entity) => entity.validations.map((validation) => validation.rule)),
    ...fields.flatMap((field) => [field.formula?.rule, field.default, field.required, field.chooseFrom]),
    ...rows.map((row) => row.when),
    ...model.grants.map((grant) => grant.where),
    ...model.receivers.map((receiver) => receiver.when),
    ...effectsIn(effects).flatMap(rulesOfEffect),
  ].filter((rule): rule is Rule => typeof rule === "object" && rule !== null);
}

/** An index serves every search that one of its beginnings would, and the id has its own. */
function withoutRedundant(wanted: readonly (readonly string[])[]): string[][] {
  const texts = [...new Set(wanted.map((keys) => keys.join("\n")))].filter((text) => text !== "id");
  return texts
    .filter((text) => !texts.some((other) => other.startsWith(`${text}\n`)))
    .map((text) => text.split("\n"));
}
