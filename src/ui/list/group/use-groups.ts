import { type QueryFunctionContext, type UseQueryResult, useQueries } from "@tanstack/react-query";
import { useRef, useState } from "react";
import type { ListQuery } from "../../../client/client.ts";
import { isPlainObject, type Json } from "../../../common/protocol/json.ts";
import type { Page, RecordData, Total, Totals } from "../../../common/protocol/records.ts";
import { api, DATA } from "../../data/api.ts";
import { useApp } from "../../data/app.ts";
import { useTotals } from "../../data/queries.ts";
import { figureRule } from "../../screens/date-range.ts";
import { isSummed } from "../columns.ts";
import type { Grouping } from "../grouping.ts";
import type { ListProps } from "../list-table.tsx";
import { allOf } from "../use-filters.ts";

const FIRST_PAGE = 25;
const LATER_PAGE = 100;
/** Each open group is a request, so more groups than this begin folded. */
const MAX_OPEN_AT_FIRST = 12;

export interface Group {
  readonly id: string;
  readonly key: Json;
  readonly count: number;
  /** Null while it is folded. */
  readonly content: GroupContent | null;
  /** Undefined while they are awaited. */
  sums(path: string): readonly Total[] | undefined;
  toggle(): void;
}

interface GroupContent {
  readonly rows: readonly RecordData[];
  readonly more: boolean;
  readonly error: Error | null;
  readonly loading: boolean;
  loadMore(): void;
}

interface Pages {
  readonly pages: readonly Page<RecordData>[];
}

/** Whether each group that the user has toggled is open, by list, so that Back finds them as they were left. */
const toggledByList = new Map<string, ReadonlyMap<string, boolean>>();

/** A reference's title can change under an open group. */
function idOf(key: Json): string {
  return JSON.stringify(isPlainObject(key) && "id" in key ? key.id : key);
}

function byGroup({ items }: Totals): Map<string, Total[]> {
  const groups = new Map<string, Total[]>();
  for (const item of items) groups.set(idOf(item.key), [...(groups.get(idOf(item.key)) ?? []), item]);
  return groups;
}

/** Counts and sums are the server's, over all matching records. Each open group is a list of its own. */
export function useGroups(
  { entity, filters, columns, query, sorting }: ListProps,
  grouping: Grouping,
): { counts: UseQueryResult<Totals>; groups: Group[] } {
  const { maxPageSize } = useApp();
  const totalsQuery = { ...filters.query, by: grouping.name };
  const counts = useTotals(entity.name, { ...totalsQuery, measure: "count" });
  const summed = columns.filter(isSummed).map(({ path }) => path);
  const sums = useQueries({
    queries: summed.map((path) => {
      const asked = { ...totalsQuery, measure: `sum:${path}` };
      return {
        queryKey: [DATA, "totals", entity.name, asked],
        queryFn: ({ signal }: { signal: AbortSignal }) => api.totals(entity.name, asked, signal),
        select: byGroup,
      };
    }),
  });

  const found = [...(counts.data ? byGroup(counts.data) : [])].map(([id, items]) => ({
    id,
    key: items[0]?.key ?? null,
    count: items.reduce((sum, { value }) => sum + Number(value), 0),
  }));
  if (sorting.sort.split(",")[0] === `-${grouping.path}`) found.reverse();

  // Decided once for a filter, so that a group which someone adds does not fold the others.
  const filter = JSON.stringify(filters.query);
  const [usual, setUsual] = useState({ filter: "", open: false });
  if (usual.filter !== filter && counts.data && !counts.isPlaceholderData)
    setUsual({ filter, open: found.length <= MAX_OPEN_AT_FIRST });
  const list = `${entity.name} ${filters.query.screen} ${grouping.name}`;
  const [toggled, setToggled] = useState(toggledByList.get(list) ?? new Map<string, boolean>());
  const open = found.filter(({ id }) => toggled.get(id) ?? usual.open);

  const extending = useRef(new Set<string>());
  async function load(
    id: string,
    asked: ListQuery,
    before: Pages | undefined,
    signal: AbortSignal,
  ): Promise<Pages> {
    const held = before?.pages ?? [];
    const adds = extending.current.delete(id);
    const pages = adds ? [...held] : [];
    const wanted = held.length + (adds ? 1 : 0);
    do {
      const limit = Math.min(pages.length === 0 ? FIRST_PAGE : LATER_PAGE, maxPageSize);
      pages.push(
        await api.list(entity.name, { ...asked, limit, after: pages.at(-1)?.next ?? undefined }, signal),
      );
    } while (pages.at(-1)?.next && pages.length < wanted);
    return { pages };
  }
  const contents = useQueries({
    queries: open.map(({ id, key }) => {
      const asked = {
        ...query,
        where: allOf(query.where, figureRule({ by: grouping }, key, { from: "", to: "" })),
      };
      const queryKey = [DATA, "list", entity.name, asked, "group"];
      return {
        queryKey,
        queryFn: ({ client, signal }: QueryFunctionContext) =>
          load(id, asked, client.getQueryData<Pages>(queryKey), signal),
      };
    }),
  });
  const results = new Map(open.map(({ id }, index) => [id, contents[index]]));

  function contentOf(id: string): GroupContent | null {
    const result = results.get(id);
    if (!result) return null;
    const more = Boolean(result.data?.pages.at(-1)?.next);
    return {
      rows: result.data?.pages.flatMap(({ items }) => items) ?? [],
      more,
      error: result.error,
      loading: result.isPending,
      loadMore() {
        if (more && !result.error) extending.current.add(id);
        void result.refetch();
      },
    };
  }

  const groups = found.map((group) => ({
    ...group,
    content: contentOf(group.id),
    sums: (path: string) => {
      const result = sums[summed.indexOf(path)];
      return result?.data && !result.error ? (result.data.get(group.id) ?? []) : undefined;
    },
    toggle() {
      const next = new Map(toggled).set(group.id, !results.has(group.id));
      toggledByList.set(list, next);
      setToggled(next);
    },
  }));
  return { counts, groups };
}
