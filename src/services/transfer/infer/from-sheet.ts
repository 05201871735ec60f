import type { CellSettings } from "../../../common/field-types/definition.ts";
import { translate } from "../../../common/i18n/server.ts";
import { tableOf } from "../../../common/syntax/align-tables.ts";
import { placesOfCurrency } from "../../../common/values/currencies.ts";
import { nameOf } from "../../../language/rules/names.ts";
import { specificationOf } from "../../../language/scaffold/blank.ts";
import type { ImportRequest } from "../import/api.ts";
import { headerKey } from "../import/columns.ts";
import { type ColumnForm, hasCutDigits } from "../sheets/cell-values.ts";
import { Convention } from "../sheets/conventions.ts";
import { openSheet } from "../sheets/open.ts";
import {
  type Cell,
  isBlank,
  type Sheet,
  type SheetRow,
  textOf,
  unreadable,
  untypedText,
} from "../sheets/sheet.ts";
import { totalsRowOf } from "../sheets/totals-row.ts";
import { ColumnGuess, type Forms, type Guess, nullsOf } from "./column-guess.ts";
import { currencyOf } from "./currency.ts";
import { entityNamedBy, labelsOf } from "./names.ts";
import { STATUS_HEADER, statesSection } from "./states.ts";

export interface SheetHints {
  readonly sheet?: string;
  readonly encoding?: string;
  readonly locale?: string;
  readonly nulls?: readonly string[];
  /** The header of a column whose values are to be the states of a workflow. */
  readonly states?: string;
}

export interface Inferred {
  readonly text: string;
  readonly entity: string;
  /** What was left open, and how to settle it. */
  readonly notes: readonly string[];
  /** Those under which the specification imports the file. */
  readonly settings: Pick<ImportRequest, "sheet" | "columns" | "match" | "nulls" | "asIs">;
}

interface SheetColumn {
  readonly index: number;
  readonly header: string;
  readonly label: string;
  readonly forms: Forms;
  readonly guess: ColumnGuess;
}

async function eachRow(sheet: Sheet, visit: (row: SheetRow) => void): Promise<void> {
  for await (const batch of sheet.rows()) batch.forEach(visit);
}

/** For each column, how an import would read it as numbers and as dates. `doubts` gets what is left open. */
async function formsOf(
  sheet: Sheet,
  settings: CellSettings,
  locale: string | undefined,
  doubts: Map<number, string>,
): Promise<Forms[]> {
  const types = [{ kind: "decimal", places: 2 }, { kind: "date" }] as const;
  const conventions = sheet.headers.map(() => types.map((type) => new Convention(type, settings)));
  await eachRow(sheet, ({ cells, number }) => {
    for (const [index, text] of cells.map(untypedText).entries())
      if (text) for (const each of conventions[index] ?? []) each.see(text.trim(), number);
  });
  const hints = { statedLocale: undefined, specifiedLocale: locale, separator: sheet.separator };
  return conventions.map((pair, index) => {
    const [number = null, moment = null] = pair.map((convention, which): ColumnForm | null => {
      const { side, doubt } = convention.decide("", conventions.flat(), hints);
      if (doubt) doubts.set(index, translate(doubt.detail));
      return doubt ? null : { type: types[which] ?? types[0], timeZone: settings.timeZone, convention, side };
    });
    return { number, moment };
  });
}

/** Shows each row to each column's guess, and gives the columns that have any cell. */
async function showRows(
  sheet: Sheet,
  columns: readonly SheetColumn[],
  nulls: readonly string[],
): Promise<SheetColumn[]> {
  const filled = new Set<number>();
  function see({ cells, number }: SheetRow): void {
    const stray = cells.slice(columns.length).find((cell) => !isBlank(cell));
    if (stray)
      throw unreadable(
        (t) =>
          `Row ${number}: ${t.importing.strayCell(JSON.stringify(textOf(stray)))}${sheet.separator ? ` ${t.importing.useQuotes}` : ""}`,
      );
    for (const { index, label, guess } of columns) {
      const cell: Cell = cells[index] ?? "";
      const isNull = nulls.includes(textOf(cell).trim());
      if (typeof cell === "object" && cell.kind === "error" && !isNull)
        throw unreadable((t) => `Row ${number}: ${t.field.sentence(label, t.column.formulaFailed)}`);
      if (!sheet.isJson && hasCutDigits(cell))
        throw unreadable(
          (t) =>
            `Row ${number}: ${t.importing.badCell(t.field.sentence(label, t.column.digitsCut), JSON.stringify(textOf(cell)))}`,
        );
      if (!isBlank(cell)) filled.add(index);
      guess.see(isNull ? null : cell);
    }
  }
  let last: SheetRow | undefined;
  await eachRow(sheet, (row) => {
    if (last) see(last);
    last = row;
  });
  const numeric = columns.flatMap(({ index, forms }) => (forms.number ? { index, form: forms.number } : []));
  if (last && !(await totalsRowOf(sheet, last, numeric))) see(last);
  return columns.filter(({ index, header }) => header !== "" || filled.has(index));
}

