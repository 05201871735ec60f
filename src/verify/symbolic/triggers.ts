import { fieldOf } from "../../language/model/lookup.ts";
import type { Action, Entity, Field, Model, Transition } from "../../language/model/model.ts";
import type { Trigger } from "../../language/model/triggers.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { DATE_TIME, TEXT } from "../../language/rules/types.ts";
import { isWritable } from "../../runtime/policy/permits.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { type Cause, causeFor, decidedBy, quietOn } from "./causes.ts";
import { known, NONE, type Sym, type SymbolicContext } from "./context.ts";
import { fillDefaults, makeTransition, runEffects } from "./effects.ts";
import { queuedColumn } from "./heap.ts";
import {
  applyField,
  applyParts,
  familyOf,
  isReadableInput,
  namedPaths,
  Request,
  runOnCreate,
  writableFields,
} from "./input.ts";
import { fieldItems, someItem } from "./lists.ts";
import { viewOfMessage } from "./mail.ts";
import { controlByCall } from "./occasions.ts";
import { canBeActor, hasAnyRole, mayRead, permitHolds, permitsFor } from "./policy.ts";
import { holdsLink, isWithinLink } from "./private-links.ts";
import { recordActionTaken, rowHolds, rulesChoosing } from "./transition-rows.ts";
import { fieldSym, holds, jsonAs, symOf } from "./translate.ts";
import { binding, type View } from "./view.ts";
import type { Write } from "./write.ts";

/** The triggers that a counterexample can use as its steps. The others only set up its beginning. */
export type StepTrigger = Exclude<Trigger, { readonly kind: "account" | "starting rows" | "import as is" }>;

/** Whether it can be a step, and some grant could allow it. */
export function isPossibleStep(model: Model, trigger: Trigger): trigger is StepTrigger {
  switch (trigger.kind) {
    case "create":
    case "update":
    case "delete":
      return permitsFor(model, trigger.entity, trigger.kind).length > 0;
    case "action":
    case "timer":
    case "call end":
    case "receive":
    case "mail":
    case "schedule":
      return true;
    case "account":
    case "starting rows":
    case "import as is":
      return false;
  }
}

const BY_PERSON: Readonly<Record<Trigger["kind"], boolean>> = {
  create: true,
  update: true,
  delete: true,
  action: true,
  timer: false,
  "call end": false,
  receive: false,
  mail: false,
  schedule: false,
  account: false,
  "starting rows": false,
  "import as is": false,
};

export function isByPerson(trigger: Trigger): trigger is StepTrigger {
  return BY_PERSON[trigger.kind];
}

/** Whatever could come with the trigger. It is about the record `id`, or about any. */
export function requestFor(context: SymbolicContext, trigger: StepTrigger, id?: Term): Request {
  switch (trigger.kind) {
    case "create":
    case "update": {
      const paths = permitsFor(context.model, trigger.entity, trigger.kind).flatMap(({ fields }) => [
        ...fields,
      ]);
      return new Request(context, paths, id);
    }
    case "action":
    case "timer":
      return new Request(
        context,
        trigger.row.asks.map(({ field }) => field),
        id,
      );
    case "delete":
    case "call end":
    case "receive":
    case "mail":
    case "schedule":
      return new Request(context, [], id);
  }
}

/** The JSON that a call's reply or a webhook brings. */
function jsonOf({ context }: Write, { key }: Pick<Request, "key">): Sym {
  return { ...context.unknown(`${key} json`, { kind: "json" }), path: [key] };
}

/** A webhook's headers are any JSON too, apart from its body. */
export function headersKey({ key }: Request): string {
  return `${key} headers`;
}

/** The due time of a schedule's run. A proof takes it to be any time that has come, since a run may be late. */
export function dueTimeOf(context: SymbolicContext, { key }: Request): Term {
  return context.unknown(`${key} scheduled`, DATE_TIME).value;
}

