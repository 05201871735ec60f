import type { LogFields, Logger } from "./logger.ts";

const QUIET_MS = 10_000;

/** An outage fails every request alike, so its cause is logged once in a while, with a count. */
export class OutageLog {
  readonly #logger: Logger;
  readonly #last = new Map<string, { at: number; suppressed: number }>();

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  /** `message` is one of a few fixed texts. */
  report(message: string, fields: LogFields): void {
    const now = performance.now();
    const last = this.#last.get(message);
    if (last && now - last.at < QUIET_MS) {
      last.suppressed++;
      return;
    }
    this.#last.set(message, { at: now, suppressed: 0 });
    this.#logger.write("error", message, { ...fields, suppressed: last?.suppressed });
  }
}
