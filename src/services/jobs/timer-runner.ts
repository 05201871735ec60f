import { instant } from "../../common/values/time.ts";
import { fireTimersInOrder } from "../../runtime/engine/index.ts";
import { execute, firstRow } from "../../runtime/storage/database.ts";
import type { Settings } from "./settings.ts";
import { logLine, reasonFor, recordTry, waitAfter } from "./tries.ts";

/** The timers of a batch share a commit, and requests are served between batches. */
const BATCH = 100;

/** SQLite holds up every other write for this long. */
const BATCH_MS = { local: 5, remote: 25 };

const ANY_DUE =
  "SELECT 1 FROM _timer WHERE due_at <= ? UNION ALL SELECT 1 FROM _schedule WHERE due_at <= ? LIMIT 1";

/** Nodes take turns, since PostgreSQL runs writes side by side and a later timer could win. */
export const FIRING = { locks: ["firing timers"] };

/** Fires the earliest of the timers and schedules that are due, and says whether there were any. */
export async function sweepTimers(settings: Settings): Promise<boolean> {
  const { database, clock } = settings.engine;
  const now = instant(clock());
  if ((await database.query({ sql: ANY_DUE, parameters: [now, now] })).length === 0) return false;
  // An outdated node could only fail them, which would put them off for the other nodes too.
  await settings.engine.requireReady();
  await fireBatch(settings, BATCH);
  return true;
}

async function fireBatch(settings: Settings, limit: number): Promise<void> {
  let tried: string[] = [];
  try {
    await settings.engine.systemWrite(
      "timer",
      (transaction) => {
        // The database may run the work again.
        tried = [];
        const deadline = performance.now() + BATCH_MS[settings.engine.database.remote ? "remote" : "local"];
        return fireTimersInOrder(transaction, (id) => {
          if (tried.length > 0 && (tried.length === limit || performance.now() > deadline)) return false;
          tried.push(id);
          return true;
        });
      },
      FIRING,
    );
  } catch (error) {
    const [first] = tried;
    if (first === undefined) throw error;
    // A failure undoes the whole batch. Those before the last are fired again, and then that one comes first.
    if (tried.length > 1) await fireBatch(settings, tried.length - 1);
    else await postpone(settings, first, error);
  }
}

async function postpone(settings: Settings, id: string, error: unknown): Promise<void> {
  const { engine } = settings;
  const reason = reasonFor(settings, error);
  const name = await engine.database.write(function* () {
    const now = engine.clock();
    const schedule = yield* firstRow("SELECT name FROM _schedule WHERE id = ?", [id]);
    const table = schedule ? "_schedule" : "_timer";
    const stored = yield* firstRow(`SELECT tries FROM ${table} WHERE id = ? AND due_at <= ?`, [
      id,
      instant(now),
    ]);
    if (stored) {
      const failures = Number(stored[0]) + 1;
      const update = `UPDATE ${table} SET status = 'retrying', tries = ?, due_at = ? WHERE id = ?`;
      yield* execute(update, [BigInt(failures), instant(now + waitAfter(failures)), id]);
      yield* recordTry(settings, id, false, reason);
    }
    return schedule ? `schedule ${schedule[0]}, run ${id},` : `timer ${id}`;
  }, FIRING);
  logLine(settings, `${name} was undone: ${reason}`);
}
