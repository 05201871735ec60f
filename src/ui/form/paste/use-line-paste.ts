import { type ClipboardEvent, use, useEffect, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { messageOf } from "../../common/messages.ts";
import { useApp } from "../../data/app.ts";
import { runEach } from "../../list/bulk/run-each.ts";
import { toolText } from "../../list/messages.ts";
import type { Edit } from "../draft.ts";
import type { FormParts } from "../form-tree.ts";
import { ChoiceSource } from "../picker.tsx";
import { lookUp, readCell, takesText, withoutHeadings } from "./cell-text.ts";
import { type LinePaste, planPaste, withFound, withoutPaste, withPaste } from "./pasted-lines.ts";
import { parseCells } from "./tab-separated.ts";

const MAX_ROWS = 500;

interface LinePasting {
  /** What the last paste did. */
  readonly report: string | null;
  readonly undo: (() => void) | null;
  onPaste(event: ClipboardEvent, position: number): void;
}

/** Spreads a spreadsheet's cells over the lines of a form, from the field that has the cursor. */
export function useLinePaste(path: string, parts: FormParts): LinePasting {
  const { formats } = useApp();
  const find = use(ChoiceSource);
  const [last, setLast] = useState<{ report: string; paste: LinePaste | null } | null>(null);
  // A search sees the form's input, which must have the pasted lines by then.
  const latest = useRef({ find, parts });
  useLayoutEffect(() => {
    latest.current = { find, parts };
  });
  const searches = useRef(new AbortController());
  useEffect(() => {
    searches.current = new AbortController();
    return () => searches.current.abort();
  }, []);

  async function search(key: string, name: string, awaited: Edit): Promise<void> {
    const type = parts.entity.fields.find((field) => field.name === name)?.type;
    const position = (): number => latest.current.parts.rows.findIndex((row) => row.key === key);
    if (!type || position() < 0) return;
    const found = await lookUp(type, awaited.text ?? "", (text) =>
      latest.current.find(`${path}.${position()}.${name}`, text, searches.current.signal),
    ).catch((error: unknown): Edit => ({ ...awaited, parseError: messageOf(error) }));
    latest.current.parts.change((now) => withFound(now, key, name, awaited, { ...found, pasted: true }));
  }

  function onPaste(event: ClipboardEvent, position: number): void {
    const target = event.target as Element;
    const copied = event.clipboardData.getData("text/plain");
    const cells = parseCells(copied);
    // Lines of prose belong in a long text.
    const spreads = copied.includes("\t") || (cells.length > 1 && !(target instanceof HTMLTextAreaElement));
    if (!spreads || target.closest(".part") !== event.currentTarget) return;
    const shown = parts.rows[position]?.fields.filter(({ hidden, parts: inner }) => !hidden && !inner) ?? [];
    const name = target.closest<HTMLElement>("[data-field]")?.dataset.field;
    const start = shown.findIndex(({ field }) => field.name === name);
    if (start < 0) return;
    event.preventDefault();

    const text = toolText().paste;
    const columns = shown.slice(start);
    const labels = columns.map(({ field }) => field.label);
    const given = withoutHeadings(cells, labels);
    if (given.length > MAX_ROWS)
      return void setLast({ report: text.tooMany(formats.count(MAX_ROWS)), paste: null });
    // A blank row keeps its line as it is, and adds none.
    const room = parts.rows.length - position;
    const filled = given.filter((row, index) => index < room || row.some((cell) => cell.trim() !== ""));
    const rows = parts.resizable ? filled : filled.slice(0, room);
    const awaited = new Set<Edit>();
    const lines = rows.map((row, index) => {
      const isBlank = row.every((cell) => cell.trim() === "");
      const edits = columns.flatMap(({ field, writable }, column): [string, Edit][] => {
        const cell = row[column];
        if (cell === undefined || isBlank || !writable || !takesText(field.type, formats)) return [];
        // An empty cell leaves a new line its default.
        if (cell.trim() === "" && field.hasDefault && !parts.drafts[position + index]?.stored) return [];
        const read = readCell(field.type, cell, formats);
        const edit = {
          ...(read ?? { value: null, text: cell, parseError: text.searching }),
          pasted: read !== null,
        };
        if (!read) awaited.add(edit);
        return [[field.name, edit]];
      });
      return new Map(edits);
    });

    const paste = planPaste(parts.drafts, position, lines);
    const width = Math.max(...rows.map((row) => row.findLastIndex((cell) => cell.trim() !== "") + 1));
    const locked = columns
      .slice(0, width)
      .filter(({ field, writable }) => !writable || !takesText(field.type, formats));
    const report = [
      text.pasted(rows.length, formats.count(rows.length)),
      locked.length > 0 && text.leftOut(locked.map(({ field }) => field.label).join(", ")),
      width > columns.length && text.tooWide,
      rows.length < filled.length && text.tooLong(formats.count(filled.length - rows.length)),
    ];
    flushSync(() => {
      parts.change((now) => withPaste(now, paste));
      setLast({ report: report.filter(Boolean).join(" "), paste });
    });
    const wanted = paste.lines.flatMap(({ before, edits }) =>
      [...edits].flatMap(([field, edit]) => (awaited.has(edit) ? { key: before.key, field, edit } : [])),
    );
    void runEach(
      wanted,
      ({ key, field, edit }) => search(key, field, edit),
      () => undefined,
      searches.current.signal,
    );
  }

  const paste = last?.paste;
  return {
    report: last?.report ?? null,
    undo: paste
      ? () => {
          parts.change((now) => withoutPaste(now, paste));
          setLast({ report: toolText().undo.done, paste: null });
        }
      : null,
    onPaste,
  };
}
