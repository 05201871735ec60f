import { useEffect } from "react";
import type { ListQuery } from "../../client/client.ts";
import type { EntityDescription, FieldDescription, ScreenDescription } from "../../common/protocol/app.ts";
import type { RecordData } from "../../common/protocol/records.ts";
import { type App, useApp } from "../data/app.ts";
import { rowPath } from "../data/paths.ts";
import { type Paged, useRecords } from "../data/queries.ts";
import { useUrlState } from "../data/url.ts";
import { read } from "../data/values.ts";
import { uiOf } from "../field-types/index.ts";
import { allOf } from "../list/use-filters.ts";
import { typeIn } from "../values/amounts.ts";
import { localDay } from "../values/local-time.ts";
import { titleOf } from "../values/title.ts";
import { stateTone } from "../values/tones.ts";
import { addDays, addMonths, daysAround, daysOf, during, isDay, isMonth, weekAround } from "./month.ts";
import type { Span } from "./week-layout.ts";

/**
 * Further pages are fetched automatically up to this many records, since days that are not loaded would look
 * empty.
 */
const MAX_AUTO_LOADED = 1000;

export interface CalendarSource {
  readonly entity: EntityDescription;
  readonly screen: ScreenDescription;
  readonly from: FieldDescription;
  readonly to: FieldDescription | undefined;
}

export interface Period {
  readonly span: "month" | "week";
  readonly title: string;
  /** Whole weeks. */
  readonly days: readonly string[];
  readonly today: string;
  /** False for the days of other months that fill a month's weeks. */
  holds(day: string): boolean;
  turn(by: number): void;
  show(span: string, day?: string): void;
}

export interface CalendarEntry extends Span {
  readonly id: string;
  readonly path: string;
  readonly text: string;
  /** When it starts, if the field has a time of day. */
  readonly time: string | null;
  readonly when: string;
  readonly tone: string;
}

function dayRange(locale: string, first: string, last: string): string {
  const format = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone: "UTC" });
  return format.formatRange(new Date(first), new Date(last));
}

/** The month or week in the URL. */
export function usePeriod(): Period {
  const { formats, locale, firstWeekday } = useApp();
  const [{ month: askedMonth = "", week = "" }, change] = useUrlState();
  const today = localDay(new Date());
  const month = isMonth(askedMonth) ? askedMonth : today.slice(0, 7);
  const isWeek = isDay(week);
  const days = isWeek ? weekAround(week, firstWeekday) : daysAround(month, firstWeekday);
  const holds = (day: string): boolean => isWeek || day.startsWith(month);
  const anchor = days.includes(today) && holds(today) ? today : isWeek ? week : `${month}-01`;
  return {
    span: isWeek ? "week" : "month",
    title: isWeek
      ? dayRange(locale, days[0] ?? week, days[6] ?? week)
      : formats.day(`${month}-01`, { month: "long", year: "numeric" }),
    days,
    today,
    holds,
    turn: (by) => change(isWeek ? { week: addDays(week, 7 * by) } : { month: addMonths(month, by) }),
    show: (span, day = anchor) =>
      change(span === "week" ? { week: day, month: "" } : { week: "", month: day.slice(0, 7) }),
  };
}

export function useCalendarRecords(
  { entity, screen, from, to }: CalendarSource,
  days: readonly string[],
  query: ListQuery,
): { records: Paged<RecordData>; partial: boolean } {
  const records = useRecords(entity.name, {
    ...query,
    where: allOf(query.where, during(days, from, to)),
    sort: screen.sort ? "" : from.name,
    limit: useApp().maxPageSize,
  });
  const { hasNextPage, isFetching, isError, fetchNextPage, data = [] } = records;
  const partial = hasNextPage && (isError || data.length >= MAX_AUTO_LOADED);
  const autoLoadedAt = hasNextPage && !partial && !isFetching ? data.length : 0;
  useEffect(() => {
    if (autoLoadedAt > 0) void fetchNextPage();
  }, [autoLoadedAt, fetchNextPage]);
  return { records, partial };
}

export function entriesOf(
  app: App,
  { entity, screen, from, to }: CalendarSource,
  rows: readonly RecordData[],
): CalendarEntry[] {
  const clock = new Intl.DateTimeFormat(app.locale, { timeStyle: "short" });
  const dates = new Intl.DateTimeFormat(app.locale, { dateStyle: "medium", timeZone: "UTC" });
  return rows.flatMap((row) => {
    const days = daysOf(row, from, to);
    if (!days) return [];
    const shown = screen.shows.map(({ path, type }) =>
      app.formats.value(typeIn(type, row, path), read(row, path)),
    );
    return {
      ...days,
      id: row.id,
      path: rowPath(entity, row),
      text: shown.filter(Boolean).join(" · ") || titleOf(app, entity, row),
      time: uiOf(from.type).time === "day" ? null : clock.format(new Date(String(read(row, from.name)))),
      when: dates.formatRange(new Date(days.first), new Date(days.last)),
      tone: entity.workflow ? stateTone(entity.workflow, row.state ?? "") : "blue",
    };
  });
}
