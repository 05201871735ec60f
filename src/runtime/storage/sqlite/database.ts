import { resolve } from "node:path";
import { type Database, type Request, type Row, Unavailable, type Work } from "../database.ts";
import { Compaction } from "./compaction.ts";
import { connect, OWNER_ONLY } from "./connect.ts";
import type { Connection } from "./connection.ts";
import { SQLITE } from "./dialect.ts";
import { GroupCommit } from "./group-commit.ts";
import { GroupRead } from "./group-read.ts";
import { hold } from "./long-transaction.ts";
import { requireNativeDriver } from "./native-driver.ts";
import { Readers } from "./readers.ts";
import { snapshot } from "./snapshot.ts";
import { ThreadedConnection } from "./threaded-connection.ts";

/** Refreshes the planner's statistics for every table whose size has changed tenfold. */
const OPTIMIZE = "PRAGMA optimize = 0x10012";
const OPTIMIZE_EVERY_MS = 60_000;

function* rowsOf(request: Request): Work<readonly Row[]> {
  return yield request;
}

export function openSqlite(location: string): Database {
  requireNativeDriver();
  const path = resolve(location);
  const connection = connect(path);
  let spare: Connection | undefined;
  const longWrites = new ThreadedConnection({ path, readonly: false });
  const writes = new GroupCommit(connection, longWrites);
  const readers = new Readers(path);
  const reads = new GroupRead(freeConnection, readers);
  const compaction = new Compaction(freeConnection, path);
  const held = new Set<Promise<unknown>>();
  let open = true;

  /** Reads share the writes' connection, and so its cache, except while a write has given way in mid-transaction. */
  function freeConnection(): Connection {
    if (!connection.inTransaction) return connection;
    spare ??= connect(path);
    return spare;
  }

  function optimize(): void {
    if (connection.inTransaction) return;
    try {
      connection.withoutWaiting(OPTIMIZE);
    } catch (error) {
      // Statistics can wait for the next round.
      if (!(error instanceof Unavailable)) throw error;
    }
  }
  optimize();
  const optimizeTimer = setInterval(optimize, OPTIMIZE_EVERY_MS).unref();

  function whileOpen<Result>(use: () => Promise<Result>): Promise<Result> {
    return open ? use() : Promise.reject(new Unavailable("The database is closed"));
  }

  return {
    dialect: SQLITE,
    remote: false,
    query: (request) => whileOpen(() => reads.add(() => rowsOf(request))),
    read: (work) => whileOpen(() => reads.add(work)),
    readWithin: (milliseconds, work) => whileOpen(() => readers.run(milliseconds, work)),
    write: (work) => whileOpen(() => writes.add(work, true)),
    dryRun: (work) => whileOpen(() => writes.add(work, false)),
    hold: (mode, use, pace = "alone") =>
      whileOpen(async () => {
        const done = hold(path, mode, use, pace).finally(() => held.delete(done));
        held.add(done);
        return done;
      }),
    snapshot: () => whileOpen(async () => snapshot(freeConnection(), path, OWNER_ONLY)),
    compact: () =>
      whileOpen(() => {
        const done = compaction.run().finally(() => held.delete(done));
        held.add(done);
        return done;
      }),
    async close() {
      if (!open) return;
      open = false;
      clearInterval(optimizeTimer);
      await Promise.allSettled(held);
      await reads.drain();
      await writes.drain();
      await Promise.all([readers.close(), longWrites.close()]);
      spare?.close();
      connection.close();
    },
  };
}
