import type { Attachment } from "../protocol/records.ts";
import { entityOf } from "../spec/lookup.ts";
import type { Entity, Model } from "../spec/model.ts";
import { execute, firstRow, type Work } from "../storage/database.ts";
import { DAY_MS } from "../values/duration.ts";
import { admit, isSignedOut, mustSignIn, readableRecord } from "./admission.ts";
import type { FileContent } from "./api.ts";
import { Problem } from "./problem.ts";
import { readerSight } from "./read/abilities.ts";
import { rowsFor } from "./transitions.ts";
import type { LiveRecord } from "./workspace/records.ts";
import type { Workspace } from "./workspace/workspace.ts";
import type { Outcome } from "./write/idempotency.ts";

/** An upload that nobody has attached by then is removed. */
export const UNATTACHED_MS = DAY_MS;

function filePaths(model: Model, entity: Entity): string[] {
  return [...entity.fields.values()].flatMap(({ name, type }) => {
    if (type.kind === "parts")
      return filePaths(model, entityOf(model, type.entity)).map((path) => `${name}.${path}`);
    return type.kind === "file" || type.kind === "files" ? name : [];
  });
}

/** Only someone who could attach a file somewhere may store one. */
export function requireUploader(workspace: Workspace): void {
  const { model, access } = workspace;
  for (const entity of model.entities.values()) {
    const permits = [...access.permits(entity, "create"), ...access.permits(entity, "update")];
    const rows = [...(entity.workflow?.actions.values() ?? [])].flatMap((action) => rowsFor(access, action));
    const writes = (path: string): boolean =>
      permits.some(({ fields }) => fields.has(path)) ||
      rows.some(({ asks }) => asks.some(({ field }) => field === path));
    if (filePaths(model, entity).some(writes)) return;
  }
  throw isSignedOut(workspace) ? mustSignIn() : Problem.of("FORBIDDEN", (say) => say.forbidden.attach);
}

export function requireFit(model: Model, { bytes }: FileContent): void {
  const limit = model.limits.maxUploadBytes;
  if (bytes.length > limit)
    throw Problem.of("TOO_LARGE", `A file can be at most ${limit} bytes (MAX_UPLOAD_MB).`);
}

function* removeStaleUploads(now: string): Work<void> {
  const stale = [new Date(Date.parse(now) - UNATTACHED_MS).toISOString()];
  const from = "FROM _file WHERE attached_at IS NULL AND uploaded_at < ?";
  yield* execute(
    `INSERT INTO _file_loose (id, since) SELECT id, uploaded_at ${from} AND store = 's3'`,
    stale,
  );
  yield* execute(`DELETE ${from}`, stale);
}

/** For `s3`, the bytes must be there already. */
export function* storeUpload(
  workspace: Workspace,
  id: string,
  { name, type, bytes }: FileContent,
  store: "database" | "s3",
): Work<Outcome> {
  yield* removeStaleUploads(workspace.now);
  const facts = [id, name, type, BigInt(bytes.length), workspace.me?.id ?? null, workspace.now, store];
  yield* execute(
    "INSERT INTO _file (id, name, type, size, uploader, uploaded_at, store) VALUES (?, ?, ?, ?, ?, ?, ?)",
    facts,
  );
  if (store === "s3") yield* execute("DELETE FROM _file_loose WHERE id = ?", [id]);
  else yield* execute("INSERT INTO _file_content (id, bytes) VALUES (?, ?)", [id, bytes]);
  return { id, version: 1 };
}

/** Whether the file was the actor's to attach. It is nobody's afterwards. */
export function* claimUpload(workspace: Workspace, id: string): Work<boolean> {
  const claim =
    "UPDATE _file SET attached_at = ? WHERE id = ? AND attached_at IS NULL AND (uploader IS NULL OR uploader = ?) RETURNING id";
  return (yield* firstRow(claim, [workspace.now, id, workspace.me?.id ?? null])) !== undefined;
}

export function* attachmentOf(id: string): Work<Attachment> {
  const row = yield* firstRow("SELECT name, type, size FROM _file WHERE id = ?", [id]);
  if (!row) throw noSuchFile();
  return { id, name: row[0] as string, type: row[1] as string, size: Number(row[2]) };
}

/** `bytes` is null for a file that is kept outside the database. */
export function* download(
  workspace: Workspace,
  name: string,
  id: string,
  fileId: string,
): Work<Omit<FileContent, "bytes"> & { bytes: Uint8Array | null }> {
  const record = yield* readableRecord(workspace, admit(workspace, name, "read"), id);
  if (!(yield* workspace.resolve(() => showsFile(workspace, record, fileId)))) throw noSuchFile();
  const sql = "SELECT name, type, store, bytes FROM _file LEFT JOIN _file_content USING (id) WHERE id = ?";
  const row = yield* firstRow(sql, [fileId]);
  if (!row) throw noSuchFile();
  return {
    name: row[0] as string,
    type: row[1] as string,
    bytes: row[2] === "s3" ? null : (row[3] as Uint8Array),
  };
}

/** Whether a field that the actor may read, of the record or its parts, holds the file now. */
function showsFile(workspace: Workspace, record: LiveRecord, fileId: string): boolean {
  const sight = readerSight(workspace);
  return [...record.definition.fields.values()].some(({ name, type: { kind } }) => {
    if ((kind !== "file" && kind !== "files" && kind !== "parts") || !sight.shows(record, name)) return false;
    if (kind !== "parts") return [workspace.field(record, name)].flat().includes(fileId);
    return workspace.partsOf(record, name).some((part) => showsFile(workspace, part, fileId));
  });
}

function noSuchFile(): Problem {
  return Problem.of("NOT_FOUND", (say) => say.file.missing);
}
