import { parseDate, parseInstant } from "../time.ts";
import { EMPTY, type Reading } from "./reading.ts";

export function readDate(input: unknown): Reading {
  if (input === null || input === "") return EMPTY;
  const value = typeof input === "string" ? parseDate(input) : null;
  return value ? { value } : { problem: "must be a real date, written like 2026-03-01" };
}

export function readDateTime(input: unknown): Reading {
  if (input === null || input === "") return EMPTY;
  const value = typeof input === "string" ? parseInstant(input, null) : null;
  if (value) return { value };
  return { problem: "must be a real date and time with its offset, written like 2026-03-01T09:30:00Z" };
}
