import type { GroupingDescription, TileDescription } from "../../common/protocol/app.ts";
import type { Json } from "../../common/protocol/json.ts";
import { BELOW_BANDS, type Total } from "../../common/protocol/records.ts";
import { amountKeyOf } from "./key-rule.ts";
import type { Figure } from "./points.ts";
import { withEveryPeriod } from "./time-axis.ts";

/**
 * A tile's totals by both groupings, by each alone, and by neither. The server works out all four, since the mean of
 * a row is not the mean of its cells.
 */
export interface PivotTotals {
  readonly cells: readonly Total[];
  readonly rows: readonly Total[];
  readonly columns: readonly Total[];
  readonly whole: readonly Total[];
}

export interface Pivot {
  readonly rows: readonly Json[];
  /** Empty for one grouping. */
  readonly columns: readonly Json[];
  /** One figure a currency, and none where there are no records. Without a key, the total over that grouping. */
  at(key: Json | undefined, key2: Json | undefined): readonly Figure[];
}

/** As `by` takes it. */
export function groupingText(by: GroupingDescription | null): string {
  if (by?.bands) return ["bands", by.path, ...by.bands].join(":");
  return by ? [by.period, by.path].filter(Boolean).join(":") : "";
}

/** A record goes by its id, since its title may have changed between two replies. */
export function idOf(key: Json | undefined): string {
  return String(JSON.stringify(key && typeof key === "object" && "id" in key ? key.id : key));
}

/** The one below the first only if it has records. Amounts have theirs in each currency that is found. */
function everyBand({ type }: GroupingDescription, bands: readonly Json[], keys: readonly Json[]): Json[] {
  if (type.kind !== "money in") return [...keys.filter((key) => key === BELOW_BANDS), ...bands];
  const found = keys.flatMap((key) => amountKeyOf(key) ?? []);
  return [...new Set(found.map(({ currency }) => currency))].flatMap((currency) => [
    ...found.filter((key) => key.currency === currency && key.amount === BELOW_BANDS),
    ...bands.map((amount) => ({ amount, currency })),
  ]);
}

/** In the server's order. Every band is there, and on a line every period. */
function keysOf(by: GroupingDescription | null, found: readonly Json[], isLine: boolean): Json[] {
  if (!by) return [];
  const keys = [...new Map(found.map((key) => [idOf(key), key])).values()];
  if (by.bands) return [...everyBand(by, by.bands, keys), ...keys.filter((key) => key === null)];
  const totals = keys.map((key) => ({ key, value: null }));
  return (isLine && by.period && withEveryPeriod(totals, by.period, null)?.map(({ key }) => key)) || keys;
}

export function pivotOf(
  { by, by2, chart }: TileDescription,
  { cells, rows, columns, whole }: PivotTotals,
): Pivot {
  const figures: Figure[] = [
    ...(by2 ? [...cells, ...columns.map(({ key, ...rest }) => ({ ...rest, key2: key }))] : []),
    ...rows,
    ...whole.map(({ value, currency }) => ({ value, currency })),
  ];
  const placeOf = (key: Json | undefined, key2: Json | undefined): string => `${idOf(key)} ${idOf(key2)}`;
  const byPlace = new Map<string, Figure[]>();
  for (const figure of figures) {
    const place = placeOf(figure.key, figure.key2);
    byPlace.set(place, [...(byPlace.get(place) ?? []), figure]);
  }
  return {
    rows: keysOf(
      by,
      [...rows, ...cells].map(({ key }) => key),
      chart === "line",
    ),
    columns: keysOf(by2, [...columns.map(({ key }) => key), ...cells.map(({ key2 = null }) => key2)], false),
    at: (key, key2) => byPlace.get(placeOf(key, key2)) ?? [],
  };
}

/** Amounts in different currencies cannot share a scale, so each currency has a chart. Undefined stands for none. */
export function currenciesOf(totals: readonly Total[]): (string | null | undefined)[] {
  return [...new Set(totals.map(({ currency }) => currency))].sort();
}
