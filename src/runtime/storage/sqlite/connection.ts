import Sqlite from "better-sqlite3";
import { RecentCache } from "../../../common/values/cache.ts";
import {
  NO_ROWS,
  type Request,
  type Row,
  type SqlValue,
  TooComplex,
  TooSlow,
  Unavailable,
  type Work,
} from "../database.ts";
import { LARGE_BYTES } from "../large-bytes.ts";
import { addFunctions } from "./functions.ts";
import { addSearchFunctions } from "./search-index.ts";

/** For the brief locks of opening and recovery. The write lock is polled for: see write-lock.ts. */
const BUSY_TIMEOUT_MS = 5000;
const PREPARED_STATEMENTS = 1000;

const UNAVAILABLE = /^SQLITE_(BUSY|LOCKED|FULL|IOERR)/;
const TOO_COMPLEX =
  /parser stack overflow|recursion limit|tree is too large|tables in a join|too many (SQL variables|columns|terms|references|FROM)|too big/i;

/** A statement is long once it has run for this time, and has made this many checks, which a mere pause of the process does not. */
const LONG = { milliseconds: 2, checks: 64 };

/** The work would hold up the main thread, and is to be started again on another. */
export class TooLong extends Error {}

interface Prepared {
  readonly statement: Sqlite.Statement;
  /** Whether it has one column, and gives values in place of rows, since the driver is slow to make an array. */
  readonly plucks: boolean;
}

/** One SQLite connection, which prepares each statement once. */
export class Connection {
  /** In `Date.now()` terms. A statement with a watchdog stops when it has passed. */
  deadline: number = Number.POSITIVE_INFINITY;
  /** How many statements have begun that might write. */
  writeCount = 0;

  /** Null unless a statement is to stop once it is long. */
  #progress: { checks: number; since: number } | null = null;

  readonly #sqlite: Sqlite.Database;
  readonly #statements = new RecentCache<Prepared>(PREPARED_STATEMENTS);

  constructor(path: string, options: { readonly readonly: boolean }) {
    this.#sqlite = new Sqlite(path, { ...options, timeout: BUSY_TIMEOUT_MS });
    this.#sqlite.defaultSafeIntegers(true);
    addFunctions(this.#sqlite);
    addSearchFunctions(this.#sqlite);
    // better-sqlite3 cannot interrupt a statement, but an error from a function ends it.
    this.#sqlite.function("nf_in_time", (_row: unknown) => {
      if (Date.now() > this.deadline) throw new TooSlow();
      const progress = this.#progress;
      if (progress && progress.checks++ % LONG.checks === 0) {
        const now = performance.now();
        progress.since ||= now;
        if (now - progress.since >= LONG.milliseconds) throw new TooLong();
      }
      return 1;
    });
  }

  get inTransaction(): boolean {
    return this.#sqlite.inTransaction;
  }

  query({ sql, parameters, milliseconds, skipped }: Request): readonly Row[] {
    if (skipped) return NO_ROWS;
    const { deadline } = this;
    try {
      const { statement, plucks } = this.#statements.get(sql, this.#prepare);
      if (milliseconds !== undefined) this.deadline = Date.now() + milliseconds;
      if (!statement.readonly) this.writeCount++;
      if (plucks) return statement.all(...parameters).map((value) => [value as SqlValue]);
      if (statement.reader) return statement.all(...parameters) as Row[];
      statement.run(...parameters);
      return NO_ROWS;
    } catch (error) {
      throw classified(error);
    } finally {
      this.deadline = deadline;
    }
  }

  /** As `query`, but a statement that proves long, or has a large value, fails with `TooLong`. */
  queryBriefly(request: Request): readonly Row[] {
    if (request.large || request.parameters.some(isLarge)) throw new TooLong();
    this.#progress = { checks: 0, since: 0 };
    try {
      return this.query(request);
    } finally {
      this.#progress = null;
    }
  }

  command(sql: string): void {
    this.query({ sql, parameters: [] });
  }

  /** False if another connection is writing. */
  beginWriteAtOnce(): boolean {
    return this.withoutWaiting("BEGIN IMMEDIATE");
  }

  /** False if the statement needs a lock that another connection holds. */
  withoutWaiting(sql: string): boolean {
    return this.#atOnce(() => Boolean(this.#sqlite.exec(sql)));
  }

  /** Moves the log into the file and empties it. False if another connection is still using it. */
  truncateLog(): boolean {
    return this.#atOnce(() => this.#sqlite.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) === 0n);
  }

  #atOnce(attempt: () => boolean): boolean {
    this.#sqlite.exec("PRAGMA busy_timeout = 0");
    try {
      return attempt();
    } catch (error) {
      if (error instanceof Sqlite.SqliteError && error.code.startsWith("SQLITE_BUSY")) return false;
      throw classified(error);
    } finally {
      this.#sqlite.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }

  run<Result>(work: Work<Result>): Result {
    let step = work.next();
    while (!step.done) step = work.next(this.query(step.value));
    return step.value;
  }

  close(): void {
    this.#sqlite.close();
  }

  readonly #prepare = (sql: string): Prepared => {
    const statement = this.#sqlite.prepare(sql);
    if (!statement.reader) return { statement, plucks: false };
    const plucks = statement.columns().length === 1;
    return { statement: plucks ? statement.pluck() : statement.raw(), plucks };
  };
}

function isLarge(value: SqlValue): boolean {
  return (typeof value === "string" || value instanceof Uint8Array) && value.length > LARGE_BYTES;
}

function classified(error: unknown): unknown {
  if (!(error instanceof Sqlite.SqliteError)) return error;
  if (UNAVAILABLE.test(error.code)) return new Unavailable(error.message, { cause: error });
  return TOO_COMPLEX.test(error.message) ? new TooComplex(error.message, { cause: error }) : error;
}
