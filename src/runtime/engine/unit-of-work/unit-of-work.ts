import { emptyValue, formulaValue } from "../../../common/field-types/values.ts";
import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import { flagName } from "../../../language/model/frozen.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Formula, Model } from "../../../language/model/model.ts";
import { storedFormulaInputs } from "../../../language/model/reads.ts";
import { allRecords, fieldRule, thisRecord } from "../../../language/rules/build.ts";
import type { Evaluator } from "../../../language/rules/evaluate.ts";
import { MAX_RANGE, RangeTooLong } from "../../../language/rules/limits.ts";
import { bind, type EvaluationContext, rootScope, type Scope } from "../../../language/rules/scope.ts";
import type { ListWalk, Rule, RuleOf } from "../../../language/rules/tree.ts";
import type { Access } from "../../policy/access.ts";
import { checkpoint, firstRow, type Request, type Row, rows, type Work } from "../../storage/database.ts";
import { linkStatements, rowStatements, selectManySql } from "../../storage/queries/rows.ts";
import { requestOf, type Statement } from "../../storage/sql/fragment.ts";
import type { Actor } from "../api.ts";
import { Problem } from "../problem.ts";
import type { Runtime } from "../runtime.ts";
import { Answers } from "./answers.ts";
import { Budget, STEPS } from "./budget.ts";
import { KeptFolds } from "./kept-folds.ts";
import { LongWalks } from "./long-walks.ts";
import type { NodeQuery } from "./node-query.ts";
import { pastField } from "./old-values.ts";
import { Pending } from "./pending.ts";
import { LiveRecord, PastRecord } from "./records.ts";

/** How many rows one statement loads ahead. Each size is a statement to prepare. */
const PRELOADED = [8, 100] as const;

const everyRecord = memoized((entity: Entity) => allRecords(entity.name));
const ownField = memoized((entity: Entity) =>
  memoized((field: Field) => fieldRule(thisRecord(entity.name), field)),
);

/**
 * An identity map of the records that one request has read, and the context in which its rules run. Rules
 * are plain functions, so whatever may read a record must be called inside `resolve`.
 */
export class UnitOfWork implements EvaluationContext {
  readonly runtime: Runtime;
  readonly model: Model;
  readonly actor: Actor;
  readonly access: Access;
  readonly now: string;
  readonly timeZone: string;
  readonly me: LiveRecord | null;
  /** With `me` alone bound. */
  readonly scope: Scope;
  /** The records that a write has made, set or deleted. */
  readonly touched: Set<LiveRecord> = new Set();

  readonly budget: Budget;
  /** How many rules it has handed to the database. */
  queryCount = 0;

  readonly #records = new Map<string, Map<string, LiveRecord>>();
  readonly #answers: Answers;
  #folds: KeptFolds | null = null;
  /** Those of the `resolve` that is running; null outside one. */
  #walks: LongWalks | null = null;

  constructor(runtime: Runtime, actor: Actor) {
    this.runtime = runtime;
    this.model = runtime.model;
    this.actor = actor;
    this.budget = new Budget(this.model);
    this.#answers = new Answers(this.model);
    this.access = runtime.accessOf(actor);
    this.now = runtime.now();
    this.timeZone = runtime.model.timeZone;
    this.me = actor.user && this.record("user", actor.user.id);
    if (this.me) this.me.row = actor.user?.row;
    this.scope = rootScope(this, this.me);
  }

  readonly resolve = <Result>(compute: () => Result): Work<Result> => this.#resolved(compute);

  /** For each round of a loop over records that works out no rule: whether it is time for a `checkpoint`. */
  isDueToPause(): boolean {
    return this.budget.spend(STEPS.listed);
  }

  /** The scope of a rule about a record. */
  about(record: LiveRecord, me: LiveRecord | null = this.me): Scope {
    return bind(bind(me === this.me ? this.scope : rootScope(this, me), "old", record.past), "this", record);
  }

  evaluate(rule: Rule, scope: Scope): Value {
    if (rule.kind === "literal") return rule.value;
    this.budget.enter(rule);
    return this.runtime.evaluator(rule)(scope);
  }

  holds(rule: Rule, record: LiveRecord): boolean {
    return this.evaluate(rule, this.about(record)) === true;
  }

  record(entity: string, id: string): LiveRecord {
    let byId = this.#records.get(entity);
    if (!byId) {
      byId = new Map();
      this.#records.set(entity, byId);
    }
    let record = byId.get(id);
    if (!record) {
      record = new LiveRecord(entityOf(this.model, entity), id);
      byId.set(id, record);
    }
    return record;
  }

