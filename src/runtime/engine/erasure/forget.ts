import { holdsFiles } from "../../../common/field-types/index.ts";
import { emptyValue, inputForm } from "../../../common/field-types/values.ts";
import { isAccountEvent } from "../../../common/protocol/accounts.ts";
import type { Json, JsonObject } from "../../../common/protocol/json.ts";
import type { Change } from "../../../common/protocol/records.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import type { Work } from "../../storage/database.ts";
import { eraseThread, forgetParties } from "../mail/threads.ts";
import { LiveRecord } from "../unit-of-work/records.ts";
import { COMMENTED } from "../write/journal.ts";
import type { Transaction } from "../write/transaction.ts";
import { markCallsOf, markCallsReading, removeMentionMail } from "./calls.ts";
import { releaseFiles } from "./files.ts";
import {
  isPartList,
  partIdsIn,
  partIdsOfList,
  type StoredEntry,
  storeChanges,
  storedHistory,
  valuesIn,
} from "./history.ts";
import { eraseLinksFrom } from "./private-links.ts";
import { forgetInTimers } from "./timers.ts";

/** What one write takes out of the history of one record, which holds that of its parts. */
export interface Forgetting {
  /** By the record or part that has them. */
  readonly fields: Map<LiveRecord, Set<Field>>;
  /** These go whole. */
  readonly parts: Set<LiveRecord>;
  readonly removed: RemovedParts[];
}

/** The parts that have left a list. They lose one field, or with none they go whole. */
export interface RemovedParts {
  readonly holder: LiveRecord;
  readonly list: string;
  readonly part: Entity;
  readonly field: Field | null;
}

/** By a record's id and a field's name: the value that it has now, or null if that is empty. */
type Forgotten = ReadonlyMap<string, ReadonlyMap<string, Json>>;

/** The write's own entries have been stored. */
export function* forget(transaction: Transaction, root: LiveRecord, forgetting: Forgetting): Work<void> {
  const history = (yield* storedHistory(root.id)).filter(({ operation }) => !isAccountEvent(operation));
  const all = yield* transaction.resolve(() => withRemovedParts(transaction, root, history, forgetting));
  const fields = yield* transaction.resolve(() => withFormulas(transaction, all));
  const forgotten = yield* transaction.resolve(() => presentValues(transaction, fields));
  const scrubber = new Scrubber(forgotten, new Set([...all.parts].map(({ id }) => id)));
  const kept: string[] = [];
  for (const entry of history.toReversed()) {
    const changes = scrubber.changesOf(root.id, entry, entry.at === transaction.now);
    kept.push(JSON.stringify(changes));
    if (kept.at(-1) !== JSON.stringify(entry.changes)) yield* storeChanges(entry, changes);
  }
  for (const part of scrubber.erasedParts) yield* markCallsOf(part);
  for (const part of scrubber.erasedParts) yield* eraseThread(part);
  for (const [{ id, definition }, lost] of fields) {
    // A name that the entity lacks may be a former name of a forgotten field.
    const isKept = (name: string): boolean => {
      const field = definition.fields.get(name);
      return field !== undefined && !lost.has(field);
    };
    yield* markCallsReading(id, isKept);
    if ([...lost].some(({ type }) => type.kind === "email")) yield* forgetParties("record", id);
  }
  yield* eraseLinksFrom(root.id, valuesIn(history), JSON.parse(`[${kept.join()}]`));
  yield* forgetInTimers(transaction, root, fields);
  const losesTitle = forgotten.get(root.id)?.has(root.definition.title ?? "");
  if (losesTitle && history.some(({ operation }) => operation === COMMENTED))
    yield* removeMentionMail(root.id);
  const held = yield* transaction.resolve(() => filesOf(transaction, root));
  yield* releaseFiles(root.id, (file) => held.includes(file) || kept.some((text) => text.includes(file)));
}

/** Each removed part is put in as an empty record that knows its holder. */
function withRemovedParts(
  transaction: Transaction,
  root: LiveRecord,
  history: readonly StoredEntry[],
  forgetting: Forgetting,
): Forgetting {
  const [fields, parts] = [new Map(forgetting.fields), new Set(forgetting.parts)];
  const removed = new Map<string, LiveRecord>();
  for (const { holder, list, part: entity, field } of forgetting.removed) {
    const present = new Set(transaction.partsOf(holder, list).map(({ id }) => id));
    for (const id of partIdsOfList(history, root.id, holder.id, list)) {
      if (present.has(id)) continue;
      const part =
        removed.get(id) ?? Object.assign(new LiveRecord(entity, id), { isNew: true, deleted: true });
      removed.set(id, part);
      part.changes.set(entity.parent?.field as string, holder);
      if (field) fields.set(part, new Set(fields.get(part)).add(field));
      else parts.add(part);
    }
  }
  return { fields, parts, removed: [] };
}

