import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "./random.ts";

const ANSWER_WITHIN_MS = 120_000;
const RETRY_AFTER_MS = 50;
const LARGEST_AMOUNT_CENTS = 6000;

export type WriteKind = "transfer" | "tender" | "bid" | "approve" | "reject";

/** One write, as its client saw it end. */
export interface Write {
  /** Its Idempotency-Key, which it also stores in its record. */
  readonly mark: string;
  readonly kind: WriteKind;
  readonly sent: Readonly<Record<string, string>>;
  readonly outcome: "acknowledged" | "refused" | "unanswered";
  readonly reply: Reply | null;
}

interface Reply {
  readonly id?: string;
  readonly number?: string;
  readonly code?: string;
  readonly detail?: string;
}

export interface Target {
  readonly token: string;
  readonly accounts: readonly string[];
  /** The nodes that are up now. */
  urls(): readonly string[];
}

/** Clients that write until they are stopped, and note all that they are told. */
export class Traffic {
  readonly writes: Write[] = [];
  /** The status of every reply, with how often it came. */
  readonly statuses = new Map<number, number>();
  /** Requests that got no reply. */
  cutOff = 0;
  acknowledged = 0;

  readonly #target: Target;
  readonly #clients: Promise<void>[];
  #stopping = false;
  #abandoned = false;

  constructor(target: Target, seed: number, clients: number) {
    this.#target = target;
    this.#clients = Array.from({ length: clients }, (_, index) => this.#client(`${seed}-${index}`));
  }

  /** Lets each write under way get its answer. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all(this.#clients);
  }

  abandon(): Promise<void> {
    this.#abandoned = true;
    return this.stop();
  }

  async #client(name: string): Promise<void> {
    const random = new Random(name);
    for (let turn = 0; !this.#stopping; turn++) {
      const mark = `${name}-${turn}`;
      await (turn % 4 === 1 ? this.#race(mark) : this.#transfer(mark, random));
    }
  }

  async #transfer(mark: string, random: Random): Promise<void> {
    const { accounts } = this.#target;
    const payer = random.pick(accounts);
    const payee = random.pick(accounts.filter((account) => account !== payer));
    const amount = ((1 + random.below(LARGEST_AMOUNT_CENTS)) / 100).toFixed(2);
    await this.#write("transfer", mark, "transfer", { mark, payer, payee, amount });
  }

  /** Decisions that clash over one bid, and over the rule that only one bid of a tender is approved. */
  async #race(mark: string): Promise<void> {
    const tender = await this.#write("tender", mark, "tender", { mark });
    if (!tender) return;
    const [first, second] = await Promise.all(
      [`${mark}-a`, `${mark}-b`].map((bid) => this.#write("bid", bid, "bid", { mark: bid, tender })),
    );
    if (!first || !second) return;
    const decisions = [
      ["approve", first],
      ["approve", second],
      ["reject", first],
      ["approve", first],
    ] as const;
    await Promise.all(
      decisions.map(([action, bid], index) => {
        const decision = `${mark}-${index}`;
        return this.#write(action, decision, `bid/${bid}/actions/${action}`, { decision });
      }),
    );
  }

  /** Tries until it knows what became of the write. Gives the record's id if it was acknowledged. */
  async #write(kind: WriteKind, mark: string, path: string, sent: Write["sent"]): Promise<string | null> {
    const random = new Random(mark);
    // Some take "nothing was stored" at its word and give up, so that this too is put to the test.
    let givesUp = random.below(4) === 0;
    const deadline = Date.now() + ANSWER_WITHIN_MS;
    while (Date.now() < deadline && !this.#abandoned) {
      const answer = await this.#post(random.pick(this.#target.urls()), path, mark, sent);
      const nothingStored = answer?.status === 503 && answer.reply.detail?.includes("nothing was stored");
      givesUp &&= nothingStored === true;
      if (answer && (answer.status < 500 || givesUp)) {
        const { status, reply } = answer;
        this.writes.push({ mark, kind, sent, reply, outcome: status < 300 ? "acknowledged" : "refused" });
        if (status < 300) this.acknowledged++;
        else if (givesUp) await sleep(RETRY_AFTER_MS);
        return reply.id ?? null;
      }
      await sleep(RETRY_AFTER_MS);
    }
    this.writes.push({ mark, kind, sent, reply: null, outcome: "unanswered" });
    return null;
  }

  async #post(
    url: string,
    path: string,
    key: string,
    body: Write["sent"],
  ): Promise<{ status: number; reply: Reply } | null> {
    try {
      const response = await fetch(`${url}/api/records/${path}`, {
        method: "POST",
        headers: {
          authorization: `Bearer ${this.#target.token}`,
          "content-type": "application/json",
          "idempotency-key": key,
        },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
      });
      const { status } = response;
      this.statuses.set(status, (this.statuses.get(status) ?? 0) + 1);
      return { status, reply: (await response.json()) as Reply };
    } catch {
      this.cutOff++;
      return null;
    }
  }
}
