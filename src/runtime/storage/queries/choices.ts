import type { Rule } from "../../../language/rules/tree.ts";
import { listType, TEXT } from "../../../language/rules/types.ts";
import { visibleTitle } from "../../policy/titles.ts";
import { conditionSql } from "../sql/conditions.ts";
import { type Sql, type Statement, sql, statement } from "../sql/fragment.ts";
import { binding, type Frame } from "../sql/frame.ts";
import { narrowed, selectFrom, unpacked } from "../sql/lists.ts";
import { valueTerm } from "../sql/values.ts";
import { type Selection, selectedRows } from "./selection.ts";
import { isNamed, titleMatches } from "./word-search.ts";

/** Where a page of choices ended. It is also the form of each row. */
export type ChoicePosition = readonly [id: string, title: string | null, rank: bigint];

/**
 * Selects the choices of a picker: first those that the search names exactly, then those with all its words in
 * their title, then the others, each by title. They are among those with the ids, or those that meet the rule, in
 * which `item` is the row and `this` the scope's.
 */
export function choicesStatement(
  outer: Frame,
  selection: Selection,
  among: Rule | string[],
  limit: number,
  after: ChoicePosition | null,
): Statement {
  const { frame, rows } = selectedRows(outer, selection);
  const { dialect } = frame;
  const { locale } = selection.access.model;
  const title = valueTerm(frame, visibleTitle(selection.access, selection.entity.name));
  function hasId(ids: string[]): Sql {
    const given = unpacked(frame, dialect.parameter(listType(TEXT), () => ids).sql, { type: TEXT });
    return dialect.seekEach(rows.item.sql, selectFrom(given, given.item.sql));
  }
  const offered = narrowed(
    rows,
    Array.isArray(among) ? hasId(among) : conditionSql(binding(outer, "item", rows.item), among),
  );
  const rank =
    selection.words === 0
      ? "0"
      : sql`CASE WHEN ${isNamed(frame, selection, rows.item)} THEN 0 WHEN ${titleMatches(frame, selection, rows.item)} THEN 1 ELSE 2 END`;
  // A title that the reader may never see is a null without a type.
  const text = title.type.kind === "text" ? title.sql : dialect.parameter(TEXT, () => null).sql;
  const ranked = selectFrom(offered, sql`${rows.item.sql} AS id, ${text} AS title, ${rank} AS rank`);
  const key = dialect.textSortKey("title", locale);

  function isAfter([id, lastTitle, lastRank]: ChoicePosition): Sql {
    const lastId = dialect.parameter(TEXT, () => id).sql;
    const last = dialect.textSortKey(dialect.parameter(TEXT, () => lastTitle).sql, locale);
    const later =
      lastTitle === null
        ? sql`title IS NULL AND id > ${lastId}`
        : sql`title IS NULL OR (${key}, id) > (${last}, ${lastId})`;
    return sql`rank > ${String(lastRank)} OR rank = ${String(lastRank)} AND (${later})`;
  }
  const order = sql`${selection.words === 0 ? "" : "rank, "}${key} NULLS LAST, id`;
  return statement(
    sql`SELECT id, title, rank FROM (${ranked}) offered WHERE ${after ? isAfter(after) : "TRUE"} ORDER BY ${order} LIMIT ${String(limit)}`,
  );
}
