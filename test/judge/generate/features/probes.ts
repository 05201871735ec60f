import { addField, type Cells, type Plan, type PlannedEntity, rootOf } from "../plan.ts";
import { quantified } from "../productions.ts";
import type { Place, RuleWriter } from "../rules.ts";
import { type Feature, factAt, repeat, written } from "./feature.ts";
import { promise } from "./promises.ts";

// Random rules seldom decide anything, so a fault in keeping track of them seldom shows. These fields make it show.

/** The value of a field that nobody may read, and that no rule but a message uses. */
export const CANARY = "TOP-SECRET";

const COUNTER = { Type: "integer", Default: "0" };

/** A number that depends on other records. A condition gives three numbers, since null is not false. */
function distantNumber(writer: RuleWriter): string {
  const roll = writer.dice.below(10);
  if (roll < 4) {
    const { text, field } = writer.field(["many", "parts", "referrers"]);
    const index = writer.one(["", "", "[1]", "[-1]"]);
    const number = writer.fieldOf({ text: text + index, entity: field.target as PlannedEntity }, [
      "integer",
    ]).text;
    return index ? number : `sum(${number})`;
  }
  const condition = roll < 6 ? writer.condition() : roll < 7 ? quantified(writer.deeper, true) : null;
  const text = condition
    ? `(if ${condition} then 1 else (if not(${condition}) then 2 else 3))`
    : writer.value("number");
  return /[a-z\]]\.[a-z]|count\(/.test(text) ? text : writer.one([]);
}

/** A field that an `auto` keeps equal to a rule. It goes stale as soon as one change to what the rule reads is missed. */
export function addCopy(entity: PlannedEntity, rule: string): void {
  const { name } = addField(entity, "copy", { kind: "integer" }, { Type: "integer" });
  entity.actions.push({
    Action: `Keep${entity.actions.length}`,
    From: entity.states.join(", "),
    By: "auto",
    When: `(${name} != ${rule})`,
    Does: `${name} := ${rule}`,
  });
}

function addAnyCopy(plan: Plan, entity: PlannedEntity): void {
  const rule = written(plan, { entity }, (writer) => writer.retry(() => distantNumber(writer)));
  if (rule) addCopy(entity, rule);
}

/** A list of effects that one more can join. */
interface Site {
  readonly place: Place;
  readonly add: (effect: string) => void;
}

/** One list for each way in which effects come to run. */
function sitesOf(plan: Plan): Site[][] {
  const inCell = (entity: PlannedEntity | null, cells: Cells, column: string): Site => ({
    place: { entity },
    add(effect) {
      cells[column] = [cells[column], effect].filter(Boolean).join("; ");
    },
  });
  const inHook = (entity: PlannedEntity, key: string): Site => ({
    place: { entity },
    add(effect) {
      const index = entity.flowKeys.findIndex((line) => line.startsWith(key));
      if (index < 0) entity.flowKeys.push(`${key}: ${effect}`);
      else entity.flowKeys[index] += `; ${effect}`;
    },
  });
  const rows = (isBy: (by?: string) => boolean): Site[] =>
    plan.flowing.flatMap((entity) =>
      entity.actions.flatMap((row) => (isBy(row.By) ? inCell(entity, row, "Does") : [])),
    );
  const sites = [
    ...["timer", "auto", ""].map((taker) => rows((by) => by === taker)),
    rows((by) => !["timer", "auto", ""].includes(by ?? "")),
    ...["On create", "On update"].map((key) => plan.roots.map((entity) => inHook(entity, key))),
    plan.calls.flatMap(({ entity, keys }) => inCell(entity, keys, keys.Email ? "Failing" : "Then")),
  ];
  return sites.filter((each) => each.length > 0);
}

