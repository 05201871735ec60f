import { MINUTE_MS } from "../common/values/duration.ts";
import { RateLimited } from "../services/accounts/throttle.ts";

/** A fixed-window rate limiter: counts requests by key in this process, a minute at a time. */
export class RequestCounter {
  private readonly counts = new Map<string, number>();
  private readonly allowed: number;
  private readonly what: string;
  private readonly setting: string;
  private resetsAt = 0;

  constructor(allowed: number, what = "requests", setting = " (MAX_REQUESTS_PER_MINUTE)") {
    this.allowed = allowed;
    this.what = what;
    this.setting = setting;
  }

  /** Throws once the key is past its limit. */
  count(key: string, now: number): void {
    // The second test keeps a clock that was set back from stretching the minute.
    if (now >= this.resetsAt || now < this.resetsAt - MINUTE_MS) {
      this.counts.clear();
      this.resetsAt = now + MINUTE_MS;
    }
    const used = this.counts.get(key) ?? 0;
    if (used >= this.allowed) {
      const detail = `Too many ${this.what}: the limit is ${this.allowed} a minute${this.setting}.`;
      throw new RateLimited(detail, this.resetsAt - now);
    }
    this.counts.set(key, used + 1);
  }
}

const GUESSES_PER_MINUTE = 20;

/** Counts an address's tries of secret links that do not work. No setting raises its limit. */
export function guessCounter(): RequestCounter {
  return new RequestCounter(GUESSES_PER_MINUTE, "tries of links that do not work", "");
}
