import { createHash } from "node:crypto";
import type { Entity, Field, Model } from "../../spec/model.ts";
import { execute, rows, UnusableDatabase, type Work } from "../database.ts";
import type { Dialect } from "../dialect.ts";
import { unsafeChanges } from "./changes.ts";
import { addColumn, connectField, createEntity } from "./definitions.ts";
import { indexesOf } from "./indexes.ts";
import { type EntityShape, type Shape, shapeOf } from "./shape.ts";
import { factsTable, systemTables } from "./system-tables.ts";
import { hasColumn, tableOf } from "./tables.ts";

/** Goes up when the way that data is stored changes. */
export const FORMAT_VERSION = 1;

const NOTHING: Shape = { entities: [], indexes: [] };

/**
 * Makes the tables of a new database, or adds what the specification has gained. Gives the entities
 * whose tables are new, or null if the specification is the one that last ran. It refuses any change
 * that stored data might not survive.
 */
export function* prepareSchema(model: Model, dialect: Dialect): Work<Entity[] | null> {
  yield* dialect.checkServer(model.timeZone);
  const facts = yield* storedFacts(dialect);
  if (!facts) yield* execute(factsTable(dialect));
  yield* prepareRoutines(dialect, facts?.get("routines"));
  const wanted = shapeOf(model, dialect);
  const wantedText = JSON.stringify(wanted);
  if (facts?.get("shape") === wantedText && facts.get("specification") === model.source) return null;

  const stored = facts ? (JSON.parse(facts.get("shape") ?? "") as Shape) : NOTHING;
  const unsafe = unsafeChanges(stored, wanted);
  if (unsafe.length > 0) throw new UnusableDatabase(refusal(unsafe));

  const before = new Map(stored.entities.map((entity) => [entity.name, entity]));
  const entities = [...model.entities.values()];
  const indexes = indexesOf(model, dialect);
  const had = new Set(stored.indexes);
  const statements = [
    ...entities.flatMap((entity) => entityStatements(dialect, entity, before.get(entity.name))),
    ...entities.flatMap((entity) =>
      newFields(entity, before.get(entity.name)).flatMap((field) => connectField(dialect, entity, field)),
    ),
    ...(facts ? [] : systemTables(dialect)),
    ...stored.indexes.filter((name) => !indexes.has(name)).map((name) => `DROP INDEX ${name}`),
    ...[...indexes].filter(([name]) => !had.has(name)).map(([, definition]) => definition),
  ];
  for (const each of statements) yield* execute(each);
  yield* remember("format_version", String(FORMAT_VERSION));
  yield* remember("specification", model.source);
  yield* remember("shape", wantedText);
  return entities.filter((entity) => !before.has(entity.name));
}

/** Null for an empty database. */
function* storedFacts(dialect: Dialect): Work<Map<string, string> | null> {
  const tables = (yield* rows(dialect.listTables)).map(([name]) => name as string);
  if (!tables.includes("_ninefold")) {
    if (tables.length === 0) return null;
    throw new UnusableDatabase(
      "The database holds tables that Ninefold did not make. Give it one of its own.",
    );
  }
  const facts = new Map((yield* rows("SELECT key, value FROM _ninefold")) as [string, string][]);
  const version = facts.get("format_version");
  if (version !== String(FORMAT_VERSION)) {
    throw new UnusableDatabase(
      `The database has format version ${version}, and this release reads version ${FORMAT_VERSION}. Use a newer Ninefold.`,
    );
  }
  return facts;
}

function* prepareRoutines(dialect: Dialect, storedDigest: string | undefined): Work<void> {
  const routines = dialect.routines();
  const digest = createHash("sha256").update(routines.join()).digest("hex");
  if (routines.length === 0 || digest === storedDigest) return;
  for (const each of routines) yield* execute(each);
  yield* remember("routines", digest);
}

function newFields(entity: Entity, before: EntityShape | undefined): Field[] {
  const { columns, links } = tableOf(entity);
  const had = new Set(before?.fields.map((field) => field.name));
  return [...columns, ...links].filter((field) => !had.has(field.name));
}

function entityStatements(dialect: Dialect, entity: Entity, before: EntityShape | undefined): string[] {
  const table = tableOf(entity);
  if (!before) return [createEntity(dialect, entity), ...dialect.createSearchIndex(table)];
  const added = newFields(entity, before)
    .filter(hasColumn)
    .map((field) => addColumn(dialect, entity, field));
  if (String(before.searched) === String(table.searched.map((field) => field.name))) return added;
  return [
    ...added,
    ...dialect.dropSearchIndex(table.name, before.searched),
    ...dialect.createSearchIndex(table),
  ];
}

function remember(key: string, value: string): Work<void> {
  const upsert = "INSERT INTO _ninefold VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value";
  return execute(upsert, [key, value]);
}

function refusal(changes: readonly string[]): string {
  return [
    "The specification has changed in ways that this release cannot apply to stored data:",
    ...changes.map((change) => `  - ${change}`),
    "Nothing was changed. Undo these edits, or give --db a new database.",
  ].join("\n");
}
