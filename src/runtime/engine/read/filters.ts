import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Screen, Tile } from "../../../language/model/model.ts";
import { allOf, anyOf, equal, fieldRule, literal, TRUE, thisRecord } from "../../../language/rules/build.ts";
import { nameOf } from "../../../language/rules/names.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { TEXT } from "../../../language/rules/types.ts";
import type { Access } from "../../policy/access.ts";
import { isOpen } from "../../storage/schema/screen-lists.ts";
import type { FilterOptions } from "../api.ts";
import { quote } from "../request-checks.ts";
import { rowsFor } from "../transitions.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { badParameter, readScreen, readWhere, requireScreen } from "./options.ts";

export interface Filters {
  readonly screen: Screen | null;
  readonly tile: Tile | null;
  readonly conditions: readonly Rule[];
}

/** Which records a list or a total covers. A screen's or tile's Where is the specification's own, and sees all data. */
export function readFilters(unitOfWork: UnitOfWork, entity: Entity, options: FilterOptions): Filters {
  const screen = readScreen(unitOfWork, options.screen);
  const tile = options.tile === undefined ? null : readTile(unitOfWork, entity, screen, options.tile);
  if (screen && !tile && screen.entity !== entity.name) {
    throw badParameter("screen", `${screen.label} does not show ${entity.plural}.`);
  }
  const conditions = [
    (tile ?? screen)?.where ?? [],
    options.waiting ? [isOpen(entity), canAct(unitOfWork.access, entity)] : [],
    readWhere(unitOfWork, entity, options.where),
  ];
  return { screen, tile, conditions: conditions.flat() };
}

/** True of the unfinished records whose `_can` would list an action. That a finished one could be corrected is no work to do. */
export function canAct(access: Access, entity: Entity): Rule {
  const rows = [...(entity.workflow?.actions.values() ?? [])].flatMap((action) => rowsFor(access, action));
  const isIn = (state: string): Rule =>
    equal(fieldRule(thisRecord(entity.name), fieldOf(entity, "state")), literal(state, TEXT));
  const goesOn = (state: string): boolean => !entity.workflow?.ends.includes(state);
  return anyOf(rows.map(({ from, when }) => allOf([anyOf(from.filter(goesOn).map(isIn)), when ?? TRUE])));
}

/** Without a screen, the first tile of that name on a dashboard that the viewer may open. */
function readTile(unitOfWork: UnitOfWork, entity: Entity, screen: Screen | null, text: string): Tile {
  const name = nameOf(text);
  const found = (screen ? [screen] : unitOfWork.model.screens).flatMap((dashboard) =>
    dashboard.tiles
      .filter((tile) => tile.name === name && tile.entity === entity.name)
      .map((tile) => ({ dashboard, tile })),
  );
  const chosen = found.find(({ dashboard }) => unitOfWork.access.holds(dashboard.roles)) ?? found[0];
  if (!chosen) throw badParameter("tile", `no tile of ${entity.plural} is named ${quote(text)}.`);
  requireScreen(unitOfWork, chosen.dashboard);
  return chosen.tile;
}