/** The write up to and including its own effects, in the engine's order. */
export function begin(write: Write, trigger: StepTrigger, request: Request): void {
  const { context, origin } = write;
  const { terms } = context;
  const { id } = request;
  const cause = causeFor(BY_PERSON[trigger.kind] ? origin.actor : NONE);
  write.require(TRUE, BY_PERSON[trigger.kind] ? canBeActor(origin) : origin.actor.none);
  if (trigger.kind !== "action") write.require(TRUE, terms.not(holdsLink(origin)));
  switch (trigger.kind) {
    case "create":
    case "update":
      edit(write, trigger.entity, trigger.kind, request, cause);
      break;
    case "delete": {
      const granted = permitsFor(context.model, trigger.entity, "delete").map((permit) =>
        permitHolds(origin, permit, id),
      );
      write.require(TRUE, terms.and(isReadable(origin, trigger.entity, id), terms.or(...granted)));
      write.remove(trigger.entity, (each) => terms.equal(each, id));
      break;
    }
    case "action":
    case "timer": {
      const { entity, action, row } = trigger;
      const view = write.about(entity, id, cause.me);
      write.require(TRUE, isOffered(view, entity, action, row));
      recordActionTaken(write, entity, action, id, cause);
      const after = row.by.kind === "timer" ? [row.by.after] : [];
      const chosen = decidedBy(
        cause,
        view,
        ...after,
        ...rulesChoosing(entity, action, row, trigger.kind === "action"),
      );
      for (const ask of row.asks) {
        const field = fieldOf(entity, ask.field);
        applyField(write, request, entity, field, ask.optional ? request.names(entity, ask.field) : TRUE);
        write.require(TRUE, isReadableInput(write.view(), entity, id, field));
        if (!ask.optional) write.require(TRUE, isFilled(write.view(), entity, id, field));
        write.noteUpdate(entity, id, []);
      }
      write.draft = { ...write.progress, view: write.view() };
      makeTransition(write, entity, id, action, row, chosen);
      break;
    }
    case "call end": {
      const { entity, call, effects } = trigger;
      let view = write.view(NONE);
      if (entity) {
        const exists = origin.heap.exists(entity.name, id);
        // The record may have been deleted since. A search leaves that out.
        write.require(
          call.on.length === 0 ? exists : FALSE,
          origin.heap.holds(queuedColumn(entity.name, call.name), id),
        );
        if (context.slots) write.require(TRUE, exists);
        view = binding(write.about(entity, id, NONE), "this", { none: terms.not(exists), value: id });
      }
      runEffects(write, effects, binding(view, "response", jsonOf(write, request)), {
        ...cause,
        controls: [controlByCall(view, call, id)],
      });
      break;
    }
    case "receive": {
      const { when, effects, oncePer } = trigger.receiver;
      const withBody = binding(write.view(NONE), "request", jsonOf(write, request));
      const view = binding(withBody, "headers", jsonOf(write, { key: headersKey(request) }));
      write.require(TRUE, holds(view, when));
      if (oncePer) write.require(TRUE, isNewDelivery(view, oncePer));
      runEffects(write, effects, view, decidedBy(cause, view, ...[when ?? [], oncePer ?? []].flat()));
      break;
    }
    case "mail": {
      const { when, effects } = trigger.receiver;
      const view = viewOfMessage(write, trigger.receiver, jsonOf(write, request));
      write.require(TRUE, holds(view, when));
      runEffects(write, effects, view, decidedBy(cause, view, ...(when ? [when] : [])));
      break;
    }
    case "schedule": {
      const due = dueTimeOf(context, request);
      // A search ties it to the clock itself.
      if (!context.slots) write.require(TRUE, terms.compare("<=", due, origin.clock.now));
      runEffects(write, trigger.schedule.does, binding(write.view(NONE), "scheduled", known(due)), cause);
      break;
    }
    default:
      trigger satisfies never;
  }
}

/** A delivery with no Once per is refused. One that a search makes up has a value of its own, so that it is no repeat. */
function isNewDelivery(view: View, oncePer: Rule): Term {
  const { context } = view;
  const key = symOf(view, oncePer);
  if (!context.slots || oncePer.type.kind !== "json") return context.terms.not(key.none);
  return context.same(jsonAs(view, key, TEXT), known(context.newText()));
}

