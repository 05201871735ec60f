import { Problem } from "../engine/problem.ts";
import { Unavailable, UnusableDatabase } from "../storage/database.ts";

/** The input is at fault, and the message says how. */
export class InputError extends Error {}

/** The command was called wrongly. */
export class UsageError extends Error {}

/** What to tell the user; null for a bug, which is worth its stack. */
export function explain(error: unknown): string | null {
  if (error instanceof Problem) {
    return error.failures.map(({ field, detail }) => (field ? `${field}: ${detail}` : detail)).join("\n  ");
  }
  if (error instanceof Unavailable) return `The database is busy, and nothing was stored. ${error.message}`;
  const told =
    error instanceof InputError || error instanceof UsageError || error instanceof UnusableDatabase;
  return told ? error.message : null;
}
