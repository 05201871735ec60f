import { RULE_KEYWORDS } from "../../../common/syntax/keywords.ts";
import type { Snippet } from "../../../common/syntax/markdown/snippet.ts";
import type { Value } from "../../../common/values/value.ts";
import { compileRule } from "../../rules/evaluate.ts";
import { RangeTooLong } from "../../rules/limits.ts";
import { RESERVED_NAMES } from "../../rules/names.ts";
import { type EvaluationContext, rootScope } from "../../rules/scope.ts";
import { isMark, tokenize } from "../../rules/syntax/lexer.ts";
import { Source } from "../../rules/syntax/source.ts";
import type { Rule } from "../../rules/tree.ts";
import { type Draft, place, placeOf } from "../draft.ts";
import { dependencyOrder, showCycle } from "../graph.ts";
import type { Row } from "../outline/tables.ts";
import { quote } from "../report.ts";
import { readNamedRule, readRule } from "./rules.ts";

const NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u;
const RESERVED = new Set<string>([...RESERVED_NAMES, "env"]);
/** Constants that double each other would otherwise fill the memory. */
const MAX_TEXT = 100_000;

/** The value of a rule that was checked to read no record, clock or environment. */
export function constantValue(draft: Draft, rule: Rule): Value {
  const context: EvaluationContext = {
    now: "1970-01-01T00:00:00.000Z",
    timeZone: draft.settings.timeZone,
    field: () => null,
    all: () => [],
    record: (entity, id) => ({ entity, id }),
    env: () => null,
  };
  try {
    return compileRule(rule)(rootScope(context, null));
  } catch (error) {
    if (!(error instanceof RangeTooLong)) throw error;
    draft.report.add("too-complex", placeOf(draft, rule), `Here ${error.message}.`, "Shorten it.");
    draft.report.silenceLine(placeOf(draft, rule));
    return rule.type.kind === "list" ? [] : null;
  }
}

/** A row of section 9. */
interface Declared {
  readonly row: Row;
  readonly name: string;
  /** Null for a constant. */
  readonly parameters: readonly string[] | null;
}

/** Reads the constants and the named rules, each after those that it uses. */
export function readConstants(draft: Draft, rows: readonly Row[]): void {
  const declared = declare(draft, rows);
  const { order, cycles } = dependencyOrder(declared.keys(), (key) => {
    const { row, parameters } = declared.get(key) as Declared;
    const words = namesIn(row.get("Value")?.text ?? "");
    return words.filter((word) => declared.has(word) && !parameters?.includes(word));
  });
  for (const cycle of cycles) {
    const { row, parameters } = declared.get(cycle[0]) as Declared;
    const at = row.get("Value");
    const [message, suggestion] = parameters
      ? ["A named rule uses itself", "To follow a reference to any depth, use ancestors(record, field)."]
      : ["A constant depends on itself", "Give one of them a plain value."];
    if (at) draft.report.add("cycle", at, `${message}: ${showCycle(cycle)}.`, suggestion);
  }
  const circular = new Set(cycles.flat());
  for (const key of order) {
    const { row, name, parameters } = declared.get(key) as Declared;
    if (!parameters) define(draft, name, row);
    else if (!circular.has(key)) defineRule(draft, name, parameters, row);
  }
}

/** By `NAME` or `name()`. Each is broken until it has a value, so that those that use a failed one fail quietly. */
function declare(draft: Draft, rows: readonly Row[]): Map<string, Declared> {
  const declared = new Map<string, Declared>();
  const seen = new Map<string, Snippet>();
  for (const row of rows) {
    const at = row.need("Name", "Give the constant a name, such as MAX_DAYS.");
    if (!at) continue;
    const [, head = at.text, list] = /^([^(]*)\(([^()]*)\)$/.exec(at.text) ?? [];
    const name = head.trim();
    const parameters =
      list === undefined ? null : list.trim() === "" ? [] : list.split(",").map((each) => each.trim());
    if (!draft.report.once(seen, name, at, `The ${parameters ? "rule" : "constant"} ${name}`)) continue;
    const key = parameters ? `${name}()` : name;
    const isUsable = checkName(draft, at, name, parameters !== null);
    if (isUsable) draft.vocabulary.broken.add(key);
    if (isUsable && checkParameters(draft, at, parameters ?? []))
      declared.set(key, { row, name, parameters });
  }
  return declared;
}

function checkName(draft: Draft, at: Snippet, name: string, isOfRule: boolean): boolean {
  if (RESERVED.has(name)) {
    draft.report.add("reserved-name", at, `${quote(name)} has a meaning in rules.`, "Choose another name.");
    return false;
  }
  if (NAME.test(name)) return true;
  const example = isOfRule || name.includes("(") ? "is_late(invoice, days)" : "MAX_DAYS";
  const suggestion = `Use letters, digits and _, beginning with a letter, as in ${example}.`;
  draft.report.add("bad-value", at, `A rule could not use the name ${quote(name)}.`, suggestion);
  draft.report.excuse(name);
  return false;
}

function checkParameters(draft: Draft, at: Snippet, parameters: readonly string[]): boolean {
  const twice = parameters.find((name, index) => parameters.indexOf(name) < index);
  if (twice === undefined) return parameters.every((name) => checkName(draft, at, name, true));
  draft.report.add("duplicate", at, `Two parameters are named ${quote(twice)}.`, "Rename one of them.");
  return false;
}

/** The words of a rule that may be constants, and as `name()` those that it calls: not in a text, after a dot, or the key of a context. */
function namesIn(text: string): string[] {
  const tokens = tokenize(new Source(text)) ?? [];
  return tokens.flatMap((token, index) => {
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    if (token.kind !== "word" || isMark(before, ".") || isMark(after, ":")) return [];
    if (!isMark(after, "(")) return token.text;
    // The last word of `working time(…)` is no call of `time`.
    const isLastWord = before?.kind === "word" && !RULE_KEYWORDS.has(before.text);
    return isLastWord || (token.text === "time" && isMark(tokens[index - 2], "date"))
      ? []
      : `${token.text}()`;
  });
}

function defineRule(draft: Draft, name: string, parameters: readonly string[], row: Row): void {
  const at = row.need("Value", "Give it a rule, such as invoice.total - invoice.paid.");
  const syntax = at && readNamedRule(draft, at, parameters);
  if (!at || !syntax) return;
  draft.vocabulary.namedRules.set(name, { parameters, text: at.text, syntax, line: draft.report.lineOf(at) });
  draft.vocabulary.broken.delete(`${name}()`);
}

function define(draft: Draft, name: string, row: Row): void {
  const at = row.need("Value", 'Give it a value, such as 500 or "EU".');
  const rule = readRule(draft, at, { place: "a constant", entity: null });
  if (!at || !rule) return;
  const value = constantValue(draft, rule);
  if (value === null && rule.type.kind !== "null") {
    draft.report.add(
      "bad-value",
      at,
      `${name} works out as null.`,
      "Look for a division by zero or a date that does not exist.",
    );
  } else if (typeof value === "string" && value.length > MAX_TEXT) {
    draft.report.add("too-complex", at, `${name} is longer than ${MAX_TEXT} characters.`, "Shorten it.");
  } else {
    const constant = {
      line: draft.report.lineOf(at),
      type: rule.type,
      value,
      meaning: row.get("Meaning")?.text ?? "",
    };
    draft.constants.set(name, place(draft, constant, at));
    draft.vocabulary.broken.delete(name);
  }
}
