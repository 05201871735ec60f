import { allRecords, ancestors, member } from "../build.ts";
import { quoted } from "../syntax/source.ts";
import type { Name, Syntax } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import { itemType } from "../types.ts";
import type { Checker } from "./checker.ts";
import { checkEquatable, checkOrdered } from "./comparison.ts";
import { unify } from "./conform.ts";
import { check } from "./expression.ts";
import { asList } from "./lists.ts";
import { fieldNames, fieldOf } from "./names.ts";
import { complete } from "./nodes.ts";
import { either, labelOfEntity, mention, nounFor } from "./wording.ts";

// The functions that give lists. `functions.ts` has counted their arguments.

export function checkReverse(checker: Checker, given: Rule): Rule | null {
  const list = asList(checker, given);
  return list && { kind: "reverse", list, type: list.type };
}

export function checkDistinct(checker: Checker, given: Rule): Rule | null {
  const list = asList(checker, given);
  if (!list || !checkEquatable(checker, given, itemType(list.type))) return null;
  if (itemType(list.type).kind !== "json") return { kind: "distinct", list, type: list.type };
  const suggestion = `Say what it holds, as in "for x in ${checker.excerpt(given)} return string(x)".`;
  return checker.report("wrong-type", given, "JSON cannot be compared until it has a type.", suggestion);
}

export function checkConcatenate(checker: Checker, given: readonly Rule[]): Rule | null {
  const lists = complete(given.map((each) => asList(checker, each)));
  const unified = lists && unify(checker, lists, "list");
  return unified && { kind: "concatenate", items: unified.rules, type: unified.type };
}

export function checkSort(checker: Checker, [items, key]: readonly [Syntax, Syntax]): Rule | null {
  const list = asList(checker, check(checker, items));
  const variable = list && checker.variable("item", itemType(list.type), list);
  const body = checker.within([{ name: "item", variable, by: "filter" }], () => check(checker, key));
  if (!list || !variable || !body || !checkOrdered(checker, body, body.type)) return null;
  return { kind: "sort", list, variable: variable.name, body, type: list.type };
}

export function checkAncestors(checker: Checker, items: readonly [Syntax, Syntax]): Rule | null {
  const tree = checkTree(checker, items);
  return tree ? tree.chainOf(tree.record) : null;
}

export function checkDescendants(checker: Checker, items: readonly [Syntax, Syntax]): Rule | null {
  const tree = checkTree(checker, items);
  if (!tree) return null;
  const list = allRecords(tree.entity);
  const item = checker.variable("item", tree.record.type, null);
  return {
    kind: "filter",
    list,
    variable: item.name,
    body: member(tree.record, tree.chainOf(item)),
    type: list.type,
  };
}

interface Tree {
  readonly record: Rule;
  readonly entity: string;
  chainOf(start: Rule): Rule;
}

function checkTree(checker: Checker, [start, link]: readonly [Syntax, Syntax]): Tree | null {
  const record = check(checker, start);
  if (!record) return null;
  if (record.type.kind !== "record") {
    const message = `${mention(checker, record)} is ${nounFor(checker, record.type)}, not one record.`;
    return checker.report("wrong-type", record, message, 'Give a reference, or "this".');
  }
  const { entity } = record.type;
  const isLink = (name: string): boolean => {
    const type = fieldOf(checker, record, name)?.type;
    return type?.kind === "record" && type.entity === entity;
  };
  const name: Name = link.kind === "name" ? link.name : { ...link, text: checker.excerpt(link) };
  if (isLink(name.text)) {
    const chainOf = (from: Rule): Rule =>
      ancestors(
        from,
        checker.variable("link", from.type, null).name,
        (each) => fieldOf(checker, each, name.text) as Rule,
      );
    return { record, entity, chainOf };
  }
  if (fieldOf(checker, record, name.text) === null) return null;
  const label = labelOfEntity(checker, entity);
  const links = fieldNames(checker, record).filter(isLink);
  return checker.unknown(
    name,
    `${quoted(name.text)} is not a field of ${label} that refers to another ${label}.`,
    links,
    links.length > 0 ? `Use ${either(links)}.` : `Give ${label} such a reference, which may be a formula.`,
  );
}
