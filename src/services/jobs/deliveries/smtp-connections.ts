import type { SendMailOptions, Transporter } from "nodemailer";
import { memoized } from "../../../common/values/cache.ts";
import type { Settings } from "../settings.ts";
import type { Attempt } from "./delivery.ts";

/**
 * A server says that a connection has carried enough by refusing the sender, before it has seen the mail. After a 421
 * nodemailer tries its other connections, which may be as spent, and then reports only that it has given up.
 */
function mayNeedNewConnection(error: unknown): boolean {
  const { command, responseCode, message } = error as Error & { command?: string; responseCode?: number };
  if (command === "MAIL FROM") return responseCode !== undefined;
  return command === undefined && message.startsWith("Reached maximum number of retries");
}

/** Mails wait for a connection here, and not in nodemailer's own queue, where their time would run out. */
export class SmtpPool {
  readonly #transporter: Transporter;
  readonly #unpooled: Transporter;
  readonly #waiting: (() => void)[] = [];
  #free: number;

  /** `unpooled` opens a connection for each mail. */
  constructor(transporter: Transporter, unpooled: Transporter, connections: number) {
    this.#unpooled = unpooled;
    this.#transporter = transporter;
    this.#free = connections;
  }

  async send({ signal, untimed }: Attempt, message: SendMailOptions): Promise<void> {
    if (this.#free > 0) this.#free--;
    else await untimed(new Promise<void>((resolve) => this.#waiting.push(resolve)));
    try {
      await this.#transporter.sendMail({ ...message, signal });
    } catch (error) {
      if (!mayNeedNewConnection(error)) throw error;
      await this.#unpooled.sendMail({ ...message, signal });
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }

  close(): void {
    this.#transporter.close();
  }
}

/** A pool for each queue that has sent mail, by its name. This file does not load nodemailer. */
export const smtpPoolsOf: (settings: Settings) => Map<string, SmtpPool> = memoized(
  (_settings: Settings) => new Map(),
);

export function closeSmtpPools(settings: Settings): void {
  const pools = smtpPoolsOf(settings);
  for (const pool of pools.values()) pool.close();
  pools.clear();
}
