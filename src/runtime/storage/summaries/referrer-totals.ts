import { memoized } from "../../../common/values/cache.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Model } from "../../../language/model/model.ts";
import { equal, fieldRule, thisRecord, variable } from "../../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../../language/rules/tree.ts";
import type { Term } from "../dialect.ts";
import type { Aggregation } from "../queries/aggregation.ts";
import { sql } from "../sql/fragment.ts";
import { binding, type Frame } from "../sql/frame.ts";
import { valueTerm } from "../sql/values.ts";
import { addendsOf, everything } from "./addends.ts";
import { broadKeysOf } from "./design.ts";
import { OWNER, ownerColumnOf, referrersOf, referrerValuesOf } from "./referrers.ts";
import { type Available, summarizedSource } from "./source.ts";

// A customer's `sum(invoices.outstanding)` would read their whole past, in each row of a list of customers. A summary
// that is keyed by the customer has it in a few rows.

/** A count or a sum in a rule, of the records that refer to `owner`. */
export interface ReferrerTotal {
  readonly owner: Rule;
  readonly aggregation: Aggregation;
  /** What each summary is asked: the aggregation, or its addends. */
  readonly parts: readonly Aggregation[];
}

/** Null unless the node is one that summaries would make quicker. */
export function referrerTotalOf(model: Model, node: Rule): ReferrerTotal | null {
  return node.kind === "aggregate" ? totals(model)(node) : null;
}

const totals = memoized((model: Model) => memoized((node: RuleOf<"aggregate">) => analysed(model, node)));

function analysed(model: Model, node: RuleOf<"aggregate">): ReferrerTotal | null {
  const values = node.aggregate === "sum" ? referrerValuesOf(model, node.list) : null;
  const others = node.aggregate === "count" ? referrersOf(model, node.list) : values?.others;
  if (!others || node.type.kind !== "number" || others.owner.type.kind !== "record") return null;
  // There are about as many of these as of the records that refer to them, so their lists stay short.
  const { workflow, parent } = entityOf(model, others.owner.type.entity);
  if (workflow || parent) return null;

  const { owner, entity, link, where } = others;
  const conditions = [where, equal(link, variable(OWNER, owner.type))];
  const aggregation: Aggregation = {
    selection: { access: everything(model), entity, conditions, words: 0 },
    measure: values ? { aggregate: "sum", path: [values.field.name] } : { aggregate: "count" },
    measured: values && fieldRule(thisRecord(entity.name), values.field),
    keys: [],
    hasCurrency: false,
  };
  const parts = addendsOf(aggregation)?.map((each) => each.aggregation) ?? [aggregation];
  return parts.every(isKeyedByOwner) ? { owner, aggregation, parts } : null;
}

/** Whether a summary with few rows for each owner could answer it. */
function isKeyedByOwner(part: Aggregation): boolean {
  return broadKeysOf(part)?.length === 1 && ownerColumnOf(part) !== null;
}

/** Each part must have a summary, and an index of the changes, or something would be scanned for each owner. */
export function isAvailable(
  frame: Frame,
  { aggregation, parts }: ReferrerTotal,
  available: Available,
): boolean {
  const isIndexed = (part: Aggregation): boolean => {
    const { columns = [], indexed = [] } = available(part.selection.entity) ?? {};
    return indexed.some((position) => columns[position]?.name === ownerColumnOf(part)?.name);
  };
  return parts.every(isIndexed) && summarizedSource(frame, available, aggregation) !== null;
}

/** Null if no summary serves. */
export function referrerTotalTerm(
  outer: Frame,
  available: Available,
  { owner, aggregation }: ReferrerTotal,
  { aggregate, type }: RuleOf<"aggregate">,
): Term | null {
  const source = summarizedSource(binding(outer, OWNER, valueTerm(outer, owner)), available, aggregation);
  if (!source) return null;
  const total = source.aggregate(aggregate, type);
  return { ...total, sql: sql`(SELECT ${total.sql} FROM (${source.select}) grouped)` };
}
