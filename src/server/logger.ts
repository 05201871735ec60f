import { createRequire } from "node:module";
import type Pino from "pino";

export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

/** Never a query string, a body or a secret. */
export interface LogFields {
  readonly requestId?: string;
  readonly method?: string;
  readonly route?: string;
  readonly status?: number;
  readonly durationMs?: number;
  readonly userId?: string;
  /** How many entries like this one were left out since the last. */
  readonly suppressed?: number;
  readonly error?: string;
}

export interface Logger {
  takes(level: LogLevel): boolean;
  write(level: LogLevel, message: string, fields?: LogFields): void;
}

/** Routine entries wait in a buffer until it has this many bytes, or for this long, to save system calls. */
const FLUSH_AT_BYTES = 4096;
const FLUSH_EVERY_MS = 100;

/** If nobody reads the log, entries past this are dropped rather than kept in memory. */
const MAX_UNREAD_BYTES = 16 * 2 ** 20;

/** How long an exiting process waits for a reader of its log that takes nothing. */
const EXIT_WAIT_MS = 3000;

function isAtLeast(level: LogLevel, least: LogLevel): boolean {
  return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(least);
}

/** Hands each entry over as text for a person to read. */
export function textLogger(log: (entry: string) => void, least: LogLevel = "warn"): Logger {
  return {
    takes: (level) => isAtLeast(level, least),
    write(level, message, { error, ...fields } = {}) {
      if (!isAtLeast(level, least)) return;
      const pairs = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}=${value}` : []));
      log([new Date().toISOString(), level, message, ...pairs].join(" ") + (error ? `\n${error}` : ""));
    },
  };
}

/**
 * Buffered, but written synchronously: an asynchronous write that is under way at a crash would be lost.
 * While the pipe is full, entries stay in the buffer, so a slow reader does not hold up requests.
 */
function bufferedStandardError(pino: typeof Pino): ReturnType<typeof Pino.destination> {
  let waitUntil = 0;
  const destination = pino.destination({
    fd: process.stderr.fd,
    sync: true,
    minLength: FLUSH_AT_BYTES,
    maxLength: MAX_UNREAD_BYTES,
    periodicFlush: FLUSH_EVERY_MS,
    retryEAGAIN: () => Date.now() < waitUntil,
  });
  // A full pipe is an error here, and so is a reader that has gone away. Neither must stop the app.
  destination.on("error", () => undefined);
  // Node also emits this after an uncaught error. Not `flushSync`, which would retry a broken pipe for ever.
  process.once("exit", () => {
    waitUntil = Date.now() + EXIT_WAIT_MS;
    destination.on("write", (bytes: number) => {
      if (bytes > 0) waitUntil = Date.now() + EXIT_WAIT_MS;
    });
    destination.end();
  });
  return destination;
}

/** Printing an instant is slow, and under load many entries share one. */
function cachedPerMillisecond(print: () => string): () => string {
  let last = { at: 0, text: "" };
  return () => {
    if (Date.now() !== last.at) last = { at: Date.now(), text: print() };
    return last.text;
  };
}

function jsonLogger(least: LogLevel): Logger {
  // Every command imports this file for its levels, and only a server should pay for loading pino.
  const pino = createRequire(import.meta.url)("pino") as typeof Pino;
  const lines: string[] = [];
  // The destination measures all that it holds at each write, so it is given the lines of one turn together.
  function handOver(): void {
    if (lines.length > 0) destination.write(lines.splice(0).join(""));
  }
  process.once("exit", handOver);
  const destination = bufferedStandardError(pino);
  const logger = pino(
    {
      level: least,
      base: null,
      messageKey: "message",
      timestamp: cachedPerMillisecond(pino.stdTimeFunctions.isoTime),
      formatters: { level: (level) => ({ level }) },
    },
    {
      write(line) {
        if (lines.push(line) === 1) setImmediate(handOver);
      },
    },
  );
  return {
    takes: (level) => logger.isLevelEnabled(level),
    write(level, message, fields = {}) {
      logger[level](fields, message);
      if (!isAtLeast(level, "warn")) return;
      handOver();
      destination.flush();
    },
  };
}

/** JSON lines, or text for a terminal. */
export function standardErrorLogger(least: LogLevel): Logger {
  // The log's reader may go away, and the app must not go with it.
  process.stderr.on("error", () => undefined);
  return process.stderr.isTTY ? textLogger((entry) => console.error(entry), least) : jsonLogger(least);
}
