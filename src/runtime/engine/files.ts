import { holdsFiles } from "../../common/field-types/index.ts";
import type { Attachment } from "../../common/protocol/records.ts";
import { DAY_MS } from "../../common/values/duration.ts";
import { entityOf } from "../../language/model/lookup.ts";
import type { Entity, Model } from "../../language/model/model.ts";
import { checkpoint, execute, firstRow, type Work } from "../storage/database.ts";
import type { Dialect } from "../storage/dialect.ts";
import { LARGE_BYTES } from "../storage/large-bytes.ts";
import type { FileContent } from "./api.ts";
import { Problem } from "./problem.ts";
import { readerVisibility } from "./read/permissions.ts";
import { isSignedOut, mustSignIn, readableRecord, requireEntity } from "./request-checks.ts";
import { allRowsFor } from "./transitions.ts";
import type { LiveRecord } from "./unit-of-work/records.ts";
import type { UnitOfWork } from "./unit-of-work/unit-of-work.ts";
import type { Outcome } from "./write/idempotency.ts";

/** An upload that nobody has attached by then is removed. */
export const UNATTACHED_MS = DAY_MS;

function filePaths(model: Model, entity: Entity): string[] {
  return [...entity.fields.values()].flatMap(({ name, type }) => {
    if (type.kind === "parts")
      return filePaths(model, entityOf(model, type.entity)).map((path) => `${name}.${path}`);
    return holdsFiles(type) ? name : [];
  });
}

/** Only someone who could attach a file somewhere may store one. */
export function requireUploader(unitOfWork: UnitOfWork): void {
  const { model, access } = unitOfWork;
  const { link } = unitOfWork.actor;
  for (const entity of link ? [entityOf(model, link.entity)] : model.entities.values()) {
    const permits = [...access.permits(entity, "create"), ...access.permits(entity, "update")];
    const rows = allRowsFor(access, entity);
    const writes = (path: string): boolean =>
      permits.some(({ fields }) => fields.has(path)) ||
      rows.some(({ asks }) => asks.some(({ field }) => field === path));
    if (filePaths(model, entity).some(writes)) return;
  }
  throw isSignedOut(unitOfWork) ? mustSignIn() : Problem.of("FORBIDDEN", (t) => t.forbidden.attach);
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
  unitOfWork: UnitOfWork,
  id: string,
  { name, type, bytes }: FileContent,
  store: "database" | "s3",
): Work<Outcome> {
  yield* removeStaleUploads(unitOfWork.now);
  const facts = [id, name, type, BigInt(bytes.length), unitOfWork.me?.id ?? null, unitOfWork.now, store];
  yield* execute(
    "INSERT INTO _file (id, name, type, size, uploader, uploaded_at, store) VALUES (?, ?, ?, ?, ?, ?, ?)",
    facts,
  );
  if (store === "s3") yield* execute("DELETE FROM _file_loose WHERE id = ?", [id]);
  else yield* execute("INSERT INTO _file_content (id, bytes) VALUES (?, ?)", [id, bytes]);
  return { id, version: 1 };
}

/** Whether the file was the actor's to attach. It is nobody's afterwards. */
export function* claimUpload(unitOfWork: UnitOfWork, id: string): Work<boolean> {
  const claim =
    "UPDATE _file SET attached_at = ? WHERE id = ? AND attached_at IS NULL AND (uploader IS NULL OR uploader = ?) RETURNING id";
  return (yield* firstRow(claim, [unitOfWork.now, id, unitOfWork.me?.id ?? null])) !== undefined;
}

export function* attachmentOf(id: string): Work<Attachment> {
  const row = yield* firstRow("SELECT name, type, size FROM _file WHERE id = ?", [id]);
  if (!row) throw noSuchFile();
  return { id, name: row[0] as string, type: row[1] as string, size: Number(row[2]) };
}

/** `bytes` is null for a file that is kept outside the database. */
export type StoredFile = Omit<FileContent, "bytes"> & { bytes: Uint8Array | null };

/** Throws unless the actor may download this file of the record. */
export function* requireFile(unitOfWork: UnitOfWork, name: string, id: string, fileId: string): Work<void> {
  const record = yield* readableRecord(unitOfWork, requireEntity(unitOfWork, name, "read"), id);
  if (!(yield* unitOfWork.resolve(() => showsFile(unitOfWork, record, fileId)))) throw noSuchFile();
}

export function* storedFile({ selectFileContent: sql }: Dialect, fileId: string): Work<StoredFile> {
  const row = yield* firstRow("SELECT name, type, store, size FROM _file WHERE id = ?", [fileId]);
  if (!row) throw noSuchFile();
  const [name, type, store, size] = row as [string, string, string, bigint];
  if (store === "s3") return { name, type, bytes: null };
  const pieces = (yield { sql, parameters: [fileId], large: size > LARGE_BYTES }) as [Uint8Array, bigint][];
  if (pieces.length <= 1) return { name, type, bytes: pieces[0]?.[0] ?? null };
  const bytes = Buffer.alloc(pieces.reduce((sum, [piece]) => sum + piece.length, 0));
  for (const [piece, offset] of pieces) {
    bytes.set(piece, Number(offset));
    yield* checkpoint();
  }
  return { name, type, bytes };
}

/** Whether a field that the actor may read, of the record or its parts, holds the file now. */
function showsFile(unitOfWork: UnitOfWork, record: LiveRecord, fileId: string): boolean {
  const visibility = readerVisibility(unitOfWork);
  return [...record.definition.fields.values()].some(({ name, type }) => {
    if ((!holdsFiles(type) && type.kind !== "parts") || !visibility.shows(record, name)) return false;
    if (holdsFiles(type)) return [unitOfWork.field(record, name)].flat().includes(fileId);
    return unitOfWork.partsOf(record, name).some((part) => showsFile(unitOfWork, part, fileId));
  });
}

export function noSuchFile(): Problem {
  return Problem.of("NOT_FOUND", (t) => t.file.missing);
}
