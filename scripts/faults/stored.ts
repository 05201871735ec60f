import Sqlite from "better-sqlite3";
import pg from "pg";

// The checks read the tables themselves, so that no fault of the engine's can hide another.

/** Every value as text, whichever database it came from. */
export type Row = Readonly<Record<string, string | null>>;

export interface Connection {
  run(sql: string): Promise<Row[]>;
  close(): Promise<void>;
}

export interface Stored {
  readonly accounts: readonly Row[];
  readonly transfers: readonly Row[];
  readonly tenders: readonly Row[];
  readonly bids: readonly Row[];
  /** Oldest first. */
  readonly history: readonly Row[];
}

function asText(row: object): Row {
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [name, value?.toString() ?? null]));
}

async function connect(location: string): Promise<Connection> {
  if (location.startsWith("postgres://")) {
    const client = new pg.Client(location);
    await client.connect();
    return { run: async (sql) => (await client.query(sql)).rows.map(asText), close: () => client.end() };
  }
  const sqlite = new Sqlite(location, { fileMustExist: true });
  return {
    async run(sql) {
      const statement = sqlite.prepare<[], object>(sql);
      if (statement.reader) return statement.all().map(asText);
      statement.run();
      return [];
    },
    close: async () => void sqlite.close(),
  };
}

export async function withConnection<Result>(
  location: string,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const connection = await connect(location);
  return work(connection).finally(() => connection.close());
}

export async function readStored({ run }: Connection): Promise<Stored> {
  return {
    accounts: await run("SELECT id, balance FROM account"),
    transfers: await run("SELECT id, number, mark, payer, payee, amount, answers, state FROM transfer"),
    tenders: await run("SELECT id, mark FROM tender"),
    bids: await run("SELECT id, mark, tender, decision, state FROM bid"),
    history: await run("SELECT record, operation, changes FROM _history ORDER BY position"),
  };
}

export async function hasJobsLeft({ run }: Connection): Promise<boolean> {
  const due = (table: string): string => `SELECT id FROM ${table} WHERE due_at IS NOT NULL`;
  return (await run(`${due("_call")} UNION ALL ${due("_timer")} LIMIT 1`)).length > 0;
}

/** Money is `12.50` in PostgreSQL and the API, and `1250` in SQLite. */
export function cents(money: string | null | undefined): number {
  return Number(money?.replace(".", "") ?? Number.NaN);
}
