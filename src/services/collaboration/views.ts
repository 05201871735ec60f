import {
  COLUMN_WIDTHS,
  EMPTY_VIEW,
  type SavedView,
  type SavedViews,
  type ViewSettings,
} from "../../common/protocol/collaboration.ts";
import { isPlainObject } from "../../common/protocol/json.ts";
import type { UnitOfWork } from "../../runtime/engine/index.ts";
import {
  asInput,
  isId,
  Problem,
  quote,
  readFilters,
  readGrouping,
  readSearch,
  readSort,
  requireReadableEntity,
} from "../../runtime/engine/index.ts";
import { execute, firstRow, type Row, rows, type Work } from "../../runtime/storage/database.ts";
import { signedInUser } from "./comments.ts";
import { shownToReader, tenantOf } from "./shared-views.ts";

const MAX_VIEWS = 200;
const MAX_NAME_LENGTH = 100;
const MAX_COLUMNS = 100;
const MAX_PATH_LENGTH = 500;

const COLUMNS = "id, settings, role, tenant";

function viewOf([id, settings, role]: Row, mine: boolean): SavedView {
  const stored = JSON.parse(settings as string) as ViewSettings;
  return { id: id as string, ...EMPTY_VIEW, ...stored, sharedWith: role as string | null, mine };
}

function* ownViews(unitOfWork: UnitOfWork): Work<SavedView[]> {
  const select = `SELECT ${COLUMNS} FROM _saved_view WHERE user_id = ? ORDER BY id`;
  return (yield* rows(select, [signedInUser(unitOfWork).id])).map((row) => viewOf(row, true));
}

function* viewsOfOthers(unitOfWork: UnitOfWork): Work<SavedView[]> {
  const roles = everyRole(unitOfWork).filter((role) => unitOfWork.access.holds([role]));
  const select = `SELECT ${COLUMNS} FROM _saved_view WHERE role IN (${roles.map(() => "?")}) AND user_id <> ? ORDER BY id`;
  const shown: SavedView[] = [];
  for (const row of yield* rows(select, [...roles, signedInUser(unitOfWork).id])) {
    const view = yield* shownToReader(unitOfWork, viewOf(row, false), row[3] as string);
    if (view && shown.push(view) === MAX_VIEWS) break;
  }
  return shown;
}

function everyRole({ model }: UnitOfWork): string[] {
  return [...model.roles.map(({ label }) => label), "Member"];
}

/** A view stands in its readers' menu, so outsiders must not be able to put one before the staff. */
function rolesToShareWith(unitOfWork: UnitOfWork): string[] {
  const { access, model } = unitOfWork;
  if (access.holds(["Admin"])) return everyRole(unitOfWork);
  const declared = model.roles.map(({ label }) => label).filter((role) => role !== "Admin");
  return declared.length === 0 ? ["Member"] : declared.filter((role) => access.holds([role]));
}

export function* listViews(unitOfWork: UnitOfWork): Work<SavedViews> {
  const items = [...(yield* ownViews(unitOfWork)), ...(yield* viewsOfOthers(unitOfWork))];
  return { items, roles: rolesToShareWith(unitOfWork) };
}

export function* saveView(unitOfWork: UnitOfWork, body: unknown): Work<SavedView> {
  const views = yield* ownViews(unitOfWork);
  const { sharedWith = null, ...given } = asInput(body);
  const settings = readSettings(unitOfWork, given);
  const role = readRole(unitOfWork, sharedWith);
  const { name, entity, screen } = settings;
  const replaced = views.find(
    (view) => view.name === name && view.entity === entity && view.screen === screen,
  );
  if (!replaced && views.length >= MAX_VIEWS)
    throw Problem.of("TOO_LARGE", (t) => t.teamwork.tooManyViews(MAX_VIEWS));
  const id = replaced?.id ?? unitOfWork.runtime.newId();
  const tenant = role === null ? null : yield* tenantOf(unitOfWork, settings);
  const upsert = `INSERT INTO _saved_view (user_id, ${COLUMNS}) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET settings = excluded.settings, role = excluded.role, tenant = excluded.tenant`;
  yield* execute(upsert, [signedInUser(unitOfWork).id, id, JSON.stringify(settings), role, tenant]);
  return { id, ...settings, sharedWith: role, mine: true };
}

