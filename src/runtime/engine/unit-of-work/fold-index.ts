import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import { columnsOf, type Fold, type Match, type Slice } from "../../../language/model/folds.ts";
import { allOf, allRecords, variable } from "../../../language/rules/build.ts";
import { compareValues } from "../../../language/rules/compare.ts";
import { ORDERS } from "../../../language/rules/evaluate.ts";
import { bind, bindAll, type Scope } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { BOOLEAN } from "../../../language/rules/types.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import type { Target } from "../../storage/sql/frame.ts";
import { type ItemsQuery, itemsQuery } from "../../storage/sql/query.ts";
import { AggregateTree, merged, NO_ITEMS, type Summary } from "./aggregate-tree.ts";
import { keyOf } from "./answers.ts";
import { STEPS } from "./budget.ts";
import type { LiveRecord } from "./records.ts";
import type { UnitOfWork } from "./unit-of-work.ts";

/** One list of a fold's items, such as the entries of one account. */
export interface Partition {
  /** The values of the fold's `partition`. */
  readonly values: readonly Value[];
  /** How often the fold has been worked out the plain way. */
  passes: number;
  /** The time of the quickest of its latest queries, which a busy machine alters least. */
  quickestMs: number;
  /** For each slice, a tree for each combination of its matches. Null until it is loaded. */
  trees: Map<string, AggregateTree>[] | null;
  /** For a list of parts: what it held when it was last looked at. */
  parts: { readonly list: readonly LiveRecord[]; readonly members: ReadonlySet<LiveRecord> } | null;
}

/** An item that meets the condition, with the values of the fold's columns. */
interface Entry {
  readonly id: string;
  readonly partition: Partition;
  readonly values: readonly Value[];
}

const columnsFor = memoized(columnsOf);

const PARTITION = "@partition";

/** Throws `Untranslatable` if the database cannot list the items. */
export const loadingQuery: (target: Target) => (fold: Fold) => ItemsQuery = memoized((target: Target) =>
  memoized((fold: Fold) => {
    const matches = fold.partition.map(({ own, outer, strict }, index): Rule => {
      const right = variable(`${PARTITION}${index}`, outer.type);
      return { kind: "equal", left: own, right, strict, type: BOOLEAN };
    });
    const list = allRecords(fold.entity);
    const body = allOf([...matches, fold.condition]);
    const items: Rule = { kind: "filter", list, variable: fold.item, body, type: list.type };
    return itemsQuery(target, items, { variable: fold.item, rules: columnsFor(fold) });
  }),
);

/** The items of one fold with one set of parameters, kept current through a write (incremental view maintenance). */
export class FoldIndex {
  readonly #unitOfWork: UnitOfWork;
  readonly #fold: Fold;
  readonly #columns: readonly Rule[];
  /** With the parameters bound. */
  readonly #scope: Scope;
  readonly #partitions = new Map<string, Partition>();
  readonly #entries = new Map<string, Entry>();
  /** The records whose entries may be out of date. */
  readonly #stale = new Set<LiveRecord>();
  #isInUse = false;

