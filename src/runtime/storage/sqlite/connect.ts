import { closeSync, existsSync, openSync } from "node:fs";
import { UnusableDatabase } from "../database.ts";
import { Connection } from "./connection.ts";

const SETTINGS = [
  "journal_mode = WAL",
  "synchronous = FULL",
  "foreign_keys = ON",
  "temp_store = MEMORY",
  // Writes change the same few pages again and again, and a rarer checkpoint copies each only once.
  "wal_autocheckpoint = 8000",
];

/** The file holds password hashes and everyone's records. */
export const OWNER_ONLY = 0o600;

/** A connection that can write. */
export function connect(path: string): Connection {
  try {
    // Closing any descriptor of a file drops this process's locks on it, so touch only a new one.
    if (!existsSync(path)) closeSync(openSync(path, "a", OWNER_ONLY));
    const connection = new Connection(path, { readonly: false });
    for (const setting of SETTINGS) connection.command(`PRAGMA ${setting}`);
    return connection;
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    const reason = missing ? "its folder does not exist" : (error as Error).message;
    throw new UnusableDatabase(`Cannot open the database ${path}: ${reason}.`, { cause: error });
  }
}

/** It can write only temporary tables, whose rows may refer to real ones. */
export function connectToRead(path: string): Connection {
  const connection = new Connection(path, { readonly: true });
  connection.command("PRAGMA foreign_keys = OFF");
  return connection;
}
