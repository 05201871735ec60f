import { holdsFiles } from "../../../common/field-types/index.ts";
import { fromInputForm, readInput } from "../../../common/field-types/values.ts";
import type { Json, JsonObject } from "../../../common/protocol/json.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Field } from "../../../language/model/model.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { firstRow, type Work } from "../../storage/database.ts";
import { LiveRecord } from "../unit-of-work/records.ts";
import { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

const DELETION = `SELECT changes FROM _history JOIN _deleted ON id = record
  WHERE record = ? AND _deleted.entity = ? AND erased_at IS NULL AND operation = 'delete' ORDER BY position DESC LIMIT 1`;
const CREATION =
  "SELECT at, actor FROM _history WHERE record = ? AND operation = 'create' ORDER BY position DESC LIMIT 1";

/** Thrown by a read of what is not known: a record that is missing, or a value that history does not have. */
class Unknown {
  readonly missing: LiveRecord | null;

  constructor(missing: LiveRecord | null) {
    this.missing = missing;
  }
}

/**
 * Today's data with deleted records put back, in memory, so that grants can be asked about them. A grant may go through
 * a record that has been deleted too, which is then put back as well. One that needs what is not known does not hold.
 */
export class DeletedRecords extends UnitOfWork {
  /** The last values of each record and part that has been put back, as history has them. Empty ones are left out. */
  readonly #values = new Map<LiveRecord, JsonObject>();
  readonly #unknown = new Map<LiveRecord, Set<string>>();

  /** The record's last values; null if it is not deleted, or has been erased. */
  *putBack(record: LiveRecord): Work<JsonObject | null> {
    const known = this.#values.get(record);
    if (known) return known;
    const deletion = yield* firstRow(DELETION, [record.id, record.entity]);
    if (!deletion) return null;
    const changes = Object.entries(JSON.parse(deletion[0] as string) as Record<string, { from: Json }>);
    const creation = (yield* firstRow(CREATION, [record.id])) as [string, string | null] | undefined;
    const values = {
      ...Object.fromEntries(changes.map(([name, { from }]) => [name, from])),
      ...(creation && { created_at: creation[0], created_by: creation[1] }),
    };
    this.#fill(record, values);
    this.forgetAnswers();
    return values;
  }

  *isTrueOf(rule: Rule, record: LiveRecord): Work<boolean> {
    return (yield* this.verdictOn(rule, record)) === true;
  }

  /** Whether the rule is true; null if it needs what is not known. */
  *verdictOn(rule: Rule, record: LiveRecord): Work<boolean | null> {
    for (;;) {
      try {
        return yield* this.resolve(() => this.holds(rule, record));
      } catch (signal) {
        if (!(signal instanceof Unknown)) throw signal;
        if (!signal.missing || !(yield* this.putBack(signal.missing))) return null;
      }
    }
  }

  /** A rule must read no more than it says, since what it skips may not be known. */
  override get folds(): null {
    return null;
  }

  /** No query can read a record that the database lacks. */
  override isDraft(record: RecordValue): boolean {
    return record instanceof LiveRecord && (record.isNew || !this.exists(record));
  }

  override field(record: RecordValue, name: string): Value {
    if (!(record instanceof LiveRecord)) return super.field(record, name);
    if (name === "id") return record.id;
    if (!this.exists(record)) throw new Unknown(record);
    if (this.#unknown.get(record)?.has(name)) throw new Unknown(null);
    // A frozen formula has the value that it had.
    return record.changes.get(name) ?? super.field(record, name);
  }

  #fill(record: LiveRecord, values: JsonObject): void {
    const unknown = new Set<string>();
    record.isNew = true;
    this.#values.set(record, values);
    this.#unknown.set(record, unknown);
    for (const field of record.definition.fields.values()) {
      const stored = values[field.name];
      // A formula's rule may have changed since, so it is worked out anew.
      if (field.formula && !field.formula.frozenWhen) continue;
      // A part is recorded with all its fields, and a record with those that were not empty.
      const wasAdded = record.definition.parent
        ? stored === undefined && field.default !== null
        : stored === null;
      const isLacking = field.system ? stored === undefined : wasAdded;
      if (stored === undefined && !isLacking) continue;
      const value = isLacking ? undefined : this.#valueOf(record, field, stored as Json);
      if (value === undefined) unknown.add(field.name);
      else record.changes.set(field.name, value);
    }
  }

  /** Undefined for a value that the field cannot hold since a migration. */
  #valueOf(holder: LiveRecord, { type }: Field, stored: Json): Value | undefined {
    if (stored === null || holdsFiles(type)) return fromInputForm(type, stored);
    if (!("entity" in type)) {
      const reading = readInput(type, stored);
      return "value" in reading ? reading.value : undefined;
    }
    if (!Array.isArray(stored)) return this.record(type.entity, stored as string);
    if (type.kind !== "parts") return stored.map((id) => this.record(type.entity, id as string));
    const link = entityOf(this.model, type.entity).parent?.field as string;
    return (stored as readonly JsonObject[]).map((values) => {
      const part = this.record(type.entity, values.id as string);
      this.#fill(part, { ...values, [link]: holder.id });
      return part;
    });
  }
}
