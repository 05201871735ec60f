import { Link } from "@tanstack/react-router";
import type { CSSProperties, ReactNode } from "react";
import type { Json } from "../../common/protocol/json.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { colourOf, MAX_LABELLED_POINTS, MIN_POINT_REM, runsOf, scaleOf } from "./charts.tsx";
import { idOf } from "./pivot.ts";
import type { PivotProps } from "./pivot-table.tsx";
import { emptyTotal, labelOf, type Point } from "./points.ts";

// Charts by two groupings. Their marks can be too small to hit, so the table beside them has the same links, for the
// keyboard and for screen readers.

interface Props extends PivotProps {
  readonly currency: string | null | undefined;
}

/** Null where there are no records. */
function pointAt({ pivot, pointsOf, currency }: Props, key: Json, key2: Json | undefined): Point | null {
  return pointsOf(pivot.at(key, key2).filter((figure) => figure.currency === currency))[0] ?? null;
}

export function Legend({ tile, pivot }: PivotProps): ReactNode {
  const { formats } = useApp();
  return (
    <ul className="plain-list legend">
      {pivot.columns.map((key, index) => (
        <li key={idOf(key)} className="row">
          <span className="swatch" style={{ background: colourOf(index) }} />
          {labelOf(formats, tile.by2, key)}
        </li>
      ))}
    </ul>
  );
}

function Mark(props: { point: Point; series: string; className: string; style: CSSProperties }): ReactNode {
  const { point, series, ...rest } = props;
  const title = t.dashboard.point(`${point.label}, ${series}`, point.text);
  return <Link {...point.link} {...rest} title={title} tabIndex={-1} aria-hidden />;
}

/** Means, least and greatest values do not add up, so their bars lie side by side. */
export function StackedBars(props: Props): ReactNode {
  const { tile, pivot } = props;
  const { formats } = useApp();
  const isStacked = emptyTotal(tile) === 0;
  const rows = pivot.rows.flatMap((key) => {
    const ends = { below: 0, above: 0 };
    const segments = pivot.columns.flatMap((key2, index) => {
      const point = pointAt(props, key, key2);
      if (!point?.hasValue) return [];
      const side = point.size < 0 ? "below" : "above";
      const start = isStacked ? ends[side] : 0;
      ends[side] = start + point.size;
      return { point, key2, colour: colourOf(index), start, size: ends[side] };
    });
    const total = pointAt(props, key, undefined);
    return total ? { total, segments } : [];
  });
  const scale = scaleOf(rows.flatMap(({ segments }) => segments));
  return (
    <ul className="plain-list bars series-bars">
      {rows.map(({ total, segments }) => (
        <li key={total.id}>
          <span className="truncate">{total.label}</span>
          <span className="segments" data-stacked={isStacked || undefined}>
            {segments.map(({ point, key2, colour, start, size: end }) => (
              <Mark
                key={point.id}
                point={point}
                series={labelOf(formats, tile.by2, key2)}
                className="segment"
                style={{
                  marginInlineStart: `${scale(Math.min(start, end))}%`,
                  width: `${Math.abs(scale(end) - scale(start))}%`,
                  background: colour,
                }}
              />
            ))}
          </span>
          <Link {...total.link} className="number" aria-label={t.dashboard.point(total.label, total.text)}>
            {total.text}
          </Link>
        </li>
      ))}
    </ul>
  );
}

export function SeriesLines(props: Props): ReactNode {
  const { tile, pivot, pointsOf, currency } = props;
  const { formats } = useApp();
  const series = pivot.columns.flatMap((key2, index) => {
    const found = pivot.rows.map((key) => pointAt(props, key, key2));
    const points = pivot.rows.flatMap(
      (key, place) => found[place] ?? pointsOf([{ key, key2, currency, value: emptyTotal(tile) }]),
    );
    return found.some(Boolean) ? { key2, points, colour: colourOf(index) } : [];
  });
  const all = series.flatMap(({ points }) => points);
  const scale = scaleOf(all);
  const count = pivot.rows.length;
  const across = (index: number): number => ((index + 0.5) / count) * 100;
  const peak = all.find(({ size }) => scale(size) === 100);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a wide chart
    <div className="line-scroll" tabIndex={0}>
      <div
        className="line-chart series-lines"
        data-dense={count > MAX_LABELLED_POINTS || undefined}
        style={{ minWidth: `${count * MIN_POINT_REM}rem` }}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <path d="M0 0h100M0 50h100M0 100h100" />
          {series.flatMap(({ key2, points, colour }) =>
            runsOf(points).map((run) => (
              <polyline
                key={`${idOf(key2)} ${run[0]}`}
                style={{ stroke: colour }}
                points={run
                  .map((index) => `${across(index)},${100 - scale((points[index] as Point).size)}`)
                  .join(" ")}
              />
            )),
          )}
        </svg>
        {peak && <span className="line-top muted number">{peak.text}</span>}
        <ul className="plain-list" aria-hidden>
          {pivot.rows.map((key, index) => (
            <li key={idOf(key)}>
              <span className="line-label">{labelOf(formats, tile.by, key)}</span>
              {series.map(({ key2, points, colour }) => {
                const point = points[index] as Point;
                const style = { bottom: `${scale(point.size)}%`, "--series": colour } as CSSProperties;
                const name = labelOf(formats, tile.by2, key2);
                return (
                  point.hasValue && (
                    <Mark key={point.id} point={point} series={name} className="line-dot" style={style} />
                  )
                );
              })}
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}
