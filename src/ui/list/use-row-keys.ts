import { type FocusEvent, type KeyboardEvent, useLayoutEffect, useRef, useState } from "react";
import type { Line } from "./lines.ts";
import type { Selection } from "./use-selection.ts";
import type { VirtualRows } from "./use-virtual-rows.ts";
import { COVERED_ROWS } from "./use-virtual-rows.ts";

export interface RowKeys {
  /** The one row that is a tab stop (roving tabindex), so that Tab can get past a long list. */
  readonly active: number;
  onFocus(event: FocusEvent): void;
  onKeyDown(event: KeyboardEvent): void;
}

export function positionOf(target: EventTarget): number | null {
  const position =
    target instanceof Element && target.closest<HTMLElement>("[data-position]")?.dataset.position;
  return position ? Number(position) : null;
}

export function useRowKeys(
  { scroller, virtualizer, rowHeight }: VirtualRows,
  lines: readonly Line[],
  selection: Selection | undefined,
): RowKeys {
  const loaded = lines.length;
  const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};
  const [active, setActive] = useState(0);
  const awaited = useRef<number>(null);

  // A far row is drawn only once it has been scrolled to.
  useLayoutEffect(() => {
    if (awaited.current === null) return;
    const link = scroller.current?.querySelector<HTMLElement>(
      `[data-position="${awaited.current}"] :is(a, button)`,
    );
    if (link || awaited.current >= loaded) awaited.current = null;
    link?.focus({ preventScroll: true });
  });

  function onKeyDown(event: KeyboardEvent): void {
    // A key that is pressed before a far row is drawn goes on from that row.
    const from = awaited.current ?? positionOf(event.target);
    if (from === null || event.ctrlKey || event.metaKey || event.altKey) return;

    const fit = Math.max(Math.floor((scroller.current?.clientHeight ?? 0) / rowHeight) - COVERED_ROWS, 1);
    const steps = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: fit,
      PageUp: -fit,
      Home: -from,
      End: loaded,
    };
    const step = new Map(Object.entries(steps)).get(event.key);
    if (step !== undefined) {
      const to = Math.min(Math.max(from + step, 0), loaded - 1);
      virtualizer.scrollToIndex(to);
      if (to !== from) awaited.current = to;
      setActive(to);
    } else if (
      event.key.toLowerCase() === "x" ||
      (event.key === " " && event.target instanceof HTMLAnchorElement)
    ) {
      selection?.toggle(lines[from]?.id ?? "", event.shiftKey);
    } else if (event.key === "Escape") selection?.clear();
    else return;
    event.preventDefault();
  }

  return {
    active:
      active >= startIndex && active <= endIndex && active < loaded
        ? active
        : Math.min(startIndex, loaded - 1),
    onFocus: (event) => setActive(positionOf(event.target) ?? active),
    onKeyDown,
  };
}
