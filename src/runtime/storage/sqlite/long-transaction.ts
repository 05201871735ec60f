import { setImmediate, setTimeout } from "node:timers/promises";
import { type Holding, type Pace, rows, type Step, Unavailable } from "../database.ts";
import { runInSlices } from "../run.ts";
import { connect, connectToRead } from "./connect.ts";
import type { Connection } from "./connection.ts";
import { ThreadedConnection } from "./threaded-connection.ts";
import { commit, LOCK_POLL_MS, LOCK_WAIT_MS } from "./write-lock.ts";

/** The snapshot is taken at the first read. */
const FIRST_READ = "SELECT 1 FROM sqlite_schema LIMIT 1";

async function begin(connection: Connection, mode: Holding): Promise<void> {
  if (mode === "read" || mode === "shadow") {
    connection.command("BEGIN");
    connection.command(FIRST_READ);
    return;
  }
  const deadline = performance.now() + LOCK_WAIT_MS;
  while (!connection.beginWriteAtOnce()) {
    if (performance.now() > deadline) throw new Unavailable("Another write has the database locked");
    await setTimeout(LOCK_POLL_MS);
  }
}

/** Runs a long transaction on a connection of its own, which it then closes. */
export function hold<Result>(
  path: string,
  mode: Holding,
  use: (step: Step) => Promise<Result>,
  pace: Pace,
): Promise<Result> {
  // However little is written to it, a shadow may have to copy a large table.
  if (pace === "large" || (pace === "small" && mode === "shadow")) return holdOnThread(path, mode, use);
  return holdHere(mode === "shadow" ? connectToRead(path) : connect(path), mode, use, pace);
}

async function holdOnThread<Result>(
  path: string,
  mode: Holding,
  use: (step: Step) => Promise<Result>,
): Promise<Result> {
  const connection = new ThreadedConnection({ path, readonly: mode === "read" || mode === "shadow" });
  try {
    return await connection.hold(async (step) => {
      await step(rows(FIRST_READ));
      return use(step);
    }, mode === "write");
  } finally {
    await connection.close();
  }
}

async function holdHere<Result>(
  connection: Connection,
  mode: Holding,
  use: (step: Step) => Promise<Result>,
  pace: Pace,
): Promise<Result> {
  try {
    await begin(connection, mode);
    const result = await use(async (work) => {
      // Lets the requests that have come meanwhile be answered.
      await setImmediate();
      // A full disk, for one, makes SQLite undo the transaction; later steps must not run outside it.
      if (!connection.inTransaction) throw new Unavailable("The transaction has ended");
      return pace === "alone"
        ? connection.run(work)
        : runInSlices(work, (request) => connection.query(request));
    });
    if (mode === "write") commit(connection);
    return result;
  } finally {
    connection.close();
  }
}
