import { Decimal } from "../../../common/values/decimal.ts";
import { parseHours } from "../../../common/values/working-hours.ts";
import { apply, literal, not } from "../build.ts";
import { areFlags, patternOf } from "../pattern.ts";
import { WEEKDAYS, wholeNumberOf } from "../scalar-functions.ts";
import { quoted } from "../syntax/source.ts";
import type { Span, Syntax } from "../syntax/syntax.ts";
import type { Aggregate, Operation, Rule } from "../tree.ts";
import { BOOLEAN, DATE, DATE_TIME, DURATION, INTEGER, listType, scaleOf, TEXT, type Type } from "../types.ts";
import type { Permission } from "../vocabulary.ts";
import { isSpan, negated } from "./arithmetic.ts";
import type { Checker } from "./checker.ts";
import { commonType, conform, numberType } from "./conform.ts";
import { constantOf } from "./constant.ts";
import {
  checkAncestors,
  checkConcatenate,
  checkDescendants,
  checkDistinct,
  checkReverse,
  checkSort,
} from "./list-functions.ts";
import { asList, checkAggregate } from "./lists.ts";
import { memberOf } from "./membership.ts";
import { complete, zero } from "./nodes.ts";
import { checkConversion, checkDateFromParts, dayOf } from "./temporal.ts";
import { conversion, mention, nounFor } from "./wording.ts";

interface Call {
  readonly checker: Checker;
  readonly name: string;
  readonly items: readonly Rule[];
  /** The first argument, or the literal null. */
  readonly first: Rule;
  readonly span: Span;
}

type BuiltIn = {
  /** Each way to call it, as its parameters. One that ends in `…` takes any more. */
  readonly forms: readonly string[];
  readonly needs?: Permission;
} & (
  | { check(call: Call): Rule | null }
  /** For one whose second argument is read with the first in view. */
  | { checkPair(checker: Checker, items: readonly [Syntax, Syntax]): Rule | null }
);

/** The arguments as these types; `defaults` stand in for the last ones if those are left out. */
function fitted(
  { checker, name, items }: Call,
  types: readonly Type[],
  defaults: readonly Rule[] = [],
): Rule[] | null {
  const given = [...items, ...defaults.slice(defaults.length - (types.length - items.length))];
  return complete(
    types.map((type, index) => conform(checker, given[index] ?? null, type, `this argument of ${name}()`)),
  );
}

function simple(form: string, operation: Operation, types: readonly Type[], result: Type): BuiltIn {
  const check = (call: Call): Rule | null => {
    const items = fitted(call, types);
    return items && apply(operation, items, result);
  };
  return { forms: [form], check };
}

function aggregate(name: Aggregate): [string, BuiltIn] {
  return [
    name,
    { forms: ["list", "a, b, …"], check: ({ checker, items }) => checkAggregate(checker, name, items) },
  ];
}

function rounding(operation: Operation): BuiltIn {
  const check = (call: Call): Rule | null => {
    const [number, places] = fitted(call, [INTEGER, INTEGER], [zero()]) ?? [];
    if (!number || !places) return null;
    const asked = constantOf(places);
    const whole = asked instanceof Decimal ? wholeNumberOf(asked) : scaleOf(number.type);
    if (whole === null) {
      return call.checker.report(
        "wrong-type",
        places,
        "Places must be a whole number.",
        "Write 2 for hundredths.",
      );
    }
    const scale = Math.max(0, Math.min(scaleOf(number.type), whole));
    return apply(
      operation,
      [number, places],
      numberType(scale, number.type.kind === "number" && number.type.money),
    );
  };
  return { forms: ["number, places", "number"], check };
}

function checkAbs(call: Call): Rule | null {
  const { first } = call;
  if (isSpan(first.type)) {
    const condition: Rule = {
      kind: "compare",
      order: "<",
      left: first,
      right: literal(0, first.type),
      type: BOOLEAN,
    };
    return { kind: "if", condition, yes: negated(first), no: first, type: first.type };
  }
  const [number] = fitted(call, [INTEGER]) ?? [];
  return number ? apply("abs", [number], number.type) : null;
}

const TEXT_OF: ReadonlyMap<Type["kind"], Operation> = new Map<Type["kind"], Operation>([
  ["number", "numberText"],
  ["boolean", "booleanText"],
  ["date", "dateText"],
  ["date-time", "instantText"],
  ["duration", "durationText"],
  ["months", "monthsText"],
]);

