import type { RecordValue, Value } from "../../../src/common/values/value.ts";
import { entityOf, fieldOf } from "../../../src/language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../src/language/model/model.ts";
import { compileRule, type Evaluator } from "../../../src/language/rules/evaluate.ts";
import {
  bind,
  type EvaluationContext,
  lookUp,
  rootScope,
  type Scope,
} from "../../../src/language/rules/scope.ts";
import type { Rule } from "../../../src/language/rules/tree.ts";
import { mayRead } from "./access.ts";
import { Undetermined } from "./outcome.ts";
import { emptyValue, fitted } from "./values.ts";

/** A record in a rule. One that was reached through `old` has `past`, the data that it is read from. */
export interface Handle extends RecordValue {
  readonly past?: Data;
}

export interface Row {
  readonly entity: Entity;
  readonly id: string;
  /** A list of parts is kept here too, for its order. A formula is here only to see what another value of it would change. */
  readonly values: Readonly<Record<string, Value>>;
  /** The formulas that were frozen when the last write ended. */
  readonly frozen?: Readonly<Record<string, Value>>;
  /** A new record is not among its entity's until it has its defaults. */
  readonly isDraft?: true;
}

/** One field of one record. */
export interface Cell {
  readonly id: string;
  readonly field: Field;
}

/** In a grant, the variable that says whom `can read` asks about, since `me` says nothing of a link. */
export const READER = "reader@";

export type Variables = Readonly<Record<string, Value>>;

/** All the records at one moment. It never changes, so a formula is worked out anew after any change to anything. */
export class Data implements EvaluationContext {
  readonly spec: Model;
  readonly now: string;
  readonly timeZone: string;
  /** Oldest first. */
  readonly rows: ReadonlyMap<string, Row>;
  /** Those that effects have deleted in the write under way, which still read as they last were. */
  readonly deleted: ReadonlyMap<string, Row>;
  readonly #computed = new Map<string, Value>();

  constructor(
    spec: Model,
    now: string,
    rows: ReadonlyMap<string, Row> = new Map(),
    deleted: Data["deleted"] = new Map(),
  ) {
    this.spec = spec;
    this.now = now;
    this.timeZone = spec.timeZone;
    this.rows = rows;
    this.deleted = deleted;
  }

  at(now: string): Data {
    return new Data(this.spec, now, this.rows);
  }

  withRow(row: Row): Data {
    return new Data(this.spec, this.now, new Map(this.rows).set(row.id, row), this.deleted);
  }

  with(id: string, values: Row["values"]): Data {
    const row = this.row(id);
    return this.withRow({ ...row, values: { ...row.values, ...values } });
  }

  /** Without the record and its parts. */
  without(id: string): Data {
    const rows = new Map(this.rows);
    for (const gone of this.withParts(id)) rows.delete(gone.id);
    const holder = this.parentOf(id);
    const list = this.row(id).entity.parent?.list;
    const data = new Data(this.spec, this.now, rows, this.deleted);
    if (!holder || !list) return data;
    return data.with(holder, { [list]: this.records(holder, list).filter((part) => part.id !== id) });
  }

  /** As an effect deletes it. */
  deleting(id: string): Data {
    const last = this.withParts(id).map((row) => [row.id, row] as const);
    return new Data(this.spec, this.now, this.without(id).rows, new Map([...this.deleted, ...last]));
  }

  row(id: string): Row {
    const row = this.rows.get(id) ?? this.deleted.get(id);
    if (!row) throw new Error(`The model has no record ${id}`);
    return row;
  }

  handle(id: string): Handle {
    return { entity: this.row(id).entity.name, id };
  }

  /** The record as it is in this data, for a rule that is asked of other data. */
  asPast({ entity, id }: RecordValue): Handle {
    return { entity, id, past: this };
  }

  parentOf(id: string): string | null {
    const { entity, values } = this.row(id);
    return entity.parent && ((values[entity.parent.field] as Handle | null)?.id ?? null);
  }

  /** The record that holds a part, at the top; any other record is its own. */
  rootOf(id: string): string {
    const parent = this.parentOf(id);
    return parent === null ? id : this.rootOf(parent);
  }

  withParts(id: string): Row[] {
    const row = this.row(id);
    const lists = [...row.entity.fields.values()].filter(({ type }) => type.kind === "parts");
    return [
      row,
      ...lists.flatMap(({ name }) => this.records(id, name).flatMap((part) => this.withParts(part.id))),
    ];
  }

