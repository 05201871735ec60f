/** Division and `mean` keep this many places. */
export const QUOTIENT_PLACES = 12;

/** Text such as `1e999999999` would otherwise build a number that fills the memory. */
const MAX_PARSED_DIGITS = 400;

const NUMBER = /^([+-]?)(\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

/** With 14 digits at most, the error of floating point is far below half a unit. */
const SHORT_NUMBER = /^-?\d{1,10}(?:\.\d{1,4})?$/;

export type Rounding = "half away from zero" | "floor" | "ceiling";

const SMALL_POWERS: readonly bigint[] = Array.from({ length: 40 }, (_, n) => 10n ** BigInt(n));

export function powerOfTen(exponent: number): bigint {
  return SMALL_POWERS[exponent] ?? 10n ** BigInt(exponent);
}

export function magnitude(units: bigint): bigint {
  return units < 0n ? -units : units;
}

function roundedQuotient(dividend: bigint, divisor: bigint, rounding: Rounding): bigint {
  const truncated = dividend / divisor;
  const remainder = dividend % divisor;
  if (remainder === 0n) return truncated;
  const negative = dividend < 0n !== divisor < 0n;
  const away =
    rounding === "half away from zero"
      ? magnitude(remainder) * 2n >= magnitude(divisor)
      : negative === (rounding === "floor");
  return away ? truncated + (negative ? -1n : 1n) : truncated;
}

/** An exact number: `units / 10^scale`. */
export class Decimal {
  static readonly ZERO: Decimal = new Decimal(0n, 0);

  readonly units: bigint;
  readonly scale: number;

  constructor(units: bigint, scale: number) {
    this.units = units;
    this.scale = scale;
  }

  static of(integer: number | bigint): Decimal {
    return new Decimal(BigInt(integer), 0);
  }

  /** Reads `12`, `-0.5`, `.5` or `1e-7`; null for anything else. */
  static parse(text: string): Decimal | null {
    if (SHORT_NUMBER.test(text)) {
      const point = text.indexOf(".");
      const scale = point < 0 ? 0 : text.length - point - 1;
      return new Decimal(BigInt(Math.round(Number(text) * 10 ** scale)), scale);
    }
    const match = text.length <= MAX_PARSED_DIGITS ? NUMBER.exec(text) : null;
    if (!match) return null;
    const [, sign, whole = "", fraction = "", exponent = "0"] = match;
    const scale = fraction.length - Number(exponent);
    if (whole + fraction === "" || Math.abs(scale) > MAX_PARSED_DIGITS) return null;
    const units = BigInt(whole + fraction) * (sign === "-" ? -1n : 1n);
    return scale < 0 ? new Decimal(units * powerOfTen(-scale), 0) : new Decimal(units, scale);
  }

  /** The units at another scale, rounded half away from zero if that scale is too coarse. */
  unitsAt(scale: number): bigint {
    if (scale === this.scale) return this.units;
    if (scale > this.scale) return this.units * powerOfTen(scale - this.scale);
    return roundedQuotient(this.units, powerOfTen(this.scale - scale), "half away from zero");
  }

  add(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    return new Decimal(this.unitsAt(scale) + other.unitsAt(scale), scale);
  }

  subtract(other: Decimal): Decimal {
    return this.add(other.negate());
  }

  multiply(other: Decimal): Decimal {
    return new Decimal(this.units * other.units, this.scale + other.scale);
  }

  /** Null when dividing by zero. */
  divide(other: Decimal, places: number = QUOTIENT_PLACES): Decimal | null {
    if (other.units === 0n) return null;
    const dividend = this.units * powerOfTen(other.scale + places);
    const divisor = other.units * powerOfTen(this.scale);
    return new Decimal(roundedQuotient(dividend, divisor, "half away from zero"), places);
  }

  negate(): Decimal {
    return new Decimal(-this.units, this.scale);
  }

  abs(): Decimal {
    return this.units < 0n ? this.negate() : this;
  }

  /** Negative places round to tens, hundreds and so on. */
  round(places: number, rounding: Rounding = "half away from zero"): Decimal {
    if (places >= this.scale) return this;
    const units = roundedQuotient(this.units, powerOfTen(this.scale - places), rounding);
    return places < 0 ? new Decimal(units * powerOfTen(-places), 0) : new Decimal(units, places);
  }

  compare(other: Decimal): -1 | 0 | 1 {
    const scale = Math.max(this.scale, other.scale);
    const left = this.unitsAt(scale);
    const right = other.unitsAt(scale);
    if (left === right) return 0;
    return left < right ? -1 : 1;
  }

  /** Whether it can be written with this many places and lose nothing. */
  fitsPlaces(places: number): boolean {
    return places >= this.scale || this.units % powerOfTen(this.scale - places) === 0n;
  }

  toFixed(places: number): string {
    const units = this.unitsAt(places);
    const digits = String(magnitude(units)).padStart(places + 1, "0");
    const point = digits.length - places;
    const text = places === 0 ? digits : `${digits.slice(0, point)}.${digits.slice(point)}`;
    return units < 0n ? `-${text}` : text;
  }

  /** Without trailing zeros, so that equal numbers read alike whatever their scale. */
  toString(): string {
    const text = this.toFixed(this.scale);
    if (this.scale === 0) return text;
    let end = text.length;
    while (text[end - 1] === "0") end--;
    return text.slice(0, text[end - 1] === "." ? end - 1 : end);
  }
}

/** From JSON, where a number may come as a number or as text. Null for anything else. */
export function asDecimal(input: unknown): Decimal | null {
  if (input instanceof Decimal) return input;
  return typeof input === "string" || typeof input === "number" ? Decimal.parse(String(input)) : null;
}
