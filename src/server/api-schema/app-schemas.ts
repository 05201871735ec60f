import type {
  AppDescription,
  EntityDescription,
  GroupingDescription,
  ScreenDescription,
  ScreenView,
  SignedInUser,
  WorkflowDescription,
} from "../../common/protocol/app.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import type { Prose, ProseNode } from "../../common/protocol/prose.ts";
import { objectOf } from "./json-schema.ts";
import * as s from "./typed-schema.ts";

type ProseElement = Exclude<ProseNode, string>;

const PROSE: s.SchemaOf<Prose> = s.named("Prose", () =>
  s.described(
    s.array(
      s.union(
        s.string,
        s.described(
          s.object<Exclude<ProseElement, { tag: "a" }>>({
            tag: s.literal("p", "h3", "ul", "ol", "li", "blockquote", "pre", "em", "strong", "code"),
            children: PROSE,
          }),
          "An element.",
        ),
        s.described(
          s.object<Extract<ProseElement, { tag: "a" }>>({
            tag: s.literal("a"),
            href: s.string,
            children: PROSE,
          }),
          "A link.",
        ),
      ),
    ),
    "Help text from the specification, as a tree.",
  ),
);

/** Open, so that a new field type needs no change here. */
const FIELD_TYPE = s.named(
  "FieldType",
  s.unchecked<FieldType>({
    ...objectOf(
      {
        kind: s.described(s.string, "Such as text, money, one of, reference or parts."),
        places: s.described(s.integer, "The decimal places of a number."),
        path: s.described(s.strings, "For money in: the fields that lead to its currency."),
        choices: s.strings,
        entity: s.described(s.string, "The entity that it refers to."),
        via: s.described(s.string, "That entity's field which refers back."),
      },
      ["kind"],
    ),
    additionalProperties: true,
  }),
);

const GROUPING = s.object<GroupingDescription>({
  path: s.string,
  type: FIELD_TYPE,
  period: s.nullable(s.literal("day", "week", "month", "year")),
  bands: s.described(
    s.nullable(s.array(s.unchecked({ type: ["string", "number"] }))),
    "The lower bound of each.",
  ),
});

const USER = s.named(
  "SignedInUser",
  s.object<SignedInUser>({ id: s.id, name: s.string, email: s.string, roles: s.strings }),
);

export const WORKFLOW: s.SchemaOf<WorkflowDescription> = s.named(
  "Workflow",
  s.object<WorkflowDescription>({
    help: PROSE,
    states: s.strings,
    starts: s.string,
    ends: s.strings,
    actions: s.array(
      s.object({
        name: s.string,
        label: s.string,
        moves: s.array(
          s.object({ from: s.string, to: s.string, by: s.literal("roles", "timer", "auto", "effect") }),
        ),
      }),
    ),
  }),
);

export const ENTITY: s.SchemaOf<EntityDescription> = s.object<EntityDescription>({
  name: s.string,
  label: s.string,
  plural: s.string,
  help: PROSE,
  title: s.described(s.nullable(s.string), "The field that names a record."),
  parent: s.described(s.nullable(s.string), "The entity that this one is a part of."),
  fields: s.array(
    s.object({
      name: s.string,
      label: s.string,
      type: FIELD_TYPE,
      system: s.described(s.boolean, "Whether every record has it."),
      required: s.boolean,
      formula: s.boolean,
      frozenCopyOf: s.described(
        s.nullable(s.string),
        "For a formula that freezes a field of a reference: its path.",
      ),
      hasDefault: s.boolean,
      defaultReads: s.described(s.array(s.string), "The fields of the same record that its default reads."),
      unique: s.boolean,
      group: s.nullable(s.string),
      help: s.nullable(s.string),
    }),
  ),
  workflow: s.nullable(WORKFLOW),
  hasLinks: s.optional(
    s.described(s.unchecked<true>({ const: true }), "Some mail carries a private link to its records."),
  ),
  can: s.described(
    s.object({ read: s.boolean, create: s.boolean, import: s.boolean }),
    "Whether some grant allows it.",
  ),
});

const VIEW: s.SchemaOf<ScreenView> = s.union(
  s.object<{ readonly kind: "list" | "form" | "dashboard" }>({
    kind: s.literal("list", "form", "dashboard"),
  }),
  s.object<Extract<ScreenView, { kind: "board" }>>({ kind: s.literal("board"), by: s.string }),
  s.object<Extract<ScreenView, { kind: "calendar" }>>({
    kind: s.literal("calendar"),
    by: s.string,
    to: s.nullable(s.string),
  }),
);

const SCREEN = s.object<ScreenDescription>({
  name: s.string,
  label: s.string,
  route: s.string,
  help: PROSE,
  view: VIEW,
  entity: s.described(s.nullable(s.string), "Null for a dashboard."),
  shows: s.array(s.object({ path: s.string, label: s.string, type: FIELD_TYPE })),
  sort: s.string,
  tiles: s.array(
    s.object({
      name: s.string,
      label: s.string,
      chart: s.literal("number", "bar", "line", "pie", "table"),
      entity: s.string,
      aggregate: s.literal("count", "sum", "mean", "min", "max"),
      measure: s.described(s.nullable(FIELD_TYPE), "Null for a count."),
      measured: s.described(s.nullable(s.string), "The path of what is measured; null for a count."),
      by: s.nullable(GROUPING),
      by2: s.described(s.nullable(GROUPING), "The columns of a table, or the series of a chart."),
    }),
  ),
});

export const APP_DESCRIPTION: s.SchemaOf<AppDescription> = s.object({
  name: s.string,
  purpose: PROSE,
  locale: s.string,
  firstWeekday: s.described(s.integer, "The day on which weeks begin: 1 is Monday and 7 is Sunday."),
  timeZone: s.string,
  currency: s.string,
  gaps: s.described(
    s.array(s.object({ section: s.integer, title: s.string, hint: s.string })),
    "The sections of the specification that are not written yet.",
  ),
  user: s.nullable(USER),
  entities: s.array(s.named("Entity", ENTITY)),
  screens: s.array(s.named("Screen", SCREEN)),
  roles: s.described(
    s.array(
      s.object({
        name: s.string,
        who: s.string,
        creates: s.described(s.strings, "The entities that it has a grant to create."),
        reads: s.described(s.strings, "Those that it has a grant to read."),
      }),
    ),
    "Empty unless an Admin asks.",
  ),
  maxUploadBytes: s.integer,
  maxPageSize: s.integer,
  needsAdmin: s.described(s.boolean, "Whether the first Admin has yet to be made."),
  signIn: s.object({
    passwords: s.boolean,
    provider: s.described(s.nullable(s.string), "The identity provider's name; null without single sign-on."),
    awaitsCode: s.described(s.boolean, "Whether this browser has yet to give a second factor's code."),
  }),
  signUp: s.described(s.boolean, "Whether people may make themselves an account."),
  sendsMail: s.described(s.boolean, "False when mail only reaches the outbox."),
  demoAccounts: s.described(s.nullable(s.array(USER)), "Null except in a demo."),
});
