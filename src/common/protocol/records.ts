import type { Json, JsonObject } from "./json.ts";
import type { FieldFailure } from "./problems.ts";

export interface Reference {
  readonly id: string;
  /** Null if the reader may not see it. */
  readonly title: string | null;
}

/** How a `file` field reads. It is written as the id. */
export interface Attachment {
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly size: number;
}

/** A flat record. A field that the reader may not read is absent. */
export interface RecordData {
  readonly id: string;
  readonly version: number;
  readonly state?: string;
  readonly created_at: string;
  readonly created_by: Reference | null;
  readonly updated_at: string;
  /** For each `money in` that is here, its currency. Null if that is empty, or the reader may not see it. */
  readonly _currencies?: Readonly<Record<string, string | null>>;
  readonly [field: string]: unknown;
}

export interface Abilities {
  readonly update: readonly string[];
  readonly delete: boolean;
  readonly actions: readonly string[];
}

export interface AskedField {
  readonly field: string;
  readonly optional: boolean;
}

/** An action that the viewer's roles may take from the record's present state. */
export interface ActionOffer {
  readonly name: string;
  /** Null if it can be taken now; otherwise the message that taking it would give. */
  readonly refusal: string | null;
  readonly to: string | null;
  readonly asks: readonly AskedField[];
}

export interface FieldLayout {
  /** Fields whose `Show when` is not true. */
  readonly hidden: readonly string[];
  /** Fields that are required, given the record's present values. */
  readonly required: readonly string[];
  /** Formulas whose value is frozen. */
  readonly frozen: readonly string[];
}

/** What a page needs to draw one record: `_view`, with `?view=true` and in every preview. */
export interface RecordView extends FieldLayout {
  /**
   * Like `_can.update`, with the fields of parts as well (`lines`, `lines.amount`), and
   * `lines.id` if parts may be added and removed.
   */
  readonly writable: readonly string[];
  readonly actions: readonly ActionOffer[];
  /** The layout of each part, by its path (`lines.0`). */
  readonly parts: Readonly<Record<string, FieldLayout>>;
  /** The PDFs that the viewer is offered; left out if there is none. */
  readonly documents?: readonly DocumentOffer[];
}

export interface DocumentOffer {
  readonly name: string;
  readonly label: string;
}

export interface SingleRecord extends RecordData {
  readonly _can: Abilities;
  readonly _view?: RecordView;
}

/** A write that leaves the record unreadable to the actor gives its id and version alone. */
export type WriteReply = SingleRecord | Pick<RecordData, "id" | "version">;

/** A record as a create or an update would leave it. What only a real write gives (a new id, a sequence number) is null. */
export interface Preview {
  readonly _can: Abilities;
  readonly _view: RecordView;
  readonly _errors: readonly FieldFailure[];
  readonly [field: string]: unknown;
}

/** Asks what a picker may offer. */
export interface ChoicesRequest {
  /** A reference or `many` field, perhaps of a part (`lines.2.product`). */
  readonly field: string;
  readonly search?: string;
  /** The `next` of the page before. */
  readonly after?: string;
  /** The record being edited or acted on; left out for a new one. */
  readonly id?: string;
  /** The action that asks for the field, if one does. */
  readonly action?: string;
  /** The form's unsaved input, which `Choose from` sees. */
  readonly input?: JsonObject;
}

export interface Choices {
  readonly items: readonly Reference[];
  /** Whether there are others. */
  readonly more: boolean;
  /** For a field's choices: the `after` that gives them. */
  readonly next?: string;
}

/** A list that has no pages. */
export interface Items<Item> {
  readonly items: readonly Item[];
}

export interface Page<Item> {
  readonly items: readonly Item[];
  readonly next: string | null;
  readonly count?: number;
}

export interface Change {
  readonly from: Json;
  readonly to: Json;
  /** For a `money in`: the currency of each, as far as the reader may see it. */
  readonly currencies?: { readonly from: string | null; readonly to: string | null };
}

export interface HistoryEntry {
  readonly at: string;
  /** Null for a timer, a call, the command line, or someone not signed in; and where it is `withheld`. */
  readonly by: Reference | null;
  /** There was an actor, whose name would give away a field that the reader may not read. */
  readonly withheld?: true;
  /** `create`, `update`, or the name of an action. */
  readonly operation: string;
  /** The channel that the write came through, or `effect`, `auto`, `timer`, `schedule` or `call`. */
  readonly via: string;
  /** If `via` is `link`: where the private link was mailed to, if the reader may know that. */
  readonly address?: string;
  /** If `via` is `schedule`: its label. */
  readonly schedule?: string;
  /** The codes of the warnings that the actor confirmed, as far as the reader may know of them. */
  readonly confirmed?: readonly string[];
  /**
   * Values are written as in a record. For parts, `from` and `to` list only the parts that
   * changed: one that was added is in `to` alone, one that was removed in `from` alone.
   */
  readonly changes: Readonly<Record<string, Change>>;
}

/** The key of the values below the first band. */
export const BELOW_BANDS = "below";

/** The key of a group by a `money in`: the amount or its band, in one currency. */
export type AmountKey = { readonly amount: string; readonly currency: string | null };

export interface Total {
  /** As the field reads in a record; a period is `2026`, `2026-03`, or its first day, and a band its lower bound. A `money in` gives an `AmountKey`. */
  readonly key: Json;
  /** The same, for a second grouping. */
  readonly key2?: Json;
  /** For a `money in`, of which each currency has its own total. Null if it is empty, or the reader may not see it. */
  readonly currency?: string | null;
  /** A count or an integer is a number; money, decimals and means are strings. */
  readonly value: string | number | null;
}

export interface Totals {
  readonly items: readonly Total[];
}
