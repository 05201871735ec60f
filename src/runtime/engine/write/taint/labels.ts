import type { RecordValue } from "../../../../common/values/value.ts";

/** What a value depends on, as bits that are joined with `|`. */
export type Label = number;

export const CLEAN: Label = 0;
/** On data that the actor may not read. */
export const HIDDEN: Label = 1;
/** On the request's input, which has not been stored. */
export const INPUT: Label = 2;
/** On both: the actor could vary the input to probe the hidden data, and leave no trace. */
export const PROBE: Label = HIDDEN | INPUT;

/**
 * The records that a rule can give: these, any at all, or any but those that the request itself writes. They
 * are known only while the label is not `HIDDEN`, so no verdict of the analysis depends on hidden data.
 */
export type Records = readonly RecordValue[] | "any" | "others";

export type Holder = RecordValue | "any" | "others";

export interface Flow {
  readonly label: Label;
  readonly records: Records;
}

export type Variables = ReadonlyMap<string, Flow>;

export function flowOf(label: Label, records: Records): Flow {
  return { label, records: label & HIDDEN ? "any" : records };
}

export function joined(flows: readonly Flow[]): Flow {
  const label = flows.reduce((all, flow) => all | flow.label, CLEAN);
  const lists = flows.flatMap(({ records }) => (typeof records === "string" ? [] : [records]));
  if (lists.length < flows.length) return flowOf(label, "any");
  // A list that stays the same object is recognised when its fields are asked for again.
  const [first = [], ...others] = lists.filter((list) => list.length > 0);
  return flowOf(label, others.length === 0 ? first : [...new Set(lists.flat())]);
}
