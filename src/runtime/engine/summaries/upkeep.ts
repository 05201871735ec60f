import { type Database, firstRow, rows, Unavailable, type Work } from "../../storage/database.ts";
import { tableSql } from "../../storage/schema/tables.ts";
import type { Summaries } from "../../storage/summaries/design.ts";
import {
  buildSummaries,
  builtSummaries,
  dropSummaries,
  foldChanges,
} from "../../storage/summaries/tables.ts";
import { operator } from "../api.ts";
import type { Runtime } from "../runtime.ts";
import { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { ownSummaries, summariesOf } from "./needs.ts";

/** A smaller table is scanned in a millisecond or two, so its writes are spared the triggers. */
export const SUMMARIZED_FROM = 5000;

/** Every read adds up the changes that are not folded yet. */
const FOLDED_FROM = 100;

const WRITES_BETWEEN_CHECKS = 250;
const MS_BETWEEN_CHECKS = 1000;
const MS_AFTER_FAILURE = 60_000;

function scopeOf(runtime: Runtime): UnitOfWork["scope"] {
  return new UnitOfWork(runtime, operator("engine")).scope;
}

function hasRows(table: string, count: number): string {
  return `(SELECT 1 FROM ${table} LIMIT 1 OFFSET ${count - 1})`;
}

/** The entities that are large enough for summaries and have none. */
function* unsummarized(
  runtime: Runtime,
  built: ReadonlyMap<string, string>,
  from: number,
): Work<Summaries[]> {
  const entities = [...runtime.model.entities.values()].filter(({ name }) => !built.has(name));
  const tests = entities.map(({ name }) => (from > 0 ? hasRows(tableSql(name), from) : "1"));
  const found = entities.length > 0 ? yield* firstRow(`SELECT ${tests.join(", ")}`) : [];
  return entities.flatMap((entity, at) => (found?.[at] ? (summariesOf(runtime, entity) ?? []) : []));
}

/** Leaves no value in a summary that no record has. Summaries that this node cannot fold are dropped. */
export function* foldSummaries(runtime: Runtime): Work<void> {
  for (const [entity, name] of yield* builtSummaries()) {
    const own = ownSummaries(runtime, entity, name);
    yield* own ? foldChanges(runtime, own, scopeOf(runtime)) : dropSummaries(runtime.dialect, entity, name);
  }
}

/** A node that runs an earlier specification must not build what the others would drop. */
function* runsStoredSpecification({ model }: Runtime): Work<boolean> {
  return (
    (yield* rows("SELECT 1 FROM _ninefold WHERE key = 'specification' AND value = ?", [model.source]))
      .length > 0
  );
}

/** Folds, and gives summaries to each entity that has `from` records. No other write may run meanwhile. */
export function* updateSummaries(runtime: Runtime, from: number = SUMMARIZED_FROM): Work<void> {
  yield* foldSummaries(runtime);
  const wanted = yield* unsummarized(runtime, yield* builtSummaries(), from);
  if (wanted.length === 0 || !(yield* runsStoredSpecification(runtime))) return;
  for (const summaries of wanted) yield* buildSummaries(runtime, summaries, scopeOf(runtime));
}

/** Folds and builds in the background. No answer depends on it: it only keeps them quick. */
export class SummaryUpkeep {
  readonly #runtime: Runtime;
  readonly #database: Database;
  readonly #log: (text: string) => void;
  #writes = 0;
  #hasSummaries = false;
  #readsWaitUntil = 0;
  #pausedUntil = 0;
  #running: Promise<void> | null = null;

  constructor(runtime: Runtime, database: Database, log: (text: string) => void = () => {}) {
    this.#runtime = runtime;
    this.#database = database;
    this.#log = log;
  }

  /** With `replaces`, summaries that another release made, or other data on time zones, are made anew. */
  async start(replaces: boolean): Promise<void> {
    if (replaces)
      await this.#check(true)
        .then((task) => task?.())
        .catch(this.#failed);
    else this.#hasSummaries = (await this.#database.read(builtSummaries)).size > 0;
  }

  /** Resolves once it is known what is due, which is then done in the background. */
  afterWrite(): Promise<unknown> | null {
    return ++this.#writes >= WRITES_BETWEEN_CHECKS ? this.#begin() : null;
  }

  /** One write can change many rows, and other programs' writes are not counted here. */
  onRead(): void {
    if (this.#hasSummaries && performance.now() >= this.#readsWaitUntil) void this.#begin();
  }

  async stop(): Promise<void> {
    this.#pausedUntil = Number.POSITIVE_INFINITY;
    await this.#running;
  }

  #begin(): Promise<unknown> | null {
    if (this.#running || performance.now() < this.#pausedUntil) return null;
    this.#writes = 0;
    this.#readsWaitUntil = performance.now() + MS_BETWEEN_CHECKS;
    const checked = this.#check(false).catch(this.#failed);
    this.#running = checked
      .then((task) => task?.())
      .catch(this.#failed)
      .finally(() => {
        this.#running = null;
      });
    return checked;
  }

  readonly #failed = (error: unknown): undefined => {
    if (error instanceof Unavailable) return;
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + MS_AFTER_FAILURE);
    this.#log(`The summary tables could not be kept up, so counts and totals may be slow: ${String(error)}`);
  };

  /** Gives the write that is due, if one is. */
  async #check(replaces: boolean): Promise<(() => Promise<void>) | undefined> {
    const [runtime, database] = [this.#runtime, this.#database];
    const { builds, long, any } = await database.read(() => whatIsDue(runtime, replaces));
    this.#hasSummaries = any || builds;
    if (builds) return () => database.hold("write", (step) => step(updateSummaries(runtime)), "large");
    if (long.length === 0) return undefined;
    return () => database.write(() => foldThose(runtime, long), { locks: ["summaries"] });
  }
}

function* whatIsDue(
  runtime: Runtime,
  replaces: boolean,
): Work<{ builds: boolean; long: Summaries[]; any: boolean }> {
  const built = yield* builtSummaries();
  const own = [...built].flatMap(([entity, name]) => ownSummaries(runtime, entity, name) ?? []);
  const long: Summaries[] = [];
  for (const each of own)
    if ((yield* firstRow(`SELECT ${hasRows(each.name, FOLDED_FROM)}`))?.[0]) long.push(each);
  const lacks =
    (replaces && own.length < built.size) ||
    (yield* unsummarized(runtime, built, SUMMARIZED_FROM)).length > 0;
  return { builds: lacks && (yield* runsStoredSpecification(runtime)), long, any: built.size > 0 };
}

/** A migration may have dropped them since they were found long. */
function* foldThose(runtime: Runtime, long: readonly Summaries[]): Work<void> {
  const names = [...(yield* builtSummaries()).values()];
  for (const each of long) if (names.includes(each.name)) yield* foldChanges(runtime, each, scopeOf(runtime));
}
