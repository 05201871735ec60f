import { normalizationOf } from "../../../common/field-types/values.ts";
import { isKind, whyFixed } from "../../model/fields.ts";
import type { Type } from "../../rules/types.ts";
import type { EntityWords, FieldWords } from "../../rules/vocabulary.ts";
import type { Draft, FieldDraft } from "../draft.ts";

/** Hands the declared entities to the rule checker. */
export function deriveVocabulary(draft: Draft): void {
  const entities = new Map<string, EntityWords>();
  for (const { name, label, fields, workflow } of draft.entities.values()) {
    entities.set(name, {
      label,
      fields: new Map([...fields.values()].map((field) => [field.name, wordsOf(draft, field)])),
      actions: new Set(workflow?.actions.keys()),
    });
  }
  draft.vocabulary.entities = entities;
}

function wordsOf(draft: Draft, field: FieldDraft): FieldWords {
  const isFormula = Boolean(draft.fieldRows.get(field)?.get("Formula"));
  const fixed = isKind(field, "parts")
    ? "it holds line items, which create adds"
    : whyFixed(field, isFormula);
  const ruleType: Type = isKind(field, "email") ? { kind: "text", email: true } : field.ruleType;
  const normalization = field.system || isFormula ? "none" : normalizationOf(field.type);
  const trims = normalization === "trim" || normalization === "trim and lower case";
  return { ruleType, fixed, givenAtCreation: isKind(field, "part of"), trims };
}
