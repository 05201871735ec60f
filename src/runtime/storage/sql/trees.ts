import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import { isVariable } from "../../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../../language/rules/tree.ts";
import { TEXT } from "../../../language/rules/types.ts";
import { freeVariables } from "../../../language/rules/walk.ts";
import type { Term } from "../dialect.ts";
import { columnSql, hasColumn, tableSql } from "../schema/tables.ts";
import { conditionSql, equalsTerm } from "./conditions.ts";
import { joined, type Sql, sql } from "./fragment.ts";
import { binding, type Frame, type TreePlan } from "./frame.ts";
import { type ListSql, narrowed, reach, selectFrom, tableList, unpacked } from "./lists.ts";
import { valueTerm } from "./values.ts";

// Trees, as recursive queries. The data may hold loops.

type Chain = RuleOf<"ancestors">;

/** How many links a row climbs with plain lookups, which cost far less than starting a recursive query. */
const CLIMBED_LINKS = 8;

function entityIn({ record: { type } }: Chain): string {
  if (type.kind !== "record") throw new Error("Only a record has ancestors");
  return type.entity;
}

function linkOf(frame: Frame, chain: Chain, row: Term): Term {
  return valueTerm(binding(frame, chain.variable, row), chain.body);
}

/**
 * A loop is found by Brent's method: each row carries the record that was met at the last power of two, and the query
 * ends when that comes again. By then it may have gone round more than once, so each record's first place counts.
 */
export function ancestorList(frame: Frame, chain: Chain): ListSql {
  const { dialect } = frame;
  const [up, firsts] = [`above_${frame.newAlias()}`, `items_${frame.newAlias()}`];
  const rows = tableList(frame, entityIn(chain));
  const unmet = narrowed(
    rows,
    sql`${rows.item.sql} = ${up}.id`,
    sql`NOT ${dialect.same(`${up}.id`, `${up}.mark`)}`,
  );
  const mark = `CASE ${up}.depth & (${up}.depth - 1) WHEN 0 THEN ${up}.id ELSE ${up}.mark END`;
  const first = sql`SELECT ${valueTerm(frame, chain.record).sql}, 0, ${dialect.nullOf(TEXT).sql}`;
  const next = selectFrom(
    { ...unmet, from: [up, ...rows.from] },
    sql`${linkOf(frame, chain, rows.item).sql}, ${up}.depth + 1, ${mark}`,
  );
  const packed = sql`(WITH RECURSIVE ${up} (id, depth, mark) AS (${first} UNION ALL ${next})
    SELECT ${dialect.packRows(`${firsts}.id`, `${firsts}.depth`)}
    FROM (SELECT id, min(depth) AS depth FROM ${up} GROUP BY id) ${firsts}
    WHERE ${firsts}.depth > 0 AND ${firsts}.id IS NOT NULL)`;
  return unpacked(frame, packed, { type: chain.record.type });
}

/**
 * `me in ancestors(owner, manager)` as `owner IN (those below me)`, so that the tree is searched once and by index.
 * Null if the record that is sought varies as often as the chain's start does, or if no index could find a child.
 */
export function amongAncestors(frame: Frame, { item, list: chain }: RuleOf<"member">): Sql | null {
  if (chain.kind !== "ancestors" || item.type.kind !== "record") return null;
  const depth = depthOf(frame, item);
  if (depth >= depthOf(frame, chain.record)) return null;
  const sought = valueTerm(frame, item);
  const trees = depth < 0 ? frame.trees : undefined;
  const below = selfAndDescendants(frame, chain, sought, trees?.plan ? frame.dialect.joinedLevels : 0);
  if (!below) return null;
  const start = valueTerm(frame, chain.record);
  trees?.sizes.push(
    sql`SELECT (SELECT count(*) FROM (${below}) ${frame.newAlias()}), (SELECT count(*) FROM ${tableSql(entityIn(chain))})`,
  );

  const reaches = (record: Term, links: number): Sql => {
    if (links === 0) return sql`${record.sql} IN (${below})`;
    const row = reach(frame, { sql: record.sql, type: chain.record.type });
    const parent = linkOf(frame, chain, row.item);
    const verdict = sql`CASE WHEN ${parent.sql} = ${sought.sql} THEN TRUE ELSE ${reaches(parent, links - 1)} END`;
    return sql`(${selectFrom(row, verdict)})`;
  };
  const plans: Record<TreePlan, () => Sql> = {
    seek: () => frame.dialect.seekEach(start.sql, below),
    // No index serves a test that is inside a function.
    scan: () => sql`coalesce(${reaches(start, 0)}, FALSE)`,
    climb: () => reaches(start, CLIMBED_LINKS),
  };
  return sql`(${trees?.plan ? plans[trees.plan]() : reaches(start, 0)} AND ${start.sql} <> ${sought.sql})`;
}

