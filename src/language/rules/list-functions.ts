import { Decimal } from "../../common/values/decimal.ts";
import type { RecordValue, Value } from "../../common/values/value.ts";
import { compareValues } from "./compare.ts";
import { MAX_RANGE, RangeTooLong } from "./limits.ts";

// What the nodes that make lists mean.

export function sortedBy(items: readonly Value[], keyOf: (item: Value, index: number) => Value): Value[] {
  return items
    .map((item, index) => ({ item, key: keyOf(item, index) }))
    .sort(({ key: left }, { key: right }) =>
      left === null || right === null
        ? Number(left === null) - Number(right === null)
        : compareValues(left, right),
    )
    .map(({ item }) => item);
}

/** The checker allows only items that can be compared. */
export function distinctValues(items: readonly Value[]): Value[] {
  const firsts = new Map<unknown, Value>();
  for (const item of items) {
    const key = item instanceof Decimal ? item.toString() : ((item as RecordValue | null)?.id ?? item);
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
}

export function integersUpTo(last: bigint): number[] {
  if (last >= MAX_RANGE) throw new RangeTooLong();
  return Array.from({ length: last < 0n ? 0 : Number(last) + 1 }, (_, index) => index);
}

/** The records above one. If `next` throws, a later call goes on from where this one stopped. */
export function climbFrom(start: RecordValue): (next: (record: RecordValue) => Value) => RecordValue[] {
  const met = new Map([[start.id, start]]);
  let last: RecordValue | null = start;
  return (next) => {
    while (last) {
      const above = next(last) as RecordValue | null;
      last = above && !met.has(above.id) ? above : null;
      if (last) met.set(last.id, last);
    }
    return [...met.values()].slice(1);
  };
}
