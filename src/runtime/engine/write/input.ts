import type { Reading } from "../../../common/field-types/definition.ts";
import { definitionOf } from "../../../common/field-types/index.ts";
import { holdsFreeText, readInput } from "../../../common/field-types/values.ts";
import type { Message } from "../../../common/i18n/server.ts";
import type { FieldTypeOf } from "../../../common/protocol/field-type.ts";
import { isPlainObject } from "../../../common/protocol/json.ts";
import { memoized } from "../../../common/values/cache.ts";
import type { Value } from "../../../common/values/value.ts";
import { entityOf, rootOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { fieldRule, thisRecord } from "../../../language/rules/build.ts";
import type { Access } from "../../policy/access.ts";
import { visibleItems } from "../../policy/mask.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import { claimUpload } from "../files.ts";
import { failure } from "../problem.ts";
import { readerVisibility } from "../read/permissions.ts";
import { didYouMean, isReadable, quote } from "../request-checks.ts";
import { STEPS } from "../unit-of-work/budget.ts";
import { isId } from "../unit-of-work/ids.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { Input, Supplied } from "./permission.ts";
import type { Transaction } from "./transaction.ts";

/** The fields that the input gives for each new record, so that the others get their defaults. */
export type Given = Map<LiveRecord, ReadonlySet<string>>;

export interface Applied {
  readonly given: Given;
  /** The lists that gain or lose a part, which takes a grant of their `id`. */
  readonly reshaped: readonly Supplied[];
}

/** Keeps the reply to a body of nothing but nonsense short. */
const MAX_UNKNOWN_FIELDS = 100;

interface Assignment {
  readonly record: LiveRecord;
  readonly field: Field;
  readonly value: Value;
}

/**
 * Reads a caller's input into a record and its parts, and notes each failure. All of it is read
 * before any is set, so that one field cannot make another's target readable. With `keepIds`, a new
 * part may bring its id.
 */
export function* applyInput(
  transaction: Transaction,
  record: LiveRecord,
  input: Input,
  { keepIds = false } = {},
): Work<Applied> {
  const reader = new InputReader(transaction, keepIds);
  yield* reader.read(record, input, "");
  for (const each of reader.assignments) {
    if (!transaction.setIfSimple(each.record, each.field, each.value))
      yield* transaction.set(each.record, each.field, each.value, transaction.cause);
  }
  for (const each of reader.refusals) transaction.refuse(each.record, each.field, each.problem);
  return reader;
}

const shownLinks = memoized((access: Access) =>
  memoized((entity: Entity) =>
    memoized((field: Field) => visibleItems(access, fieldRule(thisRecord(entity.name), field), field)),
  ),
);

class InputReader {
  readonly assignments: Assignment[] = [];
  readonly refusals: { record: LiveRecord; field: Field; problem: Message }[] = [];
  readonly given: Given = new Map();
  readonly reshaped: Supplied[] = [];
  readonly #transaction: Transaction;
  readonly #keepIds: boolean;
  #unknownFields = 0;

  constructor(transaction: Transaction, keepIds: boolean) {
    this.#transaction = transaction;
    this.#keepIds = keepIds;
  }

  *read(record: LiveRecord, input: Input, prefix: string): Work<void> {
    const { fields, label } = record.definition;
    const names = Object.keys(input);
    if (record.isNew) this.given.set(record, new Set(names));
    for (const name of names) {
      const raw = input[name];
      const field = fields.get(name);
      if (!field) {
        if (this.#unknownFields++ >= MAX_UNKNOWN_FIELDS) continue;
        const detail = `${label} has no field ${quote(name)}.${didYouMean(name, fields.keys())}`;
        this.#transaction.failures.push(failure("INVALID", detail, prefix + name));
      } else if (name !== "id") {
        const needsNoRecord = record.isNew && definitionOf(field.type).holds === "values";
        const reading = needsNoRecord
          ? readInput(field.type, raw)
          : yield* this.#value(record, field, raw, prefix + name);
        if ("value" in reading) this.assignments.push({ record, field, value: reading.value });
        else this.refusals.push({ record, field, problem: reading.problem });
      }
    }
  }

  *#value(record: LiveRecord, field: Field, raw: unknown, place: string): Work<Reading> {
    const { type } = field;
    const { holds, isList } = definitionOf(type);
    if (holds === "values") {
      const reading = readInput(type, raw);
      const isAltered = holdsFreeText(type) && !("value" in reading && reading.value === raw);
      return isAltered && (yield* this.#isSentBack(record, field, raw)) ? { value: raw as string } : reading;
    }
    if (type.kind === "parts") return yield* this.#parts(record, field, type, raw, place);
    if (isList) {
      if (raw !== null && !Array.isArray(raw)) return { problem: "must be a list of ids" };
      return yield* this.#ids(record, field, raw ?? []);
    }
    if (raw === null || raw === "") return { value: null };
    const reading = yield* this.#ids(record, field, [raw]);
    return "value" in reading ? { value: (reading.value as Value[])[0] ?? null } : reading;
  }

  /** A text that was stored untidied, by format version 1, is not edited by being sent back as it was shown. */
  *#isSentBack(record: LiveRecord, field: Field, raw: unknown): Work<boolean> {
    if (record.isNew || typeof raw !== "string") return false;
    const transaction = this.#transaction;
    return yield* transaction.resolve(
      () =>
        transaction.field(record, field.name) === raw &&
        readerVisibility(transaction).shows(record, field.name),
    );
  }

  /** Ids of records that the actor may read, or of files that they uploaded, or what is there now. */
  *#ids(record: LiveRecord, field: Field, raws: readonly unknown[]): Work<Reading> {
    const transaction = this.#transaction;
    const { type } = field;
    const { shown, hidden } = yield* transaction.resolve(() => this.#present(record, field));
    const values: Value[] = [];
    for (const raw of new Set(raws)) {
      if ("entity" in type) {
        const target = isId(raw) ? transaction.record(type.entity, raw) : null;
        const allowed =
          target &&
          (shown.has(target) || (yield* transaction.resolve(() => isReadable(transaction, target))));
        if (!allowed)
          return {
            problem: (t) => t.field.visible(entityOf(transaction.model, type.entity).label),
          };
        values.push(target);
      } else {
        const allowed = isId(raw) && (shown.has(raw) || (yield* claimUpload(transaction, raw)));
        if (!allowed) return { problem: (t) => t.field.uploaded };
        values.push(raw);
      }
    }
    // The actor cannot have meant to remove or move links that they were never shown.
    for (const [position, link] of hidden) values.splice(position, 0, link);
    return { value: values };
  }

  #present(record: LiveRecord, field: Field): { shown: ReadonlySet<Value>; hidden: [number, Value][] } {
    const transaction = this.#transaction;
    if (record.isNew) return { shown: new Set(), hidden: [] };
    const all = [transaction.field(record, field.name) ?? []].flat() as Value[];
    const rule = shownLinks(transaction.access)(record.definition)(field);
    const visible = new Set([transaction.evaluate(rule, transaction.about(record)) ?? []].flat() as Value[]);
    const shown = readerVisibility(transaction).shows(record, field.name) ? visible : new Set<Value>();
    return { shown, hidden: [...all.entries()].filter(([, value]) => !visible.has(value)) };
  }

  *#parts(
    record: LiveRecord,
    field: Field,
    type: FieldTypeOf<"parts" | "referrers">,
    raw: unknown,
    place: string,
  ): Work<Reading> {
    const transaction = this.#transaction;
    const items: unknown = raw ?? [];
    if (!Array.isArray(items) || !items.every(isPlainObject)) return { problem: "must be a list of objects" };
    const stored = yield* transaction.resolve(() => transaction.partsOf(record, field.name));
    const unclaimed = new Map<unknown, LiveRecord>(stored.map((part) => [part.id, part]));
    const parts: LiveRecord[] = [];
    for (const [index, item] of items.entries()) {
      const id = item.id ?? null;
      let part = unclaimed.get(id);
      unclaimed.delete(id);
      if (!part && this.#keepIds && isId(id) && !transaction.exists(yield* transaction.load(type.entity, id)))
        part = transaction.make(entityOf(transaction.model, type.entity), transaction.cause, record, id);
      if (!part && id !== null) {
        const detail = `This id is not that of an item of ${field.label}, or stands twice. A new item has no id.`;
        transaction.failures.push(failure("INVALID", detail, `${place}.${index}.id`));
      }
      part ??= transaction.make(entityOf(transaction.model, type.entity), transaction.cause, record);
      parts.push(part);
      if (transaction.budget.spend(STEPS.row)) yield* checkpoint();
      yield* this.read(part, item, `${place}.${index}.`);
    }
    if (unclaimed.size > 0 || parts.some((part) => part.isNew)) {
      const { prefix } = rootOf(transaction.model, record.definition);
      this.reshaped.push({ field, path: `${prefix}${field.name}.id`, place });
    }
    return { value: parts };
  }
}
