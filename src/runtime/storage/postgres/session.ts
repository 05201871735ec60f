import pg from "pg";
import { RecentCache } from "../../../common/values/cache.ts";
import { NO_ROWS, type Request, type Row, type Step, Unavailable, type Work } from "../database.ts";
import { Pipeline } from "../pipeline.ts";
import { type Query, runInSlices } from "../run.ts";
import { Batch, type BoundStatement, type Prepared } from "./batch.ts";
import { classified, isOfStatement } from "./errors.ts";
import { numbered } from "./placeholders.ts";
import type { ConnectionSettings } from "./tls.ts";

const SETTINGS = [
  "TimeZone = 'UTC'",
  "DateStyle = 'ISO'",
  "bytea_output = 'hex'",
  "jit = off",
  "standard_conforming_strings = on",
  "client_min_messages = error",
  // A node that freezes must not hold its locks for ever, nor others wait on it.
  "idle_in_transaction_session_timeout = '30s'",
  "lock_timeout = '60s'",
].map((setting) => `SET ${setting}`);

/** The default is for spinning disks. Under it, a page of one's own records walks the primary key past everyone else's. */
const PAGE_COST =
  "SELECT set_config('random_page_cost', '1.1', false) WHERE current_setting('random_page_cost') = '4'";

/** How long a request waits for a connection, new or free. */
export const CONNECT_TIMEOUT_MS = 10_000;

/** The server keeps a connection's prepared statements until it ends. */
const CONNECTION_LIFETIME_S = 3600;

let preparedCount = 0;
const named = new RecentCache<{ name: string; text: string }>(2000);

/** Bounds the memory of a batch, and the work that is wasted when an early statement of it fails. */
const MAX_QUEUED = 100;

/** A statement of our own, whose rows do not matter. */
export type Command = string | Request;

function bound(command: Command, prepare = true): BoundStatement {
  const { sql, parameters: values } =
    typeof command === "string" ? { sql: command, parameters: [] } : command;
  if (!prepare) return { name: "", text: numbered(sql), values };
  const { name, text } = named.get(sql, () => ({ name: `nf${preparedCount++}`, text: numbered(sql) }));
  return { name, text, values };
}

/** For each later statement of the transaction. Outside one, it lasts for the round trip. */
export function timeLimit(milliseconds: number): Command {
  return { sql: "SELECT set_config('statement_timeout', ?, true)", parameters: [Math.ceil(milliseconds)] };
}

/** One connection, for as long as one piece of work has it. */
export class Session {
  readonly #client: pg.PoolClient;
  readonly #prepared: Prepared;
  readonly #queued: BoundStatement[] = [];
  /** Whether the connection cannot be trusted with other work. */
  broken = false;
  /** How many statements at the end of a failed round trip are known not to have begun. */
  skipped = 0;

  constructor(client: pg.PoolClient, prepared: Prepared) {
    this.#client = client;
    this.#prepared = prepared;
  }

  /** These share the round trip of the next statement. */
  enqueue(...commands: readonly Command[]): void {
    for (const command of commands) this.#queued.push(bound(command));
  }

  async command(...commands: readonly Command[]): Promise<void> {
    this.enqueue(...commands);
    await this.#send();
  }

