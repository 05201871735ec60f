import { isWayBack } from "../../common/field-types/index.ts";
import { actionRowsOf } from "../../language/model/inventory.ts";
import { entityOf } from "../../language/model/lookup.ts";
import type { Entity, Field } from "../../language/model/model.ts";
import { fieldRule, thisRecord } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { known } from "./context.ts";
import { existsColumn, queuedColumn, statusColumn } from "./heap.ts";
import type { Influence } from "./influence.ts";
import { fieldItems, isAmong, someRecord } from "./lists.ts";
import { hasAnyRole, hasRole, mayRead, permitHolds, permitsFor, type RolePermit } from "./policy.ts";
import { ruleOfRow } from "./transition-rows.ts";
import { fieldSym, holds, symOf } from "./translate.ts";
import { about, type View } from "./view.ts";

// Every way in which the app could show its reader, `view.actor`, something that hangs on a tainted cell.
// Filters, sorts, totals, searches, history, titles, Show when and the values in messages and previews are not among
// them: the engine works those out from what the reader may read, which is counted here.

/** It is ruled out if either `isAffected` or `isTelling` can never be true. */
export interface Disclosure {
  /** What a message calls it. */
  readonly name: string;
  /** That what is shown is affected by the taint. */
  readonly isAffected: Term;
  /** For a verdict: that it could be affected, and is the one of its two that tells. Of two runs that differ, one has that. */
  readonly isTelling?: Term;
  /** For a search: that the verdict could be affected, whichever it is. */
  readonly isAtStake?: Term;
}

/** What a rule's verdict is, where the reader learns it, and how it is tainted. */
export interface Verdict {
  readonly isLearnt: Term;
  readonly tells: Term;
  readonly affects: Term;
  readonly couldAffect: Term;
  /** That the rule gives null, which as a rule no other secret would change. */
  readonly isNull?: Term;
}

export function verdictOf(influence: Influence, view: View, rule: Rule, isLearnt: Term): Verdict {
  return {
    isLearnt,
    tells: holds(view, rule),
    isNull: symOf(view, rule).none,
    affects: influence.affects(view, rule),
    couldAffect: influence.couldAffect(view, rule),
  };
}

/** `some` says of which records, if any, the verdict is asked. */
export function disclosureBy(
  { context: { terms } }: View,
  name: string,
  some: (test: (verdict: Verdict) => Term) => Term,
): Disclosure {
  return {
    name,
    isAffected: some(({ isLearnt, affects }) => terms.and(isLearnt, affects)),
    isTelling: some(({ isLearnt, tells, couldAffect }) => terms.and(isLearnt, tells, couldAffect)),
    isAtStake: some(({ isLearnt, couldAffect, isNull = FALSE }) =>
      terms.and(isLearnt, couldAffect, terms.not(isNull)),
    ),
  };
}

export function ofAnyRecord(
  view: View,
  entity: Entity,
  name: string,
  verdictAt: (view: View, id: Term) => Verdict,
): Disclosure {
  return disclosureBy(view, name, (test) =>
    someRecord(view, entity.name, (inner, id) => test(verdictAt(about(inner, entity.name, id), id))),
  );
}

export function verdictOfPermits(
  influence: Influence,
  view: View,
  permits: readonly RolePermit[],
  id: Term,
  isLearnt: Term,
): Verdict {
  return {
    isLearnt,
    tells: view.context.terms.or(...permits.map((permit) => permitHolds(view, permit, id))),
    affects: influence.onPermits(view, permits, id, "affects"),
    couldAffect: influence.onPermits(view, permits, id, "could affect"),
  };
}

/** For each field, and for the record, the permits that cover it: each different list once, if a Where in it is tainted. */
export function taintedCovers(
  influence: Influence,
  permits: readonly RolePermit[],
): (readonly RolePermit[])[] {
  const paths = new Set(permits.flatMap(({ fields }) => [...fields]));
  const covers = [permits, ...[...paths].map((path) => permits.filter(({ fields }) => fields.has(path)))];
  const distinct = new Map(
    covers.map((cover) => [`${cover.map((permit) => permits.indexOf(permit))}`, cover]),
  );
  return [...distinct.values()].filter((cover) => cover.some(({ where }) => influence.isRead(where)));
}

