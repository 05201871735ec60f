import type { FieldType } from "../protocol/field-type.ts";
import type { Json } from "../protocol/json.ts";
import { said } from "../words/server.ts";
import { readInput } from "./fields/index.ts";
import { parseInstant } from "./time.ts";

export interface CellSettings {
  readonly locale: string;
  readonly timeZone: string;
  readonly currency: string;
}

/** `input` is the value as the API takes it. `problem` follows the field's label. */
export type CellReading = { readonly input: Json } | { readonly problem: string };

/**
 * Reads what a person or a spreadsheet wrote in a cell, for a field that holds neither records nor
 * files. A blank is null. Text that could mean two things is a problem, never a guess.
 */
export function readCell(type: FieldType, cell: string, settings: CellSettings): CellReading {
  const text = cell.trim();
  if (text === "") return { input: null };
  const reading = interpret(type, text, settings);
  if ("problem" in reading) return reading;
  const checked = readInput(type, reading.input);
  return "problem" in checked ? { problem: said(checked.problem) } : reading;
}

/** The items of a cell that holds several: between semicolons if it has any, else between commas. */
export function cellItems(cell: string): string[] {
  return cell
    .split(cell.includes(";") ? ";" : ",")
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

function interpret(type: FieldType, text: string, settings: CellSettings): CellReading {
  switch (type.kind) {
    case "integer":
    case "decimal":
    case "money":
      return readNumber(type, text, settings);
    case "boolean":
      if (/^(?:yes|y|true|1|x|✓)$/i.test(text)) return { input: true };
      return /^(?:no|n|false|0)$/i.test(text) ? { input: false } : { problem: "must be yes or no" };
    case "date":
      return /^\d{4}-\d\d-\d\d$/.test(text)
        ? { input: text }
        : { problem: "must be a date written year-month-day, such as 2030-12-31" };
    case "date-time": {
      const instant = parseInstant(text.replace(/^(\d{4}-\d\d-\d\d) +/, "$1T"), settings.timeZone);
      return instant ? { input: instant } : { problem: "must be a date and time such as 2030-12-31 17:30" };
    }
    case "one of":
      return { input: choiceOf(type.choices, text) };
    case "any of":
      return {
        input: (type.choices.includes(text) ? [text] : cellItems(text)).map((item) =>
          choiceOf(type.choices, item),
        ),
      };
    default:
      return { input: text };
  }
}

function choiceOf(choices: readonly string[], text: string): string {
  return choices.find((choice) => choice.toLowerCase() === text.toLowerCase()) ?? text;
}

interface Conventions {
  readonly point: "." | ",";
  /** The currency's code and signs, longest first. */
  readonly signs: readonly string[];
}

const knownConventions = new Map<string, Conventions>();

function conventionsOf({ locale, currency }: CellSettings): Conventions {
  const key = `${locale} ${currency}`;
  const known = knownConventions.get(key);
  if (known) return known;
  const parts = (["symbol", "narrowSymbol", "code"] as const).flatMap((currencyDisplay) =>
    new Intl.NumberFormat(locale, {
      style: "currency",
      currency,
      currencyDisplay,
      minimumFractionDigits: 1,
    }).formatToParts(1.5),
  );
  const conventions: Conventions = {
    point: parts.some(({ type, value }) => type === "decimal" && value === ",") ? "," : ".",
    signs: parts
      .flatMap(({ type, value }) => (type === "currency" ? value : []))
      .sort((a, b) => b.length - a.length),
  };
  knownConventions.set(key, conventions);
  return conventions;
}

/** Digits in threes (or, as in India, twos before the last three), with one mark throughout. */
const GROUPED = /^[1-9]\d{0,2}([.,' ])(?:(?:\d{3}\1)*|(?:\d\d\1)*)\d{3}$/;
const MAX_NUMBER_LENGTH = 100;

function readNumber(
  type: FieldType & { readonly places: number },
  text: string,
  settings: CellSettings,
): CellReading {
  const { point, signs } = conventionsOf(settings);
  const advice = { problem: `must be a number such as 1234${type.places > 0 ? `${point}5` : ""}` };
  if (text.length > MAX_NUMBER_LENGTH) return advice;
  let rest = text.replace(/\s/g, " ").replace(/[−–]/g, "-").replaceAll("’", "'");
  rest = rest.replace(/^\((.*)\)$/, "-$1");
  const sign =
    type.kind === "money" &&
    signs.find((one) => rest.endsWith(one) || rest.replace(/^[+-]/, "").startsWith(one));
  if (sign) rest = rest.replace(sign, "");
  const [, minus = "", digits = ""] = /^ *(?:(-)|\+)? *([\d.,' ]*\d) *$/.exec(rest) ?? [];

  // Where the locale has a decimal comma, a point is still one wherever it cannot mark thousands.
  const hasLonePoint = point === "," && /^\d*\.\d+$/.test(digits);
  if (hasLonePoint && GROUPED.test(digits) && type.places >= 3) {
    const readings = `${digits.replace(".", "")} or ${digits.replace(".", ",")}`;
    return { problem: `could mean two numbers, so it must be written ${readings}` };
  }
  const [whole = "", fraction, ...more] = digits.split(hasLonePoint && !GROUPED.test(digits) ? "." : point);
  const isSound = (/^\d*$/.test(whole) || GROUPED.test(whole)) && /^\d+$/.test(fraction ?? "0");
  if (digits === "" || !isSound || more.length > 0) return advice;
  const places = fraction?.replace(/0+$/, "");
  const number = `${minus}${whole.replace(/\D/g, "").replace(/^0+/, "") || "0"}${places ? `.${places}` : ""}`;
  // Past 15 digits a JSON number would be rounded; as text, it is refused for its length.
  return { input: type.kind === "integer" && !places && number.length <= 16 ? Number(number) : number };
}
