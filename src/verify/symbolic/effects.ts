import { rulesOfSequence } from "../../language/model/inventory.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Action, Call, Entity, Field, Model, Transition } from "../../language/model/model.ts";
import { writesOf } from "../../language/model/writes.ts";
import { fieldRule, thisRecord } from "../../language/rules/build.ts";
import type { Effect, Rule } from "../../language/rules/tree.ts";
import { INTEGER } from "../../language/rules/types.ts";
import { freeVariables, rulesOfEffect } from "../../language/rules/walk.ts";
import { fillingOrder } from "../../runtime/engine/index.ts";
import { noteWritten } from "../smt/binders.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { increment, valuesFor } from "./assigned-values.ts";
import { type Cause, decidedBy, decidedByNames, noteFlow, quietOn, under } from "./causes.ts";
import { known, type Sym } from "./context.ts";
import { withPartEntities } from "./deleted-records.ts";
import type { Heap } from "./heap.ts";
import { itemsOf } from "./lists.ts";
import { anyTruth, forEach, havoc, rolledUp } from "./loops.ts";
import { queueOf } from "./occasions.ts";
import { recordActionTaken, rowHolds, ruleOfRow, rulesChoosing } from "./transition-rows.ts";
import { holds, isConstant, storedSym, symOf, textOfRecord } from "./translate.ts";
import { about, anyValue, binding, type View, within } from "./view.ts";
import {
  type Change,
  type Control,
  columnsOf,
  columnsOfRecord,
  linkOf,
  storedFields,
  type Write,
} from "./write.ts";
import { writeSetOf } from "./write-set.ts";

/**
 * How far `take` and `create` are followed: in all, within how many loops, and how many of those that can set
 * themselves off, which in a loop are not followed at all. The work grows exponentially with each.
 */
const MAX_DEPTH = 6;
const MAX_LOOPS = 4;
const MAX_RECURSION = 2;

type EffectOf<Kind extends Effect["kind"]> = Effect & { readonly kind: Kind };

/** The counterpart of the engine's `runEffects`. Only the variables of `scope` are used. */
export function runEffects(write: Write, effects: readonly Effect[], scope: View, start: Cause): void {
  const { context } = write;
  const { terms, model } = context;
  let view = scope;
  if (effects.length > 0 && start.controls.length > 0)
    write.decisions.push({ ...write.progress, guard: start.guard, controls: start.controls });
  for (const effect of start.guard === FALSE ? [] : effects) {
    view = { ...view, heap: write.heap, scope: write.scope };
    const cause = decidedByNames(start, view, rulesOfEffect(effect));
    if (cause !== start)
      write.decisions.push({ ...write.progress, guard: cause.guard, controls: cause.controls });
    switch (effect.kind) {
      case "assign":
        assign(write, effect, view, cause);
        break;
      case "create": {
        const id = write.newIdentity(entityOf(model, effect.entity));
        nested(write, effect, cause, (inner) => create(write, effect, view, id, inner));
        if (effect.as) view = binding(view, effect.as, known(id));
        break;
      }
      case "delete":
        remove(write, effect, view, cause);
        break;
      case "take":
        nested(write, effect, cause, (inner) => take(write, effect, view, inner));
        break;
      case "call": {
        const call = model.calls.get(effect.call) as Call;
        const { entity, column } = queueOf(model, call);
        const { none, value: id } = call.entity === null ? known("0") : symOf(view, effect.record);
        const queued = decidedBy(
          under(write, cause, terms.not(none)),
          view,
          ...(call.entity === null ? [] : [effect.record]),
        );
        noteFlow(write, queued, { entity, id, columns: [column], source: null, isUnseen: true });
        if (call.entity !== null) write.setColumn(queued.guard, column, id, context.truth(TRUE));
        break;
      }
      case "for": {
        const outer = view;
        forEach(write, rolledUp(context, itemsOf(outer, effect.list)), cause.guard, (round, guard, item) => {
          const control: Control = (influence) =>
            influence.couldAffectItem(within(outer, item), effect.list, item.sym);
          const inner = { ...cause, guard, controls: [...cause.controls, control] };
          runEffects(round, effect.body, binding(outer, effect.variable, item.sym), inner);
        });
        break;
      }
      case "if": {
        const inner = under(write, cause, holds(view, effect.condition));
        runEffects(write, effect.body, view, decidedBy(inner, view, effect.condition));
        break;
      }
      case "let": {
        const { variable, value: rule } = effect;
        view = { ...view, named: new Map(view.named).set(variable, { view, rule }) };
        if (rule.type.kind !== "list") view = binding(view, variable, symOf(view, rule));
        break;
      }
      case "do": {
        const record = symOf(view, effect.record);
        const isReached = under(write, cause, isThere(write, entityOf(model, effect.entity), record));
        const past = about(view, effect.entity, record.value).variables.get("old") as Sym;
        const inner = binding(binding(view, effect.variable, known(record.value)), effect.past, past);
        runEffects(write, effect.body, inner, decidedBy(isReached, view, effect.record));
        break;
      }
      default:
        effect satisfies never;
    }
  }
}

