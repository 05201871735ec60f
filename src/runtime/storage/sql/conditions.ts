import { flaggedName } from "../../../language/model/frozen.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import { isFalse, isTrue, thisRecord } from "../../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../../language/rules/tree.ts";
import type { Term } from "../dialect.ts";
import { choicesIn } from "../schema/subsets.ts";
import { columnSql, linkTableSql } from "../schema/tables.ts";
import { type Sql, sql } from "./fragment.ts";
import { binding, type Frame, isKnownFrozen } from "./frame.ts";
import { anyRow, listOf, narrowed, reach, selectFrom, tableList } from "./lists.ts";
import { asParameter, dependsOnRows } from "./parameters.ts";
import { amongAncestors } from "./trees.ts";
import { alignedPair, connected, valueTerm } from "./values.ts";

/**
 * SQL that is true exactly where the rule is. Since false and null need not be told apart, it can
 * take the shapes for which a database uses its indexes.
 */
export function conditionSql(frame: Frame, rule: Rule): Sql {
  if (isTrue(rule) || isFalse(rule) || asParameter(frame, rule)) return valueTerm(frame, rule).sql;
  switch (rule.kind) {
    case "and":
    case "or": {
      const inner = rule.kind === "and" ? givenFlags(frame, rule.items) : frame;
      return connected(
        rule.kind,
        rule.items.map((item) => conditionSql(inner, item)),
      );
    }
    case "equal":
      return equality(frame, rule);
    case "member":
      return membership(frame, rule);
    case "about": {
      const reached = reach(frame, valueTerm(frame, rule.record));
      const holds = conditionSql(binding(frame, "this", reached.item), rule.body);
      return reached.from.length === 0 ? holds : anyRow(narrowed(reached, holds));
    }
    case "some": {
      const list = listOf(frame, rule.list);
      return anyRow(narrowed(list, conditionSql(binding(frame, rule.variable, list.item), rule.body)));
    }
    case "literal":
    case "variable":
    case "env":
    case "field":
    case "all":
    case "readable":
    case "list":
    case "context":
    case "filter":
    case "map":
    case "every":
    case "index":
    case "sort":
    case "reverse":
    case "distinct":
    case "concatenate":
    case "range":
    case "ancestors":
    case "item-at":
    case "aggregate":
    case "compare":
    case "not":
    case "if":
    case "apply":
    case "document":
    case "json-get":
    case "json-as":
      return valueTerm(frame, rule).sql;
  }
}

function givenFlags(frame: Frame, conjuncts: readonly Rule[]): Frame {
  const flags = conjuncts.flatMap((each) => {
    if (each.kind !== "field" || each.of.kind !== "variable" || flaggedName(each.field) === null) return [];
    const alias = frame.rows.get(each.of.name)?.alias;
    return alias ? columnSql(alias, each.field) : [];
  });
  return flags.length > 0 ? { ...frame, frozen: [...(frame.frozen ?? []), ...flags] } : frame;
}

/** True where the item is in the list, and false or null elsewhere. */
export function membership(frame: Frame, rule: RuleOf<"member">): Sql {
  const special = amongChoices(frame, rule) ?? linkedTo(frame, rule) ?? amongAncestors(frame, rule);
  if (special) return special;
  const list = listOf(frame, rule.list);
  const [item, candidate] = alignedPair(frame, valueTerm(frame, rule.item), list.item);
  if (rule.strict || neverNull(rule.item) || list.item.alias !== undefined || holdsNoNull(rule.list)) {
    return sql`(${item.sql} IN (${selectFrom(list, candidate.sql)}))`;
  }
  return anyRow(narrowed(list, frame.dialect.whereSame(candidate.sql, item.sql)));
}

/** `state in ["Placed", "Packed"]` with its choices spelled out, so that the planner knows how few rows have them. */
function amongChoices(frame: Frame, { item, list }: RuleOf<"member">): Sql | null {
  if (item.kind !== "field") return null;
  const choices = choicesIn(fieldOf(entityOf(frame.model, item.entity), item.field), list);
  return choices && sql`(${valueTerm(frame, item).sql} IN (${choices}))`;
}

/** `me in watchers` as `id IN (what me watches)`, so that the search can start from the link. */
function linkedTo(frame: Frame, { item, list }: RuleOf<"member">): Sql | null {
  if (frame.testsEachRow) return null;
  if (list.kind !== "field" || dependsOnRows(frame, item) || !dependsOnRows(frame, list)) return null;
  const { type, formula } = fieldOf(entityOf(frame.model, list.entity), list.field);
  if (type.kind !== "many") return null;
  const holder = valueTerm(frame, list.of);
  if (formula && !isKnownFrozen(frame, holder, list.field)) return null;
  const owners = sql`SELECT owner FROM ${linkTableSql(list.entity, list.field)} WHERE target = ${valueTerm(frame, item).sql}`;
  return sql`(${holder.sql} IN (${owners}))`;
}

function equality(frame: Frame, rule: RuleOf<"equal">): Sql {
  if (!rule.strict && !neverNull(rule.left) && !neverNull(rule.right)) {
    const [left, right] = alignedPair(frame, valueTerm(frame, rule.left), valueTerm(frame, rule.right));
    return frame.dialect.whereSame(left.sql, right.sql);
  }
  const swap = !dependsOnRows(frame, rule.left);
  const [left, right] = swap ? [rule.right, rule.left] : [rule.left, rule.right];
  const fixed = frame.fold && !frame.testsEachRow && !dependsOnRows(frame, right);
  return equalsTerm(frame, left, valueTerm(frame, right), fixed);
}

export function equalsTerm(frame: Frame, rule: Rule, other: Term, otherIsFixed: boolean): Sql {
  // `owner.team = x` as `owner IN (users of team x)`, so that the search can start from x.
  const throughReference = rule.kind === "field" && rule.field !== "id" && rule.of.kind === "field";
  if (otherIsFixed && throughReference && dependsOnRows(frame, rule)) {
    const targets = tableList(frame, rule.entity);
    const own = { ...rule, of: thisRecord(rule.entity) };
    const matching = narrowed(targets, equalsTerm(binding(frame, "this", targets.item), own, other, false));
    return sql`(${valueTerm(frame, rule.of).sql} IN (${selectFrom(matching, targets.item.sql)}))`;
  }
  const [left, right] = alignedPair(frame, valueTerm(frame, rule), other);
  return sql`(${left.sql} = ${right.sql})`;
}

function neverNull(rule: Rule): boolean {
  return rule.kind === "literal" && rule.value !== null;
}

function holdsNoNull(list: Rule): boolean {
  if (list.kind === "list") return list.items.every(neverNull);
  if (list.kind === "literal") return Array.isArray(list.value) && !list.value.includes(null);
  return list.kind === "field";
}
