import { readFileSync } from "node:fs";
import { createApiToken } from "../src/accounts/api-tokens.ts";
import { addUser } from "../src/accounts/users.ts";
import type { Actor } from "../src/engine/api.ts";
import { openEngine } from "../src/engine/open.ts";
import { compileSpec } from "../src/spec/compile.ts";
import { openDatabase } from "../src/storage/open.ts";

const USERS = 100;
const PRIORITIES = ["Low", "Normal", "High"];

export interface Seeded {
  /** Of one user, who is no Admin. */
  readonly token: string;
  readonly ownIds: readonly string[];
}

/** Fills a new database through the engine, with the tickets shared evenly between the users. */
export async function seed(specification: string, path: string, tickets: number): Promise<Seeded> {
  const { model } = compileSpec(readFileSync(specification));
  if (!model) throw new Error(`${specification} does not compile`);
  const engine = await openEngine({ model, database: await openDatabase(path) });
  const actors: Actor[] = [];
  for (let user = 0; user < USERS; user++) {
    const email = `user${user}@example.com`;
    await addUser(engine, "cli", { name: `User ${user}`, email, roles: [] });
    actors.push((await engine.actorByEmail(email, "api")) as Actor);
  }
  const ownIds: string[] = [];
  for (let round = 0; round < tickets / USERS; round++) {
    const made = actors.map((actor, user) =>
      engine.create(actor, "ticket", {
        title: `Request ${round * USERS + user} about the office network`,
        body: "The connection drops several times a day, most often in the meeting rooms.",
        priority: PRIORITIES[(round + user) % PRIORITIES.length],
      }),
    );
    ownIds.push(...(await Promise.all(made)).slice(0, 1).map(({ id }) => id));
  }
  const { token } = await createApiToken(engine, actors[0]?.user?.id as string, "Benchmark");
  await engine.close();
  return { token, ownIds };
}
