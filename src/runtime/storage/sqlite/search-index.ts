import type Sqlite from "better-sqlite3";
import { memoized, RecentCache } from "../../../common/values/cache.ts";
import type { Field } from "../../../language/model/model.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import { execute, executeAll, firstRow, rows, type SqlValue, type Work } from "../database.ts";
import { columnSql, type Table } from "../schema/tables.ts";
import { formOf } from "../search/columns.ts";
import type { Phrases, SearchIndex } from "../search/dialect.ts";
import { commonText, type Form, matcherOf, tokensOf } from "../search/tokens.ts";
import { plainWords } from "../search/words.ts";
import { quoted, type Sql, sql, textLiteral } from "../sql/fragment.ts";
import { connected } from "../sql/values.ts";

// One FTS5 table an entity. Its columns are numbered, because FTS5 reserves some names.
//
// FTS5 writes a segment at each commit, so rows are indexed many at a time, and the index lags behind. What it lacks
// is known: the rows after `last`, and those that triggers have noted as stale. A search reads those rows
// themselves, so it is always right, whoever wrote them. The triggers need no function of ours.

/** A write brings the index up to date once this many rows wait, unless it was just done; then only at the second figure. */
const WAITING = { few: 16, many: 1024 };
const RESTING_MS = 20;

/** The most stale rows, and the most new ones, that one step indexes. */
const BATCH = 2048;

const TABLES = ["words", "stale", "last"] as const;
const TRIGGERS = ["update", "delete"] as const;

function nameOf(tableName: string, part: (typeof TABLES | typeof TRIGGERS)[number]): string {
  return quoted(`_search__${tableName}__${part}`);
}

function numberedColumns({ searched }: Table): string {
  return searched.map((_, position) => `c${position}`).join(", ");
}

/** Each row up to this one is indexed or stale, and any later entry of the index is stale. */
function lastIndexed({ name }: Table): string {
  return `(SELECT _row FROM ${nameOf(name, "last")})`;
}

function create(table: Table): string[] {
  if (table.searched.length === 0) return [];
  const { name, searched } = table;
  const [own, last] = [quoted(name), nameOf(name, "last")];
  const columns = searched.map((field) => columnSql("", field.name));
  const note = `INSERT INTO ${nameOf(name, "stale")} VALUES (old._row) ON CONFLICT DO NOTHING`;
  // SQLite numbers a new row after the highest that is left, which may be far below the one deleted.
  const highest = `(SELECT coalesce(max(_row), 0) FROM ${own})`;
  const lower = `UPDATE ${last} SET _row = ${highest} WHERE _row > ${highest}`;
  // The `ascii` tokenizer splits at the spaces, and leaves our tokens as they are.
  const options = "content = '', contentless_delete = 1, tokenize = 'ascii'";
  return [
    `CREATE VIRTUAL TABLE ${nameOf(name, "words")} USING fts5(${numberedColumns(table)}, ${options})`,
    `CREATE TABLE ${nameOf(name, "stale")} (_row INTEGER PRIMARY KEY)`,
    `CREATE TABLE ${last} (_row INTEGER NOT NULL)`,
    `INSERT INTO ${last} VALUES (0)`,
    `CREATE TRIGGER ${nameOf(name, "update")} AFTER UPDATE OF ${columns} ON ${own} BEGIN ${note}; END`,
    `CREATE TRIGGER ${nameOf(name, "delete")} AFTER DELETE ON ${own} BEGIN ${note}; ${lower}; END`,
  ];
}

function drop(tableName: string): string[] {
  return [
    ...TRIGGERS.map((part) => `DROP TRIGGER IF EXISTS ${nameOf(tableName, part)}`),
    ...TABLES.map((part) => `DROP TABLE IF EXISTS ${nameOf(tableName, part)}`),
  ];
}

function* dropAll(): Work<void> {
  // A virtual table has no root page. It goes first, and takes its shadow tables with it.
  const listed = "SELECT type, name FROM sqlite_schema WHERE name GLOB '_search__*' ORDER BY rootpage";
  for (const [type, name] of yield* rows(listed))
    yield* execute(`DROP ${type} IF EXISTS ${quoted(name as string)}`);
}

/** Statements after which the index, named as the schema has it, holds no word that its rows have lost. */
export function purgeSearchIndex(indexName: string): string[] {
  const index = quoted(indexName);
  return [
    `DELETE FROM ${index} WHERE rowid IN ${quoted(indexName.replace(/words$/, "stale"))}`,
    `INSERT INTO ${index} (${index}) VALUES ('optimize')`,
  ];
}

function argumentsOf({ entity }: Table, row: string, field: Field): string {
  return `${textLiteral(formOf(entity, field))}, ${columnSql(row, field.name)}`;
}

const statementsOf = memoized((table: Table) => {
  const [index, stale, own] = [nameOf(table.name, "words"), nameOf(table.name, "stale"), quoted(table.name)];
  const tokens = table.searched.map((field) => `nf_tokens(${argumentsOf(table, "", field)})`);
  const add = `INSERT INTO ${index} (rowid, ${numberedColumns(table)}) SELECT _row, ${tokens} FROM ${own}`;
  const inBatch = `IN (SELECT _row FROM ${stale} ORDER BY _row LIMIT ${BATCH})`;
  const countOf = (from: string): string => `(SELECT count(*) FROM (SELECT 1 FROM ${from} LIMIT ${BATCH}))`;
  const isNew = `_row > ${lastIndexed(table)}`;
  const next = `${isNew} ORDER BY _row LIMIT ${BATCH}`;
  return {
    backlog: `SELECT ${countOf(stale)}, ${countOf(`${own} WHERE ${isNew}`)}`,
    forStale: [
      `DELETE FROM ${index} WHERE rowid ${inBatch}`,
      `${add} WHERE _row ${inBatch} AND NOT ${isNew}`,
      `DELETE FROM ${stale} WHERE _row ${inBatch}`,
    ],
    forNew: [
      `${add} WHERE ${next}`,
      `UPDATE ${nameOf(table.name, "last")} SET _row = (SELECT max(_row) FROM (SELECT _row FROM ${own} WHERE ${next}))`,
    ],
  };
});

