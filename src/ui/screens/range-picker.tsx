import { NativeSelect, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { wallClockAt } from "../../common/values/time-zone.ts";
import { useApp } from "../data/app.ts";
import { useUrlState } from "../data/url.ts";
import { useCalendarButton } from "../form/use-calendar-button.tsx";
import { t } from "../i18n/index.ts";
import { EXAMPLE_TIME } from "../values/date-text.ts";
import { type DateRange, PRESETS, presetRange } from "./date-range.ts";
import { isDay } from "./month.ts";

/** A named range follows the calendar, so a link to "This month" stays good. */
export function useRange(): DateRange & { readonly name: string } {
  const { timeZone } = useApp();
  const [{ range, from = "", to = "" }] = useUrlState();
  const preset = PRESETS.find((name) => name === range);
  if (preset) {
    const today = new Date(wallClockAt(Date.now(), timeZone)).toISOString().slice(0, 10);
    return { name: preset, ...presetRange(preset, today) };
  }
  const days = { from: isDay(from) ? from : "", to: isDay(to) ? to : "" };
  return { name: days.from || days.to ? "custom" : "all", ...days };
}

export function RangePicker(): ReactNode {
  const [, change] = useUrlState();
  const { name, from, to } = useRange();
  const { dashboard } = t;
  const choices = Object.entries(dashboard.ranges).filter(([value]) => value !== "custom" || name === value);
  return (
    <div className="range row wrap">
      <NativeSelect
        aria-label={dashboard.range}
        value={name}
        data={choices.map(([value, label]) => ({ value, label }))}
        onChange={({ currentTarget: { value } }) =>
          change({ range: value === "all" ? "" : value, from: "", to: "" })
        }
      />
      <div className="row">
        <DayInput
          label={dashboard.from}
          day={from}
          onChange={(day) => change({ range: "", from: day, to })}
        />
        <span className="muted" aria-hidden>
          –
        </span>
        <DayInput label={dashboard.to} day={to} onChange={(day) => change({ range: "", from, to: day })} />
      </div>
      {from && to && to < from && (
        <p role="alert" className="range-mistake">
          {dashboard.backwards}
        </p>
      )}
    </div>
  );
}

/** Typed in the app's locale, which the browser's own date input would ignore. */
function DayInput(props: { label: string; day: string; onChange: (day: string) => void }): ReactNode {
  const { label, day, onChange } = props;
  const { parseDate, printDate } = useApp().formats.dateText;
  // Half a date is no day yet, so the text is kept until the box is left. It stays longer if it is wrong.
  const [typed, setTyped] = useState<{ text: string; wrongFor?: string } | null>(null);
  if (typed?.wrongFor !== undefined && typed.wrongFor !== day) setTyped(null);
  const dayOf = (text: string): string | null => (text.trim() === "" ? "" : parseDate(text));
  const calendar = useCalendarButton(label, day, (picked) => {
    setTyped(null);
    onChange(picked);
  });
  return (
    <TextInput
      {...calendar}
      className="range-day"
      aria-label={label}
      autoComplete="off"
      placeholder={printDate(t.form.datePattern)}
      value={typed?.text ?? (day && printDate(day))}
      error={typed?.wrongFor !== undefined && t.form.notDate(printDate(EXAMPLE_TIME.slice(0, 10)))}
      onChange={({ currentTarget: { value } }) => {
        setTyped({ text: value });
        const next = dayOf(value);
        if (next !== null) onChange(next);
      }}
      onBlur={() => setTyped(typed && dayOf(typed.text) === null ? { ...typed, wrongFor: day } : null)}
    />
  );
}
