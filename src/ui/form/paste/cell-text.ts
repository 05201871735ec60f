import type { FieldType } from "../../../common/protocol/field-type.ts";
import type { Choices, Reference } from "../../../common/protocol/records.ts";
import { escapeFormula, unescapeFormula } from "../../../common/values/cells/formula-escape.ts";
import { currencySigns, decimalMarkOf, numberReadings } from "../../../common/values/cells/numbers.ts";
import { booleanOf, cellItems, choiceOf, choicesOf, loosely } from "../../../common/values/cells/words.ts";
import { listOf } from "../../data/values.ts";
import type { ParsedControl } from "../../field-types/definition.ts";
import { uiOf } from "../../field-types/index.ts";
import { t } from "../../i18n/index.ts";
import { toolText } from "../../list/messages.ts";
import { EXAMPLE_TIME } from "../../values/date-text.ts";
import type { Formats } from "../../values/formats.ts";
import type { Edit } from "../draft.ts";

// A field's value as the text of a spreadsheet's cell, and back. Both go by the control that a form has for it.

/** The server searches for up to 16 words, in up to 500 characters. */
const SEARCHED = { words: 12, characters: 400 };

export function cellText(type: FieldType, value: unknown, formats: Formats): string {
  const control = uiOf(type).input(type, formats);
  const items = listOf(value);
  if (items.length === 0) return "";
  // A number's minus is no formula, and must not be escaped.
  if (control.kind === "parsed") return control.print(String(value));
  if (control.kind === "date")
    return (control.withTime ? formats.dateText.printInstant : formats.dateText.printDate)(String(value));
  return escapeFormula(items.map((item) => uiOf(type).format(type, item, formats)).join("; "));
}

/** Whether text can stand for a value of this type. */
export function takesText(type: FieldType, formats: Formats): boolean {
  const { kind } = uiOf(type).input(type, formats);
  return kind !== "files" && kind !== "read-only";
}

/** As it is typed or, failing that, as a sheet shows it: with its currency's sign, or in brackets for a minus. */
function parsedNumber(
  control: ParsedControl,
  text: string,
  formats: Formats,
): ReturnType<ParsedControl["parse"]> {
  const typed = control.parse(text);
  if ("value" in typed || control.inputMode === "text") return typed;
  const { locale, currency, currencySign, numberText } = formats;
  const signs =
    control.prefix === currencySign ? currencySigns(locale, currency) : listOf(control.prefix).map(String);
  const number = numberReadings(text, signs)[decimalMarkOf(locale) === "." ? 0 : 1];
  return number === null ? typed : control.parse(numberText.print(number));
}

/** Null for the title of a record, which `lookUp` reads. */
export function readCell(type: FieldType, cell: string, formats: Formats): Edit | null {
  const ui = uiOf(type);
  const control = ui.input(type, formats);
  const text = unescapeFormula(cell).trim();
  const refused = (parseError: string): Edit => ({ value: null, text, parseError });
  const { paste } = toolText();
  if (text === "") return { value: control.kind === "checkbox" ? false : ui.isList ? [] : null };
  switch (control.kind) {
    case "line":
      return /[\r\n]/.test(text) ? refused(paste.oneLine) : { value: text };
    case "paragraphs":
      return { value: text };
    case "parsed": {
      const parsed = parsedNumber(control, text, formats);
      return "value" in parsed ? parsed : refused(parsed.parseError);
    }
    case "date": {
      const { parseDate, parseInstant, printDate, printInstant } = formats.dateText;
      const value = (control.withTime ? parseInstant : parseDate)(text);
      if (value) return { value };
      return refused(
        control.withTime
          ? t.form.notInstant(printInstant(EXAMPLE_TIME))
          : t.form.notDate(printDate(EXAMPLE_TIME.slice(0, 10))),
      );
    }
    case "checkbox": {
      const value = booleanOf(text);
      return value === null ? refused(paste.notYesOrNo(text)) : { value };
    }
    case "select":
    case "multi-select": {
      const { choices } = control;
      const named = ui.isList ? choicesOf(choices, text) : [choiceOf(choices, text)];
      const unknown = named.find((each) => !choices.includes(each));
      if (unknown !== undefined) return refused(paste.noChoice(unknown));
      return { value: ui.isList ? choices.filter((each) => named.includes(each)) : named[0] };
    }
    case "picker":
      return null;
    case "files":
    case "read-only":
      return refused(paste.locked);
  }
}

/** Takes only a whole title that one record has, among those that the field's picker offers. */
export async function lookUp(
  type: FieldType,
  cell: string,
  find: (search: string) => Promise<Choices>,
): Promise<Edit> {
  const text = unescapeFormula(cell).trim();
  const { paste } = toolText();
  async function named(title: string): Promise<Reference[]> {
    const { items } = await find(title.split(/\s+/, SEARCHED.words).join(" ").slice(0, SEARCHED.characters));
    const exact = items.filter((item) => item.title === title);
    return exact.length > 0 ? exact : items.filter((item) => loosely(item.title ?? "") === loosely(title));
  }
  const { isList } = uiOf(type);
  // A title can hold the comma that would otherwise part two.
  const whole = await named(text);
  const titles = isList && whole.length === 0 ? cellItems(text) : [text];
  const found = new Map<string, Reference>();
  for (const title of titles) {
    const [only, other] = title === text ? whole : await named(title);
    if (!only || other)
      return { value: null, text, parseError: (only ? paste.ambiguous : paste.noRecord)(title) };
    found.set(only.id, only);
  }
  return { value: isList ? [...found.values()] : ([...found.values()][0] ?? null) };
}

/** Drops a first row that has the labels of the columns that it would go into: two of them, or its only one. */
export function withoutHeadings(rows: readonly string[][], labels: readonly string[]): readonly string[][] {
  const first = rows[0]?.slice(0, labels.length) ?? [];
  const headings = first.filter((cell, index) => loosely(cell) === loosely(labels[index] ?? ""));
  return rows.length > 1 && headings.length >= Math.min(first.length, 2) ? rows.slice(1) : rows;
}
