export const BUILT_IN_STATUS = {
  BAD_REQUEST: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  WRONG_STATE: 409,
  NOT_NOW: 409,
  DUPLICATE: 409,
  IN_USE: 409,
  STALE: 412,
  TOO_LARGE: 413,
  REQUIRED: 422,
  INVALID: 422,
  RATE_LIMITED: 429,
  INTERNAL: 500,
  BUSY: 503,
} as const;

export type BuiltInCode = keyof typeof BUILT_IN_STATUS;

export interface FieldFailure {
  /** A field's name, a path into parts counted from 0 (`lines.2.amount`), or null for the record. */
  readonly field: string | null;
  readonly code: string;
  readonly detail: string;
}

/** An RFC 9457 problem document. */
export interface ProblemDocument {
  readonly status: number;
  readonly code: string;
  readonly detail: string;
  readonly errors: readonly FieldFailure[];
  /** For a failure of the server's own: what to look for in its log. */
  readonly logId?: string | undefined;
}

/** The `field` of a failure that is about the request's key: it was used before, or its write may have been stored. */
export const IDEMPOTENCY_KEY = "Idempotency-Key";

/** The code of a 409 whose `errors` are warnings. It is no `BuiltInCode`, so a specification's error of this name keeps its meaning. */
export const UNCONFIRMED = "UNCONFIRMED";
