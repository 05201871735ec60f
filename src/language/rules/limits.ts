import { type Decimal, magnitude, powerOfTen } from "../../common/values/decimal.ts";

/** How deep brackets and calls nest, unless the rule's place says otherwise. */
export const DEFAULT_NESTING = 64;

/** How deep a checked tree goes. Back ends recurse, and a chain of `+` is as deep as it is long. */
export const MAX_DEPTH = 200;

/** The nodes that one evaluation visits, as far as that can be told without the data. */
export const MAX_STEPS = 50_000;

export const MAX_TOKENS = 20_000;

/** The items of one `a..b`. */
export const MAX_RANGE = 10_000;

export class RangeTooLong extends Error {
  constructor() {
    super(`a range has more than ${MAX_RANGE} items`);
  }
}

/** How often one text may check a piece again, as it does the Value of a named rule at each use. */
export const MAX_EXPANSIONS = 2000;

export const MAX_PLACES = 100;
export const MAX_WHOLE_DIGITS = 100;

/** In UTF-16 units. */
export const MAX_JOINED_TEXT = 10_000_000;
export const MAX_PATTERN_LENGTH = 1000;

const TOO_LARGE = powerOfTen(MAX_WHOLE_DIGITS);

/** The number, or null if it has too many digits before the point. */
export function inRange(number: Decimal | null): Decimal | null {
  if (number === null) return null;
  const units = magnitude(number.units);
  return units < TOO_LARGE || units < TOO_LARGE * powerOfTen(number.scale) ? number : null;
}

/** How deep procedures use one another, and how many effects they can add to one cell or procedure. */
export const MAX_PROCEDURE_DEPTH = 16;
export const MAX_PROCEDURE_EFFECTS = 1000;
