import type { RecordData, Reference } from "./records.ts";

/**
 * For each entity on which the user's roles have actions, how many records they could take one on
 * now. A list or total with `waiting=true` covers just those records.
 */
export interface Waiting {
  readonly items: readonly { readonly entity: string; readonly count: number }[];
}

/** The first few matches in each entity that has any. */
export interface SearchResults {
  readonly items: readonly { readonly entity: string; readonly records: readonly RecordData[] }[];
}

/** A list's saved settings. The texts are as the list's parameters take them. */
export interface ViewSettings {
  readonly name: string;
  readonly entity: string;
  readonly screen: string | null;
  /** With `tile`, for the records of a dashboard's tile. Such a view has no `screen`. */
  readonly dashboard: string | null;
  readonly tile: string | null;
  readonly waiting: boolean;
  readonly where: string;
  readonly sort: string;
  readonly search: string;
  /** A path, perhaps after a period: `month:due`. */
  readonly group: string;
  /** Paths; empty for the usual ones. */
  readonly columns: readonly string[];
  /** In pixels, by path, for the columns that were resized. */
  readonly widths: Readonly<Record<string, number>>;
}

export const COLUMN_WIDTHS = { least: 56, most: 1200 } as const;

/** What stands for a setting that is left out, in a request or in a stored view. */
export const EMPTY_VIEW: Omit<ViewSettings, "name" | "entity"> = {
  screen: null,
  dashboard: null,
  tile: null,
  waiting: false,
  where: "",
  sort: "",
  search: "",
  group: "",
  columns: [],
  widths: {},
};

export interface NewView extends Partial<ViewSettings> {
  readonly name: string;
  readonly entity: string;
  readonly sharedWith?: string | null;
}

export interface SavedView extends ViewSettings {
  readonly id: string;
  /** A role, or `Member`. */
  readonly sharedWith: string | null;
  readonly mine: boolean;
}

export interface SavedViews {
  /** The caller's own, and then those that others have shared. */
  readonly items: readonly SavedView[];
  /** The roles that the caller may share a view with. */
  readonly roles: readonly string[];
}

export const MAX_COMMENT_LENGTH = 10_000;

/** Of the users in `mentions`, those who are shown the comment are notified. The reply does not say which. */
export interface NewComment {
  readonly text: string;
  readonly mentions?: readonly string[];
  /** Shows it to everyone who may read the record, and not only to those who may read all of it that its author may. */
  readonly shared?: boolean;
}

/** Who would be shown the caller's comment on a record, were it not shared. */
export interface CommentAudience {
  /** Whether the grants could keep it from someone who may read the record. */
  readonly restricted: boolean;
  /** The roles, `Member` and `Anyone` among them, whose grants can cover all that the caller may read of the record. */
  readonly shownTo: readonly string[];
  /** The other roles that read this entity. */
  readonly hiddenFrom: readonly string[];
}

export interface Comment {
  readonly id: string;
  readonly at: string;
  readonly by: Reference;
  readonly text: string;
  readonly mentions: readonly Reference[];
  /** Whether the grants could keep it from someone who may read the record. */
  readonly restricted: boolean;
}

/** A comment that mentions the user, who has not seen it yet and is still shown it. */
export interface Mention {
  readonly entity: string;
  readonly record: Reference;
  readonly comment: Comment;
}

export const MAX_WATCHED_RECORDS = 2000;

/**
 * By entity and id, the version of each record that a page shows. The server checks them as the
 * stream opens, so the page misses nothing that happened since it read them.
 */
export interface Watching {
  readonly records: Readonly<Record<string, Readonly<Record<string, number>>>>;
}

/**
 * The data of the event `records`, which follows the event `ready`. It holds no values: the page
 * fetches those. Comments that the viewer is shown count as changes, and a part's change is its parent's. The stream ends when
 * the viewer is signed out or their roles change.
 */
export interface RecordsEvent {
  readonly entity: string;
  /** Records that were made or changed, and that the viewer may read. They are watched from now on. */
  readonly changed: readonly string[];
  /** Watched records that were deleted, or that the viewer may no longer read. */
  readonly gone: readonly string[];
}
