import { Decimal } from "../../../common/values/decimal.ts";
import { MAX_RANGE } from "../../../language/rules/limits.ts";
import type { Rule, RuleOf } from "../../../language/rules/tree.ts";
import { INTEGER, itemType } from "../../../language/rules/types.ts";
import type { Term } from "../dialect.ts";
import { joined, type Sql, sql } from "./fragment.ts";
import { binding, type Frame } from "./frame.ts";
import { formOf, type ListSql, listOf, orderOf, selectFrom, unpacked } from "./lists.ts";
import { valueTerm } from "./values.ts";

// SQLite has no LATERAL, so a list that needs a subquery of its own is packed there, and unpacked where it is used.

/** More items than any list will hold. */
const COUNT_BOUND = Decimal.of(10 ** 12);

export function sortedList(frame: Frame, rule: RuleOf<"sort">): ListSql {
  const list = listOf(frame, rule.list);
  const key = valueTerm(binding(frame, rule.variable, list.item), rule.body);
  if (key.type.kind === "null") return list;
  return { ...list, order: [sql`(${key.sql} IS NULL)`, key.sql, ...list.order] };
}

export function reversedList(frame: Frame, rule: Rule): ListSql {
  const list = listOf(frame, rule);
  const packed = selectFrom(list, frame.dialect.packRows(list.item.sql, orderOf(list, "DESC")));
  return unpacked(frame, sql`(${packed})`, formOf(list.item, itemType(rule.type)));
}

/** Selects each item as `item`, with its position as `place`. */
function numbered(list: ListSql, item: Term, ...more: Sql[]): Sql {
  const place = sql`row_number() OVER (ORDER BY ${orderOf(list)}) AS place`;
  return selectFrom(list, joined([sql`${item.sql} AS item`, place, ...more]));
}

function repacked(frame: Frame, rows: Sql, order: readonly string[], like: Omit<Term, "sql">): ListSql {
  const alias = `items_${frame.newAlias()}`;
  const packed = frame.dialect.packRows(`${alias}.item`, joined(order.map((key) => `${alias}.${key}`)));
  return unpacked(frame, sql`(SELECT ${packed} FROM (${rows}) ${alias})`, like);
}

export function distinctList(frame: Frame, rule: Rule): ListSql {
  const list = listOf(frame, rule);
  const rows = sql`(${numbered(list, list.item)}) items_${frame.newAlias()}`;
  const firsts = sql`SELECT item, min(place) AS place FROM ${rows} GROUP BY item`;
  return repacked(frame, firsts, ["place"], formOf(list.item, itemType(rule.type)));
}

export function concatenatedList(frame: Frame, rule: RuleOf<"concatenate">): ListSql {
  const lists = rule.items.map((item) => listOf(frame, item));
  const items = frame.dialect.align(lists.map(({ item }) => item));
  const parts = lists.map((list, index) => numbered(list, items[index] as Term, `${index} AS part`));
  return repacked(
    frame,
    joined(parts, " UNION ALL "),
    ["part", "place"],
    formOf(items[0], itemType(rule.type)),
  );
}

export function rangeList(frame: Frame, { last }: RuleOf<"range">): ListSql {
  const packed = frame.dialect.packRange(valueTerm(frame, last));
  return unpacked(frame, packed, { type: INTEGER, bound: Decimal.of(MAX_RANGE) });
}

export function itemAtTerm(frame: Frame, rule: RuleOf<"item-at">): Term {
  const list = listOf(frame, rule.list);
  const alias = `items_${frame.newAlias()}`;
  const places = [`${alias}.place`, `(${alias}.place - ${alias}.size - 1)`].map(
    (place): Term => ({ sql: place, type: INTEGER, bound: COUNT_BOUND }),
  );
  const [position = "", ...candidates] = frame.dialect
    .align([valueTerm(frame, rule.position), ...places])
    .map((term) => term.sql);
  const rows = sql`(${numbered(list, list.item, "count(*) OVER () AS size")}) ${alias}`;
  const { type, bound } = list.item;
  return {
    sql: sql`(SELECT ${alias}.item FROM ${rows} WHERE ${position} IN (${joined(candidates)}))`,
    type,
    bound,
  };
}
