import type { Completion } from "@codemirror/autocomplete";
import type { Text } from "@codemirror/state";
import { MESSAGE_WORDS } from "../../../common/syntax/keywords.ts";

/** The lines under the `###` that this line belongs to. */
function topicAt(doc: Text, number: number): string[] {
  const isHeading = (at: number): boolean => /^#{1,3} /.test(doc.line(at).text);
  let first = number;
  while (first > 1 && !isHeading(first)) first--;
  let last = number;
  while (last < doc.lines && !isHeading(last + 1)) last++;
  return [...doc.iterLines(first, last + 1)];
}

/** What a call with `Receive: mail` adds to a rule's names, after the names in `path`. `fieldsAlong` begins at its For. */
export function mailWords(
  doc: Text,
  number: number,
  path: readonly string[],
  fieldsAlong: (path: readonly string[]) => Completion[],
): Completion[] {
  const lines = topicAt(doc, number);
  if (!lines.some((line) => /^- Receive: *mail\b/i.test(line))) return [];
  if (path.join(".") === "request") return MESSAGE_WORDS.map((label) => ({ label }));
  const entity = lines.map((line) => /^- For: *(.+)/i.exec(line)?.[1]).find(Boolean);
  if (entity && path[0] === "thread") return fieldsAlong(path.slice(1));
  if (path.length > 0) return [];
  return [{ label: "request", detail: "message" }, ...(entity ? [{ label: "thread", detail: entity }] : [])];
}
