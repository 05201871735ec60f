import { type Contention, type Database, type Step, TooSlow, Unavailable, type Work } from "../database.ts";
import { runInSlices } from "../run.ts";
import { POSTGRES } from "./dialect.ts";
import { GroupLookup } from "./group-lookup.ts";
import { Maintenance } from "./maintenance.ts";
import { preflight } from "./preflight.ts";
import { CONNECT_TIMEOUT_MS, type Session, Sessions, timeLimit } from "./session.ts";
import { WriteLimiter } from "./write-limiter.ts";
import { holdWrite, LONG_IDLE_TIMEOUT, write } from "./writes.ts";

/** Three pools, so that neither waiting writes nor slow reads can starve the quick reads. */
const CONNECTIONS = { reads: 6, slowReads: 4, writes: 10 };

const BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/** How far a later statement of one read may run past the deadline, to save setting it anew. */
const DEADLINE_SLACK_MS = 100;

async function read<Result>(session: Session, work: Work<Result>): Promise<Result> {
  try {
    session.enqueue(BEGIN_READ);
    return await session.run(work);
  } finally {
    await session.end("ROLLBACK");
  }
}

async function holdRead<Result>(session: Session, use: (step: Step) => Promise<Result>): Promise<Result> {
  try {
    // The snapshot is taken at the first query.
    await session.command(BEGIN_READ, LONG_IDLE_TIMEOUT, "SELECT 1");
    return await use((work) => session.run(work));
  } finally {
    await session.end("ROLLBACK");
  }
}

/** READ ONLY would forbid temporary tables. The connection is not used again, since its statements were prepared for those. */
async function holdShadow<Result>(session: Session, use: (step: Step) => Promise<Result>): Promise<Result> {
  try {
    await session.command("BEGIN ISOLATION LEVEL REPEATABLE READ", LONG_IDLE_TIMEOUT, "SELECT 1");
    return await session.pipelined(use);
  } finally {
    await session.end("ROLLBACK");
    session.broken = true;
  }
}

async function readWithin<Result>(
  session: Session,
  milliseconds: number,
  work: Work<Result>,
): Promise<Result> {
  const deadline = Date.now() + milliseconds;
  let timeout = milliseconds;
  try {
    session.enqueue(BEGIN_READ, timeLimit(timeout));
    return await runInSlices(work, (request) => {
      const left = deadline - Date.now();
      if (left <= 0) throw new TooSlow();
      if (left < timeout - DEADLINE_SLACK_MS) {
        timeout = left;
        session.enqueue(timeLimit(timeout));
      }
      return session.query(request, false);
    });
  } finally {
    await session.end("ROLLBACK");
  }
}

export async function openPostgres(url: string): Promise<Database> {
  const settings = await preflight(url);
  const reads = new Sessions(settings, CONNECTIONS.reads);
  const slowReads = new Sessions(settings, CONNECTIONS.slowReads);
  const writes = new Sessions(settings, CONNECTIONS.writes);
  const lookups = new GroupLookup(reads);
  const maintenance = new Maintenance(new Sessions(settings, 1));
  const limiter = new WriteLimiter(CONNECTIONS.writes, CONNECT_TIMEOUT_MS);
  // Only a count, since a Set that changes at each request keeps their results until a full garbage collection.
  let inFlight = 0;
  let onIdle = (): void => {};
  let closing: Promise<void> | null = null;

  function whileOpen<Result>(begin: () => Promise<Result>): Promise<Result> {
    if (closing) return Promise.reject(new Unavailable("The database is closed"));
    const done = begin();
    inFlight++;
    done.then(ended, ended);
    return done;
  }

  function ended(): void {
    if (--inFlight === 0) onIdle();
  }

  function use<Result>(sessions: Sessions, work: (session: Session) => Promise<Result>): Promise<Result> {
    return whileOpen(() => sessions.use(work));
  }

  function transact<Result>(
    work: () => Work<Result>,
    contention: Contention,
    keep: boolean,
  ): Promise<Result> {
    return whileOpen(() =>
      limiter.run(() =>
        writes.use((session) => write(session, work, contention, keep, limiter.noteConflict)),
      ),
    );
  }

  async function drain(): Promise<void> {
    await maintenance.stop(reads);
    if (inFlight > 0)
      await new Promise<void>((resolve) => {
        onIdle = resolve;
      });
    await Promise.all([reads.close(), slowReads.close(), writes.close(), maintenance.close()]);
  }

  return {
    dialect: POSTGRES,
    remote: true,
    query: (request) =>
      request.isLookup
        ? whileOpen(() => lookups.add(request))
        : use(reads, (session) => session.query(request)),
    read: (work) => use(reads, (session) => read(session, work())),
    readWithin: (milliseconds, work) =>
      use(slowReads, (session) => readWithin(session, milliseconds, work())),
    write: (work, contention = {}) => transact(work, contention, true),
    dryRun: (work) => transact(work, {}, false),
    hold: (mode, holder) =>
      mode === "read"
        ? use(slowReads, (session) => holdRead(session, holder))
        : use(writes, (session) =>
            mode === "shadow" ? holdShadow(session, holder) : holdWrite(session, holder, mode === "write"),
          ),
    withoutTransaction: (work) => whileOpen(() => maintenance.run(work)),
    snapshot: async () => null,
    compact: async () => {},
    close() {
      closing ??= drain();
      return closing;
    },
  };
}
