import { placesOf, valueTypeOf } from "../../../common/field-types/index.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { amountText } from "../../../common/values/currencies.ts";
import type { Decimal } from "../../../common/values/decimal.ts";
import { isoHours } from "../../../common/values/hours.ts";
import type { Value } from "../../../common/values/value.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import { GAP } from "../../storage/queries/deferred.ts";
import { STEPS } from "../unit-of-work/budget.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

interface Gap {
  readonly record: LiveRecord;
  readonly field: string;
  readonly currency: string | null;
}

/** Works out the formulas that a statement has left out of records' JSON. It leaves a gap only where the reader may see the value. */
export function* withGapsFilled(unitOfWork: UnitOfWork, texts: readonly string[]): Work<string[]> {
  // Text and gaps take turns.
  const split = texts.map((text) => text.split(GAP));
  const gaps: (Gap & { readonly pieces: string[]; readonly at: number })[] = [];
  for (const pieces of split) {
    for (let at = 1; at < pieces.length; at += 2) {
      const [entity = "", field = "", id = "", ...currency] = (pieces[at] as string).split(" ");
      gaps.push({
        record: unitOfWork.record(entity, id),
        field,
        currency: JSON.parse(currency.join(" ")),
        pieces,
        at,
      });
      if (unitOfWork.budget.spend(STEPS.row)) yield* checkpoint();
    }
  }
  yield* unitOfWork.preload(gaps.map(({ record }) => record));
  for (const { record, field, currency, pieces, at } of gaps) {
    const value = yield* unitOfWork.resolve(() => unitOfWork.field(record, field));
    pieces[at] = jsonOf(fieldOf(record.definition, field).type, value, currency);
  }
  return split.map((pieces) => pieces.join(""));
}

/** The counterpart of `Dialect.json` and `amountJson`. */
function jsonOf(type: FieldType, value: Value, currency: string | null): string {
  if (value === null) return "null";
  if (type.kind === "money in") return `"${amountText(value as Decimal, currency)}"`;
  switch (valueTypeOf(type).api.json) {
    case "string":
    case "instant":
    case "boolean":
      return JSON.stringify(value);
    case "hours":
      return `"${isoHours(value as number)}"`;
    case "number":
      return (value as Decimal).toFixed(placesOf(type));
    case "fixed-point":
      return `"${(value as Decimal).toFixed(placesOf(type))}"`;
  }
}
