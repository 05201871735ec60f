import { holdsFiles, isWayBack } from "../../../common/field-types/index.ts";
import { listItems } from "../../../common/syntax/markdown/inline.ts";
import { after, join, type Snippet, slice, trim } from "../../../common/syntax/markdown/snippet.ts";
import type { MailBody, TableOf } from "../../model/documents.ts";
import type { Template, TemplatePiece } from "../../rules/tree.ts";
import type { Draft } from "../draft.ts";
import { quote } from "../report.ts";
import { findPath } from "./resolve.ts";
import { type RuleLocation, readRule, readTemplate } from "./rules.ts";

const OPENING = /^\{ *table +of +/i;
const ANYWHERE = /(?<!\{)(?:\{\{)*\{ *table +of /i;
const FORM = 'Write "{table of lines: What, Amount}", with a blank line above and below.';

const MAX_COLUMNS = 20;

/** A body's lines, cut at each paragraph that is a table. Null stands for a table with a mistake, which is reported. */
export function splitAtTables(
  draft: Draft,
  lines: readonly Snippet[],
  location: RuleLocation,
): (Snippet | TableOf | null)[] {
  const parts: (Snippet | TableOf | null)[] = [];
  let text: Snippet[] = [];
  function endText(): void {
    if (text.length > 0) parts.push(join(text, "\n"));
    text = [];
  }
  for (let index = 0; index < lines.length; ) {
    let end = index + 1;
    while (lines[index]?.text && lines[end]?.text) end++;
    const paragraph = lines.slice(index, end);
    const whole = join(paragraph.map(trim), " ");
    if (ANYWHERE.test(whole.text)) {
      endText();
      parts.push(readTableOf(draft, whole, location));
    } else text.push(...paragraph);
    index = end;
  }
  endText();
  return parts;
}

function readTableOf(draft: Draft, at: Snippet, location: RuleLocation): TableOf | null {
  const inside = /^[^}]*\}$/.test(at.text) ? after(slice(at, 0, at.text.length - 1), OPENING) : null;
  const colon = inside?.text.lastIndexOf(":") ?? -1;
  const shows = inside && colon > 0 ? listItems(trim(slice(inside, colon + 1))) : [];
  if (!inside || shows.length === 0) {
    const message = inside ? "This table names no columns." : "A table must be alone in its paragraph.";
    draft.report.add("syntax", at, message, FORM);
    return null;
  }
  if (shows.length > MAX_COLUMNS) {
    draft.report.add("too-complex", at, `A table has at most ${MAX_COLUMNS} columns.`, "Leave some out.");
    return null;
  }
  const listAt = trim(slice(inside, 0, colon));
  const list = readRule(draft, listAt, location);
  if (!list) return null;
  const item = list.type.kind === "list" ? list.type.item : null;
  const entity = item?.kind === "record" && draft.entities.get(item.entity);
  if (!entity) {
    const message = `${quote(listAt.text)} is not a list of records.`;
    draft.report.add("wrong-type", listAt, message, "Name line items, or another list of records.");
    return null;
  }
  const columns = shows.flatMap((show): TableOf["columns"] => {
    const path = findPath(draft, entity, show, "references");
    if (!path) return [];
    const { label, type, ruleType } = path.field;
    if (isWayBack(type) || holdsFiles(type)) {
      const suggestion = `Show a formula such as count(${path.field.name}), or leave it out.`;
      draft.report.add("wrong-type", show, `${label} does not fit a column.`, suggestion);
      return [];
    }
    const text = `{this.${path.names.join(".")}}`;
    const cell = readTemplate(draft, { ...show, text }, { ...location, entity: entity.name });
    const isAmount = ruleType.kind === "number" || ruleType.kind === "duration";
    return cell ? [{ label, align: isAmount ? "right" : "left", cell }] : [];
  });
  return columns.length === shows.length ? { kind: "table of", list, columns } : null;
}

export function readMailBody(
  draft: Draft,
  lines: readonly Snippet[],
  location: RuleLocation,
  readText: (draft: Draft, text: Snippet, location: RuleLocation) => Template | null = readTemplate,
): MailBody | null {
  const parts = splitAtTables(draft, lines, location).map((part) =>
    part && "text" in part ? readText(draft, part, location) : part && [part],
  );
  if (parts.includes(null)) return null;
  // The line end between a table and the blank line beside it was lost in the split.
  const lineEnd: TemplatePiece = { kind: "text", text: "\n" };
  return parts.flatMap((part, index): MailBody => [...(index > 0 ? [lineEnd] : []), ...(part ?? [])]);
}
