import type { Dialect } from "./dialect.ts";

/** Integers come back as bigint. A boolean is stored as the dialect says. */
export type SqlValue = null | bigint | number | string | Uint8Array;

export type Row = readonly SqlValue[];

export interface Request {
  /** With `?` for each parameter. Drivers prepare each text once. */
  readonly sql: string;
  readonly parameters: readonly SqlValue[];
  /** A deadline for this statement, in a transaction that has none. Past it, it fails with `TooSlow`. */
  readonly milliseconds?: number;
  /** Its rows are not wanted, so a driver may send it along with the next statement. */
  readonly unread?: true;
  /** Its rows are known to be large, so a driver should not fetch them on the main thread. */
  readonly large?: boolean;
  /** It finds a row or two by their keys, so a driver may send it along with those of other callers. */
  readonly isLookup?: true;
  /** The work will ask for nothing more and cannot fail after it, so a driver may send the commit along. */
  readonly isLast?: true;
  /** It is a `checkpoint`, and has no statement. */
  readonly skipped?: true;
}

/**
 * Work that needs the database yields requests and is handed their rows. It does no I/O itself, so
 * one driver can run it synchronously and another can await each step. A driver may run it again
 * after a conflict, so it must change nothing outside the database.
 */
export type Work<Result> = Generator<Request, Result, readonly Row[]>;

/** Hints that let a database with concurrent writes queue those that would conflict, and not retry them. */
export interface Contention {
  /** Writes that share one of these names take turns. */
  readonly locks?: readonly string[];
  /** No other write runs meanwhile. */
  readonly alone?: boolean;
}

/**
 * Runs one piece of work inside a transaction that is being held open. If it `overlaps`, its last statements may still be
 * running when it ends, and their failure is then that of a later step.
 */
export type Step = <Result>(work: Work<Result>, options?: { readonly overlaps: boolean }) => Promise<Result>;

/** `shadow` is a read that may also make and write temporary tables, which end with it. */
export type Holding = "read" | "shadow" | "write" | "dryRun";

/**
 * How a held transaction uses the main thread. `alone`, a step runs to its end. Beside other requests, a `small`
 * one gives way to them between statements, and a `large` one also during its statements and its commit.
 */
export type Pace = "alone" | "small" | "large";

export interface Database {
  readonly dialect: Dialect;
  /** Whether a transaction costs a read further round trips. */
  readonly remote: boolean;
  /** One statement that only reads, which needs no transaction. */
  query(request: Request): Promise<readonly Row[]>;
  /** Runs on one snapshot. Work that proves long may be started again on another. */
  read<Result>(work: () => Work<Result>): Promise<Result>;
  /** As `read`, for work that may be slow: it stalls no other, and fails with `TooSlow` in time. */
  readWithin<Result>(milliseconds: number, work: () => Work<Result>): Promise<Result>;
  /** Runs in a serializable transaction, undone if the work throws. Resolves once it is durable. */
  write<Result>(work: () => Work<Result>, contention?: Contention): Promise<Result>;
  /** As `write`, but always undone. */
  dryRun<Result>(work: () => Work<Result>): Promise<Result>;
  /**
   * One transaction that stays open while `use` awaits, for work too large to do in one go. A read
   * sees one snapshot. A write or dry run excludes other writes, and is never run again. Other reads go on.
   */
  hold<Result>(mode: Holding, use: (step: Step) => Promise<Result>, pace?: Pace): Promise<Result>;
  /** Where a database can build an index beside writes: commits each statement alone. Closing the database cuts it short. */
  withoutTransaction?<Result>(work: Work<Result>): Promise<Result>;
  /** Keeps a copy of what is committed, and says where; null if the database leaves that to its own tools. */
  snapshot(): Promise<string | null>;
  /** Clears what was erased out of the files, if that is due and the database does not see to it itself. */
  compact(): Promise<void>;
  /** Finishes the writes that are waiting. */
  close(): Promise<void>;
}

export class TooSlow extends Error {}

/** A statement is past one of the database's own limits on size. */
export class TooComplex extends Error {}

/** The database cannot take the work now, and nothing was stored. */
export class Unavailable extends Error {}

/** The connection was lost during the commit, so the write may or may not have been stored. */
export class Uncertain extends Unavailable {}

/** A parameter is not of the type that its statement needs. */
export class UnfitValue extends Error {}

/** The database cannot be used, for a reason that its owner can act on. */
export class UnusableDatabase extends Error {}

const CHECKPOINT: Request = { sql: "", parameters: [], skipped: true };

export const NO_ROWS: readonly Row[] = [];

/** Lets the driver give way to other requests, as it may at any statement. For long loops that need no database. */
export function* checkpoint(): Work<void> {
  yield CHECKPOINT;
}

/** Spelled out, since V8 makes a new hidden class each time that a copy by spreading gains a property. */
export function withTimeLimit(
  { sql, parameters, unread, large, skipped }: Request,
  milliseconds: number,
): Request {
  return { sql, parameters, unread, large, skipped, milliseconds };
}

/** The same work, with this deadline for each of its statements. */
export function* withTimeLimits<Result>(work: Work<Result>, milliseconds: number): Work<Result> {
  let step = work.next();
  while (!step.done) step = work.next(yield withTimeLimit(step.value, milliseconds));
  return step.value;
}

export function* rows(sql: string, parameters: readonly SqlValue[] = []): Work<readonly Row[]> {
  return yield { sql, parameters };
}

export function* firstRow(sql: string, parameters: readonly SqlValue[] = []): Work<Row | undefined> {
  return (yield { sql, parameters })[0];
}

export function* execute(sql: string, parameters: readonly SqlValue[] = []): Work<void> {
  yield { sql, parameters, unread: true };
}

export function* executeAll(statements: readonly string[]): Work<void> {
  for (const each of statements) yield* execute(each);
}
