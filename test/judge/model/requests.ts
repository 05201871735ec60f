import { actionRowsOf, effectListsOf } from "../../../src/language/model/inventory.ts";
import { entityOf } from "../../../src/language/model/lookup.ts";
import type { Action, Transition } from "../../../src/language/model/model.ts";
import { effectsIn } from "../../../src/language/rules/walk.ts";
import type { StepOf, Who } from "../steps.ts";
import { applies, mayRead, type Right, rightsOf, rightsOn, rolesOf } from "./access.ts";
import type { Data } from "./data.ts";
import { fillDefaults } from "./defaults.ts";
import { begin, chooseRow, takeRow } from "./effects.ts";
import { Input } from "./input.ts";
import { Refused, Undetermined } from "./outcome.ts";
import type { Write } from "./write.ts";

// How each of a person's writes begins: docs/language.md, "The order of a write".

/** Someone who is not signed in may be told to sign in instead. */
function denied(who: Who, code = "FORBIDDEN"): Refused {
  return who === null ? new Refused([], [code, "UNAUTHENTICATED"]) : new Refused([code]);
}

function requireReadable(write: Write, id: string): void {
  const { data, asker } = write;
  if (!data.rows.has(id) || data.parentOf(id) !== null) throw new Undetermined(`${id} is not there`);
  write.subject = id;
  if (!mayRead(data, asker, id)) throw denied(asker, "NOT_FOUND");
}

function requireCovered(write: Write, paths: readonly string[], rights: readonly Right[]): void {
  const isCovered = paths.every((path) => rights.some((right) => right.covers(path)));
  if (rights.length === 0 || !isCovered) throw denied(write.actor);
}

function requireValid(input: Input): void {
  if (input.failures.length > 0) throw new Refused(input.failures, "any");
}

export function createAccount(write: Write, step: StepOf<"account">): void {
  const input = new Input(write, true);
  write.subject = input.create(entityOf(write.data.spec, "user"), step.input);
  requireValid(input);
  fillDefaults(write, write.subject);
  begin(write, input.created);
}

export function create(write: Write, step: StepOf<"create">): void {
  const entity = write.data.spec.entities.get(step.entity);
  if (!entity || entity.parent) throw new Undetermined(`there is no entity ${step.entity}`);
  const input = new Input(write);
  write.subject = input.create(entity, step.input);
  save(write, write.subject, input, rightsOf(write.data, step.by, "create", entity));
}

export function update(write: Write, { by, id, input: json }: StepOf<"update">): void {
  requireReadable(write, id);
  const input = new Input(write);
  input.update(id, json);
  save(write, id, input, rightsOn(write.before, by, "update", id));
}

/** One of the rights must also hold of the record as the input and the defaults leave it. */
function save(write: Write, id: string, input: Input, rights: readonly Right[]): void {
  const fields = [...input.paths].filter((path) => !path.endsWith(".id"));
  requireCovered(write, fields, rights);
  requireValid(input);
  fillDefaults(write, id);
  write.drafted = write.data;
  requireCovered(
    write,
    [...input.paths],
    rights.filter((right) => applies(write.data, write.actor, right, id)),
  );
  begin(write, input.created);
}

export function remove(write: Write, { by, id }: StepOf<"delete">, actors: ReadonlySet<Who>): void {
  requireReadable(write, id);
  if (rightsOn(write.data, by, "delete", id).length === 0) throw denied(by);
  const effects = effectListsOf(write.data.spec).flatMap((list) => effectsIn(list.effects));
  if (id !== by && actors.has(id) && effects.some(({ kind }) => kind === "delete"))
    throw new Undetermined("an effect may have erased the history that names the user");
  if (id === by || actors.has(id)) throw new Refused([], "any");
  write.data = write.data.without(id);
  const { spec, rows } = write.data;
  const isReferred = [...rows.values()].some((row) =>
    [...row.entity.fields.values()].some((field) =>
      write.data.refersTo(row.id, field, (target) => !rows.has(target)),
    ),
  );
  // References are checked at the end, by when an `auto` may have taken them away.
  if (
    isReferred &&
    [...spec.entities.values()]
      .flatMap(actionRowsOf)
      .some(({ row }) => row.by.kind === "auto" && row.does.length > 0)
  )
    throw new Undetermined("an auto may read a record that is being deleted");
}

/** The rows that this person's roles may take. */
export function rowsFor(data: Data, who: Who, action: Action): Transition[] {
  const roles = rolesOf(data, who);
  return action.rows.filter(({ by }) => by.kind === "roles" && by.roles.some((role) => roles.includes(role)));
}

export function act(write: Write, step: StepOf<"action">): void {
  const { id } = step;
  const by = write.asker;
  if (step.link) write.events.add("action by link");
  requireReadable(write, id);
  const action = write.data.row(id).entity.workflow?.actions.get(step.action);
  if (!action) throw new Undetermined(`there is no action ${step.action}`);
  const rows = rowsFor(write.data, by, action);
  if (rows.length === 0) throw denied(by);
  const row = chooseRow(write, id, rows);
  if (Object.keys(step.input).some((name) => !row.asks.some(({ field }) => field === name)))
    throw new Undetermined("the action does not ask for that");
  const input = new Input(write);
  input.update(id, step.input);
  for (const { field, optional } of row.asks) {
    const given = field in step.input ? write.data.get(id, field) : null;
    write.events.add("Asks");
    if (
      !optional &&
      input.failures.length === 0 &&
      (given === null || (Array.isArray(given) && given.length === 0))
    )
      input.failures.push("REQUIRED");
  }
  requireValid(input);
  takeRow(write, id, action, row, write.before);
}
