import type { FieldKind } from "../../../../src/common/protocol/field-type.ts";
import { addField, freeName, type Plan, type PlannedEntity, type PlannedField } from "../plan.ts";
import { type Feature, repeat } from "./feature.ts";

// Section 3: what is stored.

const COLOURS = ["Red", "Green", "Blue"];

interface PlainField {
  readonly name: string;
  readonly kind: FieldKind;
  readonly type?: string;
  /** The share of entities that have one. */
  readonly share: number;
  readonly feature?: string;
}

export const PLAIN_FIELDS: readonly PlainField[] = [
  { name: "word", kind: "text", share: 0.5 },
  { name: "n", kind: "integer", share: 1 },
  { name: "n", kind: "integer", share: 0.3 },
  { name: "flag", kind: "boolean", share: 0.8 },
  { name: "price", kind: "money", share: 0.15 },
  { name: "rate", kind: "decimal", type: "decimal(1)", share: 0.1 },
  { name: "share", kind: "percent", share: 0.08 },
  { name: "code", kind: "currency", share: 0.05 },
  { name: "span", kind: "duration", share: 0.4, feature: "dates" },
  { name: "colour", kind: "one of", type: `one of ${COLOURS.join(", ")}`, share: 0.25 },
  { name: "tags", kind: "any of", type: `any of ${COLOURS.join(", ")}`, share: 0.15 },
  { name: "due", kind: "date", share: 0.7, feature: "dates" },
  { name: "moment", kind: "date-time", share: 0.4, feature: "dates" },
  ...(["long text", "email", "url", "phone", "file", "files"] as const).map((kind) => ({
    name: "extra",
    kind,
    share: 0.03,
  })),
];

export function choicesOf(kind: FieldKind): readonly string[] | undefined {
  return kind === "one of" || kind === "any of" ? COLOURS : undefined;
}

function builtIn(entity: PlannedEntity, name: string, about: Omit<PlannedField, "name" | "cells">): void {
  entity.fields.push({ ...about, name, cells: null });
}

function addPlainFields(plan: Plan, entity: PlannedEntity, density = 1): void {
  for (const { name, kind, type = kind, share, feature } of PLAIN_FIELDS) {
    if ((feature && !plan.features.has(feature)) || !plan.dice.chance(share * density)) continue;
    addField(entity, name, { kind, choices: choicesOf(kind) }, { Type: type });
  }
}

function addEntity(plan: Plan, label: string, parent: PlannedEntity | null = null): void {
  const entity = plan.addEntity(label, parent);
  if (parent) {
    const list = `${entity.name}s`;
    addField(
      entity,
      parent.name,
      { kind: "part of", target: parent },
      { Type: `part of ${parent.label} as ${list}` },
    );
    builtIn(parent, list, { kind: "parts", target: entity });
  }
  addPlainFields(plan, entity);
  builtIn(entity, "created_by", { kind: "reference", target: plan.user });
  builtIn(entity, "created_at", { kind: "date-time" });
  if (!plan.features.has("stamps")) return;
  builtIn(entity, "updated_at", { kind: "date-time" });
  builtIn(entity, "version", { kind: "integer" });
}

/** A reference or a `many`, mostly with a way back. */
export function addLink(
  plan: Plan,
  from: PlannedEntity,
  target: PlannedEntity,
  {
    kind = "reference",
    readsClock,
    formula = "",
  }: { kind?: "reference" | "many"; readsClock?: boolean; formula?: string } = {},
): void {
  const name =
    kind === "many"
      ? `${target.name}_set`
      : target === from
        ? "twin"
        : target === plan.user
          ? "owner"
          : target.name;
  const back =
    !formula && plan.dice.chance(target === plan.user ? 0.3 : 0.8) ? freeName(target, `${from.name}s`) : null;
  const Type = `${kind === "many" ? "many " : ""}${target.label}${back ? ` as ${back}` : ""}`;
  addField(from, name, { kind, target, readsClock }, { Type, Formula: formula });
  if (back) builtIn(target, back, { kind: "referrers", target: from });
}

export const ENTITY_FEATURES: readonly Feature[] = [
  { name: "dates", share: 0.4 },
  { name: "stamps", share: 0.15 },
  { name: "functions", share: 0.15 },
  { name: "list functions", share: 0.25 },
  { name: "named rules", share: 0.15 },
  { name: "whole entities", share: 0.7 },
  { name: "time zone", share: 0.3, add: (plan) => plan.productKeys.push("Time zone: Europe/Berlin") },
  { name: "constants", share: 0.15, add: (plan) => plan.constants.push({ Name: "LIMIT", Value: "2" }) },
  {
    name: "entities",
    share: 1,
    add(plan) {
      builtIn(plan.user, "name", { kind: "text" });
      builtIn(plan.user, "active", { kind: "boolean" });
      builtIn(plan.user, "roles", { kind: "any of", choices: plan.roles });
      for (const label of ["Box", "Job", "Task"].slice(0, plan.dice.pick([1, 2, 2, 2, 3, 3])))
        addEntity(plan, label);
    },
  },
  { name: "parts", share: 0.5, add: (plan) => addEntity(plan, "Line", plan.dice.pick(plan.roots)) },
  {
    name: "nested parts",
    share: 0.45,
    add(plan) {
      const holder = plan.entities.find(({ parent }) => parent);
      if (holder) addEntity(plan, "Note", plan.dice.chance(0.85) ? holder : plan.dice.pick(plan.roots));
    },
  },
  {
    name: "references",
    share: 1,
    add(plan) {
      const { dice, roots } = plan;
      for (const [index, entity] of roots.entries())
        if (index > 0) addLink(plan, entity, dice.pick(roots.slice(0, index)));
      repeat(plan, 1, 3, () =>
        addLink(plan, plan.anyEntity(), dice.chance(0.9) ? dice.pick(roots) : plan.anyEntity()),
      );
      for (const entity of roots) if (dice.chance(0.4)) addLink(plan, entity, plan.user);
    },
  },
  {
    name: "many",
    share: 0.5,
    add: (plan) =>
      repeat(plan, 1, 2, () => addLink(plan, plan.anyEntity(), plan.anyEntity(), { kind: "many" })),
  },
  {
    name: "fields of User",
    share: 0.3,
    add(plan) {
      addPlainFields(plan, plan.user, 0.6);
      if (plan.dice.chance(0.7)) addLink(plan, plan.user, plan.dice.pick([plan.user, ...plan.roots]));
    },
  },
  {
    name: "states",
    share: 0.9,
    add(plan) {
      for (const entity of plan.dice.some(plan.roots, 1, 3)) {
        entity.states.push(...["New", "Open", "Held", "Done"].slice(0, plan.dice.between(2, 4)));
        entity.flowKeys.push("Starts: New");
        builtIn(entity, "state", { kind: "one of", choices: entity.states });
      }
    },
  },
];
