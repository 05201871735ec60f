import type { Chart, Period, ScreenView } from "../../common/protocol/app.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import type { JsonObject } from "../../common/protocol/json.ts";
import type { Prose } from "../../common/protocol/prose.ts";
import type { AskedField } from "../../common/protocol/records.ts";
import type { Decimal } from "../../common/values/decimal.ts";
import type { Value } from "../../common/values/value.ts";
import type { Aggregate, Effect, Rule, Template } from "../rules/tree.ts";
import type { Type } from "../rules/types.ts";
import type { Vocabulary } from "../rules/vocabulary.ts";
import type { Document, MailBody } from "./documents.ts";
import type { MailReceiver } from "./mail.ts";
import type { Recurrence } from "./recurrence.ts";

/** A compiled specification. Everything in it has been checked, and nothing changes it. */
import type { Verification } from "./webhooks.ts";

export interface Model {
  readonly name: string;
  /** The specification's text, decoded, with `\n` line ends. */
  readonly source: string;
  readonly purpose: Prose;
  readonly locale: string;
  /** Whether the specification states it, so that it may settle how a file is read. */
  readonly localeGiven: boolean;
  readonly timeZone: string;
  readonly currency: string;
  /** The role that open sign-up gives; null if it is closed. */
  readonly signUpAs: string | null;
  /** Section numbers, ascending. */
  readonly gaps: readonly number[];
  readonly screens: readonly Screen[];
  /** The templates of the screens whose view is `document`, by name. */
  readonly documents: ReadonlyMap<string, Document>;
  /** The images that those name, by path. Only a specification that was read from a file has any. */
  readonly images: ReadonlyMap<string, Uint8Array>;
  /** By name, in the file's order. `user` is always there. */
  readonly entities: ReadonlyMap<string, Entity>;
  /** The declared roles and Admin: those that a User can hold. */
  readonly roles: readonly Role[];
  /** As written. The built-in ones (Admin's, one's own User) are the policy's business. */
  readonly grants: readonly Grant[];
  readonly promises: readonly SpecPromise[];
  readonly calls: ReadonlyMap<string, Call>;
  readonly receivers: readonly Receiver[];
  readonly mailReceivers: readonly MailReceiver[];
  /** In the table's order. */
  readonly schedules: readonly Schedule[];
  /** The catalogue, by code. A built-in code is here only if it is reworded. */
  readonly errors: ReadonlyMap<string, CatalogueEntry>;
  readonly constants: ReadonlyMap<string, Constant>;
  readonly limits: Limits;
  /** For compiling a caller's `where`. */
  readonly vocabulary: Vocabulary;
}

/** Lines count from 1. */
export interface Located {
  readonly line: number;
}

export interface Named extends Located {
  readonly name: string;
  readonly label: string;
}

/** New label (for a state, choice or role) or name (otherwise) comes with the former one. */
export interface Renamed {
  readonly was: string | null;
}

export interface Entity extends Named, Renamed {
  readonly plural: string;
  readonly help: Prose;
  /** The field that names a record; never a list. Null if no field can. */
  readonly title: string | null;
  /** The system fields (`id` first), then the declared ones, then the ways back. */
  readonly fields: ReadonlyMap<string, Field>;
  /** For a part: its `part of` field, the parent entity, and the parent's `parts` field. */
  readonly parent: { readonly field: string; readonly entity: string; readonly list: string } | null;
  /** For `user`, `email` is among them. */
  readonly unique: readonly UniqueKey[];
  readonly within: Rule | null;
  readonly workflow: Workflow | null;
  readonly onCreate: readonly Effect[];
  readonly onUpdate: readonly Effect[];
  readonly validations: readonly Validation[];
  /** The rows whose Level is `warn`. They are kept apart, since a stored record may break any of them. */
  readonly warnings: readonly Validation[];
  readonly startsWith: readonly StartingRow[];
}

export interface UniqueKey {
  /** Stored fields with single values. */
  readonly fields: readonly string[];
  /** Those of them that are compared by `caselessKey`. Records from before an upgrade may clash in that, but never exactly. */
  readonly caseless: readonly string[];
  readonly line: number;
}

export interface Field extends Named, Renamed {
  readonly type: FieldType;
  readonly ruleType: Type;
  /** `id` (text), `version`, `state` (one of), `created_at`, `created_by` or `updated_at`. */
  readonly system: boolean;
  readonly required: boolean | Rule;
  readonly default: Rule | null;
  readonly formula: Formula | null;
  /** The candidate is the variable `item`. */
  readonly chooseFrom: Rule | null;
  readonly sequence: Sequence | null;
  /** Whether an action asks for it or a `:=` sets it, so that `all` does not grant writing it. */
  readonly managed: boolean;
  /** Whether a `forget` sets it. That does not make it managed, since what it takes away is what people have typed. */
  readonly forgotten: boolean;
  /** For each renamed choice (or state, or role), its former label. */
  readonly choicesWere: ReadonlyMap<string, string>;
  readonly group: string | null;
  readonly showWhen: Rule | null;
  readonly help: string | null;
}

