import type { Access } from "../policy/access.ts";
import type { Action, Transition } from "../spec/model.ts";
import type { Phrase } from "../words/server.ts";
import { isReadable } from "./admission.ts";
import { refusalOf } from "./messages.ts";
import { type Failure, failure } from "./problem.ts";
import type { LiveRecord } from "./workspace/records.ts";
import type { Workspace } from "./workspace/workspace.ts";

export type Verdict =
  | { readonly row: Transition; readonly refusal: null }
  /** `row` is the first that starts from the present state, if there is one. */
  | { readonly row: Transition | null; readonly refusal: Failure };

/** The rows of an action whose By names one of these roles. */
export function rowsFor(access: Access, action: Action): Transition[] {
  return action.rows.filter(({ by }) => by.kind === "roles" && access.holds(by.roles));
}

export function stateOf(workspace: Workspace, record: LiveRecord): string {
  return workspace.field(record, "state") as string;
}

/** Which of these rows is taken now. It decides both what is done and what is offered. */
export function verdictOn(
  workspace: Workspace,
  record: LiveRecord,
  action: Action,
  rows: readonly Transition[],
  me: LiveRecord | null = workspace.me,
): Verdict {
  const state = stateOf(workspace, record);
  const starting = rows.filter((row) => row.from.includes(state));
  const scope = workspace.about(record, me);
  const taken = starting.find(({ when }) => !when || workspace.evaluate(when, scope) === true);
  if (taken) return { row: taken, refusal: null };

  const [first] = starting;
  const { label } = record.definition;
  if (!first) {
    // An effect may act on a record whose state is not the actor's to know.
    const phrase: Phrase = isReadable(workspace, record)
      ? (say) => say.record.wrongState(action.label, label, state)
      : (say) => say.record.wrongHiddenState(action.label, label);
    return { row: null, refusal: failure("WRONG_STATE", phrase) };
  }
  const refusal = first.otherwise
    ? refusalOf(workspace, first.otherwise, record, null)
    : failure("NOT_NOW", (say) => say.record.notNow(action.label, label));
  return { row: first, refusal };
}
