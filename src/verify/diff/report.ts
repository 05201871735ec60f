import { printable } from "../../language/compiler/show.ts";
import { entityOf, fieldsAlong } from "../../language/model/lookup.ts";
import type { Model } from "../../language/model/model.ts";
import { listed, withArticle } from "../words.ts";
import type { Change } from "./changes.ts";
import { otherThan } from "./pairing.ts";

// Each function takes the changes of one direction, and the version that allows them.

/** One item of `gained` or `lost`. */
export interface DiffEntry {
  readonly role: string;
  readonly can: string;
  readonly entity: string;
  readonly field: string | null;
  readonly example: string;
  readonly decided: boolean;
}

/** One for each role, ability or action, entity and field. Roles that are needed together have one each. */
export function entriesOf(model: Model, changes: readonly Change[]): DiffEntry[] {
  const entries = new Map<string, DiffEntry>();
  const rank = ({ doubt, roles }: Change): number => (doubt === null ? 0 : 2) + Number(roles.length > 1);
  const best = new Map<string, number>();
  for (const change of changes) {
    const { can, entity, doubt } = change;
    for (const field of change.paths) {
      const example = sentencesAbout(model, { ...change, paths: [field] });
      for (const role of change.roles) {
        const key = JSON.stringify([role, can, entity, field]);
        if (rank(change) >= (best.get(key) ?? Number.POSITIVE_INFINITY)) continue;
        best.set(key, rank(change));
        entries.set(key, { role, can, entity, field, example, decided: doubt === null });
      }
    }
  }
  return [...entries.values()];
}

/** The changes that are alike in all but their roles and fields, and in what `also` gives. */
function groupsOf(changes: readonly Change[], also: (change: Change) => unknown): Change[][] {
  const groups = new Map<string, Change[]>();
  for (const change of changes) {
    const { entity, can, capability, line, doubt, example } = change;
    const key = JSON.stringify([
      entity,
      can,
      capability,
      line,
      doubt,
      example?.facts,
      change.link,
      also(change),
    ]);
    groups.set(key, [...(groups.get(key) ?? []), change]);
  }
  return [...groups.values()];
}

/** Fields and roles that one example serves share a paragraph. */
export function showChanges(model: Model, changes: readonly Change[]): string {
  const byRole = groupsOf(changes, ({ roles }) => roles).map((group) => ({
    ...(group[0] as Change),
    paths: [...new Set(group.flatMap(({ paths }) => paths))],
  }));
  const paragraphs = groupsOf(byRole, ({ paths }) => paths).map((group) => {
    const [first] = group as [Change];
    const { allowing, doubt, example } = first;
    const who = listed([...new Set(group.map(whoOf))]);
    const entity = withArticle(entityOf(model, first.entity).label);
    const headline = `${who} ${modalOf(first)} ${operationOf(model, first, entity)}${lineOf(first)}.`;
    const detail = example ? `For example: ${instanceOf(model, first)}` : `Undecided: ${doubt}`;
    const notes = [
      detail,
      ...openTo(
        model,
        group.flatMap(({ roles, link }) => (roles.length === 1 && !link ? roles : [])),
        allowing,
      ),
    ];
    const mark = doubt !== null ? "?" : allowing === "new" ? "+" : "-";
    return `${mark} ${printable(headline)}\n${notes.map((note) => `    ${printable(note)}\n`).join("")}\n`;
  });
  return paragraphs.join("");
}

function whoOf({ roles, link }: Change): string {
  return link ? `The holder of a private link as ${link.role}` : roles.join(" + ");
}

function sentencesAbout(model: Model, change: Change): string {
  const { example, roles, doubt, allowing } = change;
  const who = example?.who ?? whoOf(change);
  const record = example?.record ?? withArticle(entityOf(model, change.entity).label);
  const sentence = `${who} ${modalOf(change)} ${operationOf(model, change, record)}${lineOf(change)}.`;
  const open = roles.length === 1 && !change.link ? openTo(model, roles, allowing) : [];
  return [sentence, example?.facts ?? doubt, ...open].filter(Boolean).join(" ");
}

/** The headline has named the fields. */
function instanceOf(model: Model, change: Change): string {
  const { who, record, facts } = change.example as NonNullable<Change["example"]>;
  if (change.capability.kind === "sign up") return facts;
  const brief: Change = { ...change, paths: [null], capability: { kind: "do" } };
  return `${who} can ${operationOf(model, brief, record)}. ${facts}`.trimEnd();
}

/** A gain for the role that sign-up gives is a gain for everyone. */
function openTo({ signUpAs }: Model, roles: readonly string[], allowing: Change["allowing"]): string[] {
  const isOpen =
    allowing === "new" && signUpAs !== null && roles.includes(signUpAs) && !roles.includes("Anyone");
  return isOpen ? [`Anyone can sign up as ${signUpAs}.`] : [];
}

function modalOf({ allowing, doubt }: Change): string {
  if (allowing === "new") return doubt === null ? "can now" : "may now be able to";
  return doubt === null ? "can no longer" : "may no longer be able to";
}

function lineOf({ line, allowing }: Change): string {
  return line ? ` (line ${line} of the ${allowing} file)` : "";
}

function operationOf(
  model: Model,
  { entity: name, can, capability, paths, allowing }: Change,
  record: string,
): string {
  const entity = entityOf(model, name);
  const named = paths.filter((path) => path !== null);
  const labelOf = (path: string): string => {
    const labels = fieldsAlong(model, entity, path.replace(/\.id$/, "").split(".")).map(({ label }) => label);
    return path.endsWith(".id") ? `adding and removing ${labels.join(".")}` : labels.join(".");
  };
  const fields = listed(named.map(labelOf));
  const action = entity.workflow?.actions.get(can);
  const plain = action ? `take ${action.label} on ${record}` : `${can} ${record}`;
  switch (capability.kind) {
    case "do":
      if (named.length === 0) return plain;
      if (action)
        return paths.includes(null)
          ? `${plain}, and fill in ${fields}`
          : `fill in ${fields} as they ${plain}`;
      return paths.includes(null) || can === "create"
        ? `${plain} with ${fields}`
        : `${can} ${fields} of ${record}`;
    case "leave out":
      return `${plain} without giving ${fields}`;
    case "lead to":
      return `${plain} so that it ${capability.state === null ? "keeps its state" : `becomes ${capability.state}`}`;
    case "learn":
      return `learn of hidden data from ${fields} of ${record}`;
    case "pass":
      return `${plain} where line ${capability.line} of the ${otherThan(allowing)} file refuses them`;
    case "other effect":
      return `${plain} with another effect on ${capability.on}`;
    case "sign up":
      return `sign up as ${capability.role}`;
  }
}
