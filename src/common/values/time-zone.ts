import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "./duration.ts";

interface Zone {
  readonly formatter: Intl.DateTimeFormat;
  /** The offset at the start of each UTC day that was asked about, because Intl is slow. */
  readonly offsets: Map<number, number>;
}

const MAX_REMEMBERED_DAYS = 20_000;
const OFFSET = /GMT([+\-−])(\d\d):(\d\d)(?::(\d\d))?/;

const zones = new Map<string, Zone>();

function offsetFormatter(timeZone: string): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat("en-US", { timeZone, year: "numeric", timeZoneName: "longOffset" });
}

/** An IANA name. Offsets such as `+01:00` are refused, because only some runtimes know them. */
export function isTimeZone(name: string): boolean {
  if (name === "UTC") return true;
  if (!/^[A-Za-z]/.test(name)) return false;
  try {
    offsetFormatter(name);
    return true;
  } catch {
    return false;
  }
}

function zoneNamed(name: string): Zone {
  let zone = zones.get(name);
  if (!zone) {
    zone = { formatter: offsetFormatter(name), offsets: new Map() };
    zones.set(name, zone);
  }
  return zone;
}

function readOffset(zone: Zone, ms: number): number {
  const [, sign = "+", hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(zone.formatter.format(ms)) ?? [];
  const offset = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds) * SECOND_MS;
  return sign === "+" ? offset : -offset;
}

function offsetOnDay(zone: Zone, day: number): number {
  let offset = zone.offsets.get(day);
  if (offset === undefined) {
    if (zone.offsets.size >= MAX_REMEMBERED_DAYS) zone.offsets.clear();
    offset = readOffset(zone, day * DAY_MS);
    zone.offsets.set(day, offset);
  }
  return offset;
}

/** The zone's wall-clock time at `ms`, given as the milliseconds at which a UTC clock shows that same time. */
export function wallClockAt(ms: number, timeZone: string): number {
  if (timeZone === "UTC") return ms;
  const zone = zoneNamed(timeZone);
  const day = Math.floor(ms / DAY_MS);
  const offset = offsetOnDay(zone, day);
  return ms + (offset === offsetOnDay(zone, day + 1) ? offset : readOffset(zone, ms));
}

/**
 * The reverse of `wallClockAt`. A time that occurs twice means the first, and a skipped one moves forward by
 * the gap.
 */
export function momentOf(wallClock: number, timeZone: string): number {
  if (timeZone === "UTC") return wallClock;
  const byOffsetAt = (ms: number): number => wallClock - (wallClockAt(ms, timeZone) - ms);
  const before = byOffsetAt(wallClock - DAY_MS);
  if (wallClockAt(before, timeZone) === wallClock) return before;
  const after = byOffsetAt(wallClock + DAY_MS);
  return wallClockAt(after, timeZone) === wallClock ? after : before;
}

/** A stretch of time in which a zone's clocks do not change. */
export interface OffsetPeriod {
  readonly from: number;
  readonly offset: number;
}

/** Since 1970, no zone's clocks have changed and changed back within this time. */
const SAMPLING_MS = 6 * DAY_MS;

/** The first begins at `from`. Both ends are whole seconds. It is slow, so keep the answer. */
export function offsetPeriods(timeZone: string, from: number, to: number): OffsetPeriod[] {
  if (timeZone === "UTC") return [{ from, offset: 0 }];
  const zone = zoneNamed(timeZone);
  let offset = readOffset(zone, from);
  const periods = [{ from, offset }];
  for (let before = from; before < to; ) {
    let after = before + SAMPLING_MS;
    if (readOffset(zone, after) !== offset) {
      while (after - before > SECOND_MS) {
        const middle = before + Math.floor((after - before) / 2 / SECOND_MS) * SECOND_MS;
        if (readOffset(zone, middle) === offset) before = middle;
        else after = middle;
      }
      offset = readOffset(zone, after);
      periods.push({ from: after, offset });
    }
    before = after;
  }
  return periods;
}
