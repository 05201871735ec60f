import type { ReactNode } from "react";
import type { TotalsQuery } from "../../client/client.ts";
import type { ColumnDescription, EntityDescription } from "../../common/protocol/app.ts";
import type { Total } from "../../common/protocol/records.ts";
import { useApp } from "../data/app.ts";
import { useTotals } from "../data/queries.ts";
import { inCurrency } from "../values/amounts.ts";

interface FiguresProps {
  readonly column: ColumnDescription;
  /** Undefined while they are awaited. */
  readonly totals: readonly Total[] | undefined;
}

/** Whatever figures the totals give for one column, of a group or of a whole list. */
export function Figures({ column, totals }: FiguresProps): ReactNode {
  const { formats } = useApp();
  const texts = totals?.map(({ value, currency }) =>
    formats.value(inCurrency(column.type, currency), value),
  ) ?? ["…"];
  // Amounts have a figure for each currency, and a column has room for one on a line.
  return texts.map((text) => (
    <span key={text} title={text} style={texts.length > 1 ? { display: "block" } : undefined}>
      {text}
    </span>
  ));
}

export function SumCell(props: FiguresProps): ReactNode {
  return (
    <td data-numeric data-label={props.column.label} className="number">
      <Figures {...props} />
    </td>
  );
}

/** A column's sum over every matching record, loaded or not. */
export function Sum(props: {
  entity: EntityDescription;
  column: ColumnDescription;
  query: TotalsQuery;
}): ReactNode {
  const { entity, column, query } = props;
  // A blank grouping takes the place of a tile's own.
  const totals = useTotals(entity.name, { ...query, measure: `sum:${column.path}`, by: query.tile && " " });
  return (
    <SumCell
      column={column}
      totals={totals.isPlaceholderData || totals.error ? undefined : totals.data?.items}
    />
  );
}
