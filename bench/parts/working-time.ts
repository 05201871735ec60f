// Working time over ten years, beside that over ten days.
import { addWorkingTime, workingTime } from "../../src/common/values/working-time.ts";
import { inTurns, printHeader, printRow } from "../support/figures.ts";

const CALLS = 20_000;
const CALENDAR = { hours: "Mon-Fri 09:00-17:00, Sun 00:00-06:00", holidays: [], timeZone: "Europe/London" };
const START = "2026-03-25T10:00:00.000Z";
const ENDS = ["2026-04-04T10:00:00.000Z", "2036-03-25T10:00:00.000Z"];

function microseconds(call: () => unknown): number {
  const began = process.cpuUsage();
  for (let count = 0; count < CALLS; count++) call();
  return process.cpuUsage(began).user / CALLS;
}

const spans = ENDS.map((end) => workingTime(START, end, CALENDAR) as number);
const calls = {
  "working time": ENDS.map((end) => () => workingTime(START, end, CALENDAR)),
  "add working time": spans.map((span) => () => addWorkingTime(START, span, CALENDAR)),
};
printHeader("Processor µs a call", "Ten days", "Ten years", "Ratio");
for (const [name, pair] of Object.entries(calls)) {
  const [days = 0, years = 0] = await inTurns(
    pair.map((call) => () => microseconds(call)),
    { rounds: 7 },
  );
  printRow(name, days.toFixed(1), years.toFixed(1), (years / days).toFixed(2));
}
