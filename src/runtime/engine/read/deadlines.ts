import { memoized } from "../../../common/values/cache.ts";
import { type Database, TooComplex, TooSlow, type Work, withTimeLimits } from "../../storage/database.ts";
import type { Actor } from "../api.ts";
import { failure, Problem } from "../problem.ts";
import { ConcurrencyLimiter } from "./concurrency-limiter.ts";
import { readOptimistically } from "./optimistic-read.ts";

export const QUERY_SECONDS = 5;

/** How long a statement may run among the quick reads, which on SQLite have the main thread. */
const QUICK_MS = 25;

const limiters = memoized((_database: Database) => new ConcurrencyLimiter());

export class QueryTimeout extends Problem {}

/** Queues the read behind the actor's earlier ones, and turns a timeout into a refusal. */
export async function withConcurrencyLimit<Result>(
  database: Database,
  actor: Actor,
  seconds: number,
  read: () => Promise<Result>,
): Promise<Result> {
  try {
    return await limiters(database).run(actor, read);
  } catch (error) {
    if (error instanceof TooSlow) {
      const detail = `The query was stopped at the limit of ${seconds} s of database time. Narrow it.`;
      throw new QueryTimeout([failure("BAD_REQUEST", detail)]);
    }
    if (error instanceof TooComplex) {
      throw Problem.of(
        "BAD_REQUEST",
        `The query is too complex for the database (${error.message}). Simplify it.`,
      );
    }
    throw error;
  }
}

/** For a read with the caller's own filter, sort or search, which may have no index. */
export function readWithDeadline<Result>(
  database: Database,
  actor: Actor,
  work: () => Work<Result>,
): Promise<Result> {
  return withConcurrencyLimit(database, actor, QUERY_SECONDS, () =>
    database.readWithin(QUERY_SECONDS * 1000, work),
  );
}

/** Whether a query was slow the last time that it ran. */
export interface QueryStats {
  slow: boolean;
}

/**
 * For a read that an index should serve. Whether one does depends on the data and the reader, so it
 * is tried among the quick reads, and moves to the slow ones for as long as it proves slow.
 */
export async function readAdaptively<Result>(
  database: Database,
  actor: Actor,
  stats: QueryStats,
  work: () => Work<Result>,
): Promise<Result> {
  if (!stats.slow) {
    try {
      return await readOptimistically(database, () => withTimeLimits(work(), QUICK_MS));
    } catch (error) {
      if (!(error instanceof TooSlow)) throw error;
      stats.slow = true;
    }
  }
  return readWithDeadline(database, actor, () => timed(stats, work()));
}

function* timed<Result>(stats: QueryStats, work: Work<Result>): Work<Result> {
  const began = performance.now();
  const result = yield* work;
  stats.slow = performance.now() - began > QUICK_MS;
  return result;
}
