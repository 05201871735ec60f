import { placesOf } from "../../../common/field-types/index.ts";
import { emptyValue, normalizationOf } from "../../../common/field-types/values.ts";
import { flagName } from "../../../language/model/frozen.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Field, Formula } from "../../../language/model/model.ts";
import { isVariable } from "../../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../../language/rules/tree.ts";
import { BOOLEAN, scaleOf, TEXT } from "../../../language/rules/types.ts";
import { nodesOf } from "../../../language/rules/walk.ts";
import type { Term } from "../dialect.ts";
import { columnSql } from "../schema/tables.ts";
import { conditionSql, membership } from "./conditions.ts";
import { joined, type Sql, sql } from "./fragment.ts";
import { binding, type Frame, isKnownFrozen } from "./frame.ts";
import { itemAtTerm } from "./list-functions.ts";
import { type ListSql, listOf, orderOf, reach, selectFrom } from "./lists.ts";
import { asParameter, columnBound } from "./parameters.ts";

/** Translates a rule that gives one value. */
export function valueTerm(frame: Frame, rule: Rule): Term {
  if (rule.kind === "literal" && typeof rule.value === "boolean") {
    return truth(rule.value ? "TRUE" : "FALSE");
  }
  const given = asParameter(frame, rule) ?? translate(frame, rule);
  const term =
    given.type.kind === "null" || rule.type.kind === "null" ? frame.dialect.nullOf(rule.type) : given;
  return rule.type.kind === "number" ? frame.dialect.rescale(term, scaleOf(rule.type)) : term;
}

/** Two rules in forms that can be compared. */
export function alignedPair(frame: Frame, left: Term, right: Term): [Term, Term] {
  return frame.dialect.align([left, right]) as [Term, Term];
}

function columnTerm(alias: string, field: Field): Term {
  return { sql: columnSql(alias, field.name), type: field.ruleType, bound: columnBound(field.type) };
}

/** What `read` gives for the record's row; null if the record is. */
export function fromRow(frame: Frame, record: Term, read: (row: Term) => Term): Term {
  if (record.alias !== undefined) return read(record);
  const reached = reach(frame, record);
  return subquery(read(reached.item), (selected) => selectFrom(reached, selected));
}

function subquery({ sql: selected, type, bound }: Term, select: (selected: Sql) => Sql): Term {
  return { sql: sql`(${select(selected)})`, type, bound };
}

function truth(condition: Sql): Term {
  return { sql: condition, type: BOOLEAN };
}

function translate(frame: Frame, rule: Rule): Term {
  switch (rule.kind) {
    case "variable":
      return frame.rows.get(rule.name) as Term;
    case "field":
      return fieldTerm(
        frame,
        valueTerm(frame, rule.of),
        fieldOf(entityOf(frame.model, rule.entity), rule.field),
      );
    case "about":
      return fromRow(frame, valueTerm(frame, rule.record), (row) =>
        valueTerm(binding(frame, "this", row), rule.body),
      );
    case "some":
    case "every":
      return quantified(frame, rule as RuleOf<"some" | "every">);
    case "index": {
      const list = listOf(frame, rule.list);
      const order = orderOf(list, rule.position < 0 ? "DESC" : "ASC");
      const window = rule.position === 0 ? "0" : `1 OFFSET ${BigInt(Math.abs(rule.position) - 1)}`;
      return subquery(list.item, (item) => sql`${selectFrom(list, item)} ORDER BY ${order} LIMIT ${window}`);
    }
    case "item-at":
      return itemAtTerm(frame, rule);
    case "aggregate": {
      const summarized = frame.summarized?.(frame, rule);
      if (summarized) return summarized;
      const list = aggregatedList(frame, rule);
      const total = frame.dialect.aggregate(rule.aggregate, list.item, rule.type);
      return subquery(total, (selected) => selectFrom(list, selected));
    }
    case "equal": {
      const [left, right] = alignedPair(frame, valueTerm(frame, rule.left), valueTerm(frame, rule.right));
      if (rule.strict) return truth(sql`coalesce(${left.sql} = ${right.sql}, FALSE)`);
      return truth(frame.dialect.same(left.sql, right.sql));
    }
    case "member":
      return truth(sql`coalesce(${membership(frame, rule)}, FALSE)`);
    case "compare": {
      const [left, right] = alignedPair(frame, valueTerm(frame, rule.left), valueTerm(frame, rule.right));
      return truth(sql`(${left.sql} ${rule.order} ${right.sql})`);
    }
    case "and":
    case "or":
      return truth(
        connected(
          rule.kind,
          rule.items.map((item) => valueTerm(frame, item).sql),
        ),
      );
    case "not":
      return truth(sql`(NOT ${valueTerm(frame, rule.of).sql})`);
    case "if": {
      const [yes, no] = alignedPair(frame, valueTerm(frame, rule.yes), valueTerm(frame, rule.no));
      const either = sql`(CASE WHEN ${conditionSql(frame, rule.condition)} THEN ${yes.sql} ELSE ${no.sql} END)`;
      return { sql: either, type: rule.type.kind === "number" ? yes.type : rule.type, bound: yes.bound };
    }
    case "apply": {
      if (rule.operation === "matches") return matching(frame, rule.items);
      const termOf = (item: Rule): Term =>
        item.type.kind === "list" ? packedTerm(frame, item) : valueTerm(frame, item);
      if (rule.operation !== "addWorkingTime" && rule.operation !== "workingTime")
        return frame.dialect.apply(rule.operation, rule.items.map(termOf), rule.type);
      const hours = (rule.items[2] as RuleOf<"literal">).value as string;
      return frame.dialect.workingTime(
        rule.operation,
        rule.items.toSpliced(2, 1).map(termOf),
        hours,
        rule.type,
      );
    }
    case "literal":
    case "env":
    case "all":
    case "readable":
    case "list":
    case "context":
    case "filter":
    case "map":
    case "sort":
    case "reverse":
    case "distinct":
    case "concatenate":
    case "range":
    case "ancestors":
    case "document":
    case "json-get":
    case "json-as":
      throw new Error(`A rule of kind "${rule.kind}" is not one value in SQL`);
  }
}

