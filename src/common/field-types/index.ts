import type { FieldKind, FieldType, FieldTypeOf } from "../protocol/field-type.ts";
import { BOOLEAN } from "./boolean.ts";
import { ANY_OF, ONE_OF } from "./choice.ts";
import { CURRENCY } from "./currency.ts";
import { DATE, DATE_TIME } from "./date.ts";
import type { FieldRuleType, FieldTypeDefinition, SyntaxHints, ValueType } from "./definition.ts";
import { DURATION } from "./duration.ts";
import { FILE, FILES } from "./file.ts";
import { MONEY_IN } from "./money-in.ts";
import { DECIMAL, INTEGER, MONEY } from "./number.ts";
import { PERCENT } from "./percent.ts";
import { MANY, PART_OF, PARTS, REFERENCE, REFERRERS } from "./relation.ts";
import { EMAIL, LONG_TEXT, PHONE, SEQUENCE, TEXT, WEB_ADDRESS } from "./text.ts";

/** The compiler tries them in this order, and its messages list them so. A reference takes any entity's label. */
const FIELD_TYPES: { readonly [Kind in FieldKind]: DefinitionFor<Kind> } = {
  text: TEXT,
  "long text": LONG_TEXT,
  email: EMAIL,
  url: WEB_ADDRESS,
  phone: PHONE,
  boolean: BOOLEAN,
  date: DATE,
  "date-time": DATE_TIME,
  file: FILE,
  files: FILES,
  integer: INTEGER,
  decimal: DECIMAL,
  percent: PERCENT,
  money: MONEY,
  currency: CURRENCY,
  "money in": MONEY_IN,
  duration: DURATION,
  "one of": ONE_OF,
  "any of": ANY_OF,
  sequence: SEQUENCE,
  "part of": PART_OF,
  many: MANY,
  reference: REFERENCE,
  parts: PARTS,
  referrers: REFERRERS,
};

/** A list is stored, written and proved in a way of its own, so the code for that has exhaustive switches over these. */
type ListKind = "any of" | "files" | "many" | "parts" | "referrers";

/** This makes `holdsList` and `"entity" in type` sound tests: a definition that disagrees with them does not compile. */
type DefinitionFor<Kind extends FieldKind> = FieldTypeDefinition<Kind extends ListKind ? true : false> & {
  readonly holds: Kind extends Extract<FieldType, { entity: string }>["kind"]
    ? "records"
    : "values" | "files";
  readonly ruleType: (type: FieldTypeOf<Kind>) => FieldRuleType;
};

/** Quicker than the object, for a key that varies. */
const BY_KIND = new Map<string, FieldTypeDefinition>(Object.entries(FIELD_TYPES));

export const FIELD_KINDS = Object.keys(FIELD_TYPES) as readonly FieldKind[];

/** Of the types that are not named after an entity. */
export const SYNTAX_HINTS: readonly SyntaxHints[] = FIELD_KINDS.flatMap(
  (kind) => FIELD_TYPES[kind].syntax.hints ?? [],
);

/** Its methods are to be given the same `type`. */
export function definitionOf({ kind }: Pick<FieldType, "kind">): FieldTypeDefinition {
  return BY_KIND.get(kind) as FieldTypeDefinition;
}

/** For a type that is known to hold neither records nor files. */
export function valueTypeOf(type: FieldType): ValueType<FieldType, boolean> {
  const definition = definitionOf(type);
  if (definition.holds === "values") return definition;
  throw new Error(`A ${type.kind} field has no value that can be read without the database`);
}

export function ruleTypeOf(type: FieldType): FieldRuleType {
  return definitionOf(type).ruleType(type);
}

/** How many decimal places its values have. */
export function placesOf(type: FieldType): number {
  const ruleType = ruleTypeOf(type);
  return ruleType.kind === "number" ? ruleType.scale : 0;
}

/** Those that the specification declares. Empty for a type that has none. */
export function choicesOfType(type: FieldType): readonly string[] {
  return "choices" in type ? type.choices : [];
}

/** Null for a type that is no number. */
export function maxDigits(type: FieldType): number | null {
  const definition = definitionOf(type);
  return definition.holds === "values" && definition.domain.kind === "digits"
    ? definition.domain.digits
    : null;
}

export function holdsList(type: FieldType): type is FieldTypeOf<ListKind> {
  return definitionOf(type).isList;
}

export function holdsFiles(type: FieldType): boolean {
  return definitionOf(type).holds === "files";
}

export function hasLinkTable(type: FieldType): type is FieldTypeOf<"many"> {
  return definitionOf(type).storage === "link table";
}

/** One value that can be compared: neither a list nor a file. */
export function isComparable(type: FieldType): boolean {
  return definitionOf(type).sortBy !== null;
}

/** It leads to one record at most. */
export function isToOne(type: FieldType): type is FieldTypeOf<"reference" | "part of"> {
  return "entity" in type && !holdsList(type);
}

/** It holds records that someone picked, which live on without the record that holds them. */
export function isLink(type: FieldType): type is FieldTypeOf<"reference" | "many"> {
  return definitionOf(type).takes.chooseFrom;
}

/** The other side of a relation that another entity declares. */
export function isWayBack(type: FieldType): type is FieldTypeOf<"parts" | "referrers"> {
  return "via" in type;
}

/** It only mirrors what is written elsewhere, so no grant names it and history leaves it out. */
export function isImplied(type: FieldType): type is FieldTypeOf<"part of" | "referrers"> {
  return "entity" in type && definitionOf(type).readOnlyBecause !== null;
}
