import { emptyValue, fitFormula } from "../../../common/field-types/values.ts";
import type { Value } from "../../../common/values/value.ts";
import type { Field } from "../../../language/model/model.ts";
import type { LiveRecord } from "./records.ts";
import type { UnitOfWork } from "./unit-of-work.ts";

/** What the field's column is to hold. */
export function columnValue(unitOfWork: UnitOfWork, record: LiveRecord, field: Field): Value {
  const { type, formula } = field;
  if (formula?.stored === false && !unitOfWork.isFrozen(record, field)) return emptyValue(type);
  const value = unitOfWork.valueIn(record, field);
  // A formula may be too large for a while. If it still is at the end, validation says so.
  return formula && "problem" in fitFormula(type, value) ? null : value;
}
