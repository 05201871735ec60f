import type { Value } from "../../common/values/value.ts";
import type { Type } from "./types.ts";

/**
 * A checked rule. The checker resolves every name and overload, so a back end never has to:
 * `a != b` is `not(equal)`, ranges are comparisons, and a bare field is a field of `this`.
 *
 * Variables are `this`, `me`, `old`, `item` (in Choose from), `request`, `response`, and those that
 * a filter, a path through a list, a quantifier or an effect binds, whose names the checker makes
 * unique within one rule by adding `#` and a number.
 */
export type Rule = RuleNode & { readonly type: Type };

export type RuleOf<Kind extends Rule["kind"]> = Rule & { readonly kind: Kind };

type RuleNode =
  /** `constant` names the constant that it came from. The value may be a list or a context. */
  | { readonly kind: "literal"; readonly value: Value; readonly constant?: string }
  | { readonly kind: "variable"; readonly name: string }
  | { readonly kind: "env"; readonly name: string }
  /** A field of one record. Of a null record it is null, or an empty list. */
  | { readonly kind: "field"; readonly of: Rule; readonly entity: string; readonly field: string }
  /** Every record of an entity, by id. */
  | { readonly kind: "all"; readonly entity: string }
  /** `body`, with `this` bound to `record`; of a null record, null or an empty list. For policy. */
  | { readonly kind: "about"; readonly record: Rule; readonly body: Rule }
  /** `can read(record)`. Policy replaces it with the grants before any back end sees it. */
  | { readonly kind: "readable"; readonly record: Rule }
  | { readonly kind: "list"; readonly items: readonly Rule[] }
  /** Only built, never read: the checker resolves `{ a: 1 }.a` itself. */
  | { readonly kind: "context"; readonly keys: readonly string[]; readonly items: readonly Rule[] }
  | ({ readonly kind: ListWalk } & Iteration)
  /** Counts from 1, or from -1 at the end. Null when out of range. */
  | { readonly kind: "index"; readonly list: Rule; readonly position: number }
  /** As `index`, at a position that comes from data. Null too if that is not a whole number. */
  | { readonly kind: "item-at"; readonly list: Rule; readonly position: Rule }
  /** `distinct` keeps the first of equal items, and null equals null. */
  | { readonly kind: "reverse" | "distinct"; readonly list: Rule }
  /** Its items are lists. */
  | { readonly kind: "concatenate"; readonly items: readonly Rule[] }
  /** The integers from 0 to `last`, an integer; none if that is null. Past `MAX_RANGE` of them, the rule fails. */
  | { readonly kind: "range"; readonly last: Rule }
  /**
   * What `body` gives for `record`, then for that, and so on, until it gives null or a record that has been met,
   * `record` among them. The checker writes `descendants` as a filter that asks this of each record.
   */
  | { readonly kind: "ancestors"; readonly record: Rule; readonly variable: string; readonly body: Rule }
  /** `count` counts nulls; the others skip them. Of nothing, `sum` is 0 and the last three null. */
  | { readonly kind: "aggregate"; readonly aggregate: Aggregate; readonly list: Rule }
  /** Never null. With `strict` (a side was reached through `me`), null equals nothing. */
  | { readonly kind: "equal"; readonly left: Rule; readonly right: Rule; readonly strict: boolean }
  /** Whether some item is `equal` to `item`. Never null. */
  | { readonly kind: "member"; readonly item: Rule; readonly list: Rule; readonly strict: boolean }
  /** Null if either side is. Text is ordered by code point. */
  | { readonly kind: "compare"; readonly order: Order; readonly left: Rule; readonly right: Rule }
  /** Three-valued, as are `not`, `some` and `every`. */
  | { readonly kind: "and" | "or"; readonly items: readonly Rule[] }
  | { readonly kind: "not"; readonly of: Rule }
  /** A null condition takes `no`. */
  | { readonly kind: "if"; readonly condition: Rule; readonly yes: Rule; readonly no: Rule }
  | { readonly kind: "apply"; readonly operation: Operation; readonly items: readonly Rule[] }
  /**
   * `document(name)` of `record`: a new file at each use, so only an effect or an `Attach` has one, as its whole value.
   * `items` are never evaluated. They read all that the template does, for the analyses.
   */
  | {
      readonly kind: "document";
      readonly document: string;
      readonly record: Rule;
      readonly items: readonly Rule[];
    }
  /** A member of a JSON object, or an item of a JSON array as `index` counts. */
  | { readonly kind: "json-get"; readonly of: Rule; readonly key: string | number }
  /**
   * JSON as this node's type; null (or an empty list) if it does not fit. A text that is compared with a field of one
   * line `isTrimmed`, as it would be if it were stored there.
   */
  | { readonly kind: "json-as"; readonly of: Rule; readonly isTrimmed?: true };

