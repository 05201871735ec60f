import { isDeepStrictEqual } from "node:util";
import { memoized } from "../../common/values/cache.ts";
import { allOf, conjunctsOf, fieldRule, isVariable, variable } from "../rules/build.ts";
import { dereferenced, hoist, type StandIn } from "../rules/stand-ins.ts";
import { substituted } from "../rules/substitute.ts";
import type { Aggregate, Order, Rule, RuleOf } from "../rules/tree.ts";
import { listType, NULL, recordType } from "../rules/types.ts";
import { freeVariables, nodesOf } from "../rules/walk.ts";
import { entityOf, fieldOf } from "./lookup.ts";
import type { Field, Model } from "./model.ts";
import { type Reads, readsOf } from "./reads.ts";

// A fold is an aggregate or a quantifier over records, taken apart into what it reads of each item and what it reads of the
// rest. In that form one pass over a list serves every record that asks, as in `sum(account.entries[day <= this.day].amount)`.

/** `own` reads the item alone, and `outer` does not read it. */
export interface Match {
  readonly own: Rule;
  readonly outer: Rule;
  /** Whether null matches nothing. */
  readonly strict: boolean;
}

/** The items that have certain values, and whose `key` lies within bounds. */
export interface Slice {
  readonly matches: readonly Match[];
  readonly key: Rule | null;
  readonly bounds: readonly { readonly order: Order; readonly outer: Rule }[];
}

export interface Fold {
  readonly operation: Aggregate | "some" | "every";
  readonly entity: string;
  /** The variable by which the rules here know an item. */
  readonly item: string;
  /** The way back that holds the items; null for a whole entity. */
  readonly list: Field | null;
  /** Says which list is meant. For a way back it is the reference to its owner. */
  readonly partition: readonly Match[];
  /** What an item must meet besides. */
  readonly condition: Rule;
  /** What each item gives; null for a count. */
  readonly value: Rule | null;
  /** The variables of `condition` and `value`, apart from the item. */
  readonly parameters: readonly StandIn[];
  /** No item is in two of them, and the result is that of all together. */
  readonly slices: readonly Slice[];
  /** A record that is left out, as by `item != this`. */
  readonly except: Rule | null;
  /** What the items' rules read of other records, or of lists. */
  readonly foreignReads: Reads;
}

type Entities = Pick<Model, "entities">;

const MIRRORED: Readonly<Record<Order, Order>> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };

let generatedNames = 0;

const knownFolds = memoized((model: Entities) => memoized((node: Rule) => analysed(model, node)));

/** Null for a node that has no such form. */
export function foldOf(model: Entities, node: Rule): Fold | null {
  return knownFolds(model)(node);
}

/** The nodes of a rule, and of the formulas without a column that it reads. A node that `skips` is left out with all in it. */
export function liveNodesOf(model: Entities, rule: Rule, skips?: (node: Rule) => boolean): Rule[] {
  const rules = new Set([rule]);
  const found: Rule[] = [];
  for (const each of rules) {
    const nodes = nodesOf(each);
    const skipped = new Set(skips && nodes.filter(skips).flatMap(nodesOf));
    for (const node of nodes) {
      if (skipped.has(node)) continue;
      found.push(node);
      const formula =
        node.kind === "field" ? fieldOf(entityOf(model, node.entity), node.field).formula : null;
      if (formula?.stored === false) rules.add(formula.rule);
    }
  }
  return found;
}

/** The way back that a node goes through, under any filters, paths and orders. */
export function wayBackUnder(model: Entities, node: Rule): { list: Field; rule: Rule } | null {
  if ("list" in node) return wayBackUnder(model, node.list);
  const list = node.kind === "field" ? fieldOf(entityOf(model, node.entity), node.field) : null;
  return list?.type.kind === "referrers" ? { list, rule: node } : null;
}

/** Whether it asks each item of a way back for a fold over that same list, as `min(entries.balance)` may. */
export function walksSiblings(model: Entities, node: Rule): boolean {
  if (!("list" in node)) return false;
  if (walksSiblings(model, node.list)) return true;
  const under = "body" in node ? wayBackUnder(model, node.list) : null;
  if (!("body" in node) || under?.rule.kind !== "field") return false;
  // In a tree, each item has a list of its own.
  if (under.list.type.kind === "referrers" && under.list.type.entity === under.rule.entity) return false;
  const written = new Set(nodesOf(node.body));
  return liveNodesOf(model, node.body).some(
    (each) =>
      foldOf(model, each)?.list === under.list &&
      (!written.has(each) || freeVariables(each).has(node.variable)),
  );
}