  get(id: string, name: string): Value {
    if (name === "id") return id;
    const row = this.row(id);
    if (name in row.values) return row.values[name] ?? null;
    const key = `${id} ${name}`;
    if (!this.#computed.has(key)) this.#computed.set(key, this.#compute(row, fieldOf(row.entity, name)));
    return this.#computed.get(key) ?? null;
  }

  /** Those that a field holds, whether one or a list. */
  records(id: string, name: string): Handle[] {
    return recordsIn(this.get(id, name));
  }

  isFrozen(id: string, { name, formula }: Field): boolean {
    const when = formula?.frozenWhen;
    return when ? name in (this.row(id).frozen ?? {}) && this.holds(when, { this: this.handle(id) }) : false;
  }

  /** As a write ends: each formula whose Frozen when is true keeps the value that it has now. */
  withFrozenValues(): Data {
    const rows = new Map(this.rows);
    for (const row of this.rows.values()) {
      const fields = [...row.entity.fields.values()].filter(({ formula }) => formula?.frozenWhen);
      const holding = fields.filter(({ formula }) =>
        this.holds(formula?.frozenWhen ?? null, { this: this.handle(row.id) }),
      );
      const frozen = Object.fromEntries(holding.map(({ name }) => [name, this.get(row.id, name)]));
      if (fields.length > 0) rows.set(row.id, { ...row, frozen });
    }
    return new Data(this.spec, this.now, rows, this.deleted);
  }

  /** Whether a stored or frozen reference leads to a record of which this is true. */
  refersTo(id: string, field: Field, isTarget: (id: string) => boolean): boolean {
    const isLink = field.type.kind === "reference" || field.type.kind === "many";
    return (
      isLink &&
      (!field.formula || this.isFrozen(id, field)) &&
      this.records(id, field.name).some((each) => isTarget(each.id))
    );
  }

  #isReferredTo(target: string): boolean {
    return [...this.rows.values()].some(({ id, entity }) =>
      [...entity.fields.values()].some(
        (field) => !field.formula && this.refersTo(id, field, (each) => each === target),
      ),
    );
  }

  #compute(row: Row, field: Field): Value {
    const { type, formula } = field;
    const self = this.handle(row.id);
    if (this.isFrozen(row.id, field)) return row.frozen?.[field.name] ?? null;
    if (formula) return fitted(field, this.evaluate(formula.rule, { this: self }));
    if (type.kind === "referrers")
      return this.all(type.entity).filter((each) =>
        this.records(each.id, type.via).some(({ id }) => id === row.id),
      );
    return emptyValue(field);
  }

  evaluate(rule: Rule, variables: Variables): Value {
    let scope: Scope = rootScope(this, null);
    for (const name in variables) scope = bind(scope, name, variables[name] ?? null);
    return evaluatorOf(rule)(scope);
  }

  /** A rule that is left out holds. */
  holds(rule: Rule | null, variables: Variables): boolean {
    return rule === null || this.evaluate(rule, variables) === true;
  }

  field(record: Handle, name: string): Value {
    const { past } = record;
    const data = past ?? this;
    const field = fieldOf(entityOf(this.spec, record.entity), name);
    if (!data.rows.has(record.id) && !data.deleted.has(record.id)) return emptyValue(field);
    if (data.deleted.has(record.id) && data.#isReferredTo(record.id))
      throw new Undetermined("a reference to a deleted record may read as empty");
    const value = data.get(record.id, name);
    if (!past || value === null || !("entity" in field.type)) return value;
    return Array.isArray(value) ? value.map((each) => past.asPast(each)) : past.asPast(value as Handle);
  }

  all(entity: string): Handle[] {
    const found: Handle[] = [];
    for (const row of this.rows.values())
      if (row.entity.name === entity && !row.isDraft) found.push({ entity, id: row.id });
    return found;
  }

  record(entity: string, id: string): Handle {
    return { entity, id };
  }

  env(name: string): string {
    return settingOf(name);
  }
}

/** No call is ever sent, so any value will do. */
export function settingOf(name: string): string {
  return name;
}

export function recordsIn(value: Value): Handle[] {
  return (Array.isArray(value) ? value : [value]).filter(
    (item): item is Handle => typeof item === "object" && item !== null && "id" in item,
  );
}

const evaluators = new WeakMap<Rule, Evaluator>();

function evaluatorOf(rule: Rule): Evaluator {
  const evaluator = evaluators.get(rule) ?? compileRule(rule, canRead);
  evaluators.set(rule, evaluator);
  return evaluator;
}

function canRead(node: Rule): Evaluator | undefined {
  if (node.kind !== "readable") return undefined;
  const record = evaluatorOf(node.record);
  return (scope) => {
    const target = record(scope) as Handle | null;
    const me = lookUp(scope, "me") as Handle | null;
    const reader = (lookUp(scope, READER) as string | null) ?? me?.id ?? null;
    return target !== null && mayRead(scope.context as Data, reader, target.id);
  };
}
