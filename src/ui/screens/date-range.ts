import { quote } from "../../client/rule-text.ts";
import type { GroupingDescription, Period } from "../../common/protocol/app.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import type { Json } from "../../common/protocol/json.ts";
import { uiOf } from "../field-types/index.ts";
import { amountKeyOf, currencyRule, keyRule } from "./key-rule.ts";
import { addDays, addMonths } from "./month.ts";

/** Both days are included. An empty one leaves that end open. */
export interface DateRange {
  readonly from: string;
  readonly to: string;
}

interface Dated {
  readonly path: string;
  readonly type: FieldType;
}

type Grouping = Omit<GroupingDescription, "bands"> & Partial<Pick<GroupingDescription, "bands">>;

/** A tile, or a grouped list. */
interface Grouped {
  readonly by: Grouping | null;
  readonly by2?: Grouping | null;
}

export const PRESETS = ["last-30-days", "this-month", "last-month", "this-year", "last-year"] as const;

function rangeOfPeriod(period: Period, key: string): DateRange {
  if (period === "year") return { from: `${key}-01-01`, to: `${key}-12-31` };
  if (period !== "month") return { from: key, to: period === "week" ? addDays(key, 6) : key };
  // December is set apart, since the month after 9999-12 is not a valid date.
  return {
    from: `${key}-01`,
    to: key.endsWith("-12") ? `${key}-31` : addDays(`${addMonths(key, 1)}-01`, -1),
  };
}

export function presetRange(preset: (typeof PRESETS)[number], today: string): DateRange {
  const back = preset.startsWith("last") ? 1 : 0;
  if (preset === "last-30-days") return { from: addDays(today, -29), to: today };
  if (preset.endsWith("month")) return rangeOfPeriod("month", addMonths(today.slice(0, 7), -back));
  return rangeOfPeriod("year", String(Number(today.slice(0, 4)) - back));
}

/** The date that a range applies to: the one that the tile is grouped by, or else when a record was made. */
export function dateOfTile({ by, by2 }: Grouped): Dated {
  return (
    [by, by2].find((each) => each && uiOf(each.type).time) ?? {
      path: "created_at",
      type: { kind: "date-time" },
    }
  );
}

/** An instant's day is that of the specification's time zone, as it is when totals are grouped. */
export function rangeRule({ path, type }: Dated, { from, to }: DateRange): string {
  const day = uiOf(type).time === "day" ? path : `date(${path})`;
  return [from && `${day} >= date(${quote(from)})`, to && `${day} <= date(${quote(to)})`]
    .filter(Boolean)
    .join(" and ");
}

function bandRule(path: string, bands: readonly Json[], key: Json): string {
  const position = bands.indexOf(key);
  const next = bands[position + 1];
  return [position >= 0 && `${path} >= ${key}`, next !== undefined && `${path} < ${next}`]
    .filter(Boolean)
    .join(" and ");
}

/** The rule for the records behind one of a tile's figures. A total over a grouping has no key by it. */
export function figureRule(tile: Grouped, key: Json | undefined, range: DateRange, key2?: Json): string {
  const dated = dateOfTile(tile);
  let days = range;
  const rules = (
    [
      [tile.by, key],
      [tile.by2, key2],
    ] as const
  ).flatMap(([by, value]) => {
    if (!by || value === undefined) return [];
    const own = amountKeyOf(value);
    if (own) {
      const amount = by.bands
        ? bandRule(by.path, by.bands, own.amount)
        : keyRule(by.path, by.type, own.amount);
      return [amount, currencyRule(by.path, by.type, own.currency)];
    }
    if (by.bands && value !== null) return bandRule(by.path, by.bands, value);
    if (!by.period || value === null) return keyRule(by.path, by.type, value);
    const { from, to } = rangeOfPeriod(by.period, String(value));
    if (by !== dated) return rangeRule(by, { from, to });
    const startsLater = range.from > from;
    const endsSooner = range.to !== "" && range.to < to;
    days = { from: startsLater ? range.from : from, to: endsSooner ? range.to : to };
    return [];
  });
  return [rangeRule(dated, days), ...rules].filter(Boolean).join(" and ");
}
