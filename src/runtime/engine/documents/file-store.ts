import { type Database, execute, firstRow } from "../../storage/database.ts";
import type { FileStore } from "../../storage/files/store.ts";
import { removeErasedBytes } from "../erasure/erased-bytes.ts";
import { ERASED_SINCE } from "../erasure/files.ts";

/**
 * Moves a PDF whose `store` is `moving` from the database to S3. Until that commits it is read from the database, and
 * erasing removes it from both, so a failure at any step loses and leaves nothing. Two nodes would put the same bytes.
 */
export async function moveToStore(database: Database, store: FileStore, id: string): Promise<void> {
  const sql = "SELECT bytes FROM _file_content JOIN _file USING (id) WHERE id = ? AND store = 'moving'";
  const [row] = await database.query({ sql, parameters: [id] });
  if (!row) return;
  await store.put(id, row[0] as Uint8Array);
  const isErased = await database.write(function* () {
    yield* execute("DELETE FROM _file_content WHERE id = ?", [id]);
    if (yield* firstRow("UPDATE _file SET store = 's3' WHERE id = ? RETURNING 1", [id])) return false;
    const note = "INSERT INTO _file_loose (id, since) VALUES (?, ?) ON CONFLICT DO NOTHING";
    yield* execute(note, [id, ERASED_SINCE]);
    return true;
  });
  if (isErased) await removeErasedBytes(database, store);
}
