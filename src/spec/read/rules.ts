import { checkEffects, checkRule, checkTemplate } from "../../rules/check.ts";

import type { Effect, Rule, Template } from "../../rules/tree.ts";
import { BOOLEAN, type Type } from "../../rules/types.ts";
import type { Checked, Permission, RuleContext } from "../../rules/vocabulary.ts";
import { type Draft, doubt, place } from "../draft.ts";
import { type Snippet, slice } from "../markdown/snippet.ts";

/** What a rule may say in each place, besides what it may say anywhere. */
const ALLOWS = {
  "a constant": [],
  "a formula": ["clock"],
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
  "a call": ["clock", "old", "env"],
  "a Receive": ["clock", "env"],
} as const satisfies Record<string, readonly Permission[]>;

export type Place = keyof typeof ALLOWS;

export interface Site {
  readonly place: Place;
  readonly entity: string | null;
  readonly variables?: ReadonlyMap<string, Type>;
}

function contextOf(draft: Draft, site: Site): RuleContext {
  const withoutData = site.place === "a constant" || site.place === "the message of a built-in code";
  const allows: Permission[] = [...ALLOWS[site.place], "matches"];
  return { ...site, vocabulary: draft.vocabulary, allows: withoutData ? allows : [...allows, "records"] };
}

function accept<Result extends object>(
  draft: Draft,
  at: Snippet,
  { result, mistakes }: Checked<Result>,
): Result | null {
  for (const { code, start, end, message, suggestion } of mistakes) {
    draft.report.add(code, slice(at, start, end), message, suggestion);
  }
  return result && place(draft, result, at);
}

/** Null for a blank, and for a mistake, which is reported. */
export function readRule(draft: Draft, at: Snippet | null, site: Site, expected?: Type): Rule | null {
  return at && accept(draft, at, checkRule(at.text, { ...contextOf(draft, site), expected }));
}

export function readCondition(draft: Draft, at: Snippet | null, site: Site): Rule | null {
  return readRule(draft, at, site, BOOLEAN);
}

export function readEffects(draft: Draft, at: Snippet | null, site: Site): readonly Effect[] {
  if (!at) return [];
  const effects = accept(draft, at, checkEffects(at.text, contextOf(draft, site)));
  if (!effects) doubt(draft, at.text);
  return effects ?? [];
}

export function readTemplate(draft: Draft, at: Snippet | null, site: Site): Template | null {
  const links = site.place === "a call";
  return at && accept(draft, at, checkTemplate(at.text, contextOf(draft, site), { links }));
}
