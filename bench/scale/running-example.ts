import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { Client } from "../../src/client/client.ts";
import type { Model } from "../../src/language/model/model.ts";
import type { Actor } from "../../src/runtime/engine/api.ts";
import { openEngine } from "../../src/runtime/engine/open.ts";
import { openDatabase } from "../../src/runtime/storage/open.ts";
import { createApiToken } from "../../src/services/accounts/api-tokens.ts";
import { watchReads } from "../../test/support/statements.ts";
import { inProject, scratch } from "../support/files.ts";
import { modelOf, withoutRateLimit } from "../support/seed.ts";
import { startNinefold } from "../support/servers.ts";
import type { Example } from "./examples.ts";
import { fill } from "./fill.ts";

/** An example, running at one size. */
export interface RunningExample extends AsyncDisposable {
  readonly model: Model;
  readonly size: number;
  /** As `--db` takes it. */
  readonly path: string;
  /** How many its rich list takes, for 5 rows and for 500. */
  readonly statements: readonly number[];
  as(role: string): Client;
}

async function prepare(
  { accounts, richList: [entity, reader] }: Example,
  model: Model,
  path: string,
): Promise<{ tokens: Map<string, string>; statements: number[] }> {
  const { database, statementsOf } = watchReads(await openDatabase(path));
  const engine = await openEngine({ model, database });
  const actorOf = async (role: string): Promise<Actor> =>
    (await engine.actorByEmail(`${accounts[role]}@example.com`, "api")) as Actor;
  const tokens = new Map<string, string>();
  for (const role of Object.keys(accounts)) {
    const { user } = await actorOf(role);
    tokens.set(role, (await createApiToken(engine, user?.id as string, "Benchmark")).token);
  }
  const actor = await actorOf(reader);
  const statements: number[] = [];
  for (const limit of [5, 500]) {
    const read = async (): Promise<void> =>
      assert.equal(JSON.parse(await engine.list(actor, entity, { limit, sort: "id" })).items.length, limit);
    statements.push((await statementsOf(read)).length);
  }
  await engine.close();
  return { tokens, statements };
}

async function command(url: string, sql: string): Promise<void> {
  const database = await openDatabase(url);
  await database.query({ sql, parameters: [] }).finally(() => database.close());
}

/** With the address of a PostgreSQL server, it runs there. */
export async function startExample(
  example: Example,
  size: number,
  postgres?: string,
): Promise<RunningExample> {
  const original = inProject(`examples/${example.name}.md`);
  const specification = withoutRateLimit(example.name, readFileSync(original, "utf8"));
  const model = modelOf(specification);
  const name = `${example.name}_${size}`;
  const path = postgres ? new URL(name, postgres).href : scratch(`${name}.db`);
  if (postgres) await command(postgres, `CREATE DATABASE ${name}`);
  await fill(original, model, example, size, path);
  const { tokens, statements } = await prepare(example, model, path);
  if (postgres) await command(path, "VACUUM ANALYZE");
  const server = await startNinefold(specification, path);
  return {
    model,
    size,
    path,
    statements,
    as: (role) => new Client({ baseUrl: server.url, token: tokens.get(role) }),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      if (postgres) await command(postgres, `DROP DATABASE ${name} WITH (FORCE)`);
      else rmSync(path);
    },
  };
}
