import { memoized } from "../../../common/values/cache.ts";
import { fieldAt } from "../../../language/model/lookup.ts";
import type { Entity, Grouping, Measure, Model, Screen, Tile } from "../../../language/model/model.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { nodesOf } from "../../../language/rules/walk.ts";
import { Access } from "../../policy/access.ts";
import { effectiveRolesOf } from "../../policy/permits.ts";
import { type Aggregation, aggregationOf } from "../../storage/queries/aggregation.ts";
import { addendsOf } from "../../storage/summaries/addends.ts";
import { designSummaries, type Summaries } from "../../storage/summaries/design.ts";
import { referrerTotalOf } from "../../storage/summaries/referrer-totals.ts";
import type { Available } from "../../storage/summaries/source.ts";
import { canAct } from "../read/filters.ts";
import type { Runtime } from "../runtime.ts";

/** A count or a total that the app asks for by itself. */
interface Need {
  readonly where: Rule | null;
  readonly measure: Measure;
  readonly by: readonly Grouping[];
}

export const COUNT: Measure = { aggregate: "count" };

const designs = memoized((runtime: Runtime) =>
  memoized((entity: Entity) => {
    const aggregations = everyAggregation(runtime.model).filter(
      ({ selection }) => selection.entity === entity,
    );
    return { summaries: designSummaries(runtime, entity, aggregations) };
  }),
);

/** The summaries that the specification calls for, whether or not the database has them. */
export function summariesOf(runtime: Runtime, entity: Entity): Summaries | null {
  return designs(runtime)(entity).summaries;
}

/** Null unless `name` is that of the entity's summaries here. Another specification or release may have made others. */
export function ownSummaries(runtime: Runtime, entity: string, name: string | undefined): Summaries | null {
  const definition = runtime.model.entities.get(entity);
  const summaries = definition && name !== undefined ? summariesOf(runtime, definition) : null;
  return summaries?.name === name ? summaries : null;
}

/** `built` has the name of the summaries that a snapshot holds, by entity. */
export function availableIn(runtime: Runtime, built: ReadonlyMap<string, string>): Available {
  return ({ name }) => ownSummaries(runtime, name, built.get(name));
}

/** For each role by itself, and then for the formulas. */
const everyAggregation = memoized((model: Model) => [
  ...[[], ...model.roles.map(({ label }) => [label])]
    .map((roles) => new Access(model, effectiveRolesOf(model, roles)))
    .flatMap((access) => [...model.entities.values()].flatMap((entity) => aggregationsFor(access, entity)))
    .flatMap((each) => addendsOf(each)?.map(({ aggregation }) => aggregation) ?? each),
  ...[...model.entities.values()]
    .flatMap(({ fields }) => [...fields.values()])
    .flatMap(({ formula }) => (formula ? nodesOf(formula.rule) : []))
    .flatMap((node) => referrerTotalOf(model, node)?.parts ?? []),
]);

/** What the app asks about an entity by itself, for someone with this access. */
export function aggregationsFor(access: Access, entity: Entity): Aggregation[] {
  if (!access.mayRead(entity)) return [];
  const { model } = access;
  const screens = model.screens.filter(({ roles }) => access.holds(roles));
  const tiles = screens.flatMap((screen) => screen.tiles).filter((tile) => tile.entity === entity.name);
  const needs = [
    ...tiles.flatMap((tile) => tileNeeds(model, entity, tile)),
    ...(entity.parent ? [] : listNeeds(entity, null)),
    ...screens.flatMap((screen) => (screen.entity === entity.name ? screenNeeds(entity, screen) : [])),
    ...(entity.workflow ? [{ where: canAct(access, entity), measure: COUNT, by: [] }] : []),
  ];
  return needs.map(({ where, measure, by }) =>
    aggregationOf({ access, entity, conditions: where ? [where] : [], words: 0 }, measure, by),
  );
}

function plainly(path: readonly string[]): Grouping {
  return { path, period: null, bands: null };
}

/** Every summary has every sum, but one may need more keys: its currency, or what decides whether it shows. */
function listNeeds(entity: Entity, where: Rule | null): Need[] {
  const numbers = [...entity.fields.values()].filter(
    ({ ruleType, system }) => ruleType.kind === "number" && !system,
  );
  const sums = numbers.map(({ name }): Measure => ({ aggregate: "sum", path: [name] }));
  return [COUNT, ...sums].map((measure) => ({ where, measure, by: [] }));
}

function screenNeeds(entity: Entity, { view, where }: Screen): Need[] {
  switch (view.kind) {
    case "list":
      return listNeeds(entity, where);
    case "board":
      return [{ where, measure: COUNT, by: [plainly([view.by])] }];
    case "calendar":
      return [{ where, measure: COUNT, by: [] }];
    case "form":
    case "dashboard":
    case "document":
      return [];
  }
}

/** As it opens, and by day for the dashboard's range of dates, which applies to the tile's own date or else to `created_at`. */
function tileNeeds(model: Model, entity: Entity, { where, measure, by }: Tile): Need[] {
  const kindOf = ({ path }: Grouping): string => fieldAt(model, entity, path).ruleType.kind;
  const dated = by.find((each) => kindOf(each).startsWith("date")) ?? plainly(["created_at"]);
  const day: Grouping = { ...dated, period: "day" };
  return [
    { where, measure, by },
    { where, measure, by: [...by.filter((each) => each !== dated), day] },
  ];
}
