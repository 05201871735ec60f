import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { SavedView } from "../../common/protocol/collaboration.ts";
import { api, DATA } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import type { UrlState } from "../data/url.ts";

export const VIEWS_KEY = [DATA, "views"] as const;

export function useSavedViews(): UseQueryResult<readonly SavedView[]> {
  return useQuery({
    queryKey: VIEWS_KEY,
    queryFn: () => api.collaboration.views(),
    select: ({ items }) => items,
    enabled: useApp().user !== null,
  });
}

/** How a list joins its filter to the chosen state, in the one rule that a view keeps. */
const WITH_STATE = /^\((.+)\) and \(state = "([^"\\]+)"\)$/s;

export function urlOfView({ search, where: rule, sort, columns }: SavedView): UrlState {
  const [, where = rule, state = ""] = WITH_STATE.exec(rule) ?? [];
  return Object.fromEntries(
    Object.entries({ q: search, state, where, sort, columns: columns.join(",") }).filter(([, text]) => text),
  );
}
