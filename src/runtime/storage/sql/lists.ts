import { isWayBack } from "../../../common/field-types/index.ts";
import { flagName } from "../../../language/model/frozen.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Field } from "../../../language/model/model.ts";
import type { Rule, RuleOf } from "../../../language/rules/tree.ts";
import { itemType, type Type } from "../../../language/rules/types.ts";
import type { Term } from "../dialect.ts";
import { columnSql, linkTableSql, tableSql } from "../schema/tables.ts";
import { conditionSql } from "./conditions.ts";
import { conjunction, joined, type Sql, sql } from "./fragment.ts";
import { binding, type Frame, rowTerm } from "./frame.ts";
import { concatenatedList, distinctList, rangeList, reversedList, sortedList } from "./list-functions.ts";
import { asParameter } from "./parameters.ts";
import { ancestorList } from "./trees.ts";
import { isTableList } from "./unbounded.ts";
import { alignedPair, fieldTerm, valueTerm } from "./values.ts";

/** A list as the clauses of a SELECT that gives one row an item. */
export interface ListSql {
  readonly from: readonly Sql[];
  readonly where: readonly Sql[];
  readonly order: readonly Sql[];
  readonly item: Term;
}

export function selectFrom(list: ListSql, selected: Sql): Sql {
  const where = list.where.length > 0 ? sql` WHERE ${conjunction(list.where)}` : "";
  return sql`SELECT ${selected} FROM ${joined(list.from)}${where}`;
}

export function orderOf(list: ListSql, direction: "ASC" | "DESC" = "ASC"): Sql {
  return joined(list.order.map((key) => sql`${key} ${direction}`));
}

export function anyRow(list: ListSql): Sql {
  return sql`(EXISTS (${selectFrom(list, "1")}))`;
}

export function narrowed(list: ListSql, ...conditions: Sql[]): ListSql {
  return { ...list, where: [...list.where, ...conditions.filter((condition) => condition !== "TRUE")] };
}

export function tableList(frame: Frame, entity: string): ListSql {
  const alias = frame.newAlias();
  const item = rowTerm(entity, alias);
  const where = watch(frame, item.sql);
  return { from: [`${tableSql(entity)} ${alias}`], where, order: [item.sql], item };
}

/** The record's row: no rows if it is null, and nothing to select from if it is at hand. */
export function reach(frame: Frame, record: Term): ListSql {
  if (record.alias !== undefined) return { from: [], where: [], order: [], item: record };
  if (record.type.kind !== "record") throw new Error("Only a record has a row");
  const rows = tableList({ ...frame, watched: false }, record.type.entity);
  return { ...narrowed(rows, sql`${rows.item.sql} = ${record.sql}`), order: [] };
}

/** Translates a rule that gives a list. */
export function listOf(frame: Frame, rule: Rule): ListSql {
  if (rule.type.kind === "null") return unpacked(frame, frame.dialect.packItems([]), { type: rule.type });
  const parameter = rule.kind === "list" ? null : asParameter(frame, rule);
  if (parameter) return unpacked(frame, parameter.sql, { ...parameter, type: itemType(parameter.type) });
  if (frame.tableLists && isTableList(frame.model, rule)) frame.tableLists.add(rule);
  switch (rule.kind) {
    case "all":
      return tableList(frame, rule.entity);
    case "field":
      return fieldList(
        frame,
        valueTerm(frame, rule.of),
        fieldOf(entityOf(frame.model, rule.entity), rule.field),
      );
    case "about": {
      const reached = reach(frame, valueTerm(frame, rule.record));
      return within(reached, listOf(binding(frame, "this", reached.item), rule.body));
    }
    case "list": {
      const items = frame.dialect.align(rule.items.map((item) => valueTerm(frame, item)));
      const packed = frame.dialect.packItems(items.map((item) => item.sql));
      return unpacked(frame, packed, formOf(items[0], itemType(rule.type)));
    }
    case "filter": {
      const list = listOf(frame, rule.list);
      return narrowed(list, conditionSql(binding(frame, rule.variable, list.item), rule.body));
    }
    case "map": {
      const list = listOf(frame, rule.list);
      const inner = binding(frame, rule.variable, list.item);
      if (rule.body.type.kind === "list") return within(list, listOf(inner, rule.body));
      return { ...list, item: valueTerm(inner, rule.body) };
    }
    case "if":
      return eitherList(frame, rule);
    case "sort":
      return sortedList(frame, rule as RuleOf<"sort">);
    case "reverse":
      return reversedList(frame, rule.list);
    case "distinct":
      return distinctList(frame, rule.list);
    case "concatenate":
      return concatenatedList(frame, rule);
    case "range":
      return rangeList(frame, rule);
    case "ancestors":
      return ancestorList(frame, rule);
    case "literal":
    case "item-at":
    case "variable":
    case "env":
    case "readable":
    case "context":
    case "some":
    case "every":
    case "index":
    case "aggregate":
    case "equal":
    case "member":
    case "compare":
    case "and":
    case "or":
    case "not":
    case "apply":
    case "document":
    case "json-get":
    case "json-as":
      throw new Error(`A rule of kind "${rule.kind}" is not a list in SQL`);
  }
}