function checkString(call: Call): Rule | null {
  const { checker, first } = call;
  const operation = TEXT_OF.get(first.type.kind);
  if (operation) return apply(operation, [first], TEXT);
  if (["text", "json", "null"].includes(first.type.kind)) {
    const [text] = fitted(call, [TEXT]) ?? [];
    return text ? { ...text, type: TEXT } : null;
  }
  const message = `${mention(checker, first)} is ${nounFor(checker, first.type)}, which has no text.`;
  return checker.report(
    "wrong-type",
    first,
    message,
    conversion(checker, first, TEXT) ?? "Give a single value.",
  );
}

function checkMatches(call: Call): Rule | null {
  const [text, pattern, flags] = fitted(call, [TEXT, TEXT, TEXT], [literal("", TEXT)]) ?? [];
  if (!text || !pattern || !flags) return null;
  const [source, letters] = [constantOf(pattern), constantOf(flags)];
  if (source === undefined || letters === undefined) {
    return call.checker.report(
      "wrong-type",
      source === undefined ? pattern : flags,
      "A pattern and its flags cannot depend on data.",
      "Write it in quotes, or name a constant.",
    );
  }
  if (typeof letters === "string" && !areFlags(letters)) {
    return call.checker.report(
      "unknown-value",
      flags,
      `${quoted(letters)} are not flags.`,
      'Use "i", "m" or "s".',
    );
  }
  const compiled = typeof source === "string" ? patternOf(source, "") : null;
  if (typeof compiled === "string") {
    const suggestion = "Use RE2 syntax, which has no look-around and no back-references.";
    return call.checker.report("unknown-value", pattern, `This is not a pattern: ${compiled}.`, suggestion);
  }
  return apply("matches", [text, literal(source, TEXT), literal(letters, TEXT)], BOOLEAN);
}

function checkDate({ checker, items, first, span }: Call): Rule | null {
  return items.length === 1
    ? checkConversion(checker, "date", first)
    : checkDateFromParts(checker, items, span);
}

function checkWeekday(call: Call): Rule | null {
  const items = fitted({ ...call, items: call.items.map(dayOf) }, [DATE]);
  return items && apply("weekday", items, { kind: "text", choices: WEEKDAYS });
}

function checkWorkingDays(call: Call): Rule | null {
  const items = fitted(call, [DATE, DATE, listType(DATE)], [literal([], listType(DATE))]);
  return items && apply("workingDays", items, INTEGER);
}

function workingTime(form: string, operation: Operation, second: Type, result: Type): BuiltIn {
  const check = (call: Call): Rule | null => {
    const types = [DATE_TIME, second, TEXT, listType(DATE)];
    const [start, other, hours, holidays] = fitted(call, types, [literal([], listType(DATE))]) ?? [];
    if (!start || !other || !hours || !holidays) return null;
    const text = constantOf(hours);
    if (typeof text !== "string") {
      const suggestion = 'Write them in quotes or name a constant, and choose between calls with "if".';
      return call.checker.report("wrong-type", hours, "Working hours cannot depend on data.", suggestion);
    }
    const shifts = parseHours(text);
    if ("message" in shifts)
      return call.checker.report("unknown-value", hours, shifts.message, shifts.suggestion);
    return apply(operation, [start, other, literal(text, TEXT), holidays], result);
  };
  return { forms: [`${form}, hours, holidays`, `${form}, hours`], check };
}

function checkModulo(call: Call): Rule | null {
  const [dividend, divisor] = fitted(call, [INTEGER, INTEGER]) ?? [];
  if (!dividend || !divisor) return null;
  return apply("modulo", [dividend, divisor], commonType(dividend.type, divisor.type) ?? INTEGER);
}

function checkSubstring(call: Call): Rule | null {
  const items = fitted(call, [TEXT, INTEGER, INTEGER], [literal(Decimal.of(2 ** 31), INTEGER)]);
  return items && apply("substring", items, TEXT);
}

