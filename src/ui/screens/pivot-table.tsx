import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { TileDescription } from "../../common/protocol/app.ts";
import type { Json } from "../../common/protocol/json.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { idOf, type Pivot } from "./pivot.ts";
import { emptyTotal, type Figure, labelOf, type Point } from "./points.ts";

export interface PivotProps {
  readonly tile: TileDescription;
  readonly pivot: Pivot;
  /** The label of what the rows go by. */
  readonly heading: string;
  pointsOf(figures: readonly Figure[]): Point[];
}

export function PivotTable({ tile, pivot, heading, pointsOf }: PivotProps): ReactNode {
  const { formats } = useApp();
  // A mean, a least or a greatest of all records is no total.
  const overall = emptyTotal(tile) === null ? t.dashboard.all : t.dashboard.total;
  const cellsOf = (key: Json | undefined): ReactNode =>
    [...pivot.columns, undefined].map((key2) => {
      const points = pointsOf(pivot.at(key, key2));
      return (
        <td key={idOf(key2)}>
          {points.length === 0 && <span className="muted">—</span>}
          {points.map(({ id, link, text }) => (
            <Link key={id} {...link} className="number">
              {text}
            </Link>
          ))}
        </td>
      );
    });
  return (
    <div className="pivot-scroll">
      <table className="pivot" aria-label={tile.label} data-columns={pivot.columns.length > 0 || undefined}>
        <thead>
          <tr>
            <th scope="col">{heading}</th>
            {pivot.columns.map((key) => (
              <th key={idOf(key)} scope="col">
                {labelOf(formats, tile.by2, key)}
              </th>
            ))}
            <th scope="col">{overall}</th>
          </tr>
        </thead>
        <tbody>
          {pivot.rows.map((key) => (
            <tr key={idOf(key)}>
              <th scope="row">{labelOf(formats, tile.by, key)}</th>
              {cellsOf(key)}
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="row">{overall}</th>
            {cellsOf(undefined)}
          </tr>
        </tfoot>
      </table>
    </div>
  );
}
