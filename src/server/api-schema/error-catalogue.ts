import { BUILT_IN_STATUS, type BuiltInCode, UNCONFIRMED } from "../../common/protocol/problems.ts";
import type { Model } from "../../language/model/model.ts";

export interface ErrorEntry {
  readonly code: string;
  readonly status: number;
  readonly meaning: string;
}

const MEANINGS: Readonly<Record<BuiltInCode, string>> = {
  BAD_REQUEST: "The URL, a parameter, a header or the JSON is malformed.",
  UNAUTHENTICATED: "You are not signed in, or the token is bad.",
  FORBIDDEN: "No grant allows it.",
  NOT_FOUND: "There is no such record, or you may not read it.",
  WRONG_STATE: "The action does not start from the record's state.",
  NOT_NOW: "The action's condition does not hold.",
  DUPLICATE: "Another record has the same unique value.",
  IN_USE: "Another record refers to this one.",
  STALE: "The record has changed since the version that you gave.",
  TOO_LARGE: "The request is past a limit.",
  REQUIRED: "A field is missing.",
  INVALID: "A field is unknown, or its value is wrong.",
  RATE_LIMITED: "Too many requests; try again later.",
  INTERNAL: "A fault in the server.",
  BUSY: "The database could not take the work; try again later.",
};

/** The specification's codes, then the built-in ones that it does not reword. */
export function errorCatalogue({ errors, entities }: Model): ErrorEntry[] {
  const own = [...errors].map(([code, { status, message }]) => ({
    code,
    status,
    // A placeholder may name a field that the caller is not to know of.
    meaning: Object.hasOwn(MEANINGS, code) ? message : withoutPlaceholders(message),
  }));
  const builtIn = (Object.keys(MEANINGS) as BuiltInCode[])
    .filter((code) => !errors.has(code))
    .map((code) => ({ code, status: BUILT_IN_STATUS[code], meaning: MEANINGS[code] }));
  const warns =
    [...entities.values()].some(({ warnings }) => warnings.length > 0) && !errors.has(UNCONFIRMED);
  const meaning = "The write has warnings, which are in errors. Send it again with their codes in confirm.";
  return [...own, ...builtIn, ...(warns ? [{ code: UNCONFIRMED, status: 409, meaning }] : [])];
}

function withoutPlaceholders(message: string): string {
  return message.replace(/\{\{|\}\}|\{(?:"(?:\\.|[^"\\])*"|[^"}])*\}/g, (found) =>
    found === "{{" || found === "}}" ? found.charAt(0) : "…",
  );
}
