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
const CONNECT_TIMEOUT_MS = 10_000;

/** The server keeps a connection's prepared statements until it ends. */
const CONNECTION_LIFETIME_S = 3600;

let preparedCount = 0;
const prepared = new RecentCache<{ name: string; text: string }>(2000);

/** One connection, for as long as one piece of work has it. */
export class Session {
  readonly #client: pg.PoolClient;
  /** Whether the connection cannot be trusted with other work. */
  broken = false;

  constructor(client: pg.PoolClient) {
    this.#client = client;
  }

  /** Several statements of our own, in one round trip. */
  async command(sql: string): Promise<void> {
    await this.#send({ text: sql, rowMode: "array" });
  }

  /** `prepare` is off for statements that callers shape, which are seldom run twice. */
  async query({ sql, parameters, milliseconds }: Request, prepare = true): Promise<readonly Row[]> {
    if (milliseconds !== undefined) await this.command(`SET LOCAL statement_timeout = ${milliseconds}`);
    const statement = prepare
      ? prepared.get(sql, () => ({ name: `nf${preparedCount++}`, text: numbered(sql) }))
      : { text: numbered(sql) };
    return (await this.#send({ ...statement, values: [...parameters], rowMode: "array", types: TYPES })).rows;
  }

  async run<Result>(work: Work<Result>): Promise<Result> {
    let step = work.next();
    while (!step.done) step = work.next(await this.query(step.value));
    return step.value;
  }

  /** Ends whatever was begun. If even that fails, the connection is dropped, which does the same. */
  async end(sql: string): Promise<void> {
    if (this.broken) return;
    await this.command(sql).catch(() => {
      this.broken = true;
    });
  }

  async #send(config: pg.QueryArrayConfig): Promise<pg.QueryArrayResult<SqlValue[]>> {
    try {
      return await this.#client.query(config);
    } catch (error) {
      const failure = classified(error);
      this.broken ||= failure instanceof Unavailable;
      throw failure;
    }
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
