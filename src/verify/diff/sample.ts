import { memoized } from "../../common/values/cache.ts";
import { BY_ID, type RecordValue, type Value } from "../../common/values/value.ts";
import { compileRule, type Evaluator } from "../../language/rules/evaluate.ts";
import { bind, type EvaluationContext, lookUp, rootScope } from "../../language/rules/scope.ts";
import type { Rule, RuleOf } from "../../language/rules/tree.ts";
import { type Shown, SUBJECT } from "./reading.ts";

/** Something that an evaluation looked at. */
export type Read =
  | { readonly kind: "column"; readonly record: RecordValue; readonly column: string; readonly value: Value }
  | ({ readonly kind: "formula"; readonly record: RecordValue; readonly value: Value } & Shown)
  | { readonly kind: "table"; readonly table: string }
  | { readonly kind: "clock"; readonly value: Value };

interface Trace extends EvaluationContext {
  readonly reads: Read[];
}

/** A few records of the shared data, a user and a time. Ids are unique across tables. */
export class Sample {
  readonly variables: Map<string, RecordValue | null> = new Map();
  readonly #now: string;
  readonly #timeZone: string;
  readonly #records = new Map<string, RecordValue>();
  readonly #values = new Map<string, Value>();

  constructor(now: string, timeZone: string) {
    this.#now = now;
    this.#timeZone = timeZone;
  }

  get records(): RecordValue[] {
    return [...this.#records.values()];
  }

  add(record: RecordValue): void {
    this.#records.set(record.id, record);
  }

  get({ id }: RecordValue, column: string): Value {
    const value = this.#values.get(`${id} ${column}`) ?? null;
    // A list holds no record that has been taken out.
    return Array.isArray(value) ? value.filter((item) => !this.#isGone(item)) : value;
  }

  set({ id }: RecordValue, column: string, value: Value): void {
    this.#values.set(`${id} ${column}`, value);
  }

  with(record: RecordValue, column: string, value: Value): Sample {
    const copy = this.#copy();
    copy.set(record, column, value);
    return copy;
  }

  without({ id }: RecordValue): Sample {
    const copy = this.#copy();
    copy.#records.delete(id);
    return copy;
  }

  /** Whether the rule is true, by the engine's own evaluator, and what settles that. */
  ask(rule: Rule): { holds: boolean; reads: readonly Read[] } {
    const reads: Read[] = [];
    let isWhole = [...this.variables.values()].every((record) => !this.#isGone(record));
    const trace: Trace = {
      ...BY_ID,
      reads,
      now: this.#now,
      timeZone: this.#timeZone,
      env: () => null,
      field: (record, column) => {
        const value = this.get(record, column);
        isWhole &&= !this.#isGone(value);
        reads.push({ kind: "column", record, column, value });
        return value;
      },
      all: (table) => {
        reads.push({ kind: "table", table });
        return this.records.filter(({ entity }) => entity === table);
      },
    };
    let scope = bind(rootScope(trace, null), SUBJECT, this.variables.get("this") ?? null);
    for (const [name, value] of this.variables) scope = bind(scope, name, value);
    return { holds: evaluatorOf(rule)(scope) === true && isWhole, reads };
  }

  #isGone(value: Value): boolean {
    return isRecord(value) && !this.#records.has(value.id);
  }

  #copy(): Sample {
    const copy = new Sample(this.#now, this.#timeZone);
    for (const [name, value] of this.variables) copy.variables.set(name, value);
    for (const record of this.records) copy.add(record);
    for (const [key, value] of this.#values) copy.#values.set(key, value);
    return copy;
  }
}

export function isRecord(value: Value): value is RecordValue {
  return typeof value === "object" && value !== null && "id" in value;
}

/** Each shared subtree is compiled once. */
const evaluatorOf: (rule: Rule) => Evaluator = memoized((rule: Rule): Evaluator => {
  if (rule.kind === "and" || rule.kind === "or") return byDecisiveItem(rule);
  if (rule.kind === "document") return byContent(rule);
  const plain = compileRule(rule, (node) => (node === rule ? undefined : evaluatorOf(node)));
  const isClock = rule.kind === "apply" && (rule.operation === "now" || rule.operation === "today");
  if (!isClock && !("shows" in rule)) return plain;
  return (scope) => {
    const value = plain(scope);
    const record = lookUp(scope, "this") as RecordValue;
    const read: Read = isClock
      ? { kind: "clock", value }
      : { kind: "formula", record, value, shows: (rule as Rule & Shown).shows };
    (scope.context as Trace).reads.push(read);
    return value;
  };
});

/** No PDF is made here, so a document stands for the values that it shows. */
function byContent({ items }: RuleOf<"document">): Evaluator {
  const textOf = (value: Value): string =>
    Array.isArray(value) ? `[${value.map(textOf)}]` : isRecord(value) ? value.id : String(value);
  return (scope) => JSON.stringify(items.map((item) => textOf(evaluatorOf(item)(scope))));
}

/** Where one item settles it, what the others read is beside the point. */
function byDecisiveItem({ kind, items }: RuleOf<"and" | "or">): Evaluator {
  const decisive = kind === "or";
  return (scope) => {
    const { reads } = scope.context as Trace;
    const start = reads.length;
    let result: boolean | null = !decisive;
    for (const item of items) {
      const own = reads.length;
      const value = evaluatorOf(item)(scope);
      if (value === null) result = null;
      if (value !== decisive) continue;
      reads.splice(start, own - start);
      return decisive;
    }
    return result;
  };
}
