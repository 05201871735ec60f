import type { Chart, Period, TileDescription } from "../../common/protocol/app.ts";
import type { Total } from "../../common/protocol/records.ts";
import { parseDuration } from "../../common/values/duration.ts";
import { t } from "../i18n/index.ts";
import type { Formats } from "../values/formats.ts";
import { type DateRange, figureRule } from "./date-range.ts";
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

/** A line over time needs a point for every period. If they are too many, bars show those that have records. */
export function drawingOf(
  { chart, by, aggregate }: TileDescription,
  totals: readonly Total[],
): { chart: Chart; totals: readonly Total[] } {
  if (chart !== "line" || !by?.period) return { chart, totals };
  const filled = withEveryPeriod(totals, by.period, aggregate === "count" || aggregate === "sum" ? 0 : null);
  return filled ? { chart, totals: filled } : { chart: "bar", totals };
}

export function pointsOf(
  formats: Formats,
  screen: string,
  tile: TileDescription,
  range: DateRange,
  totals: readonly Total[],
): Point[] {
  const { by, measure } = tile;
  return totals.map(({ key, value }) => {
    const label =
      by?.period && key !== null
        ? periodLabel(formats, by.period, String(key))
        : by && formats.value(by.type, key);
    return {
      id: JSON.stringify(key),
      label: label || t.common.none,
      text: formats.value(measure ?? { kind: "integer", places: 0 }, value) || "—",
      size: Number(value) || parseDuration(String(value)) || 0,
      hasValue: value !== null,
      hasKey: key !== null,
      link: {
        to: `/records/${encodeURIComponent(tile.entity)}`,
        search: { screen, tile: tile.name, where: figureRule(tile, key, range) },
      },
    };
  });
}
