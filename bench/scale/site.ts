import type { Engine } from "../../src/engine/api.ts";
import { openEngine } from "../../src/engine/open.ts";
import type { Model } from "../../src/spec/model.ts";
import type { Request, Work } from "../../src/storage/database.ts";
import { openDatabase } from "../../src/storage/open.ts";

/** An example at one size. */
export interface Site {
  readonly size: number;
  readonly engine: Engine;
  /** The statements that a read runs. */
  statementsOf(read: () => Promise<unknown>): Promise<Request[]>;
}

export async function openSite(model: Model, path: string, size: number): Promise<Site> {
  // A kept database may need new indexes. Their statistics come within a minute, or at the next start.
  await (await openEngine({ model, database: await openDatabase(path) })).close();
  const database = await openDatabase(path);
  let seen: Request[] | null = null;
  function* noted<Result>(work: Work<Result>): Work<Result> {
    let step = work.next();
    while (!step.done) {
      seen?.push(step.value);
      step = work.next(yield step.value);
    }
    return step.value;
  }
  const engine = await openEngine({
    model,
    database: {
      ...database,
      read: (work) => database.read(() => noted(work())),
      readWithin: (milliseconds, work) => database.readWithin(milliseconds, () => noted(work())),
    },
  });
  return {
    size,
    engine,
    async statementsOf(read) {
      const statements: Request[] = [];
      seen = statements;
      await read().finally(() => {
        seen = null;
      });
      return statements;
    },
  };
}
