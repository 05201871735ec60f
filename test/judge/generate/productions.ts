import type { FieldKind } from "../../../src/common/protocol/field-type.ts";
import type { PlannedEntity } from "./plan.ts";
import type { Records, RuleWriter } from "./rules.ts";

// The grammar of rules. The values are few and small, so that conditions often turn.

export type Sort = "boolean" | "number" | "text" | "date" | "instant" | "duration" | "months";

export interface Production<Result> {
  readonly weight: number;
  /** How many levels it needs: 0 for a leaf, and 1 unless given. */
  readonly levels?: number;
  /** Only in specifications that have this feature. */
  readonly feature?: string;
  /** The writer is one level down. */
  readonly make: (writer: RuleWriter) => Result;
}

export const KINDS_OF: Readonly<Record<Sort, readonly FieldKind[]>> = {
  boolean: ["boolean"],
  number: ["integer", "decimal", "percent", "money", "money in"],
  text: ["text", "long text", "sequence"],
  date: ["date"],
  instant: ["date-time"],
  duration: ["duration"],
  months: [],
};

/** With 2, 2, 0 and 3 places. */
export const CODES = ["EUR", "USD", "JPY", "KWD"];

export const TEXTS = ["AB", "CD", "ab"];
/** Mostly those, and now and then one that is padded, blank, decomposed or spaced otherwise. */
export const TYPED_TEXTS = [
  ...[...Array(5).fill("AB"), " AB ", "  "],
  ...[...Array(5).fill("CD"), "\u00c9 D", "e\u0301\u00a0d"],
  ...[...Array(5).fill("ab"), "ab ", "Ab"],
];

const HOURS = '"Mon-Fri 09:00-17:00, Sun 01:00-04:00"';
const ORDERS = ["<", "<=", ">", ">=", "=", "!="];
const LIST_KINDS: readonly FieldKind[] = ["referrers", "parts", "many"];

function leaf(weight: number, make: (writer: RuleWriter) => string): Production<string> {
  return { weight, levels: 0, make };
}

function forms(weight: number, templates: readonly string[], feature?: string): Production<string> {
  return { weight, feature, make: (writer) => writer.fill(writer.one(templates)) };
}

function field(weight: number, sort: Sort): Production<string> {
  return leaf(weight, (writer) => writer.field(KINDS_OF[sort]).text);
}

/** The values of one field in a list of records. */
function column(writer: RuleWriter, sort: Sort): string {
  return writer.fieldOf(writer.list(), KINDS_OF[sort]).text;
}

function only(writer: RuleWriter, isAllowed: unknown): RuleWriter {
  return writer.one(isAllowed ? [writer] : []);
}

function small({ dice, plan }: RuleWriter): string {
  return plan.features.has("constants") && dice.chance(0.2) ? "LIMIT" : String(dice.pick([0, 1, 1, 2, 2, 3]));
}

/** A condition that ties `item` to something outside its filter, as most filters over a whole entity have. */
function tie(writer: RuleWriter, item: Records): string {
  const [inner, outer] = [writer.about(item), writer.besideItem];
  return writer.retry(() => {
    const roll = writer.dice.below(10);
    if (roll < 6) {
      const { text, field: link } = inner.field(["reference", "part of"]);
      return `${text} = ${outer.record(link.target).text}`;
    }
    if (roll < 8) {
      const { text, field: link } = inner.field(LIST_KINDS);
      return `${outer.record(link.target).text} in ${text}`;
    }
    if (roll < 9) return `${item.text} = ${outer.record(item.entity).text}`;
    return `${inner.field(KINDS_OF.number).text} ${writer.one(ORDERS)} ${outer.field(KINDS_OF.number).text}`;
  });
}

export function quantified(writer: RuleWriter, isOverTable: boolean): string {
  const { text, entity } = isOverTable ? table(writer) : writer.list();
  const item = { text: writer.plan.newVariable(), entity };
  const word = writer.one(["some", "every"]);
  const body = writer.with(item).condition();
  if (!isOverTable) return `(${word} ${item.text} in ${text} satisfies ${body})`;
  const tied =
    word === "some" ? `(${tie(writer, item)}) and ${body}` : `not(${tie(writer, item)}) or ${body}`;
  return `(${word} ${item.text} in ${text} satisfies (${tied}))`;
}

