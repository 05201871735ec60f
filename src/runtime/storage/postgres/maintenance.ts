import { Unavailable, type Work } from "../database.ts";
import { runInSlices } from "../run.ts";
import type { Sessions } from "./session.ts";

/** Runs statements that no transaction may hold and that can take minutes, on a connection of their own. */
export class Maintenance {
  readonly #sessions: Sessions;
  /** The server's process for the work under way. */
  #process: number | null = null;
  #isStopped = false;

  constructor(sessions: Sessions) {
    this.#sessions = sessions;
  }

  run<Result>(work: Work<Result>): Promise<Result> {
    return this.#sessions.use(async (session) => {
      // Ending the connection releases the locks of work that failed.
      session.broken = true;
      this.#process = Number(
        (await session.query({ sql: "SELECT pg_backend_pid()", parameters: [] }))[0]?.[0],
      );
      try {
        return await runInSlices(work, (request) => {
          if (this.#isStopped) throw new Unavailable("The database is closed");
          return session.query(request, false);
        });
      } finally {
        this.#process = null;
      }
    });
  }

  /** Ends the work under way, through one of the `others`. */
  async stop(others: Sessions): Promise<void> {
    this.#isStopped = true;
    if (this.#process === null) return;
    const request = { sql: "SELECT pg_terminate_backend(?)", parameters: [this.#process] };
    await Promise.allSettled([others.use((session) => session.query(request))]);
  }

  close(): Promise<void> {
    return this.#sessions.close();
  }
}
