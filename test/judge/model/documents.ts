import type { Value } from "../../../src/common/values/value.ts";
import type { RuleOf } from "../../../src/language/rules/tree.ts";
import type { Data, Handle, Variables } from "./data.ts";

// docs/documents.md, "Keep a copy". A kept document stands as a serial number and its file's name, since each is a new file.

/** `field` is the one that keeps it, of the document's own record. */
export function keptDocument(
  data: Data,
  rule: RuleOf<"document">,
  field: string,
  variables: Variables,
): Value {
  const record = data.evaluate(rule.record, variables) as Handle | null;
  if (!record) return null;
  const pieces = (data.spec.documents.get(rule.document)?.fileName ?? []).map((piece) =>
    piece.kind === "text" ? piece.text : (data.evaluate(piece.rule, { this: record }) ?? ""),
  );
  const serial = Number.parseInt(String(data.get(record.id, field) ?? 0), 10) + 1;
  return `${serial} ${pieces.join("")}.pdf`;
}

export function fileNameOf(kept: string): string {
  return kept.slice(kept.indexOf(" ") + 1);
}
