import { actionRowsOf, effectListsOf } from "../../language/model/inventory.ts";
import { fieldOf } from "../../language/model/lookup.ts";
import type { Action, Entity, Model, Transition, Workflow } from "../../language/model/model.ts";
import { ownFieldsRead } from "../../language/model/reads.ts";
import { directWritesOf } from "../../language/model/writes.ts";
import { conjunctsOf, isVariable } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { freeVariables } from "../../language/rules/walk.ts";
import { stateCandidates } from "../proof/candidates.ts";
import { entitiesOf, Induction } from "../proof/invariants.ts";
import { type Term, TRUE } from "../smt/terms.ts";
import { hasOnlyRole, mayRead } from "../symbolic/policy.ts";
import { rowHolds } from "../symbolic/transition-rows.ts";
import { isOffered, isOpen } from "../symbolic/triggers.ts";
import { listed } from "../words.ts";
import type { FindingCollector, Sample } from "./collector.ts";

/** A row of section 4, from one of its states. */
interface Move {
  readonly action: Action;
  readonly row: Transition;
  readonly from: string;
}

/** What can really happen to an entity's records. */
export interface Liveness {
  readonly states: ReadonlySet<string>;
  readonly actions: ReadonlySet<string>;
}

export function examineWorkflow(collector: FindingCollector, entity: Entity, workflow: Workflow): Liveness {
  const { terms, model } = collector.any.context;
  const moves = actionRowsOf(entity).flatMap(({ action, row }) =>
    row.from.map((from) => ({ action, row, from })),
  );
  const induction = new Induction(collector.any, collector.solver, { depth: 1 });
  const guarded = moves
    .filter(({ row }) => beginsAtRest(row))
    .flatMap(({ row }) => demandsOnRecord(row.when).flatMap((rule) => [...ownFieldsRead(entity, rule)]));
  // Only a field that the workflow itself sets can be tied to a state.
  const managed = new Set(guarded.filter((name) => entity.fields.get(name)?.managed));
  const focus = new Map([...managed].map((name) => [fieldOf(entity, name), entity]));
  const candidates = managed.size === 0 ? [] : stateCandidates(model, entity, focus);
  if (candidates.length > 0)
    induction.establish(candidates, collector.any.blocksWriting(entitiesOf(candidates)));

  function goalOf({ row, from }: Move, condition: (sample: Sample) => Term): Term {
    const sample = collector.sample(entity);
    const atRest = beginsAtRest(row) ? [induction.atRest(sample.view, entity, sample.id)] : [];
    return terms.and(
      sample.given,
      ...atRest,
      rowHolds(sample.view, entity, { ...row, from: [from], when: null }),
      condition(sample),
    );
  }

  const dead = collector.impossible(moves, (move) =>
    goalOf(move, ({ view }) => isOffered(view, entity, move.action, move.row)),
  );
  for (const row of new Set(dead.map((move) => move.row))) {
    const own = dead.filter((move) => move.row === row);
    const [move] = own as [Move];
    const where = own.length < row.from.length ? ` from ${listed(own.map(({ from }) => from))}` : "";
    const never = (condition: (sample: Sample) => Term): boolean =>
      collector.isImpossible(goalOf(move, condition));
    const title = `Nobody can take ${move.action.label}${where}`;
    if (never(({ view }) => isOpen(view, entity, row))) {
      collector.report(
        "dead-action",
        row,
        `${title}: its When can never be true there.`,
        "Check the When against the validations, and what earlier actions set.",
      );
    } else if (never(({ view, id }) => terms.and(isOpen(view, entity, row), mayRead(view, entity, id)))) {
      collector.report(
        "dead-action",
        row,
        `${title}: whoever By and When allow may not read the record then.`,
        "Grant them read in that state.",
      );
    } else {
      const message = `This row of ${move.action.label} is never taken${where}: an earlier row always holds when it does.`;
      collector.report("hidden-row", row, message, "Put the narrower row first, or narrow the earlier one.");
    }
  }

  // Someone with a second role might read it, but the role that By names should be enough.
  const turns = moves.flatMap((move) =>
    move.row.by.kind === "roles" && !dead.includes(move) && !model.gaps.includes(6)
      ? move.row.by.roles
          .filter((role) => role !== "Anyone" && role !== "Member")
          .map((role) => ({ move, role }))
      : [],
  );
  const alone = (turn: (typeof turns)[number], condition: (sample: Sample) => Term): Term =>
    goalOf(turn.move, (sample) =>
      terms.and(
        hasOnlyRole(sample.view, turn.role),
        isOpen(sample.view, entity, turn.move.row),
        condition(sample),
      ),
    );
  for (const turn of collector.impossible(turns, (each) =>
    alone(each, ({ view, id }) => mayRead(view, entity, id)),
  )) {
    const { move, role } = turn;
    // A When that asks for a second role means it.
    if (!collector.isPossible(alone(turn, () => TRUE))) continue;
    const message = `${role} cannot take ${move.action.label}: that role may not read the ${entity.label} while it is ${move.from}.`;
    collector.report("dead-action", move.row, message, `Grant ${role} read in that state.`);
  }

  const taken = takenByEffects(model, entity);
  const live = moves.filter(
    (move) => taken.has(move.action.name) || (!dead.includes(move) && move.row.by.kind !== "effect"),
  );
  const states = reachable(workflow, live);
  const inTheory = reachable(workflow, moves);
  for (const state of workflow.states) {
    // The compiler has reported what is plain from the table alone.
    const entering = moves.find(({ row }) => row.to === state)?.row;
    const leaving = (each: Move): boolean =>
      each.from === state && each.row.to !== null && each.row.to !== state;
    const [exit] = moves.filter(leaving);
    if (!states.has(state) && inTheory.has(state) && entering) {
      collector.report(
        "unreachable-state",
        entering,
        `No ${entity.label} ever reaches ${state}.`,
        "Mend the actions that should lead to it, or remove it.",
      );
    } else if (states.has(state) && exit && !live.some(leaving)) {
      collector.report(
        "dead-end",
        exit.row,
        `No ${entity.label} can leave ${state}, which is not among the Ends.`,
        "Mend the actions that should leave it, or add it to Ends.",
      );
    }
  }
  return {
    states,
    actions: new Set(live.filter(({ from }) => states.has(from)).map(({ action }) => action.name)),
  };
}

