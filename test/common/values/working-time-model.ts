import fc from "fast-check";

export const MINUTE = 60_000;

const DAYS = 9;
const NAMES = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/** Each has a change of clocks: by an hour, at midnight, by half an hour, and by a whole day. */
export const WORKING_CASES = [
  { timeZone: "Europe/London", from: "2026-03-25" },
  { timeZone: "Europe/London", from: "2026-10-21" },
  { timeZone: "America/Sao_Paulo", from: "2018-02-14" },
  { timeZone: "America/Sao_Paulo", from: "2018-10-31" },
  { timeZone: "Australia/Lord_Howe", from: "2026-04-01" },
  { timeZone: "Pacific/Apia", from: "2011-12-26" },
];

const halfHour = fc.oneof(fc.nat(48), fc.nat(7), fc.constantFrom(0, 47, 48));
const shifts = fc.array(fc.tuple(fc.nat(6), fc.nat(6), halfHour, halfHour), { minLength: 1, maxLength: 3 });
const minute = fc.noBias(fc.nat(DAYS * 1440 - 1));
const questions = fc.tuple(shifts, fc.array(minute, { maxLength: 3 }), minute, minute);

function time(halves: number) {
  return `${String(halves >> 1).padStart(2, "0")}:${halves % 2 ? "30" : "00"}`;
}

/** Seeded questions, with the answers of a model that looks at the zone's clock every minute. */
export function minuteModel({ timeZone, from }: (typeof WORKING_CASES)[number], numRuns = 150) {
  const clock = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
  const instant = (index: number) => new Date(Date.parse(from) + index * MINUTE);
  const minutes = Array.from({ length: DAYS * 1440 }, (_, index) => {
    const [date, shown] = clock.format(instant(index)).split(" ");
    return { date, shown, weekday: (new Date(date).getUTCDay() + 6) % 7 };
  });
  return fc.sample(questions, { seed: 1, numRuns }).map(([given, off, a, b]) => {
    const spans = given.map(([day, more, x, y]) => ({
      days: Array.from({ length: more + 1 }, (_, index) => (day + index) % 7),
      opens: time(x === y ? 0 : Math.min(x, y)),
      closes: time(x === y ? 48 : Math.max(x, y)),
    }));
    const holidays = off.map((index) => minutes[index].date);
    let [worked, end] = [0, Math.min(a, b)];
    for (let index = Math.min(a, b); index < Math.max(a, b); index++) {
      const { date, shown, weekday } = minutes[index];
      const isOpen = spans.some(
        ({ days, opens, closes }) => days.includes(weekday) && opens <= shown && shown < closes,
      );
      if (isOpen && !holidays.includes(date)) [worked, end] = [worked + MINUTE, index + 1];
    }
    return {
      hours: spans
        .map(({ days, opens, closes }) => `${NAMES[days[0]]}-${NAMES[days.at(-1)]} ${opens}-${closes}`)
        .join(", "),
      holidays,
      from: instant(Math.min(a, b)).toISOString(),
      to: instant(Math.max(a, b)).toISOString(),
      worked,
      end: instant(end).toISOString(),
    };
  });
}
