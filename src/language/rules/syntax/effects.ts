import { parseEntries } from "./brackets.ts";
import { Cursor, reportNesting } from "./cursor.ts";
import { isMark, type Token, tokenize } from "./lexer.ts";
import { parseRule } from "./parser.ts";
import { Source } from "./source.ts";
import type { EffectSyntax, ListItem, Name, Span } from "./syntax.ts";
import { expectWord, readVariable } from "./words.ts";

const FORMS =
  'Write "field := value", or begin with create, take, call, delete, erase, forget, do, let, for or if.';

/** The positions of the tokens that no bracket encloses, opening brackets among them. */
function outermost(tokens: readonly Token[]): number[] {
  const positions: number[] = [];
  let depth = 0;
  for (const [position, token] of tokens.entries()) {
    if (depth === 0) positions.push(position);
    depth = Math.max(0, depth + token.nesting);
  }
  return positions;
}

function positionsOf(tokens: readonly Token[], mark: string): number[] {
  return outermost(tokens).filter((position) => isMark(tokens[position], mark));
}

function spanOf(tokens: readonly Token[]): Span {
  return { start: tokens[0]?.start ?? 0, end: tokens.at(-1)?.end ?? 0 };
}

/** An entity, an action or a call, which may be given by its label. */
function labelOf(source: Source, tokens: readonly Token[]): Name {
  const span = spanOf(tokens);
  return { text: source.text.slice(span.start, span.end), ...span };
}

/** Each effect is read alone, so that one mistake hides no other. Those that fail are left out. */
export function parseEffects(source: Source, tokens: readonly Token[], depth = 0): EffectSyntax[] {
  if (depth > source.maxNesting) {
    reportNesting(source, spanOf(tokens));
    return [];
  }
  const effects: EffectSyntax[] = [];
  let from = 0;
  for (const to of [...positionsOf(tokens, ";"), tokens.length]) {
    const effect = to > from ? parseEffect(source, tokens.slice(from, to), depth) : null;
    if (effect) effects.push(effect);
    from = to + 1;
  }
  return effects;
}

/** The items of a procedure. A nested list takes the place of a body in round brackets. */
export function parseItems(source: Source, items: readonly ListItem[], depth = 0): EffectSyntax[] {
  return items.flatMap((item): EffectSyntax | EffectSyntax[] => {
    const tokens = tokensOf(source, item);
    if (!tokens) return { kind: "mistake" };
    if (item.items.length === 0) {
      const effects = parseEffects(source, tokens, depth);
      return effects.length > 0 ? effects : { kind: "mistake" };
    }
    if (depth >= source.maxNesting) reportNesting(source, item);
    else if (!opensBlock(tokens[0])) {
      const suggestion = 'Begin it with "for", "if" or "else", or indent the items below it less.';
      source.report("syntax", item, "This item cannot have a nested list.", suggestion);
    } else {
      const body = (): EffectSyntax[] => parseItems(source, item.items, depth + 1);
      return parseHead(source, tokens, body) ?? { kind: "mistake" };
    }
    return { kind: "mistake" };
  });
}

/** Each item is read alone, so that an open quote or bracket does not run on into the next. */
function tokensOf(source: Source, { start, end }: Span): Token[] | null {
  const alone = new Source(source.text.slice(0, end));
  const tokens = tokenize(alone, start);
  for (const mistake of alone.mistakes)
    source.report(mistake.code, mistake, mistake.message, mistake.suggestion);
  return tokens?.at(-1)?.kind === "broken" ? null : tokens;
}

function opensBlock(token: Token | undefined): boolean {
  return ["for", "if", "else"].some((word) => isMark(token, word));
}

function parseEffect(source: Source, tokens: readonly Token[], depth: number): EffectSyntax | null {
  const [first] = tokens;
  if (tokens.at(-1)?.kind === "broken") return null;
  if (opensBlock(first)) return parseBlock(source, tokens, depth);
  if (beginsWith(tokens, "let")) return parseLet(source, tokens);
  if (beginsWith(tokens, "do")) return parseDo(source, tokens);
  if (beginsWith(tokens, "forget")) return parseForget(source, tokens.slice(1));
  const [sign] = positionsOf(tokens, ":=");
  if (sign !== undefined) return parseAssignment(source, tokens, sign);
  const [equals] = positionsOf(tokens, "=");
  const mistaken = equals === undefined ? undefined : tokens[equals];
  if (equals !== undefined && mistaken) {
    source.report("syntax", mistaken, '"=" compares; it sets nothing.', 'Write ":=".');
    return parseAssignment(source, tokens, equals);
  }
  if (isMark(first, "create")) return parseCreate(source, tokens);
  if (isMark(first, "take")) return parseTake(source, tokens);
  if (beginsWith(tokens, "delete") || beginsWith(tokens, "erase")) {
    const record = parseRule(source, tokens.slice(1), spanOf(tokens).end);
    return { kind: "delete", record, erases: isMark(first, "erase") };
  }
  if (isMark(first, "call") && tokens.length > 1)
    return { kind: "call", call: labelOf(source, tokens.slice(1)) };
  return source.report("syntax", spanOf(tokens), "This is not an effect.", FORMS);
}

/** A field may have the word as its name, as in `forget := true`. */
function beginsWith([first, second]: readonly Token[], word: string): boolean {
  return (
    isMark(first, word) && second !== undefined && ![":=", "=", ".", "["].some((mark) => isMark(second, mark))
  );
}

function parseForget(source: Source, tokens: readonly Token[]): EffectSyntax | null {
  const [sign] = positionsOf(tokens, ":=");
  if (sign === undefined)
    return { kind: "forget", target: parseRule(source, tokens, spanOf(tokens).end), value: null };
  const assignment = parseAssignment(source, tokens, sign);
  return assignment && { ...assignment, kind: "forget" };
}