/** Invariants hold between writes. No `auto` holds then, and an effect finds things in the middle of one. */
function beginsAtRest({ by }: Transition): boolean {
  return by.kind === "roles" || by.kind === "timer";
}

/** Invariants are costly, and none can rule out a When that only bars some people: someone else can act. */
function demandsOnRecord(when: Rule | null): readonly Rule[] {
  const conjuncts = when ? conjunctsOf(when) : [];
  const rest = conjuncts.filter((rule) => !barsSomeone(rule));
  return rest.some((rule) => freeVariables(rule).has("me")) ? conjuncts : rest;
}

function barsSomeone(rule: Rule): boolean {
  if (rule.kind !== "not" || rule.of.kind !== "equal") return false;
  return [rule.of.left, rule.of.right].some((side) => isVariable(side, "me"));
}

function reachable({ starts }: Workflow, moves: readonly Move[]): Set<string> {
  const states = new Set([starts]);
  for (const state of states)
    for (const { from, row } of moves) if (from === state && row.to !== null) states.add(row.to);
  return states;
}

function takenByEffects(model: Model, target: Entity): Set<string> {
  const writes = directWritesOf(effectListsOf(model).flatMap(({ effects }) => effects));
  return new Set(
    writes.flatMap((write) => (write.kind === "action" && write.entity === target.name ? write.action : [])),
  );
}
