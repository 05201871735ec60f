import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import type { RecordValue, Value } from "../../src/common/values/value.ts";
import { entityOf, fieldOf } from "../../src/language/model/lookup.ts";
import type { Model } from "../../src/language/model/model.ts";
import { checkRule } from "../../src/language/rules/check.ts";
import { compileRule } from "../../src/language/rules/evaluate.ts";
import { bind, type EvaluationContext, rootScope } from "../../src/language/rules/scope.ts";
import type { Rule } from "../../src/language/rules/tree.ts";
import { DATE, DATE_TIME, TEXT, type Type } from "../../src/language/rules/types.ts";
import { mapChildren, nodesOf } from "../../src/language/rules/walk.ts";
import { openSolver } from "../../src/verify/smt/solver.ts";
import { numeral, type Term } from "../../src/verify/smt/terms.ts";
import { known, NONE, type Sym, SymbolicContext } from "../../src/verify/symbolic/context.ts";
import { cellOf, emptySym, existsColumn, Heap, unknownCell } from "../../src/verify/symbolic/heap.ts";
import { symOf } from "../../src/verify/symbolic/translate.ts";
import { binding, viewOf } from "../../src/verify/symbolic/view.ts";
import { contextOf, plain, record } from "../language/rules/support/context.ts";
import { conditions, rules } from "../language/rules/support/grammar.ts";
import { databases } from "../language/rules/support/rows.ts";
import { CONTEXT, ENTITIES, ruleOf } from "../language/rules/support/schema.ts";

// For a longer search: RULE_RUNS=20000 RULE_SEED=2 npx vitest run test/verify/agreement
const numRuns = Number(process.env.RULE_RUNS ?? 1200);
const seed = Number(process.env.RULE_SEED ?? 1);
const BATCH = 40;
const EFFORT = 20_000_000;
const NO_TIME_LIMIT = 0;

const ZONES = ["Europe/London", "UTC", "Pacific/Kiritimati", "America/Sao_Paulo"];
const ACTORS = ["u1", "u2", null];

const solver = await openSolver();
afterAll(() => solver.close());

const datasets = fc
  .sample(databases, { seed, numRuns: 13 })
  .map((rows, index) => contextOf(rows, ZONES[index % ZONES.length]));

const cases = fc.sample(fc.oneof(rules, conditions), { seed, numRuns }).flatMap((text) => {
  const { result: rule } = checkRule(text, CONTEXT);
  // The solver is only ever asked for single values; lists are met inside them.
  return rule && rule.type.kind !== "list" ? [{ text, rule }] : [];
});

/** What the translation claims to work out in full. Of all else it may know nothing. */
const EXACT_OPERATIONS = new Set(
  `add subtract multiply divide modulo spanRatio negate spanNegate abs floor ceiling round now today datePlusDuration
  instantPlusDuration dateDifference instantDifference spanAdd spanTimes spanDivide days`.split(/\s+/),
);

function isExact(rule: Rule, hasSlots: boolean): boolean {
  return nodesOf(rule).every((node) => {
    switch (node.kind) {
      case "env":
        return false;
      case "sort":
        return node.body.type.kind !== "text";
      case "range":
      case "ancestors":
      case "all":
        return hasSlots;
      case "compare":
        return node.left.type.kind !== "text";
      case "aggregate":
        return node.type.kind === "number" || node.type.kind === "date" || node.type.kind === "date-time";
      case "apply": {
        const places = ["floor", "ceiling", "round"].includes(node.operation) ? node.items[1] : undefined;
        const isEveryday =
          !places || (places.kind === "literal" && Math.abs(Number(`${places.value}`)) <= 18);
        return EXACT_OPERATIONS.has(node.operation) && isEveryday;
      }
      case "field": {
        const { formula, type } = fieldOf(ENTITIES.get(node.entity) ?? expect.unreachable(), node.field);
        if (formula) return isExact(formula.rule, hasSlots);
        return type.kind !== "files" && (hasSlots || node.type.kind !== "list" || type.kind === "any of");
      }
      default:
        return true;
    }
  });
}

/** The rows as a heap: with slots as a search sees it, and without as a proof does. */
function pinned(data: EvaluationContext, hasSlots: boolean) {
  const records = [...ENTITIES.keys()].flatMap((entity) => data.all(entity));
  const slotOf = ({ id }: RecordValue) => numeral(10 + records.findIndex((each) => each.id === id));
  const slots = new Map([...ENTITIES.keys()].map((entity) => [entity, data.all(entity).map(slotOf)]));
  const entities = new Map(
    [...ENTITIES].map(([name, entity]) => [name, { ...entity, onCreate: [], onUpdate: [] }]),
  );
  const model = {
    entities,
    calls: new Map(),
    receivers: [],
    mailReceivers: [],
    schedules: [],
    timeZone: data.timeZone,
  } as Model;
  // What a search guesses of texts may be wrong, which its replay finds out.
  const context = new SymbolicContext(model, hasSlots ? slots : null, { guessesText: false });

  function symFor(value: Value, type: Type): Sym {
    if (value !== null && type.kind === "record") return known(slotOf(value as RecordValue));
    return context.literal(value, type);
  }

  function stored(key: string, of: RecordValue): Sym {
    if (key === existsColumn(of.entity).key) return known("1");
    const [, name = "", member] = /^\w+[. ](\w+)(?: has (.*))?$/.exec(key) ?? [];
    const value = data.field(of, name);
    const { type, ruleType } = fieldOf(entityOf(model, of.entity), name);
    if (type.kind === "files") return symFor((value as Value[])[0] ?? null, TEXT);
    if (member === undefined) return symFor(value, ruleType);
    const members = type.kind === "many" ? (value as RecordValue[]).map(slotOf) : (value as string[]);
    return known(members.includes(member) ? "1" : "0");
  }

  const heap = Heap.of(context, (column) => {
    // Without slots, all that is known of a list is which list it is.
    if (column.kind === "mark" || (column.field?.type.kind === "files" && !hasSlots))
      return unknownCell(context, column);
    return cellOf((id) =>
      data
        .all(column.entity)
        .reduce(
          (rest, each) =>
            context.choose(context.terms.equal(id, slotOf(each)), stored(column.key, each), rest),
          emptySym(column),
        ),
    );
  });
  const today = compileRule(ruleOf("today()"))(rootScope(data, null));
  const clock = { now: symFor(data.now, DATE_TIME).value, today: symFor(today, DATE).value };
  return { context, heap, clock, symFor };
}

