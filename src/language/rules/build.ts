import type { Value } from "../../common/values/value.ts";
import type { ListWalk, Operation, Rule, RuleOf } from "./tree.ts";
import { BOOLEAN, itemType, listType, recordType, type Type } from "./types.ts";

// Rules made by code rather than read from text. What is known to be true or false is folded away.

export const TRUE: Rule = literal(true, BOOLEAN);
export const FALSE: Rule = literal(false, BOOLEAN);

export function literal(value: Value, type: Type): Rule {
  return { kind: "literal", value, type };
}

export function nothing(type: Type): Rule {
  return literal(type.kind === "list" ? [] : null, type);
}

export function isTrue(rule: Rule): boolean {
  return rule.kind === "literal" && rule.value === true;
}

export function isFalse(rule: Rule): boolean {
  return rule.kind === "literal" && rule.value === false;
}

export function variable(name: string, type: Type): Rule {
  return { kind: "variable", name, type };
}

export function thisRecord(entity: string): Rule {
  return variable("this", recordType(entity));
}

export function isVariable(rule: Rule, name: string): boolean {
  return rule.kind === "variable" && rule.name === name;
}

export function fieldRule(of: Rule, field: { readonly name: string; readonly ruleType: Type }): Rule {
  if (of.type.kind !== "record") throw new Error(`Only a record has the field "${field.name}"`);
  return { kind: "field", of, entity: of.type.entity, field: field.name, type: field.ruleType };
}

export function allRecords(entity: string): Rule {
  return { kind: "all", entity, type: listType(recordType(entity)) };
}

export function allOf(rules: readonly Rule[]): Rule {
  if (rules.some(isFalse)) return FALSE;
  const items = rules.filter((rule) => !isTrue(rule));
  return items.length > 1 ? { kind: "and", items, type: BOOLEAN } : (items[0] ?? TRUE);
}

export function anyOf(rules: readonly Rule[]): Rule {
  if (rules.some(isTrue)) return TRUE;
  const items = rules.filter((rule) => !isFalse(rule));
  return items.length > 1 ? { kind: "or", items, type: BOOLEAN } : (items[0] ?? FALSE);
}

export function not(of: Rule): Rule {
  return { kind: "not", of, type: BOOLEAN };
}

/** Null equals nothing. */
export function equal(left: Rule, right: Rule): Rule {
  return { kind: "equal", left, right, strict: true, type: BOOLEAN };
}

/** Null equals null. */
export function same(left: Rule, right: Rule): Rule {
  return { kind: "equal", left, right, strict: false, type: BOOLEAN };
}

export function isFilled(value: Rule): Rule {
  return not(same(value, nothing(value.type)));
}

export function member(item: Rule, list: Rule): Rule {
  return { kind: "member", item, list, strict: true, type: BOOLEAN };
}

export function apply(operation: Operation, items: readonly Rule[], type: Type): Rule {
  return { kind: "apply", operation, items, type };
}

/** `value` where the condition is true, and nothing elsewhere. */
export function onlyIf(condition: Rule, value: Rule): Rule {
  if (isTrue(condition)) return value;
  if (isFalse(condition)) return nothing(value.type);
  return { kind: "if", condition, yes: value, no: nothing(value.type), type: value.type };
}

export function about(record: Rule, body: Rule): Rule {
  if (isVariable(record, "this") || isFalse(body)) return body;
  return { kind: "about", record, body, type: body.type };
}

let generatedNames = 0;

export function walk(kind: ListWalk, list: Rule, bodyOf: (item: Rule) => Rule): Rule {
  const name = `each@${generatedNames++}`;
  const body = bodyOf(variable(name, itemType(list.type)));
  const mapped = body.type.kind === "list" ? body.type : listType(body.type);
  const type = { filter: list.type, sort: list.type, map: mapped, some: BOOLEAN, every: BOOLEAN }[kind];
  return { kind, list, variable: name, body, type };
}

/** The records of a list of which `condition`, a rule about `this`, is true. */
export function where(list: Rule, condition: Rule): Rule {
  return isTrue(condition) ? list : walk("filter", list, (item) => about(item, condition));
}

/** The chain of records to which a reference of their own entity leads from `record`. */
export function ancestors(record: Rule, name: string, link: (each: Rule) => Rule): Rule {
  const body = link(variable(name, record.type));
  return { kind: "ancestors", record, variable: name, body, type: listType(record.type) };
}

/** The record that a chain starts from, and then the chain: all whose link it reads. */
export function withStart(chain: RuleOf<"ancestors">): Rule {
  const { record, type } = chain;
  return { kind: "concatenate", items: [{ kind: "list", items: [record], type }, chain], type };
}

export function conjunctsOf(rule: Rule): Rule[] {
  return rule.kind === "and" ? rule.items.flatMap(conjunctsOf) : [rule];
}
