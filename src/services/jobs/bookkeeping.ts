import { memoized } from "../../common/values/cache.ts";
import { type Database, Unavailable, type Work } from "../../runtime/storage/database.ts";

// Group commit for the small writes around a call: its claim, its Message-ID and its outcome. Those that arrive while one
// transaction is under way share the next, and none is answered before its commit.

/** Every node finds the same calls due, so a lock keeps their writes from clashing. */
const TAKING_TURNS = { locks: ["claiming calls"] };

interface Waiting {
  readonly work: () => Work<unknown>;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
}

const groupsOf = memoized((_database: Database) => ({ waiting: [] as Waiting[], isWriting: false }));

async function commit(database: Database, group: readonly Waiting[]): Promise<void> {
  try {
    const results = await database.write(function* () {
      const each: unknown[] = [];
      for (const { work } of group) each.push(yield* work());
      return each;
    }, TAKING_TURNS);
    for (const [index, { resolve }] of group.entries()) resolve(results[index]);
  } catch (error) {
    // One that fails must not fail the others.
    if (group.length > 1 && !(error instanceof Unavailable))
      for (const one of group) await commit(database, [one]);
    else for (const { reject } of group) reject(error);
  }
}

/** As `database.write`. Work that reads no rows costs its group no round trip. */
export function writeInGroup<Result>(database: Database, work: () => Work<Result>): Promise<Result> {
  const groups = groupsOf(database);
  async function drain(): Promise<void> {
    while (groups.waiting.length > 0) await commit(database, groups.waiting.splice(0));
    groups.isWriting = false;
  }
  return new Promise((resolve, reject) => {
    groups.waiting.push({ work, resolve: resolve as Waiting["resolve"], reject });
    if (!groups.isWriting) setImmediate(drain);
    groups.isWriting = true;
  });
}
