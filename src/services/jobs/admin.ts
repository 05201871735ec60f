import { messagesFor } from "../../common/i18n/server.ts";
import type { JobKind, JobStatus, OperationsSummary } from "../../common/protocol/jobs.ts";
import { instant } from "../../common/values/time.ts";
import type { Model } from "../../language/model/model.ts";
import type { Engine, UnitOfWork } from "../../runtime/engine/index.ts";
import { Problem } from "../../runtime/engine/index.ts";
import { execute, firstRow, rows, type Work } from "../../runtime/storage/database.ts";
import { failedDocuments } from "../documents/failed.ts";
import type { Jobs } from "./api.ts";
import { CANCELLABLE, isErasedCall, RETRIABLE } from "./listing.ts";
import { recordTry } from "./tries.ts";
import { hasFailedMail, isShownSql, type Withheld } from "./withheld.ts";

const TABLES = { call: "_call", timer: "_timer", schedule: "_schedule" } as const;

const RETRY = {
  // A call that has ended starts its tries afresh. One that was answered is never sent again.
  call: `UPDATE _call SET due_at = ?, tries = CASE status WHEN 'retrying' THEN tries ELSE 0 END,
    stage = CASE WHEN status = 'cancelled' AND stage = 'failing' THEN 'send' ELSE stage END,
    status = CASE status WHEN 'retrying' THEN status ELSE 'waiting' END WHERE id = ?`,
  // A retry does not fire a timer early.
  timer: `UPDATE _timer SET due_at = (SELECT CASE WHEN moment > now THEN moment ELSE now END FROM (SELECT CAST(? AS TEXT) AS now) clock),
    status = CASE status WHEN 'retrying' THEN status ELSE 'waiting' END WHERE id = ?`,
  schedule: "UPDATE _schedule SET due_at = ? WHERE id = ?",
} as const;

export function noSuchJob(kind: JobKind): Problem {
  return Problem.of("NOT_FOUND", `There is no such ${kind}.`);
}

export function retryJob(engine: Engine, kind: JobKind, id: string): Promise<void> {
  return engine.database.write(function* () {
    yield* requireStatus(kind, id, RETRIABLE[kind], "tried again");
    if (kind === "call" && (yield* isErasedCall(id)))
      throw Problem.of(
        "WRONG_STATE",
        "What this call was to send has been erased, or was sent and came back, so it cannot be tried again.",
      );
    yield* execute(RETRY[kind], [instant(engine.clock()), id]);
  });
}

/** A cancelled timer is set again when its time moves, or its record enters the state anew. */
export function cancelJob(engine: Engine, kind: JobKind, id: string): Promise<void> {
  return engine.database.write(function* () {
    yield* requireStatus(kind, id, CANCELLABLE, "cancelled");
    yield* execute(`UPDATE ${TABLES[kind]} SET status = 'cancelled', due_at = NULL WHERE id = ?`, [id]);
  });
}

export function skipWaitingCalls(engine: Engine, reason: string): Promise<void> {
  const skip =
    "UPDATE _call SET status = 'skipped', due_at = NULL, content = NULL WHERE due_at IS NOT NULL RETURNING id";
  return engine.database.write(function* () {
    for (const [id] of yield* rows(skip))
      yield* recordTry({ engine, env: engine.env }, id as string, true, reason);
  });
}

export function* summarize(unitOfWork: UnitOfWork, jobs: Jobs, withheld: Withheld): Work<OperationsSummary> {
  const { model } = unitOfWork;
  const documents = yield* failedDocuments(unitOfWork);
  const { notices } = messagesFor(model.locale);
  const call = yield* counts("call", withheld);
  const timer = yield* counts("timer", withheld);
  const schedule = yield* counts("schedule", withheld);
  const withheldMailFailed = yield* hasFailedMail(withheld);
  return {
    calls: { waiting: call("waiting"), retrying: call("retrying"), failed: call("failed") },
    timers: { waiting: timer("waiting"), retrying: timer("retrying") },
    schedules: { waiting: schedule("waiting"), retrying: schedule("retrying") },
    skippedMail: yield* skippedMail(model, withheld),
    withheldMailFailed,
    failedDocuments: documents.length,
    warnings: [
      ...documents,
      ...(withheldMailFailed ? [notices.withheldMailFailed] : []),
      ...jobs.warnings(),
      ...withheld.reasons.map(({ promise, labels }) => notices.withheld(promise, labels.join(", "))),
      ...(withheld.reasons.length > 0 ? [notices.findingWithheld] : []),
    ],
    usesOutbox: jobs.usesOutbox,
  };
}

/** Leaves out Ninefold's own mails, which anyone can have skipped by asking to reset an unknown address. */
function* skippedMail({ calls }: Model, withheld: Withheld): Work<OperationsSummary["skippedMail"]> {
  const found = yield* rows(
    `SELECT name, count(*) FROM _call WHERE status = 'skipped' AND ${isShownSql(withheld, "call")} GROUP BY name ORDER BY name`,
  );
  return found.flatMap(([name, count]) => {
    const call = calls.get(String(name));
    return call?.delivery.kind === "email" ? { label: call.label, count: Number(count) } : [];
  });
}

function* counts(kind: JobKind, withheld: Withheld): Work<(status: JobStatus) => number> {
  const select = `SELECT status, count(*) FROM ${TABLES[kind]} WHERE status IN ('waiting', 'retrying', 'failed') AND ${isShownSql(withheld, kind)} GROUP BY status`;
  const found = yield* rows(select);
  return (status) => Number(found.find(([each]) => each === status)?.[1] ?? 0);
}

function* requireStatus(kind: JobKind, id: string, allowed: readonly JobStatus[], done: string): Work<void> {
  const status = (yield* firstRow(`SELECT status FROM ${TABLES[kind]} WHERE id = ? AND status <> 'idle'`, [
    id,
  ]))?.[0];
  if (status === undefined) throw noSuchJob(kind);
  if (!allowed.includes(status as JobStatus))
    throw Problem.of("WRONG_STATE", `A ${kind} that is ${status} cannot be ${done}.`);
}
