import { PassThrough } from "node:stream";
import type { FastifyReply } from "fastify";
import { UNCONFIRMED } from "../../common/protocol/problems.ts";
import type { Routes } from "../../common/protocol/routes/index.ts";
import type { ImportEvent, ImportProgress, ImportReport } from "../../common/protocol/transfer.ts";
import { Problem } from "../../runtime/engine/index.ts";
import type { ImportRequest } from "../../services/transfer/import/api.ts";
import type { ServerContext } from "../context.ts";
import { PROBLEM_TYPE, problemDocument } from "../failures.ts";
import { type Handlers, type RouteRequest, sent, type UntypedReply } from "../handlers.ts";
import { withUpload } from "../import-upload.ts";
import { confirmedCodes } from "../input.ts";

type Upload = RouteRequest<Routes["importFile"]>;

const STREAM_TYPE = "application/x-ndjson";
const PROGRESS_EVERY_MS = 200;

/** Each import has a file on the disk, its rows in memory, and a connection to the database. */
const MAX_AT_ONCE = 4;

/** Rows that fail make it a problem document, with the report beside its own members. So do warnings that stop it. */
function sendReport(reply: FastifyReply, report: ImportReport, isDryRun: boolean): void {
  const isStopped = report.failureCount === 0 && report.unconfirmed.length > 0 && !isDryRun;
  const errors = isStopped ? report.warnings : report.failures;
  const [first] = errors;
  const problem = first && {
    ...(isStopped ? { status: 409, code: UNCONFIRMED } : { status: 422, code: "INVALID" }),
    detail: first.detail,
    errors,
  };
  if (problem) reply.code(problem.status).type(PROBLEM_TYPE);
  reply.send({ ...problem, ...report });
}

export function importHandlers(context: ServerContext): Handlers<"importColumns" | "importFile"> {
  const { engine } = context;
  const importing = new Set<string>();

  async function withFile<Result>(
    { actor, params, request }: Pick<Upload, "actor" | "params" | "request">,
    use: (upload: ImportRequest) => Promise<Result>,
  ): Promise<Result> {
    const { requireImporter } = await import("../../services/transfer/import/survey.ts");
    const { limitsOnServer } = await import("../../services/transfer/import/limits.ts");
    await requireImporter(engine, actor, params.entity);
    const user = actor.user.id;
    if (importing.has(user) || importing.size >= MAX_AT_ONCE)
      throw Problem.of("BUSY", (t) => t.importing.busy);
    importing.add(user);
    try {
      return await withUpload(request, engine.model.limits.maxImportBytes, (upload) =>
        use({ ...upload, ...params, limits: limitsOnServer(engine.model) }),
      );
    } finally {
      importing.delete(user);
    }
  }

  /** Nothing is stored if the client has gone by the end. */
  async function importFile(asked: Upload): Promise<UntypedReply> {
    const { actor, headers, query, request, reply } = asked;
    const { importRows } = await import("../../services/transfer/import/run.ts");
    const disconnected = new AbortController();
    reply.raw.on("close", () => disconnected.abort());
    const events = request.headers.accept?.includes(STREAM_TYPE) ? new PassThrough() : null;
    const send = (event: ImportEvent): unknown => events?.write(`${JSON.stringify(event)}\n`);
    let begun = false;
    let isDryRun = false;
    let lastProgressAt = 0;
    function onProgress(progress: ImportProgress): void {
      if (!events || performance.now() - lastProgressAt < PROGRESS_EVERY_MS) return;
      lastProgressAt = performance.now();
      send({ progress });
    }
    try {
      const report = await withFile(asked, (upload) => {
        begun = events !== null;
        isDryRun = upload.dryRun ?? false;
        const confirm = [...(upload.confirm ?? []), ...confirmedCodes(query.confirm)];
        if (events) reply.type(STREAM_TYPE).header("x-accel-buffering", "no").send(events);
        return importRows(
          engine,
          { ...actor, channel: "import" },
          {
            ...upload,
            confirm,
            idempotencyKey: headers.idempotencyKey,
            onProgress,
            signal: disconnected.signal,
          },
        );
      });
      if (events) send({ report });
      else sendReport(reply, report, isDryRun);
    } catch (error) {
      if (disconnected.signal.aborted) return sent(reply.hijack());
      if (!begun) throw error;
      send({ problem: problemDocument(context, reply, error) });
    } finally {
      events?.end();
    }
    return sent(reply);
  }

  return {
    async importColumns(asked) {
      const { surveyFile } = await import("../../services/transfer/import/survey.ts");
      return withFile(asked, (upload) => surveyFile(engine, asked.actor, upload));
    },
    importFile,
  };
}
