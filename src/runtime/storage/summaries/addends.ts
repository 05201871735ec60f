import { memoized } from "../../../common/values/cache.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { about, allOf, fieldRule, isFilled, isVariable, thisRecord } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { scaleOf } from "../../../language/rules/types.ts";
import { Access } from "../../policy/access.ts";
import type { Aggregation } from "../queries/aggregation.ts";
import { hasColumn } from "../schema/tables.ts";
import { unmasked } from "./conditions.ts";
import { type Referrers, referrerValuesOf } from "./referrers.ts";

/** A part of a sum. The one with the sign 0 only counts the records, and so says which groups there are. */
export interface Addend {
  readonly aggregation: Aggregation;
  readonly sign: -1 | 0 | 1;
}

/** A stored number of the record, or of some records that refer to it. */
interface Summand {
  readonly sign: -1 | 1;
  readonly field: Field;
  readonly others: Referrers | null;
}

/** A formula reads records whether or not its reader may. */
export const everything: (model: Model) => Access = memoized(
  (model: Model) => new Access(model, { roles: new Set(), unlimited: true }),
);

/**
 * The sum of a formula such as `total - sum(payments.amount)`, which has no column, as sums of columns: that of the
 * invoices' totals, less that of their payments. Null for any other aggregation.
 */
export function addendsOf(aggregation: Aggregation): Addend[] | null {
  const { selection, measure, measured, keys, hasCurrency } = aggregation;
  const { access, entity } = selection;
  if (measure.aggregate !== "sum" || !measured || hasCurrency || selection.words > 0) return null;
  const { value, shown } = unmasked(measured);
  const summands = summandsOf(access.model, entity, value, 1);
  if (!summands?.some(({ others }) => others)) return null;

  const own = ({ field }: Summand): Rule => fieldRule(thisRecord(entity.name), field);
  // The formula is null if any number of the record's own is.
  const conditions = [
    ...selection.conditions,
    shown,
    ...summands.flatMap((each) => (each.others ? [] : isFilled(own(each)))),
  ];
  const addends = summands.map((summand): Addend => {
    const { sign, field, others } = summand;
    if (!others)
      return {
        sign,
        aggregation: { ...aggregation, selection: { ...selection, conditions }, measured: own(summand) },
      };
    const isCounted = about(others.link, allOf([access.reads(entity), ...conditions]));
    return {
      sign,
      aggregation: {
        ...aggregation,
        selection: {
          ...selection,
          access: everything(access.model),
          entity: others.entity,
          conditions: [others.where, isCounted],
        },
        measured: fieldRule(thisRecord(others.entity.name), field),
        keys: keys.map((key) => ({ ...key, rule: about(others.link, key.rule) })),
      },
    };
  });
  if (keys.length === 0) return addends;
  return [
    { sign: 0, aggregation: { ...aggregation, measure: { aggregate: "count" }, measured: null } },
    ...addends,
  ];
}

/** Null unless the rule only adds and subtracts, all with the same places, so that nothing is rounded. */
function summandsOf(model: Model, entity: Entity, rule: Rule, sign: -1 | 1): Summand[] | null {
  if (rule.type.kind !== "number") return null;
  const of = (inner: Rule, innerSign: -1 | 1): Summand[] | null =>
    inner.type.kind === "number" && scaleOf(inner.type) === scaleOf(rule.type)
      ? summandsOf(model, entity, inner, innerSign)
      : null;
  if (rule.kind === "field" && isVariable(rule.of, "this")) {
    const field = fieldOf(entity, rule.field);
    if (hasColumn(field)) return [{ sign, field, others: null }];
    return field.formula && !field.formula.frozenWhen ? of(field.formula.rule, sign) : null;
  }
  if (rule.kind === "apply" && (rule.operation === "add" || rule.operation === "subtract")) {
    const [left, right] = rule.items.map((item, at) =>
      of(item, at === 1 && rule.operation === "subtract" ? (-sign as -1 | 1) : sign),
    );
    return left && right ? [...left, ...right] : null;
  }
  const found = rule.kind === "aggregate" && rule.aggregate === "sum" && referrersIn(model, rule.list);
  return found && scaleOf(found.field.ruleType) === scaleOf(rule.type) ? [{ sign, ...found }] : null;
}

/** For `payments.amount` and `orders[state = "Placed"].total`. */
function referrersIn(model: Model, list: Rule): Omit<Summand, "sign"> | null {
  const found = referrerValuesOf(model, list);
  if (!found || !isVariable(found.others.owner, "this") || !hasColumn(found.field)) return null;
  return found;
}
