import { isToOne } from "../../common/field-types/index.ts";
import { Decimal } from "../../common/values/decimal.ts";
import { actionRowsOf } from "../../language/model/inventory.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model, Transition } from "../../language/model/model.ts";
import {
  allOf,
  allRecords,
  anyOf,
  apply,
  equal,
  fieldRule,
  isVariable,
  literal,
  member,
  not,
  nothing,
  same,
  thisRecord,
  walk,
} from "../../language/rules/build.ts";
import type { Effect, Rule } from "../../language/rules/tree.ts";
import { scaleOf } from "../../language/rules/types.ts";
import { freeVariables, mapChildren } from "../../language/rules/walk.ts";
import { withoutAddend } from "../symbolic/assigned-values.ts";
import { storedFields } from "../symbolic/write.ts";
import { isAboutData, isRepeatable } from "../symbolic/write-set.ts";
import { type Candidate, type Focus, never, stateIs } from "./candidates.ts";

// Guesses at invariants that tie the records of two entities together.

/** An effect by which one record writes another. */
interface Site {
  readonly holder: Entity;
  /** Null for `On create`. */
  readonly row: Transition | null;
  readonly effect: Effect & { readonly kind: "assign" | "take" };
  /** The innermost `for` around it. */
  readonly loop: (Effect & { readonly kind: "for" }) | null;
}

function sitesOf(model: Model): Site[] {
  function sitesIn(effects: readonly Effect[], place: Omit<Site, "effect">): Site[] {
    return effects.flatMap((effect): Site[] => {
      if (effect.kind === "assign" || effect.kind === "take")
        return isVariable(effect.record, "this") ? [] : [{ ...place, effect }];
      if (effect.kind === "for") return sitesIn(effect.body, { ...place, loop: effect });
      return effect.kind === "if" ? sitesIn(effect.body, place) : [];
    });
  }
  return [...model.entities.values()].flatMap((holder) => [
    ...sitesIn(holder.onCreate, { holder, row: null, loop: null }),
    ...actionRowsOf(holder).flatMap(({ row }) => sitesIn(row.does, { holder, row, loop: null })),
  ]);
}

function renamed(rule: Rule, names: Readonly<Record<string, Rule>>): Rule {
  return rule.kind === "variable"
    ? (names[rule.name] ?? rule)
    : mapChildren(rule, (child) => renamed(child, names));
}

/** That a record which an effect has marked still has a record that could have marked it. */
export function originCandidates(model: Model, focus: Focus): Candidate[] {
  return sitesOf(model).flatMap(({ holder, row, effect, loop }) => {
    const entity = entityOf(model, effect.entity);
    const field = fieldOf(entity, effect.kind === "assign" ? effect.field : "state");
    const self = thisRecord(entity.name);
    const source = loop && isVariable(effect.record, loop.variable) ? loop.list : effect.record;
    if (!focus.has(field) || field.ruleType.kind === "list" || !isAboutData(model, source)) return [];
    const value = fieldRule(self, field);
    const rows = effect.kind === "take" ? (entity.workflow?.actions.get(effect.action)?.rows ?? []) : null;
    const isMarked = rows
      ? anyOf(rows.flatMap(({ to }) => (to === null ? [] : stateIs(self, entity, to))))
      : field.ruleType.kind === "boolean"
        ? value
        : not(same(value, nothing(value.type)));
    const hasOrigin = (more: (origin: Rule) => Rule[]): Rule =>
      walk("some", allRecords(holder.name), (origin) => {
        const reached = renamed(source, { this: origin });
        return allOf([
          source === effect.record ? equal(self, reached) : member(self, reached),
          ...more(origin),
        ]);
      });
    const origins = [
      hasOrigin(() => []),
      ...(row?.to ? [hasOrigin((origin) => [stateIs(origin, holder, row.to as string)])] : []),
    ];
    return origins.map((each) => never(model, entity, allOf([isMarked, not(each)])));
  });
}

/** That a number which effects add to and take from equals its Default, plus what each record has added by its state. */
export function tallyCandidates(model: Model, focus: Focus): Candidate[] {
  const sites = sitesOf(model);
  return [...focus].flatMap(([field, entity]) => {
    const own = sites.filter(
      ({ effect }) =>
        effect.kind === "assign" && effect.entity === entity.name && effect.field === field.name,
    );
    if (
      own.length === 0 ||
      field.ruleType.kind !== "number" ||
      !field.default ||
      !isAboutData(model, field.default)
    )
      return [];
    const shares = own.map((site) => shareOf(model, site, field));
    if (!shares.every((share) => share !== null)) return [];
    const self = thisRecord(entity.name);
    const totals = [...new Set(shares.map(({ key }) => key))].map((key): Rule => {
      const group = shares.filter((share) => share.key === key);
      const [{ items, target, holderOf, site }] = group as [Share];
      const mine = walk("filter", allRecords(items.name), (item) => equal(target(item), self));
      const amounts = walk("map", mine, (item) =>
        amountByState(site.holder, holderOf(item), group, item, field),
      );
      return { kind: "aggregate", aggregate: "sum", list: amounts, type: field.ruleType };
    });
    return [
      never(model, entity, not(same(fieldRule(self, field), added([field.default, ...totals], field)))),
    ];
  });
}

