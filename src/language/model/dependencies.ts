import { isWayBack } from "../../common/field-types/index.ts";
import {
  allOf,
  allRecords,
  equal,
  fieldRule,
  member,
  not,
  onlyIf,
  TRUE,
  variable,
  walk,
} from "../rules/build.ts";
import { dereferenced, hoist, type StandIn, standInFor } from "../rules/stand-ins.ts";
import type { ListWalk, Rule, RuleOf } from "../rules/tree.ts";
import { NULL, recordType } from "../rules/types.ts";
import { childrenOf, freeVariables, nodesOf } from "../rules/walk.ts";
import { freezableOf } from "./frozen.ts";
import { entityOf, fieldOf } from "./lookup.ts";
import type { Field, Model } from "./model.ts";
import { narrowingOf } from "./narrowing.ts";
import { readsOf } from "./reads.ts";

/** One hop from a record back towards the records whose rule reads it. */
export interface Step {
  /** The name of the record in `condition` and `inputs`, which read nothing else that varies. */
  readonly variable: string;
  /** Unless this is true of the record, the step leads nowhere. */
  readonly condition: Rule;
  /** All that the step needs of the record. These may be worked out as things were, and `rule` as they are. */
  readonly inputs: readonly StandIn[];
  /** Gives a record or a list, from the inputs. */
  readonly rule: Rule;
  /** Whether it looks for references to the record, and so depends on nothing but its id. */
  readonly byId: boolean;
}

/** A stored field that a rule reads, and the way from a record that has it back to the rule's `this`. */
export interface Dependency {
  readonly entity: string;
  /** `id` stands for the record's existence. */
  readonly field: string;
  readonly back: readonly Step[];
}

/** For each way in which a value's records can have been reached: the way back. */
type Origins = readonly (readonly Step[])[];

interface Bound {
  readonly entity: string | null;
  readonly mayBeNull?: boolean;
  readonly origins: Origins;
}

type Variables = ReadonlyMap<string, Bound>;

const FROM = "@from";

/** The step that stays at the record. */
export const ITSELF: Step = { ...stepTo(variable(FROM, NULL)), byId: true };

/**
 * All the stored data that a rule about an entity reads, but for what it reaches through `me`. With `narrows`, an item of
 * a way back counts as read only for the records whose filter lets it through.
 */
