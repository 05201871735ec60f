import type { SyntaxOf } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import type { NamedRule } from "../vocabulary.ts";
import type { Checker } from "./checker.ts";
import { check } from "./expression.ts";

/**
 * Expands the rule in place, as a hygienic macro. No back end sees its name, so masking, dependency tracking and
 * proofs treat it as they would its Value. What is wrong with it for these arguments is reported at this use.
 */
export function expandNamedRule(
  checker: Checker,
  use: SyntaxOf<"call">,
  { parameters, text, syntax, line }: NamedRule,
  items: readonly Rule[],
): Rule | null {
  if (!checker.mayExpand(use)) return null;
  const inner = checker.forNamedRule(
    text,
    new Map(parameters.map((name, index) => [name, items[index] ?? null])),
  );
  const rule = check(inner, syntax);
  const where = `In ${use.name.text}(${parameters.join(", ")}), on line ${line}:`;
  for (const { message, suggestion } of inner.warnings) checker.warn(use, `${where} ${message}`, suggestion);
  const [mistake] = inner.source.mistakes;
  if (!mistake) return rule;
  const { code, message, suggestion } = mistake;
  return checker.report(code, use, code === "too-complex" ? message : `${where} ${message}`, suggestion);
}
