import type { RecordValue, Value } from "../../../common/values/value.ts";
import { dependenciesOf, ITSELF, type Step } from "../../../language/model/dependencies.ts";
import type { Entity, Model } from "../../../language/model/model.ts";
import { bind, bindAll } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import { keyOf } from "../unit-of-work/answers.ts";
import { pastScope, pastValue } from "../unit-of-work/old-values.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { Transaction } from "./transaction.ts";

export interface Watched {
  readonly entity: Entity;
  readonly rule: Rule;
}

/** Each record's changed fields, or null if it was made or deleted. */
export type Changes = Iterable<readonly [LiveRecord, readonly string[] | null]>;

interface Watch<Item> {
  readonly item: Item;
  readonly fields: Set<string>;
  readonly back: readonly Step[];
}

/** Finds the records for which a rule must be looked at again, from what a write has changed. */
export class Watchers<Item extends Watched> {
  readonly #byEntity = new Map<string, Watch<Item>[]>();

  /** `narrows` is that of `dependenciesOf`, for each item. */
  constructor(model: Model, items: readonly Item[], narrows: (item: Item) => boolean = () => false) {
    for (const item of items) {
      const byWay = new Map<readonly Step[], Watch<Item>>();
      for (const { entity, field, back } of dependenciesOf(
        model,
        item.entity.name,
        item.rule,
        narrows(item),
      )) {
        let watch = byWay.get(back);
        if (!watch) {
          watch = { item, fields: new Set(), back };
          byWay.set(back, watch);
          this.#byEntity.set(entity, [...(this.#byEntity.get(entity) ?? []), watch]);
        }
        watch.fields.add(field);
      }
    }
  }