export function dependenciesOf(model: Model, subject: string, rule: Rule, narrows = false): Dependency[] {
  const found: Dependency[] = [];
  /** How many `list[1]` or `string join` enclose the node at hand, which then depends on the order of parts. */
  let indexes = 0;

  function visit(node: Rule, variables: Variables): Origins {
    switch (node.kind) {
      case "variable":
        return variables.get(node.name)?.origins ?? [];
      case "field":
        return visitField(node, visit(node.of, variables));
      case "all":
        return tableOrigins(node.entity, FROM, [], variables);
      case "filter":
      case "map":
      case "sort":
      case "some":
      case "every": {
        const items =
          node.list.kind === "all"
            ? tableOrigins(node.list.entity, node.variable, narrowingOf(node), variables)
            : ((narrows ? tiedOrigins(node, variables) : null) ?? visit(node.list, variables));
        const bodies = visit(node.body, new Map(variables).set(node.variable, boundTo(node.list, items)));
        return node.kind === "filter" || node.kind === "sort" ? items : bodies;
      }
      case "index":
        return visitInOrder(node.list, variables);
      case "item-at":
        visit(node.position, variables);
        return visitInOrder(node.list, variables);
      case "apply":
        for (const item of node.items) (node.operation === "join" ? visitInOrder : visit)(item, variables);
        return [];
      case "ancestors": {
        const links = through(visit(node.record, variables), chainsThrough(node));
        return visit(
          node.body,
          new Map(variables).set(node.variable, { entity: entityIn(node), origins: links }),
        );
      }
      // The checker makes neither: policy does, and no grant is watched.
      case "about":
      case "readable":
        throw new Error(`The dependencies of "${node.kind}" are not tracked`);
      case "literal":
      case "env":
      case "list":
      case "context":
      case "aggregate":
      case "equal":
      case "member":
      case "compare":
      case "and":
      case "or":
      case "not":
      case "if":
      case "reverse":
      case "distinct":
      case "concatenate":
      case "range":
      case "document":
      case "json-get":
      case "json-as": {
        const origins = childrenOf(node).flatMap((child) => visit(child, variables));
        return entityIn(node) === null ? [] : origins;
      }
    }
  }

  /** `account.entries[day <= this.day]` is taken as `Entry[account = this.account and day <= this.day]`. */
  function tiedOrigins(node: RuleOf<ListWalk>, variables: Variables): Origins | null {
    const { list } = node;
    const type = list.kind === "field" ? fieldOf(entityOf(model, list.entity), list.field).type : null;
    if (list.kind !== "field" || type?.kind !== "referrers" || list.of.kind !== "field") return null;
    const via = fieldOf(entityOf(model, type.entity), type.via);
    const { of: start } = list.of;
    if (via.formula || via.type.kind === "many" || start.kind !== "variable" || start.name === "old")
      return null;
    const anchor = variables.get(start.name);
    if (!anchor?.entity || anchor.origins.length === 0) return null;
    const item = variable(node.variable, recordType(type.entity));
    const isOwnColumn = (each: Rule): boolean =>
      each.kind !== "field" ||
      (each.of.kind === "variable" &&
        !fieldOf(entityOf(model, each.entity), each.field).formula &&
        each.type.kind !== "list");
    const conditions = narrowingOf(node).filter((each) =>
      nodesOf(each).every((piece) => piece.kind !== "all" && isOwnColumn(piece)),
    );
    if (conditions.length === 0 || !isOwnColumn(list.of)) return null;
    visit(list.of, variables);
    const ties = [equal(fieldRule(item, via), list.of), ...conditions];
    return read(
      type.entity,
      via.name,
      tableOrigins(type.entity, node.variable, ties, new Map([[start.name, anchor]])),
    );
  }

  function visitInOrder(list: Rule, variables: Variables): Origins {
    indexes++;
    const items = visit(list, variables);
    indexes--;
    return items;
  }

  function read(entity: string, field: string, origins: Origins): Origins {
    for (const back of origins) found.push({ entity, field, back });
    return origins;
  }

  function visitField(node: RuleOf<"field">, holders: Origins): Origins {
    const field = fieldOf(entityOf(model, node.entity), node.field);
    const { type, formula } = field;
    if (holders.length === 0) return [];
    const about = (origins: Origins): Variables => new Map([["this", { entity: node.entity, origins }]]);
    const freezable = freezableOf(field);
    if (formula && !freezable) return visit(formula.rule, about(holders));
    if (formula && freezable) {
      // While it is frozen it is a stored field, and what its formula reads does not concern it.
      visit(freezable.when, about(holders));
      const holder = variable(FROM, recordType(node.entity));
      const unlessFrozen = { ...stepTo(holder), condition: not(fieldRule(holder, freezable.flag)) };
      const live = visit(formula.rule, about(through(holders, unlessFrozen)));
      read(node.entity, field.name, holders);
      if (!("entity" in type)) return [];
      return [...live, ...through(holders, holdersOf(node.entity, field, type.entity))];
    }
    if (isWayBack(type)) {
      const via = fieldOf(entityOf(model, type.entity), type.via);
      const members = through(holders, stepTo(fieldRule(variable(FROM, recordType(type.entity)), via)));
      if (type.kind === "parts" && indexes > 0) read(node.entity, field.name, holders);
      return read(type.entity, via.name, members);
    }
    read(node.entity, field.name, holders);
    return "entity" in type ? through(holders, holdersOf(node.entity, field, type.entity)) : [];
  }

  /** The records of `entity` whose `field` refers to the record at hand. A formula counts where it is frozen. */
  function holdersOf(entity: string, field: Field, target: string): Step {
    const from = standInFor(variable(FROM, recordType(target)));
    const { parent } = entityOf(model, entity);
    const flag = freezableOf(field)?.flag;
    const rule =
      parent?.field === field.name
        ? fieldRule(from, fieldOf(entityOf(model, target), parent.list))
        : walk("filter", allRecords(entity), (holder) =>
            allOf([
              flag ? fieldRule(holder, flag) : TRUE,
              field.type.kind === "many"
                ? member(from, fieldRule(holder, field))
                : equal(fieldRule(holder, field), from),
            ]),
          );
    return { variable: FROM, condition: TRUE, inputs: [from], rule, byId: true };
  }

  /**
   * A record of a whole table matters only to those for which it meets the conditions. Those that
   * tie it to one other variable are asked the other way round, of that variable's table.
   */
  function tableOrigins(
    entity: string,
    item: string,
    conditions: readonly Rule[],
    variables: Variables,
  ): Origins {
    const usesOnly = (rule: Rule, ...names: string[]): boolean =>
      [...freeVariables(rule)].every((name) => names.includes(name));
    // What reads no variable at all is a dependency of its own, of every record.
    const alone = conditions.filter((each) => usesOnly(each, item) && freeVariables(each).size > 0);
    const separable = conditions
      .filter((each) => freeVariables(each).has(item) && !alone.includes(each))
      .map((each) => ({
        each,
        ...hoist(each, (piece) => usesOnly(piece, item) && freeVariables(piece).size > 0),
      }))
      .filter(
        ({ rule }) => dereferenced(rule).length === 0 && nodesOf(rule).every(({ kind }) => kind !== "all"),
      );
    const [best] = [...variables]
      .filter(([name, anchor]) => anchor.entity !== null && name !== "old" && anchor.origins.length > 0)
      .map(([name, anchor]) => ({
        name,
        anchor,
        ties: separable.filter(({ each }) => usesOnly(each, item, name)),
      }))
      .sort((a, b) => b.ties.length - a.ties.length);
    const toAll: Step = {
      variable: item,
      condition: allOf(alone),
      inputs: [],
      rule: allRecords(subject),
      byId: false,
    };
    if (!best?.anchor.entity || best.ties.length === 0) return read(entity, "id", [[toAll]]);

    const { name, anchor, ties } = best;
    const list = allRecords(best.anchor.entity);
    const body = allOf(ties.map(({ rule }) => rule));
    const tied: Step = {
      ...toAll,
      // The ties keep the step short, so it is not worth going through a long list for a condition.
      condition: allOf(alone.filter((each) => !readsLongList(model, each))),
      inputs: ties.flatMap(({ standIns }) => standIns),
      rule: { kind: "filter", list, variable: name, body, type: list.type },
    };
    // No row of the table stands for a null in the variable, which is what it reads as when it is not bound.
    const toNull: Step = { ...tied, rule: onlyIf(body, toAll.rule) };
    return read(entity, "id", [...through(anchor.origins, tied), ...(anchor.mayBeNull ? [[toNull]] : [])]);
  }

  const itself: Bound = { entity: subject, origins: [[]] };
  visit(
    rule,
    new Map([
      ["this", itself],
      ["old", itself],
    ]),
  );
  return found;
}