/** Of effects too deep to follow, a proof assumes the worst, and a search keeps away. */
function nested(
  write: Write,
  effect: EffectOf<"create" | "take">,
  cause: Cause,
  run: (cause: Cause) => void,
): void {
  const { context } = write;
  const { callers, guard } = cause;
  const isCut = isRecursive(context.model, effect)
    ? write.scope.length > 0 ||
      callers.filter((each) => isRecursive(context.model, each)).length >= MAX_RECURSION
    : write.scope.length > MAX_LOOPS;
  if (callers.length < MAX_DEPTH && !isCut) {
    run({ ...cause, callers: [...callers, effect] });
  } else if (context.slots) write.require(guard, FALSE);
  else {
    const { changes, actions } = writeSetOf(context, [[effect]]);
    write.isTooDeep = true;
    havoc(write, guard, changes);
    for (const [action, entity] of actions)
      recordActionTaken(
        write,
        entity,
        action,
        write.newIdentity(entity),
        under(write, cause, anyTruth(write)),
      );
    havoc(write, guard, changes);
    for (const { column } of changes) write.noteUpdate(entityOf(context.model, column.entity), null, []);
  }
}

function isRecursive(model: Model, effect: EffectOf<"create" | "take">): boolean {
  const { onCreate, workflow } = entityOf(model, effect.entity);
  const action = effect.kind === "take" ? workflow?.actions.get(effect.action) : undefined;
  return writesOf(model, action?.rows.map(({ does }) => does) ?? [onCreate]).some((write) =>
    action
      ? write.kind === "action" && write.entity === effect.entity && write.action === action.name
      : write.kind === "record" && write.entity === effect.entity,
  );
}

function isThere({ context: { terms }, heap }: Write, entity: Entity, record: Sym): Term {
  return terms.and(terms.not(record.none), heap.exists(entity.name, record.value));
}

function assign(write: Write, effect: EffectOf<"assign">, view: View, outer: Cause): void {
  const entity = entityOf(write.context.model, effect.entity);
  const record = symOf(view, effect.record);
  const field = fieldOf(entity, effect.field);
  const cause = decidedBy(under(write, outer, isThere(write, entity, record)), view, effect.record);
  if (cause.guard === FALSE) return;
  const rest = write.scope.length > 0 ? increment(view, effect, field, record) : null;
  const amount = rest && storedSym(view, field, rest);
  store(
    write,
    entity,
    record.value,
    field,
    view,
    effect.value,
    cause,
    amount ? { amount: () => amount } : {},
  );
  write.noteUpdate(entity, record.value, cause.quiet);
}

/** To erase is to delete, since no rule reads history. */
function remove(write: Write, effect: EffectOf<"delete">, view: View, outer: Cause): void {
  const { context } = write;
  const { terms, model } = context;
  const entity = entityOf(model, effect.entity);
  const record = symOf(view, effect.record);
  const cause = decidedBy(under(write, outer, isThere(write, entity, record)), view, effect.record);
  if (cause.guard === FALSE) return;
  const { value: id } = record;
  // With a record go its references, timers and calls, so all of its columns hang on what decided that.
  for (const each of withPartEntities(model, entity)) {
    const gone = each === entity ? id : anyValue(view, INTEGER).value;
    noteFlow(write, cause, { entity: each, id: gone, columns: columnsOfRecord(context, each), source: null });
  }
  noteWritten(terms, id);
  write.remove(entity, (each) => terms.and(cause.guard, terms.equal(each, id)), id);
  if (entity.parent)
    write.noteUpdate(
      entityOf(model, entity.parent.entity),
      write.heap.read(linkOf(entity), id).value,
      cause.quiet,
    );
}

/** Sets a field to what a Default or an effect gives. */
function store(
  write: Write,
  entity: Entity,
  id: Term,
  field: Field,
  view: View,
  rule: Rule,
  cause: Cause,
  more: Partial<Change> = {},
): void {
  const columns = columnsOf(write.context, entity.name, field);
  noteFlow(write, cause, {
    entity,
    id,
    columns,
    source: { field, view: { ...view, made: undefined }, rules: [rule] },
  });
  write.set(cause.guard, entity, id, field, valuesFor(write, view, entity, field, rule), more);
}

