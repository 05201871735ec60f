import { withCombinedInserts } from "../../storage/combined-inserts.ts";
import {
  checkpoint,
  type Database,
  executeAll,
  type Step,
  TooSlow,
  type Work,
} from "../../storage/database.ts";
import type { Table } from "../../storage/schema/tables.ts";
import { catchUpIfBehind } from "../../storage/search/maintenance.ts";
import { ShadowTables } from "../../storage/shadow-tables.ts";
import { currentWriter } from "../actors.ts";
import type { Actor, Batches, BatchOptions, Engine } from "../api.ts";
import type { Runtime } from "../runtime.ts";
import { updateSummaries } from "../summaries/upkeep.ts";
import { Transaction } from "./transaction.ts";

/** On PostgreSQL a statement's deadline stays for those after it, such as the commit. */
const LEAST_STATEMENT_MS = 1000;

/** A transaction with a deadline indexes words after this many steps, so that little is left for its end, which has none. */
const STEPS_BETWEEN_INDEXING = 5;

/** Fails with `TooSlow` at the first step that has no time left. */
function* within<Result>(timeLeft: () => number, work: Work<Result>): Work<Result> {
  let step = work.next();
  while (!step.done) {
    const [request, left] = [step.value, timeLeft()];
    if (left <= 0) throw new TooSlow();
    const isQuery = !request.unread && !request.skipped;
    const milliseconds = Math.max(left, LEAST_STATEMENT_MS);
    step = work.next(yield isQuery ? { milliseconds, ...request } : request);
  }
  return step.value;
}

/** Many writes in one held transaction. */
export function batchesOf(runtime: Runtime, database: Database, revision: string): Engine["inBatches"] {
  const { dialect } = runtime;
  let last: Promise<unknown> | null = null;

  async function run<Result>(
    actor: Actor,
    { dryRun, milliseconds, pace }: BatchOptions,
    shadows: ShadowTables | null,
    use: (batches: Batches) => Promise<Result>,
  ): Promise<Result> {
    async function held(step: Step): Promise<Result> {
      const writer = await step(currentWriter(runtime, actor, revision));
      const deadline = performance.now() + (milliseconds ?? Number.POSITIVE_INFINITY);
      const timeLeft = (): number => deadline + (shadows?.copyingMs ?? 0) - performance.now();
      const written = new Set<Table>();
      let steps = 0;
      function* indexWords(): Work<void> {
        for (const table of written) yield* catchUpIfBehind(dialect, table);
      }
      function* batch<Done>(work: (begin: () => Transaction) => Work<Done>): Work<Done> {
        // An earlier batch may have changed the writer's own record.
        const current = actor.user ? yield* currentWriter(runtime, actor, revision) : writer;
        let transaction: Transaction | undefined;
        const noteWritten = (): void => transaction?.touched.forEach(({ table }) => void written.add(table));
        const done = yield* work(() => {
          noteWritten();
          transaction = new Transaction(runtime, current);
          transaction.inBulk = true;
          if (!current.operator) transaction.budget.limit({ hasDeadlines: false });
          return transaction;
        });
        noteWritten();
        if (milliseconds !== undefined && !dryRun && ++steps % STEPS_BETWEEN_INDEXING === 0)
          yield* indexWords();
        return done;
      }
      await step(executeAll(dialect.allowScans(false)));
      const result = await use((work) => {
        const timed = milliseconds === undefined ? batch(work) : within(timeLeft, batch(work));
        return step(withCombinedInserts(shadows ? shadows.run(timed) : timed), { overlaps: true });
      });
      if (dryRun) return result;
      await step(indexWords());
      await step(executeAll(dialect.allowScans(true)));
      await step(updateSummaries(runtime));
      return result;
    }
    return database.hold(shadows ? "shadow" : dryRun ? "dryRun" : "write", held, pace);
  }

  return async (actor, options, use) => {
    if (options.dryRun && (await database.read(dialect.mayShadow)))
      return run(actor, options, new ShadowTables(dialect), use);
    // They take turns, and the writes that have waited for one go before the next.
    const turn = last?.then(() => database.write(checkpoint)) ?? Promise.resolve();
    const done = turn.then(() => run(actor, options, null, use));
    const ended: Promise<unknown> = Promise.allSettled([done]).then(() => {
      if (last === ended) last = null;
    });
    last = ended;
    return done;
  };
}