/** The step to the records that a rule about the record gives. */
function stepTo(records: Rule): Step {
  const input = standInFor(records);
  return { variable: FROM, condition: TRUE, inputs: [input], rule: input, byId: false };
}

/**
 * The step from a record to those whose chain reads its link: itself and its descendants. The present ones will do,
 * since a chain that has changed is as it was up to its first changed link.
 */
function chainsThrough(chain: RuleOf<"ancestors">): Step {
  const { type } = chain;
  const from = standInFor(variable(FROM, chain.record.type));
  const below = walk("filter", allRecords(entityIn(chain) as string), (record) =>
    member(from, { ...chain, record }),
  );
  const rule: Rule = { kind: "concatenate", items: [{ kind: "list", items: [from], type }, below], type };
  return { variable: FROM, condition: TRUE, inputs: [from], rule, byId: false };
}

function through(origins: Origins, step: Step): Origins {
  return origins.map((back) => [step, ...back]);
}

function entityIn({ type }: Rule): string | null {
  const single = type.kind === "list" ? type.item : type;
  return single.kind === "record" ? single.entity : null;
}

function boundTo(list: Rule, origins: Origins): Bound {
  return { entity: entityIn(list), origins, mayBeNull: mayHoldNull(list) };
}

function mayHoldNull(list: Rule): boolean {
  if (list.kind === "filter" || list.kind === "sort" || list.kind === "reverse" || list.kind === "distinct")
    return mayHoldNull(list.list);
  if (list.kind === "map") return list.body.type.kind !== "list" || mayHoldNull(list.body);
  return list.kind !== "field" && list.kind !== "all" && list.kind !== "ancestors";
}

/** A whole entity, or a way back. */
function readsLongList(model: Model, rule: Rule): boolean {
  const { tables, fields } = readsOf(model, rule);
  return tables.size > 0 || [...fields.keys()].some(({ type }) => type.kind === "referrers");
}
