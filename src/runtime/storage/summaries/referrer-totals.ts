import { memoized } from "../../../common/values/cache.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Model } from "../../../language/model/model.ts";
import {
  conjunctsOf,
  equal,
  fieldRule,
  isVariable,
  thisRecord,
  variable,
} from "../../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../../language/rules/tree.ts";
import type { Term } from "../dialect.ts";
import type { Aggregation } from "../queries/aggregation.ts";
import { sql } from "../sql/fragment.ts";
import { binding, type Frame } from "../sql/frame.ts";
import { valueTerm } from "../sql/values.ts";
import { addendsOf, everything } from "./addends.ts";
import { columnOf } from "./columns.ts";
import { broadKeysOf } from "./design.ts";
import { referrersOf, referrerValuesOf } from "./referrers.ts";
import { questionOf } from "./rewriting.ts";
import { type Available, summarizedSource } from "./source.ts";

// A customer's `sum(invoices.outstanding)` would read their whole past, in each row of a list of customers. A summary
// that is keyed by the customer has it in a few rows.

/** Stands for the record that is referred to. No rule can name it. */
const OWNER = "@owner";

/** A count or a sum in a rule, of the records that refer to `owner`. */
export interface ReferrerTotal {
  readonly owner: Rule;
  readonly aggregation: Aggregation;
  /** What each summary is asked: the aggregation, or its addends. */
  readonly parts: readonly Aggregation[];
}

/** Null unless the node is one that summaries would make quicker. */
export function referrerTotalOf(model: Model, node: Rule): ReferrerTotal | null {
  return node.kind === "aggregate" ? totals(model)(node).total : null;
}

const totals = memoized((model: Model) =>
  memoized((node: RuleOf<"aggregate">) => ({ total: analysed(model, node) })),
);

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
  const question = questionOf(part);
  if (!question || broadKeysOf(part)?.length !== 1) return false;
  return conjunctsOf(question.where).some(
    (each) =>
      each.kind === "equal" &&
      isVariable(each.right, OWNER) &&
      columnOf(question.model, question.entity, each.left) !== null,
  );
}

/** Each part must have its summary, or it would be scanned for each owner. */
export function isAvailable({ parts }: ReferrerTotal, available: Available): boolean {
  return parts.every(({ selection }) => available(selection.entity));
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