  /** Loads the row ahead of time, so that the first rule to read it need not be restarted. */
  *load(entity: string, id: string): Work<LiveRecord> {
    const record = this.record(entity, id);
    if (record.row === undefined) yield* loadRow(record);
    return record;
  }

  /** Loads the rows of the records among these values, many to a statement. */
  *preload(values: Iterable<Value>): Work<void> {
    let batch = new Map<string, LiveRecord>();
    let entity: Entity | undefined;
    for (const each of values) {
      const value = each instanceof PastRecord ? each.present : each;
      if (!(value instanceof LiveRecord) || value.row !== undefined) continue;
      entity ??= value.definition;
      if (value.definition === entity) batch.set(value.id, value);
      if (batch.size < PRELOADED[1]) continue;
      yield* this.#loadRows(entity, batch);
      batch = new Map();
    }
    if (entity && batch.size > 1) yield* this.#loadRows(entity, batch);
  }

  /** The present record, whichever version the value is. */
  live(value: RecordValue): LiveRecord {
    return value instanceof PastRecord ? value.present : (value as LiveRecord);
  }

  /** The value with each record in it as it is now. */
  present(value: Value): Value {
    if (Array.isArray(value)) return value.map((item) => this.present(item));
    return value instanceof PastRecord ? value.present : value;
  }

  /** Whether the database lacks it, even after a flush: it awaits its defaults, or has been deleted. A read has none. */
  isDraft(_record: RecordValue): boolean {
    return false;
  }

  /** Whether the database has a record whose list of these parts lacks one that awaits its defaults. */
  hasDraftsIn(_list: Field): boolean {
    return false;
  }

