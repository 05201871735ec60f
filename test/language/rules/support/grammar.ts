import fc from "fast-check";

// Well-typed rule text about a job. `<number>` stands for any rule of that type. Inside a filter of
// jobs the same names mean the item's fields, which gives correlated subqueries for free.

const LEAVES = {
  number: `count | unit_price | rate | total | share | owner.budget | me.budget | parent.unit_price | parent.share
    | this.rate | LIMIT | RATES.low | 0 | 1 | -1 | 2 | 0.5 | -2.5 | 0.005 | 3 | 20.10 | 999999999999999999
    | 0.000000000000000001 | 9223372036854775807 | -9223372036854775808 | 1e30`,
  places: "0 | 1 | 2 | -1 | -3 | 13 | count | -200 | 7000 | if urgent then 0 else if late then 3 else 2",
  text: `title | team | notes | email | site | phone | number | caption | id | owner.name | owner.team | me.team
    | me.manager.team | parent.title | parent.owner.team | this.title | env.HOST | env.UNSET | "" | "a" | "A" | "é"
    | "😀" | "\\uFFFD" | "ß" | "%" | "it's" | "1" | "[1,2]" | "2026-03-29" | "P1D" | "u1"`,
  boolean: `urgent | late | parent.urgent | parent.late | true | false | state = "Draft" | parent.state != "Done"
    | state in OPEN | "Blå" in tags | "Admin" in me.roles | photo = null | papers != null | tags = null | me = null
    | owner = me | team = me.team | owner.team = me.team | owner.manager = me | team in REGIONS | me.team in REGIONS
    | parent.owner.manager = me.manager | lines = null`,
  date: `date | due | parent.due | today() | @"2026-03-29" | @"2024-02-29" | @"0001-01-01" | @"9999-12-31"`,
  instant: `starts | ends | parent.starts | now() | @"2026-03-29T01:30:00" | @"2026-10-25T01:30:00"`,
  duration: `@"P1D" | @"-PT1H" | @"PT0.001S" | @"P0D" | @"P99999999D" | @"PT36H"`,
  months: `@"P1M" | @"-P1Y" | @"P0M" | @"P7M"`,
  user: "owner | me | me.manager | owner.manager | parent.owner",
  job: "this | parent | old | parent.parent",
  numbers:
    "lines.amount | lines.quantity | children.rate | children.share | Job.unit_price | [] | [1, 2.5, null]",
  texts: "lines.title | watchers.team | me.reports.team | REGIONS | children.caption | User.name | []",
  dates: "lines.day | HOLIDAYS | children.due",
  users: "watchers | User | me.reports | owner.reports | parent.watchers | children.owner",
  jobs: "children | Job | me.jobs | owner.watching | parent.children | lines.job",
};

type Kind = keyof typeof LEAVES;

const SINGLE: Kind[] = ["number", "text", "boolean", "date", "instant", "duration", "months", "user", "job"];
const ORDERED: Kind[] = ["number", "text", "date", "instant", "duration", "months"];
const LISTS: [Kind, Kind][] = [
  ["number", "numbers"],
  ["text", "texts"],
  ["date", "dates"],
  ["user", "users"],
  ["job", "jobs"],
];

