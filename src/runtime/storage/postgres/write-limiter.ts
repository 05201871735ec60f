import { Unavailable } from "../database.ts";

/** Above 1, so that a write that waits for a lock does not stop the rest. */
const MIN_LIMIT = 3;

/** How many writes must finish without a conflict before one more may run at once. */
const RAISE_AFTER = 50;

/**
 * Limits concurrent writes by additive increase and multiplicative decrease. Serializable writes conflict
 * even on different rows if those share an index page, and then fewer at once get more done.
 */
export class WriteLimiter {
  readonly #maxLimit: number;
  readonly #maxWaitMs: number;
  readonly #waiting: (() => void)[] = [];
  #limit: number;
  #running = 0;

  constructor(maxLimit: number, maxWaitMs: number) {
    this.#maxLimit = maxLimit;
    this.#limit = maxLimit;
    this.#maxWaitMs = maxWaitMs;
  }

  async run<Result>(write: () => Promise<Result>): Promise<Result> {
    if (this.#hasRoom()) this.#running++;
    else await this.#waitForSlot();
    try {
      return await write();
    } finally {
      this.#running--;
      this.#limit = Math.min(this.#maxLimit, this.#limit + 1 / RAISE_AFTER);
      while (this.#waiting.length > 0 && this.#hasRoom()) this.#waiting.shift()?.();
    }
  }

  readonly noteConflict = (): void => {
    this.#limit = Math.max(MIN_LIMIT, this.#limit / 2);
  };

  #hasRoom(): boolean {
    return this.#running + 1 <= this.#limit;
  }

  #waitForSlot(): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#waiting.splice(this.#waiting.indexOf(start), 1);
        reject(new Unavailable("Too many writes are waiting"));
      }, this.#maxWaitMs);
      const start = (): void => {
        clearTimeout(timer);
        this.#running++;
        resolve();
      };
      this.#waiting.push(start);
    });
  }
}
