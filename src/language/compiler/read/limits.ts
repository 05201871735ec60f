import { Decimal } from "../../../common/values/decimal.ts";
import { DEFAULT_MAX_WORK } from "../../model/limits.ts";
import type { Call, Constant, Limits } from "../../model/model.ts";
import { type Draft, placeOf } from "../draft.ts";
import { linkLastsOf } from "./private-links.ts";

const MB = 1024 * 1024;

/** `unit` is how many of the model's units one of the author's makes. */
const LIMITS = {
  MAX_BODY_MB: { unit: MB, most: 256, form: "a number of megabytes" },
  MAX_UPLOAD_MB: { unit: MB, most: 500, form: "a number of megabytes" },
  MAX_IMPORT_MB: { unit: MB, most: 10_000, form: "a number of megabytes" },
  MAX_IMPORT_ROWS: { unit: 1, most: 1_000_000, form: "a whole number" },
  MAX_PAGE_SIZE: { unit: 1, most: 100_000, form: "a whole number" },
  MAX_PARTS: { unit: 1, most: 100_000, form: "a whole number" },
  MAX_WORK: { unit: 1, most: 100_000_000_000, form: "a whole number" },
  MAX_REQUESTS_PER_MINUTE: { unit: 1, most: 1_000_000_000_000, form: "a whole number" },
  CALL_TRIES: { unit: 1, most: 1000, form: "a whole number" },
  CALL_TIMEOUT: { unit: 1000, most: 3600, form: "a duration, or a number of seconds," },
} as const;

export const LIMIT_NAMES: readonly string[] = [...Object.keys(LIMITS), "KEEP_DELETED", "LINK_LASTS"];

export function readLimits(draft: Draft, calls: Iterable<Call>): Limits {
  function limit(name: keyof typeof LIMITS): number | null {
    const constant = draft.constants.get(name);
    if (!constant) return null;
    const { unit, most, form } = LIMITS[name];
    const amount = amountOf(constant, unit, name === "CALL_TIMEOUT");
    if (amount >= 1 && amount <= most * unit) return amount;
    const message = `${name} is one of the engine's limits, and cannot have this value.`;
    draft.report.add(
      "bad-value",
      placeOf(draft, constant),
      message,
      `Give it ${form} above 0 and up to ${most}.`,
    );
    return null;
  }
  const requests = limit("MAX_REQUESTS_PER_MINUTE");
  return {
    maxBodyBytes: limit("MAX_BODY_MB") ?? 2 * MB,
    maxUploadBytes: limit("MAX_UPLOAD_MB") ?? 25 * MB,
    maxImportBytes: limit("MAX_IMPORT_MB") ?? 200 * MB,
    maxImportRows: limit("MAX_IMPORT_ROWS") ?? 10_000,
    maxPageSize: limit("MAX_PAGE_SIZE") ?? 500,
    maxParts: limit("MAX_PARTS") ?? 2000,
    maxWork: limit("MAX_WORK") ?? DEFAULT_MAX_WORK,
    requestsPerMinute: requests ?? 6000,
    anonymousRequestsPerMinute: requests ?? 120,
    anonymousWritesPerMinute: requests ?? 20,
    callTries: limit("CALL_TRIES") ?? 10,
    callTimeoutMs: limit("CALL_TIMEOUT") ?? 15_000,
    keepDeleted: keepDeletedOf(draft),
    linkLasts: linkLastsOf(
      draft,
      [...calls].some(({ delivery }) => "linkAs" in delivery),
    ),
  };
}

/** It erases, so it must not take over a constant that its author has put to another use. */
function keepDeletedOf(draft: Draft): Limits["keepDeleted"] {
  const constant = draft.constants.get("KEEP_DELETED");
  if (!constant) return null;
  const { type, value } = constant;
  const isDuration = typeof value === "number" && value >= 0;
  const isUsed = draft.vocabulary.usedConstants?.has("KEEP_DELETED");
  if (isDuration && !isUsed) return type.kind === "months" ? { months: value } : { milliseconds: value };
  if (isDuration) {
    draft.report.add(
      "shadowed",
      placeOf(draft, constant),
      "A rule uses KEEP_DELETED, so it is a constant of your own, and erases no deleted record.",
      "To have them erased, give the rules a constant of another name, and make that the Value of KEEP_DELETED.",
    );
  } else if (!isUsed) {
    draft.report.add(
      "unused",
      placeOf(draft, constant),
      "KEEP_DELETED is not a duration of zero or more, so it erases no deleted record.",
      'Give it one, such as duration("P30D") or duration("P7Y").',
    );
  }
  return null;
}

/** NaN if the constant is of the wrong kind. */
function amountOf({ type, value }: Constant, unit: number, isTime: boolean): number {
  if (isTime && type.kind === "duration") return Number(value);
  if (!(value instanceof Decimal) || (unit === 1 && !value.fitsPlaces(0))) return Number.NaN;
  return Number(value.multiply(Decimal.of(unit)).unitsAt(0));
}
