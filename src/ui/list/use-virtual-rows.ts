import { useMediaQuery } from "@mantine/hooks";
import { useRouter } from "@tanstack/react-router";
import { useVirtualizer, type Virtualizer } from "@tanstack/react-virtual";
import { type RefObject, useLayoutEffect, useRef, useState } from "react";
import type { Line } from "./lines.ts";
import { type Span, shiftOf } from "./pages.ts";

const ROW_REM = 2.5;
const PHONE_ROW_REM = 4.25;
const PHONE_GRID_ROW_REM = 2.8125;
const OVERSCAN = 10;
/** The sticky heading and the row of totals cover this many rows of the scrolling box. */
export const COVERED_ROWS = 2;

/** The first visible row at each entry of the browser's history, so that Back returns to the same rows. */
const scrollPositions = new Map<string, number>();

export interface VisibleSpan {
  readonly span: Span;
  setSpan(span: Span): void;
}

/**
 * Which rows are in sight. It is held above the table, since it decides which rows are loaded and there is
 * no table until some are. `list` names what is listed: another list starts at its top.
 */
export function useVisibleSpan(list: string): VisibleSpan {
  const key = `${useRouter().latestLocation.state.__TSR_key} ${list}`;
  const startingAt = (first: number): Span => ({ first, last: first });
  const [state, setState] = useState({ list, span: startingAt(scrollPositions.get(key) ?? 0) });
  const current = state.list === list ? state : { list, span: startingAt(0) };
  if (current !== state) setState(current);
  return {
    span: current.span,
    setSpan(span) {
      scrollPositions.set(key, span.first);
      if (span.first !== current.span.first || span.last !== current.span.last) setState({ list, span });
    },
  };
}

export interface VirtualRows {
  readonly scroller: RefObject<HTMLDivElement | null>;
  readonly virtualizer: Virtualizer<HTMLDivElement, Element>;
  /** In pixels. All rows have one height, so none is measured. */
  readonly rowHeight: number;
}

/** `count` includes the rows that are not loaded yet. */
export function useVirtualRows(
  list: string,
  rows: readonly Line[],
  count: number,
  { span, setSpan }: VisibleSpan,
  grid = false,
): VirtualRows {
  const scroller = useRef<HTMLDivElement>(null);
  const phone = useMediaQuery("(width < 48em)", undefined, { getInitialValueInEffect: false });
  const [rem] = useState(() => Number.parseFloat(getComputedStyle(document.documentElement).fontSize));
  const rowHeight = Math.round(rem * (phone ? (grid ? PHONE_GRID_ROW_REM : PHONE_ROW_REM) : ROW_REM));
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: OVERSCAN,
    scrollPaddingEnd: COVERED_ROWS * rowHeight,
    initialOffset: span.first * rowHeight,
    initialRect: { width: window.innerWidth, height: window.innerHeight },
    // One render then serves both the virtualizer and `setSpan`.
    useFlushSync: false,
    onChange: ({ range }) => range && setSpan({ first: range.startIndex, last: range.endIndex }),
  });

  // Scroll anchoring: the rows in sight hold still when others come or go above them. At the very top, new rows show.
  const previous = useRef({ list, rows, rowHeight });
  useLayoutEffect(() => {
    const before = previous.current;
    previous.current = { list, rows, rowHeight };
    if (before.rowHeight !== rowHeight) virtualizer.measure();
    if (before.list !== list || before.rowHeight !== rowHeight) {
      virtualizer.scrollToOffset(span.first * rowHeight);
    } else if (before.rows !== rows) {
      const top = scroller.current?.scrollTop ?? 0;
      const shift = top > 0 ? shiftOf(before.rows, rows, span) : 0;
      if (shift !== 0) virtualizer.scrollToOffset(top + shift * rowHeight);
    }
  });

  return { scroller, virtualizer, rowHeight };
}
