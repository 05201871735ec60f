import type { Message } from "../i18n/server.ts";
import type { FieldType } from "../protocol/field-type.ts";
import type { Json } from "../protocol/json.ts";
import type { Value } from "../values/value.ts";

/**
 * All that the server must know of a field type. No member is optional, so a new type cannot leave a question
 * open. Where a member names one of several ways, the code that acts on it has an exhaustive switch.
 */
export type FieldTypeDefinition<IsList extends boolean = boolean> =
  ValueType<FieldType, IsList> | RelationType<FieldType, IsList> | FileType<FieldType, IsList>;

interface AnyType<Type extends FieldType, IsList extends boolean> {
  readonly syntax: Syntax<Type>;
  /** Its type in rules. The column's type in each database follows from this. */
  ruleType(type: Type): FieldRuleType;
  /** Which of these columns of the specification a field may fill. */
  readonly takes: {
    readonly required: boolean;
    readonly default: boolean;
    readonly formula: boolean;
    readonly chooseFrom: boolean;
    readonly showWhen: boolean;
  };
  /** Why nobody can write it, to follow "because"; null if somebody can. */
  readonly readOnlyBecause: string | null;
  readonly isList: IsList;
  readonly storage: "column" | "link table" | "none";
  /** Null if it has no order. Then it cannot be grouped by, be unique or be a title either. */
  readonly sortBy: "value" | "text" | "declared order" | "title" | null;
  /** What a search takes it for. A `title` is that of the record which it refers to. */
  readonly search:
    | "words"
    | "phone"
    | "number"
    | "percent"
    | "hours"
    | "choices"
    | "date"
    | "title"
    | "parts"
    | "nothing";
  /** What a total can take of it. */
  readonly measures: readonly ("sum" | "mean" | "min" | "max")[];
  /** Whether it can place records on a calendar, and group them by period. */
  readonly isDate: boolean;
  /** What a board that goes by it has lanes for. Null if none can. */
  readonly lanes: "choices" | "true and false" | "records" | null;
}

/** The engine reads, writes and shows these, since that takes the database. */
export interface RelationType<Type extends FieldType, IsList extends boolean = false>
  extends AnyType<Type, IsList> {
  readonly holds: "records";
}

export interface FileType<Type extends FieldType, IsList extends boolean = false>
  extends AnyType<Type, IsList> {
  readonly holds: "files";
}

/** A type whose values mean something without the database. */
export interface ValueType<Type extends FieldType, IsList extends boolean = false>
  extends AnyType<Type, IsList> {
  readonly holds: "values";
  /** What it holds until it is given a value, unless it is a list. */
  readonly empty: null | false;
  /** Reads the API's form, from a caller who may have sent anything. */
  read(type: Type, input: unknown): Reading;
  /** Makes what a default or an effect gave into what the field can hold. */
  fit(type: Type, value: NonNullable<Value>): Reading;
  /**
   * How a value can differ from what was given. Formulas, in memory and in SQL, and the verifier go by this. What is
   * trimmed is composed too. A formula's text is neither.
   */
  readonly normalization: "none" | "compose" | "trim" | "trim and lower case" | "round";
  /** The rule for a default that was written as a value is typed, to suggest it; else null. */
  defaultRule(type: Type, text: string, nameOf: (label: string) => string): string | null;
  /** The most that a value takes in an index, beyond the room for a number or an id. Null if there is no limit. */
  extraBytes(type: Type, isFormula: boolean): number | null;
  readonly api: ApiForm<Type>;
  readonly cells: Cells<Type>;
  readonly migration: Conversion<Type>;
  /** A plausible value for a demo, in the API's form. */
  sample(type: Type, seed: SampleSeed): Json;
  readonly domain: Domain;
}

/** `problem` follows the field's label: `must be a date such as 2026-03-01`. */
export type Reading = { readonly value: Value } | { readonly problem: Message };

export const EMPTY: Reading = { value: null };

type SingleRuleType =
  | { readonly kind: "boolean" | "date" | "date-time" | "file" }
  | { readonly kind: "duration"; readonly inHours?: boolean }
  | { readonly kind: "number"; readonly scale: number; readonly money?: boolean; readonly percent?: boolean }
  | { readonly kind: "text"; readonly choices?: readonly string[] }
  | { readonly kind: "record"; readonly entity: string };

/** Those of the rules' types that a database can store. */
export type FieldRuleType = SingleRuleType | { readonly kind: "list"; readonly item: SingleRuleType };

/** How a type is written in the Type column of a specification. */
export interface Syntax<Type extends FieldType = FieldType> {
  /** Null if the cell does not hold this type. */
  parse(cell: TypeCell): Type | null;
  /** For a migration's report. */
  print(type: Type): string;
  /** Null for a type that is named after an entity, or is never written. */
  readonly hints: SyntaxHints | null;
}

export interface SyntaxHints {
  /** In a list of the types. `…` stands for what the author adds. */
  readonly usage: string;
  /** A whole cell. */
  readonly example: string;
  /** What the studio's editor inserts. */
  readonly completion: string;
  /** What other systems call it, in lower case, so that the compiler can suggest `example`. */
  readonly aliases: RegExp | null;
}