function statesColumn(columns: readonly SheetColumn[], header: string): SheetColumn {
  const column = columns.find((each) => headerKey(each.header) === headerKey(header));
  if (!column) throw unreadable((t) => t.importing.noColumn(JSON.stringify(header)));
  if (column.guess.choices) return column;
  throw unreadable(`"${column.header}" cannot give states. It must hold from 2 to 12 different words.`);
}

function notesOn(
  fields: readonly (SheetColumn & Guess)[],
  nulls: ReadonlySet<string>,
  hasStates: boolean,
): string[] {
  const notes = fields.flatMap(({ header, label, guess }) => {
    if (guess.signs.size > 0 && !guess.kind)
      return `${label} is left as text, since not all of it is in the app's Currency: it has ${[...guess.signs].join(", ")}. For amounts in several, give the currency a column of its own.`;
    const placeholders = [...guess.placeholders];
    const quoted = placeholders.map((text) => JSON.stringify(text));
    if (guess.kind && placeholders.length > 0) {
      return placeholders.every((text) => nulls.has(text))
        ? `In ${label}, ${quoted.join(" and ")} will be imported as empty.`
        : `${label} is left as text because of ${quoted.join(" and ")}. For the type ${guess.kind}, run init with --null ${quoted.join(" --null ")}, which empties such cells in every column.`;
    }
    return !hasStates && STATUS_HEADER.test(header) && guess.choices
      ? `${label} could be the states of a workflow, with a button for each. For that, run init with --states ${JSON.stringify(header)}.`
      : [];
  });
  if (fields.some(({ isKey }) => isKey)) return notes;
  const distinct = fields.find(({ isDistinct, type }) => isDistinct && type === "text")?.label;
  const way = distinct
    ? ` ${distinct} differs in every row: if it always will, add "- Unique: ${distinct}" and import with --match.`
    : "";
  return [...notes, `No field is Unique, so importing the file again would add its rows again.${way}`];
}

/** A specification with one entity, which can import the file. */
export async function specificationFor(path: string, name: string, hints: SheetHints): Promise<Inferred> {
  const { locale, nulls: givenNulls = [] } = hints;
  const sheet = await openSheet(path, hints);
  const { currency, notes: currencyNotes } = await currencyOf(sheet);
  const doubts = new Map<number, string>();
  const settings = { locale: locale ?? "en-US", timeZone: "UTC", currency: currency ?? "USD" };
  const { label: entity, plural } = entityNamedBy(path, settings.locale);
  const labels = labelsOf(entity, sheet.headers);
  const all = (await formsOf(sheet, settings, locale, doubts)).map((forms, index) => {
    const label = labels[index] ?? "";
    const header = sheet.headers[index] ?? "";
    return { index, header, label, forms, guess: new ColumnGuess(header, label, forms, settings) };
  });
  const columns = await showRows(sheet, all, givenNulls);
  const states = hints.states === undefined ? null : statesColumn(columns, hints.states);
  const nulls = nullsOf(columns.map(({ guess }) => guess));
  const fields = columns
    .filter((column) => column !== states)
    .map((column) => ({ ...column, ...column.guess.guess(placesOfCurrency(settings.currency), nulls) }));

  const key = fields.find(({ isKey }) => isKey);
  const title = fields.find(({ label, type }) => type === "text" && /\b(name|title|subject)$/i.test(label));
  const keys = [
    ...(title && title !== fields[0] ? [`- Title: ${title.label}`] : []),
    ...(`${entity}s` === plural ? [] : [`- Plural: ${plural}`]),
    ...(key ? [`- Unique: ${key.label}`] : []),
  ];
  const table = tableOf(
    ["Field", "Type", "Required"],
    fields.map((field) => [field.label, field.type, field === key ? "yes" : ""]),
  );
  const product = [locale && `- Locale: ${locale}`, currency && `- Currency: ${currency}`]
    .filter(Boolean)
    .join("\n");
  const paragraphs = (...texts: string[]): string => texts.filter(Boolean).join("\n\n");
  const text = specificationOf(name, {
    1: paragraphs(`Keeps track of ${plural.toLowerCase()}.`, product),
    3: paragraphs(`### ${entity}`, keys.join("\n"), table),
    ...Object.fromEntries(states ? [[4, statesSection(entity, states.guess.choices ?? [])]] : []),
  });
  const open = [...doubts].map(([index, detail]) => `${labels[index]} is left as text: ${detail}`);
  return {
    text,
    entity: nameOf(entity),
    notes: [
      ...sheet.notes.map((note) => translate(note)),
      ...currencyNotes,
      ...open,
      ...notesOn(fields, nulls, states !== null),
    ],
    settings: {
      sheet: sheet.name,
      match: key && nameOf(key.label),
      nulls: [...givenNulls, ...nulls],
      ...(states && { columns: { [states.header]: "state" }, asIs: true }),
    },
  };
}
