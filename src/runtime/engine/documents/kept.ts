import { randomUUID } from "node:crypto";
import type { RecordValue } from "../../../common/values/value.ts";
import type { Document } from "../../../language/model/documents.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { RuleOf } from "../../../language/rules/tree.ts";
import { execute, firstRow, type Work } from "../../storage/database.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { type DocumentContent, TemplateFiller } from "./content.ts";
import { fullReader } from "./readers.ts";

// A write does not wait for a PDF. It stores an empty file, and the document's content in `_document`, which works as an
// outbox: the PDF is made after the commit, or when it is first needed, and takes the content's place.

export const PDF_TYPE = "application/pdf";

export function fullContent(
  unitOfWork: UnitOfWork,
  document: Document,
  record: RecordValue,
): Work<DocumentContent> {
  return new TemplateFiller(unitOfWork, fullReader(unitOfWork)).document(document, record);
}

/** Stores the document as it is now, and gives its file's id; null if there is no record. */
export function* keepDocument(
  unitOfWork: UnitOfWork,
  rule: RuleOf<"document">,
  scope: Scope,
): Work<string | null> {
  const record = yield* unitOfWork.resolve(
    () => unitOfWork.evaluate(rule.record, scope) as RecordValue | null,
  );
  if (!record) return null;
  const document = unitOfWork.model.documents.get(rule.document) as Document;
  const content = yield* fullContent(unitOfWork, document, record);
  const id = randomUUID();
  const { now } = unitOfWork;
  yield* execute(
    "INSERT INTO _file (id, name, type, size, uploaded_at, attached_at) VALUES (?, ?, ?, 0, ?, ?)",
    [id, content.name, PDF_TYPE, now, now],
  );
  yield* execute("INSERT INTO _file_content (id, bytes) VALUES (?, ?)", [id, Buffer.alloc(0)]);
  yield* execute("INSERT INTO _document (id, content) VALUES (?, ?)", [id, JSON.stringify(content)]);
  return id;
}

/** Null if the file has its bytes. */
export function* waitingContent(id: string): Work<DocumentContent | null> {
  const row = yield* firstRow("SELECT content FROM _document WHERE id = ?", [id]);
  return row ? (JSON.parse(row[0] as string) as DocumentContent) : null;
}

/** Does nothing if another request or node was quicker, or the file has been erased meanwhile. */
export function* storePdf(id: string, bytes: Uint8Array, store: "database" | "moving"): Work<void> {
  if (!(yield* firstRow("DELETE FROM _document WHERE id = ? RETURNING 1", [id]))) return;
  // A restore may have moved the empty file to S3.
  yield* execute("UPDATE _file SET size = ?, store = ? WHERE id = ?", [BigInt(bytes.length), store, id]);
  yield* execute(
    "INSERT INTO _file_content (id, bytes) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET bytes = excluded.bytes",
    [id, bytes],
  );
}

export function noteFailure(id: string, failure: string): Work<void> {
  return execute("UPDATE _document SET failure = ? WHERE id = ?", [failure, id]);
}
