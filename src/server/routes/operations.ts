import type { JobKind } from "../../common/protocol/jobs.ts";
import type { Routes } from "../../common/protocol/routes/index.ts";
import type { OPERATION_ROUTES } from "../../common/protocol/routes/operations.ts";
import { type Actor, isId, Problem, type UnitOfWork } from "../../runtime/engine/index.ts";
import type { Work } from "../../runtime/storage/database.ts";
import { cancelJob, noSuchJob, retryJob, summarize } from "../../services/jobs/admin.ts";
import {
  findJob,
  jobsOfRecord,
  listJobs,
  listOutbox,
  requireOutboxFile,
} from "../../services/jobs/listing.ts";
import { keptContent } from "../../services/jobs/mail-in/kept.ts";
import { skipRun } from "../../services/jobs/schedules.ts";
import { NOTHING_WITHHELD, type Withheld, withheldFrom } from "../../services/jobs/withheld.ts";
import type { ServerContext } from "../context.ts";
import type { Handler, Handlers, OnStop } from "../handlers.ts";
import { assuranceHandler } from "./assurance.ts";
import { fileReply } from "./files.ts";
import { monitoringHandlers } from "./monitoring.ts";

export function operationHandlers(
  context: ServerContext,
  onStop: OnStop,
): Handlers<keyof typeof OPERATION_ROUTES> {
  const { engine, jobs } = context;
  let webhooks: Promise<Handler<Routes["receiveWebhook"]>> | undefined;

  /** In a demo anyone can be any user, and Admin's outbox stands in for all their mailboxes. */
  function inspect<Result>(
    actor: Actor,
    look: (unitOfWork: UnitOfWork, withheld: Withheld) => Work<Result>,
  ): Promise<Result> {
    return engine.inspect(actor, function* (unitOfWork) {
      return yield* look(
        unitOfWork,
        context.demoUserIds ? NOTHING_WITHHELD : yield* withheldFrom(unitOfWork),
      );
    });
  }

  function list(kind: JobKind): Handler<Routes["listCalls" | "listTimers"]> {
    return ({ actor, query }) =>
      inspect(actor, (unitOfWork, withheld) => listJobs(unitOfWork, jobs, withheld, kind, query));
  }

  function change(kind: JobKind, apply: typeof retryJob): Handler<Routes["retryCall"]> {
    return async ({ actor, params: { id }, reply }) => {
      if (!isId(id)) throw noSuchJob(kind);
      const find = () =>
        inspect(actor, function* (unitOfWork, withheld) {
          const job = yield* findJob(unitOfWork, jobs, withheld, kind, id);
          return { job, mayBeWithheld: !job && withheld.jobs[kind].size > 0 };
        });
      try {
        await apply(engine, kind, id);
      } catch (error) {
        // A withheld job can be named by the id in the server's log, and the reply then tells nothing of it.
        const isAboutJob =
          error instanceof Problem &&
          error.failures.every(({ code }) => code === "NOT_FOUND" || code === "WRONG_STATE");
        if (!isAboutJob || !(await find()).mayBeWithheld) throw error;
      }
      const { job } = await find();
      if (!job) reply.code(204);
      return job;
    };
  }

  return {
    recordJobs: async ({ actor, params: { entity, id } }) => ({
      items: await inspect(actor, (unitOfWork, withheld) =>
        jobsOfRecord(unitOfWork, jobs, withheld, entity, id),
      ),
    }),
    operationsSummary: async ({ actor }) => ({
      ...(await inspect(actor, (unitOfWork, withheld) => summarize(unitOfWork, jobs, withheld))),
      ...(context.demoUserIds && engine.model.mailReceivers.length > 0 && { takesAnswers: true }),
    }),
    listCalls: list("call"),
    retryCall: change("call", retryJob),
    cancelCall: change("call", cancelJob),
    listTimers: list("timer"),
    retryTimer: change("timer", retryJob),
    cancelTimer: change("timer", cancelJob),
    listSchedules: list("schedule"),
    retrySchedule: change("schedule", retryJob),
    cancelSchedule: change("schedule", (_engine, _kind, id) => skipRun(engine, id)),
    listOutbox: ({ actor, query }) =>
      inspect(actor, (unitOfWork, withheld) => listOutbox(unitOfWork, withheld, query)),
    async downloadFromOutbox({ actor, params: { id, file }, reply }) {
      await inspect(actor, (unitOfWork, withheld) => requireOutboxFile(unitOfWork, withheld, id, file));
      return fileReply(reply, await engine.documents.file(file));
    },
    answerFromOutbox: async ({ params: { id }, body }) => ({ result: await jobs.answer(id, body.text) }),
    async downloadMessage({ actor, params: { id }, reply }) {
      const content = await inspect(actor, function* (unitOfWork, withheld) {
        const job = isId(id) ? yield* findJob(unitOfWork, jobs, withheld, "call", id) : undefined;
        return job?.message ? yield* keptContent(id) : null;
      });
      if (!content) throw Problem.of("NOT_FOUND", "No such message is kept.");
      return fileReply(reply, await engine.documents.file(content.file));
    },
    async receiveWebhook(call) {
      webhooks ??= import("./webhooks.ts").then(({ webhookHandler }) => webhookHandler(context));
      return (await webhooks)(call);
    },
    assurance: assuranceHandler(context, onStop),
    ...monitoringHandlers(context),
  };
}
