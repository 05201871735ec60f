import type { FieldKind } from "../../src/common/protocol/field-type.ts";
import { actionRowsOf, effectListsOf, type RulePlace, rulesOf } from "../../src/language/model/inventory.ts";
import type { Delivery, Model, SpecPromise, TransitionTrigger } from "../../src/language/model/model.ts";
import type { TriggerKind } from "../../src/language/model/triggers.ts";
import { AGGREGATES } from "../../src/language/rules/aggregates.ts";
import { OPERATIONS } from "../../src/language/rules/scalar-functions.ts";
import type { Effect, Rule } from "../../src/language/rules/tree.ts";
import { childrenOf, effectsIn, nodesOf } from "../../src/language/rules/walk.ts";
import type { Trace } from "./walk/walk.ts";

// What the generator and the walks must reach. Each union of the language is listed in full, so a new kind does not
// compile until it is here, and coverage.test.ts then fails until it is generated.

/** True if it must be reached; otherwise the reason why not. */
type Kinds<Kind extends string> = Readonly<Record<Kind, true | string>>;

const NODES: Kinds<Rule["kind"]> = {
  literal: true,
  variable: true,
  env: true,
  field: true,
  all: true,
  about: "only the policy makes it, from grants",
  readable: true,
  list: true,
  context: true,
  filter: true,
  map: true,
  some: true,
  every: true,
  index: true,
  "item-at": true,
  sort: true,
  reverse: true,
  distinct: true,
  concatenate: true,
  range: true,
  ancestors: true,
  aggregate: true,
  equal: true,
  member: true,
  compare: true,
  and: true,
  or: true,
  not: true,
  if: true,
  apply: true,
  document: true,
  "json-get": true,
  "json-as": true,
};

const EFFECTS: Kinds<Effect["kind"]> = {
  assign: true,
  create: true,
  delete: true,
  take: true,
  call: true,
  for: true,
  if: true,
  let: true,
  do: true,
};

const TRIGGERS: Kinds<TriggerKind> = {
  create: true,
  update: true,
  delete: true,
  action: true,
  timer: true,
  "call end": true,
  receive: true,
  mail: true,
  schedule: true,
  account: true,
  "starting rows": true,
  "import as is": "it sets nothing off, and proofs leave it out",
};

const TAKERS: Kinds<TransitionTrigger["kind"]> = { roles: true, timer: true, auto: true, effect: true };

const DELIVERIES: Kinds<Delivery["kind"]> = { request: true, email: true, run: true };

const PROMISES: Kinds<SpecPromise["never"]["kind"]> = {
  create: true,
  read: true,
  update: true,
  delete: true,
  exist: true,
  action: true,
};

const FIELDS: Kinds<FieldKind> = {
  text: true,
  "long text": true,
  email: true,
  url: true,
  phone: true,
  integer: true,
  decimal: true,
  percent: true,
  money: true,
  currency: true,
  "money in": true,
  duration: true,
  boolean: true,
  date: true,
  "date-time": true,
  sequence: true,
  file: true,
  files: true,
  "one of": true,
  "any of": true,
  reference: true,
  many: true,
  "part of": true,
  parts: true,
  referrers: true,
};

const PLACES: Kinds<RulePlace> = {
  Formula: true,
  "Frozen when": true,
  Default: true,
  Required: true,
  "Choose from": true,
  "Show when": "it guards nothing",
  sequence: true,
  Within: true,
  When: true,
  After: true,
  validation: true,
  warning: true,
  message: true,
  effect: true,
  grant: true,
  promise: true,
  screen: "it grants nothing",
  document: true,
  call: true,
  receiver: true,
};

/** What the model notes as it runs a write. Those that do not refuse count only in writes that are stored. */
const EVENTS = [
  "a validation refuses",
  "a warning refuses",
  "a warning is confirmed",
  "a validation refuses through another record",
  "Required refuses",
  "a Required rule refuses",
  "a Required rule refuses through another record",
  "Choose from refuses",
  "Unique refuses",
  "a reference refuses through another record",
  "auto",
  "auto through another record",
  "auto in a later round",
  "auto in a third round",
  "auto that stays",
  "auto taken again",
  "On create",
  "On update",
  "On update of another record",
  "loop of several turns",
  "part removed",
  "default",
  "Asks",
  "sequence at creation",
  "sequence at an action",
  "a value freezes",
  "a value thaws",
  "timer after a duration",
  "timer at a date",
  "timer repeats",
  "Then",
  "Failing",
  "webhook repeated",
  "action by link",
];

