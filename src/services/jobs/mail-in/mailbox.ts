import { SECOND_MS } from "../../../common/values/duration.ts";
import { instant } from "../../../common/values/time.ts";
import type { MailReceiver } from "../../../language/model/mail.ts";
import { Loop } from "../loop.ts";
import { envFault, type Settings } from "../settings.ts";
import { logLine, waitAfter } from "../tries.ts";
import { type MailboxAddress, readMailboxAddress } from "./address.ts";
import { beginCounting } from "./cursor.ts";
import type { MailboxReader } from "./reader.ts";

/** Servers lock an account after many wrong passwords, so a mailbox that fails is tried less often. */
const LONGEST_WAIT_MS = 60 * SECOND_MS;

/** One call's mailbox, as the jobs' loop sees it. What reads it is loaded only if it is set up. */
export class Mailbox {
  readonly loop: Loop = new Loop(() => this.#sweep());
  /** Called when the server says that there is new mail. */
  onNewMail: () => void = () => {};

  readonly #settings: Settings;
  readonly #receiver: MailReceiver;
  readonly #address: MailboxAddress | null;
  /** What the environment lacks. */
  readonly #fault: string | null;
  #reader: MailboxReader | null = null;
  #failure: { readonly reason: string; readonly count: number; readonly until: number } | null = null;
  #isCounting = false;
  #isStopped = false;

  constructor(settings: Settings, receiver: MailReceiver) {
    const { env } = settings;
    const { mailbox } = receiver;
    const url = env(mailbox);
    this.#settings = settings;
    this.#receiver = receiver;
    this.#address = url === null ? null : readMailboxAddress(url);
    if (url === null) this.#fault = `${mailbox} is not set`;
    else if (!this.#address) this.#fault = `${mailbox} is not an address such as imaps://user:password@host`;
    else this.#fault = envFault(env, receiver);
  }

  /** Why no mail comes in, as a sentence; null if it does. */
  get warning(): string | null {
    const reason = this.#fault ?? this.#failure?.reason;
    return reason ? `"${this.#receiver.label}" reads no mail: ${reason}.` : null;
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    this.#reader?.stop();
    return this.loop.stop();
  }

  async #sweep(): Promise<boolean> {
    const settings = this.#settings;
    const { database, clock } = settings.engine;
    // Before anything that can fail, so that the messages which arrive while a setting is missing or wrong are not lost.
    if (!this.#isCounting) await database.write(() => beginCounting(this.#receiver.name, instant(clock())));
    this.#isCounting = true;
    if (!this.#address || this.#fault || clock() < (this.#failure?.until ?? 0)) return false;
    const [{ MailboxReader }, { MailboxError }] = await Promise.all([
      import("./reader.ts"),
      import("./imap.ts"),
    ]);
    if (this.#isStopped) return false;
    this.#reader ??= new MailboxReader(settings, this.#receiver, this.#address, () => this.onNewMail());
    try {
      const found = await this.#reader.read();
      this.#failure = null;
      return found;
    } catch (error) {
      if (this.#isStopped) return false;
      if (!(error instanceof MailboxError)) throw error;
      const count = (this.#failure?.count ?? 0) + 1;
      const isNews = this.#failure?.reason !== error.message;
      this.#failure = {
        reason: error.message,
        count,
        until: clock() + Math.min(waitAfter(count), LONGEST_WAIT_MS),
      };
      if (isNews) logLine(settings, this.warning as string);
      return false;
    }
  }
}
