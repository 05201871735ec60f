import { setImmediate as nextTurn } from "node:timers/promises";
import { type Request, type Row, Unavailable } from "../database.ts";
import type { Sessions } from "./session.ts";

const MAX_GROUP = 64;

interface Group {
  readonly requests: Request[];
  readonly found: Promise<readonly (readonly Row[])[]>;
}

/**
 * Sends the lookups that arrive together in one round trip, which costs more than they do. Each runs after it was asked
 * for, so none is stale.
 */
export class GroupLookup {
  readonly #sessions: Sessions;
  #gathering: Group | null = null;

  constructor(sessions: Sessions) {
    this.#sessions = sessions;
  }

  async add(request: Request): Promise<readonly Row[]> {
    this.#gathering ??= this.#newGroup();
    const { requests, found } = this.#gathering;
    const position = requests.push(request) - 1;
    if (requests.length === MAX_GROUP) this.#gathering = null;
    try {
      return (await found)[position] as readonly Row[];
    } catch (error) {
      if (requests.length === 1 || error instanceof Unavailable) throw error;
      // The failure may be that of another lookup.
      return this.#sessions.use((session) => session.query(request));
    }
  }

  #newGroup(): Group {
    const requests: Request[] = [];
    const found = nextTurn().then(() => {
      if (this.#gathering?.requests === requests) this.#gathering = null;
      return this.#sessions.use((session) => session.queryEach(requests));
    });
    return { requests, found };
  }
}
