import { useLayoutEffect, useRef, useState } from "react";
import type { ColumnDescription } from "../../../common/protocol/app.ts";
import type { Line } from "../lines.ts";
import type { VirtualRows } from "../use-virtual-rows.ts";

export interface Place {
  readonly line: number;
  readonly column: number;
}

/** Both ends are included. */
export interface Range {
  readonly from: Place;
  readonly to: Place;
}

/** A cell by its record and field, so that it is followed when lines or columns move. Its place is for when they go. */
interface Mark extends Place {
  readonly id: string | undefined;
  readonly path: string | undefined;
}

export interface Cursor {
  readonly at: Place;
  /** Null until the user has chosen a cell. */
  readonly range: Range | null;
  /** The one place that is a tab stop, which is always in sight. */
  readonly tabStop: Place;
  /** With `extend`, the range reaches from where it began. */
  moveTo(place: Place, extend?: boolean): void;
  selectAll(): void;
  cellAt(place: Place): HTMLElement | null;
}

function within(index: number, length: number): number {
  return Math.max(Math.min(index, length - 1), 0);
}

/** The grid's active cell, which has the focus, and the range that reaches to it. */
export function useCursor(
  { scroller, virtualizer }: VirtualRows,
  lines: readonly Line[],
  columns: readonly ColumnDescription[],
  list: string,
): Cursor {
  const [chosen, setChosen] = useState<{ list: string; start: Mark; end: Mark } | null>(null);
  const marks = chosen?.list === list ? chosen : null;
  const awaitsFocus = useRef(false);

  function markOf(place: Place): Mark {
    const [line, column] = [within(place.line, lines.length), within(place.column, columns.length)];
    return { line, column, id: lines[line]?.id, path: columns[column]?.path };
  }

  function placeOf({ id, path, line, column }: Mark): Place {
    const found = lines[line]?.id === id ? line : lines.findIndex((each) => each.id === id);
    const across = columns.findIndex((each) => each.path === path);
    return {
      line: found < 0 ? within(line, lines.length) : found,
      column: across < 0 ? within(column, columns.length) : across,
    };
  }

  function cellAt({ line, column }: Place): HTMLElement | null {
    const row = scroller.current?.querySelector(`[data-position="${line}"]`);
    return (
      row?.querySelector<HTMLElement>(row.matches(".other-line") ? "button" : `[data-column="${column}"]`) ??
      null
    );
  }

  const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};
  const first = { line: within(startIndex, lines.length), column: 0 };
  const [start, at] = marks ? [placeOf(marks.start), placeOf(marks.end)] : [first, first];

  // A far line is drawn only once it has been scrolled to. One that is drawn anew has dropped the focus.
  useLayoutEffect(() => {
    const wanted = awaitsFocus.current;
    const cell = marks && (wanted || document.activeElement === document.body) ? cellAt(at) : null;
    if (!cell || (!wanted && document.querySelector("[role=dialog]"))) return;
    awaitsFocus.current = false;
    cell.focus({ preventScroll: true });
    if (wanted) cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  });

  return {
    at,
    range: marks && {
      from: { line: Math.min(start.line, at.line), column: Math.min(start.column, at.column) },
      to: { line: Math.max(start.line, at.line), column: Math.max(start.column, at.column) },
    },
    tabStop: at.line >= startIndex && at.line <= endIndex ? at : first,
    cellAt,
    moveTo(place, extend) {
      const end = markOf(place);
      awaitsFocus.current = true;
      if (!cellAt(end)) virtualizer.scrollToIndex(placeOf(end).line);
      setChosen((now) => ({ list, start: extend && now?.list === list ? now.start : end, end }));
    },
    selectAll() {
      awaitsFocus.current = true;
      virtualizer.scrollToIndex(0);
      setChosen({
        list,
        start: markOf({ line: lines.length, column: columns.length }),
        end: markOf({ line: 0, column: 0 }),
      });
    },
  };
}
