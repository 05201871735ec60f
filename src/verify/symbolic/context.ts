import type { ValueType } from "../../common/field-types/definition.ts";
import { choicesOfType, definitionOf } from "../../common/field-types/index.ts";
import { readInput } from "../../common/field-types/values.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import { type Decimal, powerOfTen } from "../../common/values/decimal.ts";
import { DAY_MS } from "../../common/values/duration.ts";
import { caselessKey } from "../../common/values/text.ts";
import { FIRST_MS, LAST_MS } from "../../common/values/time.ts";
import type { Value } from "../../common/values/value.ts";
import type { Model } from "../../language/model/model.ts";
import { scaleOf, type Type } from "../../language/rules/types.ts";
import { FALSE, numeral, type Term, Terms, TRUE, type Traits } from "../smt/terms.ts";
import type { Heap } from "./heap.ts";

/**
 * A value that may not be known. Each is an integer: a number's units at its type's scale, 0 or 1,
 * days or milliseconds since 1970, a record's identity, or the code of a text or of a piece of JSON.
 */
export interface Sym {
  readonly none: Term;
  readonly value: Term;
  /** For a record: where its fields are read, if not in the present. */
  readonly heap?: Heap;
  /** When they are read there. Always, if it is left out. */
  readonly isPast?: Term;
  /** For JSON: the way to it from `request` or `response`, from which a search puts the whole together. */
  readonly path?: readonly (string | number)[];
}

/** An item that may or may not be in a list. With variables, it stands for one item for each of their values. */
export interface Item {
  readonly present: Term;
  readonly sym: Sym;
  /** Outermost first. */
  readonly over: readonly Dimension[];
}

export interface Dimension {
  readonly variable: Term;
  /** Items come in the order of this. */
  readonly rank: Term;
}

/** A piece of JSON that a rule has read as some type. */
export interface JsonRead {
  readonly path: readonly (string | number)[];
  readonly type: Type;
  /** That of the field in which it is stored. */
  readonly fieldType?: FieldType;
  readonly sym: Sym;
}

/**
 * How a product or quotient of two unknowns is put to the solver, which is slow at them. An `abstract` one is any
 * number of the right sign, which only a proof can use. In a `small` one a factor is 1, 2 or the like, which only a search can.
 */
export type Products = "exact" | "abstract" | "small";

export interface ContextOptions {
  /** In a search: the texts that someone might type because a rule looks for them. */
  readonly sayable?: readonly string[];
  readonly products?: Products;
  /** False leaves functions of text unknown in a search too, for a caller that mends the texts afterwards. */
  readonly guessesText?: boolean;
}

export const NONE: Sym = { none: TRUE, value: "0" };

/** Texts that the specification does not spell are coded from here on. */
export const FIRST_FREE_TEXT = 1_000_000;

/** In a search, begins a text that stands for a record's id or number. No real text holds it. */
const TOKEN = "\0";

export function known(value: Term): Sym {
  return { none: FALSE, value };
}

export function tokenFor(slot: Term, field: string): string {
  return [TOKEN, slot, field].join(" ");
}

export function readToken(text: string): { slot: Term; field: string } | null {
  const [mark, slot = "", field = ""] = text.split(" ");
  return mark === TOKEN ? { slot, field } : null;
}

/** What all the terms of one question share. */
export class SymbolicContext {
  readonly model: Model;
  readonly terms: Terms = new Terms();
  /** The identities that each entity's records can have; null where there may be any number. */
  readonly slots: ReadonlyMap<string, readonly Term[]> | null;
  readonly jsonReads: JsonRead[] = [];
  readonly products: Products;
  readonly guessesText: boolean;
  /** Whether any product or quotient has been put otherwise than exactly. */
  isApproximate = false;
  readonly #texts: string[] = [];
  readonly #codes = new Map<string, number>();
  readonly #sayable: readonly string[];
  #newTexts = 0;

  constructor(
    model: Model,
    slots: SymbolicContext["slots"] = null,
    { sayable = [], products = "exact", guessesText = true }: ContextOptions = {},
  ) {
    this.model = model;
    this.slots = slots;
    this.products = products;
    this.guessesText = guessesText && slots !== null;
    this.#sayable = sayable;
  }

  slotsOf(entity: string): readonly Term[] {
    return this.slots?.get(entity) ?? [];
  }

