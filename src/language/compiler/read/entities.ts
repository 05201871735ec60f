import { isComparable } from "../../../common/field-types/index.ts";
import { holdsFreeText } from "../../../common/field-types/values.ts";
import { messagesFor } from "../../../common/i18n/server.ts";
import { listItems } from "../../../common/syntax/markdown/inline.ts";
import { after, type Snippet } from "../../../common/syntax/markdown/snippet.ts";
import { isKind } from "../../model/fields.ts";
import type { Field } from "../../model/model.ts";
import { nameOf } from "../../rules/names.ts";
import { type Draft, type EntityDraft, place } from "../draft.ts";
import { helpOf, type Topic, valueOfKey } from "../outline/topic.ts";
import { Namespace } from "./labels.ts";
import { findField } from "./resolve.ts";
import { readCondition } from "./rules.ts";

export type EntityTopics = ReadonlyMap<EntityDraft, Topic>;

export function declareEntities(draft: Draft, topics: readonly Topic[]): EntityTopics {
  const names = new Namespace(draft, "entity");
  const declared = new Map<EntityDraft, Topic>();
  for (const topic of topics) {
    const label = names.declare(topic.heading, { renamable: true });
    if (!label) {
      for (const table of topic.tables) for (const row of table.rows) draft.report.excuse(row.at.text);
      continue;
    }
    const entity = newEntity(
      draft,
      label.name === "user" ? "User" : label.label,
      draft.report.lineOf(label.at),
    );
    entity.was = label.was && nameOf(label.was.text);
    if (label.was && (entity.name === "user" || entity.was === "user")) {
      draft.report.add(
        "no-meaning",
        label.was,
        "User is built in, and cannot be renamed.",
        "Remove (was …).",
      );
    }
    if (entity.name !== "user" && topic.tables.length === 0 && !topic.damaged) {
      const suggestion = 'Add a table "Field | Type", or make this a #### heading if it is only prose.';
      draft.report.add("incomplete", label.at, `The entity ${entity.label} has no fields.`, suggestion);
    }
    entity.help = helpOf(topic);
    entity.plural = valueOfKey(topic, "Plural")?.text ?? entity.plural;
    draft.entities.set(entity.name, place(draft, entity, label.at));
    declared.set(entity, topic);
  }
  if (!draft.entities.has("user")) draft.entities.set("user", newEntity(draft, "User", 1));
  return declared;
}

function newEntity(draft: Draft, label: string, line: number): EntityDraft {
  const name = nameOf(label);
  const t = messagesFor(draft.settings.locale);
  return {
    name,
    label,
    line,
    was: null,
    plural: name === "user" ? t.user.plural : t.pluralOf(label),
    help: [],
    title: name === "user" ? "name" : null,
    fields: new Map(),
    parent: null,
    unique: name === "user" ? [{ fields: ["email"], caseless: [], line }] : [],
    within: null,
    workflow: null,
    onCreate: [],
    onUpdate: [],
    validations: [],
    warnings: [],
    startsWith: [],
  };
}

/** Unique and Within, which need the fields and their formulas. */
export function readEntityKeys(draft: Draft, entity: EntityDraft, topic: Topic): void {
  for (const { key, value } of topic.entries)
    if (key === "Unique" && value.text) readUnique(draft, entity, value);
  const within = valueOfKey(topic, "Within");
  if (within && entity.parent) {
    const message = `${entity.label} is a part, which is guarded as a field of its parent.`;
    draft.report.add("no-meaning", within, message, "Give the parent this Within.");
  } else {
    entity.within = readCondition(draft, within, { place: "Within", entity: entity.name });
  }
}

function canBeTitle(field: Field): boolean {
  return isComparable(field.type) && !isKind(field, "part of");
}

export function readTitle(draft: Draft, entity: EntityDraft, topic: Topic): void {
  const at = valueOfKey(topic, "Title");
  const field = at && findField(draft, entity, at);
  if (!at || !field) {
    entity.title ??=
      [...entity.fields.values()].find((one) => !one.system && canBeTitle(one) && !refersTo(one, entity))
        ?.name ?? null;
  } else if (entity.name === "user" && field.name !== "name") {
    draft.report.add("no-meaning", at, "A User's title is always its name.", "Remove this key.");
  } else if (!canBeTitle(field) || refersTo(field, entity)) {
    const suggestion = "Name a field that holds one value, such as a text or a formula.";
    draft.report.add("wrong-type", at, `${field.label} cannot name a record.`, suggestion);
  } else {
    entity.title = field.name;
  }
}

function refersTo(field: Field, entity: EntityDraft): boolean {
  return field.type.kind === "reference" && field.type.entity === entity.name;
}

/** The fields after the word `exactly` are compared as they are. A field whose own label begins so hides the word. */
function readUnique(draft: Draft, entity: EntityDraft, list: Snippet): void {
  const names = new Set<string>();
  const caseless: string[] = [];
  let isExact = false;
  let found = 0;
  for (const item of listItems(list)) {
    const rest = entity.fields.has(nameOf(item.text)) ? null : after(item, /^exactly\s/i);
    isExact ||= rest !== null;
    const at = rest ?? item;
    const field = findField(draft, entity, at);
    if (!field) continue;
    found++;
    names.add(field.name);
    if (!isExact && !field.system && holdsFreeText(field.type)) caseless.push(field.name);
    if (!isComparable(field.type)) {
      draft.report.add(
        "wrong-type",
        at,
        `${field.label} cannot be unique.`,
        "Name fields that hold one value.",
      );
    } else if (field.formula?.stored === false) {
      const message = `${field.label} cannot be unique, because it reads other records or the clock.`;
      draft.report.add("wrong-type", at, message, "Use a validation rule.");
    }
  }
  if (found < listItems(list).length) return;
  const known = entity.unique.find(
    ({ fields }) => fields.length === names.size && fields.every((name) => names.has(name)),
  );
  const isBuiltIn = entity.name === "user" && known === entity.unique[0];
  if (names.size < found)
    draft.report.add("duplicate", list, "A field is in this list twice.", "Name each once.");
  else if (!known) entity.unique.push({ fields: [...names], caseless, line: draft.report.lineOf(list) });
  else if (!isBuiltIn && String(known.caseless.toSorted()) !== String(caseless.toSorted()))
    draft.report.add(
      "duplicate",
      list,
      'These fields are unique both with and without "exactly".',
      "Keep one of the two.",
    );
}
