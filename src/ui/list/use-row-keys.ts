import { type FocusEvent, type KeyboardEvent, useEffect, useRef, useState } from "react";
import type { Selection } from "./use-selection.ts";
import type { Viewport } from "./use-viewport.ts";

export interface RowKeys {
  /** The one row that Tab stops at, so that the keyboard can get past a long list. */
  readonly active: number;
  onFocus(event: FocusEvent): void;
  onKeyDown(event: KeyboardEvent): void;
}

function positionOf(target: EventTarget): number | null {
  const position =
    target instanceof Element && target.closest<HTMLElement>("[data-position]")?.dataset.position;
  return position ? Number(position) : null;
}

export function useRowKeys(viewport: Viewport, loaded: number, selection: Selection | undefined): RowKeys {
  const { scroller, span, rowHeight } = viewport;
  const [active, setActive] = useState(0);
  const awaited = useRef<number>(null);

  // A far row is drawn only once it has been scrolled to.
  useEffect(() => {
    if (awaited.current === null) return;
    const link = scroller.current?.querySelector<HTMLElement>(`[data-position="${awaited.current}"] a`);
    awaited.current = null;
    link?.focus({ preventScroll: true });
  });

  function onKeyDown(event: KeyboardEvent): void {
    const from = positionOf(event.target);
    if (from === null || event.ctrlKey || event.metaKey || event.altKey) return;
    // Less the heading and the total row.
    const fit = Math.max(Math.floor((scroller.current?.clientHeight ?? 0) / rowHeight) - 2, 1);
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
      if (to <= span.first) viewport.scrollTo(to);
      else if (to >= span.first + fit) viewport.scrollTo(to - fit + 1);
      if (to !== from) awaited.current = to;
      setActive(to);
    } else if (
      event.key.toLowerCase() === "x" ||
      (event.key === " " && event.target instanceof HTMLAnchorElement)
    ) {
      selection?.toggle(from, event.shiftKey);
    } else if (event.key === "Escape") selection?.clear();
    else return;
    event.preventDefault();
  }

  return {
    active:
      active >= span.first && active <= span.last && active < loaded
        ? active
        : Math.min(span.first, loaded - 1),
    onFocus: (event) => setActive(positionOf(event.target) ?? active),
    onKeyDown,
  };
}
