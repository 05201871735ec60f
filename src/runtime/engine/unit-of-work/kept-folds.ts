import type { Value } from "../../../common/values/value.ts";
import type { Fold } from "../../../language/model/folds.ts";
import type { Evaluator } from "../../../language/rules/evaluate.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Work } from "../../storage/database.ts";
import { resultOf } from "./aggregate-tree.ts";
import { concerns, keyOf } from "./answers.ts";
import { STEPS } from "./budget.ts";
import { FoldIndex, type Partition } from "./fold-index.ts";
import { Pending } from "./pending.ts";
import { type LiveRecord, PastRecord } from "./records.ts";
import type { UnitOfWork } from "./unit-of-work.ts";

/** An index of a list this short costs little more than one pass. */
const SHORT_LIST = 64;

/** Bounds the memory of an index. */
const LONGEST_LIST = 200_000;

/** How many plain passes a longer list gets first: about as many as its index costs (the ski rental rule). */
const PASSES = { parts: 3, table: 12 };

/** After these many queries, a list is loaded if they have cost as much as that would. */
const TRIES = [1, 4, 16, 64, 256, 1024].map((times) => times * PASSES.table);

/** How many rows can be fetched in a millisecond. */
const ROWS_PER_MS = 1000;

/** For how many sets of its parameters a fold keeps indexes through a change, which is told to each. */
const MOST_INDEXES = 16;

/** The folds that one unit of work has been asked. One that is asked again and again of the same list gets an index of it. */
export class KeptFolds {
  readonly #unitOfWork: UnitOfWork;
  readonly #indexes = new Map<Fold, Map<string, FoldIndex>>();

  constructor(unitOfWork: UnitOfWork) {
    this.#unitOfWork = unitOfWork;
  }

  /** `field` is null if the record was made or deleted. */
  changed(record: LiveRecord, field: string | null): void {
    for (const [fold, indexes] of this.#indexes) {
      if (indexes.size > MOST_INDEXES || concerns(fold.foreignReads, record, field))
        this.#indexes.delete(fold);
      else if (fold.entity === record.entity) for (const index of indexes.values()) index.changed(record);
    }
  }

  /** What `plain`, which goes through the list, would give. */
  valueOf(fold: Fold, scope: Scope, plain: Evaluator): Value {
    const unitOfWork = this.#unitOfWork;
    const outer = (rule: Rule): Value => unitOfWork.evaluate(rule, scope);
    const values = fold.partition.map((match) => outer(match.outer));
    const [owner] = fold.list ? (values as (LiveRecord | PastRecord | null)[]) : [];
    if (owner === null || owner instanceof PastRecord) return plain(scope);
    const parts =
      owner && fold.list?.type.kind === "parts" ? unitOfWork.partsOf(owner, fold.list.name) : null;
    if (parts ? parts.length < 2 : owner && unitOfWork.isDraft(owner)) return plain(scope);

    const index = this.#indexOf(
      fold,
      fold.parameters.map(({ standsFor }) => unitOfWork.present(outer(standsFor))),
    );
    const partition = index.partition(unitOfWork.present(values) as readonly Value[]);
    if (parts) {
      const isWorthIt =
        partition.trees || partition.passes++ >= (parts.length <= SHORT_LIST ? 1 : PASSES.parts);
      if (!isWorthIt) return plain(scope);
      index.setParts(partition, parts);
    } else if (!partition.trees) return queried(index, partition, () => plain(scope));
    if (!index.isCurrent) throw new Pending(index.refresh());
    unitOfWork.budget.count(STEPS.row);
    return resultOf(fold.operation, index.summary(partition, outer));
  }

  #indexOf(fold: Fold, parameters: readonly Value[]): FoldIndex {
    const indexes = this.#indexes.get(fold) ?? new Map<string, FoldIndex>();
    const key = keyOf(parameters);
    const index = indexes.get(key) ?? new FoldIndex(this.#unitOfWork, fold, parameters);
    this.#indexes.set(fold, indexes.set(key, index));
    return index;
  }
}

/** Only a pass that has to ask the database counts, since any other has found its answer kept. */
function queried(index: FoldIndex, partition: Partition, plain: () => Value): Value {
  try {
    return plain();
  } catch (signal) {
    if (!(signal instanceof Pending && signal.isQuery)) throw signal;
    const passes = partition.passes++;
    if (passes === 1) throw new Pending(index.load(partition, SHORT_LIST));
    if (!TRIES.includes(passes)) throw new Pending(timed(partition, signal.work), true);
    // Where an index of the database serves each query, a long list is not worth loading for a few.
    const most = Math.ceil(passes * Math.max(SHORT_LIST, partition.quickestMs * ROWS_PER_MS));
    partition.quickestMs = Number.POSITIVE_INFINITY;
    throw new Pending(index.load(partition, Math.min(most, LONGEST_LIST)));
  }
}

function* timed(partition: Partition, query: Work<unknown>): Work<void> {
  const began = performance.now();
  yield* query;
  partition.quickestMs = Math.min(partition.quickestMs, performance.now() - began);
}
