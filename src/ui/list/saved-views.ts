import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { SavedView, SavedViews } from "../../common/protocol/collaboration.ts";
import { api, DATA } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import type { UrlState } from "../data/url.ts";
import { widthsText } from "./column-widths.ts";

export const VIEWS_QUERY = {
  queryKey: [DATA, "views"],
  queryFn: (): Promise<SavedViews> => api.collaboration.views(),
} as const;

export function useSavedViews(): UseQueryResult<readonly SavedView[]> {
  return useQuery({ ...VIEWS_QUERY, select: ({ items }) => items, enabled: useApp().user !== null });
}

/** How a list joins its filter to the chosen state, in the one rule that a view keeps. */
const WITH_STATE = /^\((.+)\) and \(state = "([^"\\]+)"\)$/s;

export function urlOfView(view: SavedView): UrlState {
  const [, where = view.where, state = ""] = WITH_STATE.exec(view.where) ?? [];
  const url = {
    q: view.search,
    state,
    where,
    waiting: view.waiting ? "true" : "",
    screen: view.dashboard ?? "",
    tile: view.tile ?? "",
    sort: view.sort,
    group: view.group,
    columns: view.columns.join(","),
    widths: widthsText(view.widths),
  };
  return Object.fromEntries(Object.entries(url).filter(([, text]) => text));
}
