import { recordPath } from "../../common/protocol/app.ts";
import { apply, equal, fieldRule, literal, nothing } from "./build.ts";
import type { Rule } from "./tree.ts";
import { TEXT } from "./types.ts";
import { childrenOf, mapChildren, nodesOf } from "./walk.ts";

// `link` as a value in a Body is ordinary text that begins with the app's address. That address is known only as the
// call is sent, so the tree holds a constant in its place, under a name that no author can write.

const ADDRESS = "@address";

function isAddress(rule: Rule): boolean {
  return rule.kind === "literal" && rule.constant === ADDRESS;
}

/** The address of a record's page; null if there is no record. */
export function pageLink(record: Rule, entity: string): Rule {
  const address: Rule = { kind: "literal", value: "", constant: ADDRESS, type: TEXT };
  const path = literal(recordPath(entity, ""), TEXT);
  const id = fieldRule(record, { name: "id", ruleType: TEXT });
  const link = apply("concat", [address, apply("concat", [path, id], TEXT)], TEXT);
  return {
    kind: "if",
    condition: equal(record, nothing(record.type)),
    yes: nothing(TEXT),
    no: link,
    type: TEXT,
  };
}

export function withAddress(rule: Rule, address: string): Rule {
  return isAddress(rule) ? literal(address, TEXT) : mapChildren(rule, (child) => withAddress(child, address));
}

/** Whether each link comes out as it is, or joined to other text. Nothing else can be worked out without the address. */
export function passesLinksOn(rule: Rule): boolean {
  let passed: readonly Rule[] = [];
  if (rule.kind === "if") passed = [rule.yes, rule.no];
  else if (rule.kind === "map") passed = [rule.body];
  else if (rule.kind === "list" || rule.kind === "context" || rule.kind === "concatenate")
    passed = rule.items;
  else if (rule.kind === "apply" && (rule.operation === "concat" || rule.operation === "join"))
    passed = rule.items;
  return childrenOf(rule).every((child) =>
    passed.includes(child) ? passesLinksOn(child) : !nodesOf(child).some(isAddress),
  );
}
