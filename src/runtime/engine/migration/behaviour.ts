import { actionRowsOf } from "../../../language/model/inventory.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Action, Entity, Field, Grant, Model } from "../../../language/model/model.ts";
import { allOf, anyOf, equal, fieldRule, literal, TRUE, thisRecord } from "../../../language/rules/build.ts";
import { TEXT } from "../../../language/rules/types.ts";
import type { Work } from "../../storage/database.ts";
import { type Migration, recordCount } from "./findings.ts";
import type { Fingerprint } from "./fingerprints.ts";
import { recordsWhere } from "./sampling.ts";

// An edit that stores nothing may still change what the app does. Each model is taken apart into items, and the
// two lists are compared.

interface Item {
  /** Tells it from the others, and is the same in both models. */
  readonly key: unknown;
  /** Follows "Add", "Remove" or "Change". */
  readonly text: string;
  readonly content: unknown;
}

function item(text: string, key: unknown, content: unknown): Item[] {
  const isEmpty = content === null || (Array.isArray(content) && content.length === 0);
  return isEmpty ? [] : [{ key, text, content }];
}

function setting(label: string, value: unknown): Item[] {
  return item(label, label, value);
}

function fieldItems(entity: Entity, field: Field): Item[] {
  const { name, label, formula, system } = field;
  const parts = {
    Formula: formula?.rule ?? null,
    "Frozen when": formula?.frozenWhen ?? null,
    Default: field.default,
    Required: field.required || null,
    "Choose from": field.chooseFrom,
    "Show when": field.showWhen,
    sequence: field.sequence,
  };
  return Object.entries(system ? {} : parts).flatMap(([part, content]) =>
    item(`the ${part} of ${label} in ${entity.label}`, [part, entity.name, name], content),
  );
}

function actionItem(entity: Entity, { name, label, rows }: Action): Item[] {
  const noun = rows.some(({ by }) => by.kind === "timer") ? "timer" : "action";
  return item(`the ${noun} ${label} of ${entity.label}`, ["action", entity.name, name], rows);
}

function entityItems(entity: Entity): Item[] {
  const { name, label, workflow } = entity;
  const parts = {
    Title: entity.title,
    Unique: entity.unique,
    Within: entity.within,
    Starts: workflow?.starts ?? null,
    Ends: workflow?.ends ?? null,
    "On create": entity.onCreate,
    "On update": entity.onUpdate,
    validations: entity.validations.filter(({ implied }) => !implied),
    warnings: entity.warnings,
  };
  const startingRows = entity.startsWith.map(({ values, references }) => [
    Object.entries(values),
    references,
  ]);
  return [
    ...Object.entries(parts).flatMap(([part, content]) =>
      item(`the ${part} of ${label}`, [part, name], content),
    ),
    ...item(`the starting rows of ${label}, which only a new database gets`, ["rows", name], startingRows),
    ...[...entity.fields.values()].flatMap((field) => fieldItems(entity, field)),
    ...[...(workflow?.actions.values() ?? [])].flatMap((action) => actionItem(entity, action)),
  ];
}

/** One item for all that a role is granted to do to an entity, however the rows are arranged. */
function grantItems({ grants, entities }: Model, print: Fingerprint): Item[] {
  const groups = new Map<string, { role: string; grant: Grant; terms: Set<string> }>();
  for (const grant of grants) {
    for (const role of grant.roles) {
      const key = print([role, grant.can, grant.entity]);
      const group = groups.get(key) ?? { role, grant, terms: new Set() };
      group.terms.add(print([grant.where, grant.fields]));
      groups.set(key, group);
    }
  }
  return [...groups].flatMap(([key, { role, grant, terms }]) =>
    item(`the grant to ${role} to ${grant.can} ${entities.get(grant.entity)?.label}`, key, [...terms].sort()),
  );
}

