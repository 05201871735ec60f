import { randomUUID } from "node:crypto";
import { instant } from "../../../common/values/time.ts";
import { execute, Uncertain, type Work } from "../../storage/database.ts";
import type { Engine, FileContent } from "../api.ts";
import { ERASED_SINCE } from "../erasure/files.ts";

// A message's files follow the intent log of uploads (external-files.ts): noted, put, and then given their rows.

export interface StagedFile extends FileContent {
  readonly id: string;
  readonly store: "database" | "s3";
}

/** Puts the files where uploads go, and runs the write that stores them. Those that it does not store are removed. */
export async function withStagedFiles<Result>(
  { database, fileStore, clock }: Engine,
  files: readonly FileContent[],
  write: (staged: readonly StagedFile[]) => Promise<Result>,
): Promise<Result> {
  const store = fileStore ? "s3" : "database";
  const staged = files.map((file): StagedFile => ({ ...file, id: randomUUID(), store }));
  if (!fileStore || staged.length === 0) return write(staged);
  const forEach = (sql: string, since: string): Promise<void> =>
    database.write(function* () {
      for (const { id } of staged) yield* execute(sql, [since, id]);
    });
  await forEach("INSERT INTO _file_loose (since, id) VALUES (?, ?)", instant(clock()));
  let isCertain = true;
  try {
    for (const { id, bytes } of staged) await fileStore.put(id, bytes);
    return await write(staged);
  } catch (error) {
    isCertain = !(error instanceof Uncertain);
    throw error;
  } finally {
    // A note that is left as it was is swept later.
    if (isCertain)
      await Promise.allSettled([forEach("UPDATE _file_loose SET since = ? WHERE id = ?", ERASED_SINCE)]);
  }
}

export function* storeMailFile(now: string, { id, name, type, bytes, store }: StagedFile): Work<string> {
  yield* execute(
    "INSERT INTO _file (id, name, type, size, uploaded_at, attached_at, store) VALUES (?, ?, ?, ?, ?, ?, ?)",
    [id, name, type, BigInt(bytes.length), now, now, store],
  );
  if (store === "s3") yield* execute("DELETE FROM _file_loose WHERE id = ?", [id]);
  else yield* execute("INSERT INTO _file_content (id, bytes) VALUES (?, ?)", [id, bytes]);
  return id;
}
