import { IconArrowUpRight } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { memo, type ReactNode } from "react";
import type { ColumnDescription, EntityDescription } from "../../../common/protocol/app.ts";
import type { RecordData } from "../../../common/protocol/records.ts";
import { useApp } from "../../data/app.ts";
import { rowPath } from "../../data/paths.ts";
import { read } from "../../data/values.ts";
import { uiOf } from "../../field-types/index.ts";
import { typeIn } from "../../values/amounts.ts";
import { titleOf } from "../../values/title.ts";
import { Value } from "../../values/value.tsx";
import { stateOwner } from "../columns.ts";
import { toolText } from "../messages.ts";
import { editableField } from "./changes.ts";

interface Props {
  readonly entity: EntityDescription;
  readonly columns: readonly ColumnDescription[];
  readonly row: RecordData;
  /** The columns that are in the range, both included; -1 for none. */
  readonly from: number;
  readonly to: number;
  /** The column that is a tab stop; -1 for none. */
  readonly tabStop: number;
}

export const GridCells = memo(function GridCells({
  entity,
  columns,
  row,
  from,
  to,
  tabStop,
}: Props): ReactNode {
  const app = useApp();
  return columns.map(({ path, type }, index) => {
    const value = read(row, path);
    const shown = (
      <Value type={typeIn(type, row, path)} value={value} stateOf={stateOwner(app, entity, path)} unlinked />
    );
    const state = {
      role: "gridcell",
      "aria-selected": index >= from && index <= to,
      "aria-readonly": value === undefined || !editableField(app, entity, path),
    };
    return (
      <td
        key={path}
        {...state}
        data-column={index}
        data-role={index === 0 ? "title" : undefined}
        data-numeric={uiOf(type).column.numeric || undefined}
        tabIndex={index === tabStop ? 0 : -1}
      >
        {shown}
        {index === 0 && (
          <Link
            to={rowPath(entity, row)}
            className="open-record"
            tabIndex={-1}
            aria-label={toolText().grid.open(titleOf(app, entity, row))}
          >
            <IconArrowUpRight size={15} />
          </Link>
        )}
      </td>
    );
  });
});
