import { VisuallyHidden } from "@mantine/core";
import {
  type ComponentProps,
  type CSSProperties,
  type MouseEvent,
  memo,
  type ReactNode,
  useState,
} from "react";
import type { ListQuery } from "../../client/client.ts";
import type { ColumnDescription, EntityDescription } from "../../common/protocol/app.ts";
import type { RecordData } from "../../common/protocol/records.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { titleOf } from "../values/title.ts";
import { Cells, type Sorting, useOpenRow } from "./cells.tsx";
import { ColumnHeading } from "./column-heading.tsx";
import { layOutColumns, type Widths, widthsText } from "./column-widths.ts";
import { isSummed } from "./columns.ts";
import { isRecord, type Line } from "./lines.ts";
import { Sum } from "./sums.tsx";
import type { Filters } from "./use-filters.ts";
import { useRowKeys } from "./use-row-keys.ts";
import type { Selection } from "./use-selection.ts";
import { useVirtualRows, type VirtualRows, type VisibleSpan } from "./use-virtual-rows.ts";
import "./list.css";
import "./long-table.css";

const SELECT_REM = 3;
const TOOL_REM = 10;

export interface TableProps {
  readonly entity: EntityDescription;
  readonly filters: Filters;
  /** Identifies the query. When it changes, the table scrolls to its top. */
  readonly list: string;
  readonly columns: readonly ColumnDescription[];
  readonly lines: readonly Line[];
  /** How many more lines the scroll bar stands for. */
  readonly unloaded: number;
  /** Asks for the records after the last line, if there are any. */
  readonly rest: ListQuery | null;
  /** Of all lines, loaded or not. */
  readonly lineCount: number | undefined;
  readonly busy: boolean;
  readonly visible: VisibleSpan;
  readonly sorting: Sorting;
  readonly selection: Selection | undefined;
  readonly tool?: (row: RecordData) => ReactNode;
}

const MemoizedCells = memo(Cells);

/** A list for reading, in which a click or Enter opens a record. */
export function LongTable(props: TableProps): ReactNode {
  const { entity, columns, lines } = props;
  const virtual = useVirtualRows(props.list, lines, lines.length + props.unloaded, props.visible);
  const open = useOpenRow(entity);
  const { active, ...handlers } = useRowKeys(virtual, lines, props.selection);
  return (
    <VirtualTable
      {...props}
      virtual={virtual}
      active={active}
      handlers={handlers}
      onRowClick={open}
      cells={(row, _, tabIndex) => (
        <MemoizedCells entity={entity} columns={columns} row={row} tabIndex={tabIndex} />
      )}
    />
  );
}

interface VirtualTableProps extends TableProps {
  readonly virtual: VirtualRows;
  /** Whether its cells take the focus, and not its rows. */
  readonly grid?: boolean;
  /** The position of the one line that is a tab stop. */
  readonly active: number;
  readonly handlers: ComponentProps<"tbody">;
  onRowClick?(event: MouseEvent, row: RecordData): void;
  cells(row: RecordData, position: number, tabIndex: number | undefined): ReactNode;
}

