import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { expect, inject } from "vitest";
import { findPostgres } from "../../scripts/system-packages.js";

const serverUrl: string | undefined = inject("postgresUrl");

/** Whether this run of the test is the one on PostgreSQL. */
export const onPostgres = serverUrl !== undefined;

/** A new connection costs a third as much as a new database. */
const server = new pg.Pool({ connectionString: serverUrl, max: 2, allowExitOnIdle: true });
server.on("error", () => {});

/** A file that gets a database in some way which the rule cannot follow would never run on PostgreSQL. */
function requireListed() {
  const path = expect.getState().testPath?.replaceAll("\\", "/");
  if (path && !inject("databaseTests").some((listed) => path.endsWith(listed)))
    throw new Error(`${path} makes a database, but test/support/database-tests.ts does not see that`);
}

/** An empty database of the kind that this run tests. `location` is what `--db` takes. */
export async function freshDatabase() {
  if (serverUrl === undefined) {
    requireListed();
    const folder = await mkdtemp(join(tmpdir(), "ninefold-test-"));
    return { location: join(folder, "app.db"), remove: () => rm(folder, { recursive: true, force: true }) };
  }
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  // To copy the template's files takes a third as long as to log its pages.
  await server.query(`CREATE DATABASE ${name} STRATEGY FILE_COPY`);
  return {
    location: new URL(name, serverUrl).href,
    remove: async () => void (await server.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`)),
  };
}

/** Every byte of a SQLite database and its log, or a dump of a PostgreSQL one. */
export async function storedText(location: string) {
  const run = promisify(execFile);
  const options = { encoding: "latin1", maxBuffer: 2 ** 28 } as const;
  if (onPostgres) return (await run(join(findPostgres(), "pg_dump"), [location], options)).stdout;
  // By another process, because closing a file here would drop this one's locks on it.
  return (await run("cat", [location, `${location}-wal`], options)).stdout;
}