function analysed(model: Entities, node: Rule): Fold | null {
  const walked = walkOf(node);
  if (!walked || mayFail(model, node)) return null;
  const { operation, source, value, filters } = walked;
  if (source.type.kind !== "list" || source.type.item.kind !== "record") return null;
  const { entity } = source.type.item;
  const name = `item@${generatedNames++}`;
  const item = variable(name, recordType(entity));
  const renamed = ({ body, variable }: Body): Rule => substituted(body, new Map([[variable, () => item]]));

  const owner = source.kind === "field" ? ownerOf(model, source, item) : null;
  if (source.kind !== "all" && !owner) return null;
  const conjuncts = filters.flatMap((each) => conjunctsOf(renamed(each)));
  const exception = conjuncts.find((each) => exceptionIn(each, name));
  const choice = conjuncts.find((each) => alternativesIn(each, name));
  const common = sliceOf(
    conjuncts.filter((each) => each !== exception && each !== choice),
    name,
  );
  const alternatives = (choice && alternativesIn(choice, name)) ?? [[]];
  const slices = alternatives.map((each) => sliceOf([...each, ...common.ranges], name));
  if (slices.some(({ rest }) => rest.length > 0)) return null;

  const own = [allOf(common.rest), ...(value && operation !== "count" ? [renamed(value)] : [])].map((rule) =>
    hoist(rule, (piece) => isOuter(piece, name)),
  );
  if (own.some(({ rule }) => dereferenced(rule).length > 0)) return null;
  const parameters = own.flatMap(({ standIns }) => standIns);
  if (!parameters.every(({ type }) => isPlain(type.kind === "list" ? type.item : type))) return null;
  const parts = {
    // An index finds the matches in a whole entity, and so the others are never read.
    partition: owner ? [owner.match] : common.matches,
    condition: own[0]?.rule as Rule,
    value: own[1]?.rule ?? null,
    slices: slices.map(({ matches, key, bounds }) => ({
      matches: owner ? [...common.matches, ...matches] : matches,
      key,
      bounds,
    })),
  };
  const rules = [parts.condition, ...parts.partition.map(({ own }) => own), ...columnsOf(parts)];
  return {
    ...parts,
    operation,
    entity,
    item: name,
    list: owner?.list ?? null,
    parameters,
    except: exception ? exceptionIn(exception, name) : null,
    foreignReads: foreignReadsOf(model, rules, name),
  };
}

/** All that must be known of an item that meets the condition, each once. */
export function columnsOf({ value, slices }: Pick<Fold, "value" | "slices">): Rule[] {
  const keys = slices.flatMap(({ matches, key }) => [...matches.map(({ own }) => own), key]);
  return [...new Set([value, ...keys].filter((rule) => rule !== null))];
}

interface Body {
  readonly variable: string;
  readonly body: Rule;
}

function walkOf(
  node: Rule,
): { operation: Fold["operation"]; source: Rule; value: Body | null; filters: Body[] } | null {
  if (node.kind !== "aggregate" && node.kind !== "some" && node.kind !== "every") return null;
  const operation = node.kind === "aggregate" ? node.aggregate : node.kind;
  let source = node.list;
  let value: Body | null = node.kind === "aggregate" ? null : node;
  if (!value && source.kind === "map") [value, source] = [source, source.list];
  if (value ? value.body.type.kind === "list" : operation !== "count") return null;
  if ((operation === "sum" || operation === "mean") && value?.body.type.kind !== "number") return null;
  const filters: Body[] = [];
  for (; source.kind === "filter"; source = source.list) filters.push(source);
  if (node.kind === "aggregate" || !value) return { operation, source, value, filters };
  // A condition that is never null rules an item out of a quantifier just as a filter does.
  const isFilter = (each: Rule): boolean =>
    ["equal", "member"].includes((each.kind === "not" ? each.of : each).kind);
  const conjuncts = node.kind === "some" ? conjunctsOf(value.body) : [];
  if (!conjuncts.some(isFilter)) return { operation, source, value, filters };
  filters.push({ ...value, body: allOf(conjuncts.filter(isFilter)) });
  const body = allOf(conjuncts.filter((each) => !isFilter(each)));
  return { operation, source, value: { ...value, body }, filters };
}

/** Whether working out a piece that the rule would have skipped could be refused. */
function mayFail(model: Entities, node: Rule): boolean {
  const { fields, settings } = readsOf(model, node);
  const rules = [node, ...[...fields.keys()].flatMap(({ formula }) => formula?.rule ?? [])];
  return settings.size > 0 || rules.flatMap(nodesOf).some(({ kind }) => kind === "range");
}

