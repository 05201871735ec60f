import { definitionOf, FIELD_KINDS } from "../../../common/field-types/index.ts";
import type { FieldKind } from "../../../common/protocol/field-type.ts";
import { VIEW_KINDS, VIEWS, type WrittenView } from "../../../common/syntax/keywords.ts";
import { after, cut, type Snippet } from "../../../common/syntax/markdown/snippet.ts";
import type { Screen } from "../../model/model.ts";
import { nameOf } from "../../rules/names.ts";
import type { Draft, EntityDraft } from "../draft.ts";
import { either, quote } from "../report.ts";
import { findField, findWord } from "./resolve.ts";

const LANES = FIELD_KINDS.filter((kind) => definitionOf({ kind }).lanes !== null);
const DAYS = FIELD_KINDS.filter((kind) => definitionOf({ kind }).isDate);

/** A blank is a list. Null, and reported, if the cell is no view. */
export function viewKindOf(draft: Draft, at: Snippet | null): WrittenView | null {
  if (!at) return "list";
  const [word, rest] = cut(at, / /);
  const kind = findWord(draft, word, VIEW_KINDS, "a view");
  if (!kind) return null;
  const { by } = VIEWS[kind];
  const takesField = by !== "none";
  if (rest ? takesField && /^by /i.test(rest.text) : by !== "required") return kind;
  const suggestion = takesField ? `Write "${kind} by" and a field.` : `Write "${kind}" alone.`;
  draft.report.add("bad-value", at, `${quote(at.text)} is not a view.`, suggestion);
  return null;
}

export function readView(
  draft: Draft,
  entity: EntityDraft,
  kind: WrittenView,
  at: Snippet | null,
): Screen["view"] {
  function fieldOfKind(name: Snippet, kinds: readonly FieldKind[]): string {
    const field = findField(draft, entity, name);
    if (field && !kinds.includes(field.type.kind)) {
      draft.report.add(
        "wrong-type",
        name,
        `A ${kind} cannot go by ${field.label}.`,
        `Name a field of the type ${either(kinds)}.`,
      );
    }
    return field?.name ?? "";
  }
  const rest = at && cut(at, / /)[1];
  const by = rest && after(rest, /^by /i);
  switch (kind) {
    case "list":
    case "form":
    case "dashboard":
    case "document":
      return { kind };
    case "board":
      if (by) return { kind, by: fieldOfKind(by, LANES) };
      if (at) checkHasStates(draft, entity, at);
      return { kind, by: "state" };
    case "calendar": {
      if (!by) throw new Error("viewKindOf lets no calendar pass without its field");
      const [from, to] = splitRange(entity, by);
      return { kind, by: fieldOfKind(from, DAYS), to: to && fieldOfKind(to, DAYS) };
    }
  }
}

function checkHasStates(draft: Draft, entity: EntityDraft, at: Snippet): void {
  if (entity.workflow || draft.report.isExcused("state")) return;
  const message = `${entity.label} has no states to give this board its lanes.`;
  draft.report.add("missing", at, message, 'Write "board by" and a field, or give it states in section 4.');
}

/** A label may hold "to" itself, as in "Valid from to Valid to". */
function splitRange(entity: EntityDraft, at: Snippet): [Snippet, Snippet | null] {
  if (entity.fields.has(nameOf(at.text))) return [at, null];
  const splits = [cut(at, / to /i), cut(at, / to (?!to )/i)];
  return splits.find(([from]) => entity.fields.has(nameOf(from.text))) ?? cut(at, / to /i);
}
