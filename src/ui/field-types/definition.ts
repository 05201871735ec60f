import type { FieldType } from "../../common/protocol/field-type.ts";
import type { Json } from "../../common/protocol/json.ts";
import type { Formats } from "../values/formats.ts";
import type { Operator } from "./operators.ts";

/**
 * All that the app must know of a field type. No member is optional, so a new type cannot leave a question open.
 *
 * A definition describes its controls and imports none. The table is in the app's first download, and the
 * controls come with the form or the filter that needs them.
 */
export interface FieldUi<Type extends FieldType = FieldType> {
  /** Whether the API gives and takes an array. */
  readonly isList: boolean;
  readonly holdsFiles: boolean;
  /** Whether a value places its record on a calendar: on a day, or at an instant. */
  readonly time: "day" | "instant" | null;
  /** One value, or one item of a list. History can hold a value of the field's former type. */
  format(type: Type, value: unknown, formats: Formats): string;
  /** `text` is what `format` gave. */
  display(type: Type, text: string): Display;
  input(type: Type, formats: Formats): Control;
  readonly layout: Layout;
  readonly column: Column<Type>;
  /** What the filter offers. A new condition starts with the first. */
  operators(type: Type): readonly Operator[];
  /** The rule that `path` has this value, which is a key of a total. Null for a type that cannot be grouped by. */
  readonly equalsRule: ((path: string, key: NonNullable<Json>) => string) | null;
}

/** How `Value` draws a value. */
export type Display =
  | { readonly kind: "text" | "paragraphs" | "number" | "tag" | "file" }
  | { readonly kind: "link"; readonly href: string; readonly newTab: boolean }
  | { readonly kind: "record"; readonly entity: string };

/** Which input `FieldInput` draws. */
export type Control =
  | { readonly kind: "line"; readonly inputMode: "text" | "email" | "url" | "tel" }
  | { readonly kind: "paragraphs" | "checkbox" | "picker" | "files" | "read-only" }
  | { readonly kind: "date"; readonly withTime: boolean }
  | { readonly kind: "select" | "multi-select"; readonly choices: readonly string[] }
  | ParsedControl;

/** A line of text that stands for a value of another form, such as a number. */
export interface ParsedControl {
  readonly kind: "parsed";
  readonly inputMode: "numeric" | "decimal" | "text";
  /** Shown in front of the text, as a currency's sign is. */
  readonly prefix: string | null;
  readonly placeholder?: string;
  /** `text` is not blank, and `value` is in the API's form. */
  parse(text: string): { readonly value: Json } | { readonly parseError: string };
  print(value: string): string;
}

export interface Layout {
  /** Its width on a line of parts, as a CSS grid track. Null if it needs a whole row of a form. */
  readonly formTrack: string | null;
  /** Whether it says little without its label, as a plain number does, so that a card shows both. */
  readonly needsLabel: boolean;
  /** Whether, as a record's title, it shows nothing that the page's heading does not. */
  readonly repeatsHeading: boolean;
  /** An amount of money is a card's main figure, and a printed page has it below the lines. */
  readonly isAmount: boolean;
  /**
   * On a printed page, under the name of a record that is referred to: a "contact" is there unless it is turned
   * off, and only a "fact" has its label.
   */
  readonly printedAs: "contact" | "link" | "fact";
}

export interface Column<Type extends FieldType = FieldType> {
  /** In rem. `heading` is what the label needs. */
  width(type: Type, heading: number): number;
  /** "default" may be among a list's first columns, "on request" can be chosen, and "never" is not in a list's rows. */
  readonly offered: "default" | "on request" | "never";
  readonly sortable: boolean;
  /** Aligned to the end, with a sum below. */
  readonly numeric: boolean;
}

export const NARROW_TRACK = "minmax(0, 1fr)";
export const BROAD_TRACK = "minmax(0, 1.7fr)";

/** A column's width that grows with its heading. */
export function atLeast(rem: number): Column["width"] {
  return (_, heading) => Math.max(rem, heading);
}
