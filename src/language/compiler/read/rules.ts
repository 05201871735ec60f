import { type Snippet, slice } from "../../../common/syntax/markdown/snippet.ts";
import { checkEffects, checkNamedRule, checkRule, checkTemplate } from "../../rules/check.ts";
import type { Syntax } from "../../rules/syntax/syntax.ts";
import type { Effect, Rule, Template } from "../../rules/tree.ts";
import { BOOLEAN, type Type } from "../../rules/types.ts";
import type { Checked, Permission, RuleContext } from "../../rules/vocabulary.ts";
import { templateWithCurrencies } from "../currencies/display.ts";
import { type Draft, markUncertain, place } from "../draft.ts";
import type { Topic } from "../outline/topic.ts";

/** What a rule may say in each place, besides what it may say anywhere. */
const ALLOWS = {
  "a constant": [],
  "a named rule": ["me", "clock", "env", "can read"],
  "a formula": ["clock"],
  "Frozen when": [],
  "a sequence": ["clock"],
  "a default": ["me", "clock"],
  "a Required rule": ["me", "clock", "old"],
  "Choose from": ["me", "clock"],
  "Show when": ["me", "clock"],
  Within: ["me", "clock", "can read"],
  "a grant": ["me", "clock", "can read"],
  "a When": ["me", "clock"],
  "an effect": ["me", "clock", "old"],
  "a timer": ["clock"],
  "a timer's After": [],
  "a timer's effects": ["clock", "old"],
  "the When of an auto action": [],
  "the effects of an auto action": ["clock", "old"],
  "a validation": ["me", "clock", "old"],
  "a message": ["me", "clock", "old"],
  "the message of a built-in code": [],
  "a promise": ["me", "clock"],
  "a promise about what exists": ["clock"],
  "a screen": ["me", "clock"],
  "a document": ["clock"],
  "a call": ["clock", "old", "env"],
  "a schedule": ["clock"],
  "a Receive": ["clock", "env"],
} as const satisfies Record<string, readonly Permission[]>;

export type Place = keyof typeof ALLOWS;

export interface RuleLocation {
  readonly place: Place;
  readonly entity: string | null;
  readonly variables?: ReadonlyMap<string, Type>;
  readonly objection?: RuleContext["objection"];
  readonly linkTo?: RuleContext["linkTo"];
}

function contextOf(draft: Draft, location: RuleLocation): RuleContext {
  const withoutData = location.place === "a constant" || location.place === "the message of a built-in code";
  const allows: Permission[] = [...ALLOWS[location.place], "matches", "ranges"];
  return { ...location, vocabulary: draft.vocabulary, allows: withoutData ? allows : [...allows, "records"] };
}

function accept<Result extends object>(
  draft: Draft,
  at: Snippet,
  { result, mistakes, warnings }: Checked<Result>,
): Result | null {
  for (const { code, start, end, message, suggestion } of [...mistakes, ...warnings]) {
    draft.report.add(code, slice(at, start, end), message, suggestion);
  }
  return result && place(draft, result, at);
}

/** Null for a blank, and for a mistake, which is reported. */
export function readRule(
  draft: Draft,
  at: Snippet | null,
  location: RuleLocation,
  expected?: Type,
): Rule | null {
  return at && accept(draft, at, checkRule(at.text, { ...contextOf(draft, location), expected }));
}

/** What each use may say is checked there. */
export function readNamedRule(draft: Draft, at: Snippet, parameters: readonly string[]): Syntax | null {
  const context = contextOf(draft, { place: "a named rule", entity: null });
  return accept(draft, at, checkNamedRule(at.text, parameters, context));
}

export function readCondition(draft: Draft, at: Snippet | null, location: RuleLocation): Rule | null {
  return readRule(draft, at, location, BOOLEAN);
}

/** `do` can name the procedures of `topic`, besides those of the entity. */
export function readEffects(
  draft: Draft,
  at: Snippet | null,
  location: RuleLocation,
  topic?: Topic,
): readonly Effect[] {
  if (!at) return [];
  const context = contextOf(draft, location);
  const procedures = draft.procedures.visibleAt(context, topic);
  const effects = accept(draft, at, checkEffects(at.text, { ...context, procedures }));
  if (!effects) markUncertain(draft, at.text);
  return effects ?? [];
}

export function readTemplate(draft: Draft, at: Snippet | null, location: RuleLocation): Template | null {
  const links = location.place === "a call";
  const template = at && accept(draft, at, checkTemplate(at.text, contextOf(draft, location), { links }));
  return at && template && place(draft, templateWithCurrencies(draft, template), at);
}
