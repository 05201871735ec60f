import { Button } from "@mantine/core";
import { IconChartBar } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import { Fragment, type ReactNode } from "react";
import type { ScreenDescription, TileDescription } from "../../common/protocol/app.ts";
import type { Total, Totals } from "../../common/protocol/records.ts";
import { dataToShow, Placeholder } from "../common/loaded.tsx";
import { messageOf } from "../common/messages.ts";
import { Notice } from "../common/notice.tsx";
import { Page } from "../common/page.tsx";
import { type App, fieldOf, useApp } from "../data/app.ts";
import { useTotals } from "../data/queries.ts";
import { t } from "../i18n/index.ts";
import { CHARTS } from "./charts.tsx";
import { dateOfTile, rangeRule } from "./date-range.ts";
import { currenciesOf, groupingText, pivotOf } from "./pivot.ts";
import { type PivotProps, PivotTable } from "./pivot-table.tsx";
import { drawingOf, pointsOf } from "./points.ts";
import { RangePicker, useRange } from "./range-picker.tsx";
import { Legend, SeriesLines, StackedBars } from "./series-charts.tsx";
import "./dashboard.css";
import "./pivot.css";

/** In place of the tile's own. An empty parameter would be left out of the request. */
const NO_GROUPING = " ";

export function Dashboard({ screen }: { screen: ScreenDescription }): ReactNode {
  const numbers = screen.tiles.filter((tile) => tile.by === null);
  const charts = screen.tiles.filter((tile) => tile.by !== null);
  function draw(tile: TileDescription): ReactNode {
    const Tile = tile.by2 || tile.chart === "table" ? PivotTile : SimpleTile;
    return <Tile key={tile.name} screen={screen.name} tile={tile} />;
  }
  return (
    <Page title={screen.label} help={screen.help}>
      {screen.tiles.length === 0 ? (
        <Notice icon={IconChartBar} title={t.dashboard.noTiles} text={t.dashboard.noTilesWhy} />
      ) : (
        <div className="dashboard stack">
          <RangePicker />
          {numbers.length > 0 && <div className="figures">{numbers.map(draw)}</div>}
          <div className="charts">{charts.map(draw)}</div>
        </div>
      )}
    </Page>
  );
}

function labelsAlong(app: App, entityName: string, [name, ...rest]: readonly string[]): string[] {
  if (name === undefined) return [];
  const entity = app.entity(entityName);
  const field = entity && fieldOf(entity, name);
  const next = field && "entity" in field.type ? field.type.entity : "";
  return [field?.label ?? name, ...labelsAlong(app, next, rest)];
}

function labelAlong(app: App, tile: TileDescription, path: string): string {
  return labelsAlong(app, tile.entity, path.split(".")).join(" › ");
}

interface TileProps {
  readonly screen: string;
  readonly tile: TileDescription;
}

/** The tile's totals by these groupings, within the chosen dates. */
function useTileTotals({ screen, tile }: TileProps, by?: string): UseQueryResult<Totals> {
  const where = rangeRule(dateOfTile(tile), useRange());
  return useTotals(tile.entity, { screen, tile: tile.name, where, by });
}

/** Draws its content once every query has its figures. */
function TileCard(props: {
  tile: TileDescription;
  queries: readonly UseQueryResult<Totals>[];
  children(totals: (readonly Total[])[]): ReactNode;
}): ReactNode {
  const { tile, queries } = props;
  const app = useApp();
  const dated = dateOfTile(tile);
  const where = rangeRule(dated, useRange());
  const totals = queries.flatMap((query) => dataToShow(query) ?? []).map(({ items }) => items);
  const isLoaded = totals.length === queries.length;
  const failed = queries.filter(({ error }) => error);
  const isBusy = queries.some(({ isPlaceholderData }) => isPlaceholderData);
  return (
    <section className="card tile" aria-label={tile.label} aria-busy={isBusy}>
      <div className="tile-head row wrap">
        <h2>{tile.label}</h2>
        {where && (
          <span className="muted small">{t.dashboard.datedBy(labelAlong(app, tile, dated.path))}</span>
        )}
      </div>
      {!isLoaded && !failed[0] && <Placeholder />}
      {!isLoaded && failed[0] && (
        <div className="tile-note">
          <p>{messageOf(failed[0].error)}</p>
          <Button variant="default" onClick={() => failed.map((query) => query.refetch())}>
            {t.common.retry}
          </Button>
        </div>
      )}
      {isLoaded && totals[0]?.length === 0 && (
        <p className="tile-note">{where ? t.dashboard.emptyRange : t.dashboard.empty}</p>
      )}
      {isLoaded && totals[0]?.length !== 0 && props.children(totals)}
    </section>
  );
}

function PerCurrency(props: {
  totals: readonly Total[];
  children(currency: Total["currency"]): ReactNode;
}): ReactNode {
  const currencies = currenciesOf(props.totals);
  return currencies.map((currency) => (
    <Fragment key={String(currency)}>
      {currencies.length > 1 && <h3 className="tile-currency">{currency ?? t.common.none}</h3>}
      {props.children(currency)}
    </Fragment>
  ));
}

function SimpleTile(props: TileProps): ReactNode {
  const { screen, tile } = props;
  const { formats } = useApp();
  const range = useRange();
  function draw(totals: readonly Total[]): ReactNode {
    const drawing = drawingOf(tile, totals);
    const Chart = CHARTS[drawing.chart];
    return <Chart points={pointsOf(formats, screen, tile, range, drawing.totals)} />;
  }
  return (
    <TileCard tile={tile} queries={[useTileTotals(props)]}>
      {([totals = []]) =>
        tile.by ? (
          <PerCurrency totals={totals}>
            {(one) => draw(totals.filter(({ currency }) => currency === one))}
          </PerCurrency>
        ) : (
          draw(totals)
        )
      }
    </TileCard>
  );
}

/** A table, or a chart by two groupings. With one grouping, two pairs of its queries are the same and are sent once. */
function PivotTile(props: TileProps): ReactNode {
  const { screen, tile } = props;
  const app = useApp();
  const range = useRange();
  const [first, second] = [groupingText(tile.by), groupingText(tile.by2)];
  const queries = [
    useTileTotals(props, second ? `${first},${second}` : first),
    useTileTotals(props, first),
    useTileTotals(props, second || NO_GROUPING),
    useTileTotals(props, NO_GROUPING),
  ];
  return (
    <TileCard tile={tile} queries={queries}>
      {([cells = [], rows = [], columns = [], whole = []]) => {
        const shared: PivotProps = {
          tile,
          pivot: pivotOf(tile, { cells, rows, columns, whole }),
          heading: labelAlong(app, tile, tile.by?.path ?? ""),
          pointsOf: (figures) => pointsOf(app.formats, screen, tile, range, figures),
        };
        if (tile.chart === "table") return <PivotTable {...shared} />;
        const Chart = tile.chart === "line" ? SeriesLines : StackedBars;
        return (
          <>
            <Legend {...shared} />
            <PerCurrency totals={cells}>
              {(currency) => <Chart {...shared} currency={currency} />}
            </PerCurrency>
            <details className="as-table">
              <summary>{t.dashboard.asTable}</summary>
              <PivotTable {...shared} />
            </details>
          </>
        );
      }}
    </TileCard>
  );
}
