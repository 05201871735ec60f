import { lazy, type ReactNode, Suspense, useState } from "react";
import type { ScreenDescription } from "../../common/protocol/app.ts";
import type { EditTask } from "./edit/tasks.ts";
import { groupingOf } from "./grouping.ts";
import { type ListProps, ListTable } from "./list-table.tsx";
import { useRows } from "./use-rows.ts";
import { useVisibleSpan } from "./use-virtual-rows.ts";

const GroupedList = lazy(async () => ({ default: (await import("./group/grouped-list.tsx")).GroupedList }));
const ListEditor = lazy(async () => ({ default: (await import("./edit/index.ts")).ListEditor }));

/** Ids are UUIDv7, so they sort by creation, and the primary key serves this order. */
export const NEWEST_FIRST = "-id";

/**
 * Keyset paging must load every row above the visible ones, so the scroll bar covers at most this many
 * unloaded rows.
 */
const MAX_UNLOADED_ROWS = 100_000;

interface Props extends Pick<ListProps, "entity" | "filters" | "columns" | "count" | "tool"> {
  readonly screen: ScreenDescription | undefined;
}

export function ListBody({ screen, ...props }: Props): ReactNode {
  const { entity, filters } = props;
  // An edit is held above the rows, since it can take its own rows out of the list. Undefined until the first.
  const [task, setTask] = useState<EditTask | null>();
  if (task === undefined && filters.editing) setTask(null);
  const sort = filters.sort || (screen?.sort ? "" : NEWEST_FIRST);
  const grouping = groupingOf(entity, screen, filters.group);
  const shared: ListProps = {
    ...props,
    query: { ...filters.query, sort },
    sorting: { sort: sort || (screen?.sort ?? ""), onSort: (next) => filters.change({ sort: next }) },
    onEdit: setTask,
  };
  return (
    <>
      <Suspense>
        {grouping ? (
          <GroupedList key={filters.group} {...shared} grouping={grouping} />
        ) : (
          <FlatList {...shared} />
        )}
      </Suspense>
      <Suspense>{task !== undefined && <ListEditor entity={entity} task={task} onTask={setTask} />}</Suspense>
    </>
  );
}

function FlatList(props: ListProps): ReactNode {
  const { entity, count } = props;
  const list = JSON.stringify(props.query);
  const visible = useVisibleSpan(list);
  const { query, rows, next } = useRows(entity.name, props.query, visible.span);
  return (
    <ListTable
      {...props}
      loading={query}
      list={list}
      lines={rows}
      unloaded={next ? Math.min(Math.max((count ?? 0) - rows.length, 1), MAX_UNLOADED_ROWS) : 0}
      rest={next ? { ...props.query, after: next } : null}
      lineCount={count}
      busy={query.isPlaceholderData || (next !== null && rows.length <= visible.span.last)}
      visible={visible}
    />
  );
}
