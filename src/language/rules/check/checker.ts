import { MAX_EXPANSIONS } from "../limits.ts";
import { closest, RESERVED_NAMES } from "../names.ts";
import { quoted, Source } from "../syntax/source.ts";
import type { Name, Span } from "../syntax/syntax.ts";
import type { Rule, RuleOf } from "../tree.ts";
import type { Type } from "../types.ts";
import type { Permission, RuleContext, RuleMistakeCode, RuleWarning } from "../vocabulary.ts";
import { freeVariables } from "../walk.ts";

/** A name that a filter, a quantifier or an effect binds. */
export interface Binding {
  readonly name: string;
  /** Null if what it stands for was a mistake, so that its uses are not reported too. */
  readonly variable: RuleOf<"variable"> | null;
  /** A filter's `item` makes its fields bare names. A position's binds nothing, and is kept for a message. */
  readonly by: "position" | "filter" | "quantifier" | "for" | "create" | "let";
}

const INSTEAD: Readonly<Record<Permission, string>> = {
  me: "Use a field that holds the user, such as created_by.",
  old: "Use the field's present value.",
  clock: "Use a field that holds the date or time.",
  env: "Use a constant; env is known in calls alone.",
  matches: "Use contains, starts with or ends with.",
  ranges: "Compare with its ends, as in x in [1..10].",
  "can read": "Use it in the Where of a grant.",
  records: "Reach the records through a field.",
};

/** What the check of a text shares with those of the named rules that it uses. */
interface Shared {
  readonly reachedThroughMe: Set<string>;
  variables: number;
  expansions: number;
}

/** What is known while one text is checked. */
export class Checker {
  readonly source: Source;
  readonly context: RuleContext;
  /** The innermost is last. */
  readonly bindings: Binding[] = [];
  readonly warnings: RuleWarning[] = [];
  /** In a named rule: what each parameter stands for, or null if that is not known. */
  parameters: ReadonlyMap<string, Rule | null> | null = null;
  /** How deep in the syntax the check is. */
  depth = 0;
  readonly #spans = new WeakMap<Rule, Span>();
  #shared: Shared = { reachedThroughMe: new Set(["me"]), variables: 0, expansions: 0 };

  constructor(source: Source, context: RuleContext) {
    this.source = source;
    this.context = context;
  }

  /** For the Value of a named rule, which may say what this place may, but sees none of its names. */
  forNamedRule(text: string, parameters: ReadonlyMap<string, Rule | null>): Checker {
    const { vocabulary, place, allows, linkTo } = this.context;
    const inner = new Checker(new Source(text), { vocabulary, place, allows, linkTo, entity: null });
    inner.#shared = this.#shared;
    inner.variable = this.variable.bind(this);
    inner.parameters = parameters;
    inner.depth = this.depth;
    return inner;
  }

  /** Whether a piece may be checked once more. Pieces within pieces could otherwise double the work at each level. */
  mayExpand(span: Span): boolean {
    if (++this.#shared.expansions <= MAX_EXPANSIONS) return true;
    this.tooComplex(span);
    return false;
  }

  tooComplex(span: Span): null {
    const suggestion = "Simplify it, or move a part of it into a formula.";
    return this.report("too-complex", span, "This rule is too large to run.", suggestion);
  }

  warn({ start, end }: Span, message: string, suggestion: string): void {
    this.warnings.push({ code: "constant-condition", message, suggestion, start, end });
  }

  /** Remembers where a rule was written, for later messages about it. */
  locate(rule: Rule, span: Span): Rule {
    this.#spans.set(rule, span);
    return rule;
  }

  spanOf(at: Rule | Span): Span {
    return "type" in at ? (this.#spans.get(at) ?? { start: 0, end: this.source.text.length }) : at;
  }

  excerpt(at: Rule | Span): string {
    return this.source.excerpt(this.spanOf(at));
  }

  report(code: RuleMistakeCode, at: Rule | Span, message: string, suggestion: string): null {
    return this.source.report(code, this.spanOf(at), message, suggestion);
  }

  unknown(name: Name, message: string, candidates: Iterable<string>, otherwise: string): null {
    const meant = closest(name.text, candidates);
    return this.report("unknown-name", name, message, meant ? `Did you mean "${meant}"?` : otherwise);
  }

  /** Reports it if not. */
  permits(permission: Permission, name: Name): boolean {
    if (this.context.allows.includes(permission)) return true;
    const message = `${quoted(name.text)} cannot be used in ${this.context.place}.`;
    this.report("not-allowed-here", name, message, INSTEAD[permission]);
    return false;
  }

  isThroughMe(rule: Rule): boolean {
    for (const name of freeVariables(rule)) if (this.#shared.reachedThroughMe.has(name)) return true;
    return false;
  }

  /** A variable that no other in this text shares a name with. `list` is what it ranges over. */
  variable(name: string, type: Type, list: Rule | null): RuleOf<"variable"> {
    const unique = `${name}#${++this.#shared.variables}`;
    if (list && this.isThroughMe(list)) this.#shared.reachedThroughMe.add(unique);
    return { kind: "variable", name: unique, type };
  }

  /** Reports a name that an author may not bind. */
  checkVariableName(name: Name): void {
    if (RESERVED_NAMES.has(name.text) && name.text !== "item") {
      this.report("syntax", name, `"${name.text}" cannot name a variable.`, "Choose another name.");
    }
  }

  /** Whatever is bound here, or while `check` runs, ends with it. */
  within<Result>(bindings: readonly Binding[], check: () => Result): Result {
    const { length } = this.bindings;
    this.bindings.push(...bindings);
    const result = check();
    this.bindings.length = length;
    return result;
  }
}
