import { maxDigits } from "../../common/field-types/index.ts";
import { memoized } from "../../common/values/cache.ts";
import { powerOfTen } from "../../common/values/decimal.ts";
import { entityOf, fieldOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Field } from "../../language/model/model.ts";
import type { Trigger } from "../../language/model/triggers.ts";
import { BOOLEAN } from "../../language/rules/types.ts";
import { freeVariables } from "../../language/rules/walk.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { type Check, checksOf, type Ending, isSurelyAsked } from "./checks.ts";
import { known, NONE } from "./context.ts";
import {
  type Disclosure,
  disclosureBy,
  ofAnyRecord,
  ruleOf,
  taintedCovers,
  type Verdict,
  verdictOf,
  verdictOfPermits,
} from "./disclosures.ts";
import { existsColumn } from "./heap.ts";
import { Influence } from "./influence.ts";
import { familyOf, writableFields } from "./input.ts";
import { someRecord } from "./lists.ts";
import { hasAnyRole, mayRead, ownerOf, permitsFor } from "./policy.ts";
import { holds, storedSym } from "./translate.ts";
import { about, anyValue, atStart, binding, type View } from "./view.ts";
import { warningChecksOf } from "./warnings.ts";
import { columnsOf, columnsOfRecord, type Flow, type Progress, type Write } from "./write.ts";
import { isRepeatable } from "./write-set.ts";

// What a reader can learn from a write of their own: whether it is refused, what it changes, and what its pickers offer.

export interface DisclosureInWrite extends Disclosure {
  readonly at: Progress;
}

/** Where the reader's own write could be refused by one of its effects. `write` may be a round of a loop. */
export function disclosuresByEffects(write: Write, influence: Influence): DisclosureInWrite[] {
  const { terms } = write.context;
  const gates = write.gates.map((gate) => {
    const { view, rules, guard, controls, name } = gate;
    const inControl = controls.map((control) => control(influence));
    const verdict = {
      isLearnt: guard,
      tells: terms.not(terms.or(...rules.map((rule) => holds(view, rule)))),
      affects: terms.or(...inControl, ...rules.map((rule) => influence.affects(view, rule))),
      couldAffect: terms.or(...inControl, ...rules.map((rule) => influence.couldAffect(view, rule))),
    };
    return { ...disclosureBy(view, `a refusal of ${name}`, (test) => test(verdict)), at: gate };
  });
  const values = write.flows.flatMap((flow) => {
    const { source, guard, controls, entity } = flow;
    if (!source) return [];
    const inValue = source.rules.map((rule) => influence.couldAffect(source.view, rule));
    const isTainted = terms.or(...controls.map((control) => control(influence)), ...inValue);
    const name = `a refusal of what is put in ${source.field.label} of ${entity.label}`;
    return isTainted === FALSE
      ? []
      : { name, isAffected: terms.and(guard, isTainted, mayNotFit(source)), at: flow };
  });
  return [...gates, ...values].filter(({ isAffected }) => isAffected !== FALSE);
}

/** Whether the field may refuse what the rule gives: a number too large, a text of the wrong form, or a parent that is missing or full. */
function mayNotFit({ field, view, rules: [rule] }: NonNullable<Flow["source"]>): Term {
  const { terms, model, slots } = view.context;
  const { type, ruleType } = field;
  const digits = maxDigits(type);
  if (!rule || field.sequence) return FALSE;
  if (type.kind === "part of") return slots ? storedSym(view, field, rule).none : TRUE;
  if (digits !== null) {
    const { none, value } = storedSym(view, field, rule);
    const largest = powerOfTen(digits) - 1n;
    return terms.and(terms.not(none), terms.not(terms.between(value, -largest, largest)));
  }
  const isText = (ruleType.kind === "list" ? ruleType.item : ruleType).kind === "text";
  if (!isText || type.kind === "text" || type.kind === "long text" || rule.kind === "literal") return FALSE;
  const from = rule.kind === "field" ? fieldOf(entityOf(model, rule.entity), rule.field) : null;
  return from && !from.formula && JSON.stringify(from.type) === JSON.stringify(type) ? FALSE : TRUE;
}

