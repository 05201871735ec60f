import { actionsOf } from "../effects.ts";
import { type Plan, type PlannedEntity, rootOf } from "../plan.ts";
import { type Feature, factAt, newError, personal, repeat, written } from "./feature.ts";

// Section 5.

/** Mostly for records that have been switched on in some way, so that new ones can be made. */
function addValidation(plan: Plan, entity: PlannedEntity, On: string, isTimeless: boolean, Level = ""): void {
  const { dice } = plan;
  const place = isTimeless ? { entity } : { ...personal(plan, entity), old: dice.chance(0.6) };
  const fact = factAt(plan, place);
  const switches = [
    ...(entity.states.length > 0
      ? ['(state = "New")', `(state != "${dice.pick(entity.states.slice(1))}")`]
      : []),
    ...(entity.fields.some(({ name }) => name === "flag") ? ["not(flag)"] : []),
    written(plan, place, (writer) => writer.deeper.deeper.condition()),
  ];
  const off = dice.chance(On ? 0.2 : 0.75) || entity === plan.user ? dice.pick(switches) : "";
  if (fact)
    plan.validations.push({
      Entity: entity.label,
      Rule: off ? `(${off} or ${fact})` : fact,
      On,
      Level,
      Error: newError(plan, entity),
    });
}

export const VALIDATION_FEATURES: readonly Feature[] = [
  {
    name: "validations of parts at an action",
    share: 0.35,
    add(plan) {
      const part = plan.dice.any(
        plan.entities.filter((each) => each.parent && rootOf(each).states.length > 0),
      );
      if (part) addValidation(plan, part, plan.dice.some(actionsOf(rootOf(part)), 1, 3).join(", "), true);
    },
  },
  {
    name: "deadlines",
    share: 0.35,
    add(plan) {
      const entity = plan.dice.any(
        plan.roots.filter(({ fields }) => fields.some(({ name }) => name === "due")),
      );
      if (entity)
        plan.validations.push({
          Entity: entity.label,
          Rule: "(due >= today())",
          Error: newError(plan, entity),
        });
    },
  },
  {
    name: "validations",
    share: 0.8,
    add: (plan) => repeat(plan, 1, 4, () => addValidation(plan, plan.anyEntity(), "", true)),
  },
  {
    name: "validations of me, old and the clock",
    share: 0.3,
    add: (plan) => repeat(plan, 1, 2, () => addValidation(plan, plan.anyEntity(), "", false)),
  },
  {
    name: "warnings",
    share: 0.3,
    add: (plan) =>
      repeat(plan, 1, 3, () => {
        const { dice } = plan;
        const entity = plan.anyEntity();
        const On = dice.chance(0.6)
          ? []
          : dice.some(["create", "update", ...actionsOf(rootOf(entity))], 1, 2);
        addValidation(plan, entity, On.join(", "), dice.chance(0.6), "warn");
      }),
  },
  {
    name: "validations with On",
    share: 0.4,
    add: (plan) =>
      repeat(plan, 1, 2, () => {
        const entity = plan.anyEntity();
        const On = plan.dice.some(["create", "update", ...actionsOf(rootOf(entity))], 1, 2).join(", ");
        addValidation(plan, entity, On, plan.dice.chance(0.5));
      }),
  },
];