/** The checker has made literals of the pattern and its flags. */
function matching(frame: Frame, items: readonly Rule[]): Term {
  const [text, pattern, flags] = items as [Rule, RuleOf<"literal">, RuleOf<"literal">];
  const term = valueTerm(frame, text);
  if (term.type.kind === "null" || typeof pattern.value !== "string" || typeof flags.value !== "string") {
    return frame.dialect.nullOf(BOOLEAN);
  }
  return truth(frame.dialect.matches(term.sql, pattern.value, flags.value));
}

/** A balanced tree, since a database limits how deep an expression may be. */
export function connected(kind: "and" | "or", conditions: readonly Sql[]): Sql {
  const half = Math.ceil(conditions.length / 2);
  const pieces =
    conditions.length <= 8
      ? conditions
      : [connected(kind, conditions.slice(0, half)), connected(kind, conditions.slice(half))];
  return sql`(${joined(pieces, ` ${kind.toUpperCase()} `)})`;
}

/** A list as one value, which `Dialect.decode` can read. */
export function packedTerm(frame: Frame, rule: Rule): Term {
  const list = listOf(frame, rule);
  const packed = frame.dialect.packRows(list.item.sql, orderOf(list));
  return { sql: sql`(${selectFrom(list, packed)})`, type: { kind: "list", item: list.item.type } };
}

export function fieldTerm(frame: Frame, record: Term, field: Field): Term {
  if (record.type.kind === "null") return record;
  if (field.name === "id") return { sql: record.sql, type: TEXT };
  return fromRow(frame, record, (row) => {
    const alias = row.alias as string;
    if (!field.formula || field.formula.stored || isKnownFrozen(frame, row, field.name))
      return columnTerm(alias, field);
    const live = formulaTerm(frame, row, field, field.formula);
    if (!field.formula.frozenWhen) return live;
    const [yes, no] = alignedPair(frame, columnTerm(alias, field), live);
    const either = sql`(CASE WHEN ${columnSql(alias, flagName(field.name))} THEN ${yes.sql} ELSE ${no.sql} END)`;
    return { sql: either, type: yes.type, bound: yes.bound };
  });
}

/** The counterpart of `formulaValue`. */
function formulaTerm(frame: Frame, row: Term, { type, ruleType }: Field, formula: Formula): Term {
  const term = valueTerm({ ...frame, rows: new Map([["this", row]]) }, formula.rule);
  const normalization = normalizationOf(type);
  if (normalization === "round") return frame.dialect.rescale(term, placesOf(type));
  if (emptyValue(type) === false) return truth(sql`coalesce(${term.sql}, FALSE)`);
  if (term.type.kind === "null") return { ...frame.dialect.nullOf(ruleType), type: ruleType };
  if (ruleType.kind !== "text") return { sql: term.sql, type: ruleType };
  switch (normalization) {
    case "none":
    case "compose":
    case "trim":
      return { sql: sql`nullif(${term.sql}, '')`, type: ruleType };
    case "trim and lower case":
      return { sql: sql`nullif(${frame.dialect.apply("lower", [term], TEXT).sql}, '')`, type: ruleType };
  }
}

/**
 * SQL gives an aggregate whose argument reads only outer rows to the outer query. So an item that may be no column of the
 * list's own rows, as in `for l in lines return rate`, is first made one.
 */
function aggregatedList(frame: Frame, rule: RuleOf<"aggregate">): ListSql {
  const list = listOf(frame, rule.list);
  const isComputed = nodesOf(rule.list).some(
    (node) => node.kind === "map" && !(node.body.kind === "field" && isVariable(node.body.of, node.variable)),
  );
  if (rule.aggregate === "count" || !isComputed || list.item.type.kind === "null") return list;
  const alias = `items_${frame.newAlias()}`;
  const { type, bound } = list.item;
  const from = sql`(${selectFrom(list, sql`${list.item.sql} AS item`)}) ${alias}`;
  return { from: [from], where: [], order: [], item: { sql: `${alias}.item`, type, bound } };
}

/** With false, null and true ranked 0, 1 and 2, `some` is the highest rank and `every` the lowest. */
function quantified(frame: Frame, rule: RuleOf<"some" | "every">): Term {
  const list = listOf(frame, rule.list);
  const body = valueTerm(binding(frame, rule.variable, list.item), rule.body);
  const ranks = selectFrom(list, sql`CASE ${body.sql} WHEN TRUE THEN 2 WHEN FALSE THEN 0 ELSE 1 END AS rank`);
  const overall = rule.kind === "some" ? "coalesce(max(rank), 0)" : "coalesce(min(rank), 2)";
  // An aggregate of a body that reads outer rows alone would belong to the outer query.
  const verdict = `CASE ${overall} WHEN 2 THEN TRUE WHEN 0 THEN FALSE END`;
  return truth(sql`(SELECT ${verdict} FROM (${ranks}) ${frame.newAlias()})`);
}
