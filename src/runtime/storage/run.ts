import { NO_ROWS, type Request, type Row, type Work } from "./database.ts";
import { TimeSlice } from "./time-slice.ts";

/** Gives a statement's rows at once, or a promise of them. */
export type Query = (request: Request) => readonly Row[] | Promise<readonly Row[]>;

/** Runs the work to its end, and gives way to other requests whenever it has had the main thread for a slice. */
export async function runInSlices<Result>(
  work: Work<Result>,
  query: Query,
  slice: TimeSlice = new TimeSlice(),
): Promise<Result> {
  let step = work.next();
  while (!step.done) {
    let found = step.value.skipped ? NO_ROWS : query(step.value);
    if (found instanceof Promise) {
      found = await found;
      slice.restart();
    } else if (slice.isOver) await slice.giveWay();
    step = work.next(found);
  }
  return step.value;
}
