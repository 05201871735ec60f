import { hash } from "node:crypto";
import {
  type Contention,
  type Request,
  type Row,
  type Step,
  Unavailable,
  Uncertain,
  type Work,
} from "../database.ts";
import { Conflict } from "./errors.ts";
import type { Command, Session } from "./session.ts";

// SERIALIZABLE isolation is what makes writes correct. The advisory locks only reduce retries: they are
// taken before the snapshot, so a write that waits for one then sees what its holder committed.

/** Every write holds this lock shared. One that holds it exclusively can conflict with no other. */
const WRITE_LOCK = lockNumber("every write");

const SHARED_TRIES = 2;

/** Under the exclusive lock, only a writer outside Ninefold can still cause a conflict. */
const MAX_TRIES = 5;

const LOCK_EXCLUSIVE = `SELECT pg_advisory_lock(${WRITE_LOCK})`;
const UNLOCK = "SELECT pg_advisory_unlock_all()";
const COMMIT = ["COMMIT", UNLOCK];

/** A scan locks its whole table, and so clashes with every write to it. The planner would choose one for a queue, which is often nearly empty. */
const BY_INDEX = "SET LOCAL enable_seqscan = off";

function lockNumber(name: string): bigint {
  return hash("sha256", `ninefold ${name}`, "buffer").readBigInt64BE() / 2n;
}

/** Every write takes its locks in the same order, which rules out deadlock. */
function lockCommand(locks: readonly string[]): Command {
  const sql = `SELECT ${"pg_advisory_lock(?), ".repeat(locks.length)}pg_advisory_lock_shared(${WRITE_LOCK})`;
  return { sql, parameters: locks.toSorted().map(lockNumber) };
}

export async function write<Result>(
  session: Session,
  work: () => Work<Result>,
  { locks = [], alone = false }: Contention,
  keep: boolean,
  onConflict: () => void,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    const locking = alone || tries > SHARED_TRIES ? LOCK_EXCLUSIVE : lockCommand(locks);
    try {
      const steps = work();
      session.enqueue("BEGIN", locking, "COMMIT", "BEGIN ISOLATION LEVEL SERIALIZABLE");
      if (!alone) session.enqueue(BY_INDEX);
      if (keep) return await runAndCommit(session, steps);
      const result = await session.run(steps);
      await session.end("ROLLBACK", UNLOCK);
      return result;
    } catch (error) {
      await session.end("ROLLBACK", UNLOCK);
      if (!(error instanceof Conflict)) throw error;
      onConflict();
      if (tries === MAX_TRIES || session.broken) throw new Unavailable(error.message, { cause: error });
    }
  }
}

/** Between its steps a held transaction waits for a file or a client, which may be slow. */
export const LONG_IDLE_TIMEOUT = "SET LOCAL idle_in_transaction_session_timeout = '10min'";

/** It runs alone, so it can do without SERIALIZABLE, which would track every row that it reads. */
export async function holdWrite<Result>(
  session: Session,
  use: (step: Step) => Promise<Result>,
  keep: boolean,
): Promise<Result> {
  try {
    await session.command("BEGIN", LOCK_EXCLUSIVE, "COMMIT", "BEGIN", LONG_IDLE_TIMEOUT);
    const result = await session.pipelined(use);
    // After a statement that failed, COMMIT would roll back and report no error.
    await session.command("SELECT 1");
    await (keep ? commit(session) : rollBackAndDiscard(session));
    return result;
  } catch (error) {
    await rollBackAndDiscard(session);
    throw error instanceof Conflict ? new Unavailable(error.message, { cause: error }) : error;
  }
}

/** A migration that is undone leaves statements prepared for columns of other types, which would fail. */
async function rollBackAndDiscard(session: Session): Promise<void> {
  await session.end("ROLLBACK", UNLOCK);
  session.broken = true;
}

async function runAndCommit<Result>(session: Session, work: Work<Result>): Promise<Result> {
  let isCommitted = false;
  const result = await session.run(work, async (last) => {
    const [found = []] = await commit(session, last);
    isCommitted = true;
    return found;
  });
  if (!isCommitted) await commit(session);
  return result;
}

/** Gives the rows of each statement that goes before it in the same round trip. */
async function commit(session: Session, ...before: Request[]): Promise<readonly (readonly Row[])[]> {
  try {
    return await session.queryEach([...before, ...COMMIT]);
  } catch (error) {
    const mayBeStored = error instanceof Unavailable && session.skipped < COMMIT.length;
    throw mayBeStored ? new Uncertain(error.message, { cause: error }) : error;
  }
}
