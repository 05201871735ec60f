import { Decimal } from "../../common/values/decimal.ts";
import { spanOf } from "../../common/values/duration.ts";
import type { Value } from "../../common/values/value.ts";
import { compareValues } from "./compare.ts";
import type { Aggregate } from "./tree.ts";
import type { Type } from "./types.ts";

function sum(items: readonly Value[]): Decimal {
  let total = Decimal.ZERO;
  for (const item of items) if (item instanceof Decimal) total = total.add(item);
  return total;
}

function extreme(items: readonly Value[], direction: 1 | -1): Value {
  let best: Value = null;
  for (const item of items) {
    if (item !== null && (best === null || compareValues(item, best) * direction > 0)) best = item;
  }
  return best;
}

export const AGGREGATES: Readonly<Record<Aggregate, (items: readonly Value[]) => Value>> = {
  count: (items) => Decimal.of(items.length),
  sum,
  min: (items) => extreme(items, -1),
  max: (items) => extreme(items, 1),
  mean: (items) => sum(items).divide(Decimal.of(items.filter((item) => item !== null).length)),
};

/** A mean is rounded to a millisecond. Null if the result is too long to be exact. */
function ofDurations(aggregate: "sum" | "mean", items: readonly Value[]): Value {
  const lengths = items.flatMap((item) => (item === null ? [] : Decimal.of(item as number)));
  const ms = aggregate === "sum" ? sum(lengths) : sum(lengths).divide(Decimal.of(lengths.length), 0);
  return ms && spanOf(Number(ms.units));
}

/** `type` is the result's. */
export function aggregateOf(aggregate: Aggregate, type: Type): (items: readonly Value[]) => Value {
  const addsDurations = type.kind === "duration" && (aggregate === "sum" || aggregate === "mean");
  return addsDurations ? (items) => ofDurations(aggregate, items) : AGGREGATES[aggregate];
}
