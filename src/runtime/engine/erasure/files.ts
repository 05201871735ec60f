import { execute, firstRow, rows, type Work } from "../../storage/database.ts";

/** As the `since` of a loose object: it is to be removed from the store at once. */
export const ERASED_SINCE = "";

/** Removes the file, unless a record, its history or a mail still holds it. */
export function* removeIfUnused(file: string): Work<void> {
  if (yield* firstRow("SELECT 1 FROM _file_use WHERE file = ? LIMIT 1", [file])) return;
  if (yield* firstRow("SELECT 1 FROM _call_file WHERE file = ? LIMIT 1", [file])) return;
  yield* execute(
    "INSERT INTO _file_loose (id, since) SELECT id, CAST(? AS TEXT) FROM _file WHERE id = ? AND store <> 'database'",
    [ERASED_SINCE, file],
  );
  yield* execute("DELETE FROM _file WHERE id = ?", [file]);
}

/** Ends a record's use of its files, but for those that it still holds. */
export function* releaseFiles(record: string, isHeld: (file: string) => boolean): Work<void> {
  const uses = (yield* rows("SELECT file FROM _file_use WHERE record = ?", [record])) as [string][];
  for (const [file] of uses) {
    if (isHeld(file)) continue;
    yield* execute("DELETE FROM _file_use WHERE record = ? AND file = ?", [record, file]);
    yield* removeIfUnused(file);
  }
}

/** Removes the call's files, but for those that a record or another call holds. */
export function* releaseAttachments(call: string): Work<void> {
  for (const [file] of yield* rows("DELETE FROM _call_file WHERE call_id = ? RETURNING file", [call]))
    yield* removeIfUnused(file as string);
}