/** Draws only the lines in sight, with empty space in place of the others. */
export function VirtualTable(props: VirtualTableProps): ReactNode {
  const { entity, filters, columns, lines, lineCount, selection, tool, grid } = props;
  const { scroller, virtualizer, rowHeight } = props.virtual;
  const app = useApp();
  // While an edge is dragged, and until the address has the new width.
  const [dragged, setDragged] = useState<{ from: Widths; to: Widths } | null>(null);
  if (dragged && dragged.from !== filters.widths) setDragged(null);

  const items = virtualizer.getVirtualItems();
  const start = Math.min(items[0]?.index ?? 0, lines.length);
  const drawn = lines.slice(start, start + items.length);
  const reserved = (selection ? SELECT_REM : 0) + (tool ? TOOL_REM : 0);
  const layout = layOutColumns(entity, columns, dragged?.to ?? filters.widths, reserved);
  const hasSums = columns.some(isSummed);
  const rowCount = lineCount === undefined ? -1 : lineCount + (hasSums ? 2 : 1);
  const style = {
    "--row": `${rowHeight}px`,
    "--least": layout.least,
    "--width": layout.stretches ? "100%" : layout.least,
    "--before": `${start * rowHeight}px`,
    "--after": `${(lines.length + props.unloaded - start - drawn.length) * rowHeight}px`,
  } as CSSProperties;

  function resize(path: string, width: number, final: boolean): void {
    const to = { ...filters.widths, [path]: width };
    if (final) filters.change({ widths: widthsText(to) });
    else setDragged({ from: filters.widths, to });
  }

  function move(path: string, to: number): void {
    const others = columns.map((column) => column.path).filter((other) => other !== path);
    if (others.length < columns.length) filters.change({ columns: others.toSpliced(to, 0, path).join(",") });
  }

  return (
    <div className="list-scroll" ref={scroller} aria-busy={props.busy}>
      <table
        className="table records long"
        style={style}
        aria-label={entity.plural}
        aria-rowcount={rowCount}
        {...(grid && { role: "grid", "aria-multiselectable": true })}
      >
        <colgroup>
          {selection && <col style={{ width: `${SELECT_REM}rem` }} />}
          {columns.map((column, index) => (
            <col key={column.path} style={{ width: layout.widths[index] }} />
          ))}
          {tool && <col style={{ width: `${TOOL_REM}rem` }} />}
        </colgroup>
        <thead>
          <tr aria-rowindex={1}>
            {selection && (
              <th scope="col" className="select">
                <SelectBox
                  label={t.list.selectAll}
                  checked={selection.chosen.size > 0}
                  onToggle={selection.toggleAll}
                />
              </th>
            )}
            {columns.map((column, index) => (
              <ColumnHeading
                key={column.path}
                column={column}
                sorting={props.sorting}
                onMoveHere={(path) => move(path, index)}
                onResize={(width, final) => resize(column.path, width, final)}
              />
            ))}
            {tool && (
              <th scope="col">
                <VisuallyHidden>{t.list.tools}</VisuallyHidden>
              </th>
            )}
          </tr>
        </thead>
        <tbody {...props.handlers}>
          {drawn.map((line, offset) => {
            const position = start + offset;
            const tabIndex = position === props.active ? undefined : -1;
            const place = { "aria-rowindex": position + 2, "data-position": position };
            if (!isRecord(line)) {
              return (
                <tr key={line.id} {...place} className="other-line">
                  {line.draw(columns.length + (selection ? 1 : 0) + (tool ? 1 : 0), tabIndex)}
                </tr>
              );
            }
            const checked = selection?.chosen.has(line.id) ?? false;
            return (
              <tr
                key={line.id}
                {...place}
                data-selected={checked || undefined}
                onClick={(event) => props.onRowClick?.(event, line)}
              >
                {selection && (
                  <td className="select">
                    <SelectBox
                      label={t.list.select(titleOf(app, entity, line))}
                      checked={checked}
                      tabIndex={grid ? -1 : tabIndex}
                      onToggle={(range) => selection.toggle(line.id, range)}
                    />
                  </td>
                )}
                {props.cells(line, position, tabIndex)}
                {tool && <td className="row-tool">{tool(line)}</td>}
              </tr>
            );
          })}
        </tbody>
        {hasSums && (
          <tfoot>
            <tr aria-rowindex={rowCount > 0 ? rowCount : undefined}>
              {selection && <td className="select" />}
              {columns.map((column, index) =>
                isSummed(column) ? (
                  <Sum key={column.path} entity={entity} column={column} query={filters.query} />
                ) : (
                  <td key={column.path}>{index === 0 ? t.list.total : null}</td>
                ),
              )}
              {tool && <td />}
            </tr>
          </tfoot>
        )}
      </table>
    </div>
  );
}

function SelectBox(props: {
  label: string;
  checked: boolean;
  tabIndex?: number;
  onToggle: (range: boolean) => void;
}): ReactNode {
  return (
    <label>
      <input
        type="checkbox"
        aria-label={props.label}
        checked={props.checked}
        tabIndex={props.tabIndex}
        onChange={({ nativeEvent }) =>
          props.onToggle(nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
        }
      />
    </label>
  );
}
