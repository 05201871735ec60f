import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, renameSync, rmSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { withDemo } from "../../src/cli/demo.ts";
import { Client } from "../../src/client/client.ts";
import type { Model } from "../../src/language/model/model.ts";
import { openEngine } from "../../src/runtime/engine/open.ts";
import type { Row } from "../../src/runtime/storage/database.ts";
import { openDatabase } from "../../src/runtime/storage/open.ts";
import { createApiToken } from "../../src/services/accounts/api-tokens.ts";
import { inProject, scratch } from "../support/files.ts";
import { modelOf, withoutRateLimit } from "../support/seed.ts";
import { startNinefold } from "../support/servers.ts";
import type { Example } from "./examples.ts";
import { fill } from "./fill.ts";

/** An example's demo, played through the engine into a SQLite file. */
export interface Demo {
  readonly example: Example;
  readonly specification: string;
  readonly model: Model;
  readonly path: string;
}

/** An example, running at one size. */
export interface RunningExample extends AsyncDisposable {
  readonly model: Model;
  readonly size: number;
  /** As `--db` takes it. */
  readonly path: string;
  as(role: string): Client;
}

export async function playDemo(example: Example): Promise<Demo> {
  const original = inProject(`examples/${example.name}.md`);
  const specification = withoutRateLimit(example.name, readFileSync(original, "utf8"));
  const [model, path] = [modelOf(specification), scratch(`${example.name}.db`)];
  await withDemo(original, model, async ({ database }) => {
    renameSync((await database.snapshot()) as string, path);
  });
  return { example, specification, model, path };
}

export async function query(location: string, ...statements: string[]): Promise<readonly Row[]> {
  const database = await openDatabase(location);
  let last: readonly Row[] = [];
  for (const sql of statements) last = await database.query({ sql, parameters: [] });
  await database.close();
  return last;
}

function copyToPostgres({ specification, path }: Demo, url: string): void {
  const backup = scratch("demo.backup");
  const command = (name: string, db: string): unknown =>
    execFileSync(process.execPath, [inProject("dist/cli/main.js"), name, specification, backup, "--db", db], {
      stdio: "pipe",
    });
  command("backup", path);
  command("restore", url);
  rmSync(backup);
}

/** By role. */
async function createTokens({ example, model }: Demo, path: string): Promise<Map<string, string>> {
  const engine = await openEngine({ model, database: await openDatabase(path) });
  const tokens = new Map<string, string>();
  for (const [role, name] of Object.entries(example.accounts)) {
    const actor = await engine.actorByEmail(`${name}@example.com`, "api");
    tokens.set(role, (await createApiToken(engine, actor?.user?.id as string, "Benchmark")).token);
  }
  await engine.close();
  return tokens;
}

/** A server makes the indexes of some screens and pickers in the background, after it has started. */
async function awaitOrderIndexes(path: string): Promise<void> {
  const database = await openDatabase(path);
  const building = { sql: "SELECT 1 FROM _order_index WHERE state <> 'ready'", parameters: [] };
  do await delay(1000);
  while ((await database.query(building)).length > 0);
  await database.close();
}

/** With the address of a PostgreSQL server, it runs there. */
export async function startExample(
  demo: Demo,
  { size, isWhole, postgres }: { size: number; isWhole: boolean; postgres: string | null },
): Promise<RunningExample> {
  const { example, model, specification } = demo;
  const name = `${example.name}_${size}`;
  const path = postgres ? new URL(name, postgres).href : scratch(`${name}.db`);
  if (postgres) {
    await query(postgres, `CREATE DATABASE ${name}`);
    copyToPostgres(demo, path);
  } else copyFileSync(demo.path, path);
  const tokens = await createTokens(demo, path);
  await fill({ model, example, size, isWhole }, path);
  const server = await startNinefold(specification, path);
  await awaitOrderIndexes(path);
  return {
    model,
    size,
    path,
    as: (role) => new Client({ baseUrl: server.url, token: tokens.get(role) }),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      if (postgres) await query(postgres, `DROP DATABASE ${name} WITH (FORCE)`);
      else rmSync(path);
    },
  };
}
