/** Something that lasts from one day to another, both included. */
export interface Span {
  readonly first: string;
  readonly last: string;
}

/** Where a span is drawn in one week. Columns and tracks count from 0. */
export interface Bar<Item> {
  readonly item: Item;
  readonly column: number;
  readonly length: number;
  readonly track: number;
}

export function isOn(day: string, { first, last }: Span): boolean {
  return first <= day && day <= last;
}

/** Gives each span the highest track that is free on all of its days, the longest spans first. */
export function layOut<Item extends Span>(week: readonly string[], items: readonly Item[]): Bar<Item>[] {
  // For each track, a bit for each day that is taken.
  const tracks: number[] = [];
  return items
    .map((item) => ({
      item,
      column: week.findIndex((day) => isOn(day, item)),
      length: week.filter((day) => isOn(day, item)).length,
    }))
    .filter(({ length }) => length > 0)
    .sort((a, b) => b.length - a.length)
    .map((bar) => {
      const days = (2 ** bar.length - 1) << bar.column;
      const free = tracks.findIndex((taken) => (taken & days) === 0);
      const track = free < 0 ? tracks.length : free;
      tracks[track] = (tracks[track] ?? 0) | days;
      return { ...bar, track };
    });
}
