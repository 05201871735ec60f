import type { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";

/** A request takes about four turns of the event loop, and waits for one slice in each. */
const SHORTEST_MS = 0.25;

const LONGEST_MS = 5;

/** Cooperative scheduling: long work on the main thread asks `isOver` often, and then gives way to other requests. */
export class TimeSlice {
  #ends = performance.now() + SHORTEST_MS;

  get isOver(): boolean {
    return performance.now() > this.#ends;
  }

  /** The next slice is as long as the others took, so a busy server does not starve work that holds a lock. */
  async giveWay(): Promise<void> {
    const paused = performance.now();
    await nextTurn();
    const resumed = performance.now();
    this.#ends = resumed + Math.min(Math.max(resumed - paused, SHORTEST_MS), LONGEST_MS);
  }

  /** For after any other wait. */
  restart(): void {
    this.#ends = performance.now() + SHORTEST_MS;
  }
}

/** Node reads up to 2 MB from a socket before it turns to any other. This makes it stop until the next turn. */
export function pauseForTurn(stream: Readable): void {
  if (stream.isPaused()) return;
  stream.pause();
  setImmediate(() => stream.resume());
}
