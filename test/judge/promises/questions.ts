import { text } from "node:stream/consumers";
import type { JsonObject } from "../../../src/common/protocol/json.ts";
import type { Actor } from "../../../src/runtime/engine/index.ts";
import { exportList } from "../../../src/services/transfer/export/run.ts";
import type { Dice } from "../dice.ts";
import type { Driver, Reply } from "../driver.ts";
import { TEXTS } from "../generate/productions.ts";
import { handleOf, mayRead, rightsOf, rightsOn } from "../model/access.ts";
import { perform } from "../model/app.ts";
import type { Cell, Data } from "../model/data.ts";
import { Undetermined } from "../model/outcome.ts";
import { View } from "../model/view.ts";
import type { State } from "../model/write.ts";
import { entityOfId, type Move, type Who } from "../steps.ts";
import { Inputs } from "../walk/inputs.ts";

// All that one person can ask of an app without changing it.

export const CHANNELS = [
  "record",
  "list",
  "totals",
  "export",
  "history",
  "choices",
  "preview",
  "error",
] as const;

export interface Question {
  readonly channel: (typeof CHANNELS)[number];
  readonly about: string;
  readonly ask: (driver: Driver, actor: Actor) => Promise<unknown>;
}

/** Leaves out those whose answer the specification's own rules decide by what differs, since these see all data. */
export function questionsFor(
  states: readonly [State, State],
  who: Who,
  cells: readonly Cell[],
  dice: Dice,
): Question[] {
  const { data } = states[0];
  const roots = [...data.rows.keys()].filter((id) => data.parentOf(id) === null);
  const fields = new Map(cells.map((cell) => [cell.field, cell]));
  return [
    ...roots.flatMap((id) => aboutRecord(states, who, id)),
    ...[...data.spec.entities.keys()].flatMap(aboutEntity),
    ...[...fields.values()].flatMap((cell) => aboutField(data, cell)),
    ...dice.some(attempts(states, who, dice), 12, 12),
  ];
}

export async function answers(driver: Driver, who: Who, questions: readonly Question[]): Promise<Reply[]> {
  const actor = await driver.actor(who);
  const replies: Reply[] = [];
  for (const { ask } of questions) replies.push(await driver.ask(() => ask(driver, actor)));
  return replies;
}

function aboutRecord(states: readonly State[], who: Who, id: string): Question[] {
  const { data } = states[0] as State;
  const entity = entityOfId(id);
  const allowed = (at: Data, rule: Parameters<Data["holds"]>[0], target: string): string =>
    String(at.all(target).map((item) => at.holds(rule, { this: at.handle(id), me: handleOf(who), item })));
  const pickers = [...data.row(id).entity.fields.values()].filter(
    ({ type, chooseFrom, formula, system }) =>
      (type.kind === "reference" || type.kind === "many") &&
      !formula &&
      !system &&
      mayRead(data, who, id) &&
      new Set(states.map((state) => allowed(state.data, chooseFrom, type.entity))).size === 1,
  );
  return [
    {
      channel: "record",
      about: id,
      ask: async (driver, actor) =>
        (await driver.engine.get(actor, entity, driver.id(id), { view: true })).json,
    },
    {
      channel: "history",
      about: id,
      ask: async (driver, actor) =>
        (await driver.engine.history(actor, entity, driver.id(id), { limit: 500 })).items,
    },
    ...pickers.map(
      ({ name }): Question => ({
        channel: "choices",
        about: `${name} of ${id}`,
        ask: (driver, actor) => driver.engine.choices(actor, entity, { field: name, id: driver.id(id) }),
      }),
    ),
  ];
}

function list(entity: string, options: { where?: string; sort?: string; search?: string }): Question {
  const about = `${entity} ${JSON.stringify(options)}`;
  return {
    channel: "list",
    about,
    ask: (driver, actor) => driver.engine.list(actor, entity, { ...options, count: true, limit: 500 }),
  };
}

function aboutEntity(entity: string): Question[] {
  const exported = async (driver: Driver, actor: Actor): Promise<string[]> =>
    (await text((await exportList(driver.engine, actor, { entity, format: "csv" })).content)).split("\n");
  return [
    list(entity, {}),
    list(entity, { search: TEXTS[0] }),
    { channel: "export", about: entity, ask: exported },
  ];
}

