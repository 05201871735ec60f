import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { isVariable } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { scaleOf } from "../../../language/rules/types.ts";
import { isAlwaysSet } from "../queries/sort-keys.ts";
import { textLiteral } from "../sql/fragment.ts";
import { columnSql, hasColumn } from "./tables.ts";

/** PostgreSQL keeps an index's condition in one row of 8 kB, which some 400 choices fill. */
const MOST_CHOICES = 50;

/**
 * SQL that is true exactly where the condition is, for one that picks a fixed subset of a table,
 * such as `state != "Closed"` or `in_stock <= reorder_at`; null for any other.
 *
 * A database uses a partial index only for a query that repeats its condition, with no parameter,
 * so both are written here. The only values in it are the specification's own choices.
 */
export function subsetSql(entity: Entity, alias: string, condition: Rule): string | null {
  const negated = condition.kind === "not";
  const rule = negated ? condition.of : condition;
  const column = (field: Field): string => columnSql(alias, field.name);

  if (rule.kind === "compare") {
    const [left, right] = [ownColumn(entity, rule.left), ownColumn(entity, rule.right)];
    if (negated || !left || !right || !areStoredAlike(left, right)) return null;
    return `${column(left)} ${rule.order} ${column(right)}`;
  }
  const flag = ownColumn(entity, rule);
  if (flag?.type.kind === "boolean") return negated ? `NOT ${column(flag)}` : column(flag);

  // An equality leads an ordinary index, which serves every value.
  const sides =
    rule.kind === "member"
      ? [rule.item, rule.list]
      : rule.kind === "equal" && negated
        ? [rule.left, rule.right]
        : [];
  const field = sides[0] && ownColumn(entity, sides[0]);
  const choices = field && sides[1] && choicesIn(field, sides[1]);
  if (!field || !choices) return null;
  if (!negated) return `${column(field)} IN (${choices})`;
  const other = `${column(field)} NOT IN (${choices})`;
  return isAlwaysSet(field) ? other : `(${other} OR ${column(field)} IS NULL)`;
}

/** Null unless the rule is a column of `this`. */
export function ownColumn(entity: Entity, rule: Rule): Field | null {
  if (rule.kind !== "field" || !isVariable(rule.of, "this")) return null;
  const field = fieldOf(entity, rule.field);
  return hasColumn(field) ? field : null;
}

/** SQLite scales each number by its own places. */
function areStoredAlike({ ruleType: left }: Field, { ruleType: right }: Field): boolean {
  if (left.kind !== right.kind) return false;
  return left.kind === "number"
    ? scaleOf(left) === scaleOf(right)
    : left.kind === "date" || left.kind === "date-time";
}

/** In the order of their declaration, so that the same set is always spelled the same. */
export function choicesIn({ type }: Field, rule: Rule): string | null {
  const values = literalsOf(rule);
  if (type.kind !== "one of" || values.length === 0 || values.length > MOST_CHOICES) return null;
  if (!values.every((value) => typeof value === "string" && type.choices.includes(value))) return null;
  return type.choices
    .filter((choice) => values.includes(choice))
    .map(textLiteral)
    .join(", ");
}

/** The value or values that a rule spells out, with null for any that it works out. */
export function literalsOf(rule: Rule): unknown[] {
  const items = rule.kind === "list" ? rule.items : [rule];
  return items.flatMap((item): unknown => (item.kind === "literal" ? item.value : null));
}
