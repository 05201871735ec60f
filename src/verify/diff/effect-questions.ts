import { isWayBack } from "../../common/field-types/index.ts";
import { memoized } from "../../common/values/cache.ts";
import { type RulePlace, rulesOf } from "../../language/model/inventory.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model, Transition } from "../../language/model/model.ts";
import { readsOf } from "../../language/model/reads.ts";
import {
  allOf,
  anyOf,
  FALSE,
  isFalse,
  isFilled,
  member,
  TRUE,
  variable,
} from "../../language/rules/build.ts";
import { isSmall, type Substitution, substituted } from "../../language/rules/substitute.ts";
import type { Effect, Rule } from "../../language/rules/tree.ts";
import { itemType } from "../../language/rules/types.ts";
import { freeVariables } from "../../language/rules/walk.ts";
import type { Comparison, Question } from "./comparison.ts";
import { familyOf } from "./footprint.ts";
import { leadsElsewhere } from "./grant-questions.ts";
import { distinctNodesOf, fails, ME } from "./logic.ts";
import { otherThan } from "./pairing.ts";
import type { Permissions } from "./permissions.ts";

// What happens with nobody's permission: a change of state that needs no person, and effects that write what decides
// who may do what.

const IF_TAKEN = "It depends on which effects take the action.";
const DECIDES = "That may let someone do what they could not, and effects are not followed further.";

/** For each row that is not By a role: can it change the state where the other version's rows do not? */
export function automaticQuestions(comparison: Comparison): Question[] {
  const { own, other, entity, counterpart, can, otherCan } = comparison;
  const rivals = counterpart ? rowsOf(counterpart, otherCan) : [];
  return rowsOf(entity, can).flatMap((row): Question | [] => {
    const { kind } = row.by;
    if (kind === "roles" || row.to === null) return [];
    const holds = own.applies(entity, row);
    const twins = rivals
      .filter((rival) => rival.by.kind === kind && isFalse(leadsElsewhere(comparison, row, rival)))
      .map((rival) => other.applies(counterpart as Entity, rival));
    if (twins.some((twin) => comparison.areAlike(holds, twin))) return [];
    return {
      goal: allOf([holds, fails(anyOf(twins)), kind === "effect" ? TRUE : fails(isFilled(ME))]),
      variables: comparison.variables(),
      role: kind,
      capability: { kind: "lead to", state: row.to },
      paths: ["state"],
      line: row.line,
      doubt: kind === "effect" ? IF_TAKEN : null,
    };
  });
}

function rowsOf({ workflow }: Entity, action: string | null): readonly Transition[] {
  return (action !== null && workflow?.actions.get(action)?.rows) || [];
}

/** One thing that an effect does, as rules about the shared data. */
interface Step {
  /** The same in both versions for the same field, new record or action. */
  readonly target: string;
  readonly label: string;
  readonly decides: boolean;
  readonly condition: Rule;
  readonly record: Rule | null;
  readonly assigned: { readonly field: Field; readonly value: Rule } | null;
}

/** Where both versions allow a write: can its effects differ in something that decides who may do what? */
export function effectQuestions(comparison: Comparison): Question[] {
  const { own, other, entity, counterpart, can, otherCan, data, allowing } = comparison;
  // Any such difference may be a gain, so it is not listed again as a loss.
  if (allowing === "old" || !counterpart || otherCan === null || can === "read" || can === "delete")
    return [];
  const readers = [own, other].map((version) => new StepReader(comparison, version)) as [
    StepReader,
    StepReader,
  ];
  if (can === "create" || can === "update") {
    const roles = new Set(comparison.ownWays.map(({ role }) => role));
    const actors = (roles.size > 0 ? [...roles] : ["effect"]).map((role) => ({ role, condition: TRUE }));
    return familyOf(own.model, entity).flatMap((holder) => {
      const listOf = (each: Entity | null): readonly Effect[] =>
        each?.[can === "create" ? "onCreate" : "onUpdate"] ?? [];
      const theirs = readers[1].steps(listOf(data.pairing.entity(allowing, holder.name)), TRUE);
      return questionsOf(comparison, holder, actors, readers[0].steps(listOf(holder), TRUE), theirs);
    });
  }
  const takenIn = (version: Permissions, holder: Entity, action: string) =>
    rowsOf(holder, action).flatMap((row) =>
      row.by.kind === "roles"
        ? version
            .ways(holder, action)
            .flatMap(({ role, condition, row: its }) => (its === row ? { role, condition, row } : []))
        : { role: row.by.kind, condition: version.applies(holder, row), row },
    );
  const [ours, theirs] = [takenIn(own, entity, can), takenIn(other, counterpart, otherCan)];
  const isAllowed = anyOf(theirs.map(({ condition }) => condition));
  return questionsOf(
    comparison,
    entity,
    ours.map(({ role, condition }) => ({ role, condition: allOf([condition, isAllowed]) })),
    ours.flatMap(({ row, condition }) => readers[0].steps(row.does, condition)),
    theirs.flatMap(({ row, condition }) => readers[1].steps(row.does, condition)),
  );
}

