import type { Model } from "../../../language/model/model.ts";
import type { ColumnForm } from "../sheets/cell-values.ts";
import { Convention, hasConvention } from "../sheets/conventions.ts";
import { type Sheet, type SheetRow, untypedText } from "../sheets/sheet.ts";
import { totalsRowOf } from "../sheets/totals-row.ts";
import { splitSign } from "./amount-columns.ts";
import type { ImportRequest } from "./api.ts";
import type { Column } from "./columns.ts";
import type { ImportCounts } from "./counts.ts";
import { formInJson } from "./percent-columns.ts";
import { ColumnRemarks } from "./remarks.ts";

export interface FormedColumn extends Column {
  readonly form: ColumnForm;
}

export interface Layout {
  readonly columns: readonly FormedColumn[];
  /** How many rows there are to store, from the first on. */
  readonly count: number;
}

/** Reads the whole file, to decide how each column is written. */
export async function firstPass(
  model: Model,
  sheet: Sheet,
  columns: readonly Column[],
  { locale, onProgress, signal }: ImportRequest,
  counts: ImportCounts,
): Promise<Layout> {
  const settings = { locale: locale ?? model.locale, timeZone: model.timeZone, currency: model.currency };
  const conventions = new Map(
    columns.flatMap(({ index, field }) =>
      hasConvention(field.type) ? [[index, new Convention(field.type, settings)] as const] : [],
    ),
  );
  const remarks = columns.map((column) => {
    const convention = conventions.get(column.index) ?? null;
    return new ColumnRemarks(column, {
      type: column.field.type,
      timeZone: model.timeZone,
      convention,
      side: 0,
    });
  });
  let count = 0;
  let [last, short]: (SheetRow | undefined)[] = [];
  for await (const batch of sheet.rows()) {
    signal?.throwIfAborted();
    for (const row of batch) {
      for (const { index, field } of columns) {
        const convention = conventions.get(index);
        const text = convention && untypedText(splitSign(field, row.cells[index] ?? "").bare);
        if (text) convention.see(text.trim(), row.number);
      }
      for (const each of remarks) each.see(row.cells[each.column.index] ?? "", row.number);
      if (row.cells.length < sheet.headers.length && sheet.separator) short ??= row;
    }
    count += batch.length;
    last = batch.at(-1) ?? last;
    onProgress?.({ stage: "reading", done: count, total: null });
  }

  const hints = {
    statedLocale: locale,
    specifiedLocale: model.localeGiven ? model.locale : undefined,
    separator: sheet.separator,
  };
  const formed = columns.map((column) => {
    const convention = conventions.get(column.index) ?? null;
    const {
      side = 0,
      notes = [],
      doubt,
    } = convention?.decide(column.header, [...conventions.values()], hints) ?? {};
    counts.note(...notes);
    if (doubt) counts.fail(doubt.row, column, "INVALID", doubt.detail);
    const form = { type: column.field.type, timeZone: model.timeZone, convention, side };
    return { ...column, form: sheet.isJson ? formInJson(form) : form };
  });
  counts.note(...remarks.flatMap(({ notes }) => notes));
  const totals = await totalsRowOf(sheet, last, formed);
  if (totals) counts.note((t) => t.sheet.totalsRow(totals.number));
  const shortRow = short === totals ? undefined : short?.number;
  if (shortRow) counts.note((t) => t.sheet.shortRow(shortRow));
  return { columns: formed, count: totals ? count - 1 : count };
}
