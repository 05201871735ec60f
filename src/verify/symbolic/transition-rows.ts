import { memoized } from "../../common/values/cache.ts";
import { fieldOf } from "../../language/model/lookup.ts";
import type { Action, Entity, Transition } from "../../language/model/model.ts";
import { TRUE as ALWAYS, allOf, fieldRule, literal, member, thisRecord } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { listType, TEXT } from "../../language/rules/types.ts";
import { FALSE, type Term } from "../smt/terms.ts";
import type { Cause } from "./causes.ts";
import { holds } from "./translate.ts";
import type { View } from "./view.ts";
import type { Write } from "./write.ts";

const rowRules = memoized((entity: Entity) =>
  memoized(({ from, when }: Transition): Rule => {
    const state = fieldRule(thisRecord(entity.name), fieldOf(entity, "state"));
    return allOf([member(state, literal(from, listType(TEXT))), when ?? ALWAYS]);
  }),
);

/** The row's From and When together. */
export function ruleOfRow(entity: Entity, row: Transition): Rule {
  return rowRules(entity)(row);
}

export function rowHolds(view: View, entity: Entity, row: Transition): Term {
  return holds(view, ruleOfRow(entity, row));
}

/**
 * The rules by which this row runs and not another, or none. Where an action has one row and somebody asks for it,
 * a false When refuses the whole write, and so decides nothing that is stored.
 */
export function rulesChoosing(entity: Entity, action: Action, row: Transition, isAskedFor: boolean): Rule[] {
  if (isAskedFor && action.rows.length === 1) return [];
  return action.rows.slice(0, action.rows.indexOf(row) + 1).map((each) => ruleOfRow(entity, each));
}

export function recordActionTaken(
  write: Write,
  entity: Entity,
  action: Action,
  id: Term,
  { guard, me }: Cause,
): void {
  if (guard === FALSE) return;
  write.actionsTaken.push({
    ...write.progress,
    guard,
    entity: entity.name,
    action: action.name,
    id,
    view: write.about(entity, id, me),
  });
}
