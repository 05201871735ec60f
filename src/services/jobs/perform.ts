import type { Json } from "../../common/protocol/json.ts";
import { instant } from "../../common/values/time.ts";
import type { CallContent } from "../../runtime/engine/index.ts";
import { runAfterCall, withoutMailTo } from "../../runtime/engine/index.ts";
import { execute, firstRow, type Work } from "../../runtime/storage/database.ts";
import { writeInGroup } from "./bookkeeping.ts";
import type { Outcome } from "./deliveries/delivery.ts";
import type { Queue } from "./queues.ts";
import type { Settings } from "./settings.ts";
import { logLine, reasonFor, recordTry, waitAfter } from "./tries.ts";

// A call is sent, and then its effects are run. The reply is stored in between, so effects that fail
// are tried again without sending again. Each step checks the stage, so each happens once.

export type Stage = "send" | "then" | "failing";

export interface ClaimedCall {
  readonly id: string;
  readonly stage: Stage;
  readonly content: string | null;
  readonly failures: number;
  readonly barred: readonly string[];
}

const UNDO_CANCEL =
  "UPDATE _call SET status = 'waiting', due_at = ? WHERE id = ? AND stage = 'send' AND status = 'cancelled'";
const AT_STAGE = "WHERE id = ? AND stage = ? AND due_at IS NOT NULL";

/** Made once, since an error's stack trace is costly. */
const ENDED = new DOMException("The try has ended", "AbortError");

/** Does what is left of one call, and gives the outcome of its try, if it had one. If `stopping` cuts the try short, it does not count. */
export async function performCall(
  settings: Settings,
  queue: Queue,
  call: ClaimedCall,
  stopping: AbortSignal,
): Promise<Outcome | null> {
  const { database, clock } = settings.engine;
  let tried: Outcome | null = null;
  let stage: Stage | null = call.stage;
  if (stage === "send") {
    const outcome = await tryToSend(settings, queue, call, stopping);
    if (outcome.kind === "failed" && stopping.aborted) {
      const content = outcome.rest ? JSON.stringify(outcome.rest) : call.content;
      const release = `UPDATE _call SET due_at = ?, content = ? ${AT_STAGE}`;
      await database.write(() => execute(release, [instant(clock()), content, call.id, "send"]));
      return null;
    }
    tried = outcome;
    if (outcome.kind === "failed" || (outcome.kind === "skipped" && queue.logsSkips))
      logLine(settings, `${queue.label} ${outcome.kind} (call ${call.id}): ${outcome.detail}`);
    stage = await writeInGroup(database, () => recordOutcome(settings, queue, call, outcome));
  }
  if (stage !== null) await runEffectsOf(settings, queue, call, stage);
  return tried;
}

async function tryToSend(
  settings: Settings,
  queue: Queue,
  { id, content, failures, barred }: ClaimedCall,
  stopping: AbortSignal,
): Promise<Outcome> {
  const { callTimeoutMs } = settings.engine.model.limits;
  // Not AbortSignal.any, whose signals the long-lived one would keep for ever.
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  let timeout = setTimeout(abort, callTimeoutMs);
  let endsAt = performance.now() + callTimeoutMs;
  async function untimed(wait: Promise<void>): Promise<void> {
    const left = endsAt - performance.now();
    clearTimeout(timeout);
    await wait;
    endsAt = performance.now() + left;
    if (!controller.signal.aborted) timeout = setTimeout(abort, Math.max(left, 0));
  }
  stopping.addEventListener("abort", abort);
  try {
    stopping.throwIfAborted();
    return await queue.deliver({
      settings,
      id,
      queue: queue.name,
      barred,
      content: JSON.parse(content ?? "") as CallContent,
      isFirst: failures === 0,
      signal: controller.signal,
      untimed,
    });
  } catch (error) {
    const late = `There was no answer within ${callTimeoutMs / 1000} s (CALL_TIMEOUT).`;
    return { kind: "failed", detail: controller.signal.aborted ? late : String(error) };
  } finally {
    clearTimeout(timeout);
    stopping.removeEventListener("abort", abort);
    controller.abort(ENDED);
  }
}