/** Which of the loops around a rule is the innermost that it depends on; -1 for none. */
function depthOf(frame: Frame, rule: Rule): number {
  return [...frame.rows.keys()].findLastIndex((name) => freeVariables(rule).has(name));
}

/** The record and those below it. A record has one parent, so the only loop below a record goes through that record. */
function selfAndDescendants(frame: Frame, chain: Chain, top: Term, joinedLevels: number): Sql | null {
  const down = `below_${frame.newAlias()}`;
  const rows = tableList(frame, entityIn(chain));
  const parent: Term = { sql: `${down}.id`, type: top.type };
  const isChild = leadsTo(binding(frame, chain.variable, rows.item), chain.body, parent);
  if (!isChild) return null;
  const children = selectFrom(
    { ...narrowed(rows, isChild, sql`${rows.item.sql} <> ${top.sql}`), from: [down, ...rows.from] },
    rows.item.sql,
  );
  const upper = [sql`SELECT ${top.sql}`, ...levelsBelow(frame, chain, top, joinedLevels)];
  const all = joined([...upper.slice(0, -1), `SELECT id FROM ${down}`], " UNION ALL ");
  return sql`WITH RECURSIVE ${down} (id) AS (${upper.at(-1) as Sql} UNION ALL ${children}) ${all}`;
}

/**
 * The first levels below a record, by plain joins. In a loop they repeat records. There are none unless the link is
 * a column, whose index bounds the joins by the table's size, so that they need no watchdog.
 */
function levelsBelow(frame: Frame, { body: link, variable }: Chain, top: Term, count: number): Sql[] {
  if (link.kind !== "field" || !isVariable(link.of, variable) || !isColumnPath(frame, link)) return [];
  let level: ListSql = { from: [], where: [], order: [], item: top };
  return Array.from({ length: count }, () => {
    const rows = tableList({ ...frame, watched: false }, link.entity);
    const isChild = sql`${columnSql(rows.item.alias as string, link.field)} = ${level.item.sql}`;
    level = { ...rows, from: [...level.from, ...rows.from], where: [...level.where, isChild] };
    return selectFrom(level, rows.item.sql);
  });
}

/** True where the link gives the target, in a form that indexes serve; null if it has none. Formulas and masks are opened up. */
function leadsTo(frame: Frame, link: Rule, target: Term): Sql | null {
  if (link.kind === "literal") return "FALSE";
  if (link.kind === "if") {
    const [yes, no] = [leadsTo(frame, link.yes, target), leadsTo(frame, link.no, target)];
    if (!yes || !no) return null;
    const condition = conditionSql(frame, link.condition);
    const ifYes = sql`(${yes} AND ${condition})`;
    return no === "FALSE" ? ifYes : sql`(${ifYes} OR ${no} AND NOT coalesce(${condition}, FALSE))`;
  }
  if (link.kind === "about") {
    const row = link.record.kind === "variable" ? frame.rows.get(link.record.name) : undefined;
    return row?.alias ? leadsTo(binding(frame, "this", row), link.body, target) : null;
  }
  if (link.kind !== "field") return null;
  const field = fieldOf(entityOf(frame.model, link.entity), link.field);
  if (hasColumn(field)) return isColumnPath(frame, link) ? equalsTerm(frame, link, target, true) : null;
  const row = link.of.kind === "variable" ? frame.rows.get(link.of.name) : undefined;
  if (!row?.alias || !field.formula || field.formula.frozenWhen) return null;
  return leadsTo({ ...frame, rows: new Map([["this", row]]) }, field.formula.rule, target);
}

function isColumnPath(frame: Frame, path: Rule): boolean {
  if (path.kind !== "field") return path.kind === "variable";
  return hasColumn(fieldOf(entityOf(frame.model, path.entity), path.field)) && isColumnPath(frame, path.of);
}
