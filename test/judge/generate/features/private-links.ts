import type { Feature } from "./feature.ts";

// Section 7. Nothing sends these mails, since a walk, like a proof, may hold a link to any record.

export const PRIVATE_LINKS: Feature = {
  name: "private links",
  share: 0.2,
  add(plan) {
    const { dice } = plan;
    const entity = dice.any(plan.roots.filter(({ states }) => states.length > 0)) ?? dice.pick(plan.roots);
    const people = entity.fields.filter(({ kind, target }) => kind === "reference" && target === plan.user);
    const Email = dice.pick(['"someone@example.org"', "created_by", ...people.map(({ name }) => name)]);
    const keys = { For: entity.label, Email, Subject: "Please", "Link as": dice.pick(["Clerk", "Chief"]) };
    plan.calls.push({ name: "Invite", entity, keys });
  },
};
