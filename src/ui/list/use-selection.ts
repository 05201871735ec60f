import { useRef, useState } from "react";
import type { RecordData } from "../../common/protocol/records.ts";

export const MAX_SELECTED = 500;

export interface Selection {
  /** Each record as it was when it was selected, so that nobody acts on a version that they have not seen. */
  readonly chosen: ReadonlyMap<string, RecordData>;
  /** With `range`, every row from the one last toggled. */
  toggle(id: string, range: boolean): void;
  toggleAll(): void;
  clear(): void;
}

const NONE: ReadonlyMap<string, RecordData> = new Map();

/** `list` identifies the query. When it changes, the selection is cleared. */
export function useSelection(rows: readonly RecordData[], list: string): Selection {
  const [state, setState] = useState({ list, chosen: NONE });
  if (state.list !== list) setState({ list, chosen: NONE });
  const { chosen } = state;
  const anchor = useRef<string>(null);

  function set(from: number, to: number, on: boolean): void {
    const next = new Map(chosen);
    for (const row of rows.slice(from, to + 1)) {
      if (!on) next.delete(row.id);
      else if (next.size < MAX_SELECTED) next.set(row.id, row);
    }
    setState({ list, chosen: next });
  }

  function clear(): void {
    setState({ list, chosen: NONE });
  }

  return {
    chosen,
    clear,
    toggleAll: () => (chosen.size > 0 ? clear() : set(0, MAX_SELECTED, true)),
    toggle: (id, range) => {
      const position = rows.findIndex((row) => row.id === id);
      if (position < 0) return;
      const found = range && chosen.size > 0 ? rows.findIndex((row) => row.id === anchor.current) : -1;
      const other = found < 0 ? position : found;
      set(Math.min(position, other), Math.max(position, other), !chosen.has(id));
      anchor.current = id;
    },
  };
}