const SHAPES = [
  "a filter within a filter",
  "a formula through several records",
  "nested parts",
  "a list reached through old",
];

function wanted(label: string, kinds: Kinds<string>): string[] {
  return Object.entries(kinds).flatMap(([kind, isWanted]) => (isWanted === true ? `${label} ${kind}` : []));
}

/** What `inSpecification` must come to give. */
export const IN_SPECIFICATIONS: readonly string[] = [
  ...wanted("node", NODES),
  ...wanted("field", FIELDS),
  ...wanted("rule in", PLACES),
  ...wanted("taken by", TAKERS),
  ...wanted("promise", PROMISES),
  ...wanted("written effect", EFFECTS),
  // No rule can name the operations that the verifier builds for text.
  ...Object.keys(OPERATIONS)
    .filter((name) => !/^(tidied|caseless)/.test(name))
    .map((name) => `operation ${name}`),
  ...Object.keys(AGGREGATES).map((name) => `aggregate ${name}`),
  ...SHAPES,
];

/** What `inWalk` must come to give within a few walks. */
export const IN_FEW_WALKS: readonly string[] = [
  ...wanted("trigger", TRIGGERS),
  ...wanted("effect", EFFECTS),
  ...wanted("queued a call:", DELIVERIES),
];

/** All that it can give. A long run's summary names the rarest. */
export const IN_WALKS: readonly string[] = [...IN_FEW_WALKS, ...EVENTS];

export function inSpecification(spec: Model): Set<string> {
  const entities = [...spec.entities.values()];
  const nodes = rulesOf(spec).flatMap(({ place, rule }) => (place === "promise" ? [] : nodesOf(rule)));
  const isFilter = ({ kind }: Rule): boolean => kind === "filter";
  const followsFormula = (node: Rule): boolean =>
    node.kind === "field" &&
    node.of.kind === "field" &&
    spec.entities.get(node.entity)?.fields.get(node.field)?.formula?.stored === false;
  const isOldList = (node: Rule): boolean =>
    node.type.kind === "list" &&
    childrenOf(node).some((child) => child.kind === "variable" && child.name === "old");
  const shapes = [
    nodes.some((node) => node.kind === "filter" && nodesOf(node.body).some(isFilter)),
    rulesOf(spec).some(({ place, rule }) => place === "Formula" && nodesOf(rule).some(followsFormula)),
    entities.some(({ parent }) => parent && spec.entities.get(parent.entity)?.parent),
    nodes.some(isOldList),
  ];
  return new Set([
    ...nodes.map(({ kind }) => `node ${kind}`),
    ...nodes.flatMap((node) => (node.kind === "apply" ? `operation ${node.operation}` : [])),
    ...nodes.flatMap((node) => (node.kind === "aggregate" ? `aggregate ${node.aggregate}` : [])),
    ...entities.flatMap(({ fields }) =>
      [...fields.values()].flatMap(({ type, system }) => (system ? [] : `field ${type.kind}`)),
    ),
    ...rulesOf(spec).map(({ place }) => `rule in ${place}`),
    ...entities.flatMap(actionRowsOf).map(({ row }) => `taken by ${row.by.kind}`),
    ...spec.promises.map(({ never }) => `promise ${never.kind}`),
    ...effectListsOf(spec).flatMap(({ effects }) =>
      effectsIn(effects).map(({ kind }) => `written effect ${kind}`),
    ),
    ...SHAPES.filter((_, index) => shapes[index]),
  ]);
}

export function inWalk({ opening, turns }: Trace): Set<string> {
  const reached = turns.flatMap(({ step, refusal, write }) =>
    refusal
      ? [...write.events].filter((event) => event.includes(" refuses"))
      : [`trigger ${step.kind}`, ...write.events],
  );
  if (opening.write.events.has("starting rows")) reached.push("trigger starting rows");
  return new Set(reached.filter((each) => IN_WALKS.includes(each)));
}
