import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { checkRule } from "../../src/rules/check.ts";
import { compileRule } from "../../src/rules/evaluate.ts";
import { bind, rootScope } from "../../src/rules/scope.ts";
import type { Rule } from "../../src/rules/tree.ts";
import { scaleOf } from "../../src/rules/types.ts";
import type { Dialect } from "../../src/storage/dialect.ts";
import { conditionSql } from "../../src/storage/sql/conditions.ts";
import { requestOf, type Sql, sql, statement } from "../../src/storage/sql/fragment.ts";
import { binding, newFrame, rowTerm } from "../../src/storage/sql/frame.ts";
import { ruleQuery } from "../../src/storage/sql/query.ts";
import { packedTerm, valueTerm } from "../../src/storage/sql/values.ts";
import { SQLITE } from "../../src/storage/sqlite/dialect.ts";
import { Decimal } from "../../src/values/decimal.ts";
import { databaseOf } from "./support/database.ts";
import { conditions, rules } from "./support/grammar.ts";
import { databases } from "./support/rows.ts";
import { CONTEXT, ENTITIES, ruleOf } from "./support/schema.ts";
import { plain, record, worldOf } from "./support/world.ts";

// For a longer search: RULE_RUNS=20000 RULE_SEED=2 npx vitest run test/rules/agreement
const numRuns = Number(process.env.RULE_RUNS ?? 2500);
const seed = Number(process.env.RULE_SEED ?? 1);
const NO_TIME_LIMIT = 0;

const ZONES = ["Europe/London", "UTC", "Pacific/Kiritimati", "America/Sao_Paulo"];

const samples = fc.sample(databases, { seed, numRuns: 12 }).map((rows, index) => {
  const world = worldOf(rows, ZONES[index % ZONES.length]);
  return { world, connection: databaseOf(world) };
});

afterAll(() => {
  for (const { connection } of samples) connection.close();
});

const settings = fc.record({ sample: fc.nat(samples.length - 1), me: fc.constantFrom("u1", "u2", null) });

/** Runs the rule on every job: selected from the table, as its WHERE, and for one job from outside. */
function expectAgreement(rule: Rule, sample: number, me: string | null, dialect: Dialect = SQLITE) {
  const { world, connection } = samples[sample] ?? expect.unreachable();
  const target = { model: { entities: ENTITIES }, dialect };
  const scope = bind(
    rootScope(world, me === null ? null : record("user", me)),
    "old",
    me ? record("job", "j2") : null,
  );
  const query = (fragment: Sql) => connection.query(requestOf(statement(fragment), scope));
  const jobs = world.all("job");
  const evaluate = compileRule(rule);
  const values = jobs.map((job) => evaluate(bind(scope, "this", job)));
  const scale = scaleOf(rule.type.kind === "list" ? rule.type.item : rule.type);
  expect(values.flat().filter((value) => value instanceof Decimal && !value.fitsPlaces(scale))).toEqual([]);

  for (const fold of [true, false]) {
    const frame = binding(newFrame(target, { fold, watched: fold }), "this", rowTerm("job", "job"));
    const term = rule.type.kind === "list" ? packedTerm(frame, rule) : valueTerm(frame, rule);
    const selected = query(sql`SELECT ${term.sql} FROM job ORDER BY id`);
    const decoded = selected.map(([cell = null]) => dialect.decode(term.type, cell, world));
    expect(plain(decoded), `selected, fold ${fold}`).toEqual(plain(values));

    const alone = ruleQuery(target, rule, { fold });
    const first = bind(scope, "this", jobs[0] ?? null);
    const value = alone.valueOf(connection.query(requestOf(alone.statement, first)), first);
    expect(plain(value), `alone, fold ${fold}`).toEqual(plain(values[0] ?? null));

    if (rule.type.kind !== "boolean") continue;
    const kept = query(sql`SELECT id FROM job WHERE ${conditionSql(frame, rule)} ORDER BY id`).flat();
    expect(kept, `where, fold ${fold}`).toEqual(
      jobs.filter((_, index) => values[index] === true).map(({ id }) => id),
    );
  }
}

function agreement(texts: fc.Arbitrary<string>, dialect?: Dialect) {
  return fc.property(texts, settings, (text, { sample, me }) => {
    // A rare one is refused, for too many places or steps.
    const { result } = checkRule(text, CONTEXT);
    fc.pre(result !== null);
    if (result) expectAgreement(result, sample, me, dialect);
  });
}

describe("the evaluator and SQLite", () => {
  it("are given rules that nearly all compile", () => {
    const texts = fc.sample(fc.oneof(rules, conditions), { seed, numRuns: 500 });
    expect(texts.filter((text) => checkRule(text, CONTEXT).result).length).toBeGreaterThan(470);
  });

  it("agree on values", () => fc.assert(agreement(rules), { seed, numRuns }), NO_TIME_LIMIT);

  it("agree on conditions", () => fc.assert(agreement(conditions), { seed, numRuns }), NO_TIME_LIMIT);

  it.each([
    ["the longest sum", Array(190).fill("count").join(" + ")],
    ["the longest join of texts", Array(190).fill("title").join(" + ")],
    ["3,000 alternatives", Array.from({ length: 3000 }, (_, n) => `count = ${n}`).join(" or ")],
    ["a list of 3,000", `count in [${Array.from({ length: 3000 }, (_, n) => n).join()}]`],
    ["60 branches", `${"if count > 2 then rate else ".repeat(60)}1`],
    ["a list whose item and order have one column number", "watchers.team"],
    ["a path of 20 references", `${"parent.".repeat(20)}title`],
  ])("agree on %s", (_, text) => expectAgreement(ruleOf(text), 4, "u1"));

  it.each<[string, Partial<Dialect>]>([
    ["null that does not equal null", { same: (left, right) => sql`coalesce(${left} = ${right}, FALSE)` }],
    ["numbers compared at different scales", { align: (terms) => [...terms] }],
    ["lists in no order", { packRows: (item) => sql`json_group_array(${item})` }],
    [
      "SQLite's own upper()",
      {
        apply: (operation, terms, type) =>
          operation === "upper"
            ? { sql: sql`upper(${terms[0]?.sql ?? ""})`, type }
            : SQLITE.apply(operation, terms, type),
      },
    ],
  ])("are found to differ when SQL has %s", (_, fault) => {
    const property = agreement(rules, { ...SQLITE, ...fault });
    const { errorInstance } = fc.check(property, { seed, numRuns, endOnFailure: true });
    expect(String(errorInstance)).toMatch(/AssertionError: (selected|alone|where), fold/);
  });
});
