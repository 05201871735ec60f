import type { ListQuery } from "../../../client/client.ts";
import type { ColumnDescription, FieldDescription } from "../../../common/protocol/app.ts";
import type { RecordData, SingleRecord } from "../../../common/protocol/records.ts";

/** What a list hands to its editor. */
export type EditTask = CellTask | PasteTask | SetTask;

/** Where the cursor goes when a cell's editor closes: by some cells, or to where the user clicked. */
export type Exit =
  { readonly down: number; readonly right: number } | { readonly x: number; readonly y: number };

export interface CellTask {
  readonly kind: "cell";
  readonly row: RecordData;
  readonly field: FieldDescription;
  /** The cell, while it is drawn. */
  anchor(): Element | null;
  onWritten(row: RecordData): void;
  onClose(exit: Exit): void;
}

export interface PasteTask {
  readonly kind: "paste";
  readonly title: string;
  readonly cells: readonly (readonly string[])[];
  /** From the first that is pasted into. */
  readonly columns: readonly ColumnDescription[];
  readonly rows: readonly RecordData[];
  /** Asks for the records after `rows`, if there are any. */
  readonly rest: ListQuery | null;
}

export interface SetTask {
  readonly kind: "set";
  readonly selected: readonly RecordData[];
  /** Some of the selected, with what the user may do to them. */
  readonly samples: readonly SingleRecord[];
  readonly matching: { readonly query: ListQuery; readonly count: number | undefined };
  onDone(): void;
}
