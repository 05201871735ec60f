import { holdsList } from "../../../common/field-types/index.ts";
import type { Rule } from "../../rules/tree.ts";
import { inputOf, nodesOf } from "../../rules/walk.ts";
import type { Draft } from "../draft.ts";
import type { Dependencies } from "./dependencies.ts";

/** Marks the formulas that can only change when their own record, or one that it is part of, is written. */
export function deriveStored(draft: Draft, { order }: Dependencies): void {
  for (const field of order) {
    if (!field.formula) continue;
    const stored = !holdsList(field.type) && isStorable(draft, field.formula.rule);
    field.formula = { ...field.formula, stored };
  }
}

function isStorable(draft: Draft, rule: Rule): boolean {
  const nodes = nodesOf(rule);
  const lists = new Map(
    nodes.flatMap((node) =>
      "variable" in node ? [[node.variable, "list" in node ? node.list : node] as const] : [],
    ),
  );

  /** Whether it gives only the record itself or its parts. */
  function isOwn(node: Rule): boolean {
    switch (node.kind) {
      case "variable": {
        const list = lists.get(node.name);
        return list ? isOwn(list) : node.name === "this";
      }
      case "field":
        return (
          draft.entities.get(node.entity)?.fields.get(node.field)?.type.kind === "parts" && isOwn(node.of)
        );
      case "filter":
      case "index":
      case "item-at":
      case "sort":
      case "reverse":
      case "distinct":
        return isOwn(node.list);
      case "map":
        return isOwn(node.body);
      case "if":
        return isOwn(node.yes) && isOwn(node.no);
      case "list":
      case "concatenate":
        return node.items.every(isOwn);
      case "literal":
        return true;
      case "env":
      case "range":
      case "ancestors":
      case "all":
      case "about":
      case "readable":
      case "context":
      case "some":
      case "every":
      case "aggregate":
      case "equal":
      case "member":
      case "compare":
      case "and":
      case "or":
      case "not":
      case "apply":
      case "document":
      case "json-get":
      case "json-as":
        return false;
    }
  }

  function readsElsewhere(node: Rule): boolean {
    if (node.kind !== "field") return inputOf(node) !== null;
    const field = draft.entities.get(node.entity)?.fields.get(node.field);
    const changesByItself = field?.system && (field.name === "version" || field.name === "updated_at");
    return (
      changesByItself ||
      field?.type.kind === "referrers" ||
      field?.formula?.stored === false ||
      !isOwn(node.of)
    );
  }

  return !nodes.some(readsElsewhere);
}
