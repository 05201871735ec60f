import { parentPort, workerData } from "node:worker_threads";
import { type Request, type Row, TooComplex, TooSlow, Unavailable, Uncertain } from "../database.ts";
import { isLargeBytes } from "../large-bytes.ts";
import { connect, connectToRead } from "./connect.ts";
import { commit, LOCK_WAIT_MS } from "./write-lock.ts";

export interface ThreadOptions {
  readonly path: string;
  readonly readonly: boolean;
}

/** The first requests open a transaction. `more` asks for the next rows of the last one. */
export type ThreadMessage =
  { readonly requests: readonly Request[]; readonly deadline: number } | "more" | "commit" | "rollback";

export type ThreadFailure = "slow" | "complex" | "uncertain" | "unavailable" | "other";

export type ThreadReply =
  | { readonly rows: readonly Row[]; readonly more: boolean }
  | { readonly failure: ThreadFailure; readonly message: string };

/** The main thread unpacks a reply in one go. */
const ROWS_PER_REPLY = 250;

const { path, readonly } = workerData as ThreadOptions;
const connection = readonly ? connectToRead(path) : connect(path);
// Unlike the main thread, this one can afford to wait for the write lock.
connection.command(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}`);
// What it adds to the log would otherwise be copied by some later commit on the main thread.
if (!readonly) connection.command("PRAGMA wal_autocheckpoint = 1000");

let found: readonly Row[] = [];
let sent = 0;

function carryOut(message: Exclude<ThreadMessage, "more" | "rollback">): void {
  found = [];
  sent = 0;
  if (message === "commit") {
    if (connection.inTransaction) commit(connection);
    return;
  }
  connection.deadline = message.deadline;
  if (!connection.inTransaction) connection.command(readonly ? "BEGIN" : "BEGIN IMMEDIATE");
  for (const request of message.requests) found = connection.query(request);
}

function nextRows(): ThreadReply {
  const rows = found.slice(sent, sent + ROWS_PER_REPLY);
  sent += rows.length;
  const more = sent < found.length;
  if (!more) found = [];
  return { rows, more };
}

function failureOf(error: unknown): ThreadFailure {
  if (error instanceof TooSlow) return "slow";
  if (error instanceof TooComplex) return "complex";
  if (error instanceof Uncertain) return "uncertain";
  return error instanceof Unavailable ? "unavailable" : "other";
}

parentPort?.on("message", (message: ThreadMessage) => {
  let reply: ThreadReply;
  try {
    if (message === "rollback") {
      if (connection.inTransaction) connection.command("ROLLBACK");
    } else if (message !== "more") carryOut(message);
    reply = nextRows();
  } catch (error) {
    reply = { failure: failureOf(error), message: (error as Error).message };
  }
  const large = "rows" in reply ? reply.rows.flat().filter(isLargeBytes) : [];
  parentPort?.postMessage(
    reply,
    large.map(({ buffer }) => buffer),
  );
});