/** Gives the stage whose effects are now to be run, if any. */
function* recordOutcome(
  settings: Settings,
  queue: Queue,
  { id, content }: ClaimedCall,
  outcome: Outcome,
): Work<Stage | null> {
  const said = outcome.kind === "failed" && outcome.serverSaid?.trim();
  const detail = said ? `${outcome.detail} The server said: ${said}` : outcome.detail;
  yield* recordTry(settings, id, outcome.kind !== "failed", detail);
  if (outcome.kind === "taken") return null;
  // A call that was cancelled while it was being sent has still been sent, so its effects must run.
  if (outcome.kind === "sent") yield* execute(UNDO_CANCEL, [instant(settings.engine.clock()), id]);
  if (outcome.kind === "skipped") return yield* close(id, "send", "skipped");
  if (outcome.kind === "sent" && queue.afterSuccess.length === 0) return yield* close(id, "send", "done");
  const stored = yield* firstRow(`SELECT tries FROM _call ${AT_STAGE}`, [id, "send"]);
  if (!stored) return null;
  if (outcome.kind === "sent") {
    const answered = "UPDATE _call SET stage = 'then', tries = 0, content = NULL, response = ? WHERE id = ?";
    yield* execute(answered, [JSON.stringify(outcome.response), id]);
    return "then";
  }
  yield* execute("UPDATE _call SET content = ? WHERE id = ?", [
    outcome.rest ? JSON.stringify(outcome.rest) : content,
    id,
  ]);
  // A partial success resets the count of tries, or a long list of recipients would use them up.
  const failures = outcome.rest ? 1 : Number(stored[0]) + 1;
  if (!outcome.final && failures < settings.engine.model.limits.callTries) {
    return yield* postpone(settings, id, failures, outcome.waitMs);
  }
  if (queue.afterFailure.length === 0) return yield* close(id, "send", "failed");
  yield* execute("UPDATE _call SET stage = 'failing', tries = 0 WHERE id = ?", [id]);
  return "failing";
}

async function runEffectsOf(
  settings: Settings,
  queue: Queue,
  { id, barred }: ClaimedCall,
  stage: Stage,
): Promise<void> {
  const { engine } = settings;
  try {
    await engine.systemWrite("call", function* (transaction) {
      const stored = yield* firstRow(`SELECT entity, record, response FROM _call ${AT_STAGE}`, [id, stage]);
      if (!stored) return;
      const [entity, record, response] = stored as readonly (string | null)[];
      const subject = entity && record ? { entity, id: record } : null;
      const effects = stage === "then" ? queue.afterSuccess : queue.afterFailure;
      const write = runAfterCall(transaction, effects, subject, JSON.parse(response ?? "null") as Json);
      yield* withoutMailTo(transaction, barred, write);
      yield* close(id, stage, stage === "then" ? "done" : "failed");
    });
  } catch (error) {
    const reason = `${stage === "then" ? "Then" : "Failing"} was undone. ${reasonFor(settings, error)}`;
    logLine(settings, `${queue.label} (call ${id}): ${reason}`);
    await engine.database.write(function* () {
      yield* recordTry(settings, id, false, reason);
      const stored = yield* firstRow(`SELECT tries FROM _call ${AT_STAGE}`, [id, stage]);
      if (stored) yield* postpone(settings, id, Number(stored[0]) + 1);
    });
  }
}

function* postpone({ engine }: Settings, id: string, failures: number, leastMs = 0): Work<null> {
  const dueAt = instant(engine.clock() + Math.max(waitAfter(failures), leastMs));
  yield* execute("UPDATE _call SET status = 'retrying', tries = ?, due_at = ? WHERE id = ?", [
    BigInt(failures),
    dueAt,
    id,
  ]);
  return null;
}

/** A failed call keeps its content, for Admin to retry. A mail that has bounced meanwhile fails whatever else came of it. */
function* close(id: string, stage: Stage, status: "done" | "skipped" | "failed"): Work<null> {
  const forget = status === "failed" ? "" : ", content = NULL, not_to = NULL";
  const hasBounced = "EXISTS (SELECT 1 FROM _mail WHERE call_id = _call.id AND bounced = 1)";
  yield* execute(
    `UPDATE _call SET status = CASE WHEN ${hasBounced} THEN 'failed' ELSE ? END,
      stage = 'send', due_at = NULL, response = NULL${forget} ${AT_STAGE}`,
    [status, id, stage],
  );
  return null;
}