/** The compiler's view of one cell. A method that finds a mistake reports it and gives null. */
export interface TypeCell {
  readonly text: string;
  /** The specification's. */
  readonly currency: string;
  /** Whether the text is an entity's label, perhaps with a way back. */
  readonly namesEntity: boolean;
  /** Whatever the case, and with a space, hyphen or underscore between words. */
  is(words: string): boolean;
  /** The list that follows `prefix`. Null if the text begins otherwise. */
  choicesAfter(prefix: RegExp): string[] | null;
  /** The name of the entity that follows `prefix`, or with none, that the text names. */
  entityAfter(prefix: RegExp | null): string | null;
  /** The names between the points of what follows `prefix`. The compiler follows them once every field is declared. */
  pathAfter(prefix: RegExp): string[] | null;
  refuse(message: string, suggestion: string): null;
}

/** One value, or one item of a list, in the API. */
export interface ApiForm<Type extends FieldType = FieldType> {
  to(type: Type, value: NonNullable<Value>): Json;
  /** The reverse of `to`, for what is known to fit. */
  from(type: Type, json: NonNullable<Json>): Value;
  /** How a database writes what `to` gives. A "fixed-point" number is a string with all its places. */
  readonly json: "string" | "instant" | "hours" | "boolean" | "number" | "fixed-point";
  schema(type: Type): ValueSchema;
  /** What `read` takes, if that is more than `schema`. */
  readonly inputSchema: ValueSchema | null;
  /** What the schema leaves unsaid. */
  describe(type: Type, currency: string): string | null;
}

/** JSON Schema. */
export interface ValueSchema {
  readonly type: "string" | "integer" | "boolean" | readonly ("string" | "number")[];
  readonly format?: string;
  readonly pattern?: string;
  readonly enum?: readonly string[];
}

export interface CellSettings {
  readonly locale: string;
  readonly timeZone: string;
  readonly currency: string;
}

/** `input` is the value as the API takes it. `problem` follows the field's label. */
export type CellReading = { readonly input: Json } | { readonly problem: string };

/** In a specification's tables, and in imported and exported files. */
export interface Cells<Type extends FieldType = FieldType> {
  /** A cell under "Starts with", trimmed and not empty. `read` checks the result. */
  fromSpecification(type: Type, text: string, settings: CellSettings): CellReading;
  /** For a type that countries write in two ways, of which an import picks one for the whole column. */
  readonly notation: Notation | null;
  /** A file's cell that is not empty. With a notation, it is given in the plain form that this chose. */
  fromFile(type: Type, cell: FileCell, timeZone: string): Reading;
  /** Whether a cell of spaces alone is a value. */
  readonly keepsSpaces: boolean;
  /** What may follow the label in a file's header, as in "Price (EUR)". */
  headerUnit(currency: string): string | null;
  /** `value` is the API's form, or a list's items joined. */
  toFile(type: Type, value: string): ExportedCell;
}

export interface Notation {
  readonly subject: "numbers" | "dates";
  /** What a text means with a decimal point and with a comma, or with the day first and with the month. */
  readings(text: string, settings: CellSettings): readonly [string | null, string | null];
}

export interface FileCell {
  readonly text: string;
  /** As a spreadsheet shows it, with the zeros that its format puts in front. */
  readonly shown: string;
}

export type ExportedCell =
  | { readonly kind: "text" | "boolean" | "date" | "instant"; readonly text: string }
  | {
      readonly kind: "number";
      readonly text: string;
      readonly places: number;
      readonly currency?: string | null;
    }
  /** `text` is `12.5%` or `37:30`. `number` is what a spreadsheet holds for it: the fraction, or a count of days. */
  | { readonly kind: "percent" | "hours"; readonly text: string; readonly number: string };

/** For a field that a migration changes to this type. */
export interface Conversion<Type extends FieldType = FieldType> {
  /** Whether every stored value fits as it is, so that none need be looked at. */
  keepsStored(type: Type, former: FormerType): boolean;
  /** One former value, in its API form, as input for `read`. Undefined if it has no counterpart. */
  convert(type: Type, value: NonNullable<Json>, context: ConversionContext): Json | undefined;
}

export interface FormerType {
  readonly type: FieldType;
  readonly ruleType: FieldRuleType;
}

export interface ConversionContext {
  readonly former: FormerType;
  readonly timeZone: string;
  /** The field's choice that continues this label, by `(was …)` or by its spelling. */
  choiceFor(label: string): string | undefined;
}

export interface SampleSeed {
  /** Which record this is. */
  readonly index: number;
  /** Counts up each time that the record is refused. */
  readonly variation: number;
  readonly label: string;
  /** A whole number and a time that change with both. */
  readonly amount: number;
  readonly moment: Date;
}

/** Which values of its rule type a field can hold. The verifier relies on it, so it must leave none out. */
export type Domain =
  | { readonly kind: "all" }
  | { readonly kind: "digits"; readonly digits: number }
  /** Those of its rule type. */
  | { readonly kind: "choices" }
  /** Any but the empty text. A counterexample uses `example` for a text that no rule spells. */
  | { readonly kind: "text"; example(number: number): string };