  /** `prepare` is off for statements that callers shape, which are seldom run twice. */
  async query(request: Request, prepare = true): Promise<readonly Row[]> {
    if (request.milliseconds !== undefined) this.enqueue(timeLimit(request.milliseconds));
    this.#queued.push(bound(request, prepare));
    return (await this.#send(1))[0] as Row[];
  }

  /** The rows of each, in one round trip. If one fails, all do. */
  queryEach(requests: readonly Command[]): Promise<readonly (readonly Row[])[]> {
    this.enqueue(...requests);
    return this.#send(requests.length);
  }

  /** `sendLast` is given the request that says it is the work's last, if there is one. */
  async run<Result>(work: Work<Result>, sendLast?: Query): Promise<Result> {
    let [hasDeadline, hasEnded] = [false, false];
    try {
      return await runInSlices(work, (request) => {
        // A deadline would otherwise hold for the rest of the transaction, and cut short its waits for locks.
        if (hasDeadline && request.milliseconds === undefined)
          this.enqueue("SET LOCAL statement_timeout TO DEFAULT");
        hasDeadline = request.milliseconds !== undefined;
        if (hasEnded) throw new Error("The work went on after its last statement");
        if (request.isLast && sendLast) {
          hasEnded = true;
          return sendLast(request);
        }
        if (!request.unread || this.#queued.length >= MAX_QUEUED) return this.query(request);
        this.enqueue(request);
        return NO_ROWS;
      });
    } finally {
      // Sent even if the work threw: a conflict in one of them means that it must be retried, not refused.
      if (this.#queued.length > 0) await this.#send();
    }
  }

  /** For steps of many statements: the server is at one batch while the next is being made. Nothing is under way afterwards. */
  async pipelined<Result>(use: (step: Step) => Promise<Result>): Promise<Result> {
    const pipeline = new Pipeline((requests) => {
      this.enqueue(...requests.slice(0, -1));
      return this.query(requests.at(-1) as Request);
    });
    const result = await use((work, options) => {
      const done = runInSlices(work, pipeline.query);
      return options?.overlaps ? done : done.finally(() => pipeline.flush());
    }).finally(pipeline.settle);
    await pipeline.flush();
    return result;
  }

  /** Ends the transaction. If that fails, the connection is discarded, which ends it too. */
  async end(...commands: readonly Command[]): Promise<void> {
    if (this.broken) return;
    await this.command(...commands).catch(() => {
      this.broken = true;
    });
  }

  /** Gives the rows of each of the last `read` statements. */
  async #send(read = 0): Promise<Row[][]> {
    const statements = this.#queued.splice(0);
    const altersTable = statements.some(({ text }) => text.startsWith("ALTER TABLE"));
    // A prepared statement fails once a column that it returns has changed its type, so each is prepared anew.
    if (altersTable) this.#prepared.clear();
    let batch: Batch | undefined;
    try {
      return await new Promise((resolve, reject) => {
        batch = new Batch(statements, this.#prepared, read, (error, rows) =>
          rows ? resolve(rows) : reject(error),
        );
        this.#client.query(batch);
      });
    } catch (error) {
      this.skipped = isOfStatement(error) ? statements.length - (batch?.position ?? 0) - 1 : 0;
      const failure = classified(error);
      this.broken ||= failure instanceof Unavailable;
      throw failure;
    } finally {
      if (altersTable) this.#prepared.clear();
    }
  }
}

/** A pool of connections. It makes new ones as needed, and so outlives a restart of the server. */
export class Sessions {
  readonly #pool: pg.Pool;
  readonly #ready = new WeakMap<pg.PoolClient, Prepared>();

  constructor(settings: ConnectionSettings, size: number) {
    this.#pool = new pg.Pool({
      ...settings,
      max: size,
      fallback_application_name: "ninefold",
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      maxLifetimeSeconds: CONNECTION_LIFETIME_S,
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
    });
    // A lost connection fails its query, if it has one. With no listener, the event would end the process.
    this.#pool.on("error", () => undefined);
    this.#pool.on("connect", (client) => client.on("error", () => undefined));
  }

  async use<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const client = await this.#pool.connect().catch((error: unknown) => {
      throw new Unavailable(classified(error).message, { cause: error });
    });
    const prepared = this.#ready.get(client) ?? new Map();
    const session = new Session(client, prepared);
    try {
      if (!this.#ready.has(client)) await session.command(...SETTINGS, PAGE_COST);
      this.#ready.set(client, prepared);
      return await work(session);
    } finally {
      client.release(session.broken);
    }
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}
