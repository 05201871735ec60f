import { literal } from "../build.ts";
import { MAX_DEPTH, MAX_PLACES, MAX_STEPS } from "../limits.ts";
import { RANGE_FORMS } from "../syntax/cursor.ts";
import { quoted } from "../syntax/source.ts";
import type { Entry, Syntax, SyntaxOf } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import { BOOLEAN, NULL, scaleOf, TEXT } from "../types.ts";
import { checkArithmetic, checkNegation } from "./arithmetic.ts";
import type { Checker } from "./checker.ts";
import { checkComparison } from "./comparison.ts";
import { conform, numberType, unify } from "./conform.ts";
import { costOf } from "./cost.ts";
import { checkCall } from "./functions.ts";
import { checkInterval } from "./intervals.ts";
import { checkBracket, checkFor, checkQuantifier, listOf } from "./lists.ts";
import { checkIn } from "./membership.ts";
import { checkName } from "./names.ts";
import { complete, junction } from "./nodes.ts";
import { checkMember } from "./paths.ts";
import { checkTemporal } from "./temporal.ts";

/** Null if there is a mistake in it, which has then been reported, here or where a name was declared. */
export function check(checker: Checker, syntax: Syntax): Rule | null {
  if (checker.depth >= MAX_DEPTH) return checker.tooComplex(syntax);
  checker.depth++;
  const rule = checkNode(checker, syntax);
  checker.depth--;
  if (!rule) return null;
  const { depth, steps } = costOf(rule);
  if (depth > MAX_DEPTH || steps > MAX_STEPS) return checker.tooComplex(syntax);
  if (scaleOf(rule.type) > MAX_PLACES) {
    const message = `This could have more than ${MAX_PLACES} decimal places.`;
    return checker.report("too-complex", syntax, message, "Round a part of it, as in round half up(x, 4).");
  }
  return checker.locate(rule, syntax);
}

export function checkAll(checker: Checker, items: readonly Syntax[]): Rule[] | null {
  return complete(items.map((item) => check(checker, item)));
}

export function checkCondition(checker: Checker, syntax: Syntax): Rule | null {
  return conform(checker, check(checker, syntax), BOOLEAN, "a condition");
}

function checkNode(checker: Checker, syntax: Syntax): Rule | null {
  switch (syntax.kind) {
    case "number":
      return literal(syntax.value, numberType(syntax.value.scale, false));
    case "text":
      return literal(syntax.value, TEXT);
    case "temporal":
      return checkTemporal(checker, syntax.value, syntax);
    case "keyword":
      return literal(syntax.value, syntax.value === null ? NULL : BOOLEAN);
    case "name":
      return checkName(checker, syntax.name);
    case "member":
      return checkMember(checker, syntax);
    case "call":
      return checkCall(checker, syntax);
    case "bracket":
      return checkBracket(checker, syntax);
    case "list": {
      const items = checkAll(checker, syntax.items);
      return items && listOf(checker, items);
    }
    case "context":
      return checkContext(checker, syntax.entries);
    case "and":
    case "or": {
      const items = complete(syntax.items.map((item) => checkCondition(checker, item)));
      return items && junction(syntax.kind, items);
    }
    case "negate":
      return checkNegation(checker, syntax);
    case "arithmetic":
      return checkArithmetic(checker, syntax);
    case "comparison":
      return checkComparison(checker, syntax);
    case "in":
      return checkIn(checker, syntax);
    case "if":
      return checkConditional(checker, syntax);
    case "some":
    case "every":
      return checkQuantifier(checker, syntax, syntax.kind);
    case "for":
      return checkFor(checker, syntax);
    case "interval":
      return checkInterval(checker, syntax);
    case "test":
      return checker.report(
        "syntax",
        syntax,
        `A value is missing before "${syntax.operator}".`,
        "Add what is compared.",
      );
    case "range":
      return checker.report("syntax", syntax, "A range in brackets is a test, not a list.", RANGE_FORMS);
    case "alternatives":
      return checker.report("syntax", syntax, "A list takes square brackets.", "Write [a, b].");
    case "mistake":
      return null;
  }
}

function checkConditional(checker: Checker, syntax: SyntaxOf<"if">): Rule | null {
  const condition = checkCondition(checker, syntax.condition);
  const branches = checkAll(checker, [syntax.yes, syntax.no]);
  const unified = branches && unify(checker, branches, "branch");
  const [yes, no] = unified?.rules ?? [];
  return condition && unified && yes && no ? { kind: "if", condition, yes, no, type: unified.type } : null;
}

/** Reports each key that an earlier entry has. */
export function checkKeysDiffer(checker: Checker, entries: readonly Entry[]): void {
  const seen = new Set<string>();
  for (const { key } of entries) {
    if (seen.has(key.text))
      checker.report("syntax", key, `${quoted(key.text)} is given twice.`, "Remove one.");
    seen.add(key.text);
  }
}

function checkContext(checker: Checker, entries: readonly Entry[]): Rule | null {
  checkKeysDiffer(checker, entries);
  const items = complete(entries.map(({ value }) => check(checker, value)));
  if (!items) return null;
  const keys = entries.map(({ key }) => key.text);
  const types = new Map(keys.map((key, index) => [key, items[index]?.type ?? NULL]));
  return { kind: "context", keys, items, type: { kind: "context", entries: types } };
}
