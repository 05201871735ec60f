import { RECURRENCES } from "../../../common/syntax/keywords.ts";
import { type Snippet, slice } from "../../../common/syntax/markdown/snippet.ts";
import { dateFromParts } from "../../../common/values/time.ts";
import type { Schedule } from "../../model/model.ts";
import type { Recurrence } from "../../model/recurrence.ts";
import { DATE_TIME } from "../../rules/types.ts";
import { type Draft, place } from "../draft.ts";
import { isSchedulesTopic, rowsOf, type Topic } from "../outline/topic.ts";
import { either, nearest, quote, type Report } from "../report.ts";
import { formerNameOf, Namespace } from "./labels.ts";
import { type RuleLocation, readEffects } from "./rules.ts";

const LOCATION: RuleLocation = {
  place: "a schedule",
  entity: null,
  variables: new Map([["scheduled", DATE_TIME]]),
};

const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/** The tables under `### Schedules` in section 4. */
export function readSchedules(draft: Draft, topics: readonly Topic[]): Schedule[] {
  const names = new Namespace(draft, "schedule");
  const holder = topics.find(isSchedulesTopic);
  return rowsOf(topics, "schedules").flatMap((row) => {
    const label = names.declare(row.need("Schedule", "Give the schedule a label."), { renamable: true });
    const everyAt = row.need("Every", `Say when it runs, as in ${quote(RECURRENCES[1])}.`);
    const every = everyAt && readRecurrence(everyAt, draft.report);
    const does = readEffects(draft, row.need("Does", "Write the effects that it runs."), LOCATION, holder);
    if (!label || !every) return [];
    const line = draft.report.lineOf(label.at);
    return place(
      draft,
      { name: label.name, label: label.label, was: formerNameOf(label), line, every, does },
      label.at,
    );
  });
}

function readRecurrence(at: Snippet, report: Report): Recurrence | null {
  const words = [...at.text.matchAll(/\S+/g)].map(({ 0: word, index }) =>
    slice(at, index, index + word.length),
  );
  const [first = at] = words;
  const period = first.text.toLowerCase();
  const weekday = WEEKDAYS.findIndex((each) => each.toLowerCase() === period) + 1;
  function refuse(where: Snippet, message: string, suggestion: string): null {
    report.add("bad-value", where, message, suggestion);
    return null;
  }
  const forms =
    weekday > 0 ? [`${first.text} at 08:00`] : RECURRENCES.filter((each) => each.split(" ")[0] === period);
  const malformed = (): null =>
    refuse(at, `${quote(at.text)} does not say when a schedule runs.`, `Write ${either(forms.map(quote))}.`);
  if (forms.length === 0) {
    const meant = nearest(first.text, ["hour", "day", "weekday", "month", "year", ...WEEKDAYS]);
    const suggestion = meant ? `Did you mean "${meant}"?` : `Write ${either(RECURRENCES.map(quote))}.`;
    return refuse(first, `Every cannot begin with ${quote(first.text)}.`, suggestion);
  }
  if (period === "hour") return words.length === 1 ? { period } : malformed();

  const [time = at, keyword] = words.toReversed();
  if (keyword?.text.toLowerCase() !== "at") return malformed();
  const clock = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(time.text);
  if (!clock)
    return refuse(time, `${quote(time.text)} is not a time of day.`, "Write one from 00:00 to 23:59.");
  const minute = Number(clock[1]) * 60 + Number(clock[2]);
  const between = words.slice(1, -2);
  const on = between.map(({ text }) => text.toLowerCase()).join(" ");
  const which = between.at(-1) ?? at;

  if (period === "month") {
    const match = /^on (?:day (\d+)|(?:the )?last day)$/.exec(on);
    if (!match) return malformed();
    const day = Number(match[1] ?? 31);
    if (day >= 1 && day <= 31) return { period, minute, day };
    return refuse(which, `No month has a day ${day}.`, 'Write a day from 1 to 31, or "last day".');
  }
  if (period === "year") {
    const match = /^on (\d\d)-(\d\d)$/.exec(on);
    if (!match) return malformed();
    const [month, day] = [Number(match[1]), Number(match[2])];
    const leapYear = 2000;
    if (dateFromParts(leapYear, month, day)) return { period, minute, month, day };
    return refuse(which, `No year has a day ${which.text}.`, "Write the month first, as in 12-31.");
  }
  if (on !== "") return malformed();
  return weekday > 0
    ? { period: "week", minute, weekday }
    : { period: "day", minute, weekdaysOnly: period === "weekday" };
}