type Fault = (rule: Rule) => Rule;

/** Asks two questions of a batch, and only if one goes wrong asks which rules are to blame. */
function disagreements(batch: typeof cases, index: number, hasSlots: boolean, fault?: Fault): string[] {
  const data = datasets[index % datasets.length] ?? expect.unreachable();
  const actor = ACTORS[index % ACTORS.length];
  const { context, heap, clock, symFor } = pinned(searchable(data, hasSlots), hasSlots);
  const { terms } = context;
  const recordSym = (of: RecordValue | null) =>
    of ? symFor(of, { kind: "record", entity: of.entity }) : NONE;
  const [me, old] = actor ? [record("user", actor), record("job", "j2")] : [null, null];
  const scope = bind(rootScope(searchable(data, hasSlots), me), "old", old);
  const view = binding(viewOf(heap, clock, recordSym(me)), "old", recordSym(old));

  const claims = batch.flatMap(({ text, rule }, place) =>
    data
      .all("job")
      .filter((_, row) => (row + place) % 3 === 0)
      .map((job) => {
        const value = compileRule(rule)(bind(scope, "this", job));
        const sym = symOf(binding(view, "this", recordSym(job)), fault ? fault(rule) : rule);
        const about = `${text} is ${JSON.stringify(plain(value))} for ${job.id}`;
        return {
          about,
          exact: isExact(rule, hasSlots),
          agrees: context.same(sym, symFor(value, rule.type)),
        };
      }),
  );

  function blamed(some: typeof claims, goalOf: (agreements: Term[]) => Term, wanted: string): string[] {
    const { kind } = solver.ask(terms, goalOf(some.map(({ agrees }) => agrees)), EFFORT);
    if (kind === wanted) return [];
    const half = Math.ceil(some.length / 2);
    const within =
      some.length > 1
        ? [some.slice(0, half), some.slice(half)].flatMap((part) => blamed(part, goalOf, wanted))
        : [];
    return within.length > 0 ? within : [`${kind}: ${some.map(({ about }) => about).join("; ")}`];
  }

  const exact = claims.filter((claim) => claim.exact);
  return [
    ...blamed(claims, (all) => terms.and(...all), "possible").map((text) => `the true value is ${text}`),
    ...blamed(exact, (all) => terms.not(terms.and(...all)), "impossible").map((text) => `another is ${text}`),
  ];
}

/** A search tries one file in a field at most, and keeps a `many` in the order of the slots. */
function searchable(data: EvaluationContext, hasSlots: boolean): EvaluationContext {
  if (!hasSlots) return data;
  return {
    ...data,
    field(of, name) {
      const value = data.field(of, name);
      if (name === "papers") return (value as Value[]).slice(0, 1);
      return name === "watchers"
        ? (value as RecordValue[]).toSorted((a, b) => a.id.localeCompare(b.id))
        : value;
    },
  };
}

function* allDisagreements(some: typeof cases, hasSlots: boolean, fault?: Fault) {
  for (let index = 0; index * BATCH < some.length; index++)
    yield* disagreements(some.slice(index * BATCH, (index + 1) * BATCH), index, hasSlots, fault);
}

function everywhere(change: (node: Rule) => Rule): Fault {
  const fault: Fault = (rule) => change(mapChildren(rule, fault));
  return fault;
}

describe.each([
  ["with slots", true],
  ["without slots", false],
])("the evaluator and the solver, %s,", (_, hasSlots) => {
  it("are given rules of which many are exact, and many are not", () => {
    const share = cases.filter(({ rule }) => isExact(rule, hasSlots)).length / numRuns;
    expect(share).toBeGreaterThan(0.25);
    expect(share).toBeLessThan(0.75);
  });

  it("agree", () => expect([...allDisagreements(cases, hasSlots)]).toEqual([]), NO_TIME_LIMIT);

  it.each<[string, string, Fault]>([
    [
      "null that does not equal null",
      "the true value is impossible",
      everywhere((node) => (node.kind === "equal" ? { ...node, strict: true } : node)),
    ],
    [
      "> for >=",
      "the true value is impossible",
      everywhere((node) => (node.kind === "compare" && node.order === ">=" ? { ...node, order: ">" } : node)),
    ],
    [
      "no idea of a text field",
      "another is possible",
      everywhere((node) => (node.kind === "field" && node.type.kind === "text" ? ruleOf("env.HOST") : node)),
    ],
  ])("are found to differ when the solver has %s", (_, complaint, fault) => {
    const touched = cases.filter(({ rule }) => !isSameTree(rule, fault(rule)));
    for (const found of allDisagreements(touched, hasSlots, fault)) if (found.startsWith(complaint)) return;
    expect.unreachable(`Nothing says that ${complaint}`);
  });
});

function isSameTree(left: Rule, right: Rule) {
  const text = (rule: Rule) =>
    JSON.stringify(rule, (_, value) => (typeof value === "bigint" ? `${value}` : value));
  return text(left) === text(right);
}
