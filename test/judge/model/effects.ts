import { asDecimal } from "../../../src/common/values/decimal.ts";
import type { JsonValue, Value } from "../../../src/common/values/value.ts";
import { entityOf, fieldOf } from "../../../src/language/model/lookup.ts";
import type { Action, Entity, Transition } from "../../../src/language/model/model.ts";
import type { Assignment, Effect } from "../../../src/language/rules/tree.ts";
import { queueCall } from "./calls.ts";
import { type Data, type Handle, recordsIn, type Variables } from "./data.ts";
import { fillDefaults } from "./defaults.ts";
import { keptDocument } from "./documents.ts";
import { Refused, Undetermined } from "./outcome.ts";
import { fitted, fromJson } from "./values.ts";
import type { Write } from "./write.ts";

// docs/rules.md, "Effects", and docs/language.md, section 4.

/** The docs allow 16. The model does not count exactly as far: it tells a short chain from an endless one. */
export const SHALLOW = 10;
export const ENDLESS = 24;
const MOST_RECORDS = 80;

export function runEffects(write: Write, effects: readonly Effect[], outer: Variables): void {
  let variables = outer;
  for (const effect of effects) variables = { ...variables, ...run(write, effect, variables) };
}

/** Gives the names that it binds. */
function run(write: Write, effect: Effect, variables: Variables): Variables {
  const target = (rule: (Effect & { kind: "take" })["record"]): string | null => {
    const record = write.data.evaluate(rule, variables) as Handle | null;
    return record && write.data.rows.has(record.id) ? record.id : null;
  };
  write.events.add(`effect ${effect.kind}`);
  switch (effect.kind) {
    case "assign": {
      const id = target(effect.record);
      if (id === null) return {};
      write.set(id, effect.field, assigned(write.data, write.data.row(id).entity, effect, variables));
      return {};
    }
    case "create": {
      const id = create(write, entityOf(write.data.spec, effect.entity), effect.values, variables);
      return effect.as === null ? {} : { [effect.as]: write.data.handle(id) };
    }
    case "delete": {
      const id = target(effect.record);
      if (id !== null) remove(write, id);
      return {};
    }
    case "take": {
      const id = target(effect.record);
      const action = entityOf(write.data.spec, effect.entity).workflow?.actions.get(effect.action);
      if (id === null || !action) return {};
      const row = chooseRow(write, id, action.rows);
      nested(write, () => takeRow(write, id, action, row));
      return {};
    }
    case "call": {
      const call = write.data.spec.calls.get(effect.call);
      const id = target(effect.record);
      if (call && (call.entity === null || id !== null)) queueCall(write, call, id);
      return {};
    }
    case "for": {
      const items = write.data.evaluate(effect.list, variables) as Value[];
      if (items.length > 1) write.events.add("loop of several turns");
      for (const item of items) runEffects(write, effect.body, { ...variables, [effect.variable]: item });
      return {};
    }
    case "if":
      if (write.data.holds(effect.condition, variables)) runEffects(write, effect.body, variables);
      return {};
    case "let":
      return { [effect.variable]: write.data.evaluate(effect.value, variables) };
    case "do": {
      const id = target(effect.record);
      if (id === null) return {};
      const { this: record = null, old = null } = write.about(id);
      runEffects(write, effect.body, { ...variables, [effect.variable]: record, [effect.past]: old });
      return {};
    }
  }
}

/** To erase is the same, since the model keeps no history. */
function remove(write: Write, id: string): void {
  const holder = write.data.parentOf(id);
  write.data = write.data.deleting(id);
  if (holder === null) write.moments.push(write.data);
  else write.touch(holder);
}

function assigned(
  data: Data,
  entity: Entity,
  { field: name, value: rule }: Assignment,
  variables: Variables,
): Value {
  const field = fieldOf(entity, name);
  if (rule.kind === "document") return keptDocument(data, rule, name, variables);
  const value = data.evaluate(rule, variables);
  if (recordsIn(value).some(({ id }) => data.deleted.has(id))) throw new Refused([], "any");
  if (rule.type.kind !== "json") return fitted(field, value);
  const json = (value as JsonValue | null)?.json ?? null;
  const number = field.ruleType.kind === "number" ? asDecimal(json) : null;
  const read = number ? fitted(field, number) : fromJson(data, field, json);
  if (read === undefined) throw new Refused(["INVALID"], "any");
  return read;
}

function create(write: Write, entity: Entity, values: readonly Assignment[], variables: Variables): string {
  if (write.data.rows.size > MOST_RECORDS) throw new Undetermined("there are too many records");
  const given = Object.fromEntries(
    values.map((each) => [each.field, assigned(write.data, entity, each, variables)]),
  );
  const holder = entity.parent && (given[entity.parent.field] as Handle | null);
  if (entity.parent && !holder) throw new Refused(["REQUIRED"]);
  const id = write.add(entity, given);
  if (entity.parent && holder) {
    const { list } = entity.parent;
    write.set(holder.id, list, [...write.data.records(holder.id, list), write.data.handle(id)]);
  }
  fillDefaults(write, id);
  nested(write, () => begin(write, [id]));
  return id;
}

/** Numbers new records, and runs their On create: those of parts first. */
export function begin(write: Write, ids: readonly string[]): void {
  for (const id of ids) write.giveNumbers(id, null);
  const isPart = (id: string): number => Number(write.data.parentOf(id) !== null);
  for (const id of ids.toSorted((a, b) => isPart(b) - isPart(a))) {
    const { onCreate } = write.data.row(id).entity;
    if (onCreate.length > 0) write.events.add("On create");
    runEffects(write, onCreate, write.about(id));
    write.unborn.delete(id);
  }
}

function nested(write: Write, work: () => void): void {
  write.depth++;
  if (write.depth > SHALLOW) write.events.add("deep");
  if (write.depth > ENDLESS) throw new Refused(["INVALID"]);
  work();
  write.depth--;
}

/** The first row whose From and When hold. */
export function chooseRow(write: Write, id: string, rows: readonly Transition[]): Transition {
  const from = rows.filter((row) => row.from.includes(write.data.get(id, "state") as string));
  if (from.length === 0) throw new Refused(["WRONG_STATE"]);
  const row = from.find(({ when }) => write.data.holds(when, write.about(id)));
  if (!row) throw new Refused([from[0]?.otherwise?.code ?? "NOT_NOW"]);
  return row;
}

/** `from` is the data that the When saw, if the actor has since filled in what the action asks. */
export function takeRow(write: Write, id: string, action: Action, row: Transition, from = write.data): void {
  write.taken.push({ id, action: action.name, me: write.me, data: from });
  write.events.add(`took ${write.data.row(id).entity.name}.${action.name} ${row.line}`);
  if (row.to !== null) {
    write.set(id, "state", row.to);
    write.entered.add(id);
  }
  write.giveNumbers(id, action.name);
  runEffects(write, row.does, write.about(id));
}