function parseAssignment(
  source: Source,
  tokens: readonly Token[],
  sign: number,
): (EffectSyntax & { readonly kind: "assign" }) | null {
  const [target, value] = [tokens.slice(0, sign), tokens.slice(sign + 1)];
  if (target.length === 0 || value.length === 0) {
    return source.report(
      "syntax",
      spanOf(tokens),
      '":=" needs a field and a value.',
      'Write "field := value".',
    );
  }
  const [, second] = positionsOf(tokens, ":=");
  if (second !== undefined) {
    const span = spanOf(tokens.slice(second, second + 1));
    return source.report("syntax", span, "One effect sets one field.", 'Put ";" between effects.');
  }
  return {
    kind: "assign",
    target: parseRule(source, target, spanOf(target).end),
    value: parseRule(source, value, spanOf(value).end),
  };
}

function parseCreate(source: Source, tokens: readonly Token[]): EffectSyntax | null {
  const example = "create Entity { field: value } as x";
  const [brace] = positionsOf(tokens, "{");
  if (brace === undefined || brace === 1) {
    return source.report(
      "syntax",
      spanOf(tokens),
      '"create" needs an entity and its fields.',
      `Write ${example}.`,
    );
  }
  return new Cursor(source, tokens.slice(brace), spanOf(tokens).end).attempt((cursor): EffectSyntax => {
    const entries = parseEntries(cursor);
    const as = cursor.take("as") ? readVariable(cursor, example) : null;
    if (cursor.peek().kind !== "end") cursor.unexpected("the end of the effect", 'Put ";" between effects.');
    return { kind: "create", entity: labelOf(source, tokens.slice(1, brace)), entries, as };
  });
}

/** Each "on" that can be the separator, because a label may hold the word too. */
function separatorsOf(tokens: readonly Token[]): number[] {
  return positionsOf(tokens, "on").filter(
    (position) => position > 1 && position < tokens.length - 1 && !isMark(tokens[position - 1], "."),
  );
}

function parseTake(source: Source, tokens: readonly Token[]): EffectSyntax | null {
  const on = separatorsOf(tokens).at(-1);
  if (on === undefined) {
    const suggestion = 'Write "take action on reference", or "on this" for this record.';
    return source.report("syntax", spanOf(tokens), '"take" needs an action and a record.', suggestion);
  }
  const record = parseRule(source, tokens.slice(on + 1), spanOf(tokens).end);
  return { kind: "take", action: labelOf(source, tokens.slice(1, on)), record };
}

function parseDo(source: Source, tokens: readonly Token[]): EffectSyntax {
  const splits = separatorsOf(tokens).map((on) => ({
    procedure: labelOf(source, tokens.slice(1, on)),
    parseRecord: () => parseRule(source, tokens.slice(on + 1), spanOf(tokens).end),
  }));
  return { kind: "do", whole: labelOf(source, tokens.slice(1)), splits };
}

function parseLet(source: Source, tokens: readonly Token[]): EffectSyntax | null {
  const example = "let name = value";
  const { end } = spanOf(tokens);
  return new Cursor(source, tokens.slice(1), end).attempt((cursor): EffectSyntax => {
    const variable = readVariable(cursor, example);
    if (cursor.at(":=")) source.report("syntax", cursor.next(), '":=" sets a field.', `Write ${example}.`);
    else cursor.expect("=", `Write ${example}, with a name of one word.`);
    if (cursor.peek().kind === "end") cursor.unexpected("a value", `Write ${example}.`);
    return { kind: "let", variable, value: parseRule(source, tokens.slice(3), end) };
  });
}

function exampleOf([first]: readonly Token[]): string {
  if (isMark(first, "else")) return "else (effects)";
  return isMark(first, "for") ? "for x in list (effects)" : "if rule (effects)";
}

/** The body is the last bracketed group, so `if a (…)` is not read as a call of `a`. */
function parseBlock(source: Source, tokens: readonly Token[], depth: number): EffectSyntax | null {
  const opener = outermost(tokens).at(-1) ?? 0;
  const inside = tokens.slice(opener + 1, -1);
  const head = tokens.slice(0, opener);
  const closed = isMark(tokens[opener], "(") && isMark(tokens.at(-1), ")");
  const isBare = head.length < 2 && !isMark(tokens[0], "else");
  if (!closed || isBare || inside.length === 0 || isMark(head.at(-1), "then")) {
    return source.report(
      "syntax",
      spanOf(tokens),
      "This must end with effects in round brackets.",
      `Write ${exampleOf(tokens)}, or in a procedure nest a list under it.`,
    );
  }
  return parseHead(source, head, () => parseEffects(source, inside, depth + 1));
}

/** `for x in list`, `if rule` or `else`. */
function parseHead(source: Source, head: readonly Token[], body: () => EffectSyntax[]): EffectSyntax | null {
  const at = spanOf(head);
  const example = exampleOf(head);
  if (isMark(head[0], "else")) {
    if (head.length === 1) return { kind: "else", at, body: body() };
    return source.report("syntax", at, '"else" stands alone.', 'For another test, nest an "if" under it.');
  }
  if (isMark(head[0], "if"))
    return { kind: "if", condition: parseRule(source, head.slice(1), at.end), body: body() };
  return new Cursor(source, head, at.end).attempt((cursor): EffectSyntax => {
    cursor.next();
    const variable = readVariable(cursor, example);
    expectWord(cursor, "in", example);
    if (cursor.peek().kind === "end") cursor.unexpected("a list", `Write ${example}.`);
    const list = parseRule(source, head.slice(3), at.end);
    return { kind: "for", variable, list, body: body() };
  });
}
