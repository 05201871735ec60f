import type { Json } from "../../src/common/protocol/json.ts";
import { Decimal } from "../../src/common/values/decimal.ts";
import { parseDuration, parseMonths } from "../../src/common/values/duration.ts";
import { parseInstant } from "../../src/common/values/time.ts";
import type { Value } from "../../src/common/values/value.ts";
import { checkRule } from "../../src/language/rules/check.ts";
import { compileRule } from "../../src/language/rules/evaluate.ts";
import { type EvaluationContext, rootScope } from "../../src/language/rules/scope.ts";
import type { Rule } from "../../src/language/rules/tree.ts";
import type { Type } from "../../src/language/rules/types.ts";
import type { RuleContext } from "../../src/language/rules/vocabulary.ts";
import { type Database, execute, type Work } from "../../src/runtime/storage/database.ts";
import { requestOf } from "../../src/runtime/storage/sql/fragment.ts";
import { Untranslatable } from "../../src/runtime/storage/sql/frame.ts";
import { ruleQuery } from "../../src/runtime/storage/sql/query.ts";

/** A value as the cases write it: a number is text, and a list holds more of these. */
export interface Expectation {
  readonly type: string;
  readonly expected: Json;
}

export interface Case extends Expectation {
  readonly id: string;
  readonly expr: string;
}

export type Verdict = "right" | "refused" | "wrong";

export interface Outcome {
  readonly verdict: Verdict;
  readonly got: string;
}

/** Gives undefined for a rule that it cannot run. */
export type BackEnd = (rule: Rule) => Value | Promise<Value | undefined>;

function absent(): never {
  throw new Error("The cases have no records");
}

const WORLD: EvaluationContext = {
  now: "2026-01-01T00:00:00.000Z",
  timeZone: "UTC",
  field: absent,
  all: absent,
  record: absent,
  env: absent,
};

const SCOPE = rootScope(WORLD, null);

const CONTEXT: RuleContext = {
  vocabulary: { entities: new Map(), constants: new Map(), calls: new Map(), broken: new Set() },
  entity: null,
  place: "a test case",
  allows: ["clock", "matches", "ranges"],
};

export function evaluator(rule: Rule): Value {
  return compileRule(rule)(SCOPE);
}

/** Folding is off, so that only literals are passed in and the database works out the rest. */
export function inDatabase(database: Database): BackEnd {
  const { dialect } = database;
  return async (rule) => {
    try {
      const query = ruleQuery({ model: { entities: new Map() }, dialect }, rule, { fold: false });
      // It is undone, so the database is left as it was found.
      return await database.dryRun(function* (): Work<Value> {
        for (const routine of dialect.routines()) yield* execute(routine);
        return query.valueOf(yield requestOf(query.statement, SCOPE), SCOPE);
      });
    } catch (error) {
      if (error instanceof Untranslatable) return undefined;
      throw error;
    }
  };
}

/** Exact, with no tolerance. A date-time is right if it is the same instant; UTC is the local zone. */
function isExpected(value: Value, type: Type, { type: kind, expected }: Expectation): boolean {
  if (value === null || expected === null) return value === expected;
  const text = String(expected);
  switch (type.kind) {
    case "boolean":
    case "date":
      return kind === type.kind && value === expected;
    case "text":
      return kind === "string" && value === expected;
    case "number":
      return kind === "number" && Decimal.parse(text)?.compare(value as Decimal) === 0;
    case "date-time":
      return kind === "dateTime" && !/\.\d{3}0*[1-9]/.test(text) && parseInstant(text, "UTC") === value;
    case "duration":
      return kind === "duration" && parseDuration(text) === value;
    case "months":
      return kind === "duration" && parseMonths(text) === value;
    case "list": {
      const items = value as readonly Value[];
      const wanted = expected as unknown as readonly Expectation[];
      return (
        kind === "list" &&
        items.length === wanted.length &&
        wanted.every((item, index) => isExpected(items[index] ?? null, type.item, item))
      );
    }
    default:
      return false;
  }
}

/** A refusal is never counted as right, even where the case expects the null of an error. */
export async function judge(testCase: Case, backEnd: BackEnd): Promise<Outcome> {
  const { result: rule, warnings } = checkRule(testCase.expr, CONTEXT);
  if (!rule || warnings.length > 0) return { verdict: "refused", got: "" };
  try {
    const value = await backEnd(rule);
    if (value === undefined) return { verdict: "refused", got: "" };
    return { verdict: isExpected(value, rule.type, testCase) ? "right" : "wrong", got: String(value) };
  } catch (error) {
    return { verdict: "wrong", got: String(error) };
  }
}
