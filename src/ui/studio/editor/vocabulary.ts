import type { Completion } from "@codemirror/autocomplete";
import { SYNTAX_HINTS } from "../../../common/field-types/index.ts";
import { MONEY_IN_PREFIX } from "../../../common/field-types/money-in.ts";
import type { EntityOutline, RunningState } from "../../../common/protocol/studio.ts";
import type { Key } from "../../../common/syntax/keywords.ts";
import {
  ABILITIES,
  CHARTS,
  type Column,
  IMPLIED_ROLES,
  PROMISE_VERBS,
  RECURRENCES,
  UNATTENDED,
  VIEW_KINDS,
  VIEWS,
} from "../../../common/syntax/keywords.ts";

/** The commonest words and calls in rules, as they are best begun. */
const RULE_SNIPPETS = [
  "me",
  "old",
  "today()",
  "now()",
  "null",
  "true",
  "false",
  "and",
  "or",
  "not(",
  "count(",
  "sum(",
  "min(",
  "max(",
  'duration("P1D")',
  "string length(",
  "string join(",
  "substring(",
  "substring before(",
  "substring after(",
  "modulo(",
  "sort by(",
  "reverse(",
  "concatenate(",
  "distinct values(",
  "ancestors(",
  "descendants(",
  "add working time(",
  "working time(",
  "return",
  "delete ",
  "erase ",
  "forget ",
  "let ",
];

function options(labels: readonly string[], detail?: string): Completion[] {
  return labels.map((label) => ({ label, detail }));
}

/** What may follow `path` (`created_by.`) in a rule about the entity. */
export function ruleWords(
  running: RunningState,
  entity: EntityOutline | undefined,
  path: readonly string[],
): Completion[] {
  const named = (name: string): EntityOutline | undefined =>
    running.entities.find((each) => each.name === name);
  const holder = path.reduce((outer, name) => {
    if (["me", "old", "this"].includes(name)) return name === "me" ? named("user") : outer;
    const type = outer?.fields.find((field) => field.name === name)?.type;
    return type && "entity" in type ? named(type.entity) : undefined;
  }, entity);
  const fields = holder?.fields.map(({ name, type }) => ({ label: name, detail: type.kind, boost: 1 })) ?? [];
  if (path.length > 0) return fields;
  const calls = running.calls.map((name) => `call ${name}`);
  return [...fields, ...options(running.constants, "constant"), ...options([...RULE_SNIPPETS, ...calls])];
}

/** The next step of the path after `money in`: a currency, or a reference that may lead to one. */
export function currencyWords(
  running: RunningState,
  entity: EntityOutline | undefined,
  path: readonly string[],
): Completion[] {
  return ruleWords(running, entity, ["this", ...path]).filter(({ detail = "" }) =>
    ["currency", "reference", "part of"].includes(detail),
  );
}

/** What may stand between quotes in a rule: states, roles and choices. */
export function quotedWords(running: RunningState, entity: EntityOutline | undefined): Completion[] {
  const choices = entity?.fields.flatMap(({ label, type }) =>
    "choices" in type ? options(type.choices, label) : [],
  );
  return [...(choices ?? []), ...options(running.roles, "role")];
}

/** The names that are in scope at a cell. */
interface Names {
  readonly section: number;
  readonly entities: readonly string[];
  readonly roles: readonly string[];
  readonly fields: readonly string[];
  readonly actions: readonly string[];
  readonly states: readonly string[];
  readonly errors: readonly string[];
  readonly documents: readonly string[];
}

type Content = "rule" | "free text" | ((names: Names) => Completion[]);

const ENTITIES: Content = ({ entities }) => options(entities);
const FIELDS: Content = ({ fields }) => options(fields);
const STATES: Content = ({ states }) => options(states);
const ERRORS: Content = ({ errors }) => options(errors);

