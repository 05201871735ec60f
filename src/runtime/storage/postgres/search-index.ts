import { memoized } from "../../../common/values/cache.ts";
import type { Field } from "../../../language/model/model.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import { TEXT } from "../../../language/rules/types.ts";
import { execute, firstRow, type Row, rows, type Work } from "../database.ts";
import { columnSql, nameSql, type Table } from "../schema/tables.ts";
import { formOf } from "../search/columns.ts";
import type { Phrases, SearchIndex } from "../search/dialect.ts";
import { type Phrase, tokensOf } from "../search/tokens.ts";
import { quoted, type Sql, sql } from "../sql/fragment.ts";
import { connected } from "../sql/values.ts";
import { cast, TEXT_TYPE } from "./codec.ts";

// A table beside each entity's, with each field's tokens as text, which the engine writes. One GIN index says which rows
// have a token at all. PostgreSQL forgets positions in long texts, so the field and the order are then read from the text.

/** A `tsvector` holds 1 MB. A row with more bytes of tokens is entered as `EVERY_TOKEN`, and always read. */
const MOST_BYTES = 300_000;
const EVERY_TOKEN = "'∞'";

/** Every search reads the entries that wait to be merged into the index, so there are few. In kB. */
const PENDING_LIST = 128;

/** How many rows are indexed in one statement. */
const BATCH = 500;

function nameOf(tableName: string, part: "words" | "key" | "index"): string {
  return nameSql(`_search__${tableName}__${part}`);
}

function columnOf({ searched }: Table, field: Field): string {
  return `c${searched.indexOf(field)}`;
}

function create(table: Table): string[] {
  if (table.searched.length === 0) return [];
  const words = nameOf(table.name, "words");
  const columns = table.searched.map((field) => columnOf(table, field));
  const all = columns.map((column) => `coalesce(${column}, '')`).join(" || ");
  const lexemes = `CAST(CASE WHEN octet_length(${all}) > ${MOST_BYTES} THEN ${EVERY_TOKEN} ELSE ${all} END AS tsvector)`;
  return [
    `CREATE TABLE ${words} (id ${TEXT_TYPE} CONSTRAINT ${nameOf(table.name, "key")} PRIMARY KEY,
      ${columns.map((column) => `${column} ${TEXT_TYPE}`)}, lexemes tsvector GENERATED ALWAYS AS (${lexemes}) STORED)`,
    createIndex(table),
  ];
}

function createIndex({ name }: Table): string {
  const options = `WITH (gin_pending_list_limit = ${PENDING_LIST})`;
  return `CREATE INDEX ${nameOf(name, "index")} ON ${nameOf(name, "words")} USING gin (lexemes) ${options}`;
}

function* dropAll(): Work<void> {
  // Tables go first, and take their indexes with them.
  const listed = `SELECT relkind = 'r', CAST(relname AS text) FROM pg_class
    WHERE relnamespace = to_regnamespace(quote_ident(current_schema())) AND starts_with(relname, '_search__') ORDER BY 1 DESC`;
  for (const [isTable, name] of yield* rows(listed))
    yield* execute(`DROP ${isTable ? "TABLE" : "INDEX"} IF EXISTS ${quoted(name as string)}`);
}

/** An upsert takes no predicate lock, so it adds no conflict between writes. */
function upsertSql(table: Table, fields: readonly Field[], source: string): string {
  const columns = fields.map((field) => columnOf(table, field));
  const set = columns.map((column) => `${column} = excluded.${column}`);
  return `INSERT INTO ${nameOf(table.name, "words")} (id, ${columns}) ${source} ON CONFLICT (id) DO UPDATE SET ${set}`;
}

/** Each row is an id and the values of the searched fields. */
function store(table: Table, stored: readonly Row[]): Work<void> {
  const fields = table.searched;
  const columns = fields.map((field) => columnOf(table, field));
  const forms = fields.map((field) => formOf(table.entity, field));
  const values = stored.map(([id, ...own]) => ({
    id,
    ...Object.fromEntries(forms.map((form, index) => [columns[index], tokensOf(form, own[index] ?? null)])),
  }));
  const given = `json_to_recordset(CAST(? AS json)) given (id text, ${columns.map((column) => `${column} text`)})`;
  return execute(upsertSql(table, fields, `SELECT * FROM ${given}`), [JSON.stringify(values)]);
}

/** A plain INSERT, which an import can combine with others. */
const insertionOf = memoized((table: Table) => {
  const columns = ["id", ...table.searched.map((field) => columnOf(table, field))];
  return {
    insert: `INSERT INTO ${nameOf(table.name, "words")} (${columns}) VALUES (${columns.map(() => "?")})`,
    fields: table.searched.map((field) => ({
      form: formOf(table.entity, field),
      position: table.columns.indexOf(field),
    })),
  };
});