const BRANCHES: Partial<Record<Kind, string>> = {
  number: `<number> + <number> | <number> - <number> | <number> * <number> | <number> / <number> | -<number>
    | abs(<number>) | floor(<number>, <places>) | ceiling(<number>) | round half up(<number>, <places>)
    | sum(<numbers>) | min(<numbers>) | max(<numbers>) | mean(<numbers>) | count(<numbers>) | count(<jobs>)
    | count(<users>) | count(tags) | count(<jobs>.papers) | max(<number>, <number>) | sum(<number>, <number>)
    | string length(<text>) | <date>.year | <instant>.month | <date>.day | <duration>.days | <duration> / <duration>
    | working days(<date>, <date>, <dates>) | <job>.unit_price | <job>.share | <user>.budget
    | modulo(<number>, <number>)`,
  text: `<text> + <text> | upper case(<text>) | lower case(<text>) | string(<number>) | string(<boolean>)
    | string(<date>) | string(<instant>) | string(<duration>) | string(<months>) | string(day of week(<date>))
    | min(<texts>) | max(<texts>) | <job>.caption | <user>.team | <user>.id | string(tags[-1])
    | substring(<text>, <places>) | substring(<text>, <number>, <number>) | substring before(<text>, <text>)
    | substring after(<text>, <text>) | string join(<texts>) | string join(<texts>, <text>)`,
  boolean: `<boolean> and <boolean> | <boolean> or <boolean> | not(<boolean>) | not(<boolean>) and <boolean>
    | contains(<text>, <text>) | starts with(<text>, <text>) | ends with(<text>, <text>) | matches(<text>, "^a|.$", "i")
    | <number> between <number> and <number> | <date> in (<date>..<date>] | <number> in (> <number>, <number>)
    | <user> = <text> | <text> in <users> | <text> in [<text>, null] | <job>.late | "Red" in <jobs>.tags
    | some j in <jobs> satisfies j.rate > <number> | every j in <jobs> satisfies j.owner = <user> or <boolean>
    | some u in <users>, j in u.jobs satisfies j.team = u.team and <boolean> | every n in <numbers> satisfies n <= <number>
    | some t in <texts> satisfies t = <text> | every t in <texts> satisfies <boolean> | every b in [<boolean>, <boolean>] satisfies b
    | some n in <numbers> satisfies sum(Job[rate > n].rate) > n | some j in <jobs> satisfies max(j.rate, count) > 1
    | <user> in ancestors(<user>, manager) | <job> in ancestors(<job>, above) | email in <texts>
    | some n in 1..min(<number>, 4) satisfies n = <number>`,
  date: `<date> + <duration> | <date> - <months> | <months> + <date> | date(<instant>) | min(<dates>) | date(title + <text>)
    | date(2026 + count, <number>, 28) | date(string(<date>) + notes) | max(<date>, <date>)`,
  instant:
    "<instant> - <duration> | <instant> + <months> | date and time(<date>) | max(<jobs>.starts) | date and time(notes) | add working time(<instant>, <duration>, HOURS, <dates>)",
  duration: `<date> - <date> | starts - <instant> | <duration> + <duration> | <duration> * <number> | <duration> / <number>
    | -<duration> | abs(<duration>) | duration(notes) | min(<duration>, <duration>)
    | sum(<duration>, <duration>) | mean(<duration>, <duration>, null) | sum([<duration>, <duration>][item > <duration>])
    | working time(<instant>, <instant>, HOURS, <dates>)`,
  months: "<months> - <months> | <number> * <months>",
  user: "<job>.owner | <user>.manager",
  job: "<job>.parent | lines[-1].job",
  numbers: `<jobs>.rate | <jobs>.lines.amount | <users>.budget | <numbers>[item > <number>] | lines[amount < <number>].amount
    | lines[quantity > 0 or <boolean>].quantity | <jobs>.share
    | for n in max(<number>, -2)..min(<number>, 3) return n * <number> | for j in <jobs>, l in j.lines return l.amount + j.rate
    | sort by(<numbers>, item)`,
  texts:
    "<jobs>.title | <users>.team | <texts>[item != <text>] | <jobs>.lines.title | sort by(<texts>, item) | for u in <users> return u.name + <text>",
  dates:
    "<jobs>.due | <dates>[item >= <date>] | for d in max(<date>, today() - WEEK)..min(<date>, today()) return d",
  users:
    "<jobs>.watchers | <jobs>.owner | <users>.reports | <users>[budget > <number>] | <users>[item != <user>] | <job>.watchers | <job>.crew | ancestors(<user>, manager) | descendants(<user>, manager) | sort by(<users>, name)",
  jobs: `<jobs>[<boolean>] | <jobs>[rate >= this.rate] | <users>.jobs | <jobs>.children | <user>.watching | <jobs>.parent
    | sort by(<jobs>, <number>) | sort by(<jobs>, <date>) | ancestors(<job>, parent) | descendants(<job>, parent)
    | ancestors(<job>, first_child) | descendants(<job>, above) | descendants(<job>, first_child)`,
};

function split(alternatives = "") {
  return alternatives.split(/\s+\|\s+/).filter((alternative) => alternative !== "");
}

function branchesOf(kind: Kind) {
  const branches = split(BRANCHES[kind]);
  if (kind === "places") return branches;
  branches.push(`if <boolean> then <${kind}> else <${kind}>`, `if <boolean> then <${kind}> else null`);
  for (const [item, list] of LISTS) {
    if (kind === item)
      branches.push(`<${list}>[1]`, `<${list}>[-2]`, `<${list}>[<number> + 0 * count]`, `<${list}>[count]`);
    if (kind === list)
      branches.push(
        `[<${item}>, <${item}>]`,
        `reverse(<${list}>)`,
        `distinct values(<${list}>)`,
        `concatenate(<${list}>, <${list}>)`,
      );
    if (kind === "boolean") branches.push(`<${item}> in <${list}>`);
  }
  if (kind !== "boolean") return branches;
  for (const side of SINGLE)
    branches.push(`<${side}> = <${side}>`, `<${side}> != <${side}>`, `<${side}> = null`);
  for (const side of ORDERED) branches.push(`<${side}> < <${side}>`, `<${side}> >= <${side}>`);
  return branches;
}

const made = new Map<string, fc.Arbitrary<string>>();

function filled(branch: string, depth: number) {
  const parts = branch
    .split(/<(\w+)>/)
    .map((part, index) =>
      index % 2 ? ofKind(part as Kind, depth).map((text) => `(${text})`) : fc.constant(part),
    );
  return fc.tuple(...parts).map((texts) => texts.join(""));
}

function ofKind(kind: Kind, depth: number): fc.Arbitrary<string> {
  const known = made.get(kind + depth);
  if (known) return known;
  const leaf = fc.constantFrom(...split(LEAVES[kind]));
  const branches = depth === 0 ? [] : branchesOf(kind).map((branch) => filled(branch, depth - 1));
  const arbitrary =
    branches.length === 0
      ? leaf
      : fc.oneof(
          { withCrossShrink: true },
          { weight: 1, arbitrary: leaf },
          { weight: 2, arbitrary: fc.oneof(...branches) },
        );
  made.set(kind + depth, arbitrary);
  return arbitrary;
}

/** Every form is as likely as any other, and half are shallow: deep rules mostly give null. */
function formsOf(kinds: Kind[]) {
  const forms = kinds
    .flatMap(branchesOf)
    .flatMap((branch) => [0, 0, 1, 2].map((depth) => filled(branch, depth)));
  return fc.noBias(fc.oneof(...forms));
}

export const conditions = formsOf(["boolean"]);
export const rules = formsOf(Object.keys(LEAVES) as Kind[]);
