import { useWindowEvent } from "@mantine/hooks";
import type { RecordData } from "../../../common/protocol/records.ts";
import { announce } from "../../common/messages.ts";
import { useApp } from "../../data/app.ts";
import { read } from "../../data/values.ts";
import { cellText, withoutHeadings } from "../../form/paste/cell-text.ts";
import { parseCells, printCells } from "../../form/paste/tab-separated.ts";
import { isRecord } from "../lines.ts";
import type { TableProps } from "../long-table.tsx";
import { toolText } from "../messages.ts";
import type { EditTask } from "./tasks.ts";
import type { Range } from "./use-cursor.ts";

interface GridClipboard {
  copy(): string;
  paste(text: string): void;
  clear(): void;
}

/** Copies the range, and pastes from its first cell. `isFocused` tells whether the keyboard is the grid's. */
export function useGridClipboard(
  { lines, columns, rest }: Pick<TableProps, "lines" | "columns" | "rest">,
  range: Range | null,
  isFocused: () => boolean,
  onEdit: (task: EditTask) => void,
): GridClipboard {
  const { formats } = useApp();
  const text = toolText();

  function inRange(): { rows: RecordData[]; fields: typeof columns } {
    if (!range) return { rows: [], fields: [] };
    const { from, to } = range;
    return {
      rows: lines.slice(from.line, to.line + 1).filter(isRecord),
      fields: columns.slice(from.column, to.column + 1),
    };
  }

  function copy(): string {
    const { rows, fields } = inRange();
    announce(text.grid.copied(rows.length, formats.count(rows.length)));
    return printCells(
      rows.map((row) => fields.map(({ path, type }) => cellText(type, read(row, path), formats))),
    );
  }

  function fill(title: string, cell: string): void {
    const { rows, fields } = inRange();
    const cells = rows.map(() => fields.map(() => cell));
    if (rows.length > 0) onEdit({ kind: "paste", title, cells, columns: fields, rows, rest: null });
  }

  function paste(copied: string): void {
    if (!range || copied === "") return;
    const parsed = parseCells(copied);
    if (parsed.length === 1 && parsed[0]?.length === 1)
      return void fill(text.paste.title, parsed[0][0] ?? "");
    const fields = columns.slice(range.from.column);
    const cells = withoutHeadings(
      parsed,
      fields.map(({ label }) => label),
    );
    // It goes on past a group's end only within the range, since the rows in between may not be shown.
    const selected = inRange().rows;
    const below = lines.slice(range.to.line + 1);
    const end = below.findIndex((line) => !isRecord(line));
    const rows = [...selected, ...below.slice(0, end < 0 ? undefined : end).filter(isRecord)];
    onEdit({ kind: "paste", title: text.paste.title, cells, columns: fields, rows, rest });
  }

  // With the focus outside any input, browsers send these events to the body.
  useWindowEvent("copy", (event) => {
    if (!range || !isFocused()) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", copy());
  });
  useWindowEvent("paste", (event) => {
    if (!range || !isFocused()) return;
    event.preventDefault();
    paste(event.clipboardData?.getData("text/plain") ?? "");
  });

  return { copy, paste, clear: () => fill(text.grid.clear, "") };
}
