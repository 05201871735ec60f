import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { type Reading, readMessage } from "./read.ts";

/** A message up to this size takes a few milliseconds, and needs no thread. */
const SMALL_BYTES = 32 * 1024;

const MAX_SECONDS = 60;
const MAX_HEAP_MB = 1024;

/** Then the thread ends, and gives back its memory. */
const IDLE_MS = 10_000;

let thread: Worker | null = null;
let idleTimer: NodeJS.Timeout | undefined;

/** One message is read at a time, which bounds the memory that they take. */
let latest: Promise<unknown> = Promise.resolve();

function endThread(): void {
  void thread?.terminate();
  thread = null;
}

async function readInThread(source: Uint8Array): Promise<Reading> {
  clearTimeout(idleTimer);
  try {
    thread ??= new Worker(createRequire(import.meta.url).resolve("#mail-thread"), {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    }).on("error", endThread);
    thread.ref();
    thread.postMessage(source);
    const [reading] = await once(thread, "message", { signal: AbortSignal.timeout(MAX_SECONDS * 1000) });
    thread.unref();
    idleTimer = setTimeout(endThread, IDLE_MS).unref();
    return reading as Reading;
  } catch {
    endThread();
    return readMessage(source, `It could not be read within ${MAX_SECONDS} s and ${MAX_HEAP_MB} MB.`);
  }
}

/** Reads a message without holding up requests. */
export function readInBackground(source: Uint8Array): Promise<Reading> {
  if (source.length <= SMALL_BYTES) return readMessage(source);
  const reading = latest.then(() => readInThread(source));
  latest = Promise.allSettled([reading]).then(() => {});
  return reading;
}
