import { RULE_KEYWORDS } from "../../../common/syntax/keywords.ts";
import { MAX_TOKENS } from "../limits.ts";
import { closersOf, readQuoted } from "./quoted-text.ts";
import type { Source } from "./source.ts";
import type { Span } from "./syntax.ts";

export interface Token extends Span {
  /** Any character that fits no other kind is a symbol. A `broken` token was reported already. */
  readonly kind: "word" | "number" | "text" | "symbol" | "broken" | "end";
  /** Of a text, what it holds. */
  readonly text: string;
  /** 1 if it opens a bracket and -1 if it closes one, which in `]1..5[` is not as it looks. */
  readonly nesting: -1 | 0 | 1;
}

const SPACE = /\s*/y;
const NUMBER = /(?:\d+(?:\.\d+)?|(?<![\p{L}\p{M}\p{N}_)\]}])\.\d+)(?:[eE][+-]?\d+)?(?![\p{L}\p{M}\p{N}_])/uy;
const WORD = /[\p{L}\p{M}\p{N}_]+/uy;
const SYMBOL = /[=!]==|:=|\.\.|[<>!=]=|<>|=[<>]|&&|\|\||\*\*|./suy;
const VALUE_AHEAD = /\s*(?:([\p{L}\p{M}\p{N}_]+)|[-@"“])/uy;

const LOOP_WORDS = ["for", "some", "every"];

/** What other languages write, and what is read in its place once it has been reported. */
const HABITS: ReadonlyMap<string, string> = new Map([
  ["==", "="],
  ["===", "="],
  ["!==", "!="],
  ["<>", "!="],
  ["≠", "!="],
  ["=>", ">="],
  ["≥", ">="],
  ["=<", "<="],
  ["≤", "<="],
  ["&&", "and"],
  ["||", "or"],
  ["×", "*"],
  ["÷", "/"],
  ["−", "-"],
  ["–", "-"],
]);

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function readToken(source: Source, start: number): Token {
  const { text } = source;
  const token = (kind: Token["kind"], value: string, end: number): Token => ({
    kind,
    text: value,
    start,
    end,
    nesting: 0,
  });
  const closers = closersOf(text.charAt(start));
  if (closers) {
    const read = readQuoted(source, start, closers);
    return read ? token("text", read.value, read.end) : token("broken", "", text.length);
  }
  const number = matchAt(NUMBER, text, start)?.[0];
  if (number) return token("number", number, start + number.length);
  const word = matchAt(WORD, text, start)?.[0];
  if (word) return token("word", word.normalize("NFC"), start + word.length);
  const symbol = matchAt(SYMBOL, text, start)?.[0] ?? text.charAt(start);
  const end = start + symbol.length;
  const meant = HABITS.get(symbol);
  if (!meant) return token("symbol", symbol, end);
  source.report("syntax", { start, end }, `"${symbol}" is not an operator here.`, `Write "${meant}".`);
  return token(RULE_KEYWORDS.has(meant) ? "word" : "symbol", meant, end);
}

export function isMark(token: Token | undefined, text: string): boolean {
  return token?.text === text && token.kind !== "text";
}

function valueFollows(text: string, at: number): boolean {
  const match = matchAt(VALUE_AHEAD, text, at);
  return match !== null && !["and", "or", "then", "else", "satisfies", "return"].includes(match[1] ?? "");
}

function nestingOf(
  token: Token,
  previous: Token | undefined,
  inRange: boolean,
  text: string,
): Token["nesting"] {
  if (token.kind !== "symbol") return 0;
  if (token.text === "[") return inRange && !valueFollows(text, token.end) ? -1 : 1;
  if (token.text === "]") {
    const startsValue = previous?.nesting === 1 || isMark(previous, "in") || isMark(previous, ",");
    return startsValue && valueFollows(text, token.end) ? 1 : -1;
  }
  if (token.text === "(" || token.text === "{") return 1;
  return token.text === ")" || token.text === "}" ? -1 : 0;
}

/**
 * The tokens from `start` to the end or, for a template, up to and with the first `}` that closes
 * no `{`. Null if there are too many.
 */
export function tokenize(source: Source, start = 0, untilBrace = false): Token[] | null {
  const { text } = source;
  const tokens: Token[] = [];
  /** What each open bracket has shown itself to hold. After `for`, `some` or `every`, a `..` makes it no range. */
  const brackets: ("unknown" | "range" | "loop")[] = [];
  let braces = 0;
  let at = start;
  while (!untilBrace || braces >= 0) {
    at += matchAt(SPACE, text, at)?.[0].length ?? 0;
    if (at >= text.length) break;
    if (tokens.length >= MAX_TOKENS) {
      const message = `This has more than ${MAX_TOKENS} words and signs.`;
      return source.report("too-complex", { start, end: text.length }, message, "Split it up.");
    }
    const token = readToken(source, at);
    const nesting = nestingOf(token, tokens.at(-1), brackets.at(-1) === "range", text);
    if (nesting === 1) brackets.push("unknown");
    if (nesting === -1) brackets.pop();
    if (brackets.at(-1) === "unknown") {
      if (isMark(token, "..")) brackets[brackets.length - 1] = "range";
      if (LOOP_WORDS.some((word) => isMark(token, word))) brackets[brackets.length - 1] = "loop";
    }
    if (isMark(token, "{") || isMark(token, "}")) braces += nesting;
    tokens.push(nesting === 0 ? token : { ...token, nesting });
    at = token.end;
  }
  return tokens;
}
