import { ImapFlow } from "imapflow";
import { digest } from "../../../runtime/engine/index.ts";
import { codeOf } from "../deliveries/delivery.ts";
import type { MailboxAddress } from "./address.ts";
import { IDENTIFYING_HEADERS } from "./identity.ts";

// The folder is opened read-only, so no message is marked, moved or removed, and people can go on using it.

/** Its message holds no secret and none of the server's own words, so it may be logged and shown to Admin. */
export class MailboxError extends Error {
  readonly refusesSignIn: boolean;

  constructor(message: string, refusesSignIn = false) {
    super(message);
    this.refusesSignIn = refusesSignIn;
  }
}

export interface Listed {
  readonly uid: number;
  readonly size: number;
  /** When it reached the server, in milliseconds, rounded down to a second. */
  readonly arrivedAt: number;
  /** The identifying ones. */
  readonly headers: Buffer;
}

/** A connection that has been silent for this long is made anew. */
const SILENT_MS = 60_000;
const IDLE_AFTER_MS = 100;

function failureOf(error: unknown): MailboxError {
  const { authenticationFailed, mailboxMissing, tlsFailed, message } = error as Record<string, unknown>;
  if (authenticationFailed)
    return new MailboxError("the server refuses the user name, password or token", true);
  if (mailboxMissing) return new MailboxError("the server has no such folder");
  if (/certificate/i.test(String(message)))
    return new MailboxError("the server's certificate is not trusted");
  if (tlsFailed) return new MailboxError("the server does not take TLS, so the password was not sent to it");
  return new MailboxError(`the connection failed (${codeOf(error)})`);
}

function orFailure<Result>(command: Promise<Result>): Promise<Result> {
  return command.catch((error: unknown) => Promise.reject(failureOf(error)));
}

/** One connection to one folder. Every method throws a `MailboxError`. */
export class ImapFolder {
  readonly #address: MailboxAddress;
  readonly #client: ImapFlow;

  /** `onNewMail` is called as a message arrives, if the server says so (IDLE). */
  constructor(address: MailboxAddress, accessToken: string | null, timeoutMs: number, onNewMail: () => void) {
    const { host, port, tls, user, password } = address;
    this.#address = address;
    this.#client = new ImapFlow({
      host,
      port,
      secure: tls === "implicit",
      doSTARTTLS: tls === "STARTTLS" || undefined,
      tls: { rejectUnauthorized: address.checksCertificate },
      auth: accessToken === null ? { user, pass: password } : { user, accessToken },
      clientInfo: { name: "Ninefold", version: false, vendor: false, "support-url": false },
      logger: false,
      autoIdleDelay: IDLE_AFTER_MS,
      connectionTimeout: timeoutMs,
      greetingTimeout: timeoutMs,
      socketTimeout: SILENT_MS,
    });
    // A command that is under way fails by itself, and otherwise `isOpen` tells.
    this.#client.on("error", () => this.close());
    this.#client.on("exists", onNewMail);
  }

  get isOpen(): boolean {
    return this.#client.usable;
  }

  connect(): Promise<void> {
    return orFailure(this.#client.connect());
  }

  close(): void {
    this.#client.close();
  }

  /** Opens the folder as it is now. UIDs keep their meaning for as long as `generation` stays the same. */
  async examine(): Promise<{ generation: string; highestUid: number }> {
    const { host, port, user, folder } = this.#address;
    const { uidValidity, uidNext, exists } = await orFailure(
      this.#client.mailboxOpen(folder, { readOnly: true }),
    );
    const generation = digest([host, port, user, folder, String(uidValidity)]);
    if (exists === 0) return { generation, highestUid: 0 };
    // A server need not give UIDNEXT.
    return { generation, highestUid: uidNext ? uidNext - 1 : ((await this.uidsAfter(0)).at(-1) ?? 0) };
  }

  /** Ascending. */
  async uidsAfter(uid: number): Promise<number[]> {
    const found = await orFailure(this.#client.search({ uid: `${uid + 1}:*` }, { uid: true }));
    if (!found) throw new MailboxError("the server does not list its messages");
    // A range with * always holds the last message.
    return found.filter((each) => each > uid).sort((a, b) => a - b);
  }

  /** Those of them that are still there, ascending. */
  async list(uids: readonly number[]): Promise<Listed[]> {
    const query = { size: true, internalDate: true, headers: [...IDENTIFYING_HEADERS] };
    const found = await orFailure(this.#client.fetchAll(`${uids[0]}:${uids.at(-1)}`, query, { uid: true }));
    // The server may add lines of its own, about flags that someone has changed.
    const listed = found.flatMap(({ uid, size, internalDate, headers = Buffer.alloc(0) }) =>
      size === undefined
        ? []
        : { uid, size, arrivedAt: new Date(internalDate ?? Number.NaN).getTime(), headers },
    );
    await this.#requireGone(uids.filter((uid) => !listed.some((each) => each.uid === uid)));
    return listed.sort((a, b) => a.uid - b.uid);
  }

  /** Null if it has been removed meanwhile. */
  async fetch(uid: number, part: "source" | "headers"): Promise<Buffer | null> {
    const found = await orFailure(this.#client.fetchAll(String(uid), { [part]: true }, { uid: true }));
    const bytes = found.find((each) => each.uid === uid && each[part])?.[part];
    if (!bytes) await this.#requireGone([uid]);
    return bytes ?? null;
  }

  /** A fetch on a connection that has been lost gives nothing too, and no message may be passed over for that. */
  async #requireGone(uids: readonly number[]): Promise<void> {
    if (uids.length === 0) return;
    const found = await orFailure(this.#client.search({ uid: uids.join(",") }, { uid: true }));
    if (!found || found.length > 0) throw new MailboxError("the server does not give out a message");
  }
}
