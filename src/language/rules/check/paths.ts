import type { ContextValue } from "../../../common/values/value.ts";
import { apply, isVariable, literal } from "../build.ts";
import { quoted } from "../syntax/source.ts";
import type { Name, SyntaxOf } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import { INTEGER, listType, TEXT, type Type } from "../types.ts";
import type { Checker } from "./checker.ts";
import { JSON_TYPE } from "./conform.ts";
import { check } from "./expression.ts";
import { fieldNames, fieldOf, meaningOf } from "./names.ts";
import { dayOf } from "./temporal.ts";
import { either, labelOfEntity, nounFor } from "./wording.ts";

const DATE_PARTS = ["year", "month", "day"] as const;

export function checkMember(checker: Checker, { of, name }: SyntaxOf<"member">): Rule | null {
  if (of.kind === "name" && of.name.text === "env" && meaningOf(checker, of.name) === undefined) {
    const allowed =
      checker.permits("env", of.name) && isOneWord(checker, name, 'Write it with "_" for spaces.');
    return allowed ? { kind: "env", name: name.text, type: TEXT } : null;
  }
  const owner = check(checker, of);
  return owner && memberOf(checker, owner, name);
}

/** The name of a webhook's header is the same in any case. */
export function jsonMemberOf(of: Rule, key: string): Rule {
  return { kind: "json-get", of, key: isVariable(of, "headers") ? key.toLowerCase() : key, type: JSON_TYPE };
}

function isOneWord(checker: Checker, name: Name, suggestion: string): boolean {
  if (!name.text.includes(" ")) return true;
  checker.report("syntax", name, "A name has no spaces.", suggestion);
  return false;
}

function memberOf(checker: Checker, of: Rule, name: Name): Rule | null {
  const { type } = of;
  const lacking = (names: readonly string[], otherwise: string): null =>
    checker.unknown(name, `There is no ${quoted(name.text)} in ${nounFor(checker, type)}.`, names, otherwise);
  switch (type.kind) {
    case "record": {
      const field = fieldOf(checker, of, name.text);
      if (field !== undefined) return field;
      const link = name.text === "link" ? checker.context.linkTo?.(of) : undefined;
      return link ?? unknownField(checker, of, type.entity, name);
    }
    case "list":
      return mapMember(checker, of, type.item, name);
    case "json":
      if (!isOneWord(checker, name, `Write [${quoted(name.text)}] in place of the dot and the name.`))
        return null;
      return jsonMemberOf(of, name.text);
    case "context": {
      const entry = type.entries.get(name.text);
      const keys = [...type.entries.keys()];
      return entry ? entryOf(checker, of, name, entry) : lacking(keys, `Use ${either(keys)}.`);
    }
    case "date":
    case "date-time": {
      const part = DATE_PARTS.find((candidate) => candidate === name.text);
      return part ? apply(part, [dayOf(of)], INTEGER) : lacking(DATE_PARTS, `Use ${either(DATE_PARTS)}.`);
    }
    case "duration":
      if (name.text === "days") return apply("days", [of], INTEGER);
      return lacking(["days"], 'Use "days", or divide by a duration, as in x / duration("PT1H").');
    case "null":
    case "boolean":
    case "file":
    case "months":
    case "number":
    case "text":
      return lacking(
        [],
        name.text === "length" ? "Use string length(text)." : "Remove the dot and the name.",
      );
  }
}

export function unknownField(checker: Checker, record: Rule, entity: string, name: Name): null {
  const names = fieldNames(checker, record);
  const message = `${labelOfEntity(checker, entity)} has no field ${quoted(name.text)}.`;
  return checker.unknown(name, message, names, `Use ${either(names)}.`);
}

function mapMember(checker: Checker, list: Rule, itemType: Type, name: Name): Rule | null {
  const item = checker.variable("item", itemType, list);
  const isCount = ["count", "length", "size"].includes(name.text);
  if (isCount && itemType.kind !== "json" && fieldOf(checker, item, name.text) === undefined) {
    const suggestion = `Write count(${checker.excerpt(list)}).`;
    return checker.report("unknown-name", name, `A list has no "${name.text}".`, suggestion);
  }
  const body = memberOf(checker, item, name);
  if (!body) return null;
  return {
    kind: "map",
    list,
    variable: item.name,
    body,
    type: body.type.kind === "list" ? body.type : listType(body.type),
  };
}

/** No back end reads a context, so only one that is written out or constant can be read. */
function entryOf(checker: Checker, of: Rule, name: Name, type: Type): Rule | null {
  if (of.kind === "context") return of.items[of.keys.indexOf(name.text)] ?? null;
  if (of.kind === "literal") return literal((of.value as ContextValue | null)?.get(name.text) ?? null, type);
  const message = "Only a context that is written out, or a constant one, can be read.";
  return checker.report("wrong-type", name, message, "Use the entry's value directly.");
}