/** What one effect adds for a record, or for each of its parts. */
interface Share {
  readonly site: Site;
  /** The same for those that add for the same records, to the same target. */
  readonly key: string;
  readonly items: Entity;
  holderOf(item: Rule): Rule;
  target(item: Rule): Rule;
  amount(item: Rule): Rule;
}

function shareOf(model: Model, site: Site, field: Field): Share | null {
  const { holder, effect, loop } = site;
  if (effect.kind !== "assign" || scaleOf(effect.value.type) > scaleOf(field.ruleType)) return null;
  const amount = withoutAddend(
    effect.value,
    (rule) => rule.kind === "field" && rule.entity === effect.entity && rule.field === field.name,
  );
  const list =
    loop?.list.kind === "field" && isVariable(loop.list.of, "this")
      ? fieldOf(holder, loop.list.field).type
      : null;
  const parts = list && "via" in list ? list : null;
  if (!amount || (loop && !parts) || ![amount, effect.record].every((rule) => isRepeatable(model, rule)))
    return null;
  if (
    [amount, effect.record].some((rule) =>
      [...freeVariables(rule)].some((name) => name !== "this" && name !== loop?.variable),
    )
  )
    return null;
  const items = parts ? entityOf(model, parts.entity) : holder;
  if (parts && !isToOne(fieldOf(items, parts.via).type)) return null;
  const holderOf = (item: Rule): Rule => (parts ? fieldRule(item, fieldOf(items, parts.via)) : item);
  const of =
    (rule: Rule) =>
    (item: Rule): Rule =>
      renamed(rule, { this: holderOf(item), [loop?.variable ?? ""]: item });
  const key = `${holder.name} ${JSON.stringify(of(effect.record)(thisRecord(items.name)))}`;
  return { site, key, items, holderOf, target: of(effect.record), amount: of(amount) };
}

function added(rules: readonly Rule[], { ruleType }: Field): Rule {
  return rules.reduce((sum, rule) => apply("add", [sum, rule], ruleType), literal(Decimal.ZERO, ruleType));
}

/** What has been added on a shortest way to the holder's state. */
function amountByState(
  entity: Entity,
  holder: Rule,
  shares: readonly Share[],
  item: Rule,
  field: Field,
): Rule {
  const addedBy = (row: Transition | null): Rule[] =>
    shares.flatMap(({ site, amount }) => (site.row === row ? amount(item) : []));
  const ways = new Map(entity.workflow ? [[entity.workflow.starts, addedBy(null)]] : []);
  for (const [state, amounts] of ways) {
    for (const { row } of actionRowsOf(entity))
      if (row.to !== null && row.from.includes(state) && !ways.has(row.to))
        ways.set(row.to, [...amounts, ...addedBy(row)]);
  }
  return [...ways].reduce<Rule>(
    (rest, [state, amounts]) => ({
      kind: "if",
      condition: stateIs(holder, entity, state),
      yes: added(amounts, field),
      no: rest,
      type: field.ruleType,
    }),
    added(addedBy(null), field),
  );
}

/** The record itself, and those that it leads to by up to `length` references of the kind that `isFollowed` accepts. */
export function pathsFrom(
  model: Model,
  record: Rule,
  length: number,
  isFollowed: (entity: Entity, field: Field) => boolean,
): Rule[] {
  if (length === 0 || record.type.kind !== "record") return [record];
  const entity = entityOf(model, record.type.entity);
  const links = storedFields(entity).filter((field) => isToOne(field.type) && isFollowed(entity, field));
  return [
    record,
    ...links.flatMap((field) => pathsFrom(model, fieldRule(record, field), length - 1, isFollowed)),
  ];
}

export function areAlike({ type: one }: Rule, { type: other }: Rule): boolean {
  return one.kind === "record" && other.kind === "record" && one.entity === other.entity;
}

/** That two ways from a record lead to the same one, as `line.product.company` and `line.order.company` may. */
export function pathCandidates(
  model: Model,
  entity: Entity,
  isFollowed: (entity: Entity, field: Field) => boolean,
): Candidate[] {
  const paths = pathsFrom(model, thisRecord(entity.name), 2, isFollowed).slice(1);
  return paths.flatMap((path, index) =>
    paths
      .slice(0, index)
      .flatMap((other) =>
        areAlike(path, other) ? { ...never(model, entity, not(same(path, other))), isPlain: true } : [],
      ),
  );
}
