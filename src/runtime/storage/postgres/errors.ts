import pg from "pg";
import { TooComplex, TooSlow, Unavailable, UnfitValue, UnusableDatabase } from "../database.ts";

/** The transaction clashed with another, and may succeed if it is run again. */
export class Conflict extends Error {}

/**
 * Serialization failure and deadlock; and the unique and foreign keys, which the engine has checked
 * on its snapshot, so that only a concurrent write can break them.
 */
const CONFLICT = /^(40001|40P01|23505|23503)$/;

/** Connection, resources, shutdown, a read-only standby, a lock or session that timed out, I/O. */
const UNAVAILABLE = /^(08|53|57P|25006|25P03|55P03|58)/;

export function classified(error: unknown): Error {
  const { message } = error as Error;
  // Whatever does not come from the server is the connection's failure.
  if (!(error instanceof pg.DatabaseError))
    return new Unavailable(message || codeOf(error), { cause: error });
  const code = error.code ?? "";
  if (CONFLICT.test(code)) return new Conflict(message, { cause: error });
  if (code === "42501")
    return new UnusableDatabase(
      `The database role lacks a right: ${message}. Connect as the owner of Ninefold's schema and tables.`,
      { cause: error },
    );
  if (code === "57014") return new TooSlow(message);
  if (UNAVAILABLE.test(code)) return new Unavailable(message, { cause: error });
  if (code.startsWith("54")) return new TooComplex(message, { cause: error });
  return code.startsWith("22") ? new UnfitValue(message, { cause: error }) : error;
}

/** Whether the server refused one statement. A pooler that has lost the server reports an error too, however far the server got. */
export function isOfStatement(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.severity === "ERROR" && !error.code?.startsWith("08");
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "the connection failed";
}
