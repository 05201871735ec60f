import type { Readable } from "node:stream";
import pg from "pg";
import type { Row, SqlValue } from "../database.ts";
import { isLargeBytes, PIECE_BYTES } from "../large-bytes.ts";
import { pauseForTurn } from "../time-slice.ts";
import { bindInPieces } from "./large-bind.ts";

type Parser = (text: string) => SqlValue;

const { BOOL, INT2, INT4, INT8, BYTEA, TIMESTAMPTZ } = pg.types.builtins;

/** Any other type stays text. */
const PARSERS = new Map<number, Parser>([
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

export interface BoundStatement {
  /** Empty for a statement that the server is not to keep. */
  readonly name: string;
  readonly text: string;
  readonly values: readonly SqlValue[];
}

type Columns = readonly (Parser | undefined)[];

/** The statements that one connection has prepared, by name. */
export type Prepared = Map<string, Columns>;

type Callback = (error: unknown, rows?: Row[][]) => void;

const NO_COLUMNS: Columns = [];

function serialized(value: SqlValue): Buffer | string | null {
  if (value instanceof Uint8Array) return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  return value === null ? null : String(value);
}

/**
 * Statements that go in one packet and are answered in one. After one that fails, the server skips
 * the rest. pg's own queries are each described and answered apart, which costs more than a short
 * statement does; this is its hook for other kinds, which pg-cursor also uses.
 *
 * The methods of `pg.Connection` and the `handle…` callbacks are not pg's documented interface, so any
 * release may change them. package.json therefore pins pg: run the PostgreSQL suites before raising it.
 */
export class Batch implements pg.Submittable {
  readonly #statements: readonly BoundStatement[];
  readonly #prepared: Prepared;
  /** Under a `query_timeout`, pg wraps this in a function that stops its timer. */
  callback: Callback;
  /** The position of the first statement whose rows are kept. */
  readonly #firstRead: number;
  readonly #rows: Row[][];
  /** How many statements the server has finished. */
  position = 0;
  #described: Columns | null = null;
  #stream: Readable | null = null;
  #bytesSincePause = 0;

  /** The callback gets the rows of each of the last `read` statements. */
  constructor(statements: readonly BoundStatement[], prepared: Prepared, read: number, callback: Callback) {
    this.#firstRead = statements.length - read;
    this.#rows = Array.from({ length: read }, () => []);
    this.#statements = statements;
    this.#prepared = prepared;
    this.callback = callback;
  }

  submit(connection: pg.Connection): void {
    this.#stream = connection.stream;
    // After half a message, the connection is of no more use.
    this.#send(connection).catch((error: Error) => connection.stream.destroy(error));
  }

  /** It waits only for a large value. pg sends no other query until the server has answered the `sync`. */
  async #send(connection: pg.Connection): Promise<void> {
    const { stream } = connection;
    stream.cork();
    for (const { name, text, values } of this.#statements) {
      const isNew = !this.#prepared.has(name);
      // An earlier try may have prepared it and then failed.
      if (isNew && name) connection.close({ type: "S", name }, true);
      if (isNew) connection.parse({ name, text, types: [] }, true);
      if (values.some(isLargeBytes)) {
        stream.uncork();
        await bindInPieces(stream, name, values.map(serialized));
        stream.cork();
      } else connection.bind({ statement: name, values: values.map(serialized) }, true);
      if (isNew) connection.describe({ type: "P" }, true);
      connection.execute(null, true);
    }
    connection.sync();
    stream.uncork();
  }

  handleRowDescription({ fields }: { fields: readonly pg.FieldDef[] }): void {
    this.#described = fields.map(({ dataTypeID }) => PARSERS.get(dataTypeID));
  }

  handleDataRow({ fields, length }: { fields: readonly (string | null)[]; length: number }): void {
    this.#bytesSincePause += length;
    if (this.#bytesSincePause > PIECE_BYTES) {
      this.#bytesSincePause = 0;
      pauseForTurn(this.#stream as Readable);
    }
    if (this.position < this.#firstRead) return;
    const rows = this.#rows[this.position - this.#firstRead] as Row[];
    const columns = this.#described ?? this.#prepared.get(this.#name) ?? NO_COLUMNS;
    rows.push(fields.map((text, index) => (text === null ? null : (columns[index]?.(text) ?? text))));
  }

  handleCommandComplete(): void {
    if (this.#name && !this.#prepared.has(this.#name)) {
      this.#prepared.set(this.#name, this.#described ?? NO_COLUMNS);
    }
    this.#described = null;
    this.position++;
  }

  handleEmptyQuery(): void {
    this.handleCommandComplete();
  }

  handleReadyForQuery(): void {
    this.callback(null, this.#rows);
  }

  handleError(error: unknown): void {
    this.callback(error);
  }

  get #name(): string {
    return this.#statements[this.position]?.name ?? "";
  }
}
