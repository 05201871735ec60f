import { addField, type Plan, type PlannedEntity } from "../plan.ts";
import type { Feature } from "./feature.ts";
import { linked } from "./idioms.ts";
import { addCopy } from "./probes.ts";

// Aggregates that many records ask of one list, which the engine keeps and adjusts through a write: running totals, shares and ranks.

interface Siblings {
  readonly owner: PlannedEntity;
  readonly item: PlannedEntity;
  /** The item's reference to its owner, and the owner's list. */
  readonly link: string;
  readonly back: string;
}

function siblingsIn(plan: Plan, owner: PlannedEntity): Siblings {
  const { dice } = plan;
  const parts = owner.fields.find(({ kind }) => kind === "parts");
  const link = parts?.target?.fields.find(({ kind }) => kind === "part of");
  if (parts?.target && link && dice.chance(0.4))
    return { owner, item: parts.target, link: link.name, back: parts.name };
  const others = plan.roots.filter((each) => each !== owner);
  const item = dice.pick(others.length > 0 ? others : plan.roots);
  return { owner, item, ...linked(plan, item, owner) };
}

/** A number that is made from `list`, seen from its item `self`. */
function foldOver(plan: Plan, list: string, self: string): string {
  const { dice } = plan;
  const tie = dice.pick([
    `item.n <= ${self}.n`,
    `${self}.n < item.n`,
    `item.created_at <= ${self}.created_at`,
    `item.n = ${self}.n and item != ${self}`,
    `item.n < ${self}.n or (item.n = ${self}.n and item.version <= ${self}.version)`,
    `item.n > ${self}.n - 2 and item.n <= ${self}.n + 1`,
    `item.n + ${self}.n > 2`,
    "item.n > 0",
    "",
  ]);
  const items = tie ? `${list}[(${tie})]` : list;
  const each = plan.newVariable();
  return dice.pick([
    `sum(${items}.n)`,
    `sum(${items}.n)`,
    `count(${items})`,
    `min(${items}.n)`,
    `max(${items}.n)`,
    `floor(mean(${items}.n))`,
    `(if (${dice.pick(["some", "every"])} ${each} in ${items} satisfies (${each}.n > 1)) then 1 else 0)`,
  ]);
}

function addRunningTotal(plan: Plan): void {
  const { dice } = plan;
  const { owner, item, link, back } = siblingsIn(plan, dice.pick(plan.roots));
  const total = (): string => foldOver(plan, `this.${link}.${back}`, "this");
  const { name } = addField(item, "running", { kind: "integer" }, { Type: "integer", Formula: total() });
  const limit = `!= ${dice.between(1, 4)}`;
  const each = plan.newVariable();
  plan.validations.push(
    dice.pick([
      { Entity: item.label, Rule: `${total()} ${limit}` },
      { Entity: item.label, Rule: `${name} ${limit}` },
      { Entity: owner.label, Rule: `every ${each} in ${back} satisfies (${each}.${name} ${limit})` },
    ]),
  );
  if (owner.states.length > 0) addCopy(owner, `sum(${back}.${name})`);
}

/** A loop whose rounds change what its aggregates read. */
function addRanking(plan: Plan): void {
  const { dice } = plan;
  const { owner, item, link, back } = siblingsIn(plan, dice.pick(plan.flowing));
  const each = plan.newVariable();
  const total = (): string => foldOver(plan, `this.${back}`, each);
  const round = dice.pick([
    `${each}.n := ${total()}`,
    `if (${each}.n < ${total()}) (${each}.n := ${each}.n + 1)`,
    `if (${total()} > 1) (${item.parent ? `delete ${each}` : `${each}.${link} := null`})`,
  ]);
  const added = `create ${item.label} { ${link}: this, n: ${dice.between(0, 3)} }`;
  owner.actions.push({
    Action: `Rank${owner.actions.length}`,
    From: owner.states.join(", "),
    By: "Chief, Clerk",
    Does: `if (count(${back}) < 4) (${added}; ${added}; ${added}); for ${each} in ${back} (${round})`,
  });
}

export const FOLD_FEATURES: readonly Feature[] = [
  { name: "running totals", share: 0.15, add: addRunningTotal },
  { name: "rankings", share: 0.15, add: (plan) => plan.flowing.length > 0 && addRanking(plan) },
];