/** Where the reader's own write could be refused by a grant or a check, and what its pickers offer. */
export function disclosuresByWrite(
  write: Write,
  { trigger, id }: { readonly trigger: Trigger; readonly id: Term },
  influence: Influence,
  ending: Ending,
): DisclosureInWrite[] {
  const { context, draft } = write;
  const { terms, model } = context;
  const found: DisclosureInWrite[] = [];
  if (draft && trigger.entity) {
    const { view } = draft;
    const permits =
      trigger.kind === "create" || trigger.kind === "update"
        ? permitsFor(model, trigger.entity, trigger.kind)
        : [];
    for (const cover of taintedCovers(influence, permits)) {
      const verdict = verdictOfPermits(influence, view, cover, id, TRUE);
      found.push({
        ...disclosureBy(view, `who may ${trigger.kind} ${trigger.entity.plural}`, (test) => test(verdict)),
        at: draft,
      });
    }
    if (trigger.kind === "update")
      found.push(
        ...disclosuresByEdit(view, trigger.entity, influence).map((each) => ({
          ...each,
          at: write.progress,
        })),
      );
    for (const holder of familyOf(model, trigger.entity)) {
      for (const { name, label, type, chooseFrom } of writableFields(holder)) {
        if (!chooseFrom || !("entity" in type) || !influence.isRead(chooseFrom)) continue;
        const path = rootOf(model, holder).prefix + name;
        const isAsked = "row" in trigger && trigger.row.asks.some(({ field }) => field === path);
        const mayWrite = isAsked
          ? TRUE
          : hasAnyRole(
              view,
              permits.flatMap(({ fields, role }) => (fields.has(path) ? role : [])),
            );
        const offered = (test: (verdict: Verdict) => Term): Term =>
          someRecord(view, holder.name, (outer, record) =>
            someRecord(about(outer, holder.name, record), type.entity, (at, item) => {
              const isLearnt = terms.and(
                mayWrite,
                terms.equal(ownerOf(at, holder, record), id),
                mayRead(at, entityOf(model, type.entity), item),
              );
              return test(verdictOf(influence, binding(at, "item", known(item)), chooseFrom, isLearnt));
            }),
          );
        found.push({
          ...disclosureBy(view, `the choices for ${label} of ${holder.label}`, offered),
          at: draft,
        });
      }
    }
  }
  const checks = [...model.entities.values()].flatMap((entity) => checksOf(model, entity));
  for (const check of checks.filter(({ name }) => name !== null))
    found.push(
      ...disclosuresByCheck(write, check, influence, ending).map((each) => ({ ...each, at: write.progress })),
    );
  const isWarned = trigger.kind === "create" || trigger.kind === "update" || trigger.kind === "action";
  for (const warning of isWarned
    ? familyOf(model, trigger.entity).flatMap((each) => warningChecksOf(each))
    : [])
    found.push(
      ...disclosuresByCheck(write, warning, influence, ending, id).map((each) => ({
        ...each,
        at: write.progress,
      })),
    );
  if (!context.slots)
    found.push(...disclosuresByFormulas(write, influence).map((each) => ({ ...each, at: write.progress })));
  return found.filter(({ isAffected }) => isAffected !== FALSE);
}

/** The numbers that are stored only as they freeze, and must fit then. The size of one that is always stored is a check. */
export function formulasToFit(entity: Entity): Field[] {
  return [...entity.fields.values()].filter(
    ({ formula, type }) => formula?.frozenWhen && !formula.stored && maxDigits(type) !== null,
  );
}

function disclosuresByFormulas(write: Write, influence: Influence): Disclosure[] {
  const { terms, model } = write.context;
  return [...model.entities.values()].flatMap((entity) =>
    formulasToFit(entity).flatMap((field) => {
      const { formula } = field;
      const value = ruleOf(entity, field);
      if (!formula?.frozenWhen || !influence.isRead(value)) return [];
      const isAffected = someRecord(write.view(), entity.name, (inner, id) => {
        const view = about(inner, entity.name, id);
        const { frozenWhen } = formula;
        const wasFrozen = terms.and(view.start.exists(entity.name, id), holds(atStart(view), frozenWhen));
        const isAsked = terms.and(holds(view, frozenWhen), terms.not(wasFrozen));
        const misfits = mayNotFit({ field, view, rules: [formula.rule] });
        return terms.and(isAsked, misfits, influence.couldAffect(view, value));
      });
      return { name: `a refusal of what ${field.label} of ${entity.label} comes to`, isAffected };
    }),
  );
}

