import { NO_ROWS, type Request, type Row } from "./database.ts";
import { isLargeBytes } from "./large-bytes.ts";

/** Runs the statements in order, up to the first that fails, and gives the rows of the last. */
export type Send = (requests: readonly Request[]) => Promise<readonly Row[]>;

/**
 * Sends statements in batches. The database works on one batch while the next is being made, until rows are wanted.
 * After a failure nothing more is sent.
 */
export class Pipeline {
  readonly #send: Send;
  readonly #batchSize: number;
  #queued: Request[] = [];
  #last: Promise<readonly Row[]> = Promise.resolve(NO_ROWS);

  constructor(send: Send, batchSize: number) {
    this.#send = send;
    this.#batchSize = batchSize;
  }

  readonly query = (request: Request): readonly Row[] | Promise<readonly Row[]> => {
    this.#queued.push(request);
    if (!request.unread) return this.flush();
    if (this.#queued.length < this.#batchSize && !request.parameters.some(isLargeBytes)) return NO_ROWS;
    const earlier = this.#last;
    // Its failure is met at the next wait.
    this.flush().catch(() => undefined);
    return earlier.then(() => NO_ROWS);
  };

  /** Sends what is queued, and waits for all. */
  flush(): Promise<readonly Row[]> {
    const requests = this.#queued;
    this.#queued = [];
    if (requests.length > 0) this.#last = this.#last.then(() => this.#send(requests));
    return this.#last;
  }

  /** Waits until nothing is under way. */
  readonly settle = (): Promise<unknown> => this.#last.catch(() => undefined);
}
