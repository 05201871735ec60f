import { memoized, RecentCache } from "../../../common/values/cache.ts";
import { type Database, NO_ROWS, type Request, type Row, type Work } from "../../storage/database.ts";
import { TimeSlice } from "../../storage/time-slice.ts";

const REMEMBERED_STATEMENTS = 1000;

/** By a read's first statement, whether it has been seen to need a second. */
const statementStats = memoized(
  (_database: Database) => new RecentCache<{ needsSecond: boolean }>(REMEMBERED_STATEMENTS),
);

/**
 * For a read that is often one statement, which has one snapshot without a transaction. If it asks
 * for a second, it is begun again inside one, so each call of `work` must start from nothing.
 */
export function readOptimistically<Result>(database: Database, work: () => Work<Result>): Promise<Result> {
  return database.remote ? attempt(database, work) : database.read(work);
}

async function attempt<Result>(database: Database, work: () => Work<Result>): Promise<Result> {
  const steps = work();
  const first = await nextStatement(steps, NO_ROWS);
  if (first.done) return first.value;
  const stats = statementStats(database).get(first.value.sql, () => ({ needsSecond: false }));
  if (!stats.needsSecond) {
    const second = await nextStatement(steps, await database.query(first.value));
    if (second.done) return second.value;
    stats.needsSecond = true;
  }
  return database.read(work);
}

async function nextStatement<Result>(
  steps: Work<Result>,
  found: readonly Row[],
): Promise<IteratorResult<Request, Result>> {
  const slice = new TimeSlice();
  let step = steps.next(found);
  while (!step.done && step.value.skipped) {
    if (slice.isOver) await slice.giveWay();
    step = steps.next(NO_ROWS);
  }
  return step;
}
