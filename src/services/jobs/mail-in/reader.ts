import { SECOND_MS } from "../../../common/values/duration.ts";
import type { MailReceiver } from "../../../language/model/mail.ts";
import type { Work } from "../../../runtime/storage/database.ts";
import { untilAborted } from "../deliveries/delivery.ts";
import type { Settings } from "../settings.ts";
import type { MailboxAddress } from "./address.ts";
import { advance, beginGeneration, type Cursor, cursorOf, hasSeen, noteSeen } from "./cursor.ts";
import { keyOf } from "./identity.ts";
import { ImapFolder, type Listed, MailboxError } from "./imap.ts";
import { largestMessage, receiveMessage, turnsOf } from "./receive.ts";

const BATCH = 200;

/** Reads one call's mailbox, in the order of arrival. Every node does, and the database lets one of them take each message. */
export class MailboxReader {
  readonly #settings: Settings;
  readonly #receiver: MailReceiver;
  readonly #address: MailboxAddress;
  readonly #onNewMail: () => void;
  readonly #stopping = new AbortController();
  #folder: ImapFolder | null = null;

  constructor(settings: Settings, receiver: MailReceiver, address: MailboxAddress, onNewMail: () => void) {
    this.#settings = settings;
    this.#receiver = receiver;
    this.#address = address;
    this.#onNewMail = onNewMail;
  }

  /** Deals with all that is new, and says whether there was any. Reads must not overlap. */
  async read(): Promise<boolean> {
    const folder = this.#folder?.isOpen ? this.#folder : await this.#connect();
    try {
      const { name } = this.#receiver;
      const { generation, highestUid } = await folder.examine();
      let cursor = await this.#settings.engine.database.read(() => cursorOf(name));
      if (cursor.generation !== generation)
        cursor = await this.#write(() => beginGeneration(name, generation, highestUid));
      if (highestUid <= cursor.lastUid) return false;
      const uids = await folder.uidsAfter(cursor.lastUid);
      for (let start = 0; start < uids.length; start += BATCH) {
        const batch = uids.slice(start, start + BATCH);
        const listed = await folder.list(batch);
        for (const message of await this.#withoutEarlier(cursor, listed))
          await this.#take(folder, generation, message);
        await this.#write(() => advance(name, generation, batch.at(-1) as number));
      }
      return uids.length > 0;
    } catch (error) {
      if (error instanceof MailboxError) folder.close();
      throw error;
    }
  }

  /** A read that is under way fails, and loses nothing. */
  stop(): void {
    this.#stopping.abort();
    this.#folder?.close();
  }

  async #connect(): Promise<ImapFolder> {
    const settings = this.#settings;
    const { tokenFrom } = this.#receiver;
    if (!tokenFrom) return this.#signIn(null);
    const { accessToken, forgetToken, TokenError } = await import("../oauth.ts");
    const signal = AbortSignal.timeout(settings.engine.model.limits.callTimeoutMs);
    const token = await untilAborted(this.#stopping.signal, accessToken(settings, tokenFrom, signal)).catch(
      (error: unknown) => {
        throw error instanceof TokenError ? new MailboxError(error.message.replace(/\.$/, "")) : error;
      },
    );
    return this.#signIn(token).catch((error: unknown) => {
      if (error instanceof MailboxError && error.refusesSignIn) forgetToken(settings, tokenFrom, token);
      throw error;
    });
  }

  async #signIn(token: string | null): Promise<ImapFolder> {
    const { callTimeoutMs } = this.#settings.engine.model.limits;
    this.#folder?.close();
    this.#stopping.signal.throwIfAborted();
    const folder = new ImapFolder(this.#address, token, callTimeoutMs, this.#onNewMail);
    this.#folder = folder;
    try {
      await untilAborted(this.#stopping.signal, folder.connect());
    } catch (error) {
      folder.close();
      throw error;
    }
    return folder;
  }

  /** Leaves out the messages from before the call, and notes them, since a copy of the mailbox may give them new dates. */
  #withoutEarlier({ since, foundUntil }: Cursor, listed: readonly Listed[]): Promise<Listed[]> {
    const { name } = this.#receiver;
    const start = Math.floor(Date.parse(since) / SECOND_MS) * SECOND_MS;
    return this.#write(function* () {
      const later: Listed[] = [];
      for (const message of listed) {
        const key = `earlier ${keyOf(message.headers)}`;
        if (message.uid > foundUntil) later.push(message);
        else if (message.arrivedAt < start) yield* noteSeen(name, key);
        else if (!(yield* hasSeen(name, key))) later.push(message);
      }
      return later;
    });
  }

  async #take(folder: ImapFolder, generation: string, { uid, size }: Listed): Promise<void> {
    const { name } = this.#receiver;
    const isWhole = size <= largestMessage(this.#settings.engine.model.limits);
    const source = await folder.fetch(uid, isWhole ? "source" : "headers");
    if (!source) return;
    await receiveMessage(this.#settings, this.#receiver, {
      source,
      isWhole,
      *claim(key) {
        yield* advance(name, generation, uid);
        return yield* noteSeen(name, key);
      },
    });
  }

  /** Through the engine, which refuses a node whose specification is out of date. */
  #write<Result>(work: () => Work<Result>): Promise<Result> {
    return this.#settings.engine.systemWrite("mail", work, turnsOf(this.#receiver));
  }
}
