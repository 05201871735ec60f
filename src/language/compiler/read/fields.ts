import { isLink } from "../../../common/field-types/index.ts";
import type { Snippet } from "../../../common/syntax/markdown/snippet.ts";
import { nameOf, RESERVED_NAMES } from "../../rules/names.ts";
import { type Draft, type EntityDraft, type FieldDraft, place } from "../draft.ts";
import type { Row } from "../outline/tables.ts";
import { rowsOf } from "../outline/topic.ts";
import { quote } from "../report.ts";
import { builtInFields, newField } from "./built-in-fields.ts";
import type { EntityTopics } from "./entities.ts";
import { readType } from "./field-types.ts";
import { type Label, Namespace } from "./labels.ts";
import type { DeclaredStates } from "./workflows.ts";

interface Link {
  readonly entity: EntityDraft;
  readonly field: FieldDraft;
  readonly wayBack: Snippet;
}

/** Gives every entity its fields, with their types but not yet their rules. */
export function declareFields(
  draft: Draft,
  topics: EntityTopics,
  workflows: ReadonlyMap<EntityDraft, DeclaredStates>,
): void {
  const namespaces = new Map<EntityDraft, Namespace>();
  const links: Link[] = [];
  for (const entity of draft.entities.values()) {
    for (const field of builtInFields(draft, entity, workflows.get(entity)?.were))
      entity.fields.set(field.name, field);
    const names = new Namespace(draft, "field");
    namespaces.set(entity, names);
    const topic = topics.get(entity);
    for (const row of rowsOf(topic ? [topic] : [], "fields")) {
      const link = declareField(draft, entity, row, names);
      if (link) links.push(link);
    }
  }
  for (const link of links) {
    const target = "entity" in link.field.type ? draft.entities.get(link.field.type.entity) : undefined;
    const label = target && namespaces.get(target)?.declare(link.wayBack, { renamable: true });
    if (target && label && isFree(draft, target, label)) declareWayBack(draft, link, target, label);
  }
}

function declareField(draft: Draft, entity: EntityDraft, row: Row, names: Namespace): Link | null {
  const label = names.declare(row.need("Field", "Give the field a label."), { renamable: true });
  const typeAt = row.need("Type", 'Give the field a type, such as "text".');
  const written = typeAt && readType(draft, typeAt);
  if (!label || !isFree(draft, entity, label) || !written) {
    if (label && !entity.fields.has(label.name)) draft.vocabulary.broken.add(`${entity.name}.${label.name}`);
    if (written?.wayBack) draft.report.excuse(written.wayBack.text);
    return null;
  }
  const field = newField(label.label, written.type, draft.report.lineOf(label.at));
  field.was = label.was && nameOf(label.was.text);
  field.choicesWere = written.choicesWere ?? field.choicesWere;
  field.group = row.get("Group")?.text ?? null;
  field.help = row.get("Help")?.text ?? null;
  entity.fields.set(field.name, place(draft, field, label.at));
  draft.fieldRows.set(field, row);
  if (written.wayBack && row.get("Formula") && isLink(written.type)) {
    const message = "A formula has no way back.";
    draft.report.add("no-meaning", written.wayBack, message, `Remove "as ${written.wayBack.text}".`);
  }
  return written.wayBack ? { entity, field, wayBack: written.wayBack } : null;
}

function isFree(draft: Draft, entity: EntityDraft, { name, label, at, was }: Label): boolean {
  const advice = `Choose another label, such as "${entity.label} ${label.toLowerCase()}".`;
  if (was && entity.fields.get(nameOf(was.text))?.line === entity.line) {
    draft.report.add(
      "reserved-name",
      was,
      `${quote(was.text)} is built in, and cannot be renamed.`,
      "Remove (was …).",
    );
  }
  if (entity.fields.has(name)) {
    const message = `Every ${entity.label} has the field ${name} already.`;
    draft.report.add("reserved-name", at, message, "Remove this one, or choose another label.");
  } else if (RESERVED_NAMES.has(name)) {
    draft.report.add(
      "reserved-name",
      at,
      `${quote(name)} has a meaning in rules, so it cannot name a field.`,
      advice,
    );
    draft.vocabulary.broken.add(`${entity.name}.${name}`);
  } else {
    return true;
  }
  return false;
}

function declareWayBack(draft: Draft, { entity, field }: Link, target: EntityDraft, label: Label): void {
  const isPart = field.type.kind === "part of";
  const words = label.label.replaceAll("_", " ");
  const type = { kind: isPart ? "parts" : "referrers", entity: entity.name, via: field.name } as const;
  const wayBack = newField(words.charAt(0).toUpperCase() + words.slice(1), type, field.line);
  wayBack.name = label.name;
  wayBack.was = label.was && nameOf(label.was.text);
  if (isPart) {
    // The part's row is the only place to lay out the list on its parent's form.
    wayBack.group = field.group;
    wayBack.help = field.help;
    entity.parent ??= { field: field.name, entity: target.name, list: wayBack.name };
  }
  target.fields.set(wayBack.name, place(draft, wayBack, label.at));
}
