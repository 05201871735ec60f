import type { FieldType } from "../protocol/field-type.ts";
import type { ApiForm, Syntax } from "./definition.ts";

// What the definitions of several types have in common.

/** The syntax of a type that is written as its kind and nothing more. */
export function keyword<Type extends FieldType>(type: Type, aliases: RegExp | null = null): Syntax<Type> {
  const { kind } = type;
  return {
    parse: (cell) => (cell.is(kind) ? type : null),
    print: () => kind,
    hints: { usage: kind, example: kind, completion: kind, aliases },
  };
}

/** The columns of a field that holds one value which people type. */
export const SINGLE_VALUE = {
  required: true,
  default: true,
  formula: true,
  chooseFrom: false,
  showWhen: true,
};

/** For a value that is the same string or boolean in rules and in the API. */
export const UNCHANGED: Pick<ApiForm, "to" | "from"> = {
  to: (_, value) => value as string | boolean,
  from: (_, json) => json as string | boolean,
};

/** Goes round the list. */
export function nth<Item>(items: readonly Item[] | undefined, index: number): Item {
  return items?.[index % items.length] as Item;
}

/** A keyword that an author's own entity of that name shadows, in any case. */
export function shadowable<Type extends FieldType>(type: Type, aliases: RegExp): Syntax<Type> {
  const syntax = keyword(type, aliases);
  return { ...syntax, parse: (cell) => (cell.namesEntity ? null : syntax.parse(cell)) };
}
