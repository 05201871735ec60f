import { UNUSUAL_PLACES, USUAL_PLACES } from "../../../../common/values/currencies.ts";
import { QUOTIENT_PLACES } from "../../../../common/values/decimal.ts";
import { MAX_RANGE, MAX_WHOLE_DIGITS, RangeTooLong } from "../../../../language/rules/limits.ts";
import { FEWEST_PLACES, MOST_PLACES } from "../../../../language/rules/scalar-functions.ts";
import { returning, routine } from "./routine.ts";

const GUARDED_PLACES = QUOTIENT_PLACES + 1;

const CURRENCY_PLACES = UNUSUAL_PLACES.map(
  ([places, codes]) => `WHEN currency IN ('${codes.join("', '")}') THEN ${places}`,
).join(" ");

export const NUMBER_ROUTINES: readonly string[] = [
  returning("nf_in_range(n numeric) RETURNS numeric", `CASE WHEN abs(n) < 1e${MAX_WHOLE_DIGITS} THEN n END`),

  // `/` rounds at a scale of its own choice, and rounding twice can go wrong. div() only cuts off.
  returning(
    "nf_divide(a numeric, b numeric) RETURNS numeric",
    `nf_in_range(round(div(a * 1e${GUARDED_PLACES}, nullif(b, 0)) * 1e-${GUARDED_PLACES}, ${QUOTIENT_PLACES}))`,
  ),

  // `direction` is -1 for down, 1 for up, and 0 for the nearest.
  routine(
    "nf_round(n numeric, asked numeric, direction integer) RETURNS numeric",
    `DECLARE places integer; cut numeric;
    BEGIN
      IF asked <> trunc(asked) OR asked NOT BETWEEN ${FEWEST_PLACES} AND ${MOST_PLACES} THEN RETURN NULL; END IF;
      places := least(greatest(asked, ${-MAX_WHOLE_DIGITS - 1}), scale(n));
      IF direction = 0 THEN RETURN nf_in_range(round(n, places)); END IF;
      cut := trunc(n, places);
      IF sign(n - cut) = direction THEN cut := cut + CAST(concat(direction, 'e', -places) AS numeric); END IF;
      RETURN nf_in_range(cut);
    END`,
  ),

  returning("nf_modulo(a numeric, b numeric) RETURNS numeric", "(a % nullif(b, 0) + b) % nullif(b, 0)"),

  routine(
    "nf_range(last numeric) RETURNS jsonb",
    `BEGIN
      IF last >= ${MAX_RANGE} THEN RAISE program_limit_exceeded USING MESSAGE = '${new RangeTooLong().message}'; END IF;
      RETURN to_jsonb(ARRAY(SELECT generate_series(0, CAST(greatest(last, -1) AS integer))));
    END`,
  ),

  returning(
    "nf_amount_text(n numeric, currency text) RETURNS text",
    `CAST(round(n, greatest(min_scale(n), (CASE ${CURRENCY_PLACES} ELSE ${USUAL_PLACES} END))) AS text)`,
  ),

  returning("nf_span(n numeric) RETURNS bigint", `CASE WHEN abs(n) <= ${Number.MAX_SAFE_INTEGER} THEN n END`),
];
