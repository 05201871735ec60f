import type { Cells, Plan, PlannedEntity } from "../plan.ts";
import { factAt, personal, repeat } from "./feature.ts";

// Tiles decide which summaries an entity gets. Nothing else reads them, so they change nothing of a walk.

const SUMMED = ["integer", "money", "money in", "decimal", "percent", "duration"];
const GROUPED = ["one of", "boolean", "text", "currency", "date", "reference"];

function groupingsOf({ dice }: Plan, { fields }: PlannedEntity, path = ""): string[] {
  const period = (): string => dice.pick(["day", "week", "month", "year"]);
  return fields.flatMap(({ name, kind }) => [
    ...(GROUPED.includes(kind) ? [path + name] : []),
    ...(kind === "date" || kind === "date-time" ? [`${period()} of ${path}${name}`] : []),
    ...(kind === "integer" ? [`${path}${name} in (1, 3)`] : []),
  ]);
}

function tileOf(plan: Plan, entity: PlannedEntity): Cells {
  const { dice } = plan;
  const links = entity.fields.filter(({ kind }) => kind === "reference" || kind === "part of");
  const groupings = [
    ...groupingsOf(plan, entity),
    ...dice
      .some(links, 1, 1)
      .flatMap(({ name, target }) => (target ? groupingsOf(plan, target, `${name}.`) : [])),
  ];
  const by = dice.some(groupings, 0, 2);
  const summed = dice.any(entity.fields.filter(({ kind }) => SUMMED.includes(kind)));
  return {
    Tile: `Tile${plan.tiles.length}`,
    Chart: by.length > 0 ? "table" : "number",
    Of: entity.label,
    Measure: summed && dice.chance(0.7) ? `${dice.pick(["sum", "mean"])} of ${summed.name}` : "count",
    By: by.join(", "),
    Where: dice.chance(0.5) ? factAt(plan, personal(plan, entity)) : "",
  };
}

export function addDashboard(plan: Plan): void {
  if (plan.dice.chance(0.5)) repeat(plan, 2, 4, () => plan.tiles.push(tileOf(plan, plan.anyEntity())));
}
