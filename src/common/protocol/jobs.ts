// Timers, schedules and calls, which run in the background.

import type { Attachment } from "./records.ts";

/** A job of a schedule is its next run, and has a new id for each. */
export type JobKind = "call" | "timer" | "schedule";

/**
 * A job is `waiting` until its first try, `retrying` after one that failed, and `failed` when it has
 * no tries left. A call with no recipient is `skipped`. A timer is tried until it fires, so it never fails.
 */
export const JOB_STATUSES = ["waiting", "retrying", "failed", "done", "skipped", "cancelled"] as const;

export type JobStatus = (typeof JOB_STATUSES)[number];

export interface JobTry {
  readonly at: string;
  readonly succeeded: boolean;
  /** `HTTP 503`, or why the effects were refused. It never holds a secret or the call's content. */
  readonly outcome: string;
}

export interface KeptMessage {
  readonly from: string | null;
  readonly subject: string;
}

export interface Job {
  readonly id: string;
  readonly kind: JobKind;
  /** The label of the call or schedule, or of the timer's action. */
  readonly label: string;
  readonly status: JobStatus;
  /** The title is null unless the viewer may read it. */
  readonly record: { readonly entity: string; readonly id: string; readonly title: string | null } | null;
  /** The address of an account mail, such as an invitation, that has not gone. For Admin alone. */
  readonly recipient: string | null;
  /** For mail that came in and is kept, since it could not be taken. For Admin alone. */
  readonly message?: KeptMessage;
  /** When a call was queued, or a timer began to count; for a schedule, the run's due time. */
  readonly since: string;
  /** The next try; null if there is none. */
  readonly dueAt: string | null;
  /** Why a call cannot be tried at all, such as a missing `env` name. For Admin alone. */
  readonly blocked: string | null;
  /** The latest, newest first. For Admin alone. */
  readonly tries: readonly JobTry[];
  readonly canRetry: boolean;
  readonly canCancel: boolean;
}

/**
 * A record's coming timers, then its latest calls. They could reveal any field, so the list is empty
 * except for Admin and those who may read the whole record.
 */
export interface RecordJobs {
  readonly items: readonly Job[];
}

export interface OperationsSummary {
  readonly calls: Readonly<Record<"waiting" | "retrying" | "failed", number>>;
  readonly timers: Readonly<Record<"waiting" | "retrying", number>>;
  readonly schedules: Readonly<Record<"waiting" | "retrying", number>>;
  /** For each Email call, how many of its mails had no recipient, among those that are still kept. */
  readonly skippedMail: readonly { readonly label: string; readonly count: number }[];
  /** Whether an incoming mail that a promise withholds, and that the counts leave out, could not be taken. */
  readonly withheldMailFailed: boolean;
  /** How many of the warnings are of a kept document whose PDF could not be made. */
  readonly failedDocuments: number;
  /** What keeps calls from going out or coming in, and which jobs a promise withholds, a sentence each. */
  readonly warnings: readonly string[];
  /** Whether mail goes to the outbox page, because `SMTP_URL` is not set. */
  readonly usesOutbox: boolean;
  /** True if the outbox's mails can be answered: in a demo that has a call which receives mail. */
  readonly takesAnswers?: boolean;
}

/** A mail that was kept instead of sent. */
export interface OutboxMail {
  readonly id: string;
  readonly at: string;
  readonly to: string;
  readonly replyTo: string | null;
  readonly subject: string;
  readonly body: readonly MailPiece[];
  /** Left out if it has none. */
  readonly attachments?: readonly Attachment[];
}

/** What came of an answer to a mail in the outbox. One that `failed` is among the calls. */
export type AnswerResult = "done" | "ignored" | "failed";

/** Plain text, in which a blank line ends a paragraph; a link that the app itself made; or a table. */
export type MailPiece = string | { readonly link: string } | { readonly table: MailTable };

/** Its cells are plain text. */
export interface MailTable {
  readonly head: readonly string[];
  readonly align: readonly ("left" | "center" | "right")[];
  readonly rows: readonly (readonly string[])[];
}

export interface WebhookReply {
  /** `ignored` if the call's When is false, and `repeated` if its `Once per` value, or else its id, has been seen. */
  readonly result: "done" | "ignored" | "repeated";
  /** The answer to Slack's check of the address. */
  readonly challenge?: string;
}
