import { tableOf } from "../../common/syntax/align-tables.ts";
import { compileSpec } from "../compiler/compile.ts";
import { ENTITIES_SECTION } from "../compiler/sections.ts";
import type { Entity, Model } from "../model/model.ts";
import { withSection } from "./sections.ts";

// A starter is a small, working section about the file's own first entity, to be edited from there.

const PLAIN: Readonly<Record<number, string>> = {
  1: "Say here what the app is for, and who uses it.\n\n- Locale: en-US\n- Time zone: UTC\n- Currency: USD",
  3: `### Request\n\n${tableOf(
    ["Field", "Type", "Required", "Default"],
    [
      ["Subject", "text", "yes"],
      ["Kind", "one of Travel, Equipment, Other", "yes", '"Other"'],
      ["Amount", "money"],
      ["Details", "long text"],
    ],
  )}`,
  8: tableOf(["Code", "Status", "Message"], [["STALE", "", "Someone else has changed this. Look again."]]),
  9: tableOf(["Name", "Value", "Meaning"], [["MAX_UPLOAD_MB", "10", "The largest attachment"]]),
};

/** Rows that the command line imports have no author, so they belong to whoever sees everyone's. */
const NO_AUTHOR = "created_by = null";

function wholes(model: Model): Entity[] {
  return [...model.entities.values()].filter(({ name, parent }) => name !== "user" && !parent);
}

function screens({ label, plural }: Entity): string {
  const mine = [`My ${plural.toLowerCase()}`, "list", label, "created_by = me", "-created_at"];
  return tableOf(["Screen", "View", "Of", "Where", "Sort"], [mine]);
}

function states({ label }: Entity, { roles }: Model): string {
  const decider = (roles.find((role) => role.label !== "Admin") ?? roles[0])?.label ?? "Admin";
  const actions = tableOf(
    ["Action", "From", "To", "By", "When"],
    [
      ["Submit", "Draft", "Submitted", "Member", `created_by = me or ${NO_AUTHOR}`],
      ["Approve", "Submitted", "Approved", decider, "created_by != me"],
      ["Reject", "Submitted", "Rejected", decider, "created_by != me"],
    ],
  );
  return `### ${label}\n\n- Starts: Draft\n- Ends: Approved, Rejected\n\n${actions}`;
}

function validations(entity: Entity): string {
  const own = [...entity.fields.values()].filter(({ system, name }) => !system && /^\p{L}/u.test(name));
  // A text comes first, since a spreadsheet that is yet to be imported may well hold negative numbers.
  const text = own.find(({ type }) => type.kind === "text");
  const number = own.find(({ ruleType }) => ruleType.kind === "number");
  const row = text
    ? [`string length(${text.name}) <= 200`, text.label, '"Keep this to 200 characters."']
    : number
      ? [`${number.name} >= 0`, number.label, '"This cannot be negative."']
      : ["created_at <= updated_at", "", '"Say here what is wrong."'];
  return tableOf(["Entity", "Rule", "Field", "Error"], [[entity.label, ...row]]);
}

function permissions(entity: Entity, model: Model): string {
  const all = wholes(model)
    .map(({ label }) => label)
    .join(", ");
  // Without an end there is no process that an edit could go behind, only a status.
  const { workflow } = entity;
  const unsent = workflow?.ends.length ? ` and state = ${JSON.stringify(workflow.starts)}` : "";
  return [
    tableOf(["Role", "Who"], [["Manager", "Sees everyone's records"]]),
    tableOf(
      ["Role", "Can", "Entity", "Where"],
      [
        ["Member", "read, create", all, "created_by = me"],
        ["Member", "update, delete", entity.label, `created_by = me${unsent}`],
        ["Manager, Admin", "read", all],
        ["Manager, Admin", "update, delete", entity.label, NO_AUTHOR + unsent],
      ],
    ),
    tableOf(
      ["Promise", "Entity", "Never", "When"],
      [["Nobody deletes another's", entity.label, "delete", "created_by != me and created_by != null"]],
    ),
  ].join("\n\n");
}

function calls({ label }: Entity): string {
  const keys = `- For: ${label}\n- On: create\n- When: created_by != null\n- Email: created_by\n- Subject: Your ${label.toLowerCase()} has been saved`;
  return `### Confirm\n\n${keys}\n\n> You can find it here: {link}`;
}

const ABOUT_AN_ENTITY: Readonly<Record<number, (entity: Entity, model: Model) => string>> = {
  2: screens,
  4: states,
  5: validations,
  6: permissions,
  7: calls,
};

/** The text with a starter in this section, and an entity too if it needs one. Null if its errors stand in the way. */
export function withStarter(text: string, section: number): string | null {
  const starter = ABOUT_AN_ENTITY[section];
  if (!starter) return withSection(text, section, PLAIN[section] ?? "");
  const { model } = compileSpec(text);
  if (!model) return null;
  const [entity] = wholes(model);
  if (entity) return withSection(text, section, starter(entity, model));
  return withStarter(withSection(text, ENTITIES_SECTION, PLAIN[ENTITIES_SECTION] ?? ""), section);
}
