import type { RecordsEvent } from "../../common/protocol/collaboration.ts";
import type { Actor, Engine } from "../../runtime/engine/index.ts";
import { ChangeFeed, type Changes } from "./feed.ts";
import { eventsFor, type Watched } from "./viewer.ts";

const POLL_EVERY_MS = 300;

/** A full check sends a heartbeat for proxies, and notices a sign-out, or a grant that has expired. */
const CHECK_EVERY_MS = 20_000;

/** Fewer than the connections for quick reads, so that requests get their turn. */
const VIEWERS_AT_ONCE = 4;

/** One open stream. */
export interface Viewer {
  readonly actor: Actor;
  watched: Watched;
  /** Who holds the stream's credentials now. */
  identify(): Promise<Actor | null>;
  /** Called once when every later change is sure to be reported, and after that as a heartbeat. */
  ready(): void;
  send(event: RecordsEvent): void;
  end(): void;
}

/** Notifies each viewer on this node of what has changed, on any node. With no viewer, it does nothing. */
export class LiveUpdates {
  readonly #engine: Engine;
  readonly #onError: (error: unknown) => void;
  /** When each was last checked in full; null before the first time. */
  readonly #viewers = new Map<Viewer, number | null>();
  #feed: ChangeFeed | null = null;
  #wake: (() => void) | null = null;

  constructor(engine: Engine, onError: (error: unknown) => void) {
    this.#engine = engine;
    this.#onError = onError;
  }

  countFor(userId: string): number {
    return [...this.#viewers.keys()].filter(({ actor }) => actor.user?.id === userId).length;
  }

  add(viewer: Viewer): void {
    this.#viewers.set(viewer, null);
    if (this.#feed) this.#wake?.();
    else void this.#follow();
  }

  remove(viewer: Viewer): void {
    this.#viewers.delete(viewer);
  }

  /** A page opens its stream again by itself, and catches up by the versions that it has. */
  endAll(): void {
    for (const viewer of this.#viewers.keys()) this.#end(viewer);
    this.#wake?.();
  }

  async #follow(): Promise<void> {
    const feed = new ChangeFeed();
    this.#feed = feed;
    while (this.#viewers.size > 0) {
      try {
        const viewers = [...this.#viewers];
        const changes = await this.#engine.database.read(() => feed.read(Date.now()));
        while (viewers.length > 0) {
          const few = viewers.splice(0, VIEWERS_AT_ONCE);
          await Promise.all(few.map(([viewer, checkedAt]) => this.#notify(viewer, checkedAt, changes)));
        }
      } catch (error) {
        if (this.#viewers.size > 0) this.#onError(error);
        this.endAll();
      }
      if (![...this.#viewers.values()].includes(null)) await this.#pause();
    }
    this.#feed = null;
  }

  #pause(): Promise<void> {
    return new Promise((resolve) => {
      const timeout = setTimeout(resolve, POLL_EVERY_MS).unref();
      this.#wake = () => {
        clearTimeout(timeout);
        resolve();
      };
    });
  }

  async #notify(viewer: Viewer, checkedAt: number | null, changes: Changes): Promise<void> {
    const inFull = checkedAt === null || Date.now() - checkedAt >= CHECK_EVERY_MS;
    if (!this.#viewers.has(viewer) || (!inFull && changes.size === 0)) return;
    if (inFull) this.#viewers.set(viewer, Date.now());
    const actor = await viewer.identify();
    if (!actor?.user || String(actor.user.roles) !== String(viewer.actor.user?.roles))
      return this.#end(viewer);
    const { events, watched } = await this.#engine.inspect(actor, function* (unitOfWork) {
      // A long read is started again, and must then find what the viewer has been told, no more.
      const watched = new Map(viewer.watched);
      const events = yield* eventsFor(unitOfWork, watched, changes);
      if (inFull) events.push(...(yield* eventsFor(unitOfWork, watched, null)));
      return { events, watched };
    });
    viewer.watched = watched;
    if (inFull) viewer.ready();
    for (const event of events) viewer.send(event);
  }

  #end(viewer: Viewer): void {
    this.#viewers.delete(viewer);
    viewer.end();
  }
}
