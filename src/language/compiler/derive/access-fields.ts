import { isDeepStrictEqual } from "node:util";
import { rootOf } from "../../model/lookup.ts";
import { isVariable } from "../../rules/build.ts";
import type { Rule } from "../../rules/tree.ts";
import { childrenOf, freeVariables, nodesOf } from "../../rules/walk.ts";
import type { Draft, FieldDraft } from "../draft.ts";

/**
 * The fields of a User, or of its parts, that these grants read through `me`, each with the first rule that
 * does. Whoever writes one chooses what that user may do. A rule also reads through `me` when it seeks `me` in
 * a list of users (`me in team.members`), or reads something that it says is `me` (`owner = me and owner.senior`).
 */
export function fieldsThatDecideAccess(draft: Draft, rules: readonly Rule[]): Map<FieldDraft, Rule> {
  const found = new Map<FieldDraft, Rule>();
  for (const rule of rules) {
    if (!freeVariables(rule).has("me")) continue;
    for (const field of readThroughMe(draft, rule)) if (!found.has(field)) found.set(field, rule);
  }
  return found;
}

function readThroughMe(draft: Draft, rule: Rule): Set<FieldDraft> {
  const fields = new Set<FieldDraft>();
  const followed = { mine: new Set<FieldDraft>(), others: new Set<FieldDraft>() };
  const fieldOf = (entity: string, name: string): FieldDraft | undefined =>
    draft.entities.get(entity)?.fields.get(name);
  const aliases = nodesOf(rule).flatMap((node) => {
    if (node.kind === "member") return isVariable(node.item, "me") ? node.list : [];
    if (node.kind !== "equal") return [];
    return isVariable(node.left, "me") ? node.right : isVariable(node.right, "me") ? node.left : [];
  });

  function add(entityName: string, name: string): void {
    const entity = draft.entities.get(entityName);
    const field = entity?.fields.get(name);
    if (entity && field && rootOf(draft, entity).root.name === "user") fields.add(field);
  }

  /** Whether the node's value is reached through `me`. `mine` holds the variables that are. */
  function visit(node: Rule, mine: ReadonlySet<string>, isSought = false): boolean {
    const isAlias =
      isSought ||
      aliases.some(
        (alias) => alias === node || (node.type.kind === "record" && isDeepStrictEqual(alias, node)),
      );
    if (node.kind === "variable") return isAlias || mine.has(node.name);
    if (node.kind === "all") {
      const parent = draft.entities.get(node.entity)?.parent;
      if (parent) add(parent.entity, parent.list);
    }
    if (node.kind === "field") return visitField(node.entity, node.field, visit(node.of, mine)) || isAlias;
    if (!("variable" in node))
      return (
        childrenOf(node)
          .map((child) => visit(child, mine))
          .includes(true) || isAlias
      );
    if (node.kind === "ancestors") {
      const startsMine = visit(node.record, mine);
      return visit(node.body, startsMine ? new Set(mine).add(node.variable) : mine) || isAlias;
    }
    const keepsItems = node.kind === "filter" || node.kind === "sort";
    const holdsMine = visit(node.list, mine, isAlias && keepsItems);
    const body = visit(node.body, holdsMine ? new Set(mine).add(node.variable) : mine);
    return keepsItems ? holdsMine : body || isAlias;
  }

  function visitField(entity: string, name: string, ofMine: boolean): boolean {
    const field = fieldOf(entity, name);
    if (!field) return false;
    // Whoever sets the reference joins the list, whichever record's it is.
    if (field.type.kind === "referrers") add(field.type.entity, field.type.via);
    if (!field.formula) {
      if (ofMine) add(entity, name);
      return ofMine;
    }
    const known = ofMine ? followed.mine : followed.others;
    if (known.has(field)) return ofMine;
    known.add(field);
    const rules = [field.formula.rule, field.formula.frozenWhen ?? []].flat();
    const items = rules.flatMap(nodesOf).flatMap((each) => ("variable" in each ? each.variable : []));
    for (const each of rules) visit(each, new Set(ofMine ? ["this", ...items] : []));
    return ofMine;
  }

  visit(rule, new Set(["me"]));
  return fields;
}