/**
 * `filter` keeps the items whose body is true. `map` gives each item's body, nulls included, and
 * joins the bodies if they are lists. `sort` orders the items by their bodies, with nulls last and ties as they were.
 */
export type ListWalk = "filter" | "map" | "sort" | "some" | "every";

export interface Iteration {
  readonly list: Rule;
  readonly variable: string;
  readonly body: Rule;
}

export type Aggregate = "count" | "sum" | "min" | "max" | "mean";

export type Order = "<" | "<=" | ">" | ">=";

/**
 * Functions of single values, each with one signature. All give null if an argument is null or the
 * result is out of range. A span is a duration or months; an instant is a date-time. Whatever turns
 * an instant into a day, or a day into an instant, does so in the specification's time zone.
 */
export type Operation =
  // (number, number), but for negate and abs. The roundings take (number, places).
  | "add"
  | "subtract"
  | "multiply"
  | "divide"
  | "modulo"
  | "negate"
  | "abs"
  | "floor"
  | "ceiling"
  | "round"
  // Of text. `matches` takes (text, pattern, flags), `substring` (text, start, length), and `join` (list, separator).
  | "concat"
  | "length"
  | "upper"
  | "lower"
  /** What `tidied` and `caselessKey` give. No rule can name them, and no query works them out. */
  | "tidiedLine"
  | "tidiedText"
  | "caselessKey"
  | "contains"
  | "startsWith"
  | "endsWith"
  | "matches"
  | "substring"
  | "substringBefore"
  | "substringAfter"
  | "join"
  // `string()` of each type.
  | "numberText"
  | "booleanText"
  | "dateText"
  | "instantText"
  | "durationText"
  | "monthsText"
  // The clock.
  | "today"
  | "now"
  // Conversions. `dateFromParts` takes (year, month, day).
  | "parseDate"
  | "parseInstant"
  | "parseDuration"
  | "dateFromParts"
  | "dateOfInstant"
  | "instantOfDate"
  // (date or instant, span), and the differences, which give a duration.
  | "datePlusDuration"
  | "datePlusMonths"
  | "instantPlusDuration"
  | "instantPlusMonths"
  | "dateDifference"
  | "instantDifference"
  // (span, span), (span), (span, number), (span, number), (span, span).
  | "spanAdd"
  | "spanNegate"
  | "spanTimes"
  | "spanDivide"
  | "spanRatio"
  // Of a date, but `days`, of a duration. `workingDays` takes (date, date, list of dates).
  | "year"
  | "month"
  | "day"
  | "weekday"
  | "days"
  | "workingDays"
  // (instant, duration, hours, list of dates) and (instant, instant, hours, list of dates). The hours are a literal.
  | "addWorkingTime"
  | "workingTime";

/** A value is null, JSON, or of the field's type; the engine rounds it or converts it. */
export interface Assignment {
  readonly field: string;
  readonly value: Rule;
}

export type Effect =
  /** With `forgets` it is the effect `forget`, which also takes the field's earlier values out of history. */
  | ({
      readonly kind: "assign";
      readonly record: Rule;
      readonly entity: string;
      readonly forgets?: true;
    } & Assignment)
  /** With `erases` it is the effect `erase`. */
  | { readonly kind: "delete"; readonly record: Rule; readonly entity: string; readonly erases: boolean }
  /** `as` is the variable that the effects after this one know the record by. */
  | {
      readonly kind: "create";
      readonly entity: string;
      readonly values: readonly Assignment[];
      readonly as: string | null;
    }
  | { readonly kind: "take"; readonly record: Rule; readonly entity: string; readonly action: string }
  /** `record` is the record that the call is For. */
  | { readonly kind: "call"; readonly call: string; readonly record: Rule }
  | {
      readonly kind: "for";
      readonly variable: string;
      readonly list: Rule;
      readonly body: readonly Effect[];
    }
  /** An `else` is a second `if`, on a `let` that keeps what the condition gave. */
  | { readonly kind: "if"; readonly condition: Rule; readonly body: readonly Effect[] }
  /** The effects after this one know the value, as it is at this moment, by `variable`. It may be a list. */
  | { readonly kind: "let"; readonly variable: string; readonly value: Rule }
  /**
   * `do … on`: a procedure's effects, in which `variable` stands for its `this` and `past` for its `old`.
   * A `do` on the same record leaves no trace, since the checker puts the procedure's effects in its place.
   */
  | {
      readonly kind: "do";
      readonly record: Rule;
      readonly entity: string;
      readonly variable: string;
      readonly past: string;
      readonly body: readonly Effect[];
    };

export type TemplatePiece =
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "value"; readonly rule: Rule }
  /** `{link}` or `{ticket.link}`: the page of the record that `rule` gives. With `isPrivate`, `{private link}`. */
  | { readonly kind: "link"; readonly rule: Rule; readonly isPrivate?: true };

export type Template = readonly TemplatePiece[];
