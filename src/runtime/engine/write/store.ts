import type { RecordValue } from "../../../common/values/value.ts";
import { freezablesOf } from "../../../language/model/frozen.ts";
import type { Field } from "../../../language/model/model.ts";
import { storedFormulaInputs } from "../../../language/model/reads.ts";
import { execute, type SqlValue, type Work } from "../../storage/database.ts";
import { linkStatements, rowStatements, updateSql } from "../../storage/queries/rows.ts";
import { addKeys, keyedFields, keyOf } from "../../storage/schema/unique-keys.ts";
import type { SearchIndex } from "../../storage/search/dialect.ts";
import { columnValue } from "../unit-of-work/column-values.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { Transaction } from "./transaction.ts";

const POSITION = "_position";

/** Writes a transaction's records to the database, each time only what it does not have yet. */
export class Store {
  readonly #transaction: Transaction;
  readonly #unsaved = new Map<LiveRecord, Set<string>>();
  readonly #inserted = new Set<LiveRecord>();

  constructor(transaction: Transaction) {
    this.#transaction = transaction;
  }

  get #search(): SearchIndex {
    return this.#transaction.runtime.dialect.search;
  }

  mark(record: LiveRecord, field: string | null): void {
    const fields = this.#unsaved.get(record) ?? new Set();
    this.#unsaved.set(record, field === null ? fields : fields.add(field));
  }

  renumber(parts: readonly LiveRecord[]): void {
    parts.forEach((part, position) => {
      if (part.position !== position) this.mark(part, POSITION);
      part.position = position;
    });
  }

  *flush(): Work<void> {
    for (const [record, fields] of this.#unsaved) {
      if (this.#transaction.awaitingDefaults.has(record)) continue;
      if (record.deleted) yield* this.#delete(record);
      else {
        if (record.isNew && !this.#inserted.has(record)) yield* this.#insert(record);
        else yield* this.#update(record, fields);
        for (const link of record.table.links) if (fields.has(link.name)) yield* this.#relink(record, link);
      }
      this.#unsaved.delete(record);
    }
  }

  *#insert(record: LiveRecord): Work<void> {
    const values = yield* this.#encoded(record, record.table.columns);
    for (const field of keyedFields(record.definition))
      values.push(keyOf(values[record.table.columns.indexOf(field)]));
    if (record.definition.parent) values.push(BigInt(record.position));
    yield* execute(rowStatements(record.definition).insert, values);
    yield* this.#search.noteInserted(record.table, record.id, values, this.#transaction.inBulk);
    this.#inserted.add(record);
  }

  *#update(record: LiveRecord, fields: Set<string>): Work<void> {
    if (!record.isNew && record.changes.size > 0) fields.add("version").add("updated_at");
    for (const [formula, inputs] of storedFormulaInputs(record.definition)) {
      if (inputs.some((name) => fields.has(name))) fields.add(formula.name);
    }
    for (const { field, flag } of freezablesOf(record.definition))
      if (fields.has(flag.name)) fields.add(field.name);
    const columns = record.table.columns.filter((field) => fields.has(field.name));
    const names = columns.map((field) => field.name);
    const values = yield* this.#encoded(record, columns);
    yield* this.#transaction.deferredUniques?.beforeChange(record.definition, names) ?? [];
    addKeys(record.definition, names, values);
    if (fields.has(POSITION)) {
      names.push(POSITION);
      values.push(BigInt(record.position));
    }
    if (names.length > 0) yield* execute(updateSql(record.entity, names), [...values, record.id]);
    yield* this.#search.noteUpdated(record.table, record.id, columns, values);
  }

  *#delete(record: LiveRecord): Work<void> {
    yield* this.#transaction.deferredUniques?.beforeChange(record.definition, null) ?? [];
    for (const link of record.table.links) {
      // Validation may yet ask what the record was linked to.
      yield* this.#transaction.resolve(() => this.#transaction.stored(record, link));
      yield* execute(linkStatements(record.entity, link.name).clear, [record.id]);
    }
    yield* execute(rowStatements(record.definition).delete, [record.id]);
    yield* this.#search.noteDeleted(record.table, record.id);
  }

  *#relink(record: LiveRecord, field: Field): Work<void> {
    const { clear, insert } = linkStatements(record.entity, field.name);
    const transaction = this.#transaction;
    const targets = yield* transaction.resolve(() => {
      // What has thawed may still be read through `old`, or be frozen again.
      if (field.formula) transaction.stored(record, field);
      const isLive = field.formula && !transaction.isFrozen(record, field);
      return isLive ? [] : (transaction.field(record, field.name) as readonly RecordValue[]);
    });
    yield* execute(clear, [record.id]);
    for (const [position, target] of targets.entries()) {
      yield* execute(insert, [record.id, target.id, BigInt(position)]);
    }
  }

  #encoded(record: LiveRecord, columns: readonly Field[]): Work<SqlValue[]> {
    const transaction = this.#transaction;
    return transaction.resolve(() =>
      columns.map((field) =>
        transaction.runtime.dialect.encode(field.ruleType, columnValue(transaction, record, field)),
      ),
    );
  }
}
