import { Button } from "@mantine/core";
import { IconFilterOff, IconInbox, IconSearch } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useMemo } from "react";
import type { ListQuery } from "../../client/client.ts";
import { dataToShow, Unloaded } from "../common/loaded.tsx";
import { messageOf } from "../common/messages.ts";
import { Notice } from "../common/notice.tsx";
import { statusOf } from "../data/api.ts";
import { t } from "../i18n/index.ts";
import type { EditTask } from "./edit/tasks.ts";
import { isRecord } from "./lines.ts";
import { LongTable, type TableProps } from "./long-table.tsx";
import { NO_FILTERS } from "./use-filters.ts";
import { useSelection } from "./use-selection.ts";

const BulkBar = lazy(async () => ({ default: (await import("./bulk/bulk-bar.tsx")).BulkBar }));
const GridTable = lazy(async () => ({ default: (await import("./edit/index.ts")).GridTable }));

/** What a flat list and a grouped one are both given. */
export interface ListProps extends Pick<TableProps, "entity" | "filters" | "columns" | "sorting" | "tool"> {
  /** Asks for all of the list's records, in their order. */
  readonly query: ListQuery;
  readonly count: number | undefined;
  onEdit(task: EditTask): void;
}

interface Props extends ListProps, Omit<TableProps, "selection"> {
  /** The request that the lines come from. */
  readonly loading: UseQueryResult<unknown>;
}

/** A list's lines, or why there are none, and what can be done with those that are selected. */
export function ListTable(props: Props): ReactNode {
  const { entity, filters, lines, loading, count } = props;
  const rows = useMemo(() => lines.filter(isRecord), [lines]);
  const selection = useSelection(rows, props.list);
  const table = { ...props, selection: entity.parent ? undefined : selection };

  function content(): ReactNode {
    if (statusOf(loading.error) === 400) {
      return (
        <div role="alert">
          <Notice icon={IconFilterOff} title={t.list.refused} text={messageOf(loading.error)}>
            <Button variant="default" onClick={() => filters.change({ ...NO_FILTERS, sort: "", group: "" })}>
              {t.list.reset}
            </Button>
          </Notice>
        </div>
      );
    }
    if (!dataToShow(loading)) return <Unloaded query={loading} />;
    if (lines.length === 0) return <NoRows entity={entity} filters={filters} />;
    return (
      <>
        <Suspense>{filters.editing ? <GridTable {...table} /> : <LongTable {...table} />}</Suspense>
        {loading.error && (
          <div className="list-foot row wrap" role="alert">
            {messageOf(loading.error)}
            <Button variant="default" loading={loading.isFetching} onClick={() => loading.refetch()}>
              {t.common.retry}
            </Button>
          </div>
        )}
      </>
    );
  }

  return (
    <>
      {content()}
      <Suspense>
        {selection.chosen.size > 0 && (
          <BulkBar
            entity={entity}
            selection={selection}
            matching={props.rest && selection.chosen.size >= rows.length ? count : undefined}
            onSetField={(samples) =>
              props.onEdit({
                kind: "set",
                samples,
                selected: [...selection.chosen.values()].map(
                  (row) => rows.find(({ id }) => id === row.id) ?? row,
                ),
                matching: { query: props.query, count },
                onDone: selection.clear,
              })
            }
          />
        )}
      </Suspense>
    </>
  );
}

function NoRows({ entity, filters }: Pick<Props, "entity" | "filters">): ReactNode {
  if (!filters.narrowed)
    return <Notice icon={IconInbox} title={t.list.empty(entity.plural)} text={t.list.emptyWhy} />;
  return (
    <Notice icon={IconSearch} title={t.list.noMatch} text={t.list.noMatchWhy}>
      <Button variant="default" onClick={() => filters.change(NO_FILTERS)}>
        {t.list.clear}
      </Button>
    </Notice>
  );
}
