import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef } from "react";
import type { ListQuery } from "../../client/client.ts";
import type { RecordData } from "../../common/protocol/records.ts";
import { api, DATA } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { type Chain, extend, type LoadPage, needOf, refresh, type Span } from "./pages.ts";

export interface Rows {
  readonly query: UseQueryResult<Chain<RecordData>>;
  readonly rows: readonly RecordData[];
  /** The cursor of the rows that are not loaded. */
  readonly next: string | null;
}

/** Keeps the rows of `span` loaded. Whatever refreshes the app's data reads those again, and no others. */
export function useRows(entity: string, listQuery: ListQuery, span: Span): Rows {
  const { maxPageSize } = useApp();
  const extending = useRef(false);
  const query = useQuery({
    queryKey: [DATA, "list", entity, listQuery, "chain"],
    queryFn: ({ client, queryKey, signal }) => {
      const before = client.getQueryData<Chain<RecordData>>(queryKey);
      const load: LoadPage<RecordData> = (after, limit) =>
        api.list(entity, { ...listQuery, after, limit: Math.min(limit, maxPageSize) }, signal);
      const next = before && extending.current ? extend(before, span, load) : refresh(before, span, load);
      extending.current = false;
      return next;
    },
    placeholderData: keepPreviousData,
    structuralSharing: false,
  });

  const { data, refetch } = query;
  const need =
    data && !query.isFetching && !query.isPlaceholderData && !query.error ? needOf(data, span) : null;
  useEffect(() => {
    if (!data || !need) return;
    extending.current = need === "extend";
    void refetch({ cancelRefetch: false });
    extending.current = false;
  }, [data, need, refetch]);

  const rows = useMemo(
    () => ([] as RecordData[]).concat(...(data?.pages.map((page) => page.items) ?? [])),
    [data],
  );
  return { query, rows, next: query.isPlaceholderData ? null : (data?.pages.at(-1)?.next ?? null) };
}
