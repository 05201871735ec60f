import { Checker } from "./check/checker.ts";
import { conform } from "./check/conform.ts";
import { checkBody } from "./check/effects.ts";
import { check } from "./check/expression.ts";
import { complete } from "./check/nodes.ts";
import { checkPiece } from "./check/template.ts";
import { RANGE_FORMS } from "./syntax/cursor.ts";
import { parseEffects } from "./syntax/effects.ts";
import { tokenize } from "./syntax/lexer.ts";
import { parseRule } from "./syntax/parser.ts";
import { Source } from "./syntax/source.ts";
import type { Syntax } from "./syntax/syntax.ts";
import { parseTemplate } from "./syntax/template.ts";
import type { Effect, Rule, Template } from "./tree.ts";
import type { Checked, RuleContext } from "./vocabulary.ts";
import { childrenOf } from "./walk.ts";

// Text to typed trees. None of these throws, whatever the text.

function checked<Result>(
  text: string,
  context: RuleContext,
  run: (checker: Checker) => Result | null,
): Checked<Result> {
  const source = new Source(text, context.maxDepth);
  const checker = new Checker(source, context);
  const result = run(checker);
  const { mistakes } = source;
  return { result: mistakes.length > 0 ? null : result, mistakes, warnings: checker.warnings };
}

function parseWhole(source: Source): Syntax | null {
  const tokens = tokenize(source);
  const syntax = tokens && parseRule(source, tokens, source.text.length);
  if (syntax?.kind !== "interval") return syntax;
  return source.report("syntax", syntax, "A range is not a value by itself.", RANGE_FORMS);
}

/** Finds the mistakes of a named rule that no argument could mend. */
export function checkNamedRule(
  text: string,
  parameters: readonly string[],
  context: RuleContext,
): Checked<Syntax> {
  return checked(text, context, (checker) => {
    checker.parameters = new Map(parameters.map((name) => [name, null]));
    const syntax = parseWhole(checker.source);
    if (syntax) check(checker, syntax);
    // Each use gives its own.
    checker.warnings.length = 0;
    return syntax;
  });
}

export function checkRule(text: string, context: RuleContext): Checked<Rule> {
  return checked(text, context, (checker) => {
    const syntax = parseWhole(checker.source);
    const rule = syntax && check(checker, syntax);
    if (rule && context.objection) reportObjections(checker, rule, context.objection);
    return context.expected ? conform(checker, rule, context.expected, "here it") : rule;
  });
}

/** Reports the innermost nodes that are objected to, so that each path is reported once. Says if it found any. */
function reportObjections(
  checker: Checker,
  rule: Rule,
  objection: NonNullable<RuleContext["objection"]>,
): boolean {
  const report = (child: Rule): boolean => reportObjections(checker, child, objection);
  // A mistake in a list is not repeated for its items.
  if ("variable" in rule ? childrenOf(rule).some(report) : childrenOf(rule).map(report).includes(true))
    return true;
  const found = objection(rule);
  if (found) checker.report("not-allowed-here", rule, found.message, found.suggestion);
  return found !== null;
}

export function checkEffects(text: string, context: RuleContext): Checked<readonly Effect[]> {
  return checked(text, context, (checker) => {
    const tokens = tokenize(checker.source);
    return tokens && checkBody(checker, parseEffects(checker.source, tokens));
  });
}

/** `{link}` and `{reference.link}` are mistakes unless `links` is set. */
export function checkTemplate(
  text: string,
  context: RuleContext,
  options: { links?: boolean } = {},
): Checked<Template> {
  return checked(text, context, (checker) =>
    complete(
      parseTemplate(checker.source).map((piece) => checkPiece(checker, piece, options.links ?? false)),
    ),
  );
}
