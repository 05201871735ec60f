import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { addDays, addMonths, FIRST_DAY, firstWeekday, isDay, LAST_DAY } from "../screens/month.ts";
import { localDay } from "../values/local-time.ts";
import "@mantine/dates/styles.layer.css";
import { DatePicker, type DayOfWeek } from "@mantine/dates";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import "./day-picker.css";

const MONTH_STEPS = new Map(Object.entries({ PageUp: -1, PageDown: 1 }));

/** The same day of another month, or that month's last. */
function monthsFrom(day: string, months: number): string {
  const month = addMonths(day.slice(0, 7), months);
  const same = month + day.slice(7);
  return isDay(same) ? same : addDays(`${addMonths(month, 1)}-01`, -1);
}

/**
 * A month to pick a day from. To Mantine's arrow keys it adds Page Up and Down, which move by month, or with Shift
 * by year. Names come from Intl, since Mantine's own would need a dayjs file for each locale.
 */
export function DayPicker({ chosen, onPick }: { chosen: string; onPick(day: string): void }): ReactNode {
  const { formats, locale } = useApp();
  const today = localDay(new Date());
  const value = isDay(chosen) ? chosen : null;
  // Decides the month that is shown, and the day that has the focus.
  const [shown, setShown] = useState(value ?? today);
  const root = useRef<HTMLDivElement>(null);
  const name = (day: string, style: Intl.DateTimeFormatOptions): string =>
    formats.day(day, { ...style, calendar: "gregory" });

  function onKeyDown(event: KeyboardEvent, day: string): void {
    const step = MONTH_STEPS.get(event.key);
    if (!step) return;
    event.preventDefault();
    const next = monthsFrom(day, event.shiftKey ? step * 12 : step);
    if (!isDay(next)) return;
    flushSync(() => setShown(next));
    root.current?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
  }

  return (
    <div ref={root} className="day-picker">
      <DatePicker
        value={value}
        onChange={(day) => day && onPick(day)}
        date={shown}
        onDateChange={setShown}
        minDate={FIRST_DAY}
        maxDate={LAST_DAY}
        level="month"
        maxLevel="month"
        firstDayOfWeek={(firstWeekday(locale) % 7) as DayOfWeek}
        weekendDays={[]}
        monthLabelFormat={(day) => name(day, { month: "long", year: "numeric" })}
        weekdayFormat={(day) => name(day, { weekday: "narrow" })}
        getDayAriaLabel={(day) => name(day, { dateStyle: "full" })}
        ariaLabels={{ previousMonth: t.form.previousMonth, nextMonth: t.form.nextMonth }}
        attributes={{ calendarHeaderLevel: { "aria-live": "polite" }, weekdaysRow: { "aria-hidden": true } }}
        getDayProps={(day) => ({
          "data-autofocus": day === shown || undefined,
          "aria-pressed": day === value,
          "aria-current": day === today ? "date" : undefined,
          onKeyDown: (event) => onKeyDown(event, day),
          // The popover's focus trap goes to that day twice, by timers, and keys can come between the two.
          onFocus: () => day.slice(0, 7) === shown.slice(0, 7) && setShown(day),
        })}
      />
    </div>
  );
}
