import { Link } from "@tanstack/react-router";
import type { ComponentType, ReactNode } from "react";
import type { Chart } from "../../common/protocol/app.ts";
import { t } from "../i18n/index.ts";
import type { Point } from "./points.ts";

interface Props {
  readonly points: readonly Point[];
}

/** With more points than this, a line names only its first, last and highest, and the rest on hover. */
export const MAX_LABELLED_POINTS = 4;

/** Each point is a link, and must be wide enough to hit. */
export const MIN_POINT_REM = 1.5625;

const COLOURS = ["#686fda", "#2fa7a0", "#e5a03a", "#d9609b", "#4b9be8", "#7fb241", "#9b6bdc", "#8a8f9e"];

export function colourOf(index: number): string {
  return COLOURS[index % COLOURS.length] as string;
}

/** Places a value between 0 and 100, on a scale that always holds zero. */
export function scaleOf(points: readonly Pick<Point, "size">[]): (size: number) => number {
  const low = points.reduce((least, { size }) => Math.min(least, size), 0);
  const high = points.reduce((most, { size }) => Math.max(most, size), 0);
  return (size) => ((size - low) / (high - low || 1)) * 100;
}

/** More than one only for amounts in several currencies. */
function Figures({ points }: Props): ReactNode {
  return points.map(({ id, link, text }) => (
    <Link key={id} {...link} className="figure number">
      {text}
    </Link>
  ));
}

function Bars({ points }: Props): ReactNode {
  const scale = scaleOf(points);
  return (
    <ul className="plain-list bars">
      {points.map(({ id, label, text, size, link }) => (
        <li key={id}>
          <Link {...link}>
            <span className="truncate">{label}</span>
            <span>
              <span
                className="bar"
                style={{
                  marginInlineStart: `${scale(Math.min(size, 0))}%`,
                  width: `${Math.abs(scale(size) - scale(0))}%`,
                }}
              />
            </span>
            <span className="number">{text}</span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

/** The places of the points that a line joins, in runs with a gap between them. */
export function runsOf(points: readonly Point[]): number[][] {
  const runs: number[][] = [[]];
  for (const [index, { hasKey, hasValue }] of points.entries()) {
    if (hasKey && hasValue) runs.at(-1)?.push(index);
    else runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

function Line({ points }: Props): ReactNode {
  const scale = scaleOf(points);
  const across = (index: number): number => ((index + 0.5) / points.length) * 100;
  const lineOf = (run: readonly number[]): string =>
    run.map((index) => `${across(index)},${100 - scale((points[index] as Point).size)}`).join(" ");
  const peak = points.find(({ size }) => scale(size) === 100)?.id;
  const floor = 100 - scale(0);
  return (
    <div className="line-scroll">
      <div
        className="line-chart"
        data-dense={points.length > MAX_LABELLED_POINTS || undefined}
        style={{ minWidth: `${points.length * MIN_POINT_REM}rem` }}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <path d="M0 0h100M0 50h100M0 100h100" />
          {runsOf(points).map((run) => (
            <g key={run[0]}>
              <polygon
                points={`${across(Math.min(...run))},${floor} ${lineOf(run)} ${across(Math.max(...run))},${floor}`}
              />
              <polyline points={lineOf(run)} />
            </g>
          ))}
        </svg>
        <ul className="plain-list">
          {points.map(({ id, label, text, size, hasValue, link }) => (
            <li key={id} data-peak={id === peak || undefined}>
              <Link {...link} aria-label={t.dashboard.point(label, text)} />
              <span className="line-label" aria-hidden>
                {label}
              </span>
              {hasValue && (
                <span className="line-dot" style={{ bottom: `${scale(size)}%` }} aria-hidden>
                  <span className="number">{text}</span>
                </span>
              )}
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}

/** Part of a ring, between two fractions of a turn. It is drawn in halves, as one arc cannot close. */
function arc(start: number, end: number): string {
  const at = (turn: number): string =>
    `${20 + 16 * Math.cos(turn * 2 * Math.PI)} ${20 + 16 * Math.sin(turn * 2 * Math.PI)}`;
  return `M${at(start)}A16 16 0 0 1 ${at((start + end) / 2)}A16 16 0 0 1 ${at(end)}`;
}

function Pie({ points }: Props): ReactNode {
  const whole = points.reduce((sum, { size }) => sum + Math.max(size, 0), 0) || 1;
  let turned = 0;
  const slices = points.map((point, index) => {
    const start = turned;
    turned += Math.max(point.size, 0) / whole;
    return { ...point, path: arc(start, turned), colour: colourOf(index) };
  });
  return (
    <div className="pie">
      {/* The legend has the same links, for the keyboard and for slices too thin to hit. */}
      <svg viewBox="0 0 40 40" aria-hidden="true">
        {slices.map(({ id, label, text, path, colour, link }) => (
          <Link key={id} {...link} tabIndex={-1}>
            <title>{t.dashboard.point(label, text)}</title>
            <path d={path} stroke={colour} />
          </Link>
        ))}
      </svg>
      <ul className="plain-list">
        {slices.map(({ id, label, text, colour, link }) => (
          <li key={id}>
            <Link {...link} className="row">
              <span className="swatch" style={{ background: colour }} />
              <span className="truncate">{label}</span>
              <span className="number push">{text}</span>
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}

export const CHARTS: Readonly<Record<Exclude<Chart, "table">, ComponentType<Props>>> = {
  number: Figures,
  bar: Bars,
  line: Line,
  pie: Pie,
};
