import { BUILT_IN_STATUS, UNCONFIRMED } from "../../../common/protocol/problems.ts";
import { insideQuotes, listItems } from "../../../common/syntax/markdown/inline.ts";
import type { Refusal } from "../../model/model.ts";
import { nameOf } from "../../rules/names.ts";
import type { Draft, EntityDraft } from "../draft.ts";
import type { Row } from "../outline/tables.ts";
import { quote } from "../report.ts";
import type { Catalogue } from "./errors.ts";
import { findAction, findEntity, findField } from "./resolve.ts";
import { readCondition } from "./rules.ts";

const OPERATIONS = ["create", "update"];

export function readValidation(draft: Draft, row: Row, catalogue: Catalogue): void {
  const entity = findEntity(draft, row.need("Entity", "Name the entity that the rule is about."));
  const at = row.need("Rule", "Write what must be true.");
  if (!entity) return;
  const rule = readCondition(draft, at, { place: "a validation", entity: entity.name });
  const on = listItems(row.get("On")).flatMap((item) => {
    const name = nameOf(item.text);
    return OPERATIONS.includes(name)
      ? name
      : (findAction(draft, wholeOf(draft, entity), item, OPERATIONS) ?? []);
  });
  const fieldAt = row.get("Field");
  const field = fieldAt && findField(draft, entity, fieldAt);
  const refusal = catalogue.refusal(row.get("Error"), entity, "INVALID");
  const isWarning = isWarningRow(draft, row);
  if (isWarning) checkWarningCode(draft, row);
  if (!at || !rule) return;
  (isWarning ? entity.warnings : entity.validations).push({
    line: draft.report.lineOf(at),
    rule,
    on: [...new Set(on)],
    field: field?.name ?? null,
    refusal: refusal ?? unworded(at.text),
  });
}

function isWarningRow({ report }: Draft, row: Row): boolean {
  const level = row.get("Level");
  if (!level) return false;
  if (nameOf(level.text) === "warn") return true;
  const suggestion = 'Write "warn" for a warning, or leave it blank for an error.';
  report.add("unknown-value", level, `${quote(level.text)} is not a Level.`, suggestion);
  return false;
}

/** A caller confirms a warning by its code, so it needs one of its own. */
function checkWarningCode({ report }: Draft, row: Row): void {
  const suggestion = "Give it a code of your own, such as OVER_BUDGET, and put the message into section 8.";
  const at = row.need("Error", suggestion);
  if (at && (insideQuotes(at) || at.text === UNCONFIRMED || Object.hasOwn(BUILT_IN_STATUS, at.text)))
    report.add(
      "bad-value",
      at,
      "A warning is confirmed by its code, so it needs one from section 8.",
      suggestion,
    );
}

/** A part has no actions of its own, and is checked at those of the record that holds it. */
function wholeOf(draft: Draft, entity: EntityDraft): EntityDraft {
  // A set, because parts that hold each other are reported but still here.
  const chain = new Set([entity]);
  for (const { parent } of chain) {
    const holder = parent && draft.entities.get(parent.entity);
    if (holder) chain.add(holder);
  }
  return [...chain].at(-1) ?? entity;
}

function unworded(rule: string): Refusal {
  return { code: "INVALID", status: 422, message: [{ kind: "text", text: `This must be true: ${rule}` }] };
}
