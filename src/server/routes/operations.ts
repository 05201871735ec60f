import type { FastifyInstance } from "fastify";
import { isAdmin, requireUser } from "../../accounts/users.ts";
import { Problem } from "../../engine/problem.ts";
import { isId } from "../../engine/workspace/ids.ts";
import { cancelJob, noSuchJob, retryJob, summarize } from "../../jobs/admin.ts";
import { findJob, jobsOfRecord, listJobs, listOutbox } from "../../jobs/listing.ts";
import type { JobStatus, RecordJobs } from "../../protocol/operations.ts";
import { queryReader, requireNoQuery } from "../input.ts";
import type { Site } from "../site.ts";

const STATUSES: readonly string[] = [
  "waiting",
  "retrying",
  "failed",
  "done",
  "skipped",
  "cancelled",
] satisfies JobStatus[];

const jobsQuery = queryReader({ status: "text", after: "text", limit: "number" });
const outboxQuery = queryReader({ after: "text", limit: "number" });

export function operationRoutes(api: FastifyInstance, site: Site): void {
  const { engine, jobs } = site;
  api.get<{ Params: { entity: string; id: string } }>(
    "/records/:entity/:id/jobs",
    async (request): Promise<RecordJobs> => {
      requireNoQuery(request);
      const { entity, id } = request.params;
      return {
        items: await engine.inspect(request.actor, (workspace) => jobsOfRecord(workspace, jobs, entity, id)),
      };
    },
  );
  api.register(async (scope) => adminRoutes(scope, site));
}

function adminRoutes(api: FastifyInstance, { engine, jobs }: Site): void {
  api.addHook("onRequest", async ({ actor }) => {
    requireUser(actor);
    if (!isAdmin(actor)) throw Problem.of("FORBIDDEN", "Only an Admin runs operations.");
  });

  api.get("/operations", async (request) => {
    requireNoQuery(request);
    return engine.database.read(() => summarize(jobs));
  });

  api.get("/operations/outbox", async (request) => {
    const options = outboxQuery(request);
    return engine.inspect(request.actor, (workspace) => listOutbox(workspace, options));
  });

  for (const kind of ["call", "timer"] as const) {
    api.get(`/operations/${kind}s`, async (request) => {
      const options = jobsQuery(request);
      if (options.status !== undefined && !STATUSES.includes(options.status)) {
        throw Problem.of("BAD_REQUEST", `The status must be one of ${STATUSES.join(", ")}.`, "status");
      }
      return engine.inspect(request.actor, (workspace) => listJobs(workspace, jobs, kind, options));
    });

    for (const [verb, change] of [
      ["retry", retryJob],
      ["cancel", cancelJob],
    ] as const) {
      api.post<{ Params: { id: string } }>(`/operations/${kind}s/:id/${verb}`, async (request, reply) => {
        requireNoQuery(request);
        const { id } = request.params;
        if (!isId(id)) throw noSuchJob(kind);
        await change(engine, kind, id);
        // A timer may have fired, and so be gone, in the meantime.
        return (
          (await engine.inspect(request.actor, (workspace) => findJob(workspace, jobs, kind, id))) ??
          reply.code(204).send()
        );
      });
    }
  }
}