  /** For rules that are asked once, at the end: `changes` are those since before the write. */
  *affected(transaction: Transaction, changes: Changes): Work<Map<Item, Set<LiveRecord>>> {
    const affected = new Map<Item, Set<LiveRecord>>();
    if (changes instanceof Map && !this.#watchesAny(changes)) return affected;
    for (const lookup of yield* this.tracker(transaction).lookups(changes)) {
      const found = affected.get(lookup.item) ?? new Set();
      affected.set(lookup.item, found);
      for (const record of yield* lookup.records()) {
        found.add(record);
        if (transaction.isDueToPause()) yield* checkpoint();
      }
    }
    return affected;
  }

  #watchesAny(changes: ReadonlyMap<LiveRecord, unknown>): boolean {
    for (const { entity } of changes.keys()) if (this.#byEntity.has(entity)) return true;
    return false;
  }

  /** For rules that are asked again and again within one write. */
  tracker(transaction: Transaction): Tracker<Item> {
    return new Tracker(this.#byEntity, transaction);
  }
}

/** The last step of a way back, which is the one that can reach many records. The same step from the same values is the same object. */
export interface Lookup<Item> {
  readonly item: Item;
  records(): Work<LiveRecord[]>;
}

/** What a step reads of one record at one moment, by the names of its inputs. */
interface Inputs {
  readonly values: ReadonlyMap<string, Value>;
  /** The same for the same values. */
  readonly key: string;
}

/** Null where the record did not exist, or did not meet the step's condition. */
type Readings = Map<Step, Map<LiveRecord, Inputs | null>>;

/**
 * Follows the ways back through one write. A record matters both to those that reach it now and to those that did when
 * their rules were last asked. So each step is taken twice: from what it reads of the record now, and from what it read
 * the time before, which may have lasted for only part of the write.
 */
export class Tracker<Item> {
  readonly #byEntity: ReadonlyMap<string, readonly Watch<Item>[]>;
  readonly #transaction: Transaction;
  readonly #earlier: Readings = new Map();
  readonly #stamped = new Set<LiveRecord>();
  readonly #lookups = new Map<Watch<Item>, Map<string, Lookup<Item>>>();

  constructor(byEntity: ReadonlyMap<string, readonly Watch<Item>[]>, transaction: Transaction) {
    this.#byEntity = byEntity;
    this.#transaction = transaction;
  }

  /** `changes` are those since the last call. */
  *lookups(changes: Changes): Work<Set<Lookup<Item>>> {
    const transaction = this.#transaction;
    const found = new Set<Lookup<Item>>();
    const present: Readings = new Map();
    for (const [watch, first] of yield* this.#starts(changes)) {
      let records: Iterable<LiveRecord> = first;
      for (const step of watch.back.slice(0, -1)) {
        const reached = new Set<LiveRecord>();
        for (const inputs of yield* this.#inputs(step, records, present)) {
          for (const record of yield* this.#follow(step, inputs)) {
            reached.add(record);
            if (transaction.isDueToPause()) yield* checkpoint();
          }
        }
        records = reached;
      }
      const last = watch.back.at(-1) ?? ITSELF;
      for (const inputs of yield* this.#inputs(last, records, present)) {
        found.add(this.#lookup(watch, last, inputs));
        if (transaction.isDueToPause()) yield* checkpoint();
      }
    }
    for (const [step, readings] of present) {
      for (const [record, inputs] of readings) {
        at(this.#earlier, step).set(record, inputs);
        if (transaction.isDueToPause()) yield* checkpoint();
      }
    }
    return found;
  }

  *#starts(changes: Changes): Work<Map<Watch<Item>, LiveRecord[]>> {
    const starts = new Map<Watch<Item>, LiveRecord[]>();
    for (const [record, fields] of changes) {
      if (this.#transaction.isDueToPause()) yield* checkpoint();
      const watches = this.#byEntity.get(record.entity) ?? [];
      const isRestamped = watches.some((watch) => isStamp(watch.fields)) && this.#isRestamped(record);
      for (const watch of watches) {
        // Whatever came to refer to a new record has itself changed.
        if (fields === null && watch.back[0]?.byId) continue;
        const isRead = fields?.some((field) => watch.fields.has(field)) ?? true;
        if (!isRead && !(isRestamped && isStamp(watch.fields))) continue;
        const records = starts.get(watch) ?? [];
        starts.set(watch, records);
        records.push(record);
      }
    }
    return starts;
  }

  /** One write is one version, so the stamps move at the first change to a record, and back if it is undone. */
  #isRestamped(record: LiveRecord): boolean {
    const isStamped = this.#transaction.isChanged(record);
    if (isStamped === this.#stamped.has(record)) return false;
    if (isStamped) this.#stamped.add(record);
    else this.#stamped.delete(record);
    return true;
  }

  /** The different values that the step has to be taken from, for these records. */
  *#inputs(step: Step, records: Iterable<LiveRecord>, present: Readings): Work<Inputs[]> {
    const found = new Map<string, Inputs>();
    if (!step.byId) yield* this.#transaction.preload(records);
    for (const record of records) {
      if (this.#transaction.isDueToPause()) yield* checkpoint();
      let now = at(present, step).get(record);
      if (now === undefined) now = record.deleted && !step.byId ? null : yield* this.#read(step, record);
      at(present, step).set(record, now);
      let then = step.byId ? null : this.#earlier.get(step)?.get(record);
      if (then === undefined) then = record.past && (yield* this.#read(step, record.past));
      for (const inputs of [now, then]) if (inputs) found.set(inputs.key, inputs);
    }
    return [...found.values()];
  }

  #read({ variable, condition, inputs }: Step, record: RecordValue): Work<Inputs | null> {
    const transaction = this.#transaction;
    const isPast = record !== transaction.live(record);
    const scope = bind(isPast ? pastScope(transaction) : transaction.scope, variable, record);
    const evaluate = (rule: Rule): Value =>
      isPast ? pastValue(transaction, rule, scope) : transaction.evaluate(rule, scope);
    return transaction.resolve(() => {
      if (evaluate(condition) !== true) return null;
      const values = new Map(
        inputs.map(({ name, standsFor }) => [name, transaction.present(evaluate(standsFor))]),
      );
      return { values, key: keyOf([...values.values()]) };
    });
  }

  *#follow({ rule }: Step, { values }: Inputs): Work<LiveRecord[]> {
    const transaction = this.#transaction;
    const scope = bindAll(transaction.scope, values);
    const reached = yield* transaction.resolve(() => transaction.evaluate(rule, scope));
    return (Array.isArray(reached) ? reached : reached ? [reached] : []) as LiveRecord[];
  }

  #lookup(watch: Watch<Item>, step: Step, inputs: Inputs): Lookup<Item> {
    const known = at(this.#lookups, watch);
    const lookup = known.get(inputs.key) ?? { item: watch.item, records: () => this.#existing(step, inputs) };
    known.set(inputs.key, lookup);
    return lookup;
  }

  *#existing(step: Step, inputs: Inputs): Work<LiveRecord[]> {
    return (yield* this.#follow(step, inputs)).filter(({ deleted }) => !deleted);
  }
}

/** These change with any other field. */
function isStamp(fields: ReadonlySet<string>): boolean {
  return fields.has("version") || fields.has("updated_at");
}

function at<Outer, Key, Item>(maps: Map<Outer, Map<Key, Item>>, outer: Outer): Map<Key, Item> {
  const map = maps.get(outer) ?? new Map<Key, Item>();
  maps.set(outer, map);
  return map;
}
