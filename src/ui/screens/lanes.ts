import type { FieldDescription } from "../../protocol/app.ts";
import type { Json } from "../../protocol/json.ts";
import type { Reference, Total } from "../../protocol/records.ts";
import { keyRule } from "./key-rule.ts";

export interface LaneDescription {
  readonly key: Json;
  readonly count: number;
  /** The rule that picks its records, which also tells it from the other lanes. */
  readonly where: string;
}

/**
 * A lane for each choice or target, empty or not, then one for each other value that occurs, and
 * last one for no value if the field can be emptied.
 */
export function lanesOf(
  { name, type, required, system, formula }: FieldDescription,
  totals: readonly Total[],
  targets: readonly Reference[] = [],
): LaneDescription[] {
  const fixed: readonly Json[] =
    type.kind === "one of"
      ? type.choices
      : type.kind === "boolean"
        ? [false, true]
        : targets.map(({ id, title }) => ({ id, title }));
  const canBeEmptied = fixed.length > 0 && !required && !system && !formula && type.kind !== "boolean";
  const lanes = new Map<string, LaneDescription>();
  for (const { key, value } of [...fixed.map((key) => ({ key, value: 0 })), ...totals]) {
    const where = keyRule(name, type, key);
    lanes.set(where, { key, count: Number(value), where });
  }
  const none = keyRule(name, type, null);
  if (canBeEmptied && !lanes.has(none)) lanes.set(none, { key: null, count: 0, where: none });
  return [...lanes.values()];
}
