import type { Attachment } from "../../../common/protocol/records.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { execute, rows, type Work } from "../../storage/database.ts";
import { keepDocument } from "../documents/kept.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

// A mail's files are rows of `_call_file`, which keep them while it may still be sent or read, whatever becomes of its record.

/** The ids of the files that an `Attach` gives, each once. Its documents are stored as they are now. */
export function* attachedFiles(unitOfWork: UnitOfWork, rules: readonly Rule[], scope: Scope): Work<string[]> {
  const files = new Set<string>();
  for (const rule of rules) {
    const value = yield* rule.kind === "document"
      ? keepDocument(unitOfWork, rule, scope)
      : unitOfWork.resolve(() => unitOfWork.evaluate(rule, scope));
    for (const file of [value].flat()) if (typeof file === "string") files.add(file);
  }
  return [...files];
}

export function* attachToCall(call: string, files: readonly string[]): Work<void> {
  for (const [position, file] of files.entries())
    yield* execute("INSERT INTO _call_file VALUES (?, ?, ?)", [call, BigInt(position), file]);
}

export function* attachmentsOfCall(call: string): Work<Attachment[]> {
  const select = `SELECT id, name, type, size FROM _call_file JOIN _file ON id = file WHERE call_id = ? ORDER BY ordinal`;
  const found = (yield* rows(select, [call])) as [string, string, string, bigint][];
  return found.map(([id, name, type, size]) => ({ id, name, type, size: Number(size) }));
}
