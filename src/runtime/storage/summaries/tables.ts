import { memoized } from "../../../common/values/cache.ts";
import type { Model } from "../../../language/model/model.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import { execute, executeAll, firstRow, rows, type Work } from "../database.ts";
import type { Dialect } from "../dialect.ts";
import { joined, requestOf, type Sql, type Statement, sql, statement } from "../sql/fragment.ts";
import { newFrame } from "../sql/frame.ts";
import { changesAsRows, createChanges, everyRecord, measureColumns, triggersOf } from "./changes.ts";
import type { Summaries, Summary } from "./design.ts";

interface Target {
  readonly model: Model;
  readonly dialect: Dialect;
}

/** A row of `_ninefold` names each entity's summaries. */
const KEY = "summaries of ";

const IS_BUILT = `key LIKE '${KEY}%'`;

/** The name of the summaries that the database has, by entity. */
export function builtSummaries(): Work<Map<string, string>> {
  return namesWhere(IS_BUILT);
}

/** The same for a read, beside which a migration may run. */
export function readableSummaries({ summaries }: Dialect): Work<Map<string, string>> {
  return namesWhere(`CASE WHEN ${IS_BUILT} THEN ${summaries.isReadable("value")} END`);
}

function* namesWhere(condition: string): Work<Map<string, string>> {
  const found = (yield* rows(`SELECT key, value FROM _ninefold WHERE ${condition}`)) as [string, string][];
  return new Map(found.map(([key, name]) => [key.slice(KEY.length), name]));
}

export function* dropSummaries(dialect: Dialect, entity: string, name: string): Work<void> {
  yield* executeAll(dialect.orderIndexes.stopBuilding);
  yield* dialect.summaries.dropAll(name);
  yield* execute("DELETE FROM _ninefold WHERE key = ?", [KEY + entity]);
}

/** No other write may run meanwhile. */
export function* buildSummaries(target: Target, summaries: Summaries, scope: Scope): Work<void> {
  const { dialect } = target;
  const { name } = summaries;
  yield* executeAll(dialect.orderIndexes.stopBuilding);
  yield* executeAll(createChanges(dialect, summaries));
  // On PostgreSQL these lock the tables, so they come first: no outside write falls between the sums and the triggers.
  for (const [index, trigger] of triggersOf(summaries).entries())
    yield* executeAll(dialect.summaries.createTrigger(`${name}_trigger${index}`, trigger));
  for (const summary of summaries.tables) {
    yield* execute(createSummary(dialect, summaries, summary));
    yield requestOf(statement(addUp(target, summaries, summary, everyRecord(summaries))), scope);
    yield* executeAll([...createIndexes(dialect, summary), ...dialect.summaries.analyze(summary.table)]);
  }
  yield* execute("INSERT INTO _ninefold VALUES (?, ?)", [KEY + summaries.entity.name, name]);
}

/** Moves the changes into the summaries. A row that counts no record goes, so no key outlives the values that made it. */
export function* foldChanges(target: Target, summaries: Summaries, scope: Scope): Work<void> {
  if (!(yield* firstRow(`SELECT 1 FROM ${summaries.name} LIMIT 1`))) return;
  yield* executeAll(target.dialect.summaries.beforeFold(summaries.name));
  for (const each of foldStatements(target)(summaries)) yield { ...requestOf(each, scope), unread: true };
}

const foldStatements = memoized((target: Target) =>
  memoized((summaries: Summaries): Statement[] =>
    [
      ...summaries.tables.flatMap((summary) => {
        const { table } = summary;
        const sums = totalColumns(target.dialect, summaries).map(
          (each) => `${each} = ${table}.${each} + excluded.${each}`,
        );
        const changes = changesAsRows(newFrame(target), target.model, summaries, summary, [], summaries.name);
        const lessened = sql`SELECT ${identityOf(target.dialect, summary)} FROM (${changes}) changed WHERE records < 0`;
        return [
          sql`${addUp(target, summaries, summary, summaries.name)} ON CONFLICT (id) DO UPDATE SET ${joined(sums)}`,
          sql`DELETE FROM ${table} WHERE records = 0 AND ${target.dialect.seekEach("id", lessened)}`,
        ];
      }),
      `DELETE FROM ${summaries.name}`,
    ].map(statement),
  ),
);

function keyColumns({ keys }: Summary): string[] {
  return keys.map((_, index) => `k${index}`);
}

/** One value for all the keys, since in a unique index no null would equal another. */
function identityOf(dialect: Dialect, summary: Summary): Sql {
  return dialect.summaries.identity(dialect.packItems(keyColumns(summary)));
}

function totalColumns(dialect: Dialect, { measures }: Summaries): string[] {
  return ["records", ...measures.flatMap((_, position) => measureColumns(dialect, position))];
}

function createSummary(dialect: Dialect, summaries: Summaries, { table, keys }: Summary): string {
  const number = dialect.columnType({ kind: "integer", places: 0 });
  const columns = [
    `id ${dialect.columnType({ kind: "text" })} PRIMARY KEY`,
    ...keys.map(({ type }, index) => `k${index} ${dialect.columnType(type)}`),
    ...totalColumns(dialect, summaries).map((column) => `${column} ${number} NOT NULL`),
  ];
  return `CREATE TABLE ${table} (${columns.join(", ")})${dialect.tableOptions}`;
}

function createIndexes(dialect: Dialect, { table, keys }: Summary): string[] {
  const broad = keys.flatMap(({ breadth, period, rule: { type } }, index) =>
    breadth > 0 && !period
      ? { sql: `k${index}`, bytes: type.kind === "text" ? null : 0, isDay: type.kind === "date" }
      : [],
  );
  // Each ends in the day, so that a range of dates is sought whichever the database chooses.
  const day = broad.find(({ isDay }) => isDay);
  const definitions = broad.flatMap((key) =>
    dialect.indexDefinitions(day && day !== key ? [key, day] : [key]),
  );
  return [...new Set(definitions)].map(
    (definition, index) => `CREATE INDEX ${table}_index${index} ON ${table} ${definition}`,
  );
}

function addUp(target: Target, summaries: Summaries, summary: Summary, from: string): Sql {
  const changes = changesAsRows(newFrame(target), target.model, summaries, summary, summaries.measures, from);
  const keys = keyColumns(summary);
  const sums = totalColumns(target.dialect, summaries).map((column) => `sum(${column})`);
  const grouped = keys.length > 0 ? `GROUP BY ${keys.join(", ")}` : "HAVING count(*) > 0";
  const selected = joined([identityOf(target.dialect, summary), ...keys, ...sums]);
  return sql`INSERT INTO ${summary.table} SELECT ${selected} FROM (${changes}) changed ${grouped}`;
}
