import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { addDays, addMonths, FIRST_DAY, isDay, LAST_DAY } from "../screens/month.ts";
import { localDay } from "../values/local-time.ts";
import "@mantine/dates/styles.layer.css";
import { DatePicker, type DayOfWeek } from "@mantine/dates";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import "./day-picker.css";

const DAY_STEPS = new Map(Object.entries({ ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 }));
const MONTH_STEPS = new Map(Object.entries({ PageUp: -1, PageDown: 1 }));

/** The same day of another month, or that month's last. */
function monthsFrom(day: string, months: number): string {
  const month = addMonths(day.slice(0, 7), months);
  const same = month + day.slice(7);
  return isDay(same) ? same : addDays(`${addMonths(month, 1)}-01`, -1);
}

/**
 * A month to pick a day from. The arrows move by day and week, and Page Up and Down by month, or with Shift
 * by year. Names come from Intl, since Mantine's own would need a dayjs file for each locale.
 */
export function DayPicker({ chosen, onPick }: { chosen: string; onPick(day: string): void }): ReactNode {
  const { formats, firstWeekday } = useApp();
  const today = localDay(new Date());
  const value = isDay(chosen) ? chosen : null;
  // Decides the month that is shown, and the day that has the focus.
  const [shown, setShown] = useState(value ?? today);
  const root = useRef<HTMLDivElement>(null);
  const name = (day: string, style: Intl.DateTimeFormatOptions): string =>
    formats.day(day, { ...style, calendar: "gregory" });

  // Mantine's arrows cross a month's edge in an effect, and lose the focus if another render comes first.
  function onKeyDown(event: KeyboardEvent, day: string): void {
    const days = DAY_STEPS.get(event.key) ?? 0;
    const months = (MONTH_STEPS.get(event.key) ?? 0) * (event.shiftKey ? 12 : 1);
    if (days === 0 && months === 0) return;
    event.preventDefault();
    event.stopPropagation();
    const next = days === 0 ? monthsFrom(day, months) : addDays(day, days);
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
        firstDayOfWeek={(firstWeekday % 7) as DayOfWeek}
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
          onKeyDownCapture: (event) => onKeyDown(event, day),
        })}
      />
    </div>
  );
}
