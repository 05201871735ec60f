import type { FastifyInstance } from "fastify";
import { queueNotice } from "../../jobs/notices.ts";
import {
  addComment,
  commentedRecord,
  listComments,
  markMentionsSeen,
  type RecordAddress,
  removeComment,
  signedInUser,
  unseenMentions,
} from "../../teamwork/comments.ts";
import { searchEverywhere, waitingFor } from "../../teamwork/overview.ts";
import { mentionable } from "../../teamwork/people.ts";
import { listViews, removeView, saveView } from "../../teamwork/views.ts";
import { queryReader, requireBody, requireNoQuery, writeOptions } from "../input.ts";
import { MENTION } from "../mention-mail.ts";
import type { Site } from "../site.ts";

interface OfRecord {
  Params: RecordAddress;
}

const pageQuery = queryReader({ after: "text", limit: "number" });
const searchQuery = queryReader({ search: "text" });

export function overviewRoutes(api: FastifyInstance, { engine }: Site): void {
  api.get("/waiting", async (request) => {
    requireNoQuery(request);
    return waitingFor(engine, request.actor);
  });

  api.get("/search", async (request) =>
    searchEverywhere(engine, request.actor, searchQuery(request).search ?? ""),
  );

  api.get("/views", async (request) => {
    requireNoQuery(request);
    return { items: await engine.inspect(request.actor, listViews) };
  });

  api.post("/views", async (request, reply) => {
    requireNoQuery(request);
    const view = await engine.annotate(request.actor, (workspace) =>
      saveView(workspace, requireBody(request)),
    );
    return reply.code(201).send(view);
  });

  api.delete<{ Params: { id: string } }>("/views/:id", async (request, reply) => {
    requireNoQuery(request);
    await engine.annotate(request.actor, (workspace) => removeView(workspace, request.params.id));
    return reply.code(204).send();
  });
}

export function commentRoutes(api: FastifyInstance, { engine }: Site): void {
  api.get<OfRecord>("/records/:entity/:id/comments", async (request) => {
    const options = pageQuery(request);
    return engine.inspect(request.actor, (workspace) => listComments(workspace, request.params, options));
  });

  api.post<OfRecord>("/records/:entity/:id/comments", async (request, reply) => {
    requireNoQuery(request);
    const { idempotencyKey } = writeOptions(request);
    const comment = await engine.annotate(request.actor, (workspace) =>
      addComment(workspace, request.params, requireBody(request), {
        idempotencyKey,
        tell: (userId, commentId) => queueNotice(workspace.now, MENTION, { userId, commentId }),
      }),
    );
    return reply.code(201).send(comment);
  });

  api.delete<{ Params: RecordAddress & { comment: string } }>(
    "/records/:entity/:id/comments/:comment",
    async (request, reply) => {
      requireNoQuery(request);
      await engine.annotate(request.actor, (workspace) =>
        removeComment(workspace, request.params, request.params.comment),
      );
      return reply.code(204).send();
    },
  );

  api.get<OfRecord>("/records/:entity/:id/people", async (request) => {
    const { search } = searchQuery(request);
    return engine.inspect(request.actor, function* (workspace) {
      signedInUser(workspace);
      return yield* mentionable(workspace, yield* commentedRecord(workspace, request.params), search);
    });
  });

  api.get("/mentions", async (request) => {
    requireNoQuery(request);
    return { items: await engine.inspect(request.actor, (workspace) => unseenMentions(workspace)) };
  });

  api.delete<OfRecord>("/records/:entity/:id/mentions", async (request, reply) => {
    requireNoQuery(request);
    await engine.annotate(request.actor, (workspace) => markMentionsSeen(workspace, request.params));
    return reply.code(204).send();
  });
}
