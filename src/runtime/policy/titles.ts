import { memoized } from "../../common/values/cache.ts";
import { decimalMarkOf } from "../../common/values/cells/numbers.ts";
import { Decimal, QUOTIENT_PLACES } from "../../common/values/decimal.ts";
import { HOUR_MS, MINUTE_MS } from "../../common/values/duration.ts";
import { formatPercent } from "../../common/values/format.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Model } from "../../language/model/model.ts";
import { apply, fieldRule, literal, nothing, thisRecord } from "../../language/rules/build.ts";
import type { Operation, Rule } from "../../language/rules/tree.ts";
import { BOOLEAN, DURATION, INTEGER, scaleOf, TEXT, type Type } from "../../language/rules/types.ts";
import type { Access } from "./access.ts";
import { masked } from "./mask.ts";

const AS_TEXT: Partial<Record<Type["kind"], Operation>> = {
  boolean: "booleanText",
  date: "dateText",
  "date-time": "instantText",
};

function whole(number: number): Rule {
  return literal(Decimal.of(number), INTEGER);
}

function joinedText(...pieces: (Rule | string)[]): Rule {
  return pieces
    .map((piece) => (typeof piece === "string" ? literal(piece, TEXT) : piece))
    .reduce((left, right) => apply("concat", [left, right], TEXT));
}

/** With the Locale's decimal mark. */
function numberTitle(number: Rule, locale: string): Rule {
  const text = apply("numberText", [number], TEXT);
  if (scaleOf(number.type) === 0 || decimalMarkOf(locale) === ".") return text;
  const point = literal(".", TEXT);
  const around = (side: Operation): Rule => apply(side, [text, point], TEXT);
  const withComma = joinedText(around("substringBefore"), ",", around("substringAfter"));
  return {
    kind: "if",
    condition: apply("contains", [text, point], BOOLEAN),
    yes: withComma,
    no: text,
    type: TEXT,
  };
}

function percentTitle(fraction: Rule, locale: string): Rule {
  const [before = "", after = ""] = formatPercent(Decimal.ZERO, { locale }).split(/\p{Nd}/u);
  const number = numberTitle(apply("multiply", [fraction, whole(100)], fraction.type), locale);
  return joinedText(...[before, number, after].filter((piece) => piece !== ""));
}

/** `37:30`, without any seconds. */
function hoursTitle(span: Rule): Rule {
  const quotient: Type = { kind: "number", scale: QUOTIENT_PLACES };
  const countOf = (ms: number): Rule => apply("spanRatio", [span, literal(ms, DURATION)], quotient);
  const wholeOf = (ms: number): Rule =>
    apply("floor", [apply("abs", [countOf(ms)], quotient), whole(0)], INTEGER);
  // From 100 to 159, whose last two digits are the minutes with their leading zero.
  const minutes = apply(
    "add",
    [apply("modulo", [wholeOf(MINUTE_MS), whole(60)], INTEGER), whole(100)],
    INTEGER,
  );
  const sign = apply("substringBefore", [apply("durationText", [span], TEXT), literal("P", TEXT)], TEXT);
  return joinedText(
    sign,
    apply("numberText", [wholeOf(HOUR_MS)], TEXT),
    ":",
    apply("substring", [apply("numberText", [minutes], TEXT), whole(2), whole(2)], TEXT),
  );
}

/** The text that names `this`. A title that is a reference is that record's title. */
export function titleRule(model: Pick<Model, "entities" | "locale">, entity: Entity): Rule {
  const seen = new Set<Entity>();
  let value = thisRecord(entity.name);
  while (value.type.kind === "record") {
    const holder = entityOf(model, value.type.entity);
    if (holder.title === null || seen.has(holder)) return nothing(TEXT);
    seen.add(holder);
    value = fieldRule(value, fieldOf(holder, holder.title));
  }
  if (value.type.kind === "text") return value;
  if (value.type.kind === "duration") return hoursTitle(value);
  if (value.type.kind === "number")
    return (value.type.percent ? percentTitle : numberTitle)(value, model.locale);
  const operation = AS_TEXT[value.type.kind];
  return operation ? apply(operation, [value], TEXT) : nothing(TEXT);
}

const visibleTitles = memoized((access: Access) =>
  memoized((entity: Entity) => masked(access, titleRule(access.model, entity), { readable: false })),
);

/** Null where the reader may not see it. */
export function visibleTitle(access: Access, entity: string): Rule {
  return visibleTitles(access)(entityOf(access.model, entity));
}
