import { RULE_KEYWORDS } from "../../../common/syntax/keywords.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { inRange, MAX_PLACES, MAX_WHOLE_DIGITS } from "../limits.ts";
import { parseArguments, parseBracketed, parseEntries, parseInside } from "./brackets.ts";
import type { Cursor } from "./cursor.ts";
import { parseComparison, parseList, parseNested, parseSum, takeComparison } from "./parser.ts";
import type { Syntax, SyntaxNode } from "./syntax.ts";
import { expectWord, readName, readVariable } from "./words.ts";

const CONDITIONAL = "if … then … else …";

/** A value, with the fields, filters and indexes that follow it. */
export function parsePath(cursor: Cursor): Syntax {
  const first = cursor.peek();
  let of = cursor.node(first, parsePrimary(cursor));
  for (;;) {
    if (cursor.take(".")) {
      const { kind } = cursor.peek();
      if (kind !== "word" && kind !== "number") cursor.unexpected("a name", "Name a field after the dot.");
      of = cursor.node(first, { kind: "member", of, name: readName(cursor) });
    } else if (cursor.at("[") && cursor.peek().nesting === 1) {
      of = cursor.node(first, { kind: "bracket", of, inside: parseInside(cursor) });
    } else {
      return of;
    }
  }
}

function parsePrimary(cursor: Cursor): SyntaxNode {
  const token = cursor.peek();
  if (token.kind === "number") return parseNumber(cursor);
  if (token.kind === "text") return { kind: "text", value: cursor.next().text };
  if (cursor.at("{")) return { kind: "context", entries: parseEntries(cursor) };
  if (token.nesting === 1) return parseBracketed(cursor);
  if (cursor.take("true")) return { kind: "keyword", value: true };
  if (cursor.take("false")) return { kind: "keyword", value: false };
  if (cursor.take("null")) return { kind: "keyword", value: null };
  if (cursor.take("if")) return parseConditional(cursor);
  if (cursor.take("some")) return parseQuantifier(cursor, "some");
  if (cursor.take("every")) return parseQuantifier(cursor, "every");
  if (cursor.take("for")) return parseQuantifier(cursor, "for");
  if (cursor.at("not") || cursor.at("!")) return parseNot(cursor);
  if (token.kind === "word" && !RULE_KEYWORDS.has(token.text)) {
    const name = readName(cursor);
    return cursor.at("(") ? { kind: "call", name, items: parseArguments(cursor) } : { kind: "name", name };
  }
  if (cursor.take("@")) {
    if (cursor.peek().kind !== "text") cursor.unexpected("text", 'Write @"2026-03-01" or @"P3D".');
    return { kind: "temporal", value: cursor.next().text };
  }
  const operator = takeComparison(cursor);
  if (operator) return { kind: "test", operator, value: cursor.nested(() => parseSum(cursor)) };
  return cursor.unexpected("a value", "Write a name, a number or a text in double quotes.");
}

function parseNumber(cursor: Cursor): SyntaxNode {
  const token = cursor.next();
  const value = inRange(Decimal.parse(token.text));
  if (value && value.scale <= MAX_PLACES) return { kind: "number", value };
  const limit = `Keep to ${MAX_WHOLE_DIGITS} digits before the point and ${MAX_PLACES} after it.`;
  cursor.source.report("too-complex", token, "This number has too many digits.", limit);
  return { kind: "mistake" };
}

function parseConditional(cursor: Cursor): SyntaxNode {
  const condition = parseNested(cursor);
  expectWord(cursor, "then", CONDITIONAL);
  const yes = parseNested(cursor);
  expectWord(cursor, "else", `${CONDITIONAL}, with "else null" if there is no other value`);
  return { kind: "if", condition, yes, no: parseNested(cursor) };
}

/** `some x in a, y in b satisfies …` is one quantifier inside another, and so it is with `for`. */
function parseQuantifier(cursor: Cursor, kind: "some" | "every" | "for"): SyntaxNode {
  const [word, sample] = kind === "for" ? ["return", "x * 2"] : ["satisfies", "x > 0"];
  const example = `${kind} x in list ${word} ${sample}`;
  const variable = readVariable(cursor, example);
  expectWord(cursor, "in", example);
  const list = cursor.nested(() => parseList(cursor));
  if (cursor.take(",")) {
    const body = cursor.nested(() => cursor.node(cursor.peek(), parseQuantifier(cursor, kind)));
    return { kind, variable, list, body };
  }
  expectWord(cursor, word, example);
  return { kind, variable, list, body: parseNested(cursor) };
}

function parseNot(cursor: Cursor): SyntaxNode {
  const first = cursor.next();
  const name = { ...first, text: "not" };
  if (first.text === "not" && cursor.at("(")) return { kind: "call", name, items: parseArguments(cursor) };
  const operand = cursor.nested(() => parseComparison(cursor));
  const message = first.text === "not" ? '"not" needs brackets.' : '"!" is not an operator here.';
  cursor.source.report("syntax", first, message, `Write not(${cursor.source.excerpt(operand)}).`);
  return { kind: "call", name, items: [operand] };
}
