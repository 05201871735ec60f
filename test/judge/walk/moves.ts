import { memoized } from "../../../src/common/values/cache.ts";
import { actionRowsOf } from "../../../src/language/model/inventory.ts";
import { fieldOf, rootOf } from "../../../src/language/model/lookup.ts";
import type { Entity, Model } from "../../../src/language/model/model.ts";
import type { Rule } from "../../../src/language/rules/tree.ts";
import { nodesOf } from "../../../src/language/rules/walk.ts";
import type { Dice } from "../dice.ts";
import { mayRead, peopleOf, type Right, rightsOf, rightsOn } from "../model/access.ts";
import type { Cell, Data } from "../model/data.ts";
import { askerOf, linkRolesOf } from "../model/private-links.ts";
import { cellsRead } from "../model/reads.ts";
import { rowsFor } from "../model/requests.ts";
import { dueTimers, timersOf } from "../model/timers.ts";
import type { State } from "../model/write.ts";
import type { Move, Who } from "../steps.ts";
import { Inputs, isWritable } from "./inputs.ts";

// Proposes steps. Most are ones that the grants allow.

interface Proposer {
  readonly weight: (state: State) => number;
  readonly propose: (state: State, dice: Dice) => Move | undefined;
}

const MOST_RECORDS = 4;
const MOST_USERS = 6;

function rootsOf({ spec }: Data): Entity[] {
  return [...spec.entities.values()].filter(({ parent, name }) => !parent && name !== "user");
}

/** Now and then someone who has no right to it. */
function someone(
  data: Data,
  dice: Dice,
  rights: (who: Who) => Right[],
): { by: Who; covers: Right["covers"] } | undefined {
  const people = dice.shuffled(peopleOf(data));
  if (dice.chance(0.04)) return { by: people[0] ?? null, covers: () => true };
  for (const by of people) {
    const right = dice.any(rights(by));
    if (right) return { by, covers: right.covers };
  }
  return undefined;
}

function anyRecord(data: Data, dice: Dice): string | undefined {
  const isOwnUserEdited = data.spec.grants.some(({ entity, can }) => entity === "user" && can === "update");
  const entity = dice.chance(isOwnUserEdited ? 0.3 : 0.06) ? "user" : dice.any(rootsOf(data))?.name;
  return dice.any(data.all(entity ?? "user"))?.id;
}

function creation({ data }: State, dice: Dice, entity: Entity): Move | undefined {
  const maker = someone(data, dice, (who) => rightsOf(data, who, "create", entity));
  const input = maker && new Inputs(data, dice, maker.by).record(entity, null, maker.covers);
  return maker && input && { kind: "create", by: maker.by, entity: entity.name, input };
}

function editor(data: Data, dice: Dice, id: string, path?: string): ReturnType<typeof someone> {
  return someone(data, dice, (who) =>
    mayRead(data, who, id)
      ? rightsOn(data, who, "update", id).filter(({ covers }) => !path || covers(path))
      : [],
  );
}

/** An address is how a user is found, and the first two keep their roles, so that the walk can go on. */
function isKept(data: Data, id: string, path: string): boolean {
  const place = data.all("user").findIndex((user) => user.id === id);
  return place >= 0 && (path === "email" || (place < 2 && ["roles", "active"].includes(path)));
}

function wideEdit(data: Data, dice: Dice): Move | undefined {
  const id = anyRecord(data, dice);
  const writer = id && editor(data, dice, id);
  if (!id || !writer) return undefined;
  const covers = (path: string): boolean => writer.covers(path) && !isKept(data, id, path);
  const input = new Inputs(data, dice, writer.by).record(data.row(id).entity, id, covers);
  return { kind: "update", by: writer.by, id, input };
}

function editOf(data: Data, dice: Dice, cell: Cell | undefined): Move | undefined {
  if (!cell) return undefined;
  const id = data.rootOf(cell.id);
  const path = rootOf(data.spec, data.row(cell.id).entity).prefix + cell.field.name;
  const writer = isKept(data, id, path) ? undefined : editor(data, dice, id, path);
  return (
    writer && { kind: "update", by: writer.by, id, input: new Inputs(data, dice, writer.by).oneChange(cell) }
  );
}

function anyCell(data: Data, dice: Dice): Cell | undefined {
  const root = anyRecord(data, dice);
  const row = root && dice.pick(data.withParts(root));
  const field = row && dice.any([...row.entity.fields.values()].filter(isWritable));
  return row && field ? { id: row.id, field } : undefined;
}

