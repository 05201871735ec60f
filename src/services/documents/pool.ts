import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { Problem } from "../../runtime/engine/index.ts";
import type { Reply, Request } from "./thread.ts";

/** The second starts only while the first is busy, so that one long document holds up no short one. */
const MAX_THREADS = 2;
const MAX_WAITING = 200;
const MAX_SECONDS = 30;

/** A thread that has had no work for this long ends, and gives back its memory. */
const IDLE_MS = 5 * 60_000;

const idle = new Map<Worker, NodeJS.Timeout>();
const waiting: (() => void)[] = [];
let busy = 0;

function takeThread(): Worker {
  for (const [thread, timer] of idle) {
    clearTimeout(timer);
    idle.delete(thread);
    return thread;
  }
  // A thread runs built JavaScript, even when this module is run from its source.
  const script = createRequire(import.meta.url).resolve("#document-thread");
  const thread = new Worker(script, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: 1024 } });
  // Whoever waits for its reply hears of an error. Without a listener, a later one would end the process.
  return thread.on("error", () => idle.delete(thread));
}

function release(thread: Worker): void {
  const timer = setTimeout(() => {
    idle.delete(thread);
    void thread.terminate();
  }, IDLE_MS);
  idle.set(thread, timer.unref());
  thread.unref();
}

async function ask(request: Request): Promise<Reply> {
  const thread = takeThread();
  const signal = AbortSignal.timeout(MAX_SECONDS * 1000);
  try {
    thread.ref();
    thread.postMessage(request);
    const [reply] = await once(thread, "message", { signal });
    release(thread);
    return reply as Reply;
  } catch (error) {
    void thread.terminate();
    throw signal.aborted ? Problem.of("TOO_LARGE", (t) => t.document.tooSlow(MAX_SECONDS)) : error;
  }
}

/** Runs the request on one of the process's threads for documents, in turn. */
export async function inThread(request: Request): Promise<Reply> {
  if (busy < MAX_THREADS) busy++;
  else if (waiting.length < MAX_WAITING) await new Promise<void>((start) => waiting.push(start));
  else throw Problem.of("BUSY", (t) => t.document.busy);
  try {
    return await ask(request);
  } finally {
    const next = waiting.shift();
    if (next) next();
    else busy--;
  }
}
