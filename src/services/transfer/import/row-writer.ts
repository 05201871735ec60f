import type { Field } from "../../../language/model/model.ts";
import type { Batches, Failure, Transaction } from "../../../runtime/engine/index.ts";
import { DeferredUniques, keyText } from "../../../runtime/engine/index.ts";
import { checkpoint, execute, type Work } from "../../../runtime/storage/database.ts";
import { type ImportCounts, PREVIEWED_ROWS } from "./counts.ts";
import type { ReadRow } from "./read-row.ts";
import { type Job, RowDeferred, targetsOf } from "./row-input.ts";
import { failuresIn, type RowGroup, type Written, writeRowGroup } from "./write-rows.ts";

/** How many writes run without a pause, under one savepoint. */
const GROUPS_PER_STEP = 200;

/** Null for a group that was deferred. */
type Results = (Written | null)[];

/** Stores rows as they come, each record in a write of its own, within the import's one transaction. */
export class RowWriter {
  readonly #batches: Batches;
  readonly #job: Omit<Job, "round">;
  readonly #counts: ImportCounts;
  readonly #holder: Field | undefined;
  /** The last rows so far, if their parent record may have more parts to come. */
  #open: ReadRow[] = [];
  #deferred: RowGroup[] = [];

  constructor(batches: Batches, job: Omit<Job, "round">, counts: ImportCounts) {
    this.#batches = batches;
    this.#job = job;
    this.#counts = counts;
    this.#holder = job.columns.find(({ field }) => field.type.kind === "part of")?.field;
  }

