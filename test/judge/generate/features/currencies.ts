import { valueFor } from "../effects.ts";
import { addField, type Plan, type PlannedEntity } from "../plan.ts";
import { type Feature, written } from "./feature.ts";

// Amounts in the currency of their own record, of its holder, or of one that it refers to.

/** The paths of up to three steps from the entity to a currency. */
function pathsToCurrency(entity: PlannedEntity, steps = 3): string[] {
  return entity.fields.flatMap(({ name, kind, target, cells }) => {
    if (kind === "currency") return name;
    const leadsOn = cells && target && steps > 1 && (kind === "reference" || kind === "part of");
    return leadsOn ? pathsToCurrency(target, steps - 1).map((path) => `${name}.${path}`) : [];
  });
}

function addAmounts(plan: Plan): void {
  const { dice } = plan;
  for (const entity of dice.some(plan.roots, 1, 2))
    addField(entity, "code", { kind: "currency" }, { Type: "currency" });
  const able = plan.entities.filter((entity) => pathsToCurrency(entity).length > 0);
  const typeIn = (entity: PlannedEntity): string => `money in ${dice.pick(pathsToCurrency(entity))}`;
  for (const entity of dice.some(able, 1, 3))
    addField(entity, "cost", { kind: "money in" }, { Type: typeIn(entity) });
  for (const entity of dice.some(able, 0, 2)) {
    const Formula = written(plan, { entity }, (writer) =>
      dice.chance(0.5)
        ? `sum(${writer.fieldOf(writer.list(), ["money in"]).text})`
        : `(${valueFor(writer, { kind: "money in" })} * ${dice.pick(["1", "0.125", "1.5"])})`,
    );
    if (Formula) addField(entity, "worth", { kind: "money in" }, { Type: typeIn(entity), Formula });
  }
}

export const CURRENCIES: Feature = { name: "currencies", share: 0.2, add: addAmounts };