/** Admin takes someone else's view out of its readers' menus, and its owner keeps it. */
export function* removeView(unitOfWork: UnitOfWork, id: string): Work<void> {
  const remove = "DELETE FROM _saved_view WHERE id = ? AND user_id = ? RETURNING id";
  const unshare =
    "UPDATE _saved_view SET role = NULL, tenant = NULL WHERE id = ? AND role IS NOT NULL RETURNING id";
  const me = signedInUser(unitOfWork);
  const found =
    isId(id) &&
    ((yield* firstRow(remove, [id, me.id])) ??
      (unitOfWork.access.holds(["Admin"]) && (yield* firstRow(unshare, [id]))));
  if (!found) throw Problem.of("NOT_FOUND", (t) => t.teamwork.noView);
}

function readRole(unitOfWork: UnitOfWork, given: unknown): string | null {
  if (given === null) return null;
  const role = rolesToShareWith(unitOfWork).find((each) => each === given);
  if (role === undefined) throw Problem.of("INVALID", (t) => t.teamwork.viewRole, "sharedWith");
  return role;
}

type Check = readonly [what: string, holds: (value: unknown) => boolean];

const isText = (value: unknown): boolean => typeof value === "string";
const isPath = (path: unknown): boolean => typeof path === "string" && path.length <= MAX_PATH_LENGTH;
const isWidth = (width: unknown): boolean =>
  Number.isInteger(width) && Number(width) >= COLUMN_WIDTHS.least && Number(width) <= COLUMN_WIDTHS.most;

const TEXT: Check = ["text", isText];
const NAME_OR_NULL: Check = ["a name or null", (value) => value === null || isText(value)];

const CHECKS: Readonly<Record<keyof ViewSettings, Check>> = {
  name: TEXT,
  entity: TEXT,
  screen: NAME_OR_NULL,
  dashboard: NAME_OR_NULL,
  tile: NAME_OR_NULL,
  waiting: ["true or false", (value) => typeof value === "boolean"],
  where: TEXT,
  sort: TEXT,
  search: TEXT,
  group: [
    "one field, or a period and a date",
    (value) => isText(value) && /^(\w+:)?[^,:]*$/.test(String(value)),
  ],
  columns: [
    `a list of up to ${MAX_COLUMNS} fields or paths`,
    (value) => Array.isArray(value) && value.length <= MAX_COLUMNS && value.every(isPath),
  ],
  widths: [
    `an object that gives up to ${MAX_COLUMNS} columns from ${COLUMN_WIDTHS.least} to ${COLUMN_WIDTHS.most} pixels each`,
    (value) =>
      isPlainObject(value) &&
      Object.keys(value).length <= MAX_COLUMNS &&
      Object.entries(value).every(([path, width]) => isPath(path) && isWidth(width)),
  ],
};

/** Checks the settings as the list would. */
function readSettings(unitOfWork: UnitOfWork, given: Readonly<Record<string, unknown>>): ViewSettings {
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(CHECKS, key)) {
      const known = Object.keys(CHECKS).join(", ");
      throw Problem.of("INVALID", `A view has ${known} and sharedWith, but no ${quote(key)}.`, key);
    }
    const [what, holds] = CHECKS[key as keyof ViewSettings];
    if (!holds(value)) throw Problem.of("INVALID", `${key} must be ${what}.`, key);
  }
  const view: ViewSettings = { name: "", entity: "", ...EMPTY_VIEW, ...given };
  if (view.name.trim() === "" || view.name.length > MAX_NAME_LENGTH) {
    throw Problem.of("INVALID", (t) => t.teamwork.viewName(MAX_NAME_LENGTH), "name");
  }
  if ((view.tile === null) !== (view.dashboard === null) || (view.tile !== null && view.screen !== null))
    throw Problem.of("INVALID", "A view has a screen, or a dashboard with a tile, or none of them.", "tile");
  const entity = requireReadableEntity(unitOfWork, view.entity);
  const { screen, tile } = readFilters(unitOfWork, entity, {
    where: view.where,
    screen: view.screen ?? view.dashboard ?? undefined,
    tile: view.tile ?? undefined,
  });
  readSort(unitOfWork.model, entity, view.sort);
  if (view.group) readGrouping(unitOfWork.model, entity, view.group);
  readSearch(view.search);
  return {
    ...view,
    name: view.name.trim(),
    screen: tile ? null : (screen?.name ?? null),
    dashboard: tile && (screen?.name ?? null),
    tile: tile?.name ?? null,
  };
}
