import { expect, test } from "vitest";
import { dateText } from "../../src/ui/values/date-text.ts";

test.each([
  ["en-GB", "4/5/2026", "2026-05-04"],
  ["en-US", "4/5/2026", "2026-04-05"],
  ["de-DE", "4.5.2026", "2026-05-04"],
  ["ja-JP", "2026/5/4", "2026-05-04"],
  ["en-US", " 2026-05-04 ", "2026-05-04"],
  ["en-US", "May 4, 2026", "2026-05-04"],
  ["de-DE", "4. März 2026", "2026-03-04"],
  ["es-ES", "4 de mayo de 2026", "2026-05-04"],
  ["de-DE", "31/12/2026", "2026-12-31"],
  ["en-US", "04.05.2026", null],
  ["de-DE", "04/05/2026", null],
  ["en-US", "13/05/2026", null],
  ["en-GB", "4/5/26", null],
  ["en-GB", "4/5", null],
  ["en-GB", "May 2026", null],
  ["en-GB", "29/02/2026", null],
  ["en-GB", "2026-02-30", null],
  ["en-GB", "04052026", null],
])("in %s, the date %s is %s", (locale, text, date) => {
  expect(dateText(locale).parseDate(text)).toBe(date);
});

test.each([
  ["de-DE", "4.5.2026, 4:30", "2026-05-04T04:30"],
  ["en-US", "5/4/2026 4:30 pm", "2026-05-04T16:30"],
  ["en-US", "May 4, 2026 12am", "2026-05-04T00:00"],
  ["en-US", "5/4/2026 16:30", "2026-05-04T16:30"],
  ["en-US", "2026-05-04T10:30", "2026-05-04T10:30"],
  ["en-GB", "2026-05-04T10:30+02:00", "2026-05-04T08:30Z"],
  ["en-US", "5/4/2026 4:30", null],
  ["en-US", "5/4/2026 16:30 am", null],
  ["en-GB", "4/5/2026", null],
  ["en-GB", "4/5/2026 24:00", null],
  ["en-GB", "2026-02-30T10:30Z", null],
])("in %s, the instant %s is %s", (locale, text, time) => {
  expect(dateText(locale).parseInstant(text)).toBe(time && new Date(time).toISOString());
});

test.each(["en-US", "en-IN", "de-CH", "nl", "sv", "hu", "ko", "ar-EG", "fa", "th", "ky", "bg"])(
  "%s reads back what it prints",
  (locale) => {
    const dates = dateText(locale);
    for (const day of ["2026-01-02", "2024-02-29", "1999-12-11"]) {
      expect(dates.parseDate(dates.printDate(day))).toBe(day);
      for (const time of ["00:05", "10:00", "12:30", "23:59"]) {
        const instant = new Date(`${day}T${time}`).toISOString();
        expect(dates.parseInstant(dates.printInstant(instant))).toBe(instant);
      }
    }
  },
);
