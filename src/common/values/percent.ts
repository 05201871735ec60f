import { Decimal } from "./decimal.ts";

/** Of the fraction, so that a percentage has two fewer. */
export const PERCENT_PLACES = 6;

/** 0.125 for 12.5. */
export function fractionOf({ units, scale }: Decimal): Decimal {
  return new Decimal(units, scale + 2);
}

/** 12.5 for 0.125. */
export function percentageOf(fraction: Decimal): Decimal {
  return fraction.multiply(Decimal.of(100));
}

/** The text without its sign, which some languages put first. Null if it has none. */
export function withoutPercentSign(text: string): string | null {
  const bare = text.replace(/\s*[%％٪](?=\s*\)?\s*$)|^\s*[%％٪]\s*/, "");
  return bare === text ? null : bare;
}
