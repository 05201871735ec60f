import { VisuallyHidden } from "@mantine/core";
import type { ComponentType, ReactNode } from "react";
import type { Chart } from "../../protocol/app.ts";
import type { Point } from "./points.ts";

interface Props {
  readonly points: readonly Point[];
}

/** With more points than this, a line names only its first, last and highest, and the rest on hover. */
const MAX_LABELLED_POINTS = 6;

const SLICE_COLOURS = [
  "#686fda",
  "#2fa7a0",
  "#e5a03a",
  "#d9609b",
  "#4b9be8",
  "#7fb241",
  "#9b6bdc",
  "#8a8f9e",
];

/** Places a value between 0 and 100, on a scale that always holds zero. */
function scaleOf(points: readonly Point[]): (size: number) => number {
  const low = points.reduce((least, { size }) => Math.min(least, size), 0);
  const high = points.reduce((most, { size }) => Math.max(most, size), 0);
  return (size) => ((size - low) / (high - low || 1)) * 100;
}

function Figure({ points }: Props): ReactNode {
  return <p className="figure number">{points[0]?.text}</p>;
}

function Bars({ points }: Props): ReactNode {
  const scale = scaleOf(points);
  return (
    <ul className="plain-list bars">
      {points.map(({ id, label, text, size }) => (
        <li key={id}>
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
        </li>
      ))}
    </ul>
  );
}

function Line({ points }: Props): ReactNode {
  const scale = scaleOf(points);
  const across = (index: number): number => ((index + 0.5) / points.length) * 100;
  const line = points.map(({ size }, index) => `${across(index)},${100 - scale(size)}`).join(" ");
  const peak = points.find(({ size }) => scale(size) === 100)?.id;
  const floor = 100 - scale(0);
  return (
    <div className="line-chart" data-dense={points.length > MAX_LABELLED_POINTS || undefined}>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        <path d="M0 0h100M0 50h100M0 100h100" />
        <polygon points={`${across(0)},${floor} ${line} ${across(points.length - 1)},${floor}`} />
        <polyline points={line} />
      </svg>
      <ul className="plain-list">
        {points.map(({ id, label, text, size }) => (
          <li key={id} data-peak={id === peak || undefined} title={`${label}: ${text}`}>
            <VisuallyHidden>{`${label}: ${text}`}</VisuallyHidden>
            <span className="line-label" aria-hidden>
              {label}
            </span>
            <span className="line-dot" style={{ bottom: `${scale(size)}%` }} aria-hidden>
              <span className="number">{text}</span>
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Pie({ points }: Props): ReactNode {
  const whole = points.reduce((sum, { size }) => sum + Math.max(size, 0), 0) || 1;
  let turned = 0;
  const slices = points.map((point, index) => {
    const share = (Math.max(point.size, 0) / whole) * 100;
    turned += share;
    return { ...point, share, start: turned - share, colour: SLICE_COLOURS[index % SLICE_COLOURS.length] };
  });
  return (
    <div className="pie">
      <svg viewBox="0 0 40 40" aria-hidden="true">
        {slices.map(({ id, share, start, colour }) => (
          <circle
            key={id}
            cx="20"
            cy="20"
            r="16"
            pathLength="100"
            stroke={colour}
            strokeDasharray={`${share} ${100 - share}`}
            strokeDashoffset={-start}
          />
        ))}
      </svg>
      <ul className="plain-list">
        {slices.map(({ id, label, text, colour }) => (
          <li key={id} className="row">
            <span className="swatch" style={{ background: colour }} />
            <span className="truncate">{label}</span>
            <span className="number push">{text}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

export const CHARTS: Readonly<Record<Chart, ComponentType<Props>>> = {
  number: Figure,
  bar: Bars,
  line: Line,
  pie: Pie,
};
