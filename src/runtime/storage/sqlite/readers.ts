import { Unavailable, type Work } from "../database.ts";
import { ThreadedConnection } from "./threaded-connection.ts";

const MAX_THREADS = 4;

/** Past this many reads waiting for a thread, more are refused rather than left to wait. */
const MAX_WAITING = 1000;

/** Threads for reads that may be slow, each with its own connection. They start when needed. */
export class Readers {
  readonly #all: readonly ThreadedConnection[];
  readonly #idle: ThreadedConnection[];
  readonly #waiting: ((reader: ThreadedConnection) => void)[] = [];
  readonly #running = new Set<Promise<unknown>>();

  constructor(path: string) {
    this.#all = Array.from({ length: MAX_THREADS }, () => new ThreadedConnection({ path, readonly: true }));
    this.#idle = [...this.#all];
  }

  run<Result>(milliseconds: number, work: () => Work<Result>): Promise<Result> {
    const done = this.#runInTurn(milliseconds, work).finally(() => this.#running.delete(done));
    this.#running.add(done);
    return done;
  }

  /** Lets the reads that are under way finish. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#running);
    await Promise.all(this.#all.map((reader) => reader.close()));
  }

  async #runInTurn<Result>(milliseconds: number, work: () => Work<Result>): Promise<Result> {
    const reader = await this.#take();
    try {
      return await reader.run(work(), false, Date.now() + milliseconds);
    } finally {
      const next = this.#waiting.shift();
      if (next) next(reader);
      else this.#idle.push(reader);
    }
  }

  #take(): ThreadedConnection | Promise<ThreadedConnection> {
    const idle = this.#idle.pop();
    if (idle) return idle;
    if (this.#waiting.length >= MAX_WAITING) throw new Unavailable("Too many reads are waiting");
    return new Promise((resolve) => this.#waiting.push(resolve));
  }
}
