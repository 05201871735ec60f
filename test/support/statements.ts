import type { Database, Request, Work } from "../../src/runtime/storage/database.ts";

/** The same database, and a function that gives the statements which a read of it runs. */
export function watchReads(database: Database) {
  let seen: Request[] | null = null;
  function* noted<Result>(work: Work<Result>): Work<Result> {
    let step = work.next();
    while (!step.done) {
      if (!step.value.skipped) seen?.push(step.value);
      step = work.next(yield step.value);
    }
    return step.value;
  }
  const watched: Database = {
    ...database,
    query(request) {
      seen?.push(request);
      return database.query(request);
    },
    read: (work) => database.read(() => noted(work())),
    readWithin: (milliseconds, work) => database.readWithin(milliseconds, () => noted(work())),
  };
  async function statementsOf(read: () => Promise<unknown>) {
    const statements: Request[] = [];
    seen = statements;
    await read().finally(() => {
      seen = null;
    });
    return statements;
  }
  return { database: watched, statementsOf };
}
