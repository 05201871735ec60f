import type { Condition } from "../../common/protocol/assurance.ts";
import { checkRule } from "../../language/rules/check.ts";
import { tokenize } from "../../language/rules/syntax/lexer.ts";
import { parseRule } from "../../language/rules/syntax/parser.ts";
import { Source } from "../../language/rules/syntax/source.ts";
import type { Syntax } from "../../language/rules/syntax/syntax.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { BOOLEAN } from "../../language/rules/types.ts";
import { type Assumptions, partiallyEvaluate } from "./partial-evaluation.ts";

/** A condition as text: it holds if, in any one case, all the clauses are true. */
export type Cases = readonly (readonly string[])[];

export const ALWAYS: Cases = [[]];
export const NEVER: Cases = [];

/** A clause with one of these would swallow whatever is joined to its end. */
const OPEN_ENDED = /\b(?:else|satisfies|return)\b/;

/** The rule decides whether anything is left to say, and `texts`, all of which must hold, say it. */
export function casesOf(
  rule: Rule | null,
  texts: readonly (string | null)[],
  assumptions: Assumptions,
): Cases {
  const verdict = rule ? partiallyEvaluate(rule, assumptions) : true;
  if (verdict !== undefined) return verdict ? ALWAYS : NEVER;
  const written = texts.filter((text) => text !== null);
  if (written.length === 0) throw new Error(`A rule about ${assumptions.entity.label} has no text`);
  return written.map((text) => casesOfText(text, assumptions)).reduce(both);
}

function casesOfText(text: string, assumptions: Assumptions): Cases {
  function visit(syntax: Syntax): Cases {
    if (syntax.kind === "and") return syntax.items.map(visit).reduce(both);
    if (syntax.kind === "or") return either(syntax.items.map(visit));
    return casesOfClause(text.slice(syntax.start, syntax.end), assumptions);
  }
  const source = new Source(text);
  const tokens = tokenize(source);
  return tokens ? visit(parseRule(source, tokens, text.length)) : [[`(${text})`]];
}

function casesOfClause(text: string, assumptions: Assumptions): Cases {
  const { result } = checkRule(text, {
    vocabulary: assumptions.model.vocabulary,
    entity: assumptions.entity.name,
    place: "a grant",
    allows: ["me", "clock", "can read", "matches", "ranges", "records"],
    expected: BOOLEAN,
  });
  const verdict = result ? partiallyEvaluate(result, assumptions) : undefined;
  if (verdict !== undefined) return verdict ? ALWAYS : NEVER;
  return [[OPEN_ENDED.test(text) ? `(${text})` : text]];
}

/** Without the cases that another takes in. */
export function either(conditions: readonly Cases[]): Cases {
  const implies = (narrow: readonly string[], wide: readonly string[]): boolean =>
    wide.every((clause) => narrow.includes(clause));
  let kept: Cases = NEVER;
  for (const next of conditions.flat()) {
    if (kept.some((one) => implies(next, one))) continue;
    kept = [...kept.filter((one) => !implies(one, next)), next];
  }
  return kept;
}

export function both(first: Cases, second: Cases): Cases {
  return either(
    second.map((clauses) => {
      const rest = either([first.map((one) => one.filter((clause) => !clauses.includes(clause)))]);
      if (rest.length === 0 || clauses.length === 0) return rest;
      return [[...asClauses(rest), ...clauses]];
    }),
  );
}

/** Some cases as one, with what they share in front. */
function asClauses(cases: Cases): readonly string[] {
  const [first = []] = cases;
  if (cases.length === 1) return first;
  const shared = first.filter((clause) => cases.every((one) => one.includes(clause)));
  const rest = cases.map((one) => one.filter((clause) => !shared.includes(clause)));
  return [...shared, `(${alternatives(rest)})`];
}

function alternatives(cases: Cases): string {
  return cases.map((one) => (one.length > 1 ? `(${one.join(" and ")})` : one.join(""))).join(" or ");
}

export function conditionOf(cases: Cases): Condition {
  if (cases.length === 0) return { kind: "never" };
  if (cases.some((one) => one.length === 0)) return { kind: "always" };
  const clauses = asClauses(cases);
  const sharesNothing = cases.length > 1 && clauses.length === 1;
  return { kind: "where", rule: sharesNothing ? alternatives(cases) : clauses.join(" and ") };
}
