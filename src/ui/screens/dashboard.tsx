import type { ReactNode } from "react";
import type { ScreenDescription, TileDescription } from "../../protocol/app.ts";
import { Placeholder, usable } from "../common/loaded.tsx";
import { messageOf } from "../common/messages.ts";
import { Page } from "../common/page.tsx";
import { useApp } from "../data/app.ts";
import { useTotals } from "../data/queries.ts";
import { words } from "../words/index.ts";
import { CHARTS } from "./charts.tsx";
import { pointsOf } from "./points.ts";
import "./dashboard.css";

export function Dashboard({ screen }: { screen: ScreenDescription }): ReactNode {
  const numbers = screen.tiles.filter((tile) => tile.chart === "number");
  const charts = screen.tiles.filter((tile) => tile.chart !== "number");
  const draw = (tile: TileDescription): ReactNode => (
    <Tile key={tile.name} screen={screen.name} tile={tile} />
  );
  return (
    <Page title={screen.label} help={screen.help}>
      <div className="dashboard stack">
        {numbers.length > 0 && <div className="figures">{numbers.map(draw)}</div>}
        <div className="charts">{charts.map(draw)}</div>
      </div>
    </Page>
  );
}

function Tile({ screen, tile }: { screen: string; tile: TileDescription }): ReactNode {
  const { formats } = useApp();
  const totals = useTotals(tile.entity, { screen, tile: tile.name });
  const items = usable(totals)?.items;
  const Chart = CHARTS[tile.chart];
  return (
    <section className="card tile" aria-label={tile.label}>
      <h2>{tile.label}</h2>
      {!items && (totals.error ? <p className="muted">{messageOf(totals.error)}</p> : <Placeholder />)}
      {items?.length === 0 && <p className="muted">{words.dashboard.empty}</p>}
      {items && items.length > 0 && <Chart points={pointsOf(formats, tile, items)} />}
    </section>
  );
}
