import type { Reading } from "../../../common/field-types/definition.ts";
import { holdsFiles, holdsList } from "../../../common/field-types/index.ts";
import { fitValue, holdsFreeText, readInput } from "../../../common/field-types/values.ts";
import type { Json } from "../../../common/protocol/json.ts";
import { asDecimal } from "../../../common/values/decimal.ts";
import type { JsonValue, RecordValue, Value } from "../../../common/values/value.ts";
import { isTextCopy } from "../../../language/model/copies.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Field } from "../../../language/model/model.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Rule, RuleOf } from "../../../language/rules/tree.ts";
import type { Work } from "../../storage/database.ts";
import { keepDocument } from "../documents/kept.ts";
import { isId } from "../unit-of-work/ids.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import type { Cause, Transaction } from "./transaction.ts";

/** What a default or an effect gives, as the field would hold it. */
export function valueFor(transaction: Transaction, field: Field, rule: Rule, scope: Scope): Work<Reading> {
  if (rule.kind === "document") return documentFor(transaction, rule, scope);
  return transaction.resolve(() => {
    const json = rule.type.kind === "json" && (transaction.evaluate(rule, scope) as JsonValue | null);
    const reading = json
      ? jsonAs(transaction, field, json.json)
      : fittedValue(transaction, field, rule, scope);
    if (!("entity" in field.type) || "problem" in reading) return reading;
    const { entity } = field.type;
    const targets = [reading.value ?? []].flat() as RecordValue[];
    return targets.every((target) => transaction.exists(transaction.live(target)))
      ? reading
      : { problem: (t) => t.field.existing(entityOf(transaction.model, entity).label) };
  });
}

/** For a rule that gives no JSON. It may have to load records. */
export function fittedValue(unitOfWork: UnitOfWork, field: Field, rule: Rule, scope: Scope): Reading {
  if (rule.kind === "if" && rule.type.kind === "text" && holdsFreeText(field.type)) {
    const branch = unitOfWork.evaluate(rule.condition, scope) === true ? rule.yes : rule.no;
    return fittedValue(unitOfWork, field, branch, scope);
  }
  const value = unitOfWork.evaluate(rule, scope);
  return isTextCopy(unitOfWork.model, field.type, rule) ? { value } : fitValue(field.type, value);
}

function* documentFor(transaction: Transaction, rule: RuleOf<"document">, scope: Scope): Work<Reading> {
  const value = yield* keepDocument(transaction, rule, scope);
  if (value !== null) transaction.keptDocuments.push(value);
  return { value };
}

export function* store(
  transaction: Transaction,
  record: LiveRecord,
  field: Field,
  reading: Reading,
  cause: Cause,
): Work<void> {
  if ("value" in reading) yield* transaction.set(record, field, reading.value, cause);
  else transaction.refuse(record, field, reading.problem);
}

function jsonAs(transaction: Transaction, { type, ruleType }: Field, json: Json): Reading {
  if (holdsFiles(type)) return { problem: "cannot be taken from JSON" };
  if ("entity" in type) {
    const ids = holdsList(type) && Array.isArray(json) ? json : [json];
    if (!ids.every(isId)) return { problem: "must be given by id" };
    const targets: Value[] = ids.map((id) => transaction.record(type.entity, id));
    return fitValue(type, holdsList(type) ? targets : (targets[0] ?? null));
  }
  if (ruleType.kind === "number") {
    const number = asDecimal(json);
    return number ? fitValue(type, number) : readInput(type, json);
  }
  const printable = typeof json === "number" || (typeof json === "boolean" && ruleType.kind !== "boolean");
  return readInput(type, printable ? String(json) : json);
}