function table({ plan }: RuleWriter): Records {
  const entity = plan.anyEntity();
  return { text: entity.label, entity };
}

function choice(writer: RuleWriter, kind: FieldKind): { text: string; value: () => string } {
  const { text, field: found } = writer.field([kind]);
  return { text, value: () => `"${writer.one(found.choices ?? [])}"` };
}

/** `ancestors` or `descendants`, by a stored reference or a formula. */
function tree(writer: RuleWriter): Records {
  const { text, entity } = writer.record();
  const { field: link } = writer.fieldOf({ text, entity }, ["reference"], entity);
  return { text: `${writer.one(["ancestors", "ancestors", "descendants"])}(${text}, ${link.name})`, entity };
}

/** Declares a named rule about a record, and uses it. */
function namedRule(writer: RuleWriter, sort: Sort): string {
  const { text, entity } = writer.record();
  const [name, parameter] = [`rule_${writer.plan.newVariable()}`, writer.plan.newVariable()];
  const Value = writer.about({ text: parameter, entity }, writer.depth).value(sort);
  writer.plan.constants.push({ Name: `${name}(${parameter})`, Value });
  return `${name}(${text})`;
}

export const LISTS: readonly Production<Records>[] = [
  { weight: 12, levels: 0, feature: "trees", make: tree },
  {
    weight: 12,
    feature: "list functions",
    make(writer) {
      const { text, entity } = writer.list();
      const item = writer.with({ text: "item", entity });
      const make = writer.one([
        () => `reverse(${text})`,
        () => `distinct values(${text})`,
        () => `concatenate(${text}, ${writer.list(entity).text})`,
        () => `distinct values(concatenate(${text}, ${writer.list(entity).text}))`,
        () => `sort by(${text}, ${item.value(writer.one(["number", "number", "text"]))})`,
      ]);
      return { text: make(), entity };
    },
  },
  {
    weight: 3,
    feature: "list functions",
    make(writer) {
      const { text, entity } = writer.list();
      const each = { text: writer.plan.newVariable(), entity };
      const result = writer.with(each).record();
      return { text: `(for ${each.text} in ${text} return ${result.text})`, entity: result.entity };
    },
  },
  {
    weight: 10,
    levels: 0,
    make(writer) {
      const { text, field: list } = writer.field(LIST_KINDS);
      return { text, entity: list.target as PlannedEntity };
    },
  },
  { weight: 0.7, levels: 0, make: table },
  {
    weight: 2,
    levels: 0,
    feature: "whole entities",
    make(writer) {
      const { text, entity } = table(writer);
      return { text: `${text}[${tie(writer, { text: "item", entity })}]`, entity };
    },
  },
  {
    weight: 7,
    feature: "whole entities",
    make(writer) {
      const { text, entity } = table(writer);
      const item = { text: "item", entity };
      return { text: `${text}[((${tie(writer, item)}) and ${writer.with(item).condition()})]`, entity };
    },
  },
  {
    weight: 7,
    make(writer) {
      const { text, entity } = writer.list();
      return { text: `${text}[${writer.with({ text: "item", entity }).condition()}]`, entity };
    },
  },
  {
    weight: 2.5,
    make(writer) {
      const { text, field: link } = writer.fieldOf(writer.list(), ["reference", "part of", ...LIST_KINDS]);
      return { text, entity: link.target as PlannedEntity };
    },
  },
  {
    weight: 0.5,
    make(writer) {
      const { text, entity } = writer.record();
      return { text: `[${text}, ${writer.record(entity).text}]`, entity };
    },
  },
  {
    weight: 0.4,
    make(writer) {
      const { text, entity } = writer.list();
      return { text: `(if ${writer.condition()} then ${text} else ${writer.list(entity).text})`, entity };
    },
  },
];

