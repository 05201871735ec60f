export type Severity = "error" | "warning" | "note";

/** Every code that `check` gives. Tools match on them, so none is ever renamed. */
export const SEVERITY = {
  // The file and its Markdown.
  unreadable: "error",
  "not-text": "error",
  "too-large": "error",
  "broken-markdown": "error",
  "broken-table": "error",
  misplaced: "error",
  // Words that the language or the specification does not have.
  "unknown-table": "error",
  "unknown-column": "error",
  "unknown-key": "error",
  "unknown-type": "error",
  "unknown-name": "error",
  "unknown-value": "error",
  // Declarations.
  missing: "error",
  duplicate: "error",
  "reserved-name": "error",
  "bad-value": "error",
  "no-meaning": "error",
  cycle: "error",
  unfillable: "error",
  "unsafe-url": "error",
  // Rules, effects and templates.
  syntax: "error",
  "wrong-type": "error",
  "not-allowed-here": "error",
  "too-complex": "error",
  // A fault of the compiler's own.
  internal: "error",
  // The app runs, but perhaps not as its author expects.
  incomplete: "warning",
  "unreachable-state": "warning",
  "dead-end": "warning",
  unused: "warning",
  "widens-access": "warning",
  "constant-condition": "warning",
  "mixed-currencies": "warning",
  "not-a-template": "warning",
  "secret-header": "warning",
  shadowed: "note",
  // Found by the verifier.
  "dead-action": "warning",
  "dead-grant": "warning",
  "hidden-row": "warning",
  contradiction: "warning",
  "exposed-by-formula": "warning",
  "vacuous-promise": "warning",
  unexamined: "warning",
  public: "note",
} as const satisfies Record<string, Severity>;

export type DiagnosticCode = keyof typeof SEVERITY;

export interface Diagnostic {
  readonly severity: Severity;
  readonly code: DiagnosticCode;
  /** What is wrong, and what to do about it: whole sentences both. */
  readonly message: string;
  readonly suggestion: string;
  /** Both count from 1; a column is a UTF-16 code unit of the decoded line. */
  readonly line: number;
  readonly column: number;
  /** At least 1, and never past the end of the line. */
  readonly length: number;
}

/** In the file's order. The compiler and the verifier find some of the same things. */
export function merged(compiled: readonly Diagnostic[], verified: readonly Diagnostic[]): Diagnostic[] {
  const told = new Set(compiled.map(({ code, line }) => `${code} ${line}`));
  return [...compiled, ...verified.filter(({ code, line }) => !told.has(`${code} ${line}`))].sort(
    (a, b) => a.line - b.line,
  );
}
