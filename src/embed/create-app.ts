import { isPlainObject } from "../common/protocol/json.ts";
import { compileSpec } from "../language/compiler/compile.ts";
import { showDiagnostics } from "../language/compiler/show.ts";
import type { Model } from "../language/model/model.ts";
import { openEngine, operator, Problem } from "../runtime/engine/index.ts";
import { openFileStore } from "../runtime/storage/files/open.ts";
import { openDatabase } from "../runtime/storage/open.ts";
import { openServerContext, type AppOptions as ServerAppOptions } from "../server/context.ts";
import { type AppServer, createServer } from "../server/server.ts";
import { createApiToken } from "../services/accounts/api-tokens.ts";
import { addUser } from "../services/accounts/users.ts";
import { makePdf } from "../services/documents/pdf.ts";
import type { App, AppOptions, ListenOptions } from "./api.ts";
import { compileFile } from "./compile-file.ts";
import { checkHost, embed } from "./embed.ts";
import { withImages } from "./images.ts";
import { ORIGIN_HINT, readOrigin } from "./origin.ts";
import { SpecificationError } from "./specification-error.ts";

/** Names the mistakes that a host without types could make. */
function checkOptions({ specification, database, functions = {}, publicUrl }: AppOptions): void {
  if (!isPlainObject(specification) || "path" in specification === "text" in specification) {
    throw new TypeError("specification: Give either { path } or { text }.");
  }
  if (typeof database !== "string" || database === "") {
    throw new TypeError("database: Give the path of a SQLite file, or a postgres:// URL.");
  }
  for (const [name, run] of Object.entries(functions)) {
    if (typeof run !== "function") throw new TypeError(`functions: "${name}" is not a function.`);
  }
  if (publicUrl !== undefined && !readOrigin(String(publicUrl)))
    throw new TypeError(`publicUrl: ${ORIGIN_HINT}`);
}

async function compile({ specification: given, log = console.error }: AppOptions): Promise<Model> {
  const compiled =
    "path" in given ? await compileFile(given.path) : withImages(compileSpec(given.text), null);
  const shown = showDiagnostics("path" in given ? String(given.path) : "specification", compiled).trimEnd();
  if (!compiled.model) throw new SpecificationError(shown, compiled.diagnostics);
  if (compiled.diagnostics.length > 0) log(shown);
  return compiled.model;
}

/** Compiles the specification and opens its database. Nothing runs until a server listens. */
export async function createApp(options: AppOptions): Promise<App> {
  checkOptions(options);
  const { functions, clock, log, publicUrl, env } = options;
  const variables = env && new Map(Object.entries(env));
  const variable = (name: string): string | null =>
    (variables ? variables.get(name) : process.env[name]) || null;
  const engine = await openEngine({
    model: await compile(options),
    fileStore: await openFileStore(variable),
    database: await openDatabase(options.database),
    makePdf,
    clock,
    env: variable,
    log: log ?? console.error,
  });
  return appOf({
    engine,
    functions,
    log,
    publicUrl: publicUrl === undefined ? undefined : new URL(publicUrl),
  });
}

function appOf(options: ServerAppOptions): App {
  const { engine } = options;
  /** Gives what stops the one server that the app has, or null if it did not start. */
  let serving: Promise<(() => Promise<void>) | null> | null = null;
  let closing: Promise<void> | null = null;

  function requireUnserved(): void {
    if (closing) throw new Error("This app has been closed.");
    if (serving) throw new Error("This app is being served already: use listen or plugin, once.");
  }

  async function start({ port = 3000, host = "127.0.0.1", trustProxy }: ListenOptions): Promise<AppServer> {
    const server = await createServer({ ...options, trustedProxies: trustProxy });
    try {
      await server.listen({ port, host });
      return server;
    } catch (error) {
      await server.close();
      serving = null;
      throw error;
    }
  }

  async function shutDown(): Promise<void> {
    try {
      const stop = await serving;
      await stop?.();
    } finally {
      await engine.close();
    }
  }

  function close(): Promise<void> {
    closing ??= shutDown();
    return closing;
  }

  return {
    close,

    async listen(where = {}): Promise<string> {
      requireUnserved();
      const starting = start(where);
      serving = starting.then(
        (server) => () => server.drain(),
        () => null,
      );
      return (await starting).listeningOrigin;
    },

    async plugin(scope): Promise<void> {
      requireUnserved();
      checkHost(scope);
      const context = openServerContext(options);
      serving = Promise.resolve(() => context.jobs.stop());
      scope.addHook("onClose", close);
      await embed(scope, context);
    },

    addUser: ({ name, email, roles = [], password, fields }) =>
      addUser(engine, "library", { name, email, roles, password, fields }),

    async createToken(email, name): Promise<string> {
      const user = (await engine.actorByEmail(email, "library"))?.user;
      if (!user) throw Problem.of("NOT_FOUND", `No active user has the address ${email}.`);
      return (await createApiToken(engine, user.id, name, operator("library"))).token;
    },
  };
}