function questionsOf(
  comparison: Comparison,
  entity: Entity,
  actors: readonly { role: string; condition: Rule }[],
  own: readonly Step[],
  other: readonly Step[],
): Question[] {
  const labels = new Map(
    [...other, ...own].filter(({ decides }) => decides).map(({ target, label }) => [target, label]),
  );
  return [...labels].flatMap(([target, label]) => {
    const [ours = [], theirs = []] = [own, other].map((steps) =>
      steps.filter((step) => step.target === target),
    );
    const differs = anyOf([
      ...ours.map((step) => unmatched(comparison, step, theirs, (rival) => isSame(comparison, step, rival))),
      ...theirs.map((step) => unmatched(comparison, step, ours, (rival) => isSame(comparison, rival, step))),
    ]);
    if (isFalse(differs)) return [];
    const variables = comparison.variables(entity);
    const free = freeVariables(differs);
    let isEncodable = true;
    for (const node of distinctNodesOf(differs)) {
      if (node.kind !== "variable" || node.name === "me" || node.name === "this" || !free.has(node.name))
        continue;
      if (node.type.kind === "record") variables.set(node.name, node.type.entity);
      else isEncodable = false;
    }
    return actors.map(
      ({ role, condition }): Question => ({
        goal: allOf([condition, isEncodable ? differs : TRUE]),
        variables,
        role,
        capability: { kind: "other effect", on: label },
        paths: [null],
        line: null,
        doubt: DECIDES,
      }),
    );
  });
}

/** When the step runs, and none of the other version's does the same. */
function unmatched(
  comparison: Comparison,
  step: Step,
  rivals: readonly Step[],
  matches: (rival: Step) => Rule,
): Rule {
  if (rivals.some((rival) => matches(rival) === TRUE && comparison.areAlike(step.condition, rival.condition)))
    return FALSE;
  return allOf([
    step.condition,
    fails(anyOf(rivals.map((rival) => allOf([rival.condition, matches(rival)])))),
  ]);
}

function isSame(comparison: Comparison, own: Step, other: Step): Rule {
  return allOf([
    own.record && other.record
      ? comparison.areEqual(own.record, other.record)
      : own.record === other.record
        ? TRUE
        : FALSE,
    own.assigned && other.assigned ? comparison.holdSame(own.assigned, other.assigned) : TRUE,
  ]);
}

const DECIDING: ReadonlySet<RulePlace> = new Set(["grant", "Within", "When"]);

/** The fields, and the entities' lists of records, that say who may do what. */
const decidingIn = memoized((model: Model): ReadonlySet<Field | string> => {
  const user = entityOf(model, "user");
  const reads = rulesOf(model)
    .filter(
      ({ place, rule }) => DECIDING.has(place) || (place === "validation" && freeVariables(rule).has("me")),
    )
    .map(({ rule }) => readsOf(model, rule));
  const fields = reads.flatMap((each) => [...each.fields.keys()]);
  return new Set([
    ...["roles", "active", "email"].map((name) => fieldOf(user, name)),
    ...fields,
    ...fields.flatMap(({ type }) => (isWayBack(type) ? type.entity : [])),
    ...reads.flatMap(({ tables }) => [...tables]),
  ]);
});

/** Flattens one version's effects. Their variables are named by their order, which a rewording leaves alone. */
class StepReader {
  readonly #comparison: Comparison;
  readonly #version: Permissions;

  constructor(comparison: Comparison, version: Permissions) {
    this.#comparison = comparison;
    this.#version = version;
  }