function create(write: Write, effect: EffectOf<"create">, view: View, id: Term, outer: Cause): void {
  const { context, heap: listed } = write;
  const { terms, model } = context;
  const entity = entityOf(model, effect.entity);
  const cause = quietOn(outer, entity, id);
  const given = new Map(effect.values.map(({ field, value }) => [fieldOf(entity, field), value]));
  write.makeOne(cause.guard, entity, id, cause.me);
  noteFlow(write, cause, { entity, id, columns: columnsOfRecord(context, entity), source: null });
  for (const [field, rule] of given) {
    if (field.type.kind === "part of") write.require(cause.guard, terms.not(symOf(view, rule).none));
    store(write, entity, id, field, view, rule, cause);
  }
  write.noteUpdate(entity, id, cause.quiet);
  fillDefaults(write, entity, id, cause, { listed, isDue: (_, field) => (given.has(field) ? FALSE : TRUE) });
  giveNumbers(write, entity, id, null, cause);
  const cells = storedFields(entity).flatMap((field) => {
    const rule = given.get(field) ?? field.default;
    const isLink = given.has(field) && rule?.type.kind === "record" && !freeVariables(rule).has("me");
    const isPlain = !field.sequence && (!rule || isConstant(rule) || isLink);
    return isPlain ? columnsOf(context, entity.name, field).map((column) => write.heap.cell(column)) : [];
  });
  runEffects(
    write,
    entity.onCreate,
    { ...write.about(entity, id, cause.me), made: { id, cells: new Set(cells) } },
    cause,
  );
}

export interface Filling {
  /** The heap from before the new records. */
  readonly listed: Heap;
  readonly isDue: (entity: Entity, field: Field, id: Term) => Term;
  /** Whether parts may have come with the record. */
  readonly withParts?: boolean;
}

/** The counterpart of the engine's `fillDefaults`. */
export function fillDefaults(write: Write, entity: Entity, id: Term, cause: Cause, filling: Filling): void {
  const { model } = write.context;
  for (const field of fillingOrder(entity)) {
    const view = { ...write.about(entity, id, cause.me), listed: filling.listed };
    if (field.default) {
      const due = under(write, cause, filling.isDue(entity, field, id));
      if (due.guard !== FALSE) store(write, entity, id, field, view, field.default, due);
    } else if (field.type.kind === "parts" && filling.withParts) {
      const part = entityOf(model, field.type.entity);
      forEach(
        write,
        itemsOf(view, fieldRule(thisRecord(entity.name), field)),
        cause.guard,
        (round, guard, { sym }) => fillDefaults(round, part, sym.value, { ...cause, guard }, filling),
      );
    }
  }
}

export function giveNumbers(write: Write, entity: Entity, id: Term, at: string | null, cause: Cause): void {
  const { context } = write;
  for (const field of entity.fields.values()) {
    if (field.sequence?.at !== at) continue;
    const columns = columnsOf(context, entity.name, field);
    const view = write.about(entity, id, cause.me);
    const due = under(write, cause, symOf(view, fieldRule(thisRecord(entity.name), field)).none);
    const values = columns.map((column) =>
      known(
        context.slots ? textOfRecord(context, entity.name, field.name, id) : write.anyIn(column)("0").value,
      ),
    );
    noteFlow(write, due, { entity, id, columns, source: { field, view, rules: rulesOfSequence(field) } });
    write.set(due.guard, entity, id, field, values);
  }
}

function take(write: Write, effect: EffectOf<"take">, scope: View, outer: Cause): void {
  const { terms, model } = write.context;
  const entity = entityOf(model, effect.entity);
  const action = entity.workflow?.actions.get(effect.action) as Action;
  const record = symOf(scope, effect.record);
  const cause = decidedBy(under(write, outer, isThere(write, entity, record)), scope, effect.record);
  if (cause.guard === FALSE) return;
  const view = write.about(entity, record.value, cause.me);
  const verdicts = action.rows.map((row) => rowHolds(view, entity, row));
  write.gates.push({
    ...write.progress,
    guard: cause.guard,
    controls: cause.controls,
    view,
    rules: action.rows.map((row) => ruleOfRow(entity, row)),
    name: `${action.label} on ${entity.label}`,
  });
  write.require(cause.guard, terms.or(...verdicts));
  recordActionTaken(write, entity, action, record.value, cause);
  action.rows.forEach((row, index) => {
    const chosen = under(
      write,
      cause,
      verdicts[index] as Term,
      terms.not(terms.or(...verdicts.slice(0, index))),
    );
    makeTransition(
      write,
      entity,
      record.value,
      action,
      row,
      decidedBy(chosen, view, ...rulesChoosing(entity, action, row, true)),
    );
  });
}

export function makeTransition(
  write: Write,
  entity: Entity,
  id: Term,
  action: Action,
  row: Transition,
  cause: Cause,
): void {
  const { context } = write;
  if (cause.guard === FALSE) return;
  const state = fieldOf(entity, "state");
  // An action that stays in its state shows in the history, which whoever reads the state reads too.
  noteFlow(write, cause, { entity, id, columns: columnsOf(context, entity.name, state), source: null });
  if (row.to !== null)
    write.set(cause.guard, entity, id, state, [known(context.text(row.to))], { rows: [row] });
  const isNumbered = [...entity.fields.values()].some(({ sequence }) => sequence?.at === action.name);
  if (row.to !== null || isNumbered) write.noteUpdate(entity, id, cause.quiet);
  giveNumbers(write, entity, id, action.name, cause);
  runEffects(write, row.does, write.about(entity, id, cause.me), cause);
}
