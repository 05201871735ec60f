import { fitValue } from "../../common/field-types/values.ts";
import type { Decimal } from "../../common/values/decimal.ts";
import type { Field } from "./model.ts";

const MAX_BANDS = 20;

/** What is wrong with grouping a field by these lower bounds, as a sentence; null if nothing is. */
export function problemWithBands(
  { label, type, ruleType }: Field,
  bounds: readonly Decimal[],
): string | null {
  if (ruleType.kind !== "number") return `${label} is not a number, so it has no bands.`;
  if (bounds.length > MAX_BANDS) return `There can be ${MAX_BANDS} bands at most.`;
  const unfit = bounds.find(
    (bound) => !bound.fitsPlaces(ruleType.scale) || "problem" in fitValue(type, bound),
  );
  if (unfit) return `${label} cannot hold ${unfit}, so no band can begin there.`;
  const isAscending = bounds.slice(1).every((bound, index) => bound.compare(bounds[index] as Decimal) > 0);
  return isAscending ? null : "Each band must begin above the one before it.";
}
