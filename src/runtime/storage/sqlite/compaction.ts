import { once } from "node:events";
import { createRequire } from "node:module";
import { setTimeout as delay } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../common/values/duration.ts";
import type { Connection } from "./connection.ts";
import { purgeSearchIndex } from "./search-index.ts";

// What is deleted stays in SQLite's file: in free pages, in the log, as tombstones of the search index, and in the gaps of
// pages that were rebalanced, which even `secure_delete` leaves. So after an erasure the file is written anew.

/** The mark changes with each erasure. */
export const NOTE_ERASURE = `INSERT INTO _ninefold VALUES ('erased', hex(randomblob(8)))
  ON CONFLICT (key) DO UPDATE SET value = excluded.value`;

const MB = 1024 * 1024;

/** A file up to this size is rewritten after every erasure. */
const SMALL_BYTES = 16 * MB;

/** One up to this size is rewritten on the main thread, in less time than another takes to start. */
const TINY_BYTES = MB;

/** How often, and how far apart, the log is tried while a reader is still using it. */
const LOG_TRIES = 20;
const LOG_POLL_MS = 10;

/** False if another connection was writing. */
export function rewriteFile(connection: Connection, run: (sql: string) => boolean): boolean {
  const sql = "SELECT name FROM sqlite_schema WHERE name GLOB '_search__*' AND sql LIKE 'CREATE VIRTUAL%'";
  const indexes = connection.query({ sql, parameters: [] }).map(([name]) => name as string);
  return [...indexes.flatMap(purgeSearchIndex), "VACUUM"].every(run);
}

export class Compaction {
  readonly #freeConnection: () => Connection;
  readonly #path: string;
  /** The mark as it was before the last rewrite. */
  #rewrittenFor: string | null = null;
  #failure: { readonly error: Error; readonly until: number } | null = null;
  #lastRun: Promise<unknown> = Promise.resolve();
  /** Writes wait while a large file is rewritten, so the erasures that follow a rewrite share the next. */
  #restsUntil = 0;

  constructor(freeConnection: () => Connection, path: string) {
    this.#freeConnection = freeConnection;
    this.#path = path;
  }

  get #connection(): Connection {
    return this.#freeConnection();
  }

  /** Does what is due and can be done now. The mark stays until all is done, so a crash only puts the work off. */
  run(): Promise<void> {
    const done = this.#lastRun.then(() => this.#runOnce());
    this.#lastRun = done.catch(() => undefined);
    return done;
  }

  async #runOnce(): Promise<void> {
    const mark = this.#mark();
    if (mark === null) return;
    if (this.#failure && Date.now() < this.#failure.until) throw this.#failure.error;
    if (mark !== this.#rewrittenFor && !(await this.#rewrite())) return;
    this.#rewrittenFor = mark;
    for (let tries = 1; !this.#connection.truncateLog(); tries++) {
      if (tries === LOG_TRIES) return;
      await delay(LOG_POLL_MS);
    }
    if (this.#connection.withoutWaiting(`DELETE FROM _ninefold WHERE key = 'erased' AND value = '${mark}'`))
      this.#rewrittenFor = null;
  }

  #mark(): string | null {
    const sql = "SELECT value FROM _ninefold WHERE key = 'erased'";
    return (this.#connection.query({ sql, parameters: [] })[0]?.[0] as string | undefined) ?? null;
  }

  async #rewrite(): Promise<boolean> {
    const connection = this.#connection;
    const sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    const size = Number(connection.query({ sql, parameters: [] })[0]?.[0]);
    try {
      if (size <= TINY_BYTES) return rewriteFile(connection, (each) => connection.withoutWaiting(each));
      if (Date.now() < this.#restsUntil) return false;
      // A thread runs built JavaScript, even when this module is run from its source.
      const script = createRequire(import.meta.url).resolve("#compaction-thread");
      await once(new Worker(script, { workerData: this.#path, execArgv: [] }), "message");
      if (size > SMALL_BYTES) this.#restsUntil = Date.now() + Math.min((size / MB) * MINUTE_MS, DAY_MS);
      return true;
    } catch (cause) {
      // Most likely the disk is too full for a copy, and each try would fill it again.
      const error = new Error(
        `Cannot rewrite ${this.#path} without what was erased. It is tried again each hour`,
        { cause },
      );
      this.#failure = { error, until: Date.now() + HOUR_MS };
      throw error;
    }
  }
}
