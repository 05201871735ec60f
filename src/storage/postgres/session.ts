import pg from "pg";
import { RecentCache } from "../../values/cache.ts";
import { type Request, type Row, type SqlValue, Unavailable, type Work } from "../database.ts";
import { classified } from "./errors.ts";
import { numbered } from "./placeholders.ts";

const { BOOL, INT2, INT4, INT8, BYTEA, TIMESTAMPTZ } = pg.types.builtins;

const PARSERS = new Map<number, (text: string) => SqlValue>([
  [BOOL, (text) => (text === "t" ? 1n : 0n)],
  [INT2, BigInt],
  [INT4, BigInt],
  [INT8, BigInt],
  [BYTEA, (text) => Buffer.from(text.slice(2), "hex")],
  // `2026-03-01 09:30:00.5+00`, which leaves out trailing zeros.
  [
    TIMESTAMPTZ,
    (text) => `${text.slice(0, 10)}T${text.slice(11, 19)}.${text.slice(20, -3).padEnd(3, "0").slice(0, 3)}Z`,
  ],
]);

const TYPES = { getTypeParser: (type: number) => PARSERS.get(type) ?? String } as pg.CustomTypesConfig;

/** A node that freezes must not hold its locks for ever, nor others wait on it. */
const SETTINGS = `SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET bytea_output = 'hex'; SET jit = off;
  SET standard_conforming_strings = on; SET client_min_messages = error;
  SET idle_in_transaction_session_timeout = '30s'; SET lock_timeout = '60s'`;

/** How long a request waits for a connection, new or free. */
export const CONNECT_TIMEOUT_MS = 10_000;

/** The server keeps a connection's prepared statements until it ends. */
const CONNECTION_LIFETIME_S = 3600;

let preparedCount = 0;
const prepared = new RecentCache<{ name: string; text: string }>(2000);

/** Bounds what is kept in memory, and sent in vain after a statement that fails. */
const MOST_HELD_BACK = 100;

const NO_ROWS: readonly Row[] = [];

function commandOf(sql: string): pg.QueryArrayConfig {
  return { text: sql, rowMode: "array" };
}

function queryOf({ sql, parameters }: Request, prepare: boolean): pg.QueryArrayConfig {
  const values = [...parameters];
  if (!prepare) return { text: numbered(sql), values, rowMode: "array", types: TYPES };
  const { name, text } = prepared.get(sql, () => ({ name: `nf${preparedCount++}`, text: numbered(sql) }));
  return { name, text, values, rowMode: "array", types: TYPES };
}

/** One connection, for as long as one piece of work has it. */
export class Session {
  readonly #client: pg.PoolClient;
  /** Statements whose rows nobody waits for. They share the round trip of the next one. */
  #heldBack: pg.QueryArrayConfig[] = [];
  /** Whether the connection cannot be trusted with other work. */
  broken = false;

  constructor(client: pg.PoolClient) {
    this.#client = client;
  }

  /** Several statements of our own, in one round trip. */
  async command(sql: string): Promise<void> {
    await this.#send([commandOf(sql)]);
  }

  /** `prepare` is off for statements that callers shape, which are seldom run twice. */
  query(request: Request, prepare = true): Promise<readonly Row[]> {
    if (request.milliseconds !== undefined)
      this.#heldBack.push(commandOf(`SET LOCAL statement_timeout = ${request.milliseconds}`));
    return this.#send([queryOf(request, prepare)]);
  }

  /** One statement outside any transaction. With a deadline it needs one, which costs no round trip. */
  queryAlone(request: Request): Promise<readonly Row[]> {
    if (request.milliseconds === undefined) return this.query(request);
    this.#heldBack.push(commandOf(`BEGIN READ ONLY; SET LOCAL statement_timeout = ${request.milliseconds}`));
    return this.#send([queryOf(request, true), commandOf("ROLLBACK")]);
  }

  /** `opening` begins the transaction, if there is none yet. */
  async run<Result>(work: Work<Result>, opening?: string): Promise<Result> {
    try {
      let step = work.next();
      if (opening !== undefined) {
        // Should the opening fail, what was sent with it runs outside a transaction, and must not write.
        if (!step.done && step.value.sql.startsWith("SELECT ")) this.#heldBack.push(commandOf(opening));
        else await this.command(opening);
      }
      let inside = opening === undefined;
      while (!step.done) {
        const waits = !inside || !step.value.unread || this.#heldBack.length >= MOST_HELD_BACK;
        if (!waits) this.#heldBack.push(queryOf(step.value, true));
        step = work.next(waits ? await this.query(step.value) : NO_ROWS);
        inside = true;
      }
      return step.value;
    } finally {
      // Even a refusal must give way to a conflict in a statement before it.
      if (this.#heldBack.length > 0) await this.#send([]);
    }
  }

  /** Ends whatever was begun. If even that fails, the connection is dropped, which does the same. */
  async end(sql: string): Promise<void> {
    if (this.broken) return;
    await this.command(sql).catch(() => {
      this.broken = true;
    });
  }

  /** Sends these after what was held back, in one packet. Gives the rows of the first, or the first failure. */
  async #send(queries: readonly pg.QueryArrayConfig[]): Promise<readonly Row[]> {
    const earlier = this.#heldBack;
    this.#heldBack = [];
    const { stream } = (this.#client as pg.PoolClient & Pick<pg.Client, "connection">).connection;
    stream.cork();
    const sent = [...earlier, ...queries].map((query) => this.#client.query<SqlValue[]>(query));
    stream.uncork();
    const replies = await Promise.allSettled(sent);
    const failures = replies.flatMap((reply) =>
      reply.status === "rejected" ? classified(reply.reason) : [],
    );
    this.broken ||= failures.some((failure) => failure instanceof Unavailable);
    if (failures[0]) throw failures[0];
    const wanted = replies[earlier.length];
    return wanted?.status === "fulfilled" ? wanted.value.rows : NO_ROWS;
  }
}

/** A pool of connections. It makes new ones as needed, and so outlives a restart of the server. */
export class Sessions {
  readonly #pool: pg.Pool;
  readonly #ready = new WeakSet<pg.PoolClient>();

  constructor(url: string, size: number) {
    this.#pool = new pg.Pool({
      connectionString: url,
      max: size,
      fallback_application_name: "ninefold",
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      maxLifetimeSeconds: CONNECTION_LIFETIME_S,
      pipeline: true,
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
    });
    // A lost connection fails its query, if it has one. Unheard, the event would end the process.
    this.#pool.on("error", () => undefined);
    this.#pool.on("connect", (client) => client.on("error", () => undefined));
  }

  async use<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const client = await this.#pool.connect().catch((error: unknown) => {
      throw new Unavailable(classified(error).message, { cause: error });
    });
    const session = new Session(client);
    try {
      if (!this.#ready.has(client)) await session.command(SETTINGS);
      this.#ready.add(client);
      return await work(session);
    } finally {
      client.release(session.broken);
    }
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}