/** What each column and key of the language holds. */
const CONTENTS: Readonly<Record<Column | Key, Content>> = {
  Type: ({ entities }) => [
    ...SYNTAX_HINTS.map(({ completion }) => ({ label: completion, boost: 1 })),
    ...options(entities, "reference"),
    ...options(entities.flatMap((label) => [`many ${label}`, `part of ${label} as `])),
  ],
  View: () => options(VIEW_KINDS.map((kind) => (VIEWS[kind].by === "required" ? `${kind} by ` : kind))),
  Paper: () => options(["A4", "Letter"]),
  "File name": "free text",
  Footer: "free text",
  Attach: ({ documents, fields }) => options([...documents, ...fields]),
  Chart: () => options(CHARTS),
  Every: () => options(RECURRENCES),
  Schedule: "free text",
  Level: () => options(["warn"]),
  Required: () => options(["yes"]),
  Can: () => options(ABILITIES),
  Never: ({ actions }) => options([...PROMISE_VERBS, ...actions]),
  On: ({ section, actions }) => options(["create", "update", ...(section === 7 ? ["delete"] : actions)]),
  By: ({ section, roles, fields }) => options(section === 4 ? [...roles, ...UNATTENDED] : fields),
  For: ({ section, entities, roles }) => options(section === 7 ? entities : roles),
  "Link as": ({ roles }) => options(roles.filter((role) => !IMPLIED_ROLES.some((each) => each === role))),
  Role: ({ roles }) => options(roles),
  Field: ({ section, fields }) => options(section === 3 ? [] : fields),
  Entity: ENTITIES,
  Of: ENTITIES,
  Fields: FIELDS,
  Shows: FIELDS,
  Asks: FIELDS,
  Sort: FIELDS,
  Title: FIELDS,
  Unique: FIELDS,
  From: STATES,
  To: STATES,
  Starts: STATES,
  Ends: STATES,
  Else: ERRORS,
  Error: ERRORS,
  Where: "rule",
  When: "rule",
  Rule: "rule",
  Formula: "rule",
  "Frozen when": "rule",
  Default: "rule",
  After: "rule",
  Does: "rule",
  "Show when": "rule",
  "Choose from": "rule",
  Value: "rule",
  Within: "rule",
  "On create": "rule",
  "On update": "rule",
  Then: "rule",
  Failing: "rule",
  Body: "rule",
  Email: "rule",
  Thread: "rule",
  Screen: "free text",
  Route: "free text",
  Tile: "free text",
  Measure: "free text",
  Group: "free text",
  Help: "free text",
  Action: "free text",
  Who: "free text",
  Promise: "free text",
  Code: "free text",
  Message: "free text",
  Status: "free text",
  Name: "free text",
  Meaning: "free text",
  Locale: "free text",
  "Time zone": "free text",
  Currency: "free text",
  "Sign-up": "free text",
  Plural: "free text",
  Request: "free text",
  Header: "free text",
  "Sign with": "free text",
  "Send as": () => options(["json", "form"]),
  Numbers: () => options(["text", "plain"]),
  "Token from": "free text",
  Subject: "free text",
  "Reply to": "free text",
  Run: "free text",
  Receive: () => options(["mail env.IMAP_URL", "/hooks/"]),
  "Verify with": () =>
    options(["stripe", "github", "shopify", "slack", "svix", "token"].map((word) => `${word} env.`)),
  "Once per": "free text",
};

const BY_HEADING = new Map(
  Object.entries(CONTENTS).map(([heading, content]) => [heading.toLowerCase(), content]),
);

/** `heading` is a column's, or a key, in lower case. */
export function isRuleCell(heading: string): boolean {
  return BY_HEADING.get(heading) === "rule";
}

/** What a cell under this heading, or a key of this name, may hold if it is no rule. */
export function cellWords(
  running: RunningState,
  entity: EntityOutline | undefined,
  heading: string,
  section: number,
): Completion[] {
  const content = BY_HEADING.get(heading);
  if (typeof content !== "function") return [];
  return content({
    section,
    entities: running.entities.map(({ label }) => label),
    roles: [...running.roles, ...IMPLIED_ROLES],
    fields: entity?.fields.map(({ label }) => label) ?? [],
    actions: entity?.workflow?.actions.map(({ label }) => label) ?? [],
    states: entity?.workflow?.states ?? [],
    errors: running.errors,
    documents: running.documents.map(({ label }) => label),
  });
}

/** The steps that follow `money in` in a Type cell, as far as they are typed. */
export function currencyPathOf(typed: string): string[] {
  return typed.trimStart().replace(MONEY_IN_PREFIX, "").split(".");
}
