import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { TooComplex, TooSlow, Unavailable, type Work } from "../database.ts";
import { runInSlices } from "../run.ts";
import type { ReaderMessage, ReaderReply } from "./reader-thread.ts";

const MAX_THREADS = 4;

/** Past this many reads waiting for a thread, more are refused rather than left to wait. */
const MAX_WAITING = 1000;

const FAILURES = { slow: TooSlow, complex: TooComplex, unavailable: Unavailable, other: Error };

/** Threads for reads that may be slow, each with its own connection. They start when needed. */
export class Readers {
  readonly #path: string;
  readonly #all = new Set<Worker>();
  readonly #idle: Worker[] = [];
  readonly #waiting: ((thread: Worker) => void)[] = [];

  constructor(path: string) {
    this.#path = path;
  }

  async run<Result>(milliseconds: number, work: Work<Result>): Promise<Result> {
    const thread = await this.#take();
    const deadline = Date.now() + milliseconds;
    thread.ref();
    try {
      return await runInSlices(work, async (request) => {
        thread.postMessage({ request, deadline } satisfies ReaderMessage);
        const [reply] = (await once(thread, "message")) as [ReaderReply];
        if ("failure" in reply) throw new FAILURES[reply.failure](reply.message);
        return reply.rows;
      });
    } finally {
      this.#giveBack(thread);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#all].map((thread) => thread.terminate()));
  }

  #take(): Worker | Promise<Worker> {
    const idle = this.#idle.pop();
    if (idle) return idle;
    if (this.#all.size < MAX_THREADS) return this.#start();
    if (this.#waiting.length >= MAX_WAITING) throw new Unavailable("Too many reads are waiting");
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #start(): Worker {
    // A thread runs built JavaScript, even when this module is run from its source.
    const script = createRequire(import.meta.url).resolve("#reader-thread");
    const thread = new Worker(script, { workerData: this.#path, execArgv: [] });
    this.#all.add(thread);
    thread.once("error", () => this.#all.delete(thread));
    return thread;
  }

  #giveBack(thread: Worker): void {
    const alive = this.#all.has(thread);
    if (alive) {
      thread.postMessage("end" satisfies ReaderMessage);
      thread.unref();
    }
    const next = this.#waiting.shift();
    if (next) next(alive ? thread : this.#start());
    else if (alive) this.#idle.push(thread);
  }
}
