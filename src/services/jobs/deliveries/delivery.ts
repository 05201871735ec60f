import { isPlainObject, type Json } from "../../../common/protocol/json.ts";
import type { CallContent } from "../../../runtime/engine/index.ts";
import { type Placeholder, piecesOf } from "../../../runtime/engine/index.ts";
import type { Settings } from "../settings.ts";

/** One try of one call. */
export interface Attempt<Kind extends CallContent["kind"] = CallContent["kind"]> {
  readonly settings: Settings;
  /** The call's id, and so its Idempotency-Key. */
  readonly id: string;
  /** The name of its queue. */
  readonly queue: string;
  /** The parties that get no mail from it. */
  readonly barred: readonly string[];
  readonly content: CallContent & { readonly kind: Kind };
  /** True at the first try, and at the first after Admin has asked for a failed call again. */
  readonly isFirst: boolean;
  readonly signal: AbortSignal;
  /** Stops the clock of the try's timeout, for a wait that is Ninefold's own. */
  readonly untimed: (wait: Promise<void>) => Promise<void>;
}

/** `detail` is shown to Admin and logged, so it holds nothing of the content or the reply. */
export type Outcome =
  /** `serverMs` is how long a mail took to reach its server, with its wait for a connection. */
  | { readonly kind: "sent"; readonly detail: string; readonly response: Json; readonly serverMs?: number }
  /** A kept message, whose call has ended with its Then. */
  | { readonly kind: "taken"; readonly detail: string }
  | { readonly kind: "skipped"; readonly detail: string }
  | {
      readonly kind: "failed";
      readonly detail: string;
      /** The other side's own words. They reach Admin, without what they quote of the content, and never the log. */
      readonly serverSaid?: string;
      /** The least time to wait before the next try. */
      readonly waitMs?: number;
      /** Whether no other try could go better. */
      readonly final?: boolean;
      /** What is still to be sent, if some of it went. */
      readonly rest?: CallContent;
    };

/** The most of a reply that is read. */
export const MAX_REPLY_BYTES = 1024 * 1024;

export function valueOfPlaceholder(
  { env, origin }: Pick<Settings, "env" | "origin">,
  placeholder: Placeholder,
): string {
  const value = "env" in placeholder ? env(placeholder.env) : origin() + placeholder.path;
  if (value === null) throw new Error(`${"env" in placeholder && placeholder.env} is not set`);
  return placeholder.encoded ? encodeURIComponent(value) : value;
}

export function filledText(settings: Pick<Settings, "env" | "origin">, text: string): string {
  return piecesOf(text)
    .map((piece) => (typeof piece === "string" ? piece : valueOfPlaceholder(settings, piece)))
    .join("");
}

export function filledJson(settings: Settings, json: Json): Json {
  if (typeof json === "string") return filledText(settings, json);
  if (Array.isArray(json)) return json.map((item) => filledJson(settings, item));
  if (!isPlainObject(json)) return json;
  return Object.fromEntries(
    Object.entries(json).map(([key, value]) => [key, filledJson(settings, value as Json)]),
  );
}

/** An error's message may name the host, which is the environment's secret; its code does not. */
export function codeOf(error: unknown): string {
  const { code, name } = error as NodeJS.ErrnoException;
  return typeof code === "string" ? code : name;
}

/** Gives up on work that cannot itself be told to stop. */
export function untilAborted<Result>(signal: AbortSignal, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