/** How many rows wait, as far as a batch goes. */
function* backlogOf(table: Table): Work<{ stale: number; added: number }> {
  const [stale, added] = (yield* firstRow(statementsOf(table).backlog)) ?? [];
  return { stale: Number(stale), added: Number(added) };
}

/** Gives whether more rows may wait. */
function* indexBatch(table: Table): Work<boolean> {
  const { forStale, forNew } = statementsOf(table);
  const { stale, added } = yield* backlogOf(table);
  if (stale > 0) yield* executeAll(forStale);
  // A new row may have the number of a stale entry, so all of those go first.
  if (stale === BATCH) return true;
  if (added > 0) yield* executeAll(forNew);
  return added === BATCH;
}

/** Only a hint of when to index, so it may count writes that were undone. */
const paceOf = memoized((_table: Table) => ({ waiting: 0, restsUntil: 0 }));

function* noteChange(table: Table): Work<void> {
  if (table.searched.length === 0) return;
  const pace = paceOf(table);
  if (++pace.waiting < WAITING.few || (pace.waiting < WAITING.many && performance.now() < pace.restsUntil))
    return;
  pace.waiting = 0;
  yield* indexBatch(table);
  pace.restsUntil = performance.now() + RESTING_MS;
}

function holds(table: Table, row: string, fields: readonly Field[], phrases: Phrases): Sql {
  const sought = (scope: Scope): string => phrases(scope).join("|");
  const pattern = (scope: Scope): string => `%${commonText(phrases(scope))}%`;
  const mayBeNumber = (scope: Scope): bigint => (/\p{L}/u.test(commonText(phrases(scope))) ? 0n : 1n);
  // A call into JavaScript costs ten times as much as these, which spare most rows one.
  const mayHold = ({ name, ruleType }: Field): Sql => {
    const column = columnSql(row, name);
    if (ruleType.kind !== "text") return sql`${mayBeNumber} AND ${column} IS NOT NULL`;
    // SQLite prepares a statement anew at each run if a pattern is a bare parameter.
    return sql`(${column} LIKE +${pattern} OR length(${column}) < octet_length(${column}))`;
  };
  return connected(
    "or",
    fields.map(
      (field) => sql`${mayHold(field)} AND nf_holds_phrase(${sought}, ${argumentsOf(table, row, field)})`,
    ),
  );
}

const select: SearchIndex["select"] = (table, fields, phrases, watchdog) => {
  const [index, stale] = [nameOf(table.name, "words"), nameOf(table.name, "stale")];
  const columns = fields.map((field) => `c${table.searched.indexOf(field)}`).join(" ");
  const query = (scope: Scope): string => {
    const each = phrases(scope).map((phrase) => `"${phrase}"${phrase.endsWith(" ") ? "" : " *"}`);
    return `{${columns}} : (${each.join(" OR ")})`;
  };
  const inTime = (key: string): Sql => watchdog(key) ?? "TRUE";
  const unindexed = (from: string): Sql =>
    sql`SELECT u._row FROM ${from} AND ${inTime("u._row")} AND ${holds(table, "u", fields, phrases)}`;
  return sql`SELECT rowid FROM ${index} WHERE ${index} MATCH ${query} AND ${inTime("rowid")} AND rowid NOT IN ${stale}
    UNION ALL ${unindexed(`${quoted(table.name)} u WHERE u._row > ${lastIndexed(table)}`)}
    UNION ALL ${unindexed(`${stale} s CROSS JOIN ${quoted(table.name)} u WHERE u._row = s._row`)}`;
};

const matchers = new RecentCache<ReturnType<typeof matcherOf>>(100);

export function addSearchFunctions(connection: Sqlite.Database): void {
  const options = { deterministic: true, safeIntegers: true };
  connection.function("nf_tokens", options, (form: Form, stored: SqlValue) => tokensOf(form, stored));
  connection.function("nf_holds_phrase", options, (phrases: string, form: Form, stored: SqlValue) =>
    Number(matchers.get(phrases, () => matcherOf(phrases.split("|")))(form, stored)),
  );
  connection.function("nf_words", options, (text: string | null) => text && ` ${plainWords(text)}`);
}

export const SQLITE_SEARCH: SearchIndex = {
  key: "_row",
  create,
  drop,
  dropAll,
  *isBehind(table) {
    const { stale, added } = yield* backlogOf(table);
    return stale + added > 4 * WAITING.few;
  },
  *catchUp(table) {
    while (yield* indexBatch(table));
  },
  *noteInserted(table, _id, _values, inBulk) {
    if (!inBulk) yield* noteChange(table);
  },
  *noteUpdated(table, _id, columns) {
    if (columns.some((field) => table.searched.includes(field))) yield* noteChange(table);
  },
  noteDeleted: noteChange,
  select,
  holds,
  among: (value, found) => sql`${value} IN (${found})`,
  byKey: " NOT INDEXED",
};
