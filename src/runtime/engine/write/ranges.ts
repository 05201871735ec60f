import { memoized } from "../../../common/values/cache.ts";
import type { Entity, Model } from "../../../language/model/model.ts";
import { fieldRule, thisRecord } from "../../../language/rules/build.ts";
import { freeVariables, nodesOf } from "../../../language/rules/walk.ts";
import type { Work } from "../../storage/database.ts";
import type { Transaction } from "./transaction.ts";
import { Watchers } from "./watchers.ts";

/** For each range of a formula that has no column: the formula, and the rule for the range's length. */
const liveRanges = memoized((model: Model) => {
  const rangesOf = (entity: Entity) =>
    [...entity.fields.values()].flatMap((field) =>
      (field.formula?.stored === false ? nodesOf(field.formula.rule) : []).flatMap((node) => {
        if (node.kind !== "range" || node.last.kind === "literal") return [];
        const isOfRecord = [...freeVariables(node)].every((name) => name === "this");
        return { entity, field, rule: isOfRecord ? node.last : fieldRule(thisRecord(entity.name), field) };
      }),
    );
  const ranges = [...model.entities.values()].flatMap(rangesOf);
  return { ranges, watchers: new Watchers(model, ranges) };
});

/** Works out each formula whose range the write may have made too long. Otherwise every later read of it would fail. */
export function* checkRanges(transaction: Transaction): Work<void> {
  const { ranges, watchers } = liveRanges(transaction.model);
  if (ranges.length === 0) return;
  const due = yield* watchers.affected(transaction, yield* transaction.netChanges());
  for (const range of ranges) {
    const made = [...transaction.touched].filter(
      ({ isNew, deleted, definition }) => isNew && !deleted && definition === range.entity,
    );
    for (const record of new Set([...made, ...(due.get(range) ?? [])]))
      yield* transaction.resolve(() => transaction.field(record, range.field.name));
  }
}
