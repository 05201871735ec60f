import { setTimeout as delay } from "node:timers/promises";
import { RecentCache } from "../../../common/values/cache.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../common/values/duration.ts";
import type { Model } from "../../../language/model/model.ts";
import { type Database, Unavailable, type Work } from "../../storage/database.ts";
import { type DeclaredOrder, declaredOrders } from "../../storage/orders/declared.ts";
import type { Order } from "../../storage/orders/order.ts";
import type { KnownOrders, OrderedPages } from "../../storage/orders/pages.ts";
import {
  hasRows,
  noteUse,
  registerOrder,
  retireOrder,
  type StoredOrder,
  storedOrders,
} from "../../storage/orders/registry.ts";
import { Problem } from "../problem.ts";
import { requireRevision } from "../revision.ts";

/** When an order is worth an index, which slows every write to its table. */
export interface OrderThresholds {
  readonly rows: number;
  /** So many full pages must each have taken so long. */
  readonly pages: number;
  readonly milliseconds: number;
}

const THRESHOLDS: OrderThresholds = { rows: 2000, pages: 2, milliseconds: 3 };
/** One such page is enough. */
const VERY_SLOW_MS = 500;

/** Beside those of the specification's own screens and pickers. */
export const MOST_PER_TABLE = 16;
const KEPT_UNUSED_MS = 7 * DAY_MS;
/** An index that has been unused for this long gives way to another, so that they cannot displace one another without end. */
const IDLE_MS = 15 * MINUTE_MS;
/** How closely the stored time follows an index's use. */
const USE_PRECISION_MS = 5 * MINUTE_MS;

const ROUND_MS = MINUTE_MS;
const REMEMBERED_ORDERS = 1000;

interface Demand {
  /** The slow pages that it has had without an index. */
  pages: number;
  /** When an index may be tried again, after one was refused or its build failed. */
  notBefore: number;
}

export interface OrderIndexOptions {
  readonly model: Model;
  readonly database: Database;
  readonly revision: string;
  readonly clock: () => number;
  readonly thresholds?: OrderThresholds | undefined;
}

/** Makes indexes in the background for the orders that people use, and drops them when unused. No result depends on one. */
export class OrderIndexes implements KnownOrders {
  readonly #options: OrderIndexOptions;
  readonly #thresholds: OrderThresholds;
  #stored = new Map<string, StoredOrder>();
  readonly #used = new Set<string>();
  readonly #demands = new RecentCache<Demand>(REMEMBERED_ORDERS);
  readonly #wanted = new Map<string, Order>();
  #running: Promise<void> | null = null;
  /** When an index was last known to lack rows. */
  #unfinishedAt = 0;
  /** Whether a round is taking in more rows than a write should wait for. */
  #hasBacklog = false;
  #isDue = false;
  #isStopped = false;
  #timer: NodeJS.Timeout | undefined;
  #report: (error: unknown) => void = () => {};

  constructor(options: OrderIndexOptions) {
    this.#options = options;
    this.#thresholds = options.thresholds ?? THRESHOLDS;
  }

  /** For a server, which looks each minute for what is to be done. Without it, only a list or a write begins a round. */
  start(report: (error: unknown) => void): void {
    this.#report = report;
    this.#timer ??= setInterval(() => void this.maintain(), ROUND_MS).unref();
    void this.maintain();
  }

