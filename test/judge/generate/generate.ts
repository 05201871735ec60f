import { compileSpec } from "../../../src/language/compiler/compile.ts";
import type { Model } from "../../../src/language/model/model.ts";
import { Dice } from "../dice.ts";
import { open } from "../model/app.ts";
import { Undetermined } from "../model/outcome.ts";
import { CALL_EFFECT_FEATURES, CALLS } from "./features/calls.ts";
import { CURRENCIES } from "./features/currencies.ts";
import { addDashboard } from "./features/dashboards.ts";
import { ENTITY_FEATURES } from "./features/entities.ts";
import type { Feature } from "./features/feature.ts";
import { FIELD_RULE_FEATURES } from "./features/field-rules.ts";
import { FOLD_FEATURES } from "./features/folds.ts";
import { GRANT_FEATURES } from "./features/grants.ts";
import { IDIOM_FEATURES } from "./features/idioms.ts";
import { MAIL_IN } from "./features/mail.ts";
import { PRIVATE_LINKS } from "./features/private-links.ts";
import { PROBE_FEATURES } from "./features/probes.ts";
import { PROMISE_FEATURES } from "./features/promises.ts";
import { SCHEDULES } from "./features/schedules.ts";
import { SECRET_FEATURES } from "./features/secrets.ts";
import { VALIDATION_FEATURES } from "./features/validations.ts";
import { ACTION_FEATURES, EFFECT_FEATURES } from "./features/workflow.ts";
import { Plan } from "./plan.ts";
import { print } from "./print.ts";

/** In the order in which they are added. Each can use what those before it have declared. */
export const FEATURES: readonly Feature[] = [
  ...ENTITY_FEATURES,
  CURRENCIES,
  ...FIELD_RULE_FEATURES,
  ...ACTION_FEATURES,
  CALLS,
  { name: "procedures", share: 0.35 },
  ...EFFECT_FEATURES,
  ...CALL_EFFECT_FEATURES,
  MAIL_IN,
  SCHEDULES,
  ...VALIDATION_FEATURES,
  ...GRANT_FEATURES,
  ...IDIOM_FEATURES,
  ...FOLD_FEATURES,
  ...PROBE_FEATURES,
  ...SECRET_FEATURES,
  ...PROMISE_FEATURES,
  PRIVATE_LINKS,
];

export interface Generated {
  readonly spec: Model;
  /** The messages of what the compiler refused, and was left out. */
  readonly mistakes: readonly string[];
}

const TRIES = 20;
const REPAIRS = 3;

/** The same specification for the same seed. No feature is left to a smaller share than `leastShare`. */
export function generate(seed: number, without: readonly string[] = [], leastShare = 0): Generated {
  const dice = new Dice(seed);
  const mistakes: string[] = [];
  for (let tries = 0; tries < TRIES; tries++) {
    const features = FEATURES.filter(
      ({ name, share }) => dice.chance(Math.max(share, leastShare)) && !without.includes(name),
    );
    const plan = new Plan(dice, new Set(features.map(({ name }) => name)));
    for (const { add } of features) add?.(plan);
    addDashboard(plan);
    const spec = compileRepairing(print(plan), mistakes);
    if (spec && canStart(spec)) return { spec, mistakes };
  }
  throw new Error(`Seed ${seed} gives no specification that compiles:\n${mistakes.join("\n")}`);
}

const FOR_SECRETS = ["states", "reading by row and field", ...SECRET_FEATURES.map(({ name }) => name)];

/** A small specification with little besides its secrets, of which the verifier is quick to say what it thinks. */
export function generateSecrets(seed: number): Generated {
  const others = FEATURES.filter(
    ({ name, share }) => name === "promises" || (share < 1 && !FOR_SECRETS.includes(name)),
  );
  return generate(
    seed,
    others.map(({ name }) => name),
    1,
  );
}

/** The generator does not know every limit of the language, such as which formulas Unique takes. It leaves out what is refused. */
function compileRepairing(source: string, mistakes: string[]): Model | null {
  let lines = source.split("\n");
  for (let repairs = 0; repairs <= REPAIRS; repairs++) {
    const { model, diagnostics } = compileSpec(lines.join("\n"));
    if (model) return model;
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    const crash = errors.find(({ code }) => code === "internal");
    if (crash) throw new Error(`${crash.message}\n${lines.join("\n")}`);
    mistakes.push(...errors.map(({ code, message }) => `${code}: ${message}`));
    lines = lines.flatMap((text, index) => {
      const error = errors.find(({ line }) => line === index + 1);
      if (!error) return text;
      const cells = text.split("|");
      const cell = text.slice(0, error.column).split("|").length - 1;
      return error.code === "cycle" && cell > 2 ? cells.with(cell, " ").join("|") : [];
    });
  }
  return null;
}

export function canStart(spec: Model): boolean {
  const opened = open(spec);
  return !(opened instanceof Undetermined) && opened.refusal === null;
}