  async add(rows: readonly ReadRow[], maxParts: number): Promise<void> {
    const groups = this.#groupsOf([...this.#open, ...rows]);
    const last = rows.at(-1) ?? this.#open.at(-1);
    const open = this.#holder && groups.find((group) => group.at(-1) === last && group.length <= maxParts);
    this.#open = open ? [...open] : [];
    await this.#store(
      groups.filter((group) => group !== open),
      "first",
    );
  }

  /** Stores the rows that were deferred until later ones had been stored. */
  async finish(): Promise<void> {
    await this.#store(this.#groupsOf(this.#open), "first");
    const { finder, entity } = this.#job;
    const waited = this.#deferred.flat();
    for (
      let before = Number.POSITIVE_INFINITY, round = 0;
      this.#deferred.length < before && before > 0;
      round++
    ) {
      before = this.#deferred.length;
      finder.forgetTitles(entity);
      // Reversing the order stores in one round a chain in which each row refers to the next.
      const groups = this.#deferred.splice(0);
      await this.#store(round === 0 ? groups : groups.reverse(), "later");
    }
    await this.#storeCycles(this.#deferred.splice(0));
    if (waited.length > 0 && this.#counts.failureCount === 0) await this.#checkTitles(waited);
  }

  /**
   * The rows that are still deferred refer to each other in a cycle, or to nothing. Each is stored without
   * those references, which are then added.
   */
  async #storeCycles(groups: readonly RowGroup[]): Promise<void> {
    if (groups.length === 0) return;
    const { finder, entity } = this.#job;
    const ids = new Map((await this.#store(groups, "cycle")).map(({ row, id }) => [row, id]));
    finder.forgetTitles(entity);
    const again = groups.flat().flatMap((row) => {
      const values = new Map(
        [...row.values].filter(([field]) => this.#refersBack(field) || field === this.#holder),
      );
      const id = ids.get(row.number);
      return id ? { ...row, id, values, parts: {} } : [];
    });
    await this.#store(this.#groupsOf(again), "last");
  }

  /** A title that matched one record when its row was stored may match two once all rows are. */
  async #checkTitles(rows: readonly ReadRow[]): Promise<void> {
    const job: Job = { ...this.#job, round: "last" };
    job.finder.forgetTitles(job.entity);
    for (const { number, values } of rows) {
      for (const [field, cell] of values) {
        if (cell === null || !this.#refersBack(field)) continue;
        await this.#batches((begin) => targetsOf(begin(), job, field, cell as string)).catch(
          (error: unknown) => this.#report({ outcomes: [], failures: failuresIn(error, number) }),
        );
      }
    }
  }

  #refersBack({ type }: Field): boolean {
    return "entity" in type && type.entity === this.#job.entity.name;
  }

  #groupsOf(rows: readonly ReadRow[]): RowGroup[] {
    const holder = this.#holder;
    if (!holder) return rows.map((row) => [row]);
    const groups = new Map<string | ReadRow, [ReadRow, ...ReadRow[]]>();
    for (const row of rows) {
      const named = row.values.get(holder) ?? null;
      const key = named === null ? row : keyText(named);
      if (!groups.get(key)?.push(row)) groups.set(key, [row]);
    }
    return [...groups.values()];
  }

  async #store(groups: readonly RowGroup[], round: Job["round"]): Promise<Written["outcomes"]> {
    const job = { ...this.#job, round };
    const outcomes: Written["outcomes"][number][] = [];
    for (let start = 0; start < groups.length; start += GROUPS_PER_STEP) {
      const some = groups.slice(start, start + GROUPS_PER_STEP);
      const results = await this.#batches((begin) => this.#attempt(begin, job, some));
      for (const [index, written] of results.entries()) {
        if (!written) this.#deferred.push(some[index] as RowGroup);
        // The last round's rows have been counted already.
        else this.#report(round === "last" ? { ...written, outcomes: [] } : written);
        if (written && round === "cycle") outcomes.push(...written.outcomes);
      }
    }
    return outcomes;
  }

  /** A savepoint and a Unique check for each write are slow, so they share those until a row has failed. */
  *#attempt(begin: () => Transaction, job: Job, groups: readonly RowGroup[]): Work<Results> {
    if (this.#counts.failureCount === 0) {
      const deferredUniques = new DeferredUniques();
      const rollBackFinder = job.finder.savepoint();
      yield* execute("SAVEPOINT import");
      const results = yield* this.#write(() => Object.assign(begin(), { deferredUniques }), job, groups);
      const isSound = !hasFailed(results) && !(yield* deferredUniques.mayClash());
      yield* endSavepoint(isSound);
      if (isSound) return results;
      rollBackFinder();
    }
    const results: Results = [];
    for (const group of groups) {
      yield* execute("SAVEPOINT import");
      results.push(...(yield* this.#write(begin, job, [group])));
      yield* endSavepoint(!hasFailed(results));
    }
    return results;
  }

  /** Stops at the first that fails. */
  *#write(begin: () => Transaction, job: Job, groups: readonly RowGroup[]): Work<Results> {
    const results: Results = [];
    for (const group of groups) {
      // A row that changes nothing may have no statement.
      yield* checkpoint();
      const previewed = this.#counts.wantsPreview && results.length < PREVIEWED_ROWS;
      try {
        results.push(yield* writeRowGroup(begin(), job, group, previewed));
      } catch (signal) {
        if (!(signal instanceof RowDeferred)) throw signal;
        results.push(null);
      }
      if (hasFailed(results)) break;
    }
    return results;
  }

  #report({ outcomes, failures, warnings = [] }: Written): void {
    const headerOf = ({ field: path }: Failure): string | null =>
      this.#job.columns.find(({ field }) => field.name === path?.split(".")[0])?.header ?? null;
    for (const outcome of outcomes) this.#counts.succeed(outcome);
    for (const { row, failure } of failures) this.#counts.refuse(row, headerOf(failure), failure);
    for (const { row, failure } of warnings) this.#counts.warn(row, headerOf(failure), failure);
  }
}

function hasFailed(results: Results): boolean {
  return Boolean(results.at(-1)?.failures.length);
}

function* endSavepoint(keep: boolean): Work<void> {
  if (!keep) yield* execute("ROLLBACK TO import");
  yield* execute("RELEASE import");
}
