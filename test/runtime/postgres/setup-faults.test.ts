import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer as createRelay } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { findPgBouncer } from "../../../scripts/system-packages.js";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { openEngine, runtimeOf } from "../../../src/runtime/engine/index.ts";
import { execute, rows, Uncertain } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { createServer } from "../../../src/server/server.ts";
import { explain } from "../../../src/services/input-errors.ts";
import { checkArchive } from "../../../src/services/transfer/backup/archive.ts";
import { backUp } from "../../../src/services/transfer/backup/back-up.ts";
import { restore } from "../../../src/services/transfer/backup/restore.ts";
import { notesSpec } from "../../server/fixture.ts";
import { freePort, owner, startPostgres } from "../../support/postgres-server.ts";

// A server of its own, since roles belong to a whole server.
let server: Awaited<ReturnType<typeof startPostgres>>;
let databases = 0;

async function runSql(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

beforeAll(async () => {
  server = await startPostgres();
  await runSql(server.url, "CREATE USER app; CREATE USER reports; CREATE ROLE anon");
});
afterAll(() => server?.close());

async function databaseWith(sql: string) {
  const name = `setup_${databases++}`;
  await runSql(server.url, `CREATE DATABASE ${name}`);
  const url = new URL(name, server.url).href;
  await runSql(url, sql);
  return url;
}

const as = (role: string, url: string) => url.replace("postgres@", `${role}@`);

async function open(url: string, spec = notesSpec()) {
  const engine = await openEngine({ model: compileSpec(spec).model, database: await openDatabase(url) });
  onTestFinished(engine.close);
  return engine;
}

const refusalOf = (url: string, spec?: string) => open(url, spec).then(() => "It opened.", explain);

async function warningsAtStart(url: string) {
  const logged: string[] = [];
  const app = await createServer({ engine: await open(url), log: (entry) => logged.push(entry) });
  onTestFinished(() => app.close());
  await app.listen({ host: "127.0.0.1", port: 0 });
  return logged;
}

test("a role that may make no tables is told how to get on, and that works", async () => {
  const url = await databaseWith("CREATE SCHEMA own AUTHORIZATION app");
  expect(await refusalOf(as("app", url))).toMatch(
    /may not make tables.*GRANT CREATE ON SCHEMA public TO app/,
  );
  expect(await refusalOf(`${as("app", url)}?options=-csearch_path%3Down`)).toBe("It opened.");
});

test("a missing schema is named", async () => {
  const url = `${await databaseWith("SELECT")}?options=-csearch_path%3Dabsent`;
  expect(await refusalOf(url)).toMatch(/search_path \(absent\) names no schema/);
});

test("a role that may not write the tables, or alter them, is refused at the start", async () => {
  const url = await databaseWith("SELECT");
  await open(url);
  await runSql(url, "GRANT SELECT ON ALL TABLES IN SCHEMA public TO app");
  expect(await refusalOf(as("app", url))).toMatch(/role app may not read and write the table/);
  await runSql(url, "GRANT ALL ON ALL TABLES IN SCHEMA public TO app");
  expect(await refusalOf(as("app", url))).toBe("It opened.");
  const edited = notesSpec().replace(/^.*Title.*\| *text.*$/m, "$&\n| Extra | text |");
  expect(await refusalOf(as("app", url), edited)).toMatch(/role lacks a right/);
});

test("a database that is read-only is refused", async () => {
  const url = `${await databaseWith("SELECT")}?options=-cdefault_transaction_read_only%3Don`;
  expect(await refusalOf(url)).toMatch(/read-only/);
});

test.each(["anon", "PUBLIC"])("no table is made where %s would be able to read it", async (role) => {
  const url = await databaseWith(
    `ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO ${role}; CREATE SCHEMA own`,
  );
  expect(await refusalOf(url)).toContain(`would let ${role} read every table`);
  expect(await refusalOf(`${url}?options=-csearch_path%3Down`)).toBe("It opened.");
});

test("no backup is restored where anon would be able to read it", async () => {
  const { model, database: source } = await open(await databaseWith("SELECT"));
  const path = join(server.data, "notes.backup");
  await backUp(source, path, undefined);
  const database = await openDatabase(
    await databaseWith("ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO anon"),
  );
  onTestFinished(() => database.close());
  const backup = { path, head: await checkArchive(path), store: undefined };
  await expect(restore(runtimeOf({ model, database }), database, backup)).rejects.toThrow(
    "would let anon read every table",
  );
  expect(await database.query({ sql: database.dialect.listTables, parameters: [] })).toEqual([]);
});

test("another role that can read the tables is named at each start", async () => {
  const url = await databaseWith("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reports");
  const logged = await warningsAtStart(url);
  await vi.waitUntil(() => logged.length > 0, { timeout: 20_000 });
  const [remedy = ""] = /REVOKE [^.]*/.exec(logged.join()) ?? [];
  expect(remedy).toContain("FROM reports");
  await runSql(url, remedy);
  const { database } = await open(url);
  expect(await database.read(database.dialect.serverWarnings)).toEqual([]);
});

describe.skipIf(!findPgBouncer())("behind PgBouncer", () => {
  async function pooled(settings: string, reach = async (port: string) => port) {
    const { port: ownPort, pathname } = new URL(await databaseWith("SELECT"));
    const serverPort = await reach(ownPort);
    const folder = mkdtempSync(join(tmpdir(), "ninefold-pooler-"));
    chmodSync(folder, 0o755);
    const port = await freePort();
    const configuration = `[databases]
* = host=127.0.0.1 port=${serverPort} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
${settings}`;
    writeFileSync(join(folder, "pooler.ini"), configuration);
    const pooler = spawn(findPgBouncer(), ["pooler.ini"], { ...owner(), cwd: folder });
    onTestFinished(async () => {
      pooler.kill("SIGKILL");
      await once(pooler, "exit");
      rmSync(folder, { recursive: true });
    });
    let log = "";
    pooler.stderr.on("data", (chunk) => {
      log += chunk;
    });
    await vi.waitUntil(() => log.includes("listening on"), { timeout: 20_000 });
    return `postgres://postgres@127.0.0.1:${port}${pathname}`;
  }

  test.each([0, 1])("transaction mode is refused (round robin: %i)", async (roundRobin) => {
    const url = await pooled(`pool_mode = transaction\nserver_round_robin = ${roundRobin}`);
    expect(await refusalOf(url)).toMatch(/pooler in transaction mode/);
    for (const idle of [2, 3]) {
      await Promise.all(Array.from({ length: idle }, () => runSql(url, "SELECT pg_sleep(0.2)")));
      expect(await refusalOf(url)).toMatch(/pooler in transaction mode/);
    }
  });

  test("session mode works", async () => {
    expect(await refusalOf(await pooled("pool_mode = session"))).toBe("It opened.");
  });

  test("a write is uncertain if the pooler loses the server's reply to its commit", async () => {
    async function losingReply(port: string) {
      const relay = createRelay((pooler) => {
        const postgres = connect(Number(port), "127.0.0.1");
        let isLast = false;
        pooler.on("data", (bytes) => {
          isLast ||= bytes.includes("the last");
          postgres.write(bytes);
        });
        postgres.on("data", (bytes) => (isLast ? pooler.destroy() : pooler.write(bytes)));
        pooler.on("error", () => {}).on("close", () => postgres.destroy());
        postgres.on("error", () => {});
      });
      await once(relay.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => void relay.close());
      return String((relay.address() as AddressInfo).port);
    }
    const database = await openDatabase(await pooled("pool_mode = session", losingReply));
    onTestFinished(() => database.close());
    await database.write(() => execute("CREATE TABLE note (n integer)"));
    const write = database.write(function* () {
      yield* execute("INSERT INTO note VALUES (1)");
      yield { sql: "SELECT 'the last'", parameters: [], isLast: true };
    });
    const failure = await write.catch((error) => error);
    expect(await database.read(() => rows("SELECT n FROM note"))).toEqual([[1n]]);
    expect(failure).toBeInstanceOf(Uncertain);
  });
});
