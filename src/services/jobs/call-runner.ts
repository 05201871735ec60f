import { setMaxListeners } from "node:events";
import { inspect } from "node:util";
import { SECOND_MS } from "../../common/values/duration.ts";
import { instant } from "../../common/values/time.ts";
import { partiesIn } from "../../runtime/engine/index.ts";
import { execute, rows, type Work } from "../../runtime/storage/database.ts";
import { writeInGroup } from "./bookkeeping.ts";
import { type ClaimedCall, performCall, type Stage } from "./perform.ts";
import type { Queue } from "./queues.ts";
import type { Settings } from "./settings.ts";
import { logLine } from "./tries.ts";

const CALLS_PER_QUEUE = 8;

/**
 * While mails go quickly, more are claimed than there are connections, so that these do not wait for the database. A claimed
 * mail cannot be cancelled, or sent by another node, so after one that is slow or fails the window starts again.
 */
const WIDEST_WINDOW = 256;
const QUICK_MS = SECOND_MS;

/** A claim is a lease, which the process renews while the call is under way. If the process dies, the call falls due again. */
const LEASE_MS = 5000;

const DUE = `SELECT * FROM (SELECT name, id FROM _call WHERE name = ? AND due_at <= ? ORDER BY due_at, id LIMIT ? + 0) due`;

/** Within SQLite's limit on the terms of a UNION. */
const QUEUES_PER_QUERY = 100;

/** A shorter list is filled with nulls, so that there is one statement to prepare. */
const CLAIMED_AT_ONCE = 32;
const CLAIM = `UPDATE _call SET due_at = ? WHERE id IN (${Array(CLAIMED_AT_ONCE).fill("?")})
  AND due_at || '' <= ? RETURNING id, stage, content, tries, not_to`;
const RENEW = "UPDATE _call SET due_at = ? WHERE id = ? AND due_at = ?";

type ClaimedRow = readonly [string, Stage, string | null, bigint, string | null];

/** A queue, with how many of its calls may be under way, and are. */
interface Lane {
  readonly queue: Queue;
  window: number;
  running: number;
}

interface InFlight {
  readonly finished: Promise<void>;
  leasedUntil: number;
}

/** Claims the calls that are due, and renews their leases while they are under way. */
export class CallRunner {
  readonly #settings: Settings;
  readonly #lanes = new Map<string, Lane>();
  readonly #onRoom: () => void;
  readonly #inFlight = new Map<string, InFlight>();
  readonly #stopping = new AbortController();

  constructor(settings: Settings, queues: Iterable<Queue>, onRoom: () => void) {
    this.#settings = settings;
    for (const queue of queues)
      if (queue.blockedBy === null)
        this.#lanes.set(queue.name, { queue, window: CALLS_PER_QUEUE, running: 0 });
    this.#onRoom = onRoom;
    setMaxListeners(0, this.#stopping.signal);
  }

  /** Starts what is due and has room, and says whether there was any. Sweeps must not overlap. */
  async sweep(): Promise<boolean> {
    const { database, clock } = this.#settings.engine;
    const now = clock();
    const expiring = [...this.#inFlight].filter(([, { leasedUntil }]) => leasedUntil - now < LEASE_MS / 2);
    const due = this.#stopping.signal.aborted ? new Map<string, Lane>() : await this.#due(now);
    if (due.size === 0 && expiring.length === 0) return false;
    // An outdated node leaves calls to the nodes that know what is to follow them.
    if (due.size > 0) await this.#settings.engine.requireReady();

    const leasedUntil = now + LEASE_MS;
    const claimed = await writeInGroup(database, function* () {
      for (const [id, call] of expiring)
        yield* execute(RENEW, [instant(leasedUntil), id, instant(call.leasedUntil)]);
      return yield* claim([...due.keys()], now, leasedUntil);
    });
    for (const [, call] of expiring) call.leasedUntil = leasedUntil;
    for (const [id, lane] of due) {
      const call = claimed.get(id);
      if (call) this.#inFlight.set(id, { leasedUntil, finished: this.#perform(lane, call) });
    }
    return due.size > 0;
  }

  /** Resolves when one of the calls under way has finished; to false at once, if there is none. */
  async anyFinished(): Promise<boolean> {
    if (this.#inFlight.size === 0) return false;
    await Promise.race([...this.#inFlight.values()].map(({ finished }) => finished));
    return true;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    while (await this.anyFinished());
  }

  /** By id, and the earliest of each queue first. */
  async #due(now: number): Promise<Map<string, Lane>> {
    const all = [...this.#lanes.values()];
    const due = new Map<string, Lane>();
    for (let first = 0; first < all.length; first += QUEUES_PER_QUERY) {
      const lanes = all.slice(first, first + QUEUES_PER_QUERY);
      const found = await this.#settings.engine.database.query({
        sql: lanes.map(() => DUE).join(" UNION ALL "),
        parameters: lanes.flatMap((lane) => [lane.queue.name, instant(now), BigInt(roomIn(lane))]),
      });
      for (const [name, id] of found as [string, string][])
        if (!this.#inFlight.has(id)) due.set(id, this.#lanes.get(name) as Lane);
    }
    return due;
  }

  async #perform(lane: Lane, call: ClaimedCall): Promise<void> {
    let isQuick = false;
    lane.running++;
    try {
      const outcome = await performCall(this.#settings, lane.queue, call, this.#stopping.signal);
      isQuick = outcome?.kind === "sent" && (outcome.serverMs ?? QUICK_MS) < QUICK_MS;
    } catch (error) {
      // Its lease will run out, and it will be tried again.
      logLine(this.#settings, `error in call ${call.id}: ${inspect(error)}`, "error");
    }
    lane.window = isQuick && lane.queue.isPooled ? Math.min(lane.window + 2, WIDEST_WINDOW) : CALLS_PER_QUEUE;
    lane.running--;
    this.#inFlight.delete(call.id);
    if (roomIn(lane) > 0) this.#onRoom();
  }
}

/** A wide window is filled when it is half empty, so that calls are claimed in groups. */
function roomIn({ window, running }: Lane): number {
  return running < Math.max(CALLS_PER_QUEUE, window / 2) ? window - running : 0;
}

/** Those of them that no other node has claimed first. `||` keeps the index of due calls out of the plan. */
function* claim(ids: readonly string[], now: number, leasedUntil: number): Work<Map<string, ClaimedCall>> {
  const claimed = new Map<string, ClaimedCall>();
  for (let first = 0; first < ids.length; first += CLAIMED_AT_ONCE) {
    const some = Array.from({ length: CLAIMED_AT_ONCE }, (_, index) => ids[first + index] ?? null);
    for (const row of yield* rows(CLAIM, [instant(leasedUntil), ...some, instant(now)])) {
      const [id, stage, content, tries, notTo] = row as ClaimedRow;
      claimed.set(id, { id, stage, content, failures: Number(tries), barred: partiesIn(notTo) });
    }
  }
  return claimed;
}
