import { Cursor } from "./cursor.ts";
import type { Token } from "./lexer.ts";
import { parsePath } from "./primary.ts";
import type { Source } from "./source.ts";
import type { Arithmetic, Comparison, Syntax } from "./syntax.ts";
import { expectWord, takeWord } from "./words.ts";

// Operators, from the loosest to the tightest. Chains are read in loops, so only nesting recurses.

const COMPARISONS: readonly Comparison[] = ["=", "!=", "<", "<=", ">", ">="];

/** All of the tokens as one rule, which stops at `end` in the text. It may be `a..b`, for the effect `for`. */
export function parseRule(source: Source, tokens: readonly Token[], end: number): Syntax {
  const cursor = new Cursor(source, tokens, end);
  return cursor.attempt(parseToEnd) ?? { kind: "mistake", start: tokens[0]?.start ?? end, end };
}

function parseToEnd(cursor: Cursor): Syntax {
  const syntax = parseList(cursor);
  if (cursor.peek().nesting === -1) {
    cursor.abandon(cursor.peek(), "This bracket closes nothing.", "Remove it, or add the one that opens it.");
  }
  if (cursor.peek().kind !== "end") {
    const separator = cursor.at(",") && cursor.peek(-1).kind === "number";
    cursor.unexpected(
      "an operator or the end of the rule",
      separator
        ? "Write a number without commas, such as 1500.50."
        : 'Join the parts with an operator, such as "and".',
    );
  }
  return syntax;
}

/** What a loop or a quantifier goes through. */
export function parseList(cursor: Cursor): Syntax {
  const first = cursor.peek();
  const from = parseOr(cursor);
  const isCondition = ["in", "and", "or", "comparison"].includes(from.kind);
  if (isCondition || !cursor.take("..")) return from;
  return cursor.node(first, { kind: "interval", from, to: parseOr(cursor) });
}

export function parseNested(cursor: Cursor): Syntax {
  return cursor.nested(() => parseOr(cursor));
}

function parseJunction(cursor: Cursor, kind: "and" | "or", parseItem: (cursor: Cursor) => Syntax): Syntax {
  const first = cursor.peek();
  const item = parseItem(cursor);
  const items = [item];
  while (takeWord(cursor, kind)) items.push(parseItem(cursor));
  return items.length === 1 ? item : cursor.node(first, { kind, items });
}

function parseOr(cursor: Cursor): Syntax {
  return parseJunction(cursor, "or", parseAnd);
}

function parseAnd(cursor: Cursor): Syntax {
  return parseJunction(cursor, "and", parseComparison);
}

export function takeComparison(cursor: Cursor): Comparison | undefined {
  return COMPARISONS.find((operator) => cursor.take(operator));
}

export function parseComparison(cursor: Cursor): Syntax {
  const first = cursor.peek();
  const left = parseSum(cursor);
  const operator = takeComparison(cursor);
  let syntax: Syntax;
  if (operator) syntax = cursor.node(first, { kind: "comparison", operator, left, right: parseSum(cursor) });
  else if (takeWord(cursor, "in"))
    syntax = cursor.node(first, { kind: "in", item: left, test: parseSum(cursor) });
  else if (takeWord(cursor, "between"))
    syntax = cursor.node(first, { kind: "in", item: left, test: parseEnds(cursor) });
  else return left;
  if (takeComparison(cursor)) {
    cursor.abandon(cursor.peek(-1), "Comparisons cannot be chained.", 'Write two, joined by "and".');
  }
  return syntax;
}

function parseEnds(cursor: Cursor): Syntax {
  const from = parseSum(cursor);
  expectWord(cursor, "and", "x between 1 and 10");
  const to = parseSum(cursor);
  return cursor.node(from, {
    kind: "range",
    from: { operator: ">=", value: from },
    to: { operator: "<=", value: to },
  });
}

function parseChain(
  cursor: Cursor,
  operators: readonly Arithmetic[],
  parseItem: (cursor: Cursor) => Syntax,
): Syntax {
  const first = cursor.peek();
  let left = parseItem(cursor);
  for (;;) {
    const operator = operators.find((candidate) => cursor.take(candidate));
    if (!operator) return left;
    left = cursor.node(first, { kind: "arithmetic", operator, left, right: parseItem(cursor) });
  }
}

export function parseSum(cursor: Cursor): Syntax {
  return parseChain(cursor, ["+", "-"], parseProduct);
}

function parseProduct(cursor: Cursor): Syntax {
  return parseChain(cursor, ["*", "/"], parseNegation);
}

function parseNegation(cursor: Cursor): Syntax {
  const first = cursor.peek();
  if (!cursor.take("-")) return parsePath(cursor);
  return cursor.node(first, { kind: "negate", of: cursor.nested(() => parseNegation(cursor)) });
}
