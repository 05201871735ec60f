import { choicesOfType, holdsFiles, holdsList, valueTypeOf } from "../../common/field-types/index.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import { isPlainObject, type Json } from "../../common/protocol/json.ts";
import { Decimal } from "../../common/values/decimal.ts";
import { DAY_MS, durationText, monthsText } from "../../common/values/duration.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field } from "../../language/model/model.ts";
import type { Type } from "../../language/rules/types.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { FIRST_FREE_TEXT, readToken, type Sym, type SymbolicContext } from "../symbolic/context.ts";
import type { Column } from "../symbolic/heap.ts";
import { partEntities, writableFields } from "../symbolic/input.ts";
import { headersKey, type StepTrigger } from "../symbolic/triggers.ts";
import { columnsOf, linkOf } from "../symbolic/write.ts";
import { USER_NAMES } from "./bounds.ts";
import { actorName } from "./link-holders.ts";
import { sampleText } from "./sample-text.ts";
import type { OpenWrite, Unrolling } from "./unrolling.ts";

/** Stands for the id of whichever record comes to be in a slot, or of a new upload. */
export class Placeholder {
  readonly slot: Term | null;
  /** For a text that spells the record's id or number: which of them. Null for a reference. */
  readonly field: string | null;

  constructor(slot: Term | null, field: string | null = null) {
    this.slot = slot;
    this.field = field;
  }
}

/** Input as the API takes it, with placeholders. */
export type Given = Json | Placeholder | readonly Given[] | Input;

export interface Input {
  readonly [field: string]: Given;
}

export interface Person {
  readonly name: string;
  readonly slot: Term;
  /** Their roles, and the fields that the specification adds to User. */
  readonly fields: Input;
}

export interface Step {
  readonly trigger: StepTrigger;
  /** The actor's slot; null for nobody. For the holder of a link, see `link-holders.ts`. */
  readonly by: Term | null;
  readonly on: Term;
  /** Days since 1970. */
  readonly day: number;
  /** For a call or a webhook, its JSON is under `json`, and a webhook's `headers` are beside it. */
  readonly input: Input;
  /** By entity, the slots that it fills. */
  readonly fills: ReadonlyMap<string, readonly Term[]>;
}

export interface Counterexample {
  readonly users: readonly Person[];
  readonly steps: readonly Step[];
  /** Who reads at the end, in a counterexample about reading. */
  readonly reader: Term | null;
  /** The day on which it ends, which may be later than its last step. */
  readonly lastDay: number;
}

/**
 * Reads a counterexample out of the solver's example. It is run first to learn which terms to ask for,
 * and so it asks `value` for every one, whatever the answers are.
 */
export function counterexampleOf(unrolling: Unrolling, value: (term: Term) => bigint): Counterexample {
  // One text may go into an email field and a plain one. The first reading finds the strictest field of each.
  const textTypes = new Map<bigint, FieldType>();
  read(unrolling, value, textTypes);
  return read(unrolling, value, textTypes);
}

