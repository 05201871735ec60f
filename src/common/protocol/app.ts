import type { SignInDescription } from "./accounts.ts";
import type { FieldType } from "./field-type.ts";
import type { Prose } from "./prose.ts";

/** What the React app draws, for the roles of whoever asks. */
export interface AppDescription {
  readonly name: string;
  readonly purpose: Prose;
  readonly locale: string;
  /** The day on which the locale's weeks begin: 1 is Monday and 7 is Sunday. */
  readonly firstWeekday: number;
  readonly timeZone: string;
  readonly currency: string;
  readonly gaps: readonly GapDescription[];
  readonly user: SignedInUser | null;
  /** The entities that this user holds any grant on, with their parts. */
  readonly entities: readonly EntityDescription[];
  /** The declared screens that this user may open, in menu order. */
  readonly screens: readonly ScreenDescription[];
  /** The roles that can be given to a user. Empty unless an Admin asks. */
  readonly roles: readonly {
    readonly name: string;
    readonly who: string /** The entities that it has a grant to create. */;
    readonly creates: readonly string[];
    /** Those that it has a grant to read. */
    readonly reads: readonly string[];
  }[];
  readonly maxUploadBytes: number;
  readonly maxPageSize: number;
  /** Whether the first Admin has yet to be made. */
  readonly needsAdmin: boolean;
  readonly signIn: SignInDescription;
  /** Whether people may make themselves an account. */
  readonly signUp: boolean;
  /** False when mail only reaches the outbox page. */
  readonly sendsMail: boolean;
  /** The accounts to switch between, under `--demo`. */
  readonly demoAccounts: readonly SignedInUser[] | null;
}

export interface SignedInUser {
  readonly id: string;
  readonly name: string;
  readonly email: string;
  readonly roles: readonly string[];
}

export interface GapDescription {
  readonly section: number;
  readonly title: string;
  /** What goes in the section. */
  readonly hint: string;
}

export interface EntityDescription {
  readonly name: string;
  readonly label: string;
  readonly plural: string;
  readonly help: Prose;
  /** The field that names a record. */
  readonly title: string | null;
  /** The entity that this one is a part of. */
  readonly parent: string | null;
  /** In the specification's order, without those that the user can never read or write. */
  readonly fields: readonly FieldDescription[];
  readonly workflow: WorkflowDescription | null;
  /** Whether some mail carries a private link to its records. */
  readonly hasLinks?: true;
  /** Whether some grant allows it; a record's `_can` says what holds for that record. */
  readonly can: { readonly read: boolean; readonly create: boolean; readonly import: boolean };
}

export interface FieldDescription {
  readonly name: string;
  readonly label: string;
  readonly type: FieldType;
  /** One of those that every record has. `state` is a `one of`. */
  readonly system: boolean;
  /** Always required. A rule's verdict comes with the record, in `_view.required`. */
  readonly required: boolean;
  readonly formula: boolean;
  /** For a formula with a `Frozen when` that only repeats a field of a reference: its path, `customer.address`. */
  readonly frozenCopyOf: string | null;
  readonly hasDefault: boolean;
  /** The fields of the same record that its default reads. */
  readonly defaultReads: readonly string[];
  /** No two records may have the same value in it. */
  readonly unique: boolean;
  readonly group: string | null;
  readonly help: string | null;
}

export interface WorkflowDescription {
  readonly help: Prose;
  readonly states: readonly string[];
  readonly starts: string;
  readonly ends: readonly string[];
  readonly actions: readonly ActionDescription[];
}

export interface ActionDescription {
  readonly name: string;
  readonly label: string;
  readonly moves: readonly {
    readonly from: string;
    readonly to: string;
    readonly by: "roles" | "timer" | "auto" | "effect";
  }[];
}

export interface ColumnDescription {
  /** The key under which a list asked for with `screen=` gives it: `total`, `customer.city`. */
  readonly path: string;
  readonly label: string;
  readonly type: FieldType;
}

export type ScreenView =
  | { readonly kind: "list" | "form" | "dashboard" }
  | { readonly kind: "board"; readonly by: string }
  | { readonly kind: "calendar"; readonly by: string; readonly to: string | null };

export type ViewKind = ScreenView["kind"];

export interface ScreenDescription {
  readonly name: string;
  readonly label: string;
  readonly route: string;
  readonly help: Prose;
  readonly view: ScreenView;
  /** Null for a dashboard. */
  readonly entity: string | null;
  /** Empty if the specification leaves the choice to the app. */
  readonly shows: readonly ColumnDescription[];
  /** As the `sort` parameter takes it; empty if there is none. */
  readonly sort: string;
  readonly tiles: readonly TileDescription[];
}

export type Chart = "number" | "bar" | "line" | "pie" | "table";

export type Period = "day" | "week" | "month" | "year";

/** Its figures come from `GET /api/totals/{entity}?screen={screen}&tile={name}`, and a list takes the same two. */
export interface TileDescription {
  readonly name: string;
  readonly label: string;
  readonly chart: Chart;
  readonly entity: string;
  readonly aggregate: "count" | "sum" | "mean" | "min" | "max";
  /** The type of the values; null for a count. */
  readonly measure: FieldType | null;
  /** The path of what is measured; null for a count. */
  readonly measured: string | null;
  readonly by: GroupingDescription | null;
  /** The columns of a table, or the series of a chart. */
  readonly by2: GroupingDescription | null;
}

export interface GroupingDescription {
  readonly path: string;
  readonly type: FieldType;
  readonly period: Period | null;
  /** The lower bound of each, ascending, as its key reads in a total. */
  readonly bands: readonly (string | number)[] | null;
}

/** First segments of the app's own paths, which no screen's route may use. */
export const RESERVED_SEGMENTS: readonly string[] = ["api", "hooks", "assets", "records", "_"];

export function recordPath(entity: string, id: string): string {
  return `/records/${encodeURIComponent(entity)}/${encodeURIComponent(id)}`;
}
