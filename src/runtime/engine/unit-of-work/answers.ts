import { memoized } from "../../../common/values/cache.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import type { Model } from "../../../language/model/model.ts";
import { type Reads, readsOf } from "../../../language/model/reads.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { type LiveRecord, PastRecord } from "./records.ts";

/** By entity, the fields that are read. An entity that is here at all matters when one of its records is made or deleted. */
const fieldsByEntity = memoized(({ fields, tables }: Reads) => {
  const read = new Map([...tables].map((name) => [name, new Set<string>()]));
  const of = (entity: string): Set<string> =>
    read.get(entity) ?? (read.set(entity, new Set()).get(entity) as Set<string>);
  for (const [{ name, type }, entity] of fields) {
    of(entity.name).add(name);
    if ("entity" in type) of(type.entity);
  }
  return read;
});

/** Whether a change can alter what a rule gives. `field` is null if the record was made or deleted. */
export function concerns(reads: Reads, { entity }: LiveRecord, field: string | null): boolean {
  const read = fieldsByEntity(reads).get(entity);
  // These two change with any other field.
  return (
    read !== undefined && (field === null || read.has(field) || read.has("version") || read.has("updated_at"))
  );
}

/** The same text for values of one type that no rule can tell apart. Not for JSON or a context. */
export function keyOf(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(keyOf).join()}]`;
  if (value instanceof Decimal) return value.toString();
  if (value instanceof PastRecord) return `old ${value.id}`;
  return typeof value === "object" && value !== null ? (value as RecordValue).id : JSON.stringify(value);
}

/** What rules have given, each for as long as nothing changes that it reads. */
export class Answers {
  readonly #model: Model;
  readonly #byRule = new Map<Rule, Map<unknown, unknown>>();

  constructor(model: Model) {
    this.#model = model;
  }

  of<Item = Value>(rule: Rule): Map<unknown, Item> {
    let answers = this.#byRule.get(rule);
    if (!answers) {
      answers = new Map();
      this.#byRule.set(rule, answers);
    }
    return answers as Map<unknown, Item>;
  }

  changed(record: LiveRecord, field: string | null): void {
    if (this.#byRule.size === 0) return;
    for (const rule of this.#byRule.keys())
      if (concerns(readsOf(this.#model, rule), record, field)) this.#byRule.delete(rule);
  }

  clear(): void {
    if (this.#byRule.size > 0) this.#byRule.clear();
  }
}
