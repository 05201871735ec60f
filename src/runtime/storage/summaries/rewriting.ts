import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { TRUE } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { freeVariables, mapChildren } from "../../../language/rules/walk.ts";
import type { Aggregation, Dimension } from "../queries/aggregation.ts";
import { columnOf, columnsIn, hasFewValues } from "./columns.ts";
import { inlined, type Restated, restated, signatureOf, unmasked } from "./conditions.ts";

/** An aggregation in the terms in which summaries are designed and chosen. */
export interface Question extends Restated {
  readonly model: Model;
  readonly entity: Entity;
  readonly keys: readonly Dimension[];
  /** The record's own column, and when the reader sees it. Null for a count. */
  readonly measure: { readonly field: Field; readonly shown: Rule } | null;
}

/** A question as rules about a row of a summary. */
export interface Rewritten {
  readonly where: Rule;
  readonly keys: readonly Dimension[];
  readonly shown: Rule;
  /** One for each of the question's grants; null for one that the summary's keys cannot decide. */
  readonly grants: readonly (Rule | null)[];
}

/** Gives the rule that reads this dimension from a summary's row, or null if the summary lacks it. */
export type KeyReader = (dimension: Dimension) => Rule | null;

const KEY_TYPES: readonly Rule["type"]["kind"][] = ["boolean", "text", "date", "record"];

export function dimensionName({ rule, period }: Dimension): string {
  return `${signatureOf(rule)} ${period}`;
}

/** Null if no summary could answer it. A least or greatest value cannot be kept up by adding and subtracting. */
export function questionOf({ selection, measure, measured, keys }: Aggregation): Question | null {
  const { entity, access, words } = selection;
  const { model } = access;
  if (words > 0 || measure.aggregate === "min" || measure.aggregate === "max") return null;
  const { value, shown } = measured
    ? unmasked(inlined(model, entity, measured))
    : { value: null, shown: TRUE };
  const column = value && columnOf(model, entity, value);
  if (value && (!column || column.via)) return null;
  return {
    ...restated(selection),
    model,
    entity,
    keys: keys.map(({ rule, period }) => ({ rule: inlined(model, entity, rule), period })),
    measure: column && { field: column.field, shown },
  };
}

/** Null if the summary lacks a key that it needs, or can decide none of the grants. */
export function rewritten(question: Question, read: KeyReader): Rewritten | null {
  const { model, entity } = question;
  const rewrite = (rule: Rule): Rule | null => onKeys(model, entity, rule, read);
  const where = rewrite(question.where);
  const shown = rewrite(question.measure?.shown ?? TRUE);
  const keys = question.keys.flatMap((key): Dimension | Dimension[] => {
    // A day is kept as a date, which a range of dates can be asked of too.
    const ready = key.period && key.period !== "day" && isKey(model, entity, key.rule) ? read(key) : null;
    const rule = ready ?? rewrite(key.rule);
    return rule ? { rule, period: ready ? null : key.period } : [];
  });
  const grants = question.grants.map(rewrite);
  if (!where || !shown || keys.length < question.keys.length || !grants.some(Boolean)) return null;
  return { where, shown, keys, grants };
}

/** The rule with all that it reads of `this` read from keys; null if something is left. */
export function onKeys(model: Model, entity: Entity, rule: Rule, read: KeyReader): Rule | null {
  let isWhole = true;
  function replace(node: Rule): Rule {
    if (!freeVariables(node).has("this")) return node;
    const key = isKey(model, entity, node) ? read({ rule: node, period: null }) : null;
    if (key) return key;
    if (node.kind === "variable") isWhole = false;
    return node.kind === "about" ? { ...node, record: replace(node.record) } : mapChildren(node, replace);
  }
  const replaced = replace(rule);
  return isWhole ? replaced : null;
}

/**
 * Whether a summary could be keyed by it: a column but for a number or an instant, the day of an instant, or a
 * comparison such as `total > 500`, which has three values however many its columns have.
 */
function isKey(model: Model, entity: Entity, rule: Rule): boolean {
  if (columnOf(model, entity, rule)) return KEY_TYPES.includes(rule.type.kind);
  const isDay = rule.kind === "apply" && rule.operation === "dateOfInstant";
  if (!isDay && rule.kind !== "equal" && rule.kind !== "member" && rule.kind !== "compare") return false;
  return columnsIn(model, entity, rule)?.some(({ field }) => !hasFewValues(field)) ?? false;
}
