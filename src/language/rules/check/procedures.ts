import { MAX_PROCEDURE_EFFECTS } from "../limits.ts";
import { nameOf } from "../names.ts";
import { substitutedIn } from "../substitute.ts";
import { quoted } from "../syntax/source.ts";
import type { EffectSyntax, Name, Syntax } from "../syntax/syntax.ts";
import type { Effect, Rule, RuleOf } from "../tree.ts";
import { effectsIn } from "../walk.ts";
import type { Checker } from "./checker.ts";
import { either, labelOfEntity } from "./wording.ts";

/** How many effects procedures have added to each text. Twenty that each use the next twice would add a million. */
const addedEffects = new WeakMap<Checker, number>();

/** The effect `do`. The whole text is tried as a label first. */
export function checkDo(
  checker: Checker,
  { whole, splits }: EffectSyntax & { readonly kind: "do" },
  checkTarget: (syntax: Syntax) => { readonly record: Rule; readonly entity: string } | null,
): readonly Effect[] | null {
  const { procedures, vocabulary } = checker.context;
  const has = ({ text }: Name, on: string | null): boolean =>
    procedures?.labels(on).has(nameOf(text)) ?? false;
  const split =
    splits.findLast(({ procedure }) => [...vocabulary.entities.keys()].some((on) => has(procedure, on))) ??
    splits.at(-1);
  if (!split || has(whole, null)) return effectsOf(checker, whole, null);

  const target = checkTarget(split.parseRecord());
  const effects = target && effectsOf(checker, split.procedure, target.entity);
  if (!target || !effects) return null;
  const { type } = target.record;
  const variable = checker.variable("this", type, null).name;
  const past = checker.variable("old", type, null).name;
  const renamed = (name: string) => (each: RuleOf<"variable">) => ({ ...each, name });
  const names = new Map([
    ["this", renamed(variable)],
    ["old", renamed(past)],
  ]);
  return [{ kind: "do", ...target, variable, past, body: substitutedIn(effects, names) }];
}

function effectsOf(checker: Checker, name: Name, on: string | null): readonly Effect[] | null {
  const { procedures } = checker.context;
  const labels = procedures?.labels(on) ?? new Map<string, string>();
  if (!procedures || !labels.has(nameOf(name.text))) {
    const message =
      on === null
        ? `There is no procedure ${quoted(name.text)} here.`
        : `${labelOfEntity(checker, on)} has no procedure ${quoted(name.text)}.`;
    const declare = `Declare it with a heading "#### To ${checker.excerpt(name)}" and a numbered list.`;
    const known = [...labels.values()];
    return checker.unknown(name, message, known, known.length > 0 ? `Use ${either(known)}.` : declare);
  }
  const effects = procedures.effects(nameOf(name.text), on);
  if (effects === null) return null;
  if ("message" in effects) return checker.report("too-complex", name, effects.message, effects.suggestion);
  const added = (addedEffects.get(checker) ?? 0) + effectsIn(effects).length;
  addedEffects.set(checker, added);
  if (added <= MAX_PROCEDURE_EFFECTS) return effects;
  const message = `The procedures that this uses come to more than ${MAX_PROCEDURE_EFFECTS} effects, counting each use.`;
  return checker.report("too-complex", name, message, 'Use a "for" in place of many uses of one procedure.');
}