  /** What is left undone is stored, and any node goes on with it. */
  stop(): void {
    this.#isStopped = true;
    clearInterval(this.#timer);
  }

  isReady({ name }: Order): boolean {
    return this.#stored.get(name)?.state === "ready";
  }

  /** Whether its pages can be expected to be quick. */
  serves({ orders: [own] }: OrderedPages): boolean {
    return own !== undefined && this.#hasIndex(own);
  }

  /** Whether a page that began at this `performance.now()` went without an index that is on its way, or has come since. */
  wasPending({ orders: [own] }: OrderedPages, began: number): boolean {
    if (!own) return false;
    const state = this.#wanted.has(own.name) ? "building" : this.#stored.get(own.name)?.state;
    return state === "building" || (state === "ready" && this.#unfinishedAt >= began);
  }

  #hasIndex(order: Order): boolean {
    return this.isReady(order) || (this.#declared.get(order.name)?.isMigrated ?? false);
  }

  noteStale(): void {
    if (this.#stored.size === 0) return;
    this.#unfinishedAt = performance.now();
    void this.maintain();
  }

  /** `milliseconds` is the time that a page took, if more records follow it. */
  notePage(orders: readonly Order[], milliseconds: number | null): void {
    for (const order of orders) {
      const { name } = order;
      if (this.#stored.has(name)) this.#used.add(name);
      if (milliseconds === null || milliseconds < this.#thresholds.milliseconds || this.#hasIndex(order))
        continue;
      const demand = this.#demand(name);
      const now = this.#options.clock();
      if (now < demand.notBefore || (++demand.pages < this.#thresholds.pages && milliseconds < VERY_SLOW_MS))
        continue;
      Object.assign(demand, { pages: 0, notBefore: now + ROUND_MS });
      this.#wanted.set(name, order);
      void this.maintain();
    }
  }

  /** For the end of a write, so that a list which follows it finds its indexes current. What it leaves, a round takes in. */
  *catchUp(): Work<void> {
    const { catchUp } = this.#options.database.dialect.orderIndexes;
    if (!catchUp || this.#stored.size === 0 || this.#hasBacklog) return;
    if (yield* catchUp()) return;
    this.#hasBacklog = true;
    void this.maintain();
  }

  /** Resolves once all is done that this node can do. It never rejects. */
  maintain(): Promise<void> {
    this.#isDue = true;
    this.#running ??= this.#runWhileDue();
    return this.#running;
  }

  /** Resolves once no round is under way. */
  async idle(): Promise<void> {
    await this.#running;
  }

  get #declared(): ReadonlyMap<string, DeclaredOrder> {
    return declaredOrders(this.#options.model)(this.#options.database.dialect);
  }

  async #runWhileDue(): Promise<void> {
    do {
      await delay(0);
      this.#isDue = false;
      await this.#round().catch((error: unknown) => {
        if (!this.#isStopped && !isPassing(error)) this.#report(error);
      });
    } while (this.#isDue && !this.#isStopped);
    this.#running = null;
  }

  async #round(): Promise<void> {
    const { database, clock } = this.#options;
    const { orderIndexes } = database.dialect;
    if (this.#isStopped) return;
    await orderIndexes.followServer(database);
    await this.#load();
    await this.#retireUnused();
    for (const { order, isMigrated } of this.#declared.values())
      if (!isMigrated && clock() >= this.#demand(order.name).notBefore) await this.#register(order);
    while (!this.#isStopped) {
      for (const order of this.#wanted.values()) {
        this.#wanted.delete(order.name);
        await this.#register(order);
      }
      const { catchUp } = orderIndexes;
      const isCurrent =
        !catchUp || this.#stored.size === 0 || !(await this.#isBehind()) || (await this.#write(catchUp));
      this.#hasBacklog = !isCurrent;
      if (isCurrent && !(await this.#step())) return;
      // Lets the writes that are waiting go first.
      await delay(0);
    }
  }

  async #isBehind(): Promise<boolean> {
    const sql = "SELECT 1 FROM _order_queue LIMIT 1";
    return (await this.#options.database.query({ sql, parameters: [] })).length > 0;
  }

  /** False if nothing is left that this node can do. */
  async #step(): Promise<boolean> {
    const { database, clock } = this.#options;
    const { build, drop, version } = database.dialect.orderIndexes;
    const stored = [...this.#stored.values()];
    const next =
      stored.findLast((each) => each.state === "building" && each.version === version) ??
      stored.find((each) => each.state === "dropping");
    if (!next) return false;
    try {
      if (!(await (next.state === "building" ? build : drop)(database, next.name))) return false;
    } catch (error) {
      if (isPassing(error) || next.state === "dropping") throw error;
      this.#report(error);
      this.#demand(next.name).notBefore = clock() + HOUR_MS;
      await this.#write(() => retireOrder(next.name));
    }
    await this.#load();
    if (next.state === "building") this.#unfinishedAt = performance.now();
    return true;
  }

  async #load(): Promise<void> {
    const stored = await this.#options.database.read(storedOrders);
    this.#stored = new Map(stored.map((each) => [each.name, each]));
  }

  async #retireUnused(): Promise<void> {
    const { database, clock } = this.#options;
    for (const each of this.#stored.values()) {
      if (each.state === "dropping") continue;
      const { name, version } = each;
      const isUsed = this.#used.delete(name) || this.#declared.has(name);
      // This node cannot keep up an index of another version, which is of use only while a node of that version runs.
      const kept = version === database.dialect.orderIndexes.version ? KEPT_UNUSED_MS : IDLE_MS;
      if (this.#unusedFor(each) < (isUsed ? USE_PRECISION_MS : kept)) continue;
      await this.#write(() => (isUsed ? noteUse(name, new Date(clock()).toISOString()) : retireOrder(name)));
      await this.#load();
    }
  }

  async #register(order: Order): Promise<void> {
    const { database, clock } = this.#options;
    if (this.#stored.has(order.name)) return;
    if (!(await database.read(() => hasRows(order.table, this.#thresholds.rows)))) return;
    const declared = this.#declared;
    const isIdle = (each: StoredOrder): boolean =>
      this.#unusedFor(each) >= IDLE_MS && !this.#used.has(each.name);
    await this.#write(function* () {
      const rivals = (yield* storedOrders()).filter(
        ({ name, table, state }) => table === order.table && state !== "dropping" && !declared.has(name),
      );
      if (rivals.length >= MOST_PER_TABLE && !declared.has(order.name)) {
        const idle = rivals.find(isIdle);
        if (!idle) return;
        yield* retireOrder(idle.name);
      }
      yield* registerOrder(database.dialect, order, new Date(clock()).toISOString());
    });
    await this.#load();
  }

  #demand(name: string): Demand {
    return this.#demands.get(name, () => ({ pages: 0, notBefore: 0 }));
  }

  #unusedFor({ usedAt }: StoredOrder): number {
    return this.#options.clock() - Date.parse(usedAt);
  }

  #write<Result>(work: () => Work<Result>): Promise<Result> {
    const { database, revision } = this.#options;
    return database.write(function* () {
      yield* requireRevision(revision);
      return yield* work();
    });
  }
}

/** The database is busy or away, or has moved on to another specification. A later round tries again. */
function isPassing(error: unknown): boolean {
  return error instanceof Unavailable || error instanceof Problem;
}
