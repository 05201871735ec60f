import { setImmediate as nextTurn } from "node:timers/promises";
import type { Work } from "../database.ts";
import { type Connection, TooLong } from "./connection.ts";
import type { Readers } from "./readers.ts";

/** How long one group may hold up the process; the rest go in the next. */
const GROUP_MS = 10;

/** A read is long once it has taken this time, and this many statements, which a mere pause of the process does not. */
const LONG = { milliseconds: 1, statements: 200 };

/** The work between two checkpoints takes about as long as this many short statements. */
const CHECKPOINT_WEIGHT = 20;

/** A statement with a deadline this near is a try at a quick read, and its caller decides where to go on. */
const NEAR_DEADLINE_MS = 50;

interface Waiting {
  readonly work: () => Work<unknown>;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Runs the reads that arrive together in one transaction, which spares each its own file locks. The snapshot is taken after the
 * last of them was asked for, so none is stale. One that proves long is started again on a reader thread.
 */
export class GroupRead {
  readonly #freeConnection: () => Connection;
  readonly #readers: Readers;
  readonly #waiting: Waiting[] = [];

  constructor(freeConnection: () => Connection, readers: Readers) {
    this.#freeConnection = freeConnection;
    this.#readers = readers;
  }

  add<Result>(work: () => Work<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const waiting = { work, resolve: resolve as Waiting["resolve"], reject };
      if (this.#waiting.push(waiting) === 1) setImmediate(this.#runNext);
    });
  }

  /** Resolves once the reads that are waiting have been answered, or handed on. */
  async drain(): Promise<void> {
    while (this.#waiting.length > 0) await nextTurn();
  }

  readonly #runNext = (): void => {
    const until = performance.now() + GROUP_MS;
    let connection: Connection | undefined;
    let done = 0;
    for (const { work, resolve, reject } of this.#waiting.slice()) {
      try {
        connection ??= this.#freeConnection();
        // Some errors end the transaction.
        if (!connection.inTransaction) connection.command("BEGIN");
        resolve(runBriefly(connection, work()));
      } catch (error) {
        if (error instanceof TooLong) resolve(this.#readers.run(Infinity, work));
        else reject(error);
      }
      done++;
      if (performance.now() > until) break;
    }
    this.#waiting.splice(0, done);
    if (this.#waiting.length > 0) setImmediate(this.#runNext);
    if (connection?.inTransaction) connection.command("ROLLBACK");
  };
}

function runBriefly<Result>(connection: Connection, work: Work<Result>): Result {
  const until = performance.now() + LONG.milliseconds;
  let step = work.next();
  for (let statements = 0; !step.done; ) {
    if (statements > LONG.statements && performance.now() > until) throw new TooLong();
    const request = step.value;
    statements += request.skipped ? CHECKPOINT_WEIGHT : 1;
    const isTry = request.milliseconds !== undefined && request.milliseconds <= NEAR_DEADLINE_MS;
    step = work.next(isTry ? connection.query(request) : connection.queryBriefly(request));
  }
  return step.value;
}
