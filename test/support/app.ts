import { compileSpec } from "../../src/language/compiler/compile.ts";
import { operator } from "../../src/runtime/engine/api.ts";
import { type EngineOptions, openEngine } from "../../src/runtime/engine/open.ts";
import { openFileStore } from "../../src/runtime/storage/files/open.ts";
import { openDatabase } from "../../src/runtime/storage/open.ts";
import { createServer, type ServerOptions } from "../../src/server/server.ts";
import { createApiToken } from "../../src/services/accounts/api-tokens.ts";
import { startSession } from "../../src/services/accounts/sessions.ts";
import { addUser } from "../../src/services/accounts/users.ts";
import { makePdf } from "../../src/services/documents/pdf.ts";
import { freshDatabase, storedText } from "./database.ts";
import { httpClient } from "./http.ts";

export interface UserOptions {
  readonly password?: string;
  /** Fields that the specification adds to User. */
  readonly fields?: Record<string, unknown>;
}

export type TestApp = Awaited<ReturnType<typeof startApp>>;
export type TestUser = Awaited<ReturnType<TestApp["user"]>>;

/**
 * A real server on a loopback port and a database of its own.
 *
 *     const app = await startApp(specificationText);
 *     const ann = await app.user("ann", ["Clerk"]);
 *     const { status, body } = await ann.post("/api/records/note", { title: "Hello" });
 *     await app.close();
 */
export async function startApp(
  specification: string,
  {
    clock,
    env = {},
    orderThresholds,
    ...options
  }: Omit<ServerOptions, "engine"> &
    Pick<EngineOptions, "orderThresholds"> & { clock?: () => number; env?: Record<string, string> } = {},
) {
  const { model, diagnostics } = compileSpec(specification);
  if (!model) throw new Error(`The specification does not compile: ${JSON.stringify(diagnostics, null, 2)}`);
  const { location, remove } = await freshDatabase();
  async function open(port: number) {
    const engine = await openEngine({
      model,
      database: await openDatabase(location),
      clock,
      orderThresholds,
      makePdf,
      env: (name) => env[name] ?? null,
      fileStore: await openFileStore((name) => env[name] ?? null),
    });
    const server = await createServer({ engine, ...options });
    return { engine, server, url: await server.listen({ host: "127.0.0.1", port }) };
  }
  let { engine, server, url } = await open(0);

  return {
    url,
    get engine() {
      return engine;
    },
    get jobs() {
      return server.context.jobs;
    },
    databaseLocation: location,
    /** All that is stored, as text in which a test can look for what must not be there. */
    storedText: () => storedText(location),
    /** Someone who is not signed in. */
    anonymous: httpClient(url),

    /** Makes the account `<name>@example.com`, and a client that holds its API token. */
    async user(name: string, roles: readonly string[] = [], { password, fields }: UserOptions = {}) {
      const email = `${name.toLowerCase()}@example.com`;
      const id = await addUser(engine, "cli", { name, email, roles, password, ...fields });
      const { token } = await createApiToken(engine, id, "Test");
      return { id, name, email, token, ...httpClient(url, { authorization: `Bearer ${token}` }) };
    },

    /** A client that holds a new session of this user, for what a token may not do. */
    async browser({ id }: { id: string }) {
      return httpClient(url, { cookie: `ninefold_${new URL(url).port}=${await startSession(engine, id)}` });
    },

    /** Changes a user on the operator's authority. */
    updateUser: (id: string, fields: Record<string, unknown>) =>
      engine.update(operator("cli"), "user", id, fields),

    /** Stops the app, and starts it again on the same database and port. */
    async restart(whileDown: () => void) {
      await server.close();
      await engine.close();
      whileDown();
      ({ engine, server } = await open(Number(new URL(url).port)));
    },

    async close() {
      await server.close();
      await engine.close();
      await remove();
    },
  };
}
