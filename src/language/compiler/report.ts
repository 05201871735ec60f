import { offsetAt, type Snippet } from "../../common/syntax/markdown/snippet.ts";
import { closest, nameOf } from "../rules/names.ts";
import { type Diagnostic, type DiagnosticCode, SEVERITY } from "./diagnostics.ts";

const MAX_QUOTED = 60;
const MAX_LISTED = 12;
/** Each suggestion compares a word with every name, so their number needs a bound. */
export const MAX_ERRORS = 1000;

export class TooManyErrors extends Error {}

export function quote(text: string): string {
  return `"${text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text}"`;
}

/** `a, b or c`. */
export function either(words: readonly string[]): string {
  if (words.length > MAX_LISTED) return `${words.slice(0, MAX_LISTED).join(", ")}, …`;
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`;
}

/** The label that `text` is most likely a slip for. */
export function nearest(text: string, labels: readonly string[]): string | null {
  const byName = new Map(labels.map((label) => [nameOf(label), label]));
  const name = closest(nameOf(text), [...byName.keys()]);
  return name ? (byName.get(name) ?? null) : null;
}

/** Collects diagnostics, each once, and leaves out those that only follow from another. */
export class Report {
  readonly #source: string;
  readonly #lineStarts: number[] = [0];
  readonly #found = new Map<string, Diagnostic>();
  readonly #silenced = new Set<number>();
  readonly #excused = new Set<string>();
  #errors = 0;

  constructor(source: string) {
    this.#source = source;
    for (const { index } of source.matchAll(/\n/g)) this.#lineStarts.push(index + 1);
  }

  get failed(): boolean {
    return this.#errors > 0;
  }

  get diagnostics(): Diagnostic[] {
    return [...this.#found.values()].sort((a, b) => a.line - b.line || a.column - b.column);
  }

  lineOf(at: Snippet): number {
    let low = 0;
    let high = this.#lineStarts.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= at.start) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  positionOf(at: Snippet): { line: number; column: number } {
    const line = this.lineOf(at);
    return { line, column: at.start - (this.#lineStarts[line - 1] ?? 0) + 1 };
  }

  add(code: DiagnosticCode, at: Snippet, message: string, suggestion: string): void {
    const severity = SEVERITY[code];
    const { line, column } = this.positionOf(at);
    const key = `${at.start} ${code}`;
    if (this.#found.has(key) || this.#silenced.has(line)) return;
    if ((code === "unknown-name" || code === "unknown-value") && this.isExcused(at.text)) return;
    const lineEnd = (this.#lineStarts[line] ?? this.#source.length + 1) - 1;
    const end = Math.min(offsetAt(at, Math.max(0, at.text.length - 1)) + 1, lineEnd);
    const length = Math.max(1, end - at.start);
    this.#found.set(key, { severity, code, message, suggestion, line, column, length });
    if (severity === "error" && ++this.#errors === MAX_ERRORS) throw new TooManyErrors();
  }

  /** Reports that `at` is none of the `known` labels. `otherwise` is the advice if none is near. */
  unknown(
    code: DiagnosticCode,
    at: Snippet,
    message: string,
    known: readonly string[],
    otherwise?: string,
  ): void {
    const meant = nearest(at.text, known);
    this.add(code, at, message, meant ? `Did you mean "${meant}"?` : (otherwise ?? `Use ${either(known)}.`));
  }

  /** Reports `what` as declared twice, unless it is the first with its key. Says if it was. */
  once(seen: Map<string, Snippet>, key: string, at: Snippet, what: string): boolean {
    const first = seen.get(key);
    if (!first) seen.set(key, at);
    else
      this.add(
        "duplicate",
        at,
        `${what} is already on line ${this.lineOf(first)}.`,
        "Remove or change one of the two.",
      );
    return !first;
  }

  /** For a line whose error makes the rest of it unreliable. */
  silenceLine(at: Snippet): void {
    this.#silenced.add(this.lineOf(at));
  }

  /** For text that an error kept from being read: whatever it may declare is not unknown elsewhere. */
  excuse(text: string): void {
    for (const phrase of text.split(/[|,:()\n]|\b(?:as|of)\b/)) this.#excused.add(nameOf(phrase));
    for (const cell of text.split(/[|\n]/)) this.#excused.add(nameOf(cell));
    this.#excused.delete("");
  }

  isExcused(text: string): boolean {
    return this.#excused.size > 0 && this.#excused.has(nameOf(text));
  }
}
