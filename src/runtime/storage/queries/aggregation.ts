import type { Period } from "../../../common/protocol/app.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { firstWeekdayOf } from "../../../common/values/week.ts";
import { currencyPathOf } from "../../../language/model/currencies.ts";
import { fieldAt } from "../../../language/model/lookup.ts";
import type { Grouping, Measure, Model } from "../../../language/model/model.ts";
import { apply, isFilled, literal, nothing, onlyIf } from "../../../language/rules/build.ts";
import type { Order, Rule } from "../../../language/rules/tree.ts";
import { BOOLEAN, DATE, INTEGER, TEXT } from "../../../language/rules/types.ts";
import type { Term } from "../dialect.ts";
import type { Frame } from "../sql/frame.ts";
import { valueTerm } from "../sql/values.ts";
import { visiblePath } from "./record-json.ts";
import type { Selection } from "./selection.ts";

export const WHOLE: FieldType = { kind: "integer", places: 0 };

/** Something that records are grouped by: a rule about `this`, or the period of the date that it gives. */
export interface Dimension {
  readonly rule: Rule;
  readonly period: Period | null;
}

export interface GroupKey extends Dimension {
  readonly type: FieldType;
}

/** What a count or a total asks, in rules that are masked for its reader. */
export interface Aggregation {
  readonly selection: Selection;
  readonly measure: Measure;
  /** Null for a count. */
  readonly measured: Rule | null;
  /** Each grouping's key, after its currency if it is a `money in`. Last, the measure's currency. */
  readonly keys: readonly GroupKey[];
  /** Whether the measure is a `money in`. Records without an amount are left out, since they would only add a figure for their currency. */
  readonly hasCurrency: boolean;
}

export function aggregationOf(selection: Selection, measure: Measure, by: readonly Grouping[]): Aggregation {
  const { access, entity } = selection;
  const path = measure.aggregate === "count" ? null : measure.path;
  const toCurrency = path && currencyPathOf(access.model, entity, path);
  const groupings = toCurrency ? [...by, { path: toCurrency, period: null, bands: null }] : by;
  return {
    selection,
    measure,
    measured: path && visiblePath(access, entity, path),
    keys: groupings.flatMap((grouping) => keysOf(selection, grouping)),
    hasCurrency: toCurrency !== null,
  };
}

export function dimensionTerm(
  frame: Frame,
  { locale }: Pick<Model, "locale">,
  { rule, period }: Dimension,
): Term {
  const term = valueTerm(frame, rule);
  return period
    ? { sql: frame.dialect.periodKey(period, term.sql, firstWeekdayOf(locale)), type: TEXT }
    : term;
}

function keysOf({ access, entity }: Selection, { path, period, bands }: Grouping): GroupKey[] {
  const { model } = access;
  const value = visiblePath(access, entity, path);
  if (period) {
    const day = value.type.kind === "date-time" ? apply("dateOfInstant", [value], DATE) : value;
    return [{ type: { kind: "text" }, rule: day, period }];
  }
  const key: GroupKey = bands
    ? { type: WHOLE, rule: bandRule(value, bands), period }
    : { type: fieldAt(model, entity, path).type, rule: value, period };
  const toCurrency = currencyPathOf(model, entity, path);
  if (!toCurrency) return [key];
  const currency = onlyIf(isFilled(value), visiblePath(access, entity, toCurrency));
  return [{ type: fieldAt(model, entity, toCurrency).type, rule: currency, period }, key];
}

/** The position of the value's band, -1 below the first, and null for null. */
function bandRule(value: Rule, bounds: readonly Decimal[]): Rule {
  const choose = (order: Order, bound: Decimal, position: number, no: Rule): Rule => ({
    kind: "if",
    condition: { kind: "compare", order, left: value, right: literal(bound, value.type), type: BOOLEAN },
    yes: literal(Decimal.of(position), INTEGER),
    no,
    type: INTEGER,
  });
  const below = choose("<", bounds[0] as Decimal, -1, nothing(INTEGER));
  return bounds.reduce((lower, bound, position) => choose(">=", bound, position, lower), below);
}
