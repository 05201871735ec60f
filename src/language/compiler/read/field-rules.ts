import { definitionOf, isLink } from "../../../common/field-types/index.ts";
import type { Snippet } from "../../../common/syntax/markdown/snippet.ts";
import { isKind } from "../../model/fields.ts";
import { literal } from "../../rules/build.ts";
import { nameOf } from "../../rules/names.ts";
import type { Rule } from "../../rules/tree.ts";
import { BOOLEAN, recordType } from "../../rules/types.ts";
import { type Draft, type EntityDraft, type FieldDraft, place } from "../draft.ts";
import type { Row } from "../outline/tables.ts";
import { quote } from "../report.ts";
import { readFrozenWhen } from "./frozen-when.ts";
import { fittedToList } from "./list-formulas.ts";
import { readCondition, readRule } from "./rules.ts";
import { readSequence } from "./sequences.ts";

/** Reads the columns of a field that hold rules. */
export function readFieldRules(draft: Draft, entity: EntityDraft, field: FieldDraft, row: Row): void {
  const kind = `for ${isKind(field, "reference") ? "a reference" : `the type ${field.type.kind}`}`;
  const typeAt = row.get("Type");
  if (typeAt && isKind(field, "sequence")) field.sequence = readSequence(draft, entity, typeAt);

  const { takes } = definitionOf(field.type);
  const formulaAt = takes.formula ? row.get("Formula") : null;
  if (!takes.formula) row.refuse("Formula", kind);
  const rule = readRule(draft, formulaAt, { place: "a formula", entity: entity.name }, field.ruleType);
  const frozenWhen = readFrozenWhen(draft, entity, row);
  field.formula = rule &&
    formulaAt && { rule: place(draft, fittedToList(field, rule), formulaAt), stored: false, frozenWhen };

  if (formulaAt) row.refuse("Default", "for a formula");
  else if (!takes.default) row.refuse("Default", kind);
  else field.default = readDefault(draft, entity, field, row.get("Default"));

  if (formulaAt) row.refuse("Choose from", "for a formula");
  else if (isLink(field.type)) {
    const variables = new Map([["item", recordType(field.type.entity)]]);
    field.chooseFrom = readCondition(draft, row.get("Choose from"), {
      place: "Choose from",
      entity: entity.name,
      variables,
    });
  } else row.refuse("Choose from", kind);

  if (!takes.showWhen) row.refuse("Show when", kind);
  else
    field.showWhen = readCondition(draft, row.get("Show when"), { place: "Show when", entity: entity.name });

  readRequired(draft, entity, field, row);
}

function readRequired(draft: Draft, entity: EntityDraft, field: FieldDraft, row: Row): void {
  const at = row.get("Required");
  if (!at || /^(?:no|false)$/i.test(at.text)) return;
  const always = /^(?:yes|true)$/i.test(at.text);
  const neverEmpty =
    !definitionOf(field.type).takes.required || (isKind(field, "sequence") && !field.sequence?.at);
  if (always && neverEmpty) return;
  if (neverEmpty) row.refuse("Required", `for the type ${field.type.kind}, which is never empty`);
  else if (field.sequence) row.refuse("Required", "for a field that nobody fills in");
  // As a rule, it is checked whichever record changes what the formula reads.
  else if (always) field.required = row.get("Formula") ? literal(true, BOOLEAN) : true;
  else if (/^(?:[xyn✓✔✅*-]|required|optional)$/iu.test(at.text) && !entity.fields.has(at.text)) {
    const suggestion = 'Write "yes" or a rule that says when, or leave the cell blank.';
    draft.report.add(
      "bad-value",
      at,
      `${quote(at.text)} does not say when the field is required.`,
      suggestion,
    );
  } else
    field.required = readCondition(draft, at, { place: "a Required rule", entity: entity.name }) ?? false;
}

function readDefault(draft: Draft, entity: EntityDraft, field: FieldDraft, at: Snippet | null): Rule | null {
  if (!at) return null;
  const isName =
    entity.fields.has(at.text) || draft.constants.has(at.text) || draft.vocabulary.broken.has(at.text);
  const meant = isName ? null : literalFor(field, at.text);
  if (!meant) return readRule(draft, at, { place: "a default", entity: entity.name }, field.ruleType);
  draft.report.add("syntax", at, `A default is a rule, and ${quote(at.text)} is not one.`, `Write ${meant}.`);
  return null;
}

/** The rule for a value that was written as it would be typed into the field. */
function literalFor({ type }: FieldDraft, text: string): string | null {
  const definition = definitionOf(type);
  return definition.holds === "values" ? definition.defaultRule(type, text, nameOf) : null;
}
