import { parseDate, parseInstant } from "../time.ts";
import { EMPTY, type Reading } from "./reading.ts";

export function readDate(input: unknown): Reading {
  if (input === null || input === "") return EMPTY;
  const value = typeof input === "string" ? parseDate(input) : null;
  return value ? { value } : { problem: (say) => say.field.date };
}

export function readDateTime(input: unknown): Reading {
  if (input === null || input === "") return EMPTY;
  const value = typeof input === "string" ? parseInstant(input, null) : null;
  if (value) return { value };
  return { problem: (say) => say.field.instant };
}
