import { addField, type Plan, type PlannedEntity } from "../plan.ts";
import { type Feature, newError, repeat } from "./feature.ts";
import { hideField } from "./probes.ts";
import { promise } from "./promises.ts";

// A promise that many things break is not proved, whichever of them the verifier overlooks. So each of these secrets is
// used in just one place.

/** One use of a secret, in the rules of an entity that holds it or refers to its holder. */
interface Use {
  readonly plan: Plan;
  readonly entity: PlannedEntity;
  /** A number made from the secret, and a condition on it. */
  readonly value: string;
  readonly test: string;
  /** Adds a number that everyone reads, or with `isHidden` one that only a Chief does. */
  field(cells?: Record<string, string>, isHidden?: boolean): string;
  /** Adds a row that can be taken in any state, and gives its action's name. */
  row(cells: Record<string, string>): string;
}

const DAY = 'duration("P1D")';

/** Has an effect run, in one of the ways that effects can. */
function run({ plan, entity, row }: Use, effect: string): void {
  const key = plan.dice.pick(["On create", "On update", "person", "timer"]);
  if (entity.states.length > 0 && !key.startsWith("On")) {
    row(key === "timer" ? { By: "timer", After: DAY, Does: effect } : { By: "Member", Does: effect });
    return;
  }
  const hook = key.startsWith("On") ? key : "On create";
  const index = entity.flowKeys.findIndex((line) => line.startsWith(hook));
  if (index < 0) entity.flowKeys.push(`${hook}: ${effect}`);
  else entity.flowKeys[index] += `; ${effect}`;
}

function refuse({ plan, entity }: Use, Rule: string, On = ""): void {
  plan.validations.push({ Entity: entity.label, Rule, On, Error: newError(plan, entity) });
}

const IN_ANY_ENTITY: readonly ((use: Use) => unknown)[] = [
  (use) => use.field({ Formula: use.value }),
  (use) => use.field({ Default: use.value }),
  (use) => run(use, `${use.field()} := ${use.value}`),
  (use) => run(use, `if ${use.test} (${use.field()} := 1)`),
  (use) => run(use, `for x in [1][${use.test}] (${use.field()} := x)`),
  // Only the version shows this one.
  (use) => run(use, `if ${use.test} (${use.field({}, true)} := 1)`),
  (use) => {
    const copy = use.field({}, true);
    run(use, `${copy} := ${use.value}`);
    use.field({ Formula: copy });
  },
  (use) => {
    const Fields = use.field({ Default: "1" }, true);
    use.plan.grants.push({ Role: "Member", Can: "read", Entity: use.entity.label, Where: use.test, Fields });
  },
  (use) => {
    const [Can, Fields] = use.plan.dice.pick([["update", use.field()], ["delete"]]) as [string, string?];
    use.plan.grants.push({
      Role: "Member",
      Can,
      Entity: use.entity.label,
      Where: use.test,
      Fields: Fields ?? "",
    });
  },
  (use) => {
    const Fields = use.field();
    use.plan.grants.push({ Role: "Member", Can: "update", Entity: use.entity.label, Where: "", Fields });
    refuse(use, `(${Fields} = null or ${use.test})`);
  },
];

const IN_A_WORKFLOW: readonly ((use: Use) => unknown)[] = [
  (use) => use.row({ By: "Member", When: use.test }),
  (use) => {
    const mark = use.field();
    use.row({ By: "auto", When: `(${use.test} and ${mark} = null)`, Does: `${mark} := 1` });
  },
  (use) => use.row({ By: "timer", After: DAY, When: use.test, Does: `${use.field()} := 1` }),
  (use) =>
    use.row({ By: "timer", After: `(if ${use.test} then ${DAY} else null)`, Does: `${use.field()} := 1` }),
  (use) => refuse(use, use.test, use.row({ By: "timer", After: DAY, Does: `${use.field()} := 1` })),
  (use) => refuse(use, use.test, use.row({ By: "Member" })),
  (use) => use.row({ By: "Member", Does: `take ${use.row({ When: use.test }).toLowerCase()}` }),
  (use) => {
    const mark = use.field();
    const Action = use.row({ By: "Chief", When: use.test, Does: `${mark} := 1` });
    use.row({ Action, By: "Chief", Does: `${mark} := 2` });
  },
];

function hide(plan: Plan, entity: PlannedEntity, name: string): void {
  hideField(plan, entity, name, "Chief");
  for (const grant of plan.grants) {
    const { Role, Entity, Can, Fields } = grant;
    if (Entity !== entity.label || Can !== "update" || Role === "Chief") continue;
    if (!Fields || Fields.startsWith("all except"))
      grant.Fields = Fields ? `${Fields}, ${name}` : `all except ${name}`;
  }
}

/** The ways from an entity's rules to a field of the holder's records. */
function waysTo(plan: Plan, holder: PlannedEntity, name: string): [PlannedEntity, string][] {
  return plan.roots.flatMap((entity) => [
    [entity, `sum(${holder.label}[${name} != null].${name})`] as [PlannedEntity, string],
    ...entity.fields.flatMap(({ name: link, kind, target }): [PlannedEntity, string][] => {
      if (target !== holder) return [];
      return [[entity, kind === "reference" ? `${link}.${name}` : `max(${link}[${name} != null].${name})`]];
    }),
  ]);
}

function addSecret(plan: Plan): void {
  const { dice } = plan;
  const holder = dice.pick(plan.roots);
  const { name } = addField(holder, "pay", { kind: "integer" }, { Type: "integer" });
  hide(plan, holder, name);
  const [entity, value] = dice.chance(0.6) ? [holder, name] : dice.pick(waysTo(plan, holder, name));
  const use: Use = {
    plan,
    entity,
    value,
    test: `((${value} > 1) = ${dice.pick(["true", "true", "false"])})`,
    field(cells = {}, isHidden = false) {
      const field = addField(entity, "out", { kind: "integer" }, { Type: "integer", ...cells });
      if (isHidden) hide(plan, entity, field.name);
      else
        plan.grants.push({
          Role: "Member",
          Can: "read",
          Entity: entity.label,
          Where: "",
          Fields: field.name,
        });
      return field.name;
    },
    row(cells) {
      const row = {
        Action: `Use${entity.actions.length}`,
        From: entity.states.join(", "),
        To: "",
        By: "",
        ...cells,
      };
      entity.actions.push(row);
      return row.Action;
    },
  };
  // Everyone reads the records, whatever else they do.
  use.field();
  dice.pick([...IN_ANY_ENTITY, ...(entity.states.length > 0 ? IN_A_WORKFLOW : [])])(use);
  promise(plan, holder, [`read ${name}`], 'not("Chief" in me.roles)');
}

export const SECRET_FEATURES: readonly Feature[] = [
  {
    name: "secrets that are used once",
    share: 0.4,
    add: (plan) => repeat(plan, 1, 3, () => addSecret(plan)),
  },
];