  text(text: string): Term {
    // From 2, so that no code looks like a truth.
    if (!this.#codes.has(text)) this.#codes.set(text, this.#texts.push(text) + 1);
    return numeral(this.#codes.get(text) as number);
  }

  /** For a search: a text that this has not given before. */
  newText(): Term {
    return numeral(FIRST_FREE_TEXT + 100 + this.#newTexts++);
  }

  /** For a search: the same term for two texts that a Unique takes for one. Those that it makes up are all unlike. */
  caselessKey(value: Term): Term {
    const firsts = new Map<string, string>();
    let key = value;
    for (const text of new Set([...this.#sayable, ...this.#texts])) {
      if (readToken(text)) continue;
      const first = firsts.get(caselessKey(text));
      if (first === undefined) firsts.set(caselessKey(text), text);
      else key = this.terms.ite(this.terms.equal(value, this.text(text)), this.text(first), key);
    }
    return key;
  }

  textOf(code: bigint): string | undefined {
    return this.#texts[Number(code) - 2];
  }

  /** Not for records, lists or JSON. */
  literal(value: Value, type: Type): Sym {
    if (value === null) return NONE;
    switch (type.kind) {
      case "number":
        return known(numeral((value as Decimal).unitsAt(scaleOf(type))));
      case "boolean":
      case "duration":
      case "months":
        return known(numeral(Number(value)));
      case "date":
        return known(numeral(Date.parse(value as string) / DAY_MS));
      case "date-time":
        return known(numeral(Date.parse(value as string)));
      case "null":
      case "file":
      case "json":
      case "text":
      case "record":
      case "list":
      case "context":
        return known(this.text(value as string));
    }
  }

  truth(condition: Term): Sym {
    return known(this.terms.bit(condition));
  }

  isTrue({ none, value }: Sym): Term {
    return this.terms.and(this.terms.not(none), this.terms.equal(value, "1"));
  }

  isFalse({ none, value }: Sym): Term {
    return this.terms.and(this.terms.not(none), this.terms.equal(value, "0"));
  }

  /** Null equals null, unless `strict`. */
  same(left: Sym, right: Sym, strict = false): Term {
    const { terms } = this;
    const alike = terms.and(
      terms.not(left.none),
      terms.not(right.none),
      terms.equal(left.value, right.value),
    );
    return strict ? alike : terms.or(alike, terms.and(left.none, right.none));
  }

  choose(condition: Term, yes: Sym, no: Sym): Sym {
    if (condition === TRUE || condition === FALSE) return condition === TRUE ? yes : no;
    const { terms } = this;
    const none = terms.either(condition, yes.none, no.none);
    if (yes.none === TRUE || no.none === TRUE) return { ...(yes.none === TRUE ? no : yes), none };
    const value = terms.ite(condition, yes.value, no.value);
    const heap = yes.heap ?? no.heap;
    if (!heap) return { none, value, path: yes.path ?? no.path };
    const isPast = (sym: Sym): Term => (sym.heap ? (sym.isPast ?? TRUE) : FALSE);
    return { none, value, heap, isPast: terms.either(condition, isPast(yes), isPast(no)) };
  }

  /** Any value of the type, or null. The same key and items give the same one. */
  unknown(key: string, type: Type, items: readonly Term[] = [], traits: Traits = {}): Sym {
    const { terms } = this;
    const { domain, isCommon } = traits;
    const none = terms.unknown(`${key} none`, "Bool", items, { domain, isCommon });
    if (type.kind === "boolean") return { none, value: terms.bit(terms.unknown(key, "Bool", items, traits)) };
    const [least, most] = LIMITS[type.kind] ?? [];
    const range = least && most ? (value: Term): Term => terms.between(value, least, most) : traits.range;
    return { none, value: terms.unknown(key, "Int", items, { ...traits, range }) };
  }

  /** One of these, or null. */
  oneOf(key: string, values: readonly Term[], items: readonly Term[] = []): Sym {
    const { terms } = this;
    const [last, ...others] = values.toReversed();
    if (last === undefined) return NONE;
    return {
      none: terms.unknown(`${key} none`, "Bool", items),
      value: others.reduce(
        (rest, value) => terms.ite(terms.unknown(`${key} is ${value}`, "Bool", items), value, rest),
        last,
      ),
    };
  }

  /** Any value that a field can hold. */
  unknownIn(key: string, type: FieldType, ruleType: Type, items: readonly Term[] = [], domain?: string): Sym {
    const definition = definitionOf(type);
    if (this.slots && "entity" in type) return this.oneOf(key, this.slotsOf(type.entity), items);
    if (definition.holds !== "values" || definition.isList)
      return this.unknown(key, ruleType, items, { domain });
    const range = (value: Term): Term => this.#isInDomain(value, type, definition);
    const sym =
      this.slots && definition.domain.kind === "choices"
        ? this.oneOf(
            key,
            choicesOfType(type).map((choice) => this.text(choice)),
            items,
          )
        : this.unknown(key, ruleType, items, { domain, range });
    return definition.empty === null ? sym : known(sym.value);
  }

  /** For a search: the same value, which must then be one that the field can hold. */
  fitting(type: FieldType, given: Term): Term {
    const { terms } = this;
    const definition = definitionOf(type);
    if (definition.holds !== "values" || definition.domain.kind === "all") return given;
    const range = (value: Term, [item = "0"]: readonly Term[]): Term =>
      terms.and(terms.equal(value, item), this.#isInDomain(value, type, definition));
    return terms.unknown(`fitting ${JSON.stringify(type)}`, "Int", [given], { range });
  }

  /** A proof may allow more than the API takes. A search may not, since what it finds is replayed. */
  #isInDomain(value: Term, type: FieldType, { domain }: ValueType<FieldType, boolean>): Term {
    const { terms } = this;
    const isText = (text: string): Term => terms.equal(value, this.text(text));
    switch (domain.kind) {
      case "all":
        return TRUE;
      case "choices":
        return terms.or(...choicesOfType(type).map(isText));
      case "digits": {
        // The solver is quickest while its numbers fit in a machine word.
        const largest =
          powerOfTen(Math.min(domain.digits, this.products === "small" ? 9 : domain.digits)) - 1n;
        return this.slots ? terms.between(value, -largest, largest) : TRUE;
      }
      case "text": {
        if (!this.slots) return terms.not(isText(""));
        const fitting = this.#sayable.filter((text) => {
          if (readToken(text)) return type.kind === "text";
          const reading = readInput(type, text);
          return "value" in reading && reading.value === text;
        });
        return terms.or(terms.compare(">=", value, numeral(FIRST_FREE_TEXT)), ...fitting.map(isText));
      }
    }
  }
}

const LIMITS: Partial<Record<Type["kind"], readonly [least: number, most: number]>> = {
  date: [FIRST_MS / DAY_MS, Math.floor(LAST_MS / DAY_MS)],
  "date-time": [FIRST_MS, LAST_MS],
  duration: [-Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
};