/** An edit that gives a field the value that it has makes no new version, so whoever may write a secret can test a guess. */
function disclosuresByEdit(view: View, entity: Entity, influence: Influence): Disclosure[] {
  const { context, heap, start } = view;
  const { terms, model } = context;
  return familyOf(model, entity).flatMap((holder) =>
    writableFields(holder).flatMap((field) => {
      const columns = columnsOf(context, holder.name, field).filter(({ key }) => heap.changed.has(key));
      if (columns.length === 0 || !influence.isRead(ruleOf(holder, field))) return [];
      const isAffected = someRecord(view, holder.name, (at, id) =>
        terms.and(
          start.exists(holder.name, id),
          terms.or(
            ...columns.map((column) =>
              terms.and(
                influence.inCell(column, id, at),
                terms.not(context.same(heap.read(column, id), start.read(column, id))),
              ),
            ),
          ),
        ),
      );
      return {
        name: `whether an edit changes ${field.label} of ${holder.label}`,
        isAffected,
        isAtStake: isAffected,
      };
    }),
  );
}

/** The keys of those that its effects and Defaults write, in any round. */
const columnsStoredBy: (write: Write) => ReadonlySet<string> = memoized(
  ({ flows, loops }: Write) =>
    new Set([
      ...flows.flatMap(({ columns }) => columns.map(({ key }) => key)),
      ...loops.flatMap(({ rounds }) => rounds.flatMap((round) => [...columnsStoredBy(round)])),
    ]),
);

/** With a `subject`, the check is asked only of that record and its parts. */
function disclosuresByCheck(
  write: Write,
  check: Check,
  influence: Influence,
  ending: Ending,
  subject?: Term,
): Disclosure[] {
  const { context, heap, origin } = write;
  const { terms, model } = context;
  const { entity, fails, when, name } = check;
  // Whether it is asked at all may hang on what the write has done to the record, or to one that holds it.
  // That is moot for one that is asked whenever it would fail, unless it reads `me`, who is whoever first changed the record.
  const { root } = rootOf(model, entity);
  // A Unique that ignores case is asked just when its exact form would be, and what it reads tells when that is.
  const isAlwaysAsked =
    when === "always" || check.onlyRefuses || (when === "each write" && !freeVariables(fails).has("me"));
  const occasions = isAlwaysAsked
    ? []
    : [...new Set([entity, root])].flatMap((each) => columnsOfRecord(context, each));
  const done = occasions.filter(({ key }) =>
    (write.isTooDeep ? heap.changed : columnsStoredBy(write)).has(key),
  );
  const inOccasion = (view: View, id: Term): Term =>
    terms.or(
      influence.inCell(existsColumn(entity.name), id),
      ...done.map((column) =>
        influence.inCell(column, column.entity === entity.name ? id : ownerOf(view, entity, id)),
      ),
    );
  if (
    !influence.isRead(fails) &&
    ![existsColumn(entity.name), ...done].some((column) => influence.mayHold(column))
  )
    return [];

  const changes = new Influence(context, {
    keys: heap.changed,
    inCell: (column, id) => terms.not(context.same(heap.read(column, id), origin.heap.read(column, id))),
  });
  const isUnseen = typeof when !== "string" && when.some((action) => write.mayTakeUnseen(root.name, action));
  function isAsked(view: View, id: Term): Term {
    if (typeof when !== "string") return isUnseen ? TRUE : isSurelyAsked({ ...ending, view }, check, id);
    if (!isRepeatable(model, fails)) return TRUE;
    return terms.or(
      terms.not(origin.heap.exists(entity.name, id)),
      changes.affects(view, fails),
      changes.affects(atStart(view), fails),
    );
  }
  return [
    ofAnyRecord(ending.view, entity, `a refusal by ${name}`, (view, id) => {
      // A validation that is On an action sees whoever took it, which may have been an `auto`.
      const me = isUnseen
        ? context.choose(anyValue(view, BOOLEAN).none, NONE, origin.actor)
        : ending.meFor(entity, id);
      const at = binding(view, "me", me);
      const isOwn = subject === undefined ? TRUE : terms.equal(ownerOf(at, entity, id), subject);
      const verdict = verdictOf(influence, at, fails, terms.and(isOwn, isAsked(at, id)));
      const more = inOccasion(at, id);
      return {
        ...verdict,
        affects: terms.or(verdict.affects, more),
        couldAffect: terms.or(verdict.couldAffect, more),
      };
    }),
  ];
}
