import type { Effect } from "../../../src/language/rules/tree.ts";
import { type PlannedEntity, type PlannedField, settableFields } from "./plan.ts";
import type { Production } from "./productions.ts";
import { CODES } from "./productions.ts";
import { attempt, RuleWriter, Unfit } from "./rules.ts";

/** A rule for a default, a formula or an effect to put in the field. */
export function valueFor(
  writer: RuleWriter,
  field: Pick<PlannedField, "kind" | "target" | "choices">,
): string {
  const { dice } = writer;
  const choice = (): string => `"${writer.one(field.choices ?? [])}"`;
  switch (field.kind) {
    case "integer":
    case "decimal":
    case "percent":
    case "money":
    case "money in":
      return writer.value("number");
    case "boolean":
      return writer.condition();
    case "text":
    case "long text":
      return writer.value("text");
    case "email":
    case "url":
    case "phone":
      return writer.field([field.kind]).text;
    case "duration":
      return writer.value("duration");
    case "currency":
      return dice.chance(0.5) ? `"${dice.pick(CODES)}"` : writer.field(["currency"]).text;
    case "date":
      return writer.value("date");
    case "date-time":
      return writer.value("instant");
    case "one of":
      return dice.chance(0.5)
        ? choice()
        : `(if ${writer.deeper.condition()} then ${choice()} else ${choice()})`;
    case "any of":
      return `[${choice()}, ${choice()}]`;
    case "reference":
    case "part of":
      if (writer.place.me && field.target === writer.plan.user && dice.chance(0.6)) return "me";
      return writer.record(field.target).text;
    case "many":
      return writer.list(field.target).text;
    case "sequence":
    case "file":
    case "files":
    case "parts":
    case "referrers":
      throw new Unfit();
  }
}

function assignment(writer: RuleWriter): string {
  const { dice, place } = writer;
  const record = writer.record();
  const field = writer.one(settableFields(record.entity));
  const target = record.text === "this" ? field.name : `${record.text}.${field.name}`;
  if (record.text === "old") throw new Unfit();
  if (place.json && field.kind === "integer" && dice.chance(0.6)) return `${target} := ${place.json}.n`;
  if (field.kind === "integer" && dice.chance(0.4))
    return `${target} := ${target} ${dice.pick("++-".split(""))} 1`;
  if (field.kind === "boolean" && dice.chance(0.6)) return `${target} := ${dice.chance(0.6)}`;
  if (field.kind !== "boolean" && !field.cells.Required && dice.chance(0.08)) return `${target} := null`;
  return `${target} := ${valueFor(writer, field)}`;
}

function creation(writer: RuleWriter): string {
  const { dice, plan } = writer;
  const entity = writer.one(plan.entities.filter((each) => each !== plan.user));
  const given = [
    ...entity.fields.filter(({ kind }) => kind === "part of"),
    ...settableFields(entity).filter(({ cells }) => cells.Required === "yes" || dice.chance(0.25)),
  ];
  const text = `create ${entity.label} { ${given.map((field) => `${field.name}: ${valueFor(writer, field)}`).join(", ")} }`;
  if (dice.chance(0.7)) return text;
  const made = { text: plan.newVariable(), entity };
  return `${text} as ${made.text}; ${writer.with(made).retry(() => assignment(writer.with(made)))}`;
}

export function actionsOf({ actions }: PlannedEntity): string[] {
  return [...new Set(actions.map(({ Action }) => Action as string))];
}

function taking(writer: RuleWriter): string {
  const { text, entity } = writer.record();
  const row = writer.one(
    text === "old" ? [] : entity.actions.filter(({ By }) => !By || writer.dice.chance(0.2)),
  );
  const take = `take ${row.Action?.toLowerCase()} on ${text}`;
  const from = row.From?.split(", ").map((state) => `"${state}"`);
  return writer.dice.chance(0.7) ? `if ${text}.state in [${from?.join(", ")}] (${take})` : take;
}

function loop(writer: RuleWriter): string {
  const variable = writer.plan.newVariable();
  if (writer.dice.chance(0.08))
    return `for ${variable} in ${writer.field(["any of"]).text} (${effects(writer)})`;
  const { text, entity } = writer.list();
  return `for ${variable} in ${text} (${effects(writer.with({ text: variable, entity }))})`;
}

function call(writer: RuleWriter): string {
  const { entity, variables = [] } = writer.place;
  const inReach = [null, entity, ...variables.map((each) => each.entity)];
  return `call ${writer.one(writer.plan.calls.filter((each) => !each.keys.Receive && inReach.includes(each.entity))).name.toLowerCase()}`;
}

