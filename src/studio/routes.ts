import type { FastifyInstance, FastifySchema } from "fastify";
import type { BodyOf } from "../common/protocol/routes/route.ts";
import { STUDIO_ROUTES } from "../common/protocol/routes/studio.ts";
import type { StudioState } from "../common/protocol/studio.ts";
import { withSection } from "../language/scaffold/sections.ts";
import { withStarter } from "../language/scaffold/starters.ts";
import { type Actor, anonymous, type Engine, Problem } from "../runtime/engine/index.ts";
import { addRoute, type Handler, sent } from "../server/handlers.ts";
import { API_HEADERS } from "../server/headers.ts";
import { UnusableFile } from "../services/transfer/unusable-file.ts";
import { previewDocument } from "./document-preview.ts";
import type { LiveReloader } from "./live-reloader.ts";
import { why } from "./why.ts";

type StudioRoutes = typeof STUDIO_ROUTES;

type RouteName = keyof StudioRoutes;

/** A body that Fastify has checked against its schema. */
type Checked<Name extends RouteName> = BodyOf<StudioRoutes[Name]> & Record<string, unknown>;

const TEXT = { type: "string" };

function bodySchema(required: object, optional: object = {}): FastifySchema {
  return {
    body: { type: "object", required: Object.keys(required), properties: { ...required, ...optional } },
  };
}

const SCHEMAS: Readonly<Record<RouteName, FastifySchema>> = {
  events: {},
  saveFile: bodySchema({ version: TEXT, text: TEXT }),
  starter: bodySchema(
    { text: TEXT, section: { type: "integer", minimum: 1, maximum: 9 } },
    { none: { type: "boolean" } },
  ),
  why: bodySchema({ entity: TEXT }, { email: TEXT, id: TEXT }),
  document: bodySchema({ name: TEXT }, { email: TEXT, id: TEXT }),
  resetData: {},
};

async function runningAs(reloader: LiveReloader, email: string | undefined): Promise<[Engine, Actor]> {
  await reloader.settled();
  const engine = reloader.run?.engine;
  if (!engine) throw Problem.of("NOT_FOUND", "The app is not running.");
  const actor = email === undefined ? null : await engine.actorByEmail(email, "page");
  return [engine, actor ?? anonymous("page")];
}

function handlersOf(reloader: LiveReloader): { readonly [Name in RouteName]: Handler<StudioRoutes[Name]> } {
  return {
    async events({ reply }) {
      const headers = { ...API_HEADERS, "content-type": "text/event-stream" };
      const stream = reply.hijack().raw.writeHead(200, headers);
      const send = (state: StudioState): unknown => stream.write(`data: ${JSON.stringify(state)}\n\n`);
      send(reloader.state);
      reloader.listeners.add(send);
      stream.once("close", () => reloader.listeners.delete(send));
      return sent(reply);
    },

    async saveFile({ body }) {
      const { version: former, text } = body as Checked<"saveFile">;
      const version = reloader.save(former, text);
      if (version === null) throw Problem.of("STALE", "The file has been changed by another editor.");
      return { version };
    },

    async starter({ body }) {
      const { text, section, none } = body as Checked<"starter">;
      const filled = none ? withSection(text, section, "none") : withStarter(text, section);
      if (filled === null)
        throw Problem.of("INVALID", "Mend the errors first: this starter is made from your entities.");
      return { text: filled };
    },

    async why({ body }) {
      const { entity, email, id } = body as Checked<"why">;
      return why(...(await runningAs(reloader, email)), entity, id ?? null);
    },

    async document({ body }) {
      const { name, email, id } = body as Checked<"document">;
      return previewDocument(...(await runningAs(reloader, email)), name, id);
    },

    resetData: () => reloader.resetData(),
  };
}

function statusOf(error: Error & { statusCode?: number }): number {
  if (error instanceof Problem) return error.failures[0].status;
  return error instanceof UnusableFile ? 422 : (error.statusCode ?? 500);
}

export function studioRoutes(app: FastifyInstance, reloader: LiveReloader): void {
  app.setErrorHandler((error: Error, _request, reply) => {
    const status = statusOf(error);
    if (status >= 500) console.error(error);
    reply
      .code(status)
      .send({ status, code: error instanceof Problem ? error.code : "INVALID", detail: error.message });
  });

  const handlers = handlersOf(reloader);
  for (const name of Object.keys(STUDIO_ROUTES) as RouteName[])
    addRoute(app, STUDIO_ROUTES[name], handlers[name], { schema: SCHEMAS[name] });
}
