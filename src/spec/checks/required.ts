import type { Effect } from "../../rules/tree.ts";
import { effectsIn } from "../../rules/walk.ts";
import { transitionsOf } from "../derive/effects.ts";
import { type Draft, type EntityDraft, placeOf } from "../draft.ts";
import { isKind } from "../field-facts.ts";
import { rootOf } from "../lookup.ts";
import type { Field, Grant } from "../model.ts";

type Lists = readonly (readonly Effect[])[];

/** Reports each way of making a record that can never give one of its required fields. */
export function checkRequired(draft: Draft, grants: readonly Grant[], lists: Lists): void {
  const automatic = assignedBy(unattendedEffects(draft));
  const needed = new Map<string, Field[]>();
  for (const entity of draft.entities.values()) {
    const fields = [...entity.fields.values()].filter(({ name, required, default: byDefault }) => {
      return (
        required === true && !byDefault && !automatic.has(`${entity.name}.${name}`) && !draft.doubts.has(name)
      );
    });
    const hasDefault = (field: Field): boolean =>
      Boolean(draft.fieldRows.get(field)?.get("Default") || draft.fieldRows.get(field)?.mayHide("Default"));
    needed.set(
      entity.name,
      draft.doubts.has(entity.name) ? [] : fields.filter((field) => !hasDefault(field)),
    );
  }
  checkEffects(draft, needed, lists);
  const writers = new Map([...draft.entities.keys()].map((name): [string, Grant[]] => [name, []]));
  for (const grant of grants) writers.get(grant.entity)?.push(grant);
  for (const entity of draft.entities.values()) {
    const fields = needed.get(entity.name) ?? [];
    checkStartingRows(draft, entity, fields);
    const { root, prefix } = rootOf(draft, entity);
    // Admin writes every field of a User.
    if (root.name === "user" || draft.doubts.has(root.name)) continue;
    const makers = (writers.get(root.name) ?? []).filter(({ can, fields: covered }) =>
      entity.parent ? can !== "read" && covered.has(prefix.slice(0, -1)) : can === "create",
    );
    if (makers.length === 0) continue;
    for (const field of fields) {
      if (!isKind(field, "part of") && !makers.some((grant) => grant.fields.has(prefix + field.name)))
        reportField(draft, entity, field, prefix);
    }
  }
}

/** Those that can run in the transaction that makes a record, without anyone asking. */
function unattendedEffects(draft: Draft): Effect[] {
  return [...draft.entities.values()].flatMap((entity) => [
    ...entity.onCreate,
    ...(hasParts(entity) ? entity.onUpdate : []),
    ...transitionsOf(entity).flatMap(({ by, does }) =>
      by.kind === "auto" || by.kind === "effect" ? does : [],
    ),
  ]);
}

function hasParts(entity: EntityDraft): boolean {
  return [...entity.fields.values()].some((field) => isKind(field, "parts"));
}

function assignedBy(effects: readonly Effect[]): Set<string> {
  return new Set(
    effectsIn(effects).flatMap((effect) =>
      effect.kind === "assign" ? `${effect.entity}.${effect.field}` : [],
    ),
  );
}

function checkEffects(draft: Draft, needed: ReadonlyMap<string, readonly Field[]>, lists: Lists): void {
  for (const list of lists) {
    const assigned = assignedBy(list);
    for (const effect of effectsIn(list)) {
      if (effect.kind !== "create") continue;
      const absent = (needed.get(effect.entity) ?? []).filter(
        ({ name }) =>
          !effect.values.some(({ field }) => field === name) && !assigned.has(`${effect.entity}.${name}`),
      );
      if (absent.length === 0) continue;
      const names = absent.map(({ name }) => name).join(", ");
      const message = `This creates a record of ${draft.entities.get(effect.entity)?.label} without its required ${names}.`;
      draft.report.add("unfillable", placeOf(draft, list), message, `Give ${names} between the braces.`);
    }
  }
}

function checkStartingRows(draft: Draft, entity: EntityDraft, fields: readonly Field[]): void {
  for (const row of entity.startsWith) {
    const absent = fields.filter(({ name }) => !Object.hasOwn(row.values, name) && !row.references.has(name));
    if (absent.length === 0) continue;
    const labels = absent.map(({ label }) => label).join(", ");
    draft.report.add(
      "missing",
      placeOf(draft, row),
      `This starting row has no ${labels}.`,
      "Fill in every required field.",
    );
  }
}

function reportField(draft: Draft, entity: EntityDraft, field: Field, prefix: string): void {
  const why = field.managed ? ' An action asks for it or an effect sets it, so "all" leaves it out.' : "";
  const message = `${field.label} is required, but nobody who creates a record of ${entity.label} may fill it in.${why}`;
  const suggestion = `Name it in a create grant's Fields ("all, ${prefix}${field.name}"), give it a Default, or make Required a rule.`;
  draft.report.add("unfillable", placeOf(draft, field), message, suggestion);
}