function deletion(writer: RuleWriter): string {
  const { text, entity } = writer.record();
  if (text === "old" || entity === writer.plan.user) throw new Unfit();
  const effect = `${writer.dice.pick(["delete", "erase"])} ${text}`;
  return writer.dice.chance(0.5) ? `if ${writer.fact()} (${effect})` : effect;
}

/** Required fields keep a stand-in. */
function forgetting(writer: RuleWriter): string {
  const { text, entity } = writer.record();
  if (text === "old") throw new Unfit();
  const field = writer.one(settableFields(entity));
  const standIn = field.cells.Required || writer.dice.chance(0.3) ? ` := ${valueFor(writer, field)}` : "";
  return `forget ${text === "this" ? "" : `${text}.`}${field.name}${standIn}`;
}

/** What is named is used only after other effects, which may have changed what it was read from. */
function naming(writer: RuleWriter): string {
  const name = writer.plan.newVariable();
  const between = writer.retry(() => assignment(writer));
  if (writer.dice.chance(0.35)) {
    const { text, entity } = writer.list();
    const item = { text: writer.plan.newVariable(), entity };
    const list = writer.dice.chance(0.5)
      ? name
      : `${name}[${writer.with({ text: "item", entity }).condition()}]`;
    return `let ${name} = ${text}; ${between}; for ${item.text} in ${list} (${effects(writer.with(item))})`;
  }
  if (writer.dice.chance(0.3)) {
    const { text, entity } = writer.record();
    if (text === "old") throw new Unfit();
    return `let ${name} = ${text}; ${between}; ${effects(writer.with({ text: name, entity }))}`;
  }
  const { text, entity } = writer.record();
  const field = writer.one(text === "old" ? [] : settableFields(entity));
  return `let ${name} = ${valueFor(writer, field)}; ${between}; ${text}.${field.name} := ${name}`;
}

function listItems(writer: RuleWriter, indent: string): string[] {
  const nested = (inner: RuleWriter): string[] => listItems(inner.deeper, `${indent}   `);
  return Array.from({ length: writer.dice.between(1, 2) }, () =>
    writer.retry(() => {
      if (writer.depth <= 0 || writer.dice.chance(0.4)) return `${indent}1. ${effects(writer.deeper)}`;
      if (writer.dice.chance(0.6))
        return [`${indent}1. if ${writer.fact()}`, ...nested(writer), `${indent}1. else`, ...nested(writer)];
      const { text, entity } = writer.list();
      const item = { text: writer.plan.newVariable(), entity };
      return [`${indent}1. for ${item.text} in ${text}`, ...nested(writer.with(item))];
    }),
  ).flat();
}

/** Declares a new procedure, and uses it. */
function doing(writer: RuleWriter): string {
  const { plan, place } = writer;
  const { text, entity } = writer.record();
  if (text === "old") throw new Unfit();
  const label = `work on ${plan.newVariable()}`;
  const inner = new RuleWriter(plan, { entity, me: place.me, old: true, clock: true }, writer.depth + 1);
  const items = listItems(inner, "");
  entity.procedures.push([`#### To ${label}`, "", ...items].join("\n"));
  return text === "this" && writer.dice.chance(0.7) ? `do ${label}` : `do ${label} on ${text}`;
}

const EFFECTS: Readonly<Record<Effect["kind"] | "forget", Production<string>>> = {
  assign: { weight: 10, levels: 0, make: assignment },
  create: { weight: 2, levels: 0, feature: "creating effects", make: creation },
  delete: { weight: 4, levels: 0, feature: "deleting effects", make: deletion },
  forget: { weight: 2, levels: 0, feature: "deleting effects", make: forgetting },
  take: { weight: 3, levels: 0, feature: "actions that effects take", make: taking },
  call: { weight: 3, levels: 0, feature: "calls", make: call },
  for: { weight: 4, feature: "loops", make: loop },
  if: { weight: 2, make: (writer) => `if ${writer.fact()} (${effects(writer)})` },
  let: { weight: 3, feature: "procedures", make: naming },
  do: { weight: 4, feature: "procedures", make: doing },
};

/** One to three, between semicolons. */
export function effects(writer: RuleWriter): string {
  const count = writer.dice.pick([1, 1, 1, 2, 2, 3]);
  return Array.from({ length: count }, () => writer.produce(Object.values(EFFECTS))).join("; ");
}

/** Blank if none fits. */
export function effectsAt(...at: [RuleWriter["plan"], RuleWriter["place"]]): string {
  return attempt(() => effects(new RuleWriter(...at)));
}
