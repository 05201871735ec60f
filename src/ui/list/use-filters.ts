import type { ListQuery } from "../../client/client.ts";
import { quote } from "../../client/rule-text.ts";
import type { ScreenDescription } from "../../protocol/app.ts";
import { type UrlState, useUrlState } from "../data/url.ts";

export interface Filters {
  readonly search: string;
  readonly state: string;
  /** Empty where the screen's own order holds. */
  readonly sort: string;
  readonly narrowed: boolean;
  /** Which records to ask for, whatever their order. */
  readonly query: Pick<ListQuery, "screen" | "search" | "where">;
  change(changes: UrlState): void;
}

export function useFilters(screen: ScreenDescription | undefined): Filters {
  const [{ q: search = "", state = "", sort = "" }, change] = useUrlState();
  return {
    search,
    state,
    sort,
    narrowed: Boolean(search || state),
    query: { screen: screen?.name, search: search.trim(), where: state && `state = ${quote(state)}` },
    change,
  };
}

export function allOf(...rules: readonly (string | undefined)[]): string {
  return rules
    .filter(Boolean)
    .map((rule) => `(${rule})`)
    .join(" and ");
}
