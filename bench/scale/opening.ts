import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import type { Client, ListQuery } from "../../src/client/client.ts";
import type { AppDescription, EntityDescription, FieldDescription } from "../../src/common/protocol/app.ts";
import { entityOf } from "../../src/language/model/lookup.ts";
import type { Model, Screen } from "../../src/language/model/model.ts";
import { chosenColumns, isSummed } from "../../src/ui/list/columns.ts";
import { dateOfTile, presetRange, rangeRule } from "../../src/ui/screens/date-range.ts";
import { lanesOf } from "../../src/ui/screens/lanes.ts";
import { daysAround, during } from "../../src/ui/screens/month.ts";
import type { Example } from "./examples.ts";
import type { Probe } from "./requests.ts";
import type { RunningExample } from "./running-example.ts";

/** A page of the app, for one role. */
export interface Opening {
  readonly label: string;
  readonly role: string;
  /** Sends its requests one after another, as the server takes one user's slow reads. */
  send(api: Client): Promise<void>;
}

const NEWEST_FIRST = "-id";
const WRITES_A_SECOND = 20;
const TODAY = new Date().toISOString().slice(0, 10);

/** The rows, their count, and the sum of each number among the columns. */
async function openList(api: Client, app: AppDescription, entity: string, screen?: Screen): Promise<void> {
  const query: ListQuery = { screen: screen?.name };
  const { items } = await api.list(entity, {
    ...query,
    limit: 100,
    sort: screen?.sort.length ? "" : NEWEST_FIRST,
  });
  assert((await api.count(entity, query)) >= items.length);
  const described = app.entities.find(({ name }) => name === entity) as EntityDescription;
  const shows = app.screens.find(({ name }) => name === screen?.name)?.shows ?? [];
  for (const { path } of chosenColumns(described, shows, []).filter(isSummed))
    await api.totals(entity, { ...query, measure: `sum:${path}` });
}

async function openScreen(api: Client, app: AppDescription, screen: Screen): Promise<void> {
  const { view, name } = screen;
  const entity = screen.entity as string;
  if (view.kind === "list") return openList(api, app, entity, screen);
  const fields = app.entities.find((each) => each.name === entity)?.fields;
  const field = fields?.find((each) => "by" in view && each.name === view.by) as FieldDescription;
  if (view.kind === "board") {
    const { items } = await api.totals(entity, { screen: name, measure: "count", by: field.name });
    for (const { value } of lanesOf(field, items)) await api.list(entity, { screen: name, lane: value });
    return;
  }
  const where = during(daysAround(TODAY.slice(0, 7), app.firstWeekday), field, undefined);
  await api.list(entity, { screen: name, where, sort: screen.sort.length > 0 ? "" : field.name, limit: 500 });
}

async function openDashboard(
  api: Client,
  app: AppDescription,
  screen: Screen,
  range = { from: "", to: "" },
): Promise<void> {
  const tiles = app.screens.find(({ name }) => name === screen.name)?.tiles ?? [];
  assert.equal(tiles.length, screen.tiles.length);
  for (const tile of tiles)
    await api.totals(tile.entity, {
      screen: screen.name,
      tile: tile.name,
      where: rangeRule(dateOfTile(tile), range),
    });
}

async function openHome(api: Client, app: AppDescription): Promise<void> {
  for (const { entity, count } of (await api.collaboration.waiting()).items)
    if (count > 0) await api.list(entity, { waiting: true, sort: NEWEST_FIRST, limit: 6 });
  for (const { name, entity, view } of app.screens)
    if (entity && view.kind !== "form") await api.count(entity, { screen: name });
  // Home leaves out the entities that have neither a workflow nor a screen.
  for (const { name, can, workflow } of app.entities)
    if (can.read && (workflow || app.screens.some(({ entity }) => entity === name))) await api.count(name);
}

/** Every page but Home also asks for the menu's counts, as a first visit does. */
function pagesOf(model: Model, example: Example, app: AppDescription): Omit<Opening, "role">[] {
  const withMenu = (label: string, send: Opening["send"]): Omit<Opening, "role"> => ({
    label,
    send: (api) => api.collaboration.waiting().then(() => send(api)),
  });
  const lists = example.lists.filter((entity) =>
    app.entities.some(({ name, can }) => name === entity && can.read),
  );
  const screens = model.screens.filter((screen) => app.screens.some(({ name }) => name === screen.name));
  const lately = presetRange("last-30-days", TODAY);
  return [
    { label: "Home", send: (api) => openHome(api, app) },
    ...lists.map((entity) => withMenu(entityOf(model, entity).plural, (api) => openList(api, app, entity))),
    ...screens.flatMap((screen) => {
      const { view, label } = screen;
      if (view.kind === "form" || view.kind === "document") return [];
      if (view.kind !== "dashboard") return withMenu(label, (api) => openScreen(api, app, screen));
      return [
        withMenu(label, (api) => openDashboard(api, app, screen)),
        withMenu(`${label}, last 30 days`, (api) => openDashboard(api, app, screen, lately)),
      ];
    }),
  ];
}

export async function openingsOf(running: RunningExample, example: Example): Promise<Opening[]> {
  const openings: Opening[] = [];
  for (const role of Object.keys(example.accounts))
    for (const page of pagesOf(running.model, example, await running.as(role).app()))
      openings.push({ ...page, role });
  return openings;
}

export function openingProbe(running: RunningExample, { role, send }: Opening): Probe {
  const api = running.as(role);
  return () => send(api).then(() => () => {});
}

/** Creates records until it is disposed of. */
export async function startWriter(running: RunningExample, { writes }: Example): Promise<AsyncDisposable> {
  const api = running.as(writes.role);
  const picked = (await api.list(writes.picks, { limit: 1, sort: "id" })).items[0]?.id as string;
  let isStopped = false;
  async function write(): Promise<void> {
    while (!isStopped)
      await Promise.all([api.create(writes.entity, writes.input(picked)), delay(1000 / WRITES_A_SECOND)]);
  }
  const writing = write();
  return {
    [Symbol.asyncDispose]() {
      isStopped = true;
      return writing;
    },
  };
}

/** No summary has `version` as a key, so that filter makes the server scan. */
export async function checkTiles(running: RunningExample): Promise<void> {
  for (const { name: screen, tiles, roles } of running.model.screens) {
    for (const { name: tile, entity } of tiles) {
      const ask = (where: string) => running.as(roles[0] as string).totals(entity, { screen, tile, where });
      assert.deepEqual(await ask(""), await ask("version > 0"), tile);
    }
  }
}
