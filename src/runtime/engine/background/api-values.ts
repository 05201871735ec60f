import { definitionOf, holdsList } from "../../../common/field-types/index.ts";
import { inputForm } from "../../../common/field-types/values.ts";
import type { Json } from "../../../common/protocol/json.ts";
import { memoized } from "../../../common/values/cache.ts";
import { amountText } from "../../../common/values/currencies.ts";
import type { Decimal } from "../../../common/values/decimal.ts";
import { durationText, monthsText } from "../../../common/values/duration.ts";
import type { ContextValue, JsonValue, RecordValue, Value } from "../../../common/values/value.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Entity, Model } from "../../../language/model/model.ts";
import { writtenAmount } from "../../../language/rules/amounts.ts";
import { bind } from "../../../language/rules/scope.ts";
import type { Type } from "../../../language/rules/types.ts";
import { titleRule } from "../../policy/titles.ts";
import type { Work } from "../../storage/database.ts";
import { attachmentOf } from "../files.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

// Values for a call. It is the specification's own, so nothing is hidden from it.

const titleRules = memoized((model: Model) => memoized((entity: Entity) => titleRule(model, entity)));

export function fullTitleOf(unitOfWork: UnitOfWork, record: RecordValue): string | null {
  const rule = titleRules(unitOfWork.model)(entityOf(unitOfWork.model, record.entity));
  return unitOfWork.evaluate(rule, bind(unitOfWork.scope, "this", record)) as string | null;
}

/** Given the digits of each number that the API writes as text. */
export type NumberWriter = (digits: string) => string;

function withNumbers(json: Json, writeNumber: NumberWriter): Json {
  if (Array.isArray(json)) return json.map((item) => withNumbers(item, writeNumber));
  return typeof json === "string" ? writeNumber(json) : json;
}

/** As the API writes it. The call's own record and parts are written whole, and others as references. */
export function* apiValue(
  unitOfWork: UnitOfWork,
  value: Value,
  type: Type,
  subject: RecordValue | null,
  writeNumber: NumberWriter = String,
): Work<Json> {
  if (value === null) return null;
  switch (type.kind) {
    case "list": {
      const items: Json[] = [];
      for (const item of value as readonly Value[])
        items.push(yield* apiValue(unitOfWork, item, type.item, subject, writeNumber));
      return items;
    }
    case "context": {
      const amount = writtenAmount(value as ContextValue, type, amountText);
      if (amount) return withNumbers(amount.text, writeNumber);
      const members: [string, Json][] = [];
      for (const [key, entry] of type.entries) {
        members.push([
          key,
          yield* apiValue(unitOfWork, (value as ContextValue).get(key) ?? null, entry, subject, writeNumber),
        ]);
      }
      return Object.fromEntries(members);
    }
    case "record": {
      const record = value as RecordValue;
      const whole = record.id === subject?.id || entityOf(unitOfWork.model, record.entity).parent;
      return yield* whole ? wholeRecord(unitOfWork, record, writeNumber) : reference(unitOfWork, record);
    }
    case "file":
      return { ...(yield* attachmentOf(value as string)) };
    case "json":
      return (value as JsonValue).json;
    case "boolean":
      return value as boolean;
    case "null":
    case "date":
    case "date-time":
    case "duration":
    case "months":
    case "number":
    case "text": {
      const text = plainText(value, type);
      if (type.kind !== "number") return text;
      const isInteger = type.scale === 0 && !type.money;
      return isInteger && Number.isSafeInteger(Number(text)) ? Number(text) : writeNumber(text);
    }
  }
}

export function* wholeRecord(
  unitOfWork: UnitOfWork,
  record: RecordValue,
  writeNumber: NumberWriter = String,
): Work<Json> {
  const members: [string, Json][] = [];
  const currencies: Record<string, string | null> = {};
  for (const { name, type, ruleType } of entityOf(unitOfWork.model, record.entity).fields.values()) {
    if (type.kind === "referrers") continue;
    const value = yield* unitOfWork.resolve(() => unitOfWork.field(record, name));
    const written = (json: Json): Json =>
      ruleType.kind === "number" ? withNumbers(json, writeNumber) : json;
    if (type.kind === "money in") {
      const currency = yield* unitOfWork.resolve(() => valueAlong(unitOfWork, record, type.path));
      currencies[name] = currency as string | null;
      members.push([name, written(inputForm({ ...type, currency: currencies[name] }, value))]);
    } else if (definitionOf(type).holds === "values") members.push([name, written(inputForm(type, value))]);
    else if (type.kind === "parts" || !("entity" in type)) {
      members.push([name, yield* apiValue(unitOfWork, value, ruleType, null, writeNumber)]);
    } else {
      const targets: Json[] = [];
      for (const target of [value ?? []].flat())
        targets.push(yield* reference(unitOfWork, target as RecordValue));
      members.push([name, holdsList(type) ? targets : (targets[0] ?? null)]);
    }
  }
  if (Object.keys(currencies).length > 0) members.push(["_currencies", currencies]);
  return Object.fromEntries(members);
}

function valueAlong(unitOfWork: UnitOfWork, record: RecordValue, path: readonly string[]): Value {
  return path.reduce<Value>(
    (holder, name) => holder && unitOfWork.field(holder as RecordValue, name),
    record,
  );
}

function reference(unitOfWork: UnitOfWork, record: RecordValue): Work<Json> {
  return unitOfWork.resolve(() => ({ id: record.id, title: fullTitleOf(unitOfWork, record) }));
}

/** For a program to read, in a URL or a header: whatever the locale, and a record as its id. */
export function plainText(value: Value, type: Type): string {
  if (value === null) return "";
  switch (type.kind) {
    case "number":
      return (value as Decimal).toFixed(type.scale);
    case "duration":
      return durationText(value as number);
    case "months":
      return monthsText(value as number);
    case "record":
      return (value as RecordValue).id;
    case "list":
      return (value as readonly Value[]).map((item) => plainText(item, type.item)).join(",");
    case "context": {
      const amount = writtenAmount(value as ContextValue, type, amountText);
      if (amount) return [amount.text].flat().join(",");
      return [...type.entries]
        .map(([key, entry]) => `${key}=${plainText((value as ContextValue).get(key) ?? null, entry)}`)
        .join(",");
    }
    case "null":
    case "boolean":
    case "date":
    case "date-time":
    case "file":
    case "json":
    case "text":
      return String(value);
  }
}
