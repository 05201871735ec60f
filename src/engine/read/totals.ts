import type { Totals } from "../../protocol/records.ts";
import { nameOf } from "../../rules/names.ts";
import type { Entity, Screen, Tile } from "../../spec/model.ts";
import type { Database, Work } from "../../storage/database.ts";
import { withWords } from "../../storage/queries/selection.ts";
import { MAX_GROUPS, totalsStatement } from "../../storage/queries/totals.ts";
import { requestOf } from "../../storage/sql/fragment.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import { admitReader, quote } from "../admission.ts";
import type { TotalsOptions } from "../api.ts";
import type { Workspace } from "../workspace/workspace.ts";
import {
  badParameter,
  readGrouping,
  readMeasure,
  readScreen,
  readSearch,
  readWhere,
  requireScreen,
  screenCondition,
} from "./options.ts";
import { readInTime } from "./reading.ts";

export function totalRecords(
  database: Database,
  workspace: Workspace,
  name: string,
  options: TotalsOptions,
): Promise<Totals> {
  const { model, access } = workspace;
  const entity = admitReader(workspace, name);
  const screen = readScreen(workspace, options.screen);
  const tile = options.tile === undefined ? null : readTile(workspace, entity, screen, options.tile);
  const given = tile ? [tile.where ?? []].flat() : screenCondition(entity, screen);
  const conditions = [...given, ...readWhere(workspace, entity, options.where)];
  const measure =
    tile && options.measure === undefined ? tile.measure : readMeasure(model, entity, options.measure);
  const by = tile && options.by === undefined ? tile.by : readGrouping(model, entity, options.by);
  const words = readSearch(options.search);
  const frame = newFrame(workspace.runtime, { watched: true });
  const statement = totalsStatement(frame, { access, entity, conditions, words: words.length }, measure, by);
  const scope = withWords(workspace.scope, words);

  return readInTime(database, function* (): Work<Totals> {
    const groups = yield yield* workspace.resolve(() => requestOf(statement, scope));
    if (groups.length > MAX_GROUPS) throw badParameter("by", `it makes more than ${MAX_GROUPS} groups.`);
    return {
      items: groups.map(([key, value]) => ({
        key: JSON.parse(String(key)),
        value: exactValue(String(value)),
      })),
    };
  });
}

/** A sum of integers can outgrow what a JSON number holds exactly. */
function exactValue(json: string): string | number | null {
  const value = JSON.parse(json) as string | number | null;
  return typeof value === "number" && !Number.isSafeInteger(value) ? json : value;
}

/** Without a screen, the first tile of that name on a dashboard that the viewer may open. */
function readTile(workspace: Workspace, entity: Entity, screen: Screen | null, text: string): Tile {
  const name = nameOf(text);
  const found = (screen ? [screen] : workspace.model.screens).flatMap((dashboard) =>
    dashboard.tiles
      .filter((tile) => tile.name === name && tile.entity === entity.name)
      .map((tile) => ({ dashboard, tile })),
  );
  const chosen = found.find(({ dashboard }) => workspace.access.holds(dashboard.roles)) ?? found[0];
  if (!chosen) throw badParameter("tile", `no tile of ${entity.plural} is named ${quote(text)}.`);
  requireScreen(workspace, chosen.dashboard);
  return chosen.tile;
}