function isReadable(view: View, entity: Entity, id: Term): Term {
  return view.context.terms.and(view.heap.exists(entity.name, id), mayRead(view, entity, id));
}

/** Whether the row holds, for the actor if it is theirs to take. `view` is about the record. */
export function isOpen(view: View, entity: Entity, row: Transition): Term {
  return view.context.terms.and(
    row.by.kind === "roles" ? hasAnyRole(view, row.by.roles) : TRUE,
    rowHolds(view, entity, row),
  );
}

/** Whether it is the row that is taken. */
export function isOffered(view: View, entity: Entity, action: Action, row: Transition): Term {
  const { terms } = view.context;
  const id = (view.variables.get("this") as Sym).value;
  if (row.by.kind !== "roles") return terms.and(view.heap.exists(entity.name, id), isOpen(view, entity, row));
  const earlier = action.rows.slice(0, action.rows.indexOf(row)).filter(({ by }) => by.kind === "roles");
  return terms.and(
    isReadable(view, entity, id),
    isWithinLink(view, entity, id),
    isOpen(view, entity, row),
    ...earlier.map((each) => terms.not(isOpen(view, entity, each))),
  );
}

function isFilled(view: View, entity: Entity, id: Term, field: Field): Term {
  if (field.ruleType.kind === "list")
    return someItem(view, fieldItems(view, known(id), entity.name, field), () => TRUE);
  return view.context.terms.not(fieldSym(view, known(id), entity.name, field).none);
}

/** A create or an update. For an account, which the operator makes, no grant is asked. */
export function edit(
  write: Write,
  entity: Entity,
  kind: "create" | "update" | "account",
  request: Request,
  outer: Cause,
): void {
  const { context, origin } = write;
  const { terms, model } = context;
  const { id } = request;
  const isNew = kind !== "update";
  const cause = isNew ? quietOn(outer, entity, id) : outer;
  if (isNew) write.makeOne(TRUE, entity, id, cause.me);
  else write.require(TRUE, isReadable(origin, entity, id));
  for (const field of writableFields(entity)) {
    const named = request.names(entity, field.name);
    applyField(write, request, entity, field, named);
    if (kind !== "account" && named !== FALSE)
      write.require(named, isReadableInput(write.view(), entity, id, field));
  }
  applyParts(write, request, entity, cause, kind !== "account");
  if (isNew) write.updates.length = 0;
  else write.noteUpdate(entity, id, []);
  const isAdded = (holder: Entity, record: Term): Term => {
    if (!holder.parent) return isNew ? TRUE : FALSE;
    return terms.and(request.names(holder, "id"), terms.not(origin.heap.exists(holder.name, record)));
  };
  fillDefaults(write, entity, id, cause, {
    listed: origin.heap,
    withParts: true,
    isDue: (holder, field, record) =>
      terms.and(
        isAdded(holder, record),
        isWritable(field) ? terms.not(request.gives(holder, field, record)) : TRUE,
      ),
  });
  write.draft = { ...write.progress, view: write.view() };
  if (kind !== "account") requireGranted(write, entity, kind, request);
  const made = familyOf(model, entity).filter((each) =>
    each.parent ? request.names(each, "id") !== FALSE : isNew,
  );
  runOnCreate(write, made, cause, { entity, id });
}

function requireGranted(write: Write, entity: Entity, can: "create" | "update", request: Request): void {
  const { terms, model } = write.context;
  const permits = permitsFor(model, entity, can).map((permit) => ({
    fields: permit.fields,
    holds: terms.and(
      can === "update" ? permitHolds(write.origin, permit, request.id) : TRUE,
      permitHolds(write.view(), permit, request.id),
    ),
  }));
  write.require(TRUE, terms.or(...permits.map((permit) => permit.holds)));
  for (const [path, named] of namedPaths(model, request, entity))
    write.require(
      named,
      terms.or(...permits.filter(({ fields }) => fields.has(path)).map((permit) => permit.holds)),
    );
}