function read(
  unrolling: Unrolling,
  value: (term: Term) => bigint,
  textTypes: Map<bigint, FieldType>,
): Counterexample {
  const { context, heap, users, entities } = unrolling.bounds;
  const { terms, model } = context;
  const is = (condition: Term): boolean => value(terms.bit(condition)) === 1n;

  function givenOf(units: bigint, type: Type, fieldType?: FieldType): Given {
    if (type.kind === "file") return new Placeholder(null);
    if (type.kind === "text" && fieldType && !["text", "long text"].includes(fieldType.kind))
      textTypes.set(units, fieldType);
    const json = spelled(context, units, type, textTypes.get(units));
    const token = typeof json === "string" ? readToken(json) : null;
    return token ? new Placeholder(token.slot, token.field) : json;
  }

  function given(entity: Entity, field: Field, symIn: (column: Column) => Sym): Given {
    const { type } = field;
    const syms = columnsOf(context, entity.name, field).map(symIn);
    if (holdsList(type) && !holdsFiles(type)) {
      const members =
        "entity" in type
          ? context.slotsOf(type.entity).map((slot) => new Placeholder(slot))
          : choicesOfType(type);
      return (members as readonly Given[]).filter((_, index) => is(context.isTrue(syms[index] as Sym)));
    }
    const [sym] = syms as [Sym];
    const units = value(sym.value);
    if (is(sym.none)) return null;
    if (holdsFiles(type)) return holdsList(type) ? [new Placeholder(null)] : new Placeholder(null);
    if ("entity" in type) return new Placeholder(String(units));
    const usual = givenOf(units, field.ruleType, type);
    return typeof usual === "string" ? sampleText(entity, field, usual, Number(ordinalOf(units))) : usual;
  }

  function fieldsIn(
    { request }: OpenWrite,
    entity: Entity,
    fields: readonly Field[],
    id: Term,
    always?: ReadonlySet<string>,
  ): Input {
    const entries = fields.flatMap((field) => {
      const isGiven = always?.has(field.name) ? TRUE : request.gives(entity, field, id);
      const input = isGiven === FALSE ? null : given(entity, field, (column) => request.value(column, id));
      return is(isGiven) ? [[field.name, input] as const] : [];
    });
    return Object.fromEntries(entries);
  }

  /** The record's fields and parts. */
  function recordIn(step: OpenWrite, holder: Entity, id: Term): Input {
    const { heap: after, start } = step.write.draft?.view ?? step.view;
    const lists = partEntities(model, holder).flatMap((part) => {
      const items = context.slotsOf(part.name).flatMap((slot) => {
        const input = recordIn(step, part, slot);
        const existed = is(start.exists(part.name, slot));
        const isListed = terms.and(
          after.exists(part.name, slot),
          terms.equal(after.read(linkOf(part), slot).value, id),
        );
        return is(isListed) ? [existed ? { id: new Placeholder(slot), ...input } : input] : [];
      });
      const list = part.parent?.list ?? "";
      return is(step.request.names(holder, list)) ? [[list, items] as const] : [];
    });
    return { ...fieldsIn(step, holder, writableFields(holder), id), ...Object.fromEntries(lists) };
  }

  function jsonIn(key: string): Given {
    const reads = context.jsonReads.filter(({ path }) => path[0] === key);
    return reads.reduce<Given>((json, { path, type, fieldType, sym }) => {
      const units = value(sym.value);
      if (is(sym.none)) return json;
      return placed(
        json,
        path.slice(1),
        type.kind === "record" ? new Placeholder(String(units)) : givenOf(units, type, fieldType),
      );
    }, {});
  }

  function inputFor(step: OpenWrite): Input {
    const { trigger, request } = step;
    switch (trigger.kind) {
      case "create":
      case "update":
        return recordIn(step, trigger.entity, request.id);
      case "action": {
        const { asks } = trigger.row;
        const required = new Set(asks.flatMap(({ field, optional }) => (optional ? [] : field)));
        return fieldsIn(
          step,
          trigger.entity,
          asks.map(({ field }) => fieldOf(trigger.entity, field)),
          request.id,
          required,
        );
      }
      case "delete":
      case "timer":
      case "schedule":
        return {};
      case "call end":
      case "mail":
        return { json: jsonIn(request.key) };
      case "receive":
        return { json: jsonIn(request.key), headers: jsonIn(headersKey(request)) };
    }
  }

  const steps = unrolling.writes.flatMap((step): Step[] => {
    const { trigger, request, view } = step;
    const isFilled = (entity: string, slot: Term): boolean =>
      is(terms.and(view.heap.exists(entity, slot), terms.not(view.start.exists(entity, slot))));
    const taken = {
      trigger,
      by: actorName(view, value),
      on: request.id,
      day: Number(value(view.clock.today)),
      input: inputFor(step),
      fills: new Map(
        entities.map(({ name }) => [name, context.slotsOf(name).filter((slot) => isFilled(name, slot))]),
      ),
    };
    return is(step.isTaken) ? [taken] : [];
  });
  const user = entityOf(model, "user");
  const open = writableFields(user).filter(({ name }) => !["name", "email", "active"].includes(name));
  const people = users.map((slot, index) => ({
    name: USER_NAMES[index] as string,
    slot,
    fields: Object.fromEntries(
      open.map((field) => [field.name, given(user, field, (column) => heap.read(column, slot))]),
    ),
  }));
  return {
    users: people,
    steps,
    reader: actorName(unrolling.end, value),
    lastDay: Number(value(unrolling.end.clock.today)),
  };
}

/** A small number that tells one of the solver's texts from the others. */
function ordinalOf(units: bigint): bigint {
  return ((units < 0n ? -units : units) % BigInt(FIRST_FREE_TEXT)) + 1n;
}

function spelled(
  context: SymbolicContext,
  units: bigint,
  type: Type,
  fieldType: FieldType = { kind: "text" },
): Json {
  switch (type.kind) {
    case "boolean":
      return units === 1n;
    case "number":
      return new Decimal(units, type.scale).toFixed(type.scale);
    case "date":
      return new Date(Number(units) * DAY_MS).toISOString().slice(0, 10);
    case "date-time":
      return new Date(Number(units)).toISOString();
    case "duration":
      return durationText(Number(units));
    case "months":
      return monthsText(Number(units));
    case "null":
    case "file":
    case "json":
    case "text":
    case "record":
    case "list":
    case "context": {
      const { domain } = valueTypeOf(fieldType);
      const number = Number(ordinalOf(units));
      return (
        context.textOf(units) ?? (domain.kind === "text" ? domain.example(number) : `Some text ${number}`)
      );
    }
  }
}

function placed(json: Given, path: readonly (string | number)[], value: Given): Given {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  if (typeof key === "number") return [placed(Array.isArray(json) ? (json[0] ?? null) : null, rest, value)];
  const members = isPlainObject(json) ? (json as Input) : {};
  return {
    ...members,
    [key]: placed(Object.hasOwn(members, key) ? (members[key] ?? null) : null, rest, value),
  };
}