/** Adds the formulas that are made from the fields and parts: a record's own, its holders' and its parts'. */
function withFormulas(transaction: Transaction, { fields, parts }: Forgetting): Map<LiveRecord, Set<Field>> {
  const found = new Map<LiveRecord, Set<Field>>();
  function add(record: LiveRecord, field: Field): void {
    found.set(record, (found.get(record) ?? new Set<Field>()).add(field));
  }
  function addFormulas(records: readonly LiveRecord[], from: readonly Field[]): void {
    for (const record of records) {
      for (const field of record.definition.fields.values()) {
        const reads = field.formula && readsOf(transaction.model, field.formula.rule).fields;
        if (reads && from.some((each) => reads.has(each))) add(record, field);
      }
    }
  }
  for (const [record, own] of fields) {
    for (const field of own) add(record, field);
    addFormulas([...holdersOf(transaction, record), ...withParts(transaction, record)], [...own]);
  }
  for (const part of parts) {
    const all = withParts(transaction, part).flatMap(({ definition }) => [...definition.fields.values()]);
    addFormulas(holdersOf(transaction, part), all);
  }
  return found;
}

export function holdersOf(transaction: Transaction, record: LiveRecord): LiveRecord[] {
  const parent = transaction.parentOf(record);
  return parent ? [parent, ...holdersOf(transaction, parent)] : [];
}

function withParts(transaction: Transaction, record: LiveRecord): LiveRecord[] {
  const parts = [...record.definition.fields.values()].flatMap(({ name, type }) =>
    type.kind === "parts" ? transaction.partsOf(record, name) : [],
  );
  return [record, ...parts.flatMap((part) => withParts(transaction, part))];
}

function presentValues(
  transaction: Transaction,
  fields: ReadonlyMap<LiveRecord, ReadonlySet<Field>>,
): Forgotten {
  function present(record: LiveRecord, { name, type }: Field): Json {
    if (record.deleted && record.isNew) return null;
    const value = inputForm(type, transaction.field(record, name));
    return JSON.stringify(value) === JSON.stringify(inputForm(type, emptyValue(type))) ? null : value;
  }
  const values = new Map<string, Map<string, Json>>();
  for (const [record, own] of fields) {
    const byName = values.get(record.id) ?? new Map<string, Json>();
    values.set(record.id, byName);
    for (const field of own) byName.set(field.name, present(record, field));
  }
  return values;
}

function filesOf(transaction: Transaction, root: LiveRecord): unknown[] {
  return withParts(transaction, root).flatMap((record) =>
    [...record.definition.fields.values()].flatMap(({ name, type }) =>
      holdsFiles(type) ? transaction.field(record, name) : [],
    ),
  );
}

/** Of a forgotten field, history keeps only the value that it has now, and that only in the entries of this write. */
class Scrubber {
  /** With the parts that were ever inside them. */
  readonly erasedParts: Set<string>;
  readonly #forgotten: Forgotten;

  constructor(forgotten: Forgotten, erasedParts: Set<string>) {
    this.#forgotten = forgotten;
    this.erasedParts = erasedParts;
  }

  changesOf(id: string, { operation, changes }: StoredEntry, isRecent: boolean): Record<string, Change> {
    // The entry of a deletion has the record's last values in `from`.
    const isDeletion = operation === "delete";
    const scrubbed = Object.entries(changes).flatMap(([name, change]): [string, Change][] => {
      const from = this.#value(id, name, change.from, isRecent && isDeletion);
      const to = this.#value(id, name, change.to, isRecent);
      return from === undefined && to === undefined ? [] : [[name, { from: from ?? null, to: to ?? null }]];
    });
    return Object.fromEntries(scrubbed);
  }

  /** Undefined if it goes. */
  #value(id: string, name: string, value: Json, mayStay: boolean): Json | undefined {
    const present = this.#forgotten.get(id)?.get(name.replace(/^_was_/, ""));
    if (present === undefined) return isPartList(value) ? this.#parts(value, mayStay) : value;
    const stays = mayStay && present !== null && JSON.stringify(value) === JSON.stringify(present);
    return stays ? value : undefined;
  }

  #parts(parts: readonly JsonObject[], mayStay: boolean): JsonObject[] {
    return parts.flatMap((part): JsonObject[] => {
      const id = part.id as string;
      if (this.erasedParts.has(id)) {
        for (const inner of partIdsIn([part])) this.erasedParts.add(inner);
        return [];
      }
      const members = Object.entries(part).map(([name, value]) => [
        name,
        this.#value(id, name, value, mayStay),
      ]);
      return [Object.fromEntries(members.filter(([, value]) => value !== undefined))];
    });
  }
}
