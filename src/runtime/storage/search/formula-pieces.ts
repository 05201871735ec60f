import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Field, Model, Path } from "../../../language/model/model.ts";
import { isVariable } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { indexedKind } from "./columns.ts";
import { plainWords } from "./words.ts";

// A formula that reads other records has no column to index. Most such texts only join fixed words and fields, as
// `number + " for " + customer.name` does, and then the indexes of those fields say which records can hold a word.

export interface Pieces {
  /** The fixed words, each after a space. `ANY_NUMBER` is among them if a number or a date is written out. */
  readonly words: string;
  /** To texts that are in an index. */
  readonly paths: readonly Path[];
}

const ANY_NUMBER = " #";

const NONE: Pieces = { words: "", paths: [] };

function together(all: readonly (Pieces | null)[]): Pieces | null {
  if (!all.every((each) => each !== null)) return null;
  return { words: all.map(({ words }) => words).join(""), paths: all.flatMap(({ paths }) => paths) };
}

function joinedIn(rule: Rule): Rule[] {
  return rule.kind === "apply" && rule.operation === "concat" ? rule.items.flatMap(joinedIn) : [rule];
}

/** Whether no word can run on from the one into the other. */
function areApart(before: Rule, after: Rule): boolean {
  const fixed = (rule: Rule): string => (rule.kind === "literal" ? String(rule.value ?? "") : "");
  return /[\s\p{P}]$/u.test(fixed(before)) || /^[\s\p{P}]/u.test(fixed(after));
}

/** Null unless the rule is a path from `this`. */
export function pathOf(rule: Rule): Path | null {
  if (isVariable(rule, "this")) return [];
  if (rule.kind !== "field") return null;
  const before = pathOf(rule.of);
  return before && [...before, rule.field];
}

/** Null if the formula's text can hold words that come from elsewhere. */
export function piecesOf(model: Model, field: Field): Pieces | null {
  function ofField(path: Path, last: Field): Pieces | null {
    const { ruleType, formula } = last;
    if (ruleType.kind === "text" && ruleType.choices && !formula)
      return { words: ` ${plainWords(ruleType.choices.join(" "))}`, paths: [] };
    if (formula?.stored !== false) return indexedKind(last) ? { words: "", paths: [path] } : null;
    const inner = formula.frozenWhen ? null : piecesOf(model, last);
    return inner && { ...inner, paths: inner.paths.map((rest) => [...path.slice(0, -1), ...rest]) };
  }

  function of(rule: Rule): Pieces | null {
    if (rule.kind === "literal")
      return rule.value === null ? NONE : { words: ` ${plainWords(String(rule.value))}`, paths: [] };
    if (rule.kind === "if") return together([of(rule.yes), of(rule.no)]);
    if (rule.kind === "field") {
      const path = pathOf(rule);
      return path && ofField(path, fieldOf(entityOf(model, rule.entity), rule.field));
    }
    if (rule.kind !== "apply") return null;
    if (rule.operation === "numberText" || rule.operation === "dateText")
      return { words: ANY_NUMBER, paths: [] };
    if (rule.operation === "upper" || rule.operation === "lower") return together(rule.items.map(of));
    if (rule.operation !== "concat") return null;
    const items = joinedIn(rule);
    const isSpaced = items.slice(1).every((item, index) => areApart(items[index] as Rule, item));
    return isSpaced ? together(items.map(of)) : null;
  }

  return field.formula && of(field.formula.rule);
}

/** The longest of the words that only a field can have given; null if the fixed words could account for them all. */
export function wordFromField(fixed: string, words: string): string | null {
  const isFixed = (word: string): boolean =>
    fixed.includes(` ${word}`) || (fixed.includes(ANY_NUMBER) && /^\d/.test(word));
  const others = words.split(" ").filter((word) => !isFixed(word));
  return others.toSorted((a, b) => b.length - a.length)[0] ?? null;
}
