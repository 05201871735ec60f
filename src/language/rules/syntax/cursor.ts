import { isMark, type Token } from "./lexer.ts";
import { quoted, type Source } from "./source.ts";
import type { Span, Syntax, SyntaxNode } from "./syntax.ts";

/** Thrown, once a mistake is reported, when nothing after it can be trusted. */
class ParseAborted extends Error {}

export const RANGE_FORMS =
  'Write "x in [1..10]" to test a value, or "for x in 1..10" to go through the numbers or days.';

const POWER = "There are no powers; multiply instead.";
const NEGATION = "Write not(…) around the whole test, as in not(x in list).";

/** What someone who wrote this where it cannot stand most likely wanted. */
const HINTS: ReadonlyMap<string, string> = new Map([
  [":=", 'Compare with "="; ":=" sets a field, and only in an effect.'],
  ["**", POWER],
  ["^", POWER],
  ["%", "Write a percentage as a fraction, such as 0.05."],
  ["?", 'Write "if … then … else …".'],
  ["&", 'Write "and" between tests, or "+" between texts.'],
  ["|", 'Write "or".'],
  ["not", NEGATION],
  ["is", 'Compare with "=" or "!=", as in x = null.'],
  ["like", "Use contains(text, part), starts with(text, part) or ends with(text, part)."],
  ["contains", "Write contains(text, part), or x in list."],
  ["for", 'Begin with it, as in "for x in items return x.price".'],
  ["..", RANGE_FORMS],
  ...[..."$€£¥"].map((sign): [string, string] => [
    sign,
    "Write an amount as a plain number, such as 1500.50.",
  ]),
]);

/** A place in a run of tokens. */
export class Cursor {
  readonly source: Source;
  readonly #tokens: readonly Token[];
  readonly #end: Token;
  #index = 0;
  #nesting = 0;

  /** `end` is where the run stops in the text. */
  constructor(source: Source, tokens: readonly Token[], end: number) {
    this.source = source;
    this.#tokens = tokens;
    this.#end = { kind: "end", text: "", start: end, end, nesting: 0 };
  }

  peek(ahead = 0): Token {
    return this.#tokens[this.#index + ahead] ?? this.#end;
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== "end") this.#index++;
    return token;
  }

  /** Whether a word or symbol comes next. */
  at(text: string, ahead = 0): boolean {
    return isMark(this.peek(ahead), text);
  }

  take(text: string): boolean {
    if (!this.at(text)) return false;
    this.next();
    return true;
  }

  expect(text: string, suggestion: string): void {
    if (!this.take(text)) this.unexpected(`"${text}"`, suggestion);
  }

  /** From where `first` starts to the end of the last token taken. */
  since(first: Span): Span {
    return { start: first.start, end: this.peek(-1).end };
  }

  node(first: Span, node: SyntaxNode): Syntax {
    return { ...node, ...this.since(first) };
  }

  unexpected(wanted: string, suggestion: string): never {
    const token = this.peek();
    if (token.kind === "broken") throw new ParseAborted();
    if (token.kind === "end") {
      const last = this.peek(-1);
      const after = last.kind === "end" ? "" : ` after ${this.#shown(last)}`;
      this.abandon(last, `Expected ${wanted}${after}.`, suggestion);
    }
    const hint = token.kind === "text" ? undefined : HINTS.get(token.text.toLowerCase());
    this.abandon(token, `Expected ${wanted}, but found ${this.#shown(token)}.`, hint ?? suggestion);
  }

  abandon(span: Span, message: string, suggestion: string): never {
    this.source.report("syntax", span, message, suggestion);
    throw new ParseAborted();
  }

  nested<Result>(parse: () => Result): Result {
    if (++this.#nesting > this.source.maxNesting) {
      reportNesting(this.source, this.peek(-1));
      throw new ParseAborted();
    }
    const result = parse();
    this.#nesting--;
    return result;
  }

  /** Null if `parse` had to be abandoned. */
  attempt<Result>(parse: (cursor: Cursor) => Result): Result | null {
    try {
      return parse(this);
    } catch (error) {
      if (error instanceof ParseAborted) return null;
      throw error;
    }
  }

  #shown(token: Token): string {
    return token.kind === "text" ? `the text ${quoted(token.text)}` : quoted(this.source.excerpt(token));
  }
}

export function reportNesting(source: Source, span: Span): void {
  source.report(
    "too-complex",
    span,
    `This nests more than ${source.maxNesting} levels deep.`,
    "Simplify it.",
  );
}
