import { VisuallyHidden } from "@mantine/core";
import { IconArrowDown, IconArrowUp } from "@tabler/icons-react";
import { Link, useNavigate } from "@tanstack/react-router";
import type { MouseEvent, ReactNode } from "react";
import type { ColumnDescription, EntityDescription } from "../../protocol/app.ts";
import type { RecordData } from "../../protocol/records.ts";
import { useApp } from "../data/app.ts";
import { rowPath } from "../data/paths.ts";
import { isEmpty, read } from "../data/values.ts";
import { isNumeric } from "../values/formats.ts";
import { titleOf } from "../values/title.ts";
import { Value } from "../values/value.tsx";
import { words } from "../words/index.ts";
import { isSortable, stateOwner } from "./columns.ts";
import "./list.css";

interface Sorting {
  readonly sort: string;
  onSort(sort: string): void;
}

interface Props {
  readonly entity: EntityDescription;
  readonly columns: readonly ColumnDescription[];
  readonly rows: readonly RecordData[];
  readonly sorting?: Sorting;
  /** A button at the end of each row. */
  readonly tool?: (row: RecordData) => ReactNode;
}

export function RecordTable({ entity, columns, rows, sorting, tool }: Props): ReactNode {
  const app = useApp();
  const navigate = useNavigate();

  // The first cell's link serves the keyboard; the rest of the row is a larger target for a pointer.
  function open(event: MouseEvent, row: RecordData): void {
    const onControl = event.target instanceof Element && event.target.closest("a, button");
    if (!onControl && !window.getSelection()?.toString()) void navigate({ to: rowPath(entity, row) });
  }

  return (
    <table className="table records" aria-label={entity.plural}>
      <thead>
        <tr>
          {columns.map((column) => (
            <Heading
              key={column.path}
              column={column}
              sorting={isSortable(column.type) ? sorting : undefined}
            />
          ))}
          {tool && (
            <th scope="col">
              <VisuallyHidden>{words.list.tools}</VisuallyHidden>
            </th>
          )}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.id} onClick={(event) => open(event, row)}>
            {columns.map(({ path, label, type }, index) => {
              const value = read(row, path);
              const stateOf = stateOwner(app, entity, path);
              const shown = <Value type={type} value={value} stateOf={stateOf} unlinked />;
              return (
                <td
                  key={path}
                  data-numeric={isNumeric(type) || undefined}
                  data-empty={(index > 0 && isEmpty(value)) || undefined}
                  data-label={
                    type.kind === "boolean" || (isNumeric(type) && type.kind !== "money") ? label : undefined
                  }
                >
                  {index > 0 ? (
                    shown
                  ) : (
                    <Link to={rowPath(entity, row)}>
                      {isEmpty(value) ? titleOf(app, entity, row) : shown}
                    </Link>
                  )}
                </td>
              );
            })}
            {tool && <td className="row-tool">{tool(row)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Heading({
  column,
  sorting,
}: {
  column: ColumnDescription;
  sorting: Sorting | undefined;
}): ReactNode {
  const first = sorting?.sort.split(",")[0]?.trim();
  const ascending = first === column.path;
  const descending = first === `-${column.path}`;
  return (
    <th
      scope="col"
      data-numeric={isNumeric(column.type) || undefined}
      aria-sort={ascending ? "ascending" : descending ? "descending" : undefined}
    >
      {sorting ? (
        <button type="button" onClick={() => sorting.onSort(ascending ? `-${column.path}` : column.path)}>
          {column.label}
          {ascending && <IconArrowUp size={13} aria-hidden />}
          {descending && <IconArrowDown size={13} aria-hidden />}
        </button>
      ) : (
        column.label
      )}
    </th>
  );
}
