import type { Value } from "../../../common/values/value.ts";
import type { Field } from "../../../language/model/model.ts";
import { checkpoint, execute, executeAll, type Work } from "../../storage/database.ts";
import { noteFileUse } from "../../storage/schema/file-uses.ts";
import { foldSummaries } from "../summaries/upkeep.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { Cause, Transaction } from "../write/transaction.ts";
import { emptyEndedCalls } from "./calls.ts";
import { eraseDeleted } from "./erase.ts";
import { type Forgetting, forget, holdersOf, type RemovedParts } from "./forget.ts";

interface Deletion {
  readonly cause: Cause;
  /** Whether the actor could read the record, and so may be told that it was there. */
  readonly wasSeen: boolean;
}

/** What one write does to what is kept beside the records: which files they hold, and what is deleted, erased or forgotten. */
export class Retention {
  /** Whether the write has erased anything, which leaves work for after its commit. */
  hasErased = false;

  readonly #transaction: Transaction;
  readonly #attached: [LiveRecord, string][] = [];
  readonly #deletions = new Map<LiveRecord, Deletion>();
  readonly #erased = new Map<LiveRecord, Cause>();
  readonly #forgotten = new Map<LiveRecord, Set<Field>>();
  #removedParts: RemovedParts[] = [];

  constructor(transaction: Transaction) {
    this.#transaction = transaction;
  }

  attached(record: LiveRecord, files: Value): void {
    for (const file of [files ?? []].flat()) this.#attached.push([record, file as string]);
  }

  deletedByEffect(record: LiveRecord, deletion: Deletion): void {
    this.#deletions.set(record, deletion);
  }

  /** For a record or a part that this write deletes. */
  erase(record: LiveRecord, cause: Cause): void {
    this.#erased.set(record, cause);
  }

  forget(record: LiveRecord, field: Field): void {
    this.#forgotten.set(record, (this.#forgotten.get(record) ?? new Set<Field>()).add(field));
  }

  forgetRemovedParts(removed: RemovedParts): void {
    this.#removedParts.push(removed);
  }

  /** Comes after history and calls have been written, since it takes values out of those too. */
  *write(): Work<void> {
    const { touched, now, cause } = this.#transaction;
    for (const [record, file] of this.#attached) yield* noteFileUse((yield* this.#rootOf(record)).id, file);
    for (const record of touched) {
      if (this.#transaction.isDueToPause()) yield* checkpoint();
      if (!record.deleted || record.definition.parent) continue;
      const deletion = this.#deletions.get(record) ?? { cause, wasSeen: true };
      const actor = deletion.cause.me?.id ?? null;
      yield* execute("INSERT INTO _deleted (id, entity, at, actor, shown_to) VALUES (?, ?, ?, ?, ?)", [
        record.id,
        record.entity,
        now,
        actor,
        deletion.wasSeen ? actor : null,
      ]);
    }
    if (this.#erased.size + this.#forgotten.size + this.#removedParts.length > 0) yield* this.takeOut();
  }

  /** Erases and forgets all that has been asked for since this was last called. */
  *takeOut(): Work<void> {
    const transaction = this.#transaction;
    for (const [root, forgetting] of yield* this.#byRoot()) {
      if (!this.#erased.has(root)) yield* forget(transaction, root, forgetting);
    }
    for (const [{ definition, entity, id }, { me, via }] of this.#erased) {
      if (!definition.parent)
        yield* eraseDeleted(transaction.model, entity, id, { at: transaction.now, by: me?.id ?? null, via });
    }
    this.#erased.clear();
    this.#forgotten.clear();
    this.#removedParts = [];
    yield* this.concludeErasure();
  }

  /** The last step of any write that erases. */
  *concludeErasure(): Work<void> {
    yield* emptyEndedCalls();
    yield* this.#transaction.flush();
    yield* foldSummaries(this.#transaction.runtime);
    yield* executeAll(this.#transaction.runtime.dialect.noteErasure);
    this.hasErased = true;
  }

  *#byRoot(): Work<Map<LiveRecord, Forgetting>> {
    const byRoot = new Map<LiveRecord, Forgetting>();
    const at = (root: LiveRecord): Forgetting => {
      const forgetting = byRoot.get(root) ?? { fields: new Map(), parts: new Set(), removed: [] };
      byRoot.set(root, forgetting);
      return forgetting;
    };
    for (const [record, fields] of this.#forgotten)
      at(yield* this.#rootOf(record)).fields.set(record, fields);
    for (const record of this.#erased.keys())
      if (record.definition.parent) at(yield* this.#rootOf(record)).parts.add(record);
    for (const removed of this.#removedParts) at(yield* this.#rootOf(removed.holder)).removed.push(removed);
    return byRoot;
  }

  #rootOf(record: LiveRecord): Work<LiveRecord> {
    return this.#transaction.resolve(() => holdersOf(this.#transaction, record).at(-1) ?? record);
  }
}