/** The rules that the engine must ask again when what they read changes. */
const watchedRules = memoized((entity: Entity): Rule[] => {
  const fields = [...entity.fields.values()];
  return [
    ...entity.validations.flatMap(({ rule, on }) => (on.length === 0 ? rule : [])),
    ...fields.flatMap(({ required }) => (typeof required === "boolean" ? [] : required)),
    ...fields.flatMap(({ formula }) => (formula?.stored || formula?.frozenWhen ? formula.rule : [])),
    ...actionRowsOf(entity).flatMap(({ row: { by, when } }) => [
      ...(by.kind === "timer" ? [by.after] : []),
      ...(when && (by.kind === "timer" || by.kind === "auto") ? [when] : []),
    ]),
  ];
});

/** An edit must leave the record within its grant. */
function updateLimits({ grants }: Model, { name }: Entity): Rule[] {
  return grants.flatMap(({ entity, can, where }) =>
    entity === name && can === "update" && where && nodesOf(where).every(({ kind }) => kind !== "readable")
      ? where
      : [],
  );
}

/** One that a watched rule reads, and if possible of another record than the rule's own. */
function watchedCell(data: Data, dice: Dice): Cell | undefined {
  const asked = [...data.rows.values()].flatMap(({ id, entity }) =>
    [...watchedRules(entity), ...updateLimits(data.spec, entity)].map((rule) => ({ id, rule })),
  );
  const cells = dice.some(asked, 3, 3).flatMap(({ id, rule }) =>
    cellsRead(rule, id, data).flatMap((cell) => {
      const { type } = cell.field;
      // A way back is changed from its other side.
      const other = type.kind === "referrers" && dice.any(data.all(type.entity));
      const target = other ? { id: other.id, field: fieldOf(data.row(other.id).entity, type.via) } : cell;
      const isFar = target.id !== id || type.kind === "parts";
      return isWritable(target.field) ? { target, weight: isFar ? 8 : 1 } : [];
    }),
  );
  return cells.length > 0 ? dice.weighted(cells, ({ weight }) => weight).target : anyCell(data, dice);
}

function edit({ data }: State, dice: Dice): Move | undefined {
  const roll = dice.below(10);
  return roll < 2 ? wideEdit(data, dice) : editOf(data, dice, (roll < 4 ? anyCell : watchedCell)(data, dice));
}

function removal({ data }: State, dice: Dice): Move | undefined {
  const id = anyRecord(data, dice);
  if (!id || id === data.all("user")[0]?.id) return undefined;
  const remover = someone(data, dice, (who) => rightsOn(data, who, "delete", id));
  return remover && { kind: "delete", by: remover.by, id };
}

function action({ data }: State, dice: Dice): Move | undefined {
  const isCareless = dice.chance(0.06);
  const offers = [...data.rows.values()].flatMap(({ entity, id }) =>
    [...(entity.workflow?.actions.values() ?? [])].flatMap((each) =>
      each.rows.some(
        ({ from, by }) =>
          by.kind === "roles" && (isCareless || from.includes(data.get(id, "state") as string)),
      )
        ? { entity, id, action: each }
        : [],
    ),
  );
  const offer = dice.any(offers);
  if (!offer) return undefined;
  const { entity, id, action: chosen } = offer;
  const link = dice.any(linkRolesOf(data, entity).filter(() => dice.chance(0.6)));
  const move = { kind: "action", id, action: chosen.name, ...(link && { link }) } as const;
  const asker = (who: Who): Who => askerOf({ ...move, by: who, input: {} });
  const rowOf = (who: Who) =>
    rowsFor(data, asker(who), chosen).find(
      ({ from, when }) =>
        from.includes(data.get(id, "state") as string) &&
        data.holds(when, { this: data.handle(id), me: who === null ? null : data.handle(who) }),
    );
  const people = dice.shuffled(peopleOf(data));
  const readers = people.filter((who) => mayRead(data, asker(who), id));
  const [by = null] = isCareless ? people : [...readers.filter(rowOf), ...readers];
  const inputs = new Inputs(data, dice, asker(by));
  const asked = (rowOf(by)?.asks ?? []).filter(({ optional }) => dice.chance(optional ? 0.5 : 0.95));
  const input = asked.flatMap(({ field: name, optional }) => {
    const field = entity.fields.get(name);
    return field ? [[name, inputs.value(field, optional)]] : [];
  });
  return { ...move, by, input: Object.fromEntries(input) };
}

