import { maxDigits, placesOf } from "../../../common/field-types/index.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { Decimal, powerOfTen } from "../../../common/values/decimal.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import { isStandIn } from "../../../language/rules/stand-ins.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { freeVariables } from "../../../language/rules/walk.ts";
import type { Term } from "../dialect.ts";
import { hasColumn } from "../schema/tables.ts";
import { type Frame, Untranslatable } from "./frame.ts";
import { mentionsTableList } from "./unbounded.ts";

export function dependsOnRows(frame: Frame, rule: Rule): boolean {
  for (const name of freeVariables(rule)) if (frame.rows.has(name)) return true;
  return false;
}

/** The rule as a parameter, if the evaluator should work it out; null if the database should. */
export function asParameter(frame: Frame, rule: Rule): Term | null {
  const needed = onlyEvaluated(rule);
  if (dependsOnRows(frame, rule)) {
    if (needed && rule.kind !== "variable") throw new Untranslatable();
    return null;
  }
  if (!needed && (!frame.fold || mentionsTableList(frame.model, rule))) return null;
  const { kind } = rule.type.kind === "list" ? rule.type.item : rule.type;
  if (kind === "json" || kind === "context") throw new Untranslatable();
  return frame.dialect.parameter(rule.type, frame.evaluator(rule), boundOf(frame, rule));
}

export function columnBound(type: FieldType): Decimal | undefined {
  const digits = maxDigits(type);
  return digits === null ? undefined : new Decimal(powerOfTen(digits), placesOf(type));
}

function onlyEvaluated(rule: Rule): boolean {
  switch (rule.kind) {
    case "literal":
    case "variable":
    case "env":
    case "context":
    case "json-get":
    case "json-as":
      return true;
    case "apply":
      return rule.operation === "now" || rule.operation === "today";
    case "document":
    case "field":
    case "all":
    case "about":
    case "readable":
    case "list":
    case "filter":
    case "map":
    case "some":
    case "every":
    case "index":
    case "aggregate":
    case "equal":
    case "member":
    case "compare":
    case "and":
    case "or":
    case "not":
    case "if":
    case "sort":
    case "reverse":
    case "distinct":
    case "concatenate":
    case "range":
    case "ancestors":
    case "item-at":
      return false;
  }
}

function boundOf(frame: Frame, rule: Rule): Decimal | undefined {
  if (isStandIn(rule)) return boundOf(frame, rule.standsFor);
  if (rule.kind === "field") {
    const field = fieldOf(entityOf(frame.model, rule.entity), rule.field);
    return hasColumn(field) ? columnBound(field.type) : undefined;
  }
  if (rule.kind === "apply" && rule.operation === "negate" && rule.items[0]) {
    return boundOf(frame, rule.items[0]);
  }
  if (rule.kind !== "literal") return undefined;
  return [rule.value]
    .flat()
    .map((value) => (value instanceof Decimal ? value.abs() : Decimal.ZERO))
    .reduce((largest, value) => (value.compare(largest) > 0 ? value : largest), Decimal.ZERO);
}
