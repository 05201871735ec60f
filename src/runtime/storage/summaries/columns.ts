import { memoized } from "../../../common/values/cache.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { isVariable } from "../../../language/rules/build.ts";
import type { Operation, Rule } from "../../../language/rules/tree.ts";
import { childrenOf } from "../../../language/rules/walk.ts";
import { hasColumn } from "../schema/tables.ts";

/** A stored value that a summary can depend on: the record's own, or that of the record which `via` refers to. */
export interface Column {
  readonly via: Link | null;
  readonly field: Field;
  /** Its path. */
  readonly name: string;
}

export interface Link {
  readonly field: Field;
  readonly target: Entity;
}

/** These never fail, and give the same for a row whenever they are asked. */
const STABLE_OPERATIONS: ReadonlySet<Operation> = new Set([
  "add",
  "subtract",
  "multiply",
  "negate",
  "abs",
  "parseDate",
  "parseInstant",
  "parseDuration",
  "dateOfInstant",
  "dateDifference",
  "instantDifference",
]);

const STABLE_NODES: ReadonlySet<Rule["kind"]> = new Set([
  "literal",
  "list",
  "equal",
  "member",
  "compare",
  "and",
  "or",
  "not",
  "if",
]);

/**
 * The references whose targets' values are copied into a summary: to the parent, and to records with a workflow. Those
 * are about as many as the records themselves, so their ids would make poor keys. Any other reference is a key, and
 * what it leads to is read when the summary is. One link a table, so that one changed row moves a record once.
 */
const linksOf = memoized((model: Model) =>
  memoized((entity: Entity): readonly Link[] => {
    const links = [...entity.fields.values()].flatMap((field): Link[] => {
      const { type } = field;
      if ((type.kind !== "part of" && type.kind !== "reference") || field.system || !hasColumn(field))
        return [];
      const target = entityOf(model, type.entity);
      return target !== entity && (type.kind === "part of" || target.workflow) ? [{ field, target }] : [];
    });
    // The parent's state is a key of every summary, so no other reference to its table may take its place.
    links.sort((a, b) => Number(b.field.type.kind === "part of") - Number(a.field.type.kind === "part of"));
    return links.filter((link) => links.find(({ target }) => target === link.target) === link);
  }),
);

export function linkOf(model: Model, entity: Entity, rule: Rule): Link | null {
  if (rule.kind !== "field" || !isVariable(rule.of, "this")) return null;
  return linksOf(model)(entity).find(({ field }) => field.name === rule.field) ?? null;
}

export function columnOf(model: Model, entity: Entity, rule: Rule): Column | null {
  if (rule.kind !== "field" || rule.field === "id") return null;
  const via = linkOf(model, entity, rule.of);
  if (!via && !isVariable(rule.of, "this")) return null;
  const field = fieldOf(via?.target ?? entity, rule.field);
  if (!hasColumn(field) || field.ruleType.kind === "list" || field.ruleType.kind === "file") return null;
  return { via, field, name: via ? `${via.field.name}.${field.name}` : field.name };
}

/** The columns from which alone the rule's value follows; null if it depends on anything else. */
export function columnsIn(model: Model, entity: Entity, rule: Rule): Column[] | null {
  const column = columnOf(model, entity, rule);
  if (column) return [column];
  if (!(rule.kind === "apply" ? STABLE_OPERATIONS.has(rule.operation) : STABLE_NODES.has(rule.kind)))
    return null;
  const found = childrenOf(rule).map((child) => columnsIn(model, entity, child));
  return found.includes(null) ? null : (found as Column[][]).flat();
}

export function hasFewValues({ type }: Field): boolean {
  return type.kind === "boolean" || type.kind === "one of" || type.kind === "currency";
}
