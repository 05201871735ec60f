import { Button } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { type KeyboardEvent, type MouseEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { RecordData } from "../../../common/protocol/records.ts";
import { announceFailure } from "../../common/messages.ts";
import { useApp } from "../../data/app.ts";
import { rowPath } from "../../data/paths.ts";
import { read } from "../../data/values.ts";
import { t } from "../../i18n/index.ts";
import { isRecord } from "../lines.ts";
import { type TableProps, VirtualTable } from "../long-table.tsx";
import { toolText } from "../messages.ts";
import { positionOf } from "../use-row-keys.ts";
import { COVERED_ROWS, useVirtualRows } from "../use-virtual-rows.ts";
import { editableField } from "./changes.ts";
import { GridCells } from "./grid-cells.tsx";
import type { EditTask, Exit } from "./tasks.ts";
import { type Place, useCursor } from "./use-cursor.ts";
import { useGridClipboard } from "./use-grid-clipboard.ts";

function placeAt(target: EventTarget | null): Place | null {
  const cell =
    target instanceof Element && !target.closest("a") && target.closest<HTMLElement>("[data-column]");
  return cell ? { line: positionOf(cell) ?? 0, column: Number(cell.dataset.column) } : null;
}

/** A list whose cells take the focus, as in a spreadsheet (the ARIA grid pattern). */
export function GridTable({ onEdit, ...props }: TableProps & { onEdit(task: EditTask): void }): ReactNode {
  const { entity, columns, selection } = props;
  const app = useApp();
  const text = toolText();
  const navigate = useNavigate();
  // The list is read again after each write. Until then, the next edit of that record needs its new version.
  const [written, setWritten] = useState<ReadonlyMap<string, RecordData>>(new Map());
  const lines = useMemo(
    () =>
      props.lines.map((line) => {
        const newer = written.get(line.id);
        return newer && isRecord(line) && newer.version > line.version ? newer : line;
      }),
    [props.lines, written],
  );
  const virtual = useVirtualRows(props.list, lines, lines.length + props.unloaded, props.visible, true);
  const cursor = useCursor(virtual, lines, columns, props.list);
  const { at, range, tabStop } = cursor;
  const isFocused = (): boolean => virtual.scroller.current?.contains(document.activeElement) ?? false;
  const clipboard = useGridClipboard({ ...props, lines }, range, isFocused, onEdit);
  const pressed = useRef<{ wasActive: boolean }>(null);

  function leave(from: Place, exit: Exit): void {
    if ("down" in exit) {
      const next = lines[from.line + exit.down];
      // It stays at the end of a group, where typing on would otherwise press the next heading.
      const line = next && isRecord(next) ? from.line + exit.down : from.line;
      return void cursor.moveTo({ line, column: from.column + exit.right });
    }
    const clicked = document.elementsFromPoint(exit.x, exit.y).map(placeAt).find(Boolean);
    // The lines may have moved since the editor opened, so a click is passed on as the focus.
    if (clicked) cursor.cellAt(clicked)?.focus();
    else cursor.moveTo(from);
  }

  /** False if the cell cannot be edited. The editor has the focus on return, so a typed key lands in it. */
  function edit(place: Place): boolean {
    const row = lines[place.line];
    const field = editableField(app, entity, columns[place.column]?.path ?? "");
    if (!row || !isRecord(row) || !field || read(row, field.name) === undefined) return false;
    const cell = cursor.cellAt(place);
    flushSync(() =>
      onEdit({
        kind: "cell",
        row,
        field,
        anchor: () => (cell?.isConnected ? cell : null),
        onWritten: (stored) => setWritten((now) => new Map(now).set(stored.id, stored)),
        onClose: (exit) => leave(place, exit),
      }),
    );
    return true;
  }

  function destinationOf(key: string, far: boolean): Place | undefined {
    const fit = Math.max(
      Math.floor((virtual.scroller.current?.clientHeight ?? 0) / virtual.rowHeight) - COVERED_ROWS,
      1,
    );
    const step = far ? Number.POSITIVE_INFINITY : 1;
    const { line, column } = at;
    const destinations: Record<string, Place> = {
      ArrowDown: { line: line + step, column },
      ArrowUp: { line: line - step, column },
      ArrowRight: { line, column: column + step },
      ArrowLeft: { line, column: column - step },
      PageDown: { line: line + fit, column },
      PageUp: { line: line - fit, column },
      Home: { line: far ? 0 : line, column: 0 },
      End: { line: far ? lines.length : line, column: columns.length },
    };
    return destinations[key];
  }

  /** Whether the key is used up. */
  function press({ key, shiftKey, ctrlKey, metaKey, altKey, target }: KeyboardEvent): boolean {
    // AltGr, with which some keyboards type @ and €, comes as Ctrl and Alt.
    const command = metaKey || (ctrlKey && !altKey);
    const destination = altKey ? undefined : destinationOf(key, command);
    const row = lines[at.line];
    if (destination) cursor.moveTo(destination, shiftKey);
    else if (command && key.toLowerCase() === "a") cursor.selectAll();
    else if (!row || !isRecord(row) || !(target instanceof HTMLTableCellElement)) return false;
    else if (key === "Enter") {
      if (command || !edit(at)) void navigate({ to: rowPath(entity, row) });
    } else if (key === " " && shiftKey) selection?.toggle(row.id, false);
    else if (key === "F2" || key === " ") edit(at);
    else if (key === "Delete" || key === "Backspace") clipboard.clear();
    else if (key === "Escape") cursor.moveTo(at);
    else {
      if (!command && ([...key].length === 1 || key === "Dead" || key === "Process")) edit(at);
      return false;
    }
    return true;
  }

  function onMouseDown(event: MouseEvent): void {
    const place = placeAt(event.target);
    if (!place || event.button !== 0) return;
    event.preventDefault();
    const isActive = event.target instanceof Element && event.target.closest("td") === document.activeElement;
    pressed.current = { wasActive: isActive && !event.shiftKey };
    cursor.moveTo(place, event.shiftKey);
  }

  function onMouseOver(event: MouseEvent): void {
    const place = placeAt(event.target);
    if (event.buttons !== 1) pressed.current = null;
    if (!place || !pressed.current || (place.line === at.line && place.column === at.column)) return;
    pressed.current = { wasActive: false };
    cursor.moveTo(place, true);
  }

  return (
    <>
      <div className="grid-bar row">
        <p className="muted small">
          <span className="for-keys">{text.grid.keys}</span>
          <span className="for-touch">{text.grid.touch}</span>
        </p>
        {/* Pages that are served over plain HTTP have no such API, and only the keys. */}
        {"clipboard" in navigator && (
          <>
            <Button
              variant="default"
              className="push"
              disabled={!range}
              onClick={() => navigator.clipboard.writeText(clipboard.copy()).catch(announceFailure)}
            >
              {t.common.copy}
            </Button>
            <Button
              variant="default"
              disabled={!range}
              onClick={() =>
                navigator.clipboard
                  .readText()
                  .then(clipboard.paste, () => announceFailure(new Error(text.grid.noClipboard)))
              }
            >
              {text.paste.title}
            </Button>
          </>
        )}
      </div>
      <VirtualTable
        {...props}
        grid
        lines={lines}
        virtual={virtual}
        active={tabStop.line}
        handlers={{
          onMouseDown,
          onMouseOver,
          onClick({ target }) {
            const place = placeAt(target);
            if (place && pressed.current?.wasActive) edit(place);
            pressed.current = null;
          },
          onFocus({ target }) {
            const place =
              placeAt(target) ?? (target.closest(".other-line") && { ...at, line: positionOf(target) ?? 0 });
            if (place && (!range || place.line !== at.line || place.column !== at.column))
              cursor.moveTo(place);
          },
          onKeyDown(event) {
            // React also bubbles keys from a dialog that a row's button opened.
            if (event.currentTarget.contains(event.target as Node) && press(event)) event.preventDefault();
          },
        }}
        cells={(row, position) => {
          const inRange = range && position >= range.from.line && position <= range.to.line;
          return (
            <GridCells
              entity={entity}
              columns={columns}
              row={row}
              from={inRange ? range.from.column : -1}
              to={inRange ? range.to.column : -1}
              tabStop={position === tabStop.line ? tabStop.column : -1}
            />
          );
        }}
      />
    </>
  );
}
