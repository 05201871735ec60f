import type { Engine } from "../../src/engine/api.ts";
import { openEngine } from "../../src/engine/open.ts";
import type { Model } from "../../src/spec/model.ts";
import type { Request } from "../../src/storage/database.ts";
import { openDatabase } from "../../src/storage/open.ts";
import { watchReads } from "../../test/support/statements.ts";

/** An example at one size. */
export interface Site {
  readonly size: number;
  readonly engine: Engine;
  /** The statements that a read runs. */
  statementsOf(read: () => Promise<unknown>): Promise<Request[]>;
}

export async function openSite(model: Model, path: string, size: number): Promise<Site> {
  // A kept database may need new indexes. Their statistics come within a minute, or at the next start.
  await (await openEngine({ model, database: await openDatabase(path) })).close();
  const { database, statementsOf } = watchReads(await openDatabase(path));
  return { size, engine: await openEngine({ model, database }), statementsOf };
}