/** Between writes. `onCreators` is asked of Created by, which the engine withholds where it would give a secret away. */
export function disclosuresAtRest(view: View, influence: Influence, onCreators = influence): Disclosure[] {
  const { terms, model } = view.context;
  const ofEntities = [...model.entities.values()].flatMap((entity) => {
    const { label } = entity;
    const shown = (name: string, test: (view: View, id: Term) => Term): Disclosure => ({
      name,
      isAffected: someRecord(view, entity.name, (inner, id) => test(about(inner, entity.name, id), id)),
    });
    const values = [...entity.fields.values()]
      .filter((field) => !isWayBack(field.type) && influence.isRead(ruleOf(entity, field)))
      .map((field) =>
        shown(`${field.label} of ${label}`, (at, id) =>
          terms.and(
            isShown(at, entity, id, field),
            (field.name === "created_by" ? onCreators : influence).affects(at, ruleOf(entity, field)),
          ),
        ),
      );
    const record = shown(`the grants on ${entity.plural}`, (at, id) => {
      const isTainted = influence.inCell(existsColumn(entity.name), id, at);
      return isTainted === FALSE ? FALSE : terms.and(mayRead(at, entity, id), isTainted);
    });
    // Which records and fields are there, and `_can`.
    const grants = (["read", "update", "delete"] as const).flatMap((can) =>
      taintedCovers(influence, permitsFor(model, entity, can)).map((cover) =>
        ofAnyRecord(view, entity, `who may ${can} ${entity.plural}`, (at, id) =>
          verdictOfPermits(influence, at, cover, id, can === "read" ? TRUE : mayRead(at, entity, id)),
        ),
      ),
    );
    // The buttons, `_can` and the list of what is waiting.
    const actions = actionRowsOf(entity).flatMap(({ action, row, row: { by } }) => {
      if (by.kind !== "roles" || !influence.isRead(row.when)) return [];
      return ofAnyRecord(view, entity, `whether ${action.label} on ${label} is offered`, (at, id) =>
        verdictOf(
          influence,
          at,
          ruleOfRow(entity, row),
          terms.and(hasAnyRole(at, by.roles), mayRead(at, entity, id)),
        ),
      );
    });
    return [record, ...values, ...grants, ...actions, ...disclosuresByJobs(view, entity, influence)];
  });
  const screens = model.screens.flatMap((screen) =>
    [screen, ...screen.tiles].flatMap(({ entity: name, where, label }) => {
      if (!name || !where || !influence.isRead(where)) return [];
      const entity = entityOf(model, name);
      return ofAnyRecord(view, entity, `the Where of ${label}`, (at, id) =>
        verdictOf(influence, at, where, terms.and(hasAnyRole(at, screen.roles), mayRead(at, entity, id))),
      );
    }),
  );
  return [...ofEntities, ...screens].filter(({ isAffected }) => isAffected !== FALSE);
}

/** A record's page lists its timers and calls for whoever may read all of it. */
function disclosuresByJobs(view: View, entity: Entity, influence: Influence): Disclosure[] {
  const { terms, model, slots } = view.context;
  // A replay does not look at that list.
  if (slots || entity.parent) return [];
  const shown = (name: string, isTainted: (view: View, id: Term) => Term): Disclosure => ({
    name: `${name} of ${entity.label}`,
    isAffected: someRecord(view, entity.name, (inner, id) => {
      const tainted = isTainted(about(inner, entity.name, id), id);
      if (tainted === FALSE) return FALSE;
      return terms.and(
        tainted,
        ...[...entity.fields.values()].map((field) => mayRead(inner, entity, id, field)),
      );
    }),
  });
  const timers = actionRowsOf(entity).flatMap(({ action, row: { by, when } }) => {
    const rules = by.kind === "timer" ? [by.after, when ?? []].flat() : [];
    if (rules.length === 0) return [];
    return shown(`the timer ${action.label}`, (at) =>
      terms.or(...rules.map((rule) => influence.affects(at, rule))),
    );
  });
  const calls = [...model.calls.values()]
    .filter((call) => call.entity === entity.name)
    .map(({ name, label }) =>
      shown(`the call ${label}`, (_, id) =>
        terms.or(
          ...[queuedColumn, statusColumn].map((column) => influence.inCell(column(entity.name, name), id)),
        ),
      ),
    );
  return [...timers, ...calls];
}

export function ruleOf(entity: Entity, field: Field): Rule {
  return fieldRule(thisRecord(entity.name), field);
}

/** A User's name shows wherever they are referred to, and in the history of whatever they have written. */
function isShown(view: View, entity: Entity, id: Term, field: Field): Term {
  const { terms, model, slots } = view.context;
  if (entity.name !== "user" || field.name !== "name") return mayRead(view, entity, id, field);
  const entities = [...model.entities.values()];
  if (!slots) {
    const abilities = entities.flatMap((each) => [
      ...permitsFor(model, each, "read"),
      ...permitsFor(model, each, "create"),
    ]);
    return terms.or(...abilities.map(({ role }) => hasRole(view, role)));
  }
  const references = entities.flatMap((holder) =>
    [...holder.fields.values()]
      .filter(({ type }) => (type.kind === "reference" || type.kind === "many") && type.entity === "user")
      .map((link) =>
        someRecord(view, holder.name, (at, each) => {
          const names =
            link.type.kind === "many"
              ? isAmong(at, known(id), fieldItems(at, known(each), holder.name, link), true)
              : view.context.same(fieldSym(at, known(each), holder.name, link), known(id));
          return terms.and(names, mayRead(at, holder, each, link));
        }),
      ),
  );
  return terms.or(mayRead(view, entity, id, field), ...references);
}