/** A formula gives one value: never a list, parts, a sequence or a file. */
export interface Formula {
  readonly rule: Rule;
  /**
   * True if it reads only the record, its parts and other stored formulas, and neither the clock,
   * `version` nor `updated_at`. The others are worked out in each query, unless they are frozen.
   */
  readonly stored: boolean;
  /**
   * The value is frozen at the end of a write that leaves this true, and is then stored data, which need not
   * equal `rule`. Within a later write it is frozen whenever this is true, and otherwise follows `rule`.
   * It reads only stored fields of the record, and of the records that it is part of.
   */
  readonly frozenWhen: Rule | null;
}

export interface Sequence {
  /** What stands before and after the counter. */
  readonly prefix: readonly SequencePiece[];
  readonly suffix: readonly SequencePiece[];
  /** The least number of digits. */
  readonly width: number;
  /** The action that gives it; null for creation. */
  readonly at: string | null;
}

export type SequencePiece =
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "date"; readonly part: "YYYY" | "YY" | "MM" | "DD" }
  /** Gives text. */
  | { readonly kind: "value"; readonly rule: Rule };

export interface StartingRow extends Located {
  /** As the API takes them, without the empty cells and the references. */
  readonly values: JsonObject;
  /** For each reference, `part of` or `many`: the cell's id, unique value, email or title. */
  readonly references: ReadonlyMap<string, readonly string[]>;
}

export interface Workflow {
  readonly help: Prose;
  /** `starts` first, then as the table first mentions them, with the `ends` last. */
  readonly states: readonly string[];
  readonly starts: string;
  readonly ends: readonly string[];
  readonly actions: ReadonlyMap<string, Action>;
}

export interface Action extends Named, Renamed {
  readonly rows: readonly Transition[];
}

export interface Transition extends Located {
  readonly from: readonly string[];
  /** Null stays. */
  readonly to: string | null;
  readonly by: TransitionTrigger;
  readonly when: Rule | null;
  readonly otherwise: Refusal | null;
  readonly asks: readonly AskedField[];
  readonly does: readonly Effect[];
}

export type TransitionTrigger =
  | { readonly kind: "roles"; readonly roles: readonly string[] }
  /** `after` gives a duration, months, a date or a date-time. */
  | { readonly kind: "timer"; readonly after: Rule }
  | { readonly kind: "auto" | "effect" };

/**
 * An error where it is used, so that its message is checked against that entity. A message in
 * quotes has the code `INVALID` in a validation, and `NOT_NOW` in an Else.
 */
export interface Refusal {
  readonly code: string;
  readonly status: number;
  readonly message: Template;
}

export interface Validation extends Located {
  readonly rule: Rule;
  /** `create`, `update` and names of actions; empty for always. */
  readonly on: readonly string[];
  readonly field: string | null;
  readonly refusal: Refusal;
  /** For one that the compiler adds for a `money in` field, whose line it has. */
  readonly implied?: {
    /** What a proof calls it. */
    readonly name: string;
    /** What is true of every record at the end of every write, since the write checks this validation. */
    readonly ensures: Rule;
  };
}

export interface Role extends Located, Renamed {
  readonly label: string;
  readonly who: string;
}

export type Ability = "read" | "create" | "update" | "delete";

/** One ability on one entity, which is never a part. */
export interface Grant extends Located {
  /** Labels; perhaps `Anyone` or `Member`. */
  readonly roles: readonly string[];
  readonly can: Ability;
  readonly entity: string;
  /** Without the entity's `Within`. */
  readonly where: Rule | null;
  /**
   * Exactly what is covered, with `all` and `except` worked out: names, and paths into parts
   * (`lines` and `lines.amount`). System fields, `part of` and `referrers` are never here; nor,
   * for writing, is anything that nobody can write. `lines.id` stands for adding and removing
   * parts. Empty for `delete`.
   */
  readonly fields: ReadonlySet<string>;
}

export interface SpecPromise extends Located {
  readonly name: string;
  readonly entity: string;
  readonly never:
    | { readonly kind: "create" | "delete" | "exist" }
    /**
     * `fields` is null for the whole record. Otherwise it has names and paths into parts, with `all except` worked
     * out. `lines` is all of the list, `lines.amount` one field of each part, and `lines.id` which parts there are.
     */
    | { readonly kind: "read" | "update"; readonly fields: readonly string[] | null }
    | { readonly kind: "action"; readonly action: string };
  readonly when: Rule | null;
}