function watch(frame: Frame, rowValue: Sql): Sql[] {
  const watchdog = frame.watched ? frame.dialect.watchdog(rowValue) : null;
  return watchdog ? [watchdog] : [];
}

/** For each row of `outer`, the items of `inner`. */
function within(outer: ListSql, inner: ListSql): ListSql {
  return {
    from: [...outer.from, ...inner.from],
    where: [...outer.where, ...inner.where],
    order: [...outer.order, ...inner.order],
    item: inner.item,
  };
}

export function unpacked(frame: Frame, packed: Sql, like: Omit<Term, "sql">): ListSql {
  const { from, item, position } = frame.dialect.unpack(packed, like, frame.newAlias());
  return { from: [from], where: watch(frame, position), order: [position], item };
}

/** A number keeps the form that aligning gave it. */
export function formOf(aligned: Term | undefined, type: Type): Omit<Term, "sql"> {
  return aligned?.type.kind === "number" ? { type: aligned.type, bound: aligned.bound } : { type };
}

function fieldList(frame: Frame, record: Term, field: Field): ListSql {
  const { formula } = field;
  if (!formula) return storedList(frame, record, field);
  const reached = reach(frame, record);
  const live = listOf({ ...frame, rows: new Map([["this", reached.item]]) }, formula.rule);
  if (!formula.frozenWhen) return within(reached, live);
  const isFrozen = columnSql(reached.item.alias as string, flagName(field.name));
  return within(
    reached,
    chosenList(frame, isFrozen, storedList(frame, reached.item, field), live, field.ruleType),
  );
}

function storedList(frame: Frame, record: Term, field: Field): ListSql {
  const { type } = field;
  if (type.kind === "many" && record.type.kind === "record") {
    return linked(frame, linkTableSql(record.type.entity, field.name), "owner", record, type.entity);
  }
  if (!isWayBack(type)) {
    const reached = reach(frame, record);
    const column = columnSql(reached.item.alias as string, field.name);
    return within(reached, unpacked(frame, column, { type: itemType(field.ruleType) }));
  }
  const via = fieldOf(entityOf(frame.model, type.entity), type.via);
  if (via.type.kind === "many") {
    return linked(frame, linkTableSql(type.entity, via.name), "target", record, type.entity);
  }
  const rows = tableList(frame, type.entity);
  const owned = narrowed(rows, sql`${fieldTerm(frame, rows.item, via).sql} = ${record.sql}`);
  return type.kind === "parts" ? { ...owned, order: [`${rows.item.alias}._position`] } : owned;
}

function linked(
  frame: Frame,
  table: string,
  side: "owner" | "target",
  record: Term,
  entity: string,
): ListSql {
  const link = frame.newAlias();
  const rows = tableList(frame, entity);
  const otherSide = side === "owner" ? "target" : "owner";
  return {
    ...narrowed(rows, sql`${link}.${side} = ${record.sql}`, sql`${link}.${otherSide} = ${rows.item.sql}`),
    from: [`${table} ${link}`, ...rows.from],
    order: side === "owner" ? [`${link}.position`] : rows.order,
  };
}

function eitherList(frame: Frame, rule: RuleOf<"if">): ListSql {
  const condition = conditionSql(frame, rule.condition);
  const yes = listOf(frame, rule.yes);
  const noItems = rule.no.kind === "literal" && [rule.no.value ?? []].flat().length === 0;
  if (noItems) return narrowed(yes, condition);
  return chosenList(frame, condition, yes, listOf(frame, rule.no), rule.type);
}

function chosenList(frame: Frame, condition: Sql, yes: ListSql, no: ListSql, type: Type): ListSql {
  const [yesItem, noItem] = alignedPair(frame, yes.item, no.item);
  const pack = (list: ListSql, item: Term): Sql =>
    sql`(${selectFrom(list, frame.dialect.packRows(item.sql, orderOf(list)))})`;
  const packed = sql`CASE WHEN ${condition} THEN ${pack(yes, yesItem)} ELSE ${pack(no, noItem)} END`;
  return unpacked(frame, packed, formOf(yesItem, itemType(type)));
}
