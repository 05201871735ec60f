import type { Chart, GroupingDescription, Period, TileDescription } from "../../common/protocol/app.ts";
import type { Json } from "../../common/protocol/json.ts";
import { BELOW_BANDS, type Total } from "../../common/protocol/records.ts";
import { placesOfCurrency } from "../../common/values/currencies.ts";
import { Decimal } from "../../common/values/decimal.ts";
import { parseDuration } from "../../common/values/duration.ts";
import { t } from "../i18n/index.ts";
import { inCurrency } from "../values/amounts.ts";
import type { Formats } from "../values/formats.ts";
import { type DateRange, figureRule } from "./date-range.ts";
import { amountKeyOf, currencyRule } from "./key-rule.ts";
import { withEveryPeriod } from "./time-axis.ts";

export interface Point {
  readonly id: string;
  readonly label: string;
  /** The exact value. */
  readonly text: string;
  /** For drawing alone, where a float is close enough. */
  readonly size: number;
  /** False for the mean, least or greatest of no values. */
  readonly hasValue: boolean;
  /** False for the records with no value to group by, which belong nowhere on a line. */
  readonly hasKey: boolean;
  /** The list of the records behind it. */
  readonly link: { readonly to: string; readonly search: Readonly<Record<string, string>> };
}

function periodLabel(formats: Formats, period: Period, key: string): string {
  if (period === "year") return key;
  if (period === "month") return formats.day(`${key}-01`, { month: "short", year: "numeric" });
  return formats.value({ kind: "date" }, key);
}

function bandLabel(
  formats: Formats,
  { type }: GroupingDescription,
  bands: readonly Json[],
  key: Json,
): string {
  const shown = (bound: Json | undefined): string => formats.value(type, bound);
  if (key === BELOW_BANDS) return t.dashboard.below(shown(bands[0]));
  const next = bands[bands.indexOf(key) + 1];
  if (next === undefined) return t.dashboard.atLeast(shown(key));
  // Whole numbers have a last one, which says more plainly where a band ends.
  if (typeof next !== "number") return t.dashboard.between(shown(key), shown(next));
  return next - 1 === key ? shown(key) : `${shown(key)} – ${shown(next - 1)}`;
}

export function labelOf(formats: Formats, by: GroupingDescription | null, key: Json): string {
  if (!by || key === null) return t.common.none;
  const own = amountKeyOf(key);
  if (own) return labelOf(formats, { ...by, type: inCurrency(by.type, own.currency) }, own.amount);
  if (by.bands) return bandLabel(formats, by, by.bands, key);
  return (
    (by.period ? periodLabel(formats, by.period, String(key)) : formats.value(by.type, key)) || t.common.none
  );
}

/** What a group without records counts as. */
export function emptyTotal({ aggregate }: Pick<TileDescription, "aggregate">): 0 | null {
  return aggregate === "count" || aggregate === "sum" ? 0 : null;
}

/** A line over time needs a point for every period. If they are too many, bars show those that have records. */
export function drawingOf(
  { chart, by, aggregate }: TileDescription,
  totals: readonly Total[],
): { chart: Exclude<Chart, "table">; totals: readonly Total[] } {
  if (chart === "table") throw new Error("A table is not drawn from points");
  if (chart !== "line" || !by?.period) return { chart, totals };
  const filled = withEveryPeriod(totals, by.period, emptyTotal({ aggregate }));
  const { currency } = totals[0] ?? {};
  const inOne = currency === undefined ? filled : filled?.map((total) => ({ ...total, currency }));
  return inOne ? { chart, totals: inOne } : { chart: "bar", totals };
}

/** A total over a grouping has no key by it. */
export type Figure = Omit<Total, "key"> & { readonly key?: Json };

function textOf(
  formats: Formats,
  { measure, aggregate }: TileDescription,
  { value, currency }: Figure,
): string {
  if (!measure) return formats.value({ kind: "integer", places: 0 }, value);
  if (measure.kind === "duration" && value === 0) return formats.value(measure, "PT0S");
  // An amount is shown with all the places that it has, and a mean has twelve.
  const mean = measure.kind === "money in" && aggregate === "mean" ? Decimal.parse(String(value)) : null;
  return formats.value(
    inCurrency(measure, currency),
    mean?.toFixed(placesOfCurrency(currency ?? null)) ?? value,
  );
}

function measuredIn({ measure, measured }: TileDescription, { currency }: Figure): string {
  return measure && currency !== undefined ? currencyRule(String(measured), measure, currency) : "";
}

export function pointsOf(
  formats: Formats,
  screen: string,
  tile: TileDescription,
  range: DateRange,
  figures: readonly Figure[],
): Point[] {
  return figures.map((figure) => {
    const { key, key2, value, currency } = figure;
    const where = [figureRule(tile, key, range, key2), measuredIn(tile, figure)]
      .filter(Boolean)
      .join(" and ");
    return {
      id: JSON.stringify([key, key2, currency]),
      label: labelOf(formats, tile.by, key ?? null),
      text: textOf(formats, tile, figure) || "—",
      size: Number(value) || parseDuration(String(value)) || 0,
      hasValue: value !== null,
      hasKey: key !== null,
      link: { to: `/records/${encodeURIComponent(tile.entity)}`, search: { screen, tile: tile.name, where } },
    };
  });
}
