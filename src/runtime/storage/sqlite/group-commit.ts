import { setTimeout as delay } from "node:timers/promises";
import { Unavailable, type Work } from "../database.ts";
import type { Connection } from "./connection.ts";
import { commit, LOCK_POLL_MS, LOCK_WAIT_MS } from "./write-lock.ts";

/** Bounds how long one group holds up reads. */
const MAX_GROUP = 256;

/** How many turns of the event loop a group may spend gathering. */
const MOST_TURNS = 4;

interface Waiting {
  readonly work: () => Work<unknown>;
  readonly keep: boolean;
  /** When it gives up waiting for the write lock, in `performance.now()` terms. */
  readonly deadline: number;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Runs the writes that arrive together in one transaction, so that they share one sync to disk.
 * None is answered before the commit, since even a refusal may depend on an earlier write of the group.
 */
export class GroupCommit {
  readonly #connection: Connection;
  readonly #waiting: Waiting[] = [];

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  add<Result>(work: () => Work<Result>, keep: boolean): Promise<Result> {
    return new Promise((resolve, reject) => {
      const deadline = performance.now() + LOCK_WAIT_MS;
      const waiting = { work, keep, deadline, resolve: resolve as Waiting["resolve"], reject };
      if (this.#waiting.push(waiting) === 1) setImmediate(this.#gather, 0, MOST_TURNS);
    });
  }

  /** Resolves once the writes that are waiting have been answered. */
  async drain(): Promise<void> {
    while (this.#waiting.length > 0) await delay(LOCK_POLL_MS);
  }

  /** A request takes a few turns to become a write, so while the group grows, more are on their way. */
  readonly #gather = (sizeBefore: number, turnsLeft: number): void => {
    const size = this.#waiting.length;
    if (size > sizeBefore && turnsLeft > 0) setImmediate(this.#gather, size, turnsLeft - 1);
    else this.#commitNext();
  };

  readonly #commitNext = (): void => {
    const size = Math.min(this.#waiting.length, MAX_GROUP);
    const hadLock = this.#commit(this.#waiting.slice(0, size));
    if (hadLock) this.#waiting.splice(0, size);
    else this.#refuseOverdue();
    if (this.#waiting.length === 0) return;
    if (hadLock) setImmediate(this.#commitNext);
    else setTimeout(this.#commitNext, LOCK_POLL_MS);
  };

  #refuseOverdue(): void {
    const now = performance.now();
    while ((this.#waiting[0]?.deadline ?? now) < now)
      this.#waiting.shift()?.reject(new Unavailable("Another write has the database locked"));
  }

  /** False, with nothing stored, if another connection is writing. */
  #commit(group: readonly Waiting[]): boolean {
    const connection = this.#connection;
    try {
      if (!connection.beginWriteAtOnce()) return false;
      let answers = group.length > 1 ? this.#attemptAll(group) : null;
      if (!connection.inTransaction && !connection.beginWriteAtOnce()) return false;
      answers ??= group.map((waiting) => this.#attempt(waiting));
      // A commit would write the pages that a dry run has dirtied and restored, and wait for the disk.
      if (group.some(({ keep }) => keep)) commit(connection);
      else connection.command("ROLLBACK");
      for (const answer of answers) answer();
    } catch (error) {
      if (connection.inTransaction) connection.command("ROLLBACK");
      for (const { reject } of group) reject(error);
    }
    return true;
  }

  /** Without savepoints, which cost a tenth of a write. If a write fails after storing something, it undoes all and gives null. */
  #attemptAll(group: readonly Waiting[]): (() => void)[] | null {
    const connection = this.#connection;
    const answers: (() => void)[] = [];
    for (const waiting of group) {
      if (!waiting.keep) {
        answers.push(this.#attempt(waiting));
        continue;
      }
      const { writeCount } = connection;
      try {
        const result = connection.run(waiting.work());
        answers.push(() => waiting.resolve(result));
      } catch (error) {
        if (!connection.inTransaction) throw error;
        if (connection.writeCount !== writeCount) {
          connection.command("ROLLBACK");
          return null;
        }
        answers.push(() => waiting.reject(error));
      }
    }
    return answers;
  }

  #attempt({ work, keep, resolve, reject }: Waiting): () => void {
    const connection = this.#connection;
    connection.command("SAVEPOINT write");
    let answer: () => void;
    try {
      const result = connection.run(work());
      if (!keep) connection.command("ROLLBACK TO write");
      answer = () => resolve(result);
    } catch (error) {
      // A full disk, for one, makes SQLite undo the whole transaction.
      if (!connection.inTransaction) throw error;
      connection.command("ROLLBACK TO write");
      answer = () => reject(error);
    }
    connection.command("RELEASE write");
    return answer;
  }
}