function isUnindexed({ name }: Table): string {
  return `(SELECT TRUE FROM ${nameOf(name, "words")} w WHERE w.id = t.id) IS NULL`;
}

function* catchUp(table: Table): Work<void> {
  const columns = table.searched.map(({ name }) => columnSql("t", name));
  const next = `SELECT t.id, ${columns} FROM ${quoted(table.name)} t WHERE t.id > ? AND ${isUnindexed(table)} ORDER BY t.id LIMIT ${BATCH}`;
  let batch = yield* rows(next, [""]);
  // To build an index is far quicker than to add to it row by row.
  const isFirstFill =
    batch.length === BATCH && !(yield* firstRow(`SELECT 1 FROM ${nameOf(table.name, "words")} LIMIT 1`));
  if (isFirstFill) yield* execute(`DROP INDEX ${nameOf(table.name, "index")}`);
  while (batch.length > 0) {
    yield* store(table, batch);
    batch = batch.length < BATCH ? [] : yield* rows(next, [batch.at(-1)?.[0] ?? null]);
  }
  if (isFirstFill) yield* execute(createIndex(table));
}

function* isBehind(table: Table): Work<boolean> {
  const end = (order: string): string =>
    `(SELECT id FROM ${quoted(table.name)} ORDER BY id ${order} LIMIT 50)`;
  const missing = `SELECT 1 FROM (${end("ASC")} UNION ALL ${end("DESC")}) t WHERE ${isUnindexed(table)} LIMIT 1`;
  return (yield* firstRow(missing)) !== undefined;
}

function inOrder(table: Table, fields: readonly Field[], phrases: Phrases): Sql {
  const patterns = (scope: Scope): string =>
    phrases(scope)
      .map((phrase) => `% ${phrase}%`)
      .join("|");
  return connected(
    "or",
    fields.map(
      (field) =>
        sql`w.${columnOf(table, field)} LIKE ANY (CAST((SELECT string_to_array(${cast(patterns, TEXT)}, '|')) AS text[]))`,
    ),
  );
}

function queryOf(phrase: Phrase): string {
  const tokens = phrase.trimEnd().split(" ");
  return tokens.map((token) => `'${token}'`).join(" & ") + (phrase.endsWith(" ") ? "" : ":*");
}

export const POSTGRES_SEARCH: SearchIndex = {
  key: "id",
  create,
  drop: (tableName) => [`DROP TABLE IF EXISTS ${nameOf(tableName, "words")}`],
  dropAll,
  isBehind,
  catchUp,
  *noteInserted(table, id, values) {
    if (table.searched.length === 0) return;
    const { insert, fields } = insertionOf(table);
    yield* execute(insert, [
      id,
      ...fields.map(({ form, position }) => tokensOf(form, values[position] ?? null)),
    ]);
  },
  *noteUpdated(table, id, columns, values) {
    const fields = columns.filter((field) => table.searched.includes(field));
    if (fields.length === 0) return;
    const tokens = fields.map((field) =>
      tokensOf(formOf(table.entity, field), values[columns.indexOf(field)] ?? null),
    );
    yield* execute(upsertSql(table, fields, `VALUES (?${", ?".repeat(fields.length)})`), [id, ...tokens]);
  },
  *noteDeleted({ name, searched }, id) {
    if (searched.length > 0) yield* execute(`DELETE FROM ${nameOf(name, "words")} WHERE id = ?`, [id]);
  },
  select(table, fields, phrases) {
    const query = (scope: Scope): string => [...phrases(scope).map(queryOf), EVERY_TOKEN].join(" | ");
    // In a subquery the planner cannot see it, and so does not take a short prefix for most of the table.
    const indexed = sql`w.lexemes @@ (SELECT CAST(${cast(query, TEXT)} AS tsquery))`;
    return sql`SELECT w.id FROM ${nameOf(table.name, "words")} w WHERE ${indexed} AND ${inOrder(table, fields, phrases)}`;
  },
  holds: (table, row, fields, phrases) =>
    sql`(SELECT ${inOrder(table, fields, phrases)} FROM ${nameOf(table.name, "words")} w WHERE w.id = ${row}.id)`,
  // The planner takes an array to hold ten values. Expecting more, it would rather walk the list's order.
  among: (value, found) => sql`${value} IN (SELECT unnest(ARRAY(${found})))`,
  byKey: "",
};
