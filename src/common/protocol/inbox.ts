import type { Comment } from "./collaboration.ts";
import type { HistoryEntry, Reference } from "./records.ts";

export const INBOX_PATH = "/_/inbox";

/** What an action asked for, such as the reason for sending a claim back. */
export interface Answer {
  readonly field: string;
  readonly label: string;
  readonly text: string;
}

export type InboxEvent =
  | { readonly kind: "change"; readonly entry: HistoryEntry; readonly answers: readonly Answer[] }
  | { readonly kind: "comment"; readonly comment: Comment; readonly mentioned: boolean }
  /** A new record in a thread, such as a ticket's reply. `entry` is its creation. */
  | {
      readonly kind: "message";
      readonly entity: string;
      readonly id: string;
      readonly entry: HistoryEntry;
      readonly text: string | null;
    }
  /** A person's action on a step of the record's workflow, such as one of its approvals. */
  | {
      readonly kind: "decision";
      readonly entity: string;
      readonly id: string;
      readonly entry: HistoryEntry;
      readonly answers: readonly Answer[];
    };

/** Something that happened to a record which the user follows, or a comment that mentions them. */
export interface InboxItem {
  readonly id: string;
  readonly at: string;
  readonly unread: boolean;
  readonly entity: string;
  readonly record: Reference;
  readonly event: InboxEvent;
}

export const MAIL_CHOICES = ["never", "immediate", "daily"] as const;

export type MailChoice = (typeof MAIL_CHOICES)[number];

/** Counting stops here. */
export const MAX_UNREAD_COUNT = 100;

export interface InboxSummary {
  readonly unread: number;
  readonly mail: MailChoice;
}

/** With neither member, every item. */
export interface ItemsToMark {
  /** Only the items of this record. */
  readonly record?: string;
  /** Only this item and older ones, so that one which has arrived since stays unread. */
  readonly through?: string;
}

export interface Following {
  readonly following: boolean;
  /** The id of the user's newest unread item about the record. */
  readonly newestUnread: string | null;
}
