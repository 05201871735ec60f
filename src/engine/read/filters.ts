import type { Access } from "../../policy/access.ts";
import { allOf, anyOf, equal, fieldRule, literal, TRUE, thisRecord } from "../../rules/build.ts";
import { nameOf } from "../../rules/names.ts";
import type { Rule } from "../../rules/tree.ts";
import { TEXT } from "../../rules/types.ts";
import { fieldOf } from "../../spec/lookup.ts";
import type { Entity, Screen, Tile } from "../../spec/model.ts";
import { quote } from "../admission.ts";
import type { FilterOptions } from "../api.ts";
import { rowsFor } from "../transitions.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { badParameter, readScreen, readWhere, requireScreen } from "./options.ts";

export interface Filters {
  readonly screen: Screen | null;
  readonly tile: Tile | null;
  readonly conditions: readonly Rule[];
}

/** Which records a list or a total covers. A screen's or tile's Where is the specification's own, and sees all data. */
export function readFilters(workspace: Workspace, entity: Entity, options: FilterOptions): Filters {
  const screen = readScreen(workspace, options.screen);
  const tile = options.tile === undefined ? null : readTile(workspace, entity, screen, options.tile);
  if (screen && !tile && screen.entity !== entity.name) {
    throw badParameter("screen", `${screen.label} does not show ${entity.plural}.`);
  }
  const conditions = [
    (tile ?? screen)?.where ?? [],
    options.waiting ? canAct(workspace.access, entity) : [],
    readWhere(workspace, entity, options.where),
  ];
  return { screen, tile, conditions: conditions.flat() };
}

/** True of the records whose `_can` would list an action. */
export function canAct(access: Access, entity: Entity): Rule {
  const rows = [...(entity.workflow?.actions.values() ?? [])].flatMap((action) => rowsFor(access, action));
  const isIn = (state: string): Rule =>
    equal(fieldRule(thisRecord(entity.name), fieldOf(entity, "state")), literal(state, TEXT));
  return anyOf(rows.map(({ from, when }) => allOf([anyOf(from.map(isIn)), when ?? TRUE])));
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
