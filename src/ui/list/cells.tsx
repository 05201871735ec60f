import { IconArrowDown, IconArrowUp } from "@tabler/icons-react";
import { Link, useNavigate } from "@tanstack/react-router";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import type { ColumnDescription, EntityDescription } from "../../common/protocol/app.ts";
import type { RecordData } from "../../common/protocol/records.ts";
import { useApp } from "../data/app.ts";
import { rowPath } from "../data/paths.ts";
import { isEmpty, read } from "../data/values.ts";
import { uiOf } from "../field-types/index.ts";
import { typeIn } from "../values/amounts.ts";
import { titleOf } from "../values/title.ts";
import { Value } from "../values/value.tsx";
import { stateOwner } from "./columns.ts";

export interface Sorting {
  readonly sort: string;
  onSort(sort: string): void;
}

/** The first cell's link serves the keyboard; the rest of the row is a larger target for a pointer. */
export function useOpenRow(entity: EntityDescription): (event: MouseEvent, row: RecordData) => void {
  const navigate = useNavigate();
  return ({ target, currentTarget }, row) => {
    // React bubbles events through portals, so a row also gets the clicks in a dialog that it opened.
    if (!(target instanceof Element) || !currentTarget.contains(target)) return;
    if (target.closest("a, button, label") || window.getSelection()?.toString()) return;
    void navigate({ to: rowPath(entity, row) });
  };
}

export function Cells(props: {
  entity: EntityDescription;
  columns: readonly ColumnDescription[];
  row: RecordData;
  tabIndex?: number;
}): ReactNode {
  const { entity, columns, row, tabIndex } = props;
  const app = useApp();
  // On a phone a row has no headings, so a second person needs a label to say what they are.
  const [, ...laterUsers] = columns.filter(({ type }) => type.kind === "reference" && type.entity === "user");
  return columns.map(({ path, label, type }, index) => {
    const isLaterUser = laterUsers.some((each) => each.path === path);
    const value = read(row, path);
    const { column, layout } = uiOf(type);
    const shown = (
      <Value type={typeIn(type, row, path)} value={value} stateOf={stateOwner(app, entity, path)} unlinked />
    );
    return (
      <td
        key={path}
        data-role={index === 0 ? "title" : path === "state" ? "state" : undefined}
        data-numeric={column.numeric || undefined}
        data-empty={(index > 0 && isEmpty(value)) || undefined}
        data-label={layout.needsLabel || isLaterUser ? label : undefined}
      >
        {index > 0 ? (
          shown
        ) : (
          <Link to={rowPath(entity, row)} tabIndex={tabIndex}>
            {isEmpty(value) ? titleOf(app, entity, row) : shown}
          </Link>
        )}
      </td>
    );
  });
}

export function Heading({
  column,
  sorting,
  children,
  ...attributes
}: ComponentProps<"th"> & {
  column: ColumnDescription;
  sorting: Sorting | undefined;
}): ReactNode {
  const { numeric, sortable } = uiOf(column.type).column;
  const first = sorting?.sort.split(",")[0]?.trim();
  const ascending = first === column.path;
  const descending = first === `-${column.path}`;
  return (
    <th
      {...attributes}
      scope="col"
      data-numeric={numeric || undefined}
      aria-sort={ascending ? "ascending" : descending ? "descending" : undefined}
    >
      {sorting && sortable ? (
        <button type="button" onClick={() => sorting.onSort(ascending ? `-${column.path}` : column.path)}>
          {column.label}
          {ascending && <IconArrowUp size={13} aria-hidden />}
          {descending && <IconArrowDown size={13} aria-hidden />}
        </button>
      ) : (
        column.label
      )}
      {children}
    </th>
  );
}
