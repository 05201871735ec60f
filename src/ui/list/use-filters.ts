import { useMemo } from "react";
import type { ListQuery } from "../../client/client.ts";
import { quote } from "../../client/rule-text.ts";
import type { EntityDescription, ScreenDescription } from "../../common/protocol/app.ts";
import { useApp } from "../data/app.ts";
import { type UrlState, useUrlState } from "../data/url.ts";
import { type Widths, widthsOf } from "./column-widths.ts";

export interface Filters {
  readonly entity: EntityDescription | undefined;
  readonly search: string;
  readonly state: string;
  /** The user's own rule, without the state. */
  readonly where: string;
  /** Empty for the screen's own order. */
  readonly sort: string;
  /** Empty for the default columns. */
  readonly columns: readonly string[];
  readonly widths: Widths;
  /** As a total's `by`; empty for none. */
  readonly group: string;
  /** Whether the list is a grid of cells to edit and copy. */
  readonly editing: boolean;
  readonly narrowed: boolean;
  /** Which records to ask for, whatever their order. */
  readonly query: Pick<ListQuery, "screen" | "search" | "where" | "tile" | "waiting">;
  change(changes: UrlState): void;
}

export const NO_FILTERS: UrlState = { q: "", state: "", where: "", waiting: "", screen: "", tile: "" };

export function useFilters(screen: ScreenDescription | undefined, entity?: EntityDescription): Filters {
  const app = useApp();
  const [url, change] = useUrlState();
  const { q: search = "", state = "", where = "", sort = "", columns = "", group = "" } = url;
  const widths = useMemo(() => widthsOf(url.widths ?? ""), [url.widths]);
  const tile = (!screen && url.tile) || undefined;
  const waiting = url.waiting === "true" || undefined;
  const ofState = state && `state = ${quote(state)}`;
  return {
    entity: entity ?? app.entity(screen?.entity),
    search,
    state,
    where,
    sort,
    columns: columns.split(",").filter(Boolean),
    widths,
    group,
    editing: url.edit === "true",
    narrowed: Boolean(search || state || where || tile || waiting),
    query: {
      screen: tile ? url.screen : screen?.name,
      tile,
      waiting,
      search: search.trim(),
      where: where && ofState ? allOf(where, ofState) : where || ofState,
    },
    change,
  };
}

export function allOf(...rules: readonly (string | undefined)[]): string {
  return rules
    .filter(Boolean)
    .map((rule) => `(${rule})`)
    .join(" and ");
}
