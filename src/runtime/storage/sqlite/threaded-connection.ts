import { once } from "node:events";
import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import {
  type Request,
  type Row,
  type Step,
  TooComplex,
  TooSlow,
  Unavailable,
  Uncertain,
  type Work,
} from "../database.ts";
import { concatInSlices, isLargeBytes } from "../large-bytes.ts";
import { Pipeline } from "../pipeline.ts";
import { runInSlices } from "../run.ts";
import type { ThreadMessage, ThreadOptions, ThreadReply } from "./connection-thread.ts";

const FAILURES = {
  slow: TooSlow,
  complex: TooComplex,
  uncertain: Uncertain,
  unavailable: Unavailable,
  other: Error,
};

/** A thread takes about 10 MB, and 50 ms to start. */
const IDLE_MS = 60_000;

/** A connection on a thread of its own, which runs only while it is in use. The work itself stays on the main thread. */
export class ThreadedConnection {
  readonly #options: ThreadOptions;
  #thread: Worker | null = null;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(options: ThreadOptions) {
    this.#options = options;
  }

  /** Runs the work in one transaction, which is committed if `keep`. One at a time. */
  run<Result>(work: Work<Result>, keep: boolean, deadline: number = Infinity): Promise<Result> {
    return this.hold((step) => step(work), keep, deadline);
  }

  /** The same for work that comes in steps. Statements whose rows are not wanted run while the work goes on. */
  async hold<Result>(
    use: (step: Step) => Promise<Result>,
    keep: boolean,
    deadline: number = Infinity,
  ): Promise<Result> {
    clearTimeout(this.#idleTimer);
    const thread = this.#thread ?? this.#start();
    const pipeline = new Pipeline((requests) => send(thread, requests, deadline));
    thread.ref();
    try {
      const result = await use((work) => runInSlices(work, pipeline.query)).finally(pipeline.settle);
      await pipeline.flush();
      if (keep) await ask(thread, "commit");
      return result;
    } finally {
      // To end the thread ends its transaction too.
      if (this.#thread === thread) await ask(thread, "rollback").catch(() => this.close());
      thread.unref();
      this.#idleTimer = setTimeout(() => this.close(), IDLE_MS).unref();
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#idleTimer);
    const thread = this.#thread;
    this.#thread = null;
    await thread?.terminate();
  }

  #start(): Worker {
    // A thread runs built JavaScript, even when this module is run from its source.
    const script = createRequire(import.meta.url).resolve("#connection-thread");
    const thread = new Worker(script, { workerData: this.#options, execArgv: [] });
    thread.once("error", () => {
      if (this.#thread === thread) this.#thread = null;
    });
    this.#thread = thread;
    return thread;
  }
}

/** Large values are handed over as copies, because the work may be run again. */
async function send(thread: Worker, batch: readonly Request[], deadline: number): Promise<readonly Row[]> {
  const requests = [...batch];
  const buffers: ArrayBuffer[] = [];
  for (const [index, request] of batch.entries()) {
    if (!request.parameters.some(isLargeBytes)) continue;
    const parameters = await Promise.all(
      request.parameters.map((value) => (isLargeBytes(value) ? concatInSlices([value]) : value)),
    );
    requests[index] = { ...request, parameters };
    buffers.push(...parameters.filter(isLargeBytes).map(({ buffer }) => buffer));
  }
  return ask(thread, { requests, deadline }, buffers);
}

async function ask(
  thread: Worker,
  message: ThreadMessage,
  transferred: ArrayBuffer[] = [],
): Promise<readonly Row[]> {
  const found: Row[] = [];
  for (let next = message; ; next = "more") {
    thread.postMessage(next, transferred.splice(0));
    const [reply] = (await once(thread, "message")) as [ThreadReply];
    // A port goes on delivering for as long as replies are there, which would keep other requests out.
    await nextTurn();
    if ("failure" in reply) throw new FAILURES[reply.failure](reply.message);
    found.push(...reply.rows);
    if (!reply.more) return found;
  }
}
