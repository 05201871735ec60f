import type { FieldType } from "../../../../src/common/protocol/field-type.ts";
import { Decimal } from "../../../../src/common/values/decimal.ts";
import type { Value } from "../../../../src/common/values/value.ts";
import type { Entity, Field } from "../../../../src/language/model/model.ts";
import { checkRule } from "../../../../src/language/rules/check.ts";
import {
  BOOLEAN,
  DATE,
  DATE_TIME,
  listType,
  recordType,
  TEXT,
  type Type,
} from "../../../../src/language/rules/types.ts";
import type { RuleContext, Vocabulary } from "../../../../src/language/rules/vocabulary.ts";

// A small schema with every field type, built without the specification compiler.

const text: FieldType = { kind: "text" };
const money: FieldType = { kind: "money", places: 2 };
const integer: FieldType = { kind: "integer", places: 0 };
const user: FieldType = { kind: "reference", entity: "user" };

const FIELDS: Record<string, Record<string, FieldType>> = {
  user: {
    id: text,
    name: text,
    team: text,
    roles: { kind: "any of", choices: ["Admin", "Clerk"] },
    budget: money,
    manager: user,
    reports: { kind: "referrers", entity: "user", via: "manager" },
    jobs: { kind: "referrers", entity: "job", via: "owner" },
    watching: { kind: "referrers", entity: "job", via: "watchers" },
  },
  job: {
    id: text,
    state: { kind: "one of", choices: ["Draft", "In review", "Done"] },
    title: text,
    team: text,
    notes: { kind: "long text" },
    email: { kind: "email" },
    site: { kind: "url" },
    phone: { kind: "phone" },
    number: { kind: "sequence" },
    count: integer,
    unit_price: money,
    rate: { kind: "decimal", places: 6 },
    urgent: { kind: "boolean" },
    date: { kind: "date" },
    due: { kind: "date" },
    starts: { kind: "date-time" },
    ends: { kind: "date-time" },
    tags: { kind: "any of", choices: ["Red", "Green", "Blå"] },
    photo: { kind: "file" },
    papers: { kind: "files" },
    owner: user,
    watchers: { kind: "many", entity: "user" },
    parent: { kind: "reference", entity: "job" },
    children: { kind: "referrers", entity: "job", via: "parent" },
    lines: { kind: "parts", entity: "job_line", via: "job" },
    total: money,
    share: money,
    late: { kind: "boolean" },
    caption: text,
    above: { kind: "reference", entity: "job" },
    first_child: { kind: "reference", entity: "job" },
    crew: { kind: "many", entity: "user" },
  },
  job_line: {
    id: text,
    job: { kind: "part of", entity: "job" },
    title: text,
    amount: money,
    quantity: integer,
    day: { kind: "date" },
  },
};

const LABELS: Record<string, string> = { user: "User", job: "Job", job_line: "Job line" };

const FORMULAS: Record<string, { text: string; stored: boolean }> = {
  total: { text: "sum(lines[abs(amount) < 1000000].amount)", stored: true },
  share: { text: "unit_price * 0.05 + sum(children.rate) / 3", stored: false },
  above: { text: "if urgent then parent.parent else parent", stored: false },
  first_child: { text: "children[1]", stored: false },
  crew: { text: "distinct values(concatenate(watchers, children.owner)[item != null])", stored: false },
  late: { text: "due < today()", stored: false },
  caption: { text: 'if urgent then "" else owner.name + title', stored: false },
};

function ruleTypeOf(type: FieldType): Type {
  if ("places" in type)
    return { kind: "number", scale: type.places, ...(type.kind === "money" && { money: true }) };
  if ("choices" in type) {
    const choice: Type = { kind: "text", choices: type.choices };
    return type.kind === "one of" ? choice : listType(choice);
  }
  if ("entity" in type) {
    const record = recordType(type.entity);
    return type.kind === "reference" || type.kind === "part of" ? record : listType(record);
  }
  const file: Type = { kind: "file" };
  const simple: Record<string, Type> = {
    boolean: BOOLEAN,
    date: DATE,
    "date-time": DATE_TIME,
    file,
    files: listType(file),
  };
  return simple[type.kind] ?? TEXT;
}

function fixedReason(name: string, type: FieldType) {
  if (name in FORMULAS) return "it is a formula";
  if (name === "state") return "only an action changes it";
  return name === "id" || type.kind === "part of" ? "it never changes" : null;
}

function mapOf<From, To>(object: Record<string, From>, change: (name: string, value: From) => To) {
  return new Map(Object.entries(object).map(([name, value]) => [name, change(name, value)]));
}

const VOCABULARY: Vocabulary = {
  entities: mapOf(FIELDS, (entity, fields) => ({
    label: LABELS[entity] ?? entity,
    fields: mapOf(fields, (name, type) => ({
      ruleType: type.kind === "email" ? { kind: "text", email: true } : ruleTypeOf(type),
      fixed: fixedReason(name, type),
      givenAtCreation: type.kind === "part of",
    })),
    actions: new Set(entity === "job" ? ["finish", "put_on_hold"] : []),
  })),
  constants: new Map<string, { type: Type; value: Value }>([
    ["LIMIT", { type: { kind: "number", scale: 0 }, value: Decimal.of(500) }],
    ["HOURS", { type: TEXT, value: "Mon-Fri 09:00-12:00 13:00-17:00, Sat-Sun 00:30-24:00" }],
    ["WEEK", { type: { kind: "duration" }, value: 6 * 24 * 3_600_000 }],
    ["OPEN", { type: listType(TEXT), value: ["Draft", "In review"] }],
    ["REGIONS", { type: listType(TEXT), value: ["EU", null] }],
    ["HOLIDAYS", { type: listType(DATE), value: ["2026-03-30", "2026-03-30", "2026-03-28"] }],
    [
      "RATES",
      {
        type: { kind: "context", entries: new Map([["low", { kind: "number", scale: 2 }]]) },
        value: new Map([["low", new Decimal(5n, 2)]]),
      },
    ],
  ]),
  calls: new Map([
    ["tell_owner", { entity: "job" }],
    ["greet", { entity: "user" }],
    ["ping", { entity: null }],
  ]),
  broken: new Set(["BAD_CONSTANT", "job.bad_field", "job.bad_action", "bad_call", "bad_entity"]),
};

export const CONTEXT: RuleContext = {
  vocabulary: VOCABULARY,
  entity: "job",
  place: "this rule",
  allows: ["me", "old", "clock", "env", "matches", "ranges", "can read", "records"],
  variables: new Map([["request", { kind: "json" }]]),
};

/** The rule, which must have no mistake. */
export function ruleOf(source: string, context: Partial<RuleContext> = {}) {
  const { result, mistakes } = checkRule(source, { ...CONTEXT, ...context });
  if (!result) throw new Error(`${source}: ${mistakes.map(({ message }) => message).join(" ")}`);
  return result;
}

function fieldNamed(name: string, type: FieldType) {
  const formula = FORMULAS[name];
  const checked = formula ? { rule: ruleOf(formula.text), stored: formula.stored } : null;
  return { name, type, ruleType: ruleTypeOf(type), formula: checked } as Field;
}

/** As much of a model's entities as rules need. */
export const ENTITIES: ReadonlyMap<string, Entity> = mapOf(
  FIELDS,
  (name, fields) => ({ name, fields: mapOf(fields, fieldNamed) }) as unknown as Entity,
);
