import type { Value } from "../../common/values/value.ts";
import type { Syntax } from "./syntax/syntax.ts";
import type { Effect, Rule } from "./tree.ts";
import type { Type } from "./types.ts";

/** The names that a specification gives its rules. */
export interface Vocabulary {
  /** By name. The acting user is a record of `user`. */
  readonly entities: ReadonlyMap<string, EntityWords>;
  readonly constants: ReadonlyMap<string, { readonly type: Type; readonly value: Value }>;
  readonly namedRules?: ReadonlyMap<string, NamedRule>;
  /** The checker adds each constant that a rule names. */
  readonly usedConstants?: Set<string>;
  /** Each call's name, and the entity that it is For. */
  readonly calls: ReadonlyMap<string, { readonly entity: string | null }>;
  readonly documents?: ReadonlyMap<string, DocumentWords>;
  /**
   * Names that are declared, but whose declaration was reported as a mistake: `NAME` for a
   * constant, an entity or a call, `entity.name` for a field or an action, `name()` for a named rule. A rule that uses one
   * fails with no mistake of its own, so that each is reported once.
   */
  readonly broken: ReadonlySet<string>;
}

/** Its parameters have no types, so it is checked anew at each use. */
export interface NamedRule {
  readonly parameters: readonly string[];
  readonly text: string;
  readonly syntax: Syntax;
  readonly line: number;
}

export interface DocumentWords {
  readonly entity: string;
  /** Rules about `this` that together read all that it shows. */
  readonly reads: readonly Rule[];
}

export interface EntityWords {
  /** With `_` for spaces, it is the list of the entity's records. */
  readonly label: string;
  readonly fields: ReadonlyMap<string, FieldWords>;
  /** The names of its actions. */
  readonly actions: ReadonlySet<string>;
}

export interface FieldWords {
  readonly ruleType: Type;
  /** Null if `:=` may set it; otherwise why not, to follow "because": `it is a formula`. */
  readonly fixed: string | null;
  /** Whether `create` may give it even so, as it must a `part of`. */
  readonly givenAtCreation: boolean;
  /** Whether a text loses its padding on its way into it. */
  readonly trims?: boolean;
}

/** Where a rule stands, which decides what it may say. */
export interface RuleContext {
  readonly vocabulary: Vocabulary;
  /** The entity of `this`, whose fields are bare names. */
  readonly entity: string | null;
  /** How messages name the place: `a formula`, `a filter`. */
  readonly place: string;
  readonly allows: readonly Permission[];
  /** Further variables: `item`, `request`, `response`. Their fields are not bare names. */
  readonly variables?: ReadonlyMap<string, Type>;
  /** What the rule must give, if one type will do. Any scale fits a number. */
  readonly expected?: Type;
  /** For a place that may read only some data: what is wrong with this node of the checked rule, if anything. */
  readonly objection?: (node: Rule) => Pick<RuleMistake, "message" | "suggestion"> | null;
  /** For a place where `link` is a value: the address of a record's page, or undefined if the rule gives no record. */
  readonly linkTo?: (record: Rule) => Rule | undefined;
  /** For effects: what `do` can name. */
  readonly procedures?: Procedures;
  /** How deep brackets, calls and the like may nest; 64 unless given. */
  readonly maxDepth?: number;
}

export type Permission = "me" | "old" | "clock" | "env" | "matches" | "ranges" | "can read" | "records";

/** A mistake at `text.slice(start, end)`. */
export interface RuleMistake {
  readonly code: RuleMistakeCode;
  readonly message: string;
  /** A whole sentence: `Did you mean "total"?` */
  readonly suggestion: string;
  readonly start: number;
  readonly end: number;
}

export type RuleMistakeCode =
  "syntax" | "unknown-name" | "unknown-value" | "wrong-type" | "not-allowed-here" | "too-complex";

/** What runs, but is unlikely to be what its author meant. */
export interface RuleWarning extends Omit<RuleMistake, "code"> {
  readonly code: "constant-condition";
}

/** `result` is null if anything is wrong, even when the mistake was reported elsewhere. */
export interface Checked<Result> {
  readonly result: Result | null;
  readonly mistakes: readonly RuleMistake[];
  readonly warnings: readonly RuleWarning[];
}

export interface Procedures {
  /** The labels, by name, of those that `do … on` can run on a record of the entity; with null, of those for a plain `do`. */
  labels(on: string | null): ReadonlyMap<string, string>;
  /** Null if it has a mistake, which is reported at its own item. */
  effects(
    name: string,
    on: string | null,
  ): readonly Effect[] | Pick<RuleMistake, "message" | "suggestion"> | null;
}