function checkJoin(call: Call): Rule | null {
  const none = literal("", TEXT);
  const [list, given] =
    (asList(call.checker, call.first) && fitted(call, [listType(TEXT), TEXT], [none])) ?? [];
  if (!list || !given) return null;
  if (given.kind === "literal") return apply("join", [list, given.value === null ? none : given], TEXT);
  const condition: Rule = {
    kind: "equal",
    left: given,
    right: literal(null, TEXT),
    strict: false,
    type: BOOLEAN,
  };
  return apply("join", [list, { kind: "if", condition, yes: none, no: given, type: TEXT }], TEXT);
}

function checkListContains({ checker, first, items: [, item], span }: Call): Rule | null {
  return item && asList(checker, first) ? memberOf(checker, item, first, span) : null;
}

function checkNot({ checker, first }: Call): Rule | null {
  const of = conform(checker, first, BOOLEAN, "a condition");
  return of && not(of);
}

function checkCanRead({ checker, first }: Call): Rule | null {
  if (first.type.kind === "record") return { kind: "readable", record: first, type: BOOLEAN };
  const message = `${mention(checker, first)} is ${nounFor(checker, first.type)}, not a record.`;
  return checker.report("wrong-type", first, message, "Give a reference.");
}

export const BUILT_INS: ReadonlyMap<string, BuiltIn> = new Map<string, BuiltIn>([
  ...(["count", "sum", "min", "max", "mean"] as const).map(aggregate),
  ["abs", { forms: ["number"], check: checkAbs }],
  ["floor", rounding("floor")],
  ["ceiling", rounding("ceiling")],
  ["round half up", rounding("round")],
  ["modulo", { forms: ["dividend, divisor"], check: checkModulo }],
  ["string", { forms: ["value"], check: checkString }],
  ["string length", simple("text", "length", [TEXT], INTEGER)],
  ["upper case", simple("text", "upper", [TEXT], TEXT)],
  ["lower case", simple("text", "lower", [TEXT], TEXT)],
  ["contains", simple("text, part", "contains", [TEXT, TEXT], BOOLEAN)],
  ["starts with", simple("text, part", "startsWith", [TEXT, TEXT], BOOLEAN)],
  ["ends with", simple("text, part", "endsWith", [TEXT, TEXT], BOOLEAN)],
  ["matches", { forms: ["text, pattern", "text, pattern, flags"], needs: "matches", check: checkMatches }],
  ["substring", { forms: ["text, start, length", "text, start"], check: checkSubstring }],
  ["substring before", simple("text, part", "substringBefore", [TEXT, TEXT], TEXT)],
  ["substring after", simple("text, part", "substringAfter", [TEXT, TEXT], TEXT)],
  ["string join", { forms: ["list, separator", "list"], check: checkJoin }],
  ["sort by", { forms: ["list, key"], checkPair: (checker, items) => checkSort(checker, items) }],
  ["reverse", { forms: ["list"], check: ({ checker, first }) => checkReverse(checker, first) }],
  ["concatenate", { forms: ["list, …"], check: ({ checker, items }) => checkConcatenate(checker, items) }],
  ["distinct values", { forms: ["list"], check: ({ checker, first }) => checkDistinct(checker, first) }],
  ["ancestors", { forms: ["record, field"], checkPair: (checker, items) => checkAncestors(checker, items) }],
  [
    "descendants",
    {
      forms: ["record, field"],
      needs: "records",
      checkPair: (checker, items) => checkDescendants(checker, items),
    },
  ],
  ["list contains", { forms: ["list, item"], check: checkListContains }],
  ["not", { forms: ["condition"], check: checkNot }],
  ["today", { ...simple("", "today", [], DATE), needs: "clock" }],
  ["now", { ...simple("", "now", [], DATE_TIME), needs: "clock" }],
  ["date", { forms: ["text", "year, month, day"], check: checkDate }],
  [
    "date and time",
    { forms: ["text"], check: ({ checker, first }) => checkConversion(checker, "date and time", first) },
  ],
  [
    "duration",
    { forms: ["text"], check: ({ checker, first }) => checkConversion(checker, "duration", first) },
  ],
  ["day of week", { forms: ["date"], check: checkWeekday }],
  ["working days", { forms: ["from, to, holidays", "from, to"], check: checkWorkingDays }],
  ["add working time", workingTime("start, duration", "addWorkingTime", DURATION, DATE_TIME)],
  ["working time", workingTime("from, to", "workingTime", DATE_TIME, DURATION)],
  ["can read", { forms: ["reference"], needs: "can read", check: checkCanRead }],
]);
