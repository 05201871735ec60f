import type { ColumnDescription, EntityDescription } from "../../common/protocol/app.ts";
import { COLUMN_WIDTHS } from "../../common/protocol/collaboration.ts";
import { fieldOf } from "../data/app.ts";
import { BROAD_TRACK } from "../field-types/definition.ts";
import { uiOf } from "../field-types/index.ts";

/** In pixels, by path. */
export type Widths = Readonly<Record<string, number>>;

/** In rem. The other columns stay at their least until the title has most of `wanted`. */
const TITLE = { least: 16, wanted: 30 };
const SHRINK = 0.85;

/** Reads `name:300,total:90`. */
export function widthsOf(text: string): Widths {
  const { least, most } = COLUMN_WIDTHS;
  const pairs = [...text.matchAll(/([^,:]+):(\d+)/g)];
  return Object.fromEntries(
    pairs.map(([, path, width]) => [path, Math.min(Math.max(Number(width), least), most)]),
  );
}

/** A width of 0 is left out, which gives its column the usual one. */
export function widthsText(widths: Widths): string {
  return Object.entries(widths)
    .flatMap(([path, width]) => (width > 0 ? `${path}:${width}` : []))
    .join(",");
}

/** The record's title or, where that is as short as a number, the first text that every record has. */
function titleColumn(
  entity: EntityDescription,
  columns: readonly ColumnDescription[],
): ColumnDescription | undefined {
  const broad = columns.filter(({ type }) => uiOf(type).layout.formTrack === BROAD_TRACK);
  return (
    broad.find(({ path }) => path === entity.title) ??
    broad.find(({ path, type }) => uiOf(type).layout.repeatsHeading && fieldOf(entity, path)?.required)
  );
}

/**
 * A CSS width for each column, and the table's least. They follow the type and not the content, so that they hold
 * still while rows scroll by. `reserved` is what other cells take, in rem.
 */
export function layOutColumns(
  entity: EntityDescription,
  columns: readonly ColumnDescription[],
  widths: Widths,
  reserved: number,
): { widths: (string | undefined)[]; least: string; stretches: boolean } {
  const set = new Map(Object.entries(widths));
  const free = columns.filter(({ path }) => !set.has(path));
  const title = titleColumn(entity, free);
  const usual = (column: ColumnDescription): number =>
    column === title
      ? TITLE.wanted
      : uiOf(column.type).column.width(column.type, Math.min(column.label.length * 0.45 + 3.5, 14));
  const least = (column: ColumnDescription): number =>
    column === title ? TITLE.least : usual(column) * SHRINK;
  const sum = (of: (column: ColumnDescription) => number): number =>
    free.reduce((total, each) => total + of(each), 0);
  const taken = `${reserved}rem + ${columns.reduce((total, { path }) => total + (set.get(path) ?? 0), 0)}px`;
  // One column has no width, and takes what is left.
  const rest = title ?? free.at(-1);
  const share = (column: ColumnDescription): string =>
    `max(${least(column)}rem, (100cqw - (${taken})) * ${usual(column) / sum(usual)})`;
  return {
    widths: columns.map((column) =>
      set.has(column.path) ? `${set.get(column.path)}px` : column === rest ? undefined : share(column),
    ),
    least: `calc(${taken} + ${sum(least)}rem)`,
    stretches: free.length > 0,
  };
}