  steps(effects: readonly Effect[], condition: Rule, outer: Substitution = new Map()): Step[] {
    const { model, before } = this.#version;
    const names = new Map(outer);
    const read = (rule: Rule): Rule => before.rule(substituted(rule, names));
    const nameFor = (entity: string): string =>
      `bound${boundCount(names)}_${this.#tableOf(entity).replace(/\W/g, "_")}`;
    return effects.flatMap((effect): Step[] => {
      switch (effect.kind) {
        case "assign":
          return [
            this.#assignment(effect.entity, effect.field, condition, read(effect.record), read(effect.value)),
          ];
        case "create": {
          const { label, name } = entityOf(model, effect.entity);
          const decides = decidingIn(model).has(name);
          const values = effect.values.map(({ field, value }) =>
            this.#assignment(name, field, condition, null, read(value)),
          );
          if (effect.as) names.set(effect.as, renaming(nameFor(name)));
          const made = {
            target: this.#tableOf(name),
            label: `new records of ${label}`,
            decides,
            condition,
            record: null,
            assigned: null,
          };
          return [made, ...values];
        }
        case "take": {
          const entity = entityOf(model, effect.entity);
          const action =
            before.version === "old" && this.#comparison.data.pairing.action("old", entity, effect.action);
          const target = `${this.#tableOf(entity.name)} ${action || effect.action}`;
          return [
            {
              target,
              label: `State of ${entity.label}`,
              decides: true,
              condition,
              record: read(effect.record),
              assigned: null,
            },
          ];
        }
        case "delete": {
          const { plural } = entityOf(model, effect.entity);
          const target = `${this.#tableOf(effect.entity)}-${effect.erases}`;
          return [
            {
              target,
              label: `which ${plural} are kept`,
              decides: true,
              condition,
              record: read(effect.record),
              assigned: null,
            },
          ];
        }
        case "for": {
          const type = itemType(effect.list.type);
          const name = type.kind === "record" ? nameFor(type.entity) : `bound${boundCount(names)}`;
          const list = read(effect.list);
          const isListed = member(variable(name, itemType(list.type)), list);
          return this.steps(
            effect.body,
            allOf([condition, isListed]),
            new Map(names).set(effect.variable, renaming(name)),
          );
        }
        case "if":
          return this.steps(effect.body, allOf([condition, read(effect.condition)]), names);
        case "let": {
          const value = substituted(effect.value, names);
          // One that is too large to write out equals nothing of the other version, which leaves the answer open.
          const unknown = variable(`${before.version}_${effect.variable.replace(/\W/g, "_")}`, value.type);
          names.set(effect.variable, () => (isSmall(value) ? value : unknown));
          return [];
        }
        case "do": {
          const record = substituted(effect.record, names);
          const inner = new Map(names)
            .set(effect.variable, () => record)
            .set(effect.past, renaming(`${nameFor(effect.entity)}_old`));
          return this.steps(effect.body, allOf([condition, isFilled(read(effect.record))]), inner);
        }
        case "call":
          return [];
        default:
          return effect satisfies never;
      }
    });
  }

  #tableOf(entity: string): string {
    return this.#comparison.data.table(this.#version.before.version, entity);
  }

  #assignment(entityName: string, name: string, condition: Rule, record: Rule | null, value: Rule): Step {
    const { model, before } = this.#version;
    const { pairing } = this.#comparison.data;
    const entity = entityOf(model, entityName);
    const field = fieldOf(entity, name);
    const counterpart = pairing.field(before.version, entity, field);
    return {
      target: `${this.#tableOf(entityName)}.${before.version === "old" && counterpart ? counterpart.name : name}`,
      label: `${field.label} of ${entity.label}`,
      decides:
        decidingIn(model).has(field) ||
        (counterpart !== null && decidingIn(pairing[otherThan(before.version)]).has(counterpart)),
      condition,
      record,
      assigned: { field, value },
    };
  }
}

const renamings = new WeakSet<object>();

function renaming(name: string): (each: Rule) => Rule {
  const rename = ({ type }: Rule): Rule => variable(name, type);
  renamings.add(rename);
  return rename;
}

/** Without the names that stand for a rule, which a rewording may add. */
function boundCount(names: Substitution): number {
  return [...names.values()].filter((each) => renamings.has(each)).length;
}