/** Exhaustive, so that nothing can be added to the language and then change in silence. */
const ITEMS: Readonly<Record<keyof Model, ((model: Model, print: Fingerprint) => Item[]) | null>> = {
  name: null,
  source: null,
  purpose: null,
  vocabulary: null,
  localeGiven: null,
  locale: ({ locale }) => setting("the Locale", locale),
  timeZone: ({ timeZone }) => setting("the Time zone", timeZone),
  currency: ({ currency }) => setting("the Currency", currency),
  signUpAs: ({ signUpAs }) => setting("open sign-up", signUpAs),
  gaps: ({ gaps }) =>
    setting("Admin's right to everything while section 6 is a gap", gaps.includes(6) || null),
  constants: ({ constants }) =>
    [...constants].flatMap(([name, { value }]) => item(`the constant ${name}`, ["constant", name], [value])),
  // Constants set them.
  limits: null,
  entities: ({ entities }) => [...entities.values()].flatMap(entityItems),
  roles: ({ roles }) => roles.flatMap(({ label }) => item(`the role ${label}`, ["role", label], true)),
  grants: grantItems,
  promises: ({ promises }) =>
    promises.flatMap((each) => item(`the promise "${each.name}"`, ["promise", each.name], each)),
  calls: ({ calls }) =>
    [...calls.values()].flatMap((each) => item(`the call ${each.label}`, ["call", each.name], each)),
  receivers: ({ receivers }) =>
    receivers.flatMap((each) => item(`the call ${each.label}`, ["call", each.name], each)),
  mailReceivers: ({ mailReceivers }) =>
    mailReceivers.flatMap((each) => item(`the call ${each.label}`, ["call", each.name], each)),
  schedules: ({ schedules }) =>
    schedules.flatMap((each) => item(`the schedule ${each.label}`, ["schedule", each.name], each)),
  errors: ({ errors }) =>
    [...errors].flatMap(([code, entry]) => item(`the error ${code}`, ["error", code], entry)),
  documents: ({ documents }) =>
    [...documents.values()].flatMap(({ name, label, images: _, ...template }) =>
      item(`the template of ${label}`, ["template", name], template),
    ),
  // They are no part of the text that the database keeps.
  images: null,
  screens: ({ screens }) =>
    screens.flatMap((each) => item(`the screen ${each.label}`, ["screen", each.name], each)),
};

function itemsOf(model: Model, print: Fingerprint): Map<string, Item> {
  const items = Object.values(ITEMS).flatMap((list) => list?.(model, print) ?? []);
  return new Map(items.map((each) => [print(each.key), each]));
}

/** Reports what the app will do differently. */
export function describeBehaviour({ former, runtime, fingerprint: print, behaviour }: Migration): void {
  if (!former.model) {
    behaviour.push(
      "Take the rules as they are written: the former ones no longer compile, so they cannot be compared.",
    );
    return;
  }
  const [before, after] = [itemsOf(former.model, print), itemsOf(runtime.model, print)];
  for (const [key, { text, content }] of after) {
    const was = before.get(key);
    if (!was) behaviour.push(`Add ${text}.`);
    else if (print(was.content) !== print(content)) behaviour.push(`Change ${text}.`);
  }
  for (const [key, { text }] of before) if (!after.has(key)) behaviour.push(`Remove ${text}.`);
}

/** Only a write sets an `auto` action off, so a record that already meets a new one stays where it is. */
export function* describeWaitingAutos(migration: Migration): Work<void> {
  for (const { before, entity } of migration.pairing.entities.values()) {
    for (const { action, row } of before ? actionRowsOf(entity) : []) {
      const sources = row.from.filter((state) => row.to !== null && state !== row.to);
      if (row.by.kind !== "auto" || sources.length === 0) continue;
      const state = fieldRule(thisRecord(entity.name), fieldOf(entity, "state"));
      const meets = allOf([
        anyOf(sources.map((each) => equal(state, literal(each, TEXT)))),
        row.when ?? TRUE,
      ]);
      const { count } = yield* recordsWhere(migration.unitOfWork(), entity, meets);
      if (count === 0) continue;
      migration.behaviour.push(
        `${entity.label}: the auto action ${action.label} holds already in ${recordCount(count)}, which a migration does not move. To move such records, give the action a second row: timer, After duration("PT0S"), with the same When and Does.`,
      );
    }
  }
}
