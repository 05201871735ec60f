import { RECURRENCES } from "../../../../src/common/syntax/keywords.ts";
import { effectsAt } from "../effects.ts";
import { settableFields } from "../plan.ts";
import { type Feature, repeat } from "./feature.ts";

export const SCHEDULES: Feature = {
  name: "schedules",
  share: 0.25,
  add: (plan) =>
    repeat(plan, 1, 2, () => {
      const { dice } = plan;
      const entity = dice.pick(plan.roots);
      const variable = { text: plan.newVariable(), entity };
      const body = effectsAt(plan, { entity: null, clock: true, variables: [variable] });
      const dated = dice.any(
        settableFields(entity).filter(({ kind }) => kind === "date" || kind === "date-time"),
      );
      const due = dated?.kind === "date" ? "date(scheduled)" : "scheduled";
      const stamp = dated && dice.chance(0.5) ? `; ${variable.text}.${dated.name} := ${due}` : "";
      const filter = dice.pick(["[item.created_at < scheduled]", ""]);
      if (body)
        plan.schedules.push({
          Schedule: `Round ${plan.schedules.length + 1}`,
          Every: dice.pick(RECURRENCES),
          Does: `for ${variable.text} in ${entity.label}${filter} (${body}${stamp})`,
        });
    }),
};