/** A field that a single effect sets. A promise about it is proved, wrongly, if the verifier overlooks that effect. */
function addMark(plan: Plan): void {
  const { dice } = plan;
  const { place, add } = dice.pick(dice.pick(sitesOf(plan)));
  const effect = written(plan, place, (writer) => {
    const isLoop = !place.entity || dice.chance(0.35);
    const { text, entity } = isLoop ? writer.list() : writer.record();
    const record = isLoop ? plan.newVariable() : text;
    const { name } = addField(
      entity === plan.user ? writer.one([]) : entity,
      "mark",
      { kind: "integer" },
      COUNTER,
    );
    const state = rootOf(entity) === entity && dice.chance(0.3) ? dice.any(entity.states) : undefined;
    promise(plan, entity, [`update ${name}`], state ? `(state = "${state}")` : "true");
    promise(plan, entity, ["exist"], `(${name} > 0)`);
    const assignment = `${record}.${name} := 1`;
    return isLoop ? `for ${record} in ${text} (${assignment})` : assignment;
  });
  const condition = dice.chance(0.2) ? factAt(plan, place) : "";
  if (effect) add(condition ? `if ${condition} (${effect})` : effect);
}

/** A document that one effect keeps. Its file's name shows a number, since the judge reads no PDF. */
function addDocument(plan: Plan): void {
  const { dice } = plan;
  const sites = sitesOf(plan).flatMap((each) =>
    each.filter(({ place }) => plan.roots.includes(place.entity as PlannedEntity)),
  );
  if (sites.length === 0) return;
  const { place, add } = dice.pick(sites);
  const entity = place.entity as PlannedEntity;
  const number = (): string => written(plan, { entity }, (writer) => writer.value("number")) || "1";
  const list = entity.fields.find(({ kind }) => kind === "parts" || kind === "referrers");
  const body = ["{", number(), "}", list ? `\n>\n> {table of ${list.name}: n}` : ""].join("");
  plan.documents.push({
    row: { Screen: "Sheet", View: "document", Of: entity.label },
    template: `### Sheet\n\n- File name: N{string(${number()})}N\n\n> ${body}`,
  });
  const { name } = addField(entity, "sheet", { kind: "file" }, { Type: "file" });
  promise(plan, entity, [`update ${name}`], `(${name} != null)`);
  promise(plan, entity, ["exist"], `(${name} != null)`);
  add(`${name} := document(sheet)`);
}

/** Takes a new field out of the grants to read, but for those of one role. */
export function hideField({ grants }: Plan, { label }: PlannedEntity, name: string, butFor?: string): void {
  for (const grant of grants) {
    const { Role, Entity, Can, Fields } = grant;
    if (Entity !== label || Can !== "read" || Role === butFor) continue;
    if (!Fields || Fields.startsWith("all except"))
      grant.Fields = Fields ? `${Fields}, ${name}` : `all except ${name}`;
  }
}

function addCanary(plan: Plan, entity: PlannedEntity): void {
  const { name } = addField(
    entity,
    "secret",
    { kind: "long text" },
    { Type: "long text", Default: `"${CANARY}"` },
  );
  hideField(plan, entity, name);
  const codes = [
    ...plan.validations.flatMap(({ Entity, Error: code }) => (Entity === entity.label ? code : [])),
    ...entity.actions.map(({ Else }) => Else),
  ];
  for (const error of plan.errors) if (codes.includes(error.Code)) error.Message += ` See {${name}}.`;
}

/** They come after the grants, so that no grant to write names their fields. */
export const PROBE_FEATURES: readonly Feature[] = [
  {
    name: "copies that an auto keeps",
    share: 0.55,
    add(plan) {
      if (plan.flowing.length > 0) repeat(plan, 2, 4, () => addAnyCopy(plan, plan.dice.pick(plan.flowing)));
    },
  },
  { name: "canaries", share: 0.2, add: (plan) => addCanary(plan, plan.dice.pick(plan.roots)) },
  { name: "fields that one effect sets", share: 0.5, add: (plan) => repeat(plan, 1, 3, () => addMark(plan)) },
  { name: "documents", share: 0.2, add: addDocument },
];
