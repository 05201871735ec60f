import { isImplied } from "../../../common/field-types/index.ts";
import { emptyValue, inputForm } from "../../../common/field-types/values.ts";
import { type Json, jsonText } from "../../../common/protocol/json.ts";
import type { Change } from "../../../common/protocol/records.ts";
import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue } from "../../../common/values/value.ts";
import { flagName } from "../../../language/model/frozen.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import type { TriggerKind } from "../../../language/model/triggers.ts";
import { checkpoint, execute, type Work } from "../../storage/database.ts";
import { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { notifyOfEntry } from "./followers.ts";
import { partsThatDiffer } from "./part-changes.ts";
import type { Cause, Transaction } from "./transaction.ts";

const INSERT =
  "INSERT INTO _history (entity, record, at, actor, operation, via, changes, schedule, confirmed, link) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

/** Tells live viewers of a comment, which is in a list of its own. No action can have this name. */
export const COMMENTED = "_comment";

/** The entry has the comment's stored audience, under a name that no field can have, so that it alone is told. */
export function noteComment(
  { now, actor }: UnitOfWork,
  record: LiveRecord,
  audience: string | null,
): Work<void> {
  return execute(INSERT, [
    record.entity,
    record.id,
    now,
    actor.user?.id ?? null,
    COMMENTED,
    actor.channel,
    JSON.stringify({ _audience: { from: null, to: audience } }),
    null,
    null,
    null,
  ]);
}

/** What history calls the changes that effects make. A call, a webhook or a schedule has nothing but effects, so they go under its name. */
const VIA_OF_EFFECTS: Readonly<Record<TriggerKind, string>> = {
  create: "effect",
  update: "effect",
  delete: "effect",
  action: "effect",
  timer: "effect",
  "call end": "call",
  receive: "webhook",
  mail: "mail",
  schedule: "schedule",
  account: "effect",
  "starting rows": "effect",
  "import as is": "effect",
};

interface Operation {
  readonly name: string;
  readonly cause: Cause;
}

interface Entry {
  readonly operation: Operation;
  readonly record: LiveRecord;
  /** As JSON. */
  readonly changes: string;
}

type Span = Change & { readonly field: Field };

const recordedFields = memoized((entity: Entity) =>
  [...entity.fields.values()].filter(({ name, system, formula, type }) => {
    if (system) return name === "state";
    return formula ? formula.stored || formula.frozenWhen !== null : !isImplied(type);
  }),
);

/**
 * The history of one write: an entry for each operation on each record, with what changed until the
 * next one began. A part's changes are its parent's.
 */
export class Journal {
  /** The name of the schedule whose run this write is. */
  schedule: string | null = null;
  /** The warnings that were confirmed, which go into the first entry of the record that the request was about. */
  confirmed: { readonly record: LiveRecord; readonly codes: readonly string[] } | null = null;
  readonly #transaction: Transaction;
  readonly #open = new Map<LiveRecord, Operation>();
  /** The values that earlier entries of this write ended with. */
  readonly #logged = new Map<LiveRecord, readonly Span[]>();
  readonly #entries: Entry[] = [];

  constructor(transaction: Transaction) {
    this.#transaction = transaction;
  }

  /** For a record that nothing has touched yet. */
  opened(record: LiveRecord, name: string, cause: Cause): void {
    this.#open.set(record, { name, cause });
  }

  *begin(record: LiveRecord, name: string, cause: Cause): Work<void> {
    yield* this.#transaction.beforeAction?.(record, name, cause.me) ?? [];
    yield* this.#close(record);
    this.opened(record, name, cause);
  }

  *write(trigger: TriggerKind): Work<void> {
    const { touched, now, actor } = this.#transaction;
    for (const record of this.#open.keys()) yield* this.#close(record);
    for (const record of touched) {
      if (this.#transaction.isDueToPause()) yield* checkpoint();
      if (!record.definition.parent && !this.#open.has(record)) yield* this.#close(record);
    }
    const own = this.#entries.find(({ record }) => record === this.confirmed?.record);
    for (const entry of this.#entries) {
      const { record, operation, changes } = entry;
      const confirmed = entry === own ? JSON.stringify(this.confirmed?.codes) : null;
      const { name, cause } = operation;
      const via = cause.via === "effect" ? VIA_OF_EFFECTS[trigger] : cause.via;
      const schedule = via === "schedule" ? this.schedule : null;
      yield* execute(INSERT, [
        record.entity,
        record.id,
        now,
        cause.me?.id ?? null,
        name,
        via,
        changes,
        schedule,
        confirmed,
        actor.link && via === actor.channel ? actor.link.id : null,
      ]);
      yield* notifyOfEntry(this.#transaction, record, name, via);
    }
  }

  *#close(record: LiveRecord): Work<void> {
    const operation = this.#open.get(record) ?? { name: "update", cause: this.#transaction.causeOf(record) };
    const spans = yield* this.#transaction.resolve(() => this.#spans(record));
    let members = "";
    for (const [at, span] of spans.entries()) {
      const isOfParts = span.field.type.kind === "parts";
      if (isOfParts) spans[at] = yield* this.#spanOfParts(record, span.field);
      const change = isOfParts ? yield* this.#partsChange(spans[at] as Span) : valuesChange(span);
      // A name has no character that JSON escapes.
      if (change) members += `${members && ","}"${span.field.name}":${change}`;
    }
    const changes = `{${members}}`;
    if (changes !== "{}" || operation.name !== "update") this.#entries.push({ operation, record, changes });
    const earlier = this.#logged.get(record);
    this.#logged.set(
      record,
      earlier
        ? [...earlier.filter((old) => !spans.some(({ field }) => field === old.field)), ...spans]
        : spans,
    );
  }

  *#spanOfParts(record: LiveRecord, field: Field): Work<Span> {
    const last = this.#logged.get(record)?.find((span) => span.field === field);
    const from = last ? last.to : yield* this.#partsSnapshot(record.past, field);
    return { field, from, to: yield* this.#partsSnapshot(record.deleted ? null : record, field) };
  }

  /** As `#snapshot`, a part at a time. */
  *#partsSnapshot(record: RecordValue | null, field: Field): Work<Json> {
    const transaction = this.#transaction;
    const snapshots: Json[] = [];
    for (const part of record
      ? yield* transaction.resolve(() => transaction.partsOf(record, field.name))
      : [])
      snapshots.push(yield* transaction.resolve(() => this.#partSnapshot(part)));
    return snapshots;
  }

  *#partsChange({ from, to }: Span): Work<string | null> {
    const change = yield* partsThatDiffer(this.#transaction, from, to);
    const list = (parts: readonly { text: string }[]): string => `[${parts.map(({ text }) => text).join()}]`;
    return change && `{"from":${list(change.from)},"to":${list(change.to)}}`;
  }

  /** Each field that may have changed, with its value at the last entry and now. Those of parts are left to `#spanOfParts`. */
  #spans(record: LiveRecord): Span[] {
    const { past, deleted } = record;
    const logged = this.#logged.get(record);
    const spans: Span[] = [];
    for (const field of recordedFields(record.definition)) {
      if (!deleted && !this.#mayDiffer(record, field)) continue;
      if (field.type.kind === "parts") {
        spans.push({ field, from: null, to: null });
        continue;
      }
      const last = logged?.find((span) => span.field === field);
      const from = last ? last.to : this.#snapshot(past, field);
      spans.push({ field, from, to: this.#snapshot(deleted ? null : record, field) });
    }
    return spans;
  }

  #mayDiffer(record: LiveRecord, field: Field): boolean {
    if (!field.formula) return record.changes.has(field.name);
    return field.formula.stored
      ? this.#transaction.isStale(record, field)
      : record.changes.has(flagName(field.name));
  }

  /** A formula that reads other records changes unseen, so history has only the values that freeze and thaw. */
  #isRecorded(record: RecordValue | null, field: Field): boolean {
    if (field.formula?.stored !== false) return true;
    const versions = record ? [record, this.#transaction.live(record).past] : [];
    return versions.some((version) => version && this.#transaction.isFrozen(version, field));
  }

  #snapshot(record: RecordValue | null, field: Field): Json {
    if (!this.#isRecorded(record, field)) return null;
    const { name, type } = field;
    const value = !record
      ? emptyValue(type)
      : record instanceof LiveRecord
        ? this.#transaction.valueIn(record, field)
        : this.#transaction.field(record, name);
    if (type.kind !== "parts") return inputForm(type, value);
    return (value as readonly RecordValue[]).map((part) => this.#partSnapshot(part));
  }

  #partSnapshot(part: RecordValue): Json {
    const fields = recordedFields(entityOf(this.#transaction.model, part.entity));
    return Object.fromEntries([
      ["id", part.id],
      ...fields.flatMap((each) =>
        this.#isRecorded(part, each) ? [[each.name, this.#snapshot(part, each)]] : [],
      ),
    ]);
  }
}

function valuesChange({ from, to }: Span): string | null {
  const same = from === to || (Array.isArray(from) && JSON.stringify(from) === JSON.stringify(to));
  return same ? null : `{"from":${jsonText(from)},"to":${jsonText(to)}}`;
}
