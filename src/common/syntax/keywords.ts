// The fixed words of the language, for the compiler and the studio's editor. Those of types are in field-types.
import type { Chart, Period, ViewKind } from "../protocol/app.ts";

/** The tables of the language. Each must have its first `needs` columns. */
export const TABLES = {
  screens: {
    section: 2,
    needs: 1,
    columns: ["Screen", "Route", "View", "Of", "Shows", "Where", "Sort", "For"],
  },
  tiles: { section: 2, needs: 3, columns: ["Tile", "Chart", "Of", "Measure", "By", "Where"] },
  fields: {
    section: 3,
    needs: 2,
    columns: [
      "Field",
      "Type",
      "Required",
      "Default",
      "Formula",
      "Frozen when",
      "Choose from",
      "Group",
      "Show when",
      "Help",
    ],
  },
  actions: {
    section: 4,
    needs: 2,
    columns: ["Action", "From", "To", "By", "When", "Else", "After", "Asks", "Does"],
  },
  schedules: { section: 4, needs: 3, columns: ["Schedule", "Every", "Does"] },
  validations: { section: 5, needs: 2, columns: ["Entity", "Rule", "On", "Field", "Error", "Level"] },
  roles: { section: 6, needs: 1, columns: ["Role", "Who"] },
  grants: { section: 6, needs: 3, columns: ["Role", "Can", "Entity", "Where", "Fields"] },
  promises: { section: 6, needs: 3, columns: ["Promise", "Entity", "Never", "When"] },
  errors: { section: 8, needs: 2, columns: ["Code", "Message", "Status"] },
  constants: { section: 9, needs: 2, columns: ["Name", "Value", "Meaning"] },
} as const;

export type TableKind = keyof typeof TABLES;

export type Column = (typeof TABLES)[TableKind]["columns"][number];

const KEYS = {
  1: ["Locale", "Time zone", "Currency", "Sign-up"],
  2: ["Paper", "File name", "Footer"],
  3: ["Title", "Plural", "Unique", "Within"],
  4: ["Starts", "Ends", "On create", "On update"],
  7: [
    ...["For", "On", "When", "Request", "Header", "Body", "Sign with", "Email", "Subject", "Reply to"],
    ...["Attach", "Link as", "Run", "Then", "Failing", "Receive", "Verify with", "Once per"],
    ...["Send as", "Numbers", "Token from"],
    "Thread",
  ],
} as const;

export type Key = (typeof KEYS)[keyof typeof KEYS][number];

export const SECTION_KEYS: ReadonlyMap<number, readonly Key[]> = new Map(
  Object.entries(KEYS).map(([section, keys]) => [Number(section), keys]),
);

export const REPEATABLE_KEYS: readonly Key[] = ["Unique", "Header"];

/** What each `###` declares, in the sections whose behaviour stands under one. */
export const TOPICS: ReadonlyMap<number, string> = new Map([
  [3, "entity"],
  [4, "entity"],
  [7, "call"],
]);

/** A document is declared as a screen, but is no page of the app. */
export type WrittenView = ViewKind | "document";

/** A "required" or "optional" `by` names the field that the view goes by: `board by Stage`. */
export const VIEWS: Readonly<Record<WrittenView, { readonly by: "required" | "optional" | "none" }>> = {
  list: { by: "none" },
  board: { by: "optional" },
  calendar: { by: "required" },
  form: { by: "none" },
  dashboard: { by: "none" },
  document: { by: "none" },
};

export const VIEW_KINDS = Object.keys(VIEWS) as readonly WrittenView[];

/** How many groupings its By may name. */
export const MOST_GROUPINGS: Readonly<Record<Chart, number>> = {
  number: 0,
  bar: 2,
  line: 2,
  pie: 1,
  table: 2,
};

export const CHARTS = Object.keys(MOST_GROUPINGS) as readonly Chart[];

export const PERIODS: readonly Period[] = ["day", "week", "month", "year"];

/** What a grant can allow. */
export const ABILITIES = ["read", "create", "update", "delete"] as const;

/** What a promise can forbid, besides an action. */
export const PROMISE_VERBS = ["create", "read", "update", "delete", "exist"] as const;

/** What may stand under an action's By in place of roles. */
export const UNATTENDED = ["timer", "auto"] as const;

/** An example of each form of a schedule's Every. */
export const RECURRENCES = [
  "hour",
  "day at 02:00",
  "weekday at 08:00",
  "Monday at 08:00",
  "month on day 1 at 02:00",
  "month on last day at 02:00",
  "year on 01-01 at 00:00",
] as const;

/** The roles that nobody is given: everyone has the first, and everyone who is signed in the second. */
export const IMPLIED_ROLES: readonly string[] = ["Anyone", "Member"];

/** These have a meaning of their own in rules. */
export const RULE_KEYWORDS: ReadonlySet<string> = new Set(
  "and between else every false for function if in instance not null or return satisfies some then true".split(
    " ",
  ),
);

/** The members of `request` in a call that receives mail. */
export const MESSAGE_WORDS = [
  "from",
  "name",
  "to",
  "cc",
  "subject",
  "text",
  "full_text",
  "files",
  "automatic",
] as const;