function ownerOf(model: Entities, source: RuleOf<"field">, item: Rule): { list: Field; match: Match } | null {
  const list = fieldOf(entityOf(model, source.entity), source.field);
  if (list.type.kind !== "referrers" && list.type.kind !== "parts") return null;
  const via = fieldOf(entityOf(model, list.type.entity), list.type.via);
  if (via.formula || via.type.kind === "many") return null;
  return { list, match: { own: fieldRule(item, via), outer: source.of, strict: true } };
}

function isPlain({ kind }: Rule["type"]): boolean {
  return kind !== "list" && kind !== "json" && kind !== "context" && kind !== "null";
}

function isOuter(rule: Rule, item: string): boolean {
  const names = freeVariables(rule);
  return names.size > 0 && !names.has(item);
}

/** The two sides of a comparison that ties the item to the rest, and whether they are written the other way round. */
function sidesOf(rule: Rule, item: string): { own: Rule; outer: Rule; isMirrored: boolean } | null {
  if (rule.kind !== "equal" && rule.kind !== "compare") return null;
  const isMirrored = isOuter(rule.left, item);
  const [own, outer] = isMirrored ? [rule.right, rule.left] : [rule.left, rule.right];
  const isOwn = freeVariables(own).size === 1 && freeVariables(own).has(item);
  return isOwn && isOuter(outer, item) && isPlain(own.type) && own.type.kind === outer.type.kind
    ? { own, outer, isMirrored }
    : null;
}

/** `ranges` are the conditions that gave the bounds, and `rest` those that fit nowhere. */
function sliceOf(conditions: readonly Rule[], item: string): Slice & { ranges: Rule[]; rest: Rule[] } {
  const matches: Match[] = [];
  const bounds: Slice["bounds"][number][] = [];
  const [ranges, rest]: [Rule[], Rule[]] = [[], []];
  let key: Rule | null = null;
  for (const condition of conditions) {
    const sides = sidesOf(condition, item);
    if (sides && condition.kind === "equal")
      matches.push({ own: sides.own, outer: sides.outer, strict: condition.strict });
    else if (sides && condition.kind === "compare" && (!key || isDeepStrictEqual(key, sides.own))) {
      key = sides.own;
      bounds.push({
        order: sides.isMirrored ? MIRRORED[condition.order] : condition.order,
        outer: sides.outer,
      });
      ranges.push(condition);
    } else rest.push(condition);
  }
  return { matches, key, bounds, ranges, rest };
}

/** The record that `item != this` or `id != this.id` leaves out, or its id. */
function exceptionIn(condition: Rule, item: string): Rule | null {
  const sides =
    condition.kind === "not" && condition.of.kind === "equal" ? sidesOf(condition.of, item) : null;
  const record = sides?.own.kind === "field" && sides.own.field === "id" ? sides.own.of : sides?.own;
  return sides && record && isVariable(record, item) ? sides.outer : null;
}

/** The conjuncts of each half of `day < this.day or (day = this.day and …)`, which no item meets both of. */
function alternativesIn(condition: Rule, item: string): Rule[][] | null {
  if (condition.kind !== "or" || condition.items.length !== 2) return null;
  const halves = condition.items.map(conjunctsOf);
  const tiesOf = (half: readonly Rule[], accepts: (each: Rule) => boolean): Rule[][] =>
    half.filter(accepts).flatMap((each) => {
      const sides = sidesOf(each, item);
      return sides ? [[sides.own, sides.outer]] : [];
    });
  const areApart = ([one = [], other = []]: readonly Rule[][]): boolean =>
    tiesOf(one, (each) => each.kind === "compare" && !each.order.endsWith("=")).some((unequal) =>
      tiesOf(other, ({ kind }) => kind === "equal").some((same) => isDeepStrictEqual(unequal, same)),
    );
  return areApart(halves) || areApart(halves.toReversed()) ? halves : null;
}

/** Leaves out what can change only if the item itself does: its stored fields. */
function foreignReadsOf(model: Entities, rules: readonly Rule[], item: string): Reads {
  function isStoredInItem(piece: Rule): boolean {
    if (piece.kind !== "field" || !isVariable(piece.of, item)) return false;
    const { type, formula } = fieldOf(entityOf(model, piece.entity), piece.field);
    return piece.type.kind !== "list" && type.kind !== "referrers" && formula?.stored !== false;
  }
  const items = rules.map((rule) => hoist(rule, isStoredInItem).rule);
  return readsOf(model, { kind: "list", items, type: listType(NULL) });
}
