import { addField, type Plan, type PlannedEntity } from "../plan.ts";
import { type Feature, written } from "./feature.ts";
import { addCopy, hideField } from "./probes.ts";

// Patterns that real specifications have and that have held faults. They take several rows that fit together, which chance seldom writes.

/** A new reference with a way back. */
export function linked(plan: Plan, from: PlannedEntity, to: PlannedEntity): { link: string; back: string } {
  const count = plan.newVariable();
  const [link, back] = [`link_${count}`, `back_${count}`];
  addField(from, link, { kind: "reference", target: to }, { Type: `${to.label} as ${back}` });
  to.fields.push({ name: back, kind: "referrers", target: from, cells: null });
  // An effect may set it, so `all` alone would not let people do so.
  for (const grant of plan.grants)
    if (grant.Entity === from.label && grant.Fields?.startsWith("all,")) grant.Fields += `, ${link}`;
  return { link, back };
}

/** The nurses of a ward who have no leave: a record drops out of a filter because of a list within it. */
function addAbsences(plan: Plan, ward: PlannedEntity): void {
  const { dice, roots } = plan;
  const nurse = dice.pick(roots);
  const { link } = linked(plan, nurse, ward);
  const { back } = linked(plan, dice.pick(roots), nurse);
  const condition = `(count(item.${back}) ${dice.pick(["= 0", "= 0", "> 0"])})`;
  addCopy(ward, `count(${nurse.label}[((item.${link} = this) and ${condition})])`);
}

/** A ticket that an `auto` moves on from its desk: the reference has a value for only part of a write. */
function addRerouting(plan: Plan, desk: PlannedEntity): void {
  const ticket = plan.dice.pick(plan.flowing);
  const { link, back } = linked(plan, ticket, desk);
  const elsewhere = written(plan, { entity: ticket }, (writer) => writer.record(desk).text);
  addCopy(desk, `count(${back})`);
  ticket.actions.push({
    Action: `Move${ticket.actions.length}`,
    From: ticket.states.join(", "),
    By: "auto",
    When: `(${link} != null and n > 0)`,
    Does: `${link} := ${(plan.dice.chance(0.5) && elsewhere) || "null"}`,
  });
}

/** An action stores who took it, in a field that only a Chief reads. */
function addReferee(plan: Plan, entity: PlannedEntity): void {
  const { name } = addField(entity, "referee", { kind: "reference", target: plan.user }, { Type: "User" });
  hideField(plan, entity, name, "Chief");
  plan.grants.push({ Role: "Member", Can: "read", Entity: entity.label, Fields: `all except ${name}` });
  entity.actions.push({
    Action: "Review",
    From: entity.states.join(", "),
    By: "Chief, Clerk",
    Does: `${name} := me`,
  });
}

/** People read the records of their own company, and may edit their own User. */
function addTenants(plan: Plan, entity: PlannedEntity): void {
  const { name } = addField(plan.user, "company", { kind: "integer" }, { Type: "integer" });
  plan.grants.push(
    { Role: "Member", Can: "read", Entity: entity.label, Where: `(n = me.${name})` },
    { Role: "Member", Can: "read, update", Entity: "User", Where: "(this = me)" },
  );
}

function inWorkflow(name: string, share: number, add: (plan: Plan, entity: PlannedEntity) => void): Feature {
  return { name, share, add: (plan) => plan.flowing.length > 0 && add(plan, plan.dice.pick(plan.flowing)) };
}

export const IDIOM_FEATURES: readonly Feature[] = [
  { name: "tenants", share: 0.12, add: (plan) => addTenants(plan, plan.dice.pick(plan.roots)) },
  inWorkflow("absences", 0.1, addAbsences),
  inWorkflow("rerouting", 0.1, addRerouting),
  inWorkflow("referees", 0.12, addReferee),
];