export const PRODUCTIONS: Readonly<Record<Sort, readonly Production<string>[]>> = {
  boolean: [
    field(5, "boolean"),
    { weight: 12, feature: "named rules", make: (writer) => namedRule(writer, "boolean") },
    {
      weight: 10,
      levels: 0,
      feature: "trees",
      make(writer) {
        const { text, entity } = tree(writer);
        return `(${writer.record(entity).text} in ${text})`;
      },
    },
    forms(3, ["(some k in 1..min($number, 3) satisfies (k = $number))"], "list functions"),
    leaf(7, (writer) => `(${writer.field(KINDS_OF.number).text} ${writer.one(ORDERS)} ${small(writer)})`),
    leaf(4, (writer) => `(count(${writer.list().text}) ${writer.one(ORDERS)} ${writer.one([0, 1, 1, 2])})`),
    leaf(4, (writer) => {
      const { text, value } = choice(writer, "one of");
      return writer.dice.chance(0.8)
        ? `(${text} ${writer.one(["=", "=", "!="])} ${value()})`
        : `(${text} in [${value()}, ${value()}])`;
    }),
    leaf(1, (writer) => {
      const { text, value } = choice(writer, "any of");
      return `(${value()} in ${text})`;
    }),
    leaf(
      2,
      (writer) =>
        `(${writer.field(["reference", "integer", "text", "date", "many"]).text} ${writer.one(["=", "!="])} null)`,
    ),
    leaf(2, (writer) => {
      const { text, field: link } = writer.field(["reference"]);
      return `(${text} ${writer.one(["=", "!="])} ${writer.record(link.target).text})`;
    }),
    leaf(
      2,
      (writer) =>
        `(${only(writer, writer.place.me).field(["reference"], writer.plan.user).text} ${writer.one(["=", "!="])} me)`,
    ),
    leaf(2, (writer) => only(writer, writer.place.json).fill(`(${writer.place.json}.ok = true)`)),
    leaf(3, (writer) => {
      const { entity, old } = writer.place;
      const root = { text: "this", entity: writer.one(entity && old ? [entity] : []) };
      const { name, kind } = writer.fieldOf(root, ["integer", "boolean", "reference", "one of"]).field;
      return `(this.${name} ${writer.one(kind === "integer" ? ORDERS : ["=", "!="])} old.${name})`;
    }),
    { weight: 14, make: (writer) => `(${writer.value("number")} ${writer.one(ORDERS)} ${small(writer)})` },
    {
      weight: 8,
      make: (writer) => `(count(${writer.list().text}) ${writer.one(ORDERS)} ${writer.one([0, 1, 1, 2])})`,
    },
    { weight: 4, make: (writer) => writer.fill(`($number ${writer.one(ORDERS)} $number)`) },
    { weight: 6, make: (writer) => quantified(writer, false) },
    { weight: 3, feature: "whole entities", make: (writer) => quantified(writer, true) },
    {
      weight: 2,
      make(writer) {
        const { text, entity } = writer.list();
        return `(${writer.record(entity).text} in ${text})`;
      },
    },
    forms(9, ["($boolean and $boolean)", "($boolean or $boolean)", "not($boolean)"]),
    forms(1, [
      "(if $boolean then $boolean else $boolean)",
      "($number between 1 and 2)",
      "($number in [1, $number])",
      "($text = $text)",
    ]),
    forms(
      5,
      ["($date < $date)", "($date >= $date)", "($instant > $instant)", "($instant <= $instant)"],
      "dates",
    ),
    forms(
      4,
      [
        "contains($text, $text)",
        'starts with($text, "A")',
        "ends with($text, $text)",
        'matches($text, "^a", "i")',
        "($text < $text)",
        "($duration > $duration)",
      ],
      "functions",
    ),
  ],
  number: [
    field(10, "number"),
    { weight: 6, feature: "named rules", make: (writer) => namedRule(writer, "number") },
    {
      weight: 4,
      feature: "list functions",
      make: (writer) => `(${column(writer, "number")})[(${writer.besideItem.value("number")} + 0)]`,
    },
    forms(3, ["sum((for k in max($number, 0)..min($number, 4) return (k + 1)))"], "list functions"),
    leaf(1.5, small),
    leaf(2, (writer) => `count(${writer.list().text})`),
    leaf(2, (writer) => `sum(${column(writer, "number")})`),
    leaf(3, (writer) => only(writer, writer.place.json).fill(`(${writer.place.json}.n + 0)`)),
    { weight: 5, make: (writer) => `count(${writer.list().text})` },
    {
      weight: 8,
      make: (writer) =>
        `${writer.one(["sum", "sum", "sum", "min", "max", "max", "mean"])}(${column(writer, "number")})`,
    },
    { weight: 2, make: (writer) => writer.fieldOf(writer.record(), KINDS_OF.number).text },
    leaf(2, (writer) => {
      const { text, field: list } = writer.field(LIST_KINDS);
      const item = { text: `${text}[${writer.one([1, -1])}]`, entity: list.target as PlannedEntity };
      return writer.fieldOf(item, KINDS_OF.number).text;
    }),
    { weight: 0.4, make: (writer) => `count(${writer.field(["any of"]).text})` },
    forms(5, [
      "($number + $number)",
      "($number - $number)",
      "($number + 1)",
      "(if $boolean then $number else $number)",
    ]),
    forms(1, ["($number * $number)", "($number * 2)", "max($number, $number)"]),
    forms(
      14,
      [
        "($number / $number)",
        "(-$number)",
        "abs($number)",
        "modulo($number, 2)",
        "floor($number)",
        "ceiling($number)",
        "round half up($number, 1)",
        "string length($text)",
        "($date).year",
        "($date).month",
        "($date).day",
        "($duration).days",
        "($duration / $duration)",
        "working days($date, $date)",
      ],
      "functions",
    ),
  ],
  text: [
    field(6, "text"),
    { weight: 3, feature: "list functions", make: (writer) => `string join(${column(writer, "text")}, "-")` },
    leaf(2, (writer) => `"${writer.one(TEXTS)}"`),
    leaf(0.5, (writer) => `string(${writer.field(["one of", "currency", "email", "url", "phone"]).text})`),
    forms(2, ["($text + $text)", "(if $boolean then $text else $text)", '($text + " ")', "string($number)"]),
    { weight: 1, make: (writer) => `max(${column(writer, "text")})` },
    forms(
      14,
      [
        "upper case($text)",
        "substring($text, $number)",
        'substring before($text, "B")',
        'substring after($text, "A")',
        "lower case($text)",
        "string($boolean)",
        "string($date)",
        "string($instant)",
        "string($duration)",
        "string($months)",
        "string(day of week($date))",
      ],
      "functions",
    ),
  ],
  date: [
    field(8, "date"),
    leaf(4, (writer) => only(writer, writer.place.clock).fill("today()")),
    leaf(1, (writer) => `date(${writer.field(["date-time"]).text})`),
    leaf(0.5, (writer) => `@"2030-03-${writer.one([25, 27, 30])}"`),
    forms(3, ["($date + $duration)", "($date - $duration)"]),
    { weight: 2, make: (writer) => `${writer.one(["min", "max"])}(${column(writer, "date")})` },
    forms(6, ["date(2030, 3, (25 + $number))", "date(string($date))", "($date + $months)"], "functions"),
  ],
  instant: [
    field(8, "instant"),
    leaf(4, (writer) => only(writer, writer.place.clock).fill("now()")),
    leaf(0.1, () => '@"2030-03-27T12:00:00Z"'),
    forms(4, ["($instant + $duration)", "date and time($date)"]),
    { weight: 2, make: (writer) => `${writer.one(["min", "max"])}(${column(writer, "instant")})` },
    forms(
      6,
      [
        "date and time(string($instant))",
        "($instant + $months)",
        `add working time($instant, $duration, ${HOURS})`,
      ],
      "functions",
    ),
  ],
  duration: [
    field(5, "duration"),
    {
      weight: 3,
      make: (writer) => `${writer.one(["sum", "sum", "mean", "max"])}(${column(writer, "duration")})`,
    },
    leaf(5, (writer) => `@"${writer.one(["P1D", "P1D", "P2D", "PT2H"])}"`),
    leaf(2, (writer) => `(@"P1D" * ${writer.field(["integer"]).text})`),
    forms(3, ['(@"P1D" * $number)', "(if $boolean then $duration else $duration)"]),
    forms(
      14,
      [
        "($date - $date)",
        "($instant - $instant)",
        `working time($instant, $instant, ${HOURS}, [$date])`,
        "($duration + $duration)",
        "(-$duration)",
        "($duration / $number)",
        'duration("P" + string($number) + "D")',
      ],
      "functions",
    ),
  ],
  months: [leaf(1, () => '@"P1M"'), leaf(2, (writer) => `(@"P1M" * ${writer.field(["integer"]).text})`)],
};
