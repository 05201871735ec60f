import { Unavailable, Uncertain, type Work } from "../database.ts";
import type { Connection } from "./connection.ts";

/** Bounds how long one group holds up reads. */
const MAX_GROUP = 256;

interface Waiting {
  readonly work: () => Work<unknown>;
  readonly keep: boolean;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Runs the writes that arrive together in one transaction, a savepoint each, so that they share one
 * sync to disk. None is answered before the commit: even a refusal may rest on an earlier write.
 */
export class GroupCommit {
  readonly #connection: Connection;
  readonly #waiting: Waiting[] = [];

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  add<Result>(work: () => Work<Result>, keep: boolean): Promise<Result> {
    return new Promise((resolve, reject) => {
      const first = this.#waiting.push({ work, keep, resolve: resolve as Waiting["resolve"], reject }) === 1;
      if (first) setImmediate(this.#commitNext);
    });
  }

  drain(): void {
    while (this.#waiting.length > 0) this.#commit(this.#waiting.splice(0, MAX_GROUP));
  }

  readonly #commitNext = (): void => {
    if (this.#waiting.length > 0) this.#commit(this.#waiting.splice(0, MAX_GROUP));
    if (this.#waiting.length > 0) setImmediate(this.#commitNext);
  };

  #commit(group: readonly Waiting[]): void {
    const connection = this.#connection;
    try {
      connection.command("BEGIN IMMEDIATE");
      const answers = group.map((waiting) => this.#attempt(waiting));
      commit(connection);
      for (const answer of answers) answer();
    } catch (error) {
      if (connection.inTransaction) connection.command("ROLLBACK");
      for (const { reject } of group) reject(error);
    }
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

/** If only the sync fails, the write is in the log and may be there after a crash. */
function commit(connection: Connection): void {
  try {
    connection.command("COMMIT");
  } catch (error) {
    const isSync =
      error instanceof Unavailable && (error.cause as { code?: string }).code === "SQLITE_IOERR_FSYNC";
    throw isSync ? new Uncertain(error.message, { cause: error.cause }) : error;
  }
}
