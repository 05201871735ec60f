import { holdsFreeText } from "../../common/field-types/values.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import type { Rule } from "../rules/tree.ts";
import { entityOf, fieldOf } from "./lookup.ts";
import type { Model } from "./model.ts";

/**
 * Whether a Default or an effect only copies a stored text to a field that holds the same kind. That is stored as it
 * is, so that a copy equals its source even if that was stored untidied, by format version 1.
 */
export function isTextCopy(model: Model, target: FieldType, rule: Rule): boolean {
  if (rule.kind !== "field" || rule.type.kind !== "text" || !holdsFreeText(target)) return false;
  const { type, formula, system } = fieldOf(entityOf(model, rule.entity), rule.field);
  const takesAnyText = target.kind === "text" || target.kind === "long text";
  if (formula) return takesAnyText && isTextCopy(model, target, formula.rule);
  if (!takesAnyText) return type.kind === target.kind && !system;
  return target.kind === "long text" || type.kind !== "long text";
}