export function account({ data }: State, dice: Dice, roles: readonly string[]): Move {
  const user = data.spec.entities.get("user") as Entity;
  const name = `U${data.now.slice(5, 16).replace(/\D/g, "")}`;
  const own = new Inputs(data, dice, data.all("user")[0]?.id ?? null).record(
    user,
    null,
    (path) => path !== "active",
  );
  return { kind: "account", input: { ...own, name, email: `${name}@example.com`, roles } };
}

export const PROPOSERS: Readonly<Record<Move["kind"], Proposer>> = {
  account: {
    weight: ({ data }) => (data.all("user").length < MOST_USERS ? 1 : 0),
    propose: (state, dice) =>
      account(
        state,
        dice,
        dice.some(
          state.data.spec.roles.map(({ label }) => label),
          0,
          2,
        ),
      ),
  },
  create: {
    weight: ({ data }) =>
      rootsOf(data).reduce((sum, { name }) => sum + ([40, 15, 4, 1][data.all(name).length] ?? 0), 0),
    propose(state, dice) {
      const room = ({ name }: Entity): number => Math.max(0, MOST_RECORDS - state.data.all(name).length) ** 2;
      return creation(state, dice, dice.weighted(rootsOf(state.data), room));
    },
  },
  update: { weight: ({ data }) => (data.rows.size > data.all("user").length ? 55 : 5), propose: edit },
  delete: { weight: () => 5, propose: removal },
  action: { weight: () => 30, propose: action },
  timer: {
    weight: ({ data, timers }) => (dueTimers(data, timers).length > 0 ? 30 : 0),
    propose({ data, timers }, dice) {
      const due = dueTimers(data, timers);
      const { id } = dice.pick(due);
      const first = due.find((timer) => timer.id === id);
      return first && { kind: "timer", id, action: first.action.name, row: first.index };
    },
  },
  "call end": {
    weight: ({ calls }) => (calls.length > 0 ? 10 : 0),
    propose({ calls, data }, dice) {
      const { name, id } = dice.pick(calls);
      const succeeded = dice.chance(0.7);
      const call = data.spec.calls.get(name);
      if ((succeeded ? call?.afterSuccess : call?.afterFailure)?.length === 0) return undefined;
      return {
        kind: "call end",
        call: name,
        id,
        succeeded,
        response: succeeded ? new Inputs(data, dice, null).message() : null,
      };
    },
  },
  receive: {
    weight: ({ data }) => (data.spec.receivers.length > 0 ? 8 : 0),
    propose: ({ data }, dice) => ({
      kind: "receive",
      receiver: dice.pick(data.spec.receivers).name,
      request: new Inputs(data, dice, null).message(),
    }),
  },
  mail: {
    weight: ({ data }) => (data.spec.mailReceivers.length > 0 ? 10 : 0),
    propose({ data }, dice) {
      const { name, entity } = dice.pick(data.spec.mailReceivers);
      const answered = entity && dice.chance(0.85) ? dice.any(data.all(entity)) : null;
      const from = dice.pick(["cleo@example.org", "cleo@example.org", null]);
      const [subject, text] = [dice.pick(["", "a", "Re: b"]), dice.pick(["", "a", "b"])];
      const message = { from, subject, text, automatic: from === null || dice.chance(0.2) };
      return { kind: "mail", receiver: name, thread: answered?.id ?? null, message };
    },
  },
  schedule: {
    weight: ({ data }) => (data.spec.schedules.length > 0 ? 10 : 0),
    propose: ({ data }, dice) => ({
      kind: "schedule",
      schedule: dice.pick(data.spec.schedules).name,
      late: dice.pick([0, 0, 600, 5000]),
    }),
  },
  wait: {
    weight: ({ data, timers }) => (timersOf(data, timers).some(({ moment }) => moment > data.now) ? 12 : 4),
    propose({ data, timers }, dice) {
      const next = dice.any(timersOf(data, timers).filter(({ moment }) => moment > data.now));
      const untilNext = next ? Math.ceil((Date.parse(next.moment) - Date.parse(data.now)) / 60_000) : 0;
      return {
        kind: "wait",
        minutes:
          untilNext > 0 && untilNext < 100_000 && dice.chance(0.6)
            ? untilNext
            : 60 * dice.pick([3, 24, 24, 72]),
      };
    },
  },
};
