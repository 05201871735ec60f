import { listNameOf, nameOf } from "../names.ts";
import { quoted } from "../syntax/source.ts";
import type { Name } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import { listType, recordType } from "../types.ts";
import type { Binding, Checker } from "./checker.ts";
import { isFunction } from "./functions.ts";
import { givenContext } from "./given-context.ts";

/** What a name stands for: a rule, null if that is a mistake, or undefined if it is not known. */
type Meaning = Rule | null | undefined;

export function thisRecord(checker: Checker): Rule | null {
  const { entity } = checker.context;
  return entity === null ? null : { kind: "variable", name: "this", type: recordType(entity) };
}

export function fieldOf(checker: Checker, of: Rule | null, field: string): Meaning {
  if (of?.type.kind !== "record") return undefined;
  const { entity } = of.type;
  const { entities, broken } = checker.context.vocabulary;
  const words = entities.get(entity)?.fields.get(field);
  if (words) return { kind: "field", of, entity, field, type: words.ruleType };
  return broken.has(`${entity}.${field}`) || broken.has(entity) ? null : undefined;
}

export function fieldNames(checker: Checker, of: Rule | null): string[] {
  if (of?.type.kind !== "record") return [];
  return [...(checker.context.vocabulary.entities.get(of.type.entity)?.fields.keys() ?? [])];
}

function boundMeaning(checker: Checker, { name, variable, by }: Binding, text: string): Meaning {
  if (by === "position") return undefined;
  if (name === text) return variable && { ...variable };
  return by === "filter" ? fieldOf(checker, variable, text) : undefined;
}

function builtInMeaning(checker: Checker, name: Name): Meaning {
  const { text } = name;
  if (text === "me") {
    return checker.permits("me", name) ? { kind: "variable", name: text, type: recordType("user") } : null;
  }
  if (text !== "this" && text !== "old") return undefined;
  if (checker.parameters) {
    const message = `A named rule sees only its parameters, and not "${text}".`;
    return checker.report("not-allowed-here", name, message, `Add a parameter, and give "${text}" for it.`);
  }
  if (text === "old" && !checker.permits("old", name)) return null;
  const record = thisRecord(checker);
  if (record) return { kind: "variable", name: text, type: record.type };
  return checker.report(
    "not-allowed-here",
    name,
    `There is no record in ${checker.context.place}.`,
    `Remove "${text}".`,
  );
}

function declaredMeaning(checker: Checker, name: Name): Meaning {
  const { constants, entities, broken } = checker.context.vocabulary;
  const constant = constants.get(name.text);
  if (constant) {
    checker.context.vocabulary.usedConstants?.add(name.text);
    return { kind: "literal", value: constant.value, type: constant.type, constant: name.text };
  }
  for (const [entity, { label }] of entities) {
    if (listNameOf(label) !== name.text) continue;
    // Far likelier than the list of all records is the field of that name, written as its label.
    const isField = fieldNames(checker, thisRecord(checker)).includes(entity);
    if (isField && !checker.context.allows.includes("records")) return undefined;
    return checker.permits("records", name)
      ? { kind: "all", entity, type: listType(recordType(entity)) }
      : null;
  }
  return broken.has(name.text) || broken.has(nameOf(name.text)) ? null : undefined;
}

/** The innermost meaning wins: bound names and a filter's fields, then the record's, then the rest. */
export function meaningOf(checker: Checker, name: Name): Meaning {
  for (const binding of checker.bindings.toReversed()) {
    const bound = boundMeaning(checker, binding, name.text);
    if (bound !== undefined) return bound;
  }
  const argument = checker.parameters?.get(name.text);
  if (argument !== undefined) return argument && { ...argument };
  const type = checker.context.variables?.get(name.text);
  if (type?.kind === "context") return givenContext(name.text, type);
  if (type) return { kind: "variable", name: name.text, type };
  const builtIn = builtInMeaning(checker, name);
  if (builtIn !== undefined) return builtIn;
  const field = fieldOf(checker, thisRecord(checker), name.text);
  return field === undefined ? declaredMeaning(checker, name) : field;
}

function* knownNames(checker: Checker): Generator<string> {
  const { variables, vocabulary, allows } = checker.context;
  for (const { name, variable, by } of checker.bindings.toReversed()) {
    if (by !== "position") yield name;
    if (by === "filter") yield* fieldNames(checker, variable);
  }
  yield* checker.parameters?.keys() ?? [];
  yield* variables?.keys() ?? [];
  yield* fieldNames(checker, thisRecord(checker));
  yield* vocabulary.constants.keys();
  if (allows.includes("records"))
    for (const { label } of vocabulary.entities.values()) yield listNameOf(label);
  yield* ["true", "false", "null", "this", ...allows.filter((word) => word === "me" || word === "old")];
}

export function checkName(checker: Checker, name: Name): Rule | null {
  const meaning = meaningOf(checker, name);
  if (meaning !== undefined) return meaning;
  // It may well be a field of the items that a misspelt list was meant to give.
  if (checker.bindings.some(({ by, variable }) => by === "filter" && !variable)) return null;
  const { text } = name;
  const record = text === "link" ? thisRecord(checker) : null;
  const link = record && checker.context.linkTo?.(record);
  if (link) return link;
  const message = `${quoted(text)} is not a known name.`;
  if (text === "env") {
    return checker.permits("env", name)
      ? checker.report("syntax", name, '"env" needs a name.', "Write env.NAME.")
      : null;
  }
  const isOfItem = ({ by, variable }: Binding): boolean =>
    by === "position" && (text === "item" || fieldNames(checker, variable).includes(text));
  if (checker.bindings.some(isOfItem)) {
    const reason = `A bracket that gives a number is a position, which cannot read ${quoted(text)} of the item.`;
    return checker.report("wrong-type", name, reason, `To filter, compare it, as in [${text} > 0].`);
  }
  if (isFunction(checker, text)) {
    const call = text === "today" || text === "now" ? `${text}()` : `${text}(…)`;
    return checker.report("unknown-name", name, message, `Write ${call} to use the function.`);
  }
  return checker.unknown(
    name,
    message,
    knownNames(checker),
    checker.parameters
      ? "A named rule sees no fields but through its parameters. Write parameter.field."
      : `If it is text, write ${quoted(text)} with its quotes.`,
  );
}
