import type { Decimal } from "../../../common/values/decimal.ts";
import type { Order } from "../tree.ts";

/** `text.slice(start, end)` of the text being checked. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** One word, or several with one space between them: a label where a name belongs, or a function. */
export interface Name extends Span {
  readonly text: string;
}

export type Arithmetic = "+" | "-" | "*" | "/";
export type Comparison = Order | "=" | "!=";

export interface Entry {
  readonly key: Name;
  readonly value: Syntax;
}

/** A rule as written, before any name is resolved. */
export type Syntax = SyntaxNode & Span;

export type SyntaxOf<Kind extends Syntax["kind"]> = Syntax & { readonly kind: Kind };

export type SyntaxNode =
  | { readonly kind: "number"; readonly value: Decimal }
  /** `temporal` is `@"2026-03-01"`. */
  | { readonly kind: "text" | "temporal"; readonly value: string }
  | { readonly kind: "keyword"; readonly value: boolean | null }
  | { readonly kind: "name"; readonly name: Name }
  | { readonly kind: "member"; readonly of: Syntax; readonly name: Name }
  | { readonly kind: "call"; readonly name: Name; readonly items: readonly Syntax[] }
  /** A filter or an index; only the type of `inside` tells which. */
  | { readonly kind: "bracket"; readonly of: Syntax; readonly inside: Syntax }
  | { readonly kind: "list" | "and" | "or"; readonly items: readonly Syntax[] }
  | { readonly kind: "context"; readonly entries: readonly Entry[] }
  | { readonly kind: "negate"; readonly of: Syntax }
  | {
      readonly kind: "arithmetic";
      readonly operator: Arithmetic;
      readonly left: Syntax;
      readonly right: Syntax;
    }
  | {
      readonly kind: "comparison";
      readonly operator: Comparison;
      readonly left: Syntax;
      readonly right: Syntax;
    }
  /** `between` is read as `in` a range. */
  | { readonly kind: "in"; readonly item: Syntax; readonly test: Syntax }
  | { readonly kind: "if"; readonly condition: Syntax; readonly yes: Syntax; readonly no: Syntax }
  | {
      readonly kind: "some" | "every" | "for";
      readonly variable: Name;
      readonly list: Syntax;
      readonly body: Syntax;
    }
  /** `a..b`, without brackets, as the list of a loop or a quantifier. */
  | { readonly kind: "interval"; readonly from: Syntax; readonly to: Syntax }
  // These three mean something only after `in`: `> 3`, `[1..5)` and `(1, 2)`.
  | ({ readonly kind: "test" } & Bound)
  | { readonly kind: "range"; readonly from: Bound; readonly to: Bound }
  | { readonly kind: "alternatives"; readonly items: readonly Syntax[] }
  /** Stands for what was reported as a mistake, so that the rest can still be checked. */
  | { readonly kind: "mistake" };

export interface Bound {
  readonly operator: Comparison;
  readonly value: Syntax;
}

export type EffectSyntax =
  | { readonly kind: "assign"; readonly target: Syntax; readonly value: Syntax }
  | {
      readonly kind: "create";
      readonly entity: Name;
      readonly entries: readonly Entry[];
      readonly as: Name | null;
    }
  /** Without a `value`, the field is emptied. */
  | { readonly kind: "forget"; readonly target: Syntax; readonly value: Syntax | null }
  | { readonly kind: "delete"; readonly record: Syntax; readonly erases: boolean }
  | { readonly kind: "take"; readonly action: Name; readonly record: Syntax }
  | { readonly kind: "call"; readonly call: Name }
  | {
      readonly kind: "for";
      readonly variable: Name;
      readonly list: Syntax;
      readonly body: readonly EffectSyntax[];
    }
  | { readonly kind: "if"; readonly condition: Syntax; readonly body: readonly EffectSyntax[] }
  | { readonly kind: "else"; readonly at: Span; readonly body: readonly EffectSyntax[] }
  | { readonly kind: "let"; readonly variable: Name; readonly value: Syntax }
  /** Only the procedures' labels tell whether an `on` belongs to the label, so `splits` has each way to read one. */
  | { readonly kind: "do"; readonly whole: Name; readonly splits: readonly ProcedureOn[] }
  /** Stands for an item that was reported as a mistake, so that an `else` after it is not reported too. */
  | { readonly kind: "mistake" };

export interface ProcedureOn {
  readonly procedure: Name;
  /** Reports any mistake in it, so it is called only for the reading that is taken. */
  readonly parseRecord: () => Syntax;
}

/** One item of a procedure's numbered list, with the list that is nested under it. */
export interface ListItem extends Span {
  readonly items: readonly ListItem[];
}
