import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { type Request, type Row, Unavailable, type Work } from "../database.ts";
import { runInSlices } from "../run.ts";
import { type Connection, TooLong } from "./connection.ts";
import type { ThreadedConnection } from "./threaded-connection.ts";
import { commit, LOCK_POLL_MS, LOCK_WAIT_MS } from "./write-lock.ts";

/** Bounds how long one group holds up reads. */
const MAX_GROUP = 256;

/** How many turns of the event loop a group may spend gathering. */
const MOST_TURNS = 8;

/** Past this many statements that store something, the commit alone would hold up the main thread. */
const LONG_STATEMENTS = 2000;

interface Waiting {
  readonly work: () => Work<unknown>;
  readonly keep: boolean;
  /** When it gives up waiting for the write lock, in `performance.now()` terms. */
  readonly deadline: number;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
  isLong: boolean;
}

type Answer = () => void;

/**
 * Runs the writes that arrive together in one transaction, so that they share one sync to disk. None is answered before
 * the commit, since even a refusal may depend on an earlier write of the group. A write runs in time slices, and one that
 * proves long is undone and started again alone, with its statements on a thread.
 */
export class GroupCommit {
  readonly #connection: Connection;
  readonly #thread: ThreadedConnection;
  readonly #waiting: Waiting[] = [];

  constructor(connection: Connection, thread: ThreadedConnection) {
    this.#connection = connection;
    this.#thread = thread;
  }

  add<Result>(work: () => Work<Result>, keep: boolean): Promise<Result> {
    return new Promise((resolve, reject) => {
      const deadline = performance.now() + LOCK_WAIT_MS;
      const waiting = { work, keep, deadline, resolve: resolve as Waiting["resolve"], reject, isLong: false };
      if (this.#waiting.push(waiting) === 1) void this.#gather();
    });
  }

  /** Resolves once the writes that are waiting have been answered. */
  async drain(): Promise<void> {
    while (this.#waiting.length > 0) await delay(LOCK_POLL_MS);
  }

  /** While the group grows, more are on their way. A request takes two turns to become a write, so one quiet turn tells nothing. */
  async #gather(): Promise<void> {
    for (let turn = 0, quiet = 0; turn < MOST_TURNS && quiet < 2; turn++) {
      const size = this.#waiting.length;
      await nextTurn();
      quiet = this.#waiting.length > size ? 0 : quiet + 1;
    }
    await this.#commitNext();
  }

  readonly #commitNext = async (): Promise<void> => {
    const group = this.#nextGroup();
    const left = await (group[0]?.isLong ? this.#commitLong(group[0]) : this.#commit(group));
    if (left) this.#waiting.splice(0, group.length, ...left);
    else this.#refuseOverdue();
    if (this.#waiting.length === 0) return;
    if (left) void this.#gather();
    else setTimeout(this.#commitNext, LOCK_POLL_MS);
  };

  #nextGroup(): Waiting[] {
    const group = this.#waiting.slice(0, MAX_GROUP);
    const long = group.findIndex(({ isLong }) => isLong);
    return long < 0 ? group : group.slice(0, Math.max(long, 1));
  }

  #refuseOverdue(): void {
    const now = performance.now();
    while ((this.#waiting[0]?.deadline ?? now) < now)
      this.#waiting.shift()?.reject(new Unavailable("Another write has the database locked"));
  }

  async #commitLong({ work, keep, resolve, reject }: Waiting): Promise<Waiting[]> {
    try {
      resolve(await this.#thread.run(work(), keep));
    } catch (error) {
      reject(error);
    }
    return [];
  }

  /** Gives the writes that proved long; or null, with nothing stored, if another connection is writing. */
  async #commit(group: readonly Waiting[]): Promise<Waiting[] | null> {
    const connection = this.#connection;
    try {
      if (!connection.beginWriteAtOnce()) return null;
      let answers = group.length > 1 ? await this.#attemptAll(group) : null;
      if (!connection.inTransaction && !connection.beginWriteAtOnce()) return null;
      if (!answers) {
        answers = [];
        for (const waiting of group) if (!waiting.isLong) answers.push(await this.#attempt(waiting));
      }
      // A commit would write the pages that a dry run has dirtied and restored, and wait for the disk.
      if (group.some(({ keep, isLong }) => keep && !isLong)) commit(connection);
      else connection.command("ROLLBACK");
      for (const answer of answers) answer();
      return group.filter(({ isLong }) => isLong);
    } catch (error) {
      if (connection.inTransaction) connection.command("ROLLBACK");
      for (const { reject } of group) reject(error);
      return [];
    }
  }

  /** Without savepoints, which cost a tenth of a write. If a write fails after storing something, it undoes all and gives null. */
  async #attemptAll(group: readonly Waiting[]): Promise<Answer[] | null> {
    const connection = this.#connection;
    const answers: Answer[] = [];
    for (const waiting of group) {
      if (!waiting.keep) {
        answers.push(await this.#attempt(waiting));
        continue;
      }
      const { writeCount } = connection;
      try {
        const result = await this.#run(waiting);
        answers.push(() => waiting.resolve(result));
      } catch (error) {
        const answer = this.#failed(waiting, error);
        if (connection.writeCount !== writeCount) {
          connection.command("ROLLBACK");
          return null;
        }
        answers.push(answer);
      }
    }
    return answers;
  }

  async #attempt(waiting: Waiting): Promise<Answer> {
    const connection = this.#connection;
    connection.command("SAVEPOINT write");
    let answer: Answer;
    try {
      const result = await this.#run(waiting);
      if (!waiting.keep) connection.command("ROLLBACK TO write");
      answer = () => waiting.resolve(result);
    } catch (error) {
      answer = this.#failed(waiting, error);
      connection.command("ROLLBACK TO write");
    }
    connection.command("RELEASE write");
    return answer;
  }

  #run({ work }: Waiting): Promise<unknown> {
    const connection = this.#connection;
    const most = connection.writeCount + LONG_STATEMENTS;
    return runInSlices(work(), (request: Request): readonly Row[] => {
      if (connection.writeCount > most) throw new TooLong();
      return connection.queryBriefly(request);
    });
  }

  #failed(waiting: Waiting, error: unknown): Answer {
    // A full disk, for one, makes SQLite undo the whole transaction.
    if (!this.#connection.inTransaction) throw error;
    waiting.isLong = error instanceof TooLong;
    return waiting.isLong ? () => {} : () => waiting.reject(error);
  }
}