  constructor(unitOfWork: UnitOfWork, fold: Fold, parameters: readonly Value[]) {
    this.#unitOfWork = unitOfWork;
    this.#fold = fold;
    this.#columns = columnsFor(fold);
    this.#scope = bindAll(
      unitOfWork.scope,
      fold.parameters.map(({ name }, index) => [name, parameters[index] ?? null]),
    );
  }

  get isCurrent(): boolean {
    return this.#stale.size === 0;
  }

  changed(record: LiveRecord): void {
    if (this.#isInUse) this.#stale.add(record);
  }

  partition(values: readonly Value[]): Partition {
    const key = keyOf(values);
    let partition = this.#partitions.get(key);
    if (!partition) {
      partition = { values, passes: 0, quickestMs: Number.POSITIVE_INFINITY, trees: null, parts: null };
      this.#partitions.set(key, partition);
    }
    return partition;
  }

  /** Reads a partition from the database, unless it has more than `most` items. */
  *load(partition: Partition, most: number): Work<void> {
    const unitOfWork = this.#unitOfWork;
    const query = loadingQuery(unitOfWork.runtime)(this.#fold);
    const scope = bindAll(
      this.#scope,
      partition.values.map((value, index) => [`${PARTITION}${index}`, value]),
    );
    const found = yield* unitOfWork.select(query.limited(most + 1), scope);
    if (found.length > most) return;
    this.#open(partition);
    for (const row of found) {
      const id = row[0] as string;
      this.#remove(id);
      this.#add({ id, partition, values: query.valuesOf(row, scope) });
      if (unitOfWork.budget.spend(STEPS.row)) yield* checkpoint();
    }
  }

  /** Takes in a list of parts, or what has changed in it. Their entries follow with the next `refresh`. */
  setParts(partition: Partition, list: readonly LiveRecord[]): void {
    if (partition.parts?.list === list) return;
    const [before, members] = [partition.parts?.members, new Set(list)];
    if (!partition.trees) this.#open(partition);
    for (const part of before ?? []) if (!members.has(part)) this.#stale.add(part);
    for (const part of list) if (!before?.has(part)) this.#stale.add(part);
    partition.parts = { list, members };
  }

  *refresh(): Work<void> {
    for (const record of this.#stale) {
      const entry = yield* this.#unitOfWork.resolve(() => this.#entryOf(record));
      this.#remove(record.id);
      if (entry) this.#add(entry);
      this.#stale.delete(record);
    }
  }

  /** For a partition that is loaded and current. `outer` works out what the fold reads besides its items. */
  summary(partition: Partition, outer: (rule: Rule) => Value): Summary {
    const { slices, except, operation } = this.#fold;
    const asked = slices.map(({ matches, bounds }) => ({
      group: groupOf(matches, (match) => this.#unitOfWork.present(outer(match.outer))),
      limits: bounds.map(({ order, outer: rule }) => ({ order, value: outer(rule) })),
    }));
    const excepted = except && (outer(except) as RecordValue | string | null);
    const left = excepted ? this.#remove(typeof excepted === "string" ? excepted : excepted.id) : undefined;
    let summary = NO_ITEMS;
    for (const [index, { group, limits }] of asked.entries()) {
      const tree = group === null ? undefined : partition.trees?.[index]?.get(group);
      if (!tree || limits.some(({ value }) => value === null)) continue;
      const limit = (sign: string): ((key: Value) => boolean) | null => {
        const own = limits.filter(({ order }) => order.startsWith(sign));
        return own.length === 0
          ? null
          : (key) => own.every(({ order, value }) => ORDERS[order](compareValues(key, value)));
      };
      summary = merged(operation, summary, tree.between(limit(">"), limit("<")));
    }
    if (left) this.#add(left);
    return summary;
  }

  #open(partition: Partition): void {
    partition.trees = this.#fold.slices.map(() => new Map());
    this.#isInUse = true;
  }

  /** Null if it is in no partition that is loaded, or does not meet the condition. */
  #entryOf(record: LiveRecord): Entry | null {
    const unitOfWork = this.#unitOfWork;
    const { item, list, condition, partition: matches } = this.#fold;
    if (list?.type.kind !== "parts" && unitOfWork.isDraft(record)) return null;
    const scope = bind(this.#scope, item, record);
    const evaluate = (rule: Rule): Value => unitOfWork.evaluate(rule, scope);
    const key = groupOf(matches, ({ own }) => evaluate(own));
    const partition = key === null ? undefined : this.#partitions.get(key);
    if (!partition?.trees || partition.parts?.members.has(record) === false) return null;
    return evaluate(condition) === true
      ? { id: record.id, partition, values: this.#columns.map(evaluate) }
      : null;
  }

  #add(entry: Entry): void {
    const { value } = this.#fold;
    this.#entries.set(entry.id, entry);
    this.#inTrees(entry, (tree, key) => tree.add(key, entry.id, value && this.#valueIn(entry, value)));
  }

  #remove(id: string): Entry | undefined {
    const entry = this.#entries.get(id);
    if (!entry) return undefined;
    this.#entries.delete(id);
    this.#inTrees(entry, (tree, key) => tree.remove(key, id));
    return entry;
  }

  #inTrees(entry: Entry, use: (tree: AggregateTree, key: Value) => void): void {
    entry.partition.trees?.forEach((groups, index) => {
      const slice = this.#fold.slices[index] as Slice;
      const group = groupOf(slice.matches, ({ own }) => this.#valueIn(entry, own));
      const key = slice.key && this.#valueIn(entry, slice.key);
      // Null is within no bounds.
      if (group === null || (slice.key && key === null)) return;
      const tree = groups.get(group) ?? new AggregateTree(this.#fold.operation);
      groups.set(group, tree);
      use(tree, key);
    });
  }

  #valueIn({ values }: Entry, column: Rule): Value {
    return values[this.#columns.indexOf(column)] ?? null;
  }
}

/** Null if the values can match nothing. */
function groupOf(matches: readonly Match[], sideOf: (match: Match) => Value): string | null {
  if (matches.length === 0) return "[]";
  const values = matches.map(sideOf);
  return matches.some(({ strict }, index) => strict && values[index] === null) ? null : keyOf(values);
}
