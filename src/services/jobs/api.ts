import type { AnswerResult, MailPiece } from "../../common/protocol/jobs.ts";
import type { Json, JsonObject } from "../../common/protocol/json.ts";
import type { Engine, FileContent } from "../../runtime/engine/index.ts";

/** What a `Run` function is given beside its input. */
export interface RunContext {
  /** The same for every try of one call. */
  readonly idempotencyKey: string;
  /** Aborted at `CALL_TIMEOUT`, and when the app stops. */
  readonly signal: AbortSignal;
}

/**
 * Takes the call's Body, or else its record as the API would give it. What it returns is the
 * `response`, as JSON. If it throws, it is tried again, so it may run more than once.
 */
export type RunFunction = (input: Json, context: RunContext) => unknown;

/** A link, with what the outbox needs in order to decide who sees it. */
export interface GuardedLink {
  readonly link: string;
  /** The one user who is shown it, if it holds a secret. */
  readonly askedBy?: string;
  /** A demo's private link, which shows to whoever opens the outbox. */
  readonly isOfDemo?: boolean;
  /** The id of a comment that the mail quotes. The mail shows only to those who are shown that. */
  readonly quotes?: string;
}

export interface Mail {
  readonly to: string;
  readonly replyTo: string | null;
  readonly subject: string;
  readonly body: readonly (MailPiece | GuardedLink)[];
  readonly attachments?: readonly FileContent[];
}

/** A mail of Ninefold's own, such as an invitation. `queueNotice` queues one. */
export interface Notice {
  readonly label: string;
  /** Called for each try, so that no secret is stored with the job. Null sends nothing. */
  compose(data: JsonObject, origin: string): Promise<Mail | null>;
  /** For a mail that no single write queues, such as a digest. Called every second; true if there may be more to do. */
  queueDue?(): Promise<boolean>;
}

export interface JobOptions {
  readonly engine: Engine;
  /** What links in calls begin with: `https://app.example.com`. */
  readonly origin: () => string;
  /** By the name that `Run` gives. */
  readonly functions?: Readonly<Record<string, RunFunction>>;
  /** Whether anyone who reaches the server can sign in, as in the demo and the studio. */
  readonly isDemo?: boolean;
  readonly notices?: ReadonlyMap<string, Notice>;
  /** Where secrets, `SMTP_URL` and `MAIL_FROM` come from; the engine's unless given. */
  readonly env?: (name: string) => string | null;
  readonly log: (entry: string, level: "warn" | "error") => void;
}

/** Fires timers, sends calls and reads mailboxes. */
export interface Jobs {
  /** Polls for due work five times a second. */
  start(): void;
  /** Resolves once all that is due by the engine's clock has been tried, with all that it sets off. */
  runDue(): Promise<void>;
  /** Abandons the calls under way, which are tried again at the next start. */
  stop(): Promise<void>;
  /** What keeps calls from going out or coming in, a sentence each. */
  warnings(): string[];
  /** For a demo: takes this text as the recipient's answer to a mail in the outbox. */
  answer(mail: string, text: string): Promise<AnswerResult>;
  /** `blocked` says why no call of this name can be tried. */
  describeCall(name: string): { readonly label: string; readonly blocked: string | null };
  readonly usesOutbox: boolean;
}
