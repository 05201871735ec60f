import { isDeepStrictEqual } from "node:util";
import type { Span } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import { freeVariables } from "../walk.ts";
import type { Checker } from "./checker.ts";
import { fieldOf, thisRecord } from "./names.ts";

// Warnings of conditions that look as if they tested something, and do not.

/** Most often the item of a filter has taken a name that was meant for something outside it. */
export function warnOfSelfComparison(checker: Checker, left: Rule, right: Rule, span: Span): void {
  const names = freeVariables(left);
  if (names.size === 0 || !isDeepStrictEqual(left, right)) return;
  const isOfItem = checker.bindings.some(
    ({ by, variable }) => by === "filter" && names.has(variable?.name ?? ""),
  );
  // Two parameters may well be given the same argument.
  if (checker.parameters && !isOfItem) return;
  const message = `This compares ${checker.excerpt(right)} with itself.`;
  checker.warn(span, message, (isOfItem && outerMeaning(checker, right)) || "Change one side, or remove it.");
}

function outerMeaning(checker: Checker, side: Rule): string | null {
  const written = checker.excerpt(side);
  const [name = ""] = written.split(".");
  if (checker.parameters?.has(name) || checker.bindings.some((each) => each.name === name && name !== "item"))
    return `In the brackets, "${name}" is the item's field. Give the outer "${name}" another name.`;
  return fieldOf(checker, thisRecord(checker), name) ? `For this record's, write this.${written}.` : null;
}

export function warnOfOwnAncestor(checker: Checker, item: Rule, list: Rule, span: Span): void {
  if (checker.parameters || list.kind !== "ancestors" || list.body.kind !== "field") return;
  if (!isDeepStrictEqual(item, list.record)) return;
  const record = checker.excerpt(item);
  const { field } = list.body;
  const parent = record === "this" ? field : `${record}.${field}`;
  checker.warn(
    span,
    "This is never true, since no record is among its own ancestors.",
    `To refuse a loop, write ${parent} != ${record} and not(${record} in ancestors(${parent}, ${field})).`,
  );
}
