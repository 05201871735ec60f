import { effectsAt } from "../effects.ts";
import type { Cells, Plan, PlannedEntity } from "../plan.ts";
import { type Feature, factAt, repeat, written } from "./feature.ts";
import { effectPlace } from "./workflow.ts";

// Section 7. Calls are only queued: none is ever sent.

function deliveryFor(plan: Plan, entity: PlannedEntity | null): Cells {
  const place = { entity, old: true, clock: true };
  const value = (): string =>
    written(plan, place, (writer) => writer.value(plan.dice.pick(["number", "boolean"]))) || "1";
  const Body = `{ a: ${value()}, b: ${value()} }`;
  const kind = plan.dice.below(entity ? 5 : 4);
  if (kind < 2) return { Request: "POST {env.URL}/ping", Body };
  return kind < 4 ? { Run: "ping", Body } : { Email: "created_by", Subject: "News" };
}

export const CALLS: Feature = {
  name: "calls",
  share: 0.35,
  add(plan) {
    const { dice } = plan;
    repeat(plan, 1, 2, () => {
      const entity = dice.chance(0.9) ? plan.anyEntity() : null;
      const On = entity && dice.chance(0.6) ? dice.some(["create", "update", "delete"], 1, 3).join(", ") : "";
      const When = entity && dice.chance(0.3) ? factAt(plan, { entity, old: true }) : "";
      const keys = { For: entity?.label ?? "", On, When, ...deliveryFor(plan, entity) };
      plan.calls.push({ name: `Ping${plan.calls.length + 1}`, entity, keys });
    });
  },
};

export const CALL_EFFECT_FEATURES: readonly Feature[] = [
  {
    name: "Then and Failing",
    share: 0.9,
    add(plan) {
      for (const { entity, keys } of plan.calls) {
        const place = effectPlace(plan, entity, false);
        if (!keys.Email) keys.Then = effectsAt(plan, { ...place, json: "response" });
        if (plan.dice.chance(0.4)) keys.Failing = effectsAt(plan, place);
      }
    },
  },
  {
    name: "webhooks",
    share: 0.15,
    add(plan) {
      const { dice } = plan;
      const entity = dice.pick(plan.roots);
      const variable = { text: plan.newVariable(), entity };
      const body = effectsAt(plan, { entity: null, json: "request", variables: [variable] });
      const filter = dice.pick(["[item.n = request.n]", '[item.n <= headers["X-N"]]', ""]);
      const keys = {
        Receive: "/hooks/in",
        "Verify with": "env.SECRET",
        "Once per": dice.chance(0.5) ? "request.key" : "",
        When: dice.chance(0.3) ? "request.ok = true" : "",
        Then: `for ${variable.text} in ${entity.label}${filter} (${body})`,
      };
      if (body) plan.calls.push({ name: "Hook", entity: null, keys });
    },
  },
];