  exists(record: LiveRecord): boolean {
    return !record.deleted && (record.isNew || this.#rowOf(record) !== null);
  }

  field(value: RecordValue, name: string): Value {
    if (value instanceof PastRecord) return pastField(this, value, name);
    const record = value as LiveRecord;
    const field = fieldOf(record.definition, name);
    if (field.formula && !this.isFrozen(record, field)) {
      const current = field.formula.stored && !this.isStale(record, field);
      return current ? this.stored(record, field) : this.#workedOut(record, field, field.formula);
    }
    const changed = record.changes.get(name);
    if (changed !== undefined) return changed;
    if (field.type.kind !== "referrers") return this.stored(record, field);
    return this.evaluate(ownField(record.definition)(field), bind(this.scope, "this", record));
  }

  valueIn(record: LiveRecord, field: Field): Value {
    return this.field(record, field.name);
  }

  partsOf(record: RecordValue, name: string): readonly LiveRecord[] {
    return this.field(record, name) as readonly LiveRecord[];
  }

  /** Whether it is a formula whose value is frozen in this record, and so is read like a stored field. */
  isFrozen(record: RecordValue, { name, formula }: Field): boolean {
    return Boolean(formula?.frozenWhen) && this.field(record, flagName(name)) === true;
  }

  /** Whether the write may have changed what a stored formula gives. */
  isStale(record: LiveRecord, formula: Field): boolean {
    if (record.isNew) return true;
    const inputs = record.changes.size > 0 ? storedFormulaInputs(record.definition).get(formula) : undefined;
    return inputs?.some((name) => record.changes.has(name)) ?? false;
  }

  /** A column, a `many` or the parts, as stored before the write. */
  stored(record: LiveRecord, field: Field): Value {
    if (record.isNew) return emptyValue(field.type);
    const index = record.table.columnIndex.get(field.name);
    if (index === undefined) {
      const list = record.lists.get(field.name);
      if (list) return list;
      throw new Pending(this.#loadList(record, field));
    }
    return this.runtime.dialect.decode(field.ruleType, this.#rowOf(record)?.[index] ?? null, this);
  }

  all(entity: string): readonly RecordValue[] {
    return this.evaluate(everyRecord(entityOf(this.model, entity)), this.scope) as readonly RecordValue[];
  }

  env(name: string): string | null {
    return this.runtime.env(name);
  }

  kept<Item>(node: Rule, key: RecordValue | string, make: () => Item): Item {
    const known = this.#answers.of<Item>(node);
    if (!known.has(key)) known.set(key, make());
    return known.get(key) as Item;
  }

  bodies(
    node: RuleOf<ListWalk>,
    items: readonly Value[],
    body: Evaluator,
    scope: Scope,
  ): readonly Value[] | null {
    // The rule may have read a formula since it began, or may join several grants.
    this.budget.enter(node);
    const bodies = this.#walks?.bodies(this, node, items, body, scope) ?? null;
    this.budget.count(items.length);
    return bodies;
  }

  /** Null where a rule must be worked out as it is written, and read just what it says. */
  get folds(): KeptFolds | null {
    if (!this.#walks) return null;
    this.#folds ??= new KeptFolds(this);
    return this.#folds;
  }

  /** Told of each node that is handed to the database, whose reads do not go through `field`. */
  beforeQuery(_node: Rule, _scope: Scope): void {}

  query(query: NodeQuery, scope: Scope): Value {
    const request = requestOf(query.statement, scope);
    const key = request.parameters.map((value) => (value === null ? "" : `=${value}`)).join("\0");
    const answer = this.#answers.of(query.node).get(key);
    if (answer !== undefined) return answer;
    this.budget.enter(query.node);
    throw new Pending(this.#answer(query, request, scope, key), true);
  }

  /** The rows of a statement that sees the write so far. */
  *select(statement: Statement, scope: Scope): Work<readonly Row[]> {
    return yield* this.#ask(yield* this.resolve(() => requestOf(statement, scope)));
  }

  /** Writes pending changes, so that a query sees them. A read has none. */
  *flush(): Work<void> {}

  /** Forgets or adjusts what a change concerns. `field` is null if the record was made or deleted. */
  protected noteChange(record: LiveRecord, field: string | null): void {
    this.#answers.changed(record, field);
    this.#folds?.changed(record, field);
  }

  protected forgetAnswers(): void {
    this.#answers.clear();
  }

  protected forgetFolds(): void {
    this.#folds = null;
  }

  *#resolved<Result>(compute: () => Result): Work<Result> {
    const walks = new LongWalks();
    for (;;) {
      if (this.budget.spend(STEPS.rule)) yield* checkpoint();
      let pending: Pending;
      this.#walks = walks;
      try {
        return compute();
      } catch (signal) {
        if (signal instanceof RangeTooLong)
          throw Problem.of("TOO_LARGE", (t) => t.record.rangeTooLong(MAX_RANGE));
        if (!(signal instanceof Pending)) throw signal;
        pending = signal;
      } finally {
        this.#walks = null;
      }
      yield* pending.work;
    }
  }

  #workedOut(record: LiveRecord, field: Field, formula: Formula): Value {
    const answers = this.#answers.of(ownField(record.definition)(field));
    let value = answers.get(record);
    if (value === undefined) {
      value = formulaValue(field.type, this.evaluate(formula.rule, bind(this.scope, "this", record)));
      answers.set(record, value);
    }
    return value;
  }

  #rowOf(record: LiveRecord): Row | null {
    if (record.row === undefined) throw new Pending(loadRow(record));
    return record.row;
  }

  *#answer(query: NodeQuery, request: Request, scope: Scope, key: string): Work<void> {
    const value = yield* query.valueOf(yield* this.#ask(request), scope);
    this.#answers.of(query.node).set(key, value);
  }

  *#ask(request: Request): Work<readonly Row[]> {
    yield* this.flush();
    this.queryCount++;
    this.budget.count(STEPS.query);
    const began = performance.now();
    const found = yield this.budget.withDeadline(request);
    this.budget.waited(performance.now() - began);
    return found;
  }

  *#loadRows(entity: Entity, batch: ReadonlyMap<string, LiveRecord>): Work<void> {
    const size = PRELOADED[batch.size <= PRELOADED[0] ? 0 : 1];
    const ids = [...batch.keys()];
    this.budget.count(STEPS.row * batch.size);
    const padded = Array.from({ length: size }, (_, index) => ids[index] ?? (ids[0] as string));
    for (const row of yield* rows(selectManySql(entity, size), padded))
      (batch.get(row.at(-1) as string) as LiveRecord).row = row;
  }

  *#loadList(record: LiveRecord, { name, type }: Field): Work<void> {
    if (type.kind !== "parts" && type.kind !== "many") throw new Error(`"${name}" is not a stored list`);
    const select =
      type.kind === "parts"
        ? rowStatements(entityOf(this.model, type.entity)).selectParts
        : linkStatements(record.entity, name).select;
    const items: LiveRecord[] = [];
    for (const row of yield* rows(select, [record.id])) {
      const item = this.record(type.entity, row[0] as string);
      if (type.kind === "parts") {
        item.row ??= row;
        item.position = items.length;
      }
      items.push(item);
      if (this.budget.spend(STEPS.row)) yield* checkpoint();
    }
    record.lists.set(name, items);
  }
}

function* loadRow(record: LiveRecord): Work<void> {
  record.row = (yield* firstRow(rowStatements(record.definition).select, [record.id])) ?? null;
}
