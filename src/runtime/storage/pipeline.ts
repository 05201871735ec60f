import { NO_ROWS, type Request, type Row } from "./database.ts";
import { isLargeBytes } from "./large-bytes.ts";

/** Runs the statements in order, up to the first that fails, and gives the rows of the last. */
export type Send = (requests: readonly Request[]) => Promise<readonly Row[]>;

/** The main thread packs a batch in one go. */
const MOST_WEIGHT = 600;

/** While the database is behind, batches are joined up to this weight, since it idles between any two. */
const MOST_JOINED_WEIGHT = 4 * MOST_WEIGHT;

/** How many batches the work may be ahead, so that one slow statement does not stop it. */
const MOST_AHEAD = 32;

/** A short parameter weighs 1. */
function weightOf({ parameters }: Request): number {
  let weight = 6 + parameters.length;
  for (const value of parameters) if (typeof value === "string") weight += value.length >> 8;
  return weight;
}

/**
 * Sends statements in batches. The database works on one batch while the next is being made, until rows are wanted.
 * After a failure nothing more is sent.
 */
export class Pipeline {
  readonly #send: Send;
  #queued: Request[] = [];
  #weight = 0;
  readonly #ahead: Promise<readonly Row[]>[] = [];
  /** The last batch, until it is sent. */
  #unsent: { readonly requests: Request[]; weight: number } | null = null;
  #last: Promise<readonly Row[]> = Promise.resolve(NO_ROWS);

  constructor(send: Send) {
    this.#send = send;
  }

  readonly query = (request: Request): readonly Row[] | Promise<readonly Row[]> => {
    this.#queued.push(request);
    if (!request.unread || request.parameters.some(isLargeBytes)) return this.flush();
    this.#weight += weightOf(request);
    if (this.#weight < MOST_WEIGHT) return NO_ROWS;
    const sent = this.flush();
    // Its failure is met at a later wait.
    sent.catch(() => undefined);
    if (this.#ahead.push(sent) <= MOST_AHEAD) return NO_ROWS;
    return (this.#ahead.shift() as typeof sent).then(() => NO_ROWS);
  };

  /** Sends what is queued, and waits for all. */
  flush(): Promise<readonly Row[]> {
    const batch = { requests: this.#queued, weight: this.#weight };
    this.#queued = [];
    this.#weight = 0;
    if (this.#unsent && this.#unsent.weight + batch.weight <= MOST_JOINED_WEIGHT) {
      this.#unsent.requests.push(...batch.requests);
      this.#unsent.weight += batch.weight;
    } else if (batch.requests.length > 0) {
      this.#unsent = batch;
      this.#last = this.#last.then(() => {
        if (this.#unsent === batch) this.#unsent = null;
        return this.#send(batch.requests);
      });
    }
    return this.#last;
  }

  /** Waits until nothing is under way. */
  readonly settle = (): Promise<unknown> => this.#last.catch(() => undefined);
}