/** By its own entity, and through each reference to that. */
function aboutField(data: Data, { id, field }: Cell): Question[] {
  const own = entityOfId(id);
  const value = data.get(id, field.name);
  const literal =
    field.ruleType.kind === "text"
      ? JSON.stringify(value)
      : ["number", "boolean"].includes(field.ruleType.kind)
        ? String(value)
        : "null";
  const paths = [...data.spec.entities.values()].flatMap((entity) => [
    ...(entity.name === own ? [{ entity: own, path: field.name, isList: false }] : []),
    ...[...entity.fields.values()].flatMap(({ name, type, ruleType }) =>
      "entity" in type && type.entity === own
        ? { entity: entity.name, path: name, isList: ruleType.kind === "list", isHop: true }
        : [],
    ),
  ]);
  return paths.flatMap((each): Question[] => {
    const { entity, path, isList } = each;
    if (isList) return [list(entity, { where: `some x in ${path} satisfies x.${field.name} = ${literal}` })];
    const full = "isHop" in each ? `${path}.${field.name}` : path;
    const pivot = field.ruleType.kind === "number" ? `bands:${full}:0:2,version` : `version,${full}`;
    const totals = [{ by: full }, { by: pivot }, { measure: `max:${full}` }].map(
      (options): Question => ({
        channel: "totals",
        about: `${entity} ${JSON.stringify(options)}`,
        ask: (driver, actor) => driver.engine.totals(actor, entity, options),
      }),
    );
    return [list(entity, { where: `${full} = ${literal}` }), list(entity, { sort: full }), ...totals];
  });
}

/** Previews, and writes that are refused, where the model finds that the write itself goes the same way in both. */
function attempts(states: readonly [State, State], who: Who, dice: Dice): Question[] {
  const { data } = states[0];
  const inputs = new Inputs(data, dice, who);
  const moves: Move[] = [];
  for (const entity of data.spec.entities.values()) {
    for (const { covers } of entity.parent ? [] : rightsOf(data, who, "create", entity))
      for (let tries = 0; tries < 2; tries++)
        moves.push({
          kind: "create",
          by: who,
          entity: entity.name,
          input: inputs.record(entity, null, covers),
        });
    for (const { id } of data
      .all(entity.name)
      .filter((each) => !entity.parent && mayRead(data, who, each.id))) {
      for (const { covers } of rightsOn(data, who, "update", id))
        moves.push({ kind: "update", by: who, id, input: inputs.record(entity, id, covers) });
      for (const action of entity.workflow?.actions.keys() ?? [])
        moves.push({ kind: "action", by: who, id, action, input: {} });
    }
  }
  return dice.some(moves, 30, 30).flatMap((move): Question[] => {
    const step = { ...move, number: 1000 };
    const outcomes = states.map((state) => perform(state, step, 0));
    const [one, other] = outcomes.map((outcome) => {
      if (outcome instanceof Undetermined || outcome.refusal?.may === "any") return null;
      const { refusal, write } = outcome;
      const grants = [write.before, write.drafted ?? write.before, write.data];
      const shown = grants.map((at) =>
        [...write.data.rows.keys()].map((id) => new View(write.data, who, at).record(id, false)),
      );
      const own =
        write.subject !== null && step.kind === "create"
          ? new View(write.data, "operator").record(write.subject, true)
          : null;
      return JSON.stringify([String(refusal), [...write.events], write.failed, shown, own]);
    });
    const [outcome] = outcomes;
    if (!one || one !== other || !outcome || outcome instanceof Undetermined) return [];
    const about = JSON.stringify(move);
    if (step.kind === "create" || step.kind === "update") {
      const entity = step.kind === "create" ? step.entity : entityOfId(step.id);
      const input: JsonObject = step.kind === "create" ? step.input : { ...step.input, id: step.id };
      return [
        {
          channel: "preview",
          about,
          ask: (driver, actor) => driver.engine.preview(actor, entity, driver.translated(input)),
        },
      ];
    }
    if (step.kind !== "action" || !outcome.refusal) return [];
    return [
      {
        channel: "error",
        about,
        ask: (driver, actor) =>
          driver.engine.act(actor, entityOfId(step.id), driver.id(step.id), step.action, {}),
      },
    ];
  });
}
