import type { Json, JsonObject } from "../../../src/common/protocol/json.ts";
import { entityOf } from "../../../src/language/model/lookup.ts";
import type { Entity, Field } from "../../../src/language/model/model.ts";
import type { Dice } from "../dice.ts";
import { CODES, TEXTS, TYPED_TEXTS } from "../generate/productions.ts";
import { mayRead } from "../model/access.ts";
import type { Cell, Data } from "../model/data.ts";
import { toJson } from "../model/values.ts";
import { entityOfId, type Who } from "../steps.ts";

/** Few values, so that they often coincide with one another and with a rule's. */
const INTEGERS = [0, 0, 1, 1, 1, 2, 2, 3, 3, 5, -1, 40];
const AMOUNTS = ["0", "0.5", "1", "1", "2", "2.5", "3", "20", "240"];
const HOURS = [0, 0, 0, -24, 2, 24, 48];
const MOST_PARTS = 3;

export function isWritable({ system, formula, type }: Field): boolean {
  return !system && !formula && !["referrers", "part of", "sequence", "file", "files"].includes(type.kind);
}

/** Makes up what one person sends. */
export class Inputs {
  readonly #data: Data;
  readonly #dice: Dice;
  readonly #who: Who;

  constructor(data: Data, dice: Dice, who: Who) {
    this.#data = data;
    this.#dice = dice;
    this.#who = who;
  }

  /** For a new record, or a change to one or two fields of the record `id`. `covers` takes paths as a grant names them. */
  record(entity: Entity, id: string | null, covers: (path: string) => boolean): JsonObject {
    const dice = this.#dice;
    const fields = [...entity.fields.values()].filter((field) => isWritable(field) && covers(field.name));
    const isGiven = ({ required, default: fallback, type }: Field): boolean =>
      dice.chance(fallback ? 0.3 : required === true ? 0.98 : "entity" in type ? 0.75 : 0.55);
    const given = id === null ? fields.filter(isGiven) : dice.some(fields, 1, dice.pick([1, 1, 2, 3]));
    return Object.fromEntries(
      given.map((field) => [
        field.name,
        field.type.kind === "parts" ? this.#parts(field, id, covers) : this.value(field, id !== null),
      ]),
    );
  }

  /** An edit of the record at the top that changes one field, however deep in its parts. More would hide a change that is overlooked. */
  oneChange({ id, field }: Cell): JsonObject {
    const data = this.#data;
    let input: JsonObject = { [field.name]: this.#otherValue(id, field) };
    for (
      let part = id, holder = data.parentOf(id);
      holder !== null;
      part = holder, holder = data.parentOf(part)
    ) {
      const list = data.row(part).entity.parent?.list as string;
      input = {
        [list]: data
          .records(holder, list)
          .map((each) => ({ id: each.id, ...(each.id === part ? input : {}) })),
      };
    }
    return input;
  }

  #otherValue(id: string, field: Field): Json {
    const dice = this.#dice;
    if (field.type.kind !== "parts") {
      const jsonOf = (record: string): Json =>
        toJson(field, this.#data.get(record, field.name), (each) => each.id);
      const present = JSON.stringify(jsonOf(id));
      // Another record's value makes for a clash or a match.
      const other = dice.chance(0.3) ? dice.any(this.#data.all(entityOfId(id))) : undefined;
      const values = [...(other ? [jsonOf(other.id)] : []), ...[1, 2, 3].map(() => this.value(field, true))];
      return values.find((value) => JSON.stringify(value) !== present) ?? values[0] ?? null;
    }
    const items = this.#data.records(id, field.name).map((each) => ({ id: each.id }));
    if (items.length > 1 && dice.chance(0.6)) return items.toReversed();
    if (dice.below(MOST_PARTS + 1) <= items.length && items.length > 0)
      return items.toSpliced(dice.below(items.length), 1);
    return [...items, this.record(entityOf(this.#data.spec, field.type.entity), null, () => true)];
  }

  #parts({ name, type }: Field, id: string | null, covers: (path: string) => boolean): Json {
    const dice = this.#dice;
    const part = entityOf(this.#data.spec, (type as { entity: string }).entity);
    const inner = (path: string): boolean => covers(`${name}.${path}`);
    const reshapes = inner("id") || dice.chance(0.1);
    const kept = (id === null ? [] : this.#data.records(id, name))
      .filter(() => !reshapes || dice.chance(0.85))
      .map((each) => ({ id: each.id, ...(dice.chance(0.5) ? this.record(part, each.id, inner) : {}) }));
    const count = reshapes && kept.length < MOST_PARTS ? dice.pick(id === null ? [1, 2, 2] : [0, 0, 1]) : 0;
    const items = [...kept, ...Array.from({ length: count }, () => this.record(part, null, inner))];
    return dice.chance(0.25) ? dice.shuffled(items) : items;
  }

  value({ type, required }: Field, mayClear: boolean): Json {
    const dice = this.#dice;
    if (mayClear && type.kind !== "boolean" && dice.chance(required === true ? 0.02 : 0.12)) return null;
    const instant = (): string =>
      new Date(Date.parse(this.#data.now) + dice.pick(HOURS) * 3_600_000).toISOString();
    switch (type.kind) {
      case "integer":
        return dice.pick(INTEGERS);
      case "decimal":
      case "percent":
      case "money":
        return dice.pick(AMOUNTS);
      case "boolean":
        return dice.chance(mayClear ? 0.55 : 0.35);
      case "money in":
        return dice.pick([...AMOUNTS, "1", "2", "1.125"]);
      case "duration":
        return dice.pick(["PT0S", "PT1H", "PT1H30M", "PT24H", "PT37H30M", "-PT1H"]);
      case "currency":
        return dice.pick(CODES);
      case "date":
        return instant().slice(0, 10);
      case "date-time":
        return instant();
      case "text":
      case "long text":
        return dice.pick(TYPED_TEXTS);
      case "email":
        return `${dice.pick(TEXTS)}@example.com`;
      case "phone":
        return `+44 20 7946 000${dice.below(2)}`;
      case "url":
        return `https://example.com/${dice.below(2)}`;
      case "one of":
        return dice.pick(type.choices);
      case "any of":
        return dice.some(type.choices, 0, 3);
      case "reference":
        return this.#targets(type.entity)[0] ?? null;
      case "many":
        return this.#targets(type.entity).slice(0, dice.below(4));
      case "sequence":
      case "file":
      case "files":
      case "part of":
      case "parts":
      case "referrers":
        return null;
    }
  }

  /** Mostly the oldest first, so that records meet, and mostly ones that may be read. */
  #targets(entity: string): string[] {
    const ids = this.#data.all(entity).map(({ id }) => id);
    const readable = this.#dice.chance(0.97) ? ids.filter((id) => mayRead(this.#data, this.#who, id)) : ids;
    return entity !== "user" && this.#dice.chance(0.3) ? readable : this.#dice.shuffled(readable);
  }

  /** A call's response, or a webhook's request. */
  message(): JsonObject {
    const dice = this.#dice;
    const n = dice.chance(0.9) ? dice.below(4) : dice.pick([null, "2", "x", 1.5]);
    return {
      n,
      ok: dice.chance(0.7),
      key: dice.pick([1, 2, 3, 4, null]),
      reference: "AB",
      tracking_number: "CD",
    };
  }
}