/** Field names that lead from a record, through single references, to a field. */
export type Path = readonly string[];

export interface SortKey {
  readonly path: Path;
  readonly descending: boolean;
}

export interface Screen extends Named, Renamed {
  /** Empty for a document. */
  readonly route: string;
  readonly help: Prose;
  readonly view: ScreenView | { readonly kind: "document" };
  readonly entity: string | null;
  readonly shows: readonly Path[];
  readonly where: Rule | null;
  readonly sort: readonly SortKey[];
  /** A blank For is `Member`. */
  readonly roles: readonly string[];
  readonly tiles: readonly Tile[];
}

export type Measure =
  { readonly aggregate: "count" } | { readonly aggregate: Exclude<Aggregate, "count">; readonly path: Path };

export interface Grouping {
  readonly path: Path;
  readonly period: Period | null;
  /** The lower bound of each, ascending. */
  readonly bands: readonly Decimal[] | null;
}

export interface Tile extends Named {
  readonly chart: Chart;
  readonly entity: string;
  readonly measure: Measure;
  /** Two at most. */
  readonly by: readonly Grouping[];
  readonly where: Rule | null;
}

export interface Call extends Named, Renamed {
  readonly help: Prose;
  readonly entity: string | null;
  readonly on: readonly ("create" | "update" | "delete")[];
  readonly when: Rule | null;
  readonly delivery: Delivery;
  /** The effects of `Then`. */
  readonly afterSuccess: readonly Effect[];
  /** The effects of `Failing`. */
  readonly afterFailure: readonly Effect[];
}

export type Delivery =
  | {
      readonly kind: "request";
      readonly method: string;
      readonly url: Template;
      readonly headers: readonly { readonly name: string; readonly value: Template }[];
      readonly body: Rule | null;
      /** The name in `env`. */
      readonly signWith: string | null;
      readonly tokenFrom: TokenSource | null;
      readonly sendAs: "json" | "form";
      /** `text` is as the API writes them, and `plain` is as JSON numbers. */
      readonly numbers: "text" | "plain";
    }
  /** `to` and `replyTo` give a user, an address, or a list of either. */
  | {
      readonly kind: "email";
      readonly to: Rule;
      readonly replyTo: Rule | null;
      /** Gives the record whose thread it belongs to; null for `this`. */
      readonly thread: Rule | null;
      readonly subject: Template;
      readonly body: MailBody;
      /** Each gives a file or a list of files. */
      readonly attach: readonly Rule[];
      /** The role that its private link gives. */
      readonly linkAs?: string;
    }
  | { readonly kind: "run"; readonly function: string; readonly body: Rule | null };

/** How an OAuth 2 access token is asked for. Each text is a name in `env`. */
export interface TokenSource {
  readonly url: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly scope: { readonly env: string } | { readonly text: string } | null;
  /** With one, the grant is `refresh_token` and not `client_credentials`. */
  readonly refreshToken: string | null;
}

export interface Receiver extends Named, Renamed {
  /** Begins with `/hooks/`. */
  readonly path: string;
  readonly verifyWith: Verification;
  readonly oncePer: Rule | null;
  readonly when: Rule | null;
  readonly effects: readonly Effect[];
}

export interface Schedule extends Named, Renamed {
  readonly every: Recurrence;
  /** They have no record, and see the due time as `scheduled`. */
  readonly does: readonly Effect[];
}

export interface CatalogueEntry extends Located {
  readonly status: number;
  /** As written; for a built-in code, with its constants filled in. */
  readonly message: string;
}

export interface Constant extends Located {
  readonly type: Type;
  readonly value: Value;
  readonly meaning: string;
}

export interface Limits {
  readonly maxBodyBytes: number;
  readonly maxUploadBytes: number;
  readonly maxImportBytes: number;
  readonly maxImportRows: number;
  readonly maxPageSize: number;
  readonly maxParts: number;
  /** In steps, for one request. */
  readonly maxWork: number;
  /** For a user, and for an address that is not signed in. */
  readonly requestsPerMinute: number;
  readonly anonymousRequestsPerMinute: number;
  /** How many of that address's requests may store something. */
  readonly anonymousWritesPerMinute: number;
  readonly callTries: number;
  readonly callTimeoutMs: number;
  /** How long a private link works, from when its mail goes. */
  readonly linkLasts: { readonly milliseconds: number } | { readonly months: number };
  /** How long a deleted record is kept; null for as long as nobody erases it. */
  readonly keepDeleted: { readonly milliseconds: number } | { readonly months: number } | null;
}
