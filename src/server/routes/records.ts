import type { FastifyReply } from "fastify";
import type { RECORD_ROUTES } from "../../common/protocol/routes/records.ts";
import type { RecordReply } from "../../runtime/engine/index.ts";
import type { ServerContext } from "../context.ts";
import { type Handlers, serialized, type UntypedReply } from "../handlers.ts";
import { confirmedCodes } from "../input.ts";
import { fileHandlers } from "./files.ts";

function record(reply: FastifyReply, { version, json }: RecordReply): UntypedReply {
  return serialized(reply.header("etag", `"${version}"`), json);
}

export function recordHandlers(context: ServerContext): Handlers<keyof typeof RECORD_ROUTES> {
  const { engine } = context;
  return {
    listRecords: async ({ actor, params, query, reply }) =>
      serialized(reply, await engine.list(actor, params.entity, query)),

    getRecord: async ({ actor, params: { entity, id }, query, reply }) =>
      record(reply, await engine.get(actor, entity, id, query)),

    async createRecord({ actor, params: { entity }, query: { view, confirm }, headers, body, reply }) {
      const { idempotencyKey } = headers;
      const created = await engine.create(actor, entity, body, {
        idempotencyKey,
        view,
        confirm: confirmedCodes(confirm),
      });
      const location = `/api/records/${encodeURIComponent(entity)}/${created.id}`;
      return record(reply.header("location", location), created);
    },

    async updateRecord({ actor, params: { entity, id }, query: { view, confirm }, headers, body, reply }) {
      const { ifMatch, idempotencyKey } = headers;
      const options = { ifMatch, idempotencyKey, view, confirm: confirmedCodes(confirm) };
      return record(reply, await engine.update(actor, entity, id, body, options));
    },

    deleteRecord: ({ actor, params: { entity, id }, headers }) => engine.delete(actor, entity, id, headers),

    async takeAction({
      actor,
      params: { entity, id, action },
      query: { view, confirm },
      headers,
      body = {},
      reply,
    }) {
      const { ifMatch, idempotencyKey } = headers;
      return record(
        reply,
        await engine.act(actor, entity, id, action, body, {
          ifMatch,
          idempotencyKey,
          view,
          confirm: confirmedCodes(confirm),
        }),
      );
    },

    history: ({ actor, params: { entity, id }, query }) => engine.history(actor, entity, id, query),

    totals: ({ actor, params, query }) => engine.totals(actor, params.entity, query),

    preview: async ({ actor, params, body, reply }) =>
      serialized(reply, await engine.preview(actor, params.entity, body)),

    choices: ({ actor, params, body }) => engine.choices(actor, params.entity, body),

    ...fileHandlers(context),
  };
}
