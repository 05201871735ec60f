import { type Database, UnusableDatabase } from "./database.ts";
import { openSqlite } from "./sqlite/database.ts";

/** `location` is the path of a SQLite file, which is made if it does not exist. */
export async function openDatabase(location: string): Promise<Database> {
  if (/^[a-z][a-z0-9+]+:\/\//i.test(location)) {
    throw new UnusableDatabase("This release stores its data in SQLite alone. Give the path of a file.");
  }
  return openSqlite(location);
}
