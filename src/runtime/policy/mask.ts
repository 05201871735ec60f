import { holdsList, isWayBack } from "../../common/field-types/index.ts";
import { memoized } from "../../common/values/cache.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Field } from "../../language/model/model.ts";
import {
  about,
  isFalse,
  isTrue,
  isVariable,
  nothing,
  onlyIf,
  thisRecord,
  where,
} from "../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../language/rules/tree.ts";
import { mapChildren } from "../../language/rules/walk.ts";
import type { Access } from "./access.ts";
import { showsCreator } from "./anonymity.ts";

export interface MaskOptions {
  /** Whether `this` is known to be readable, as it is in a list. */
  readonly readable: boolean;
  /** Restates the condition under which a field of `this` shows. */
  readonly whenThis?: (condition: Rule, field: Field) => Rule;
}

/**
 * The rule as someone with this access may see it: at every hop, a field that they may not read is
 * null, and a list holds only the records that they may read.
 */
export function masked(access: Access, rule: Rule, options: MaskOptions): Rule {
  const { model } = access;

  /** `readable` holds the variables that are known to be readable records. */
  function mask(node: Rule, readable: ReadonlySet<string>): Rule {
    if (node.kind === "all") return where(node, access.reads(entityOf(model, node.entity)));
    if (node.kind === "field") return maskField(node, readable);
    if (!("variable" in node)) return mapChildren(node, (child) => mask(child, readable));
    if (node.kind === "ancestors")
      return { ...node, record: mask(node.record, readable), body: mask(node.body, readable) };
    const inner = new Set(readable);
    if (holdsOnlyReadable(node.list)) inner.add(node.variable);
    else inner.delete(node.variable);
    return { ...node, list: mask(node.list, readable), body: mask(node.body, inner) };
  }

  function maskField(node: RuleOf<"field">, readable: ReadonlySet<string>): Rule {
    const entity = entityOf(model, node.entity);
    const field = fieldOf(entity, node.field);
    const of = mask(node.of, readable);
    const known = of.kind === "variable" && readable.has(of.name);
    const shows = known ? access.readsFieldOfReadable(entity, field) : access.readsField(entity, field);
    if (isFalse(shows)) return nothing(node.type);
    if (isTrue(shows)) return visibleItems(access, { ...node, of }, field);
    const condition = isVariable(of, "this") && options.whenThis ? options.whenThis(shows, field) : shows;
    return about(
      of,
      onlyIf(condition, visibleItems(access, { ...node, of: thisRecord(entity.name) }, field)),
    );
  }

  function holdsOnlyReadable(list: Rule): boolean {
    if (list.kind === "filter" || list.kind === "sort") return holdsOnlyReadable(list.list);
    if (list.kind !== "field") return list.kind === "all";
    return isWayBack(fieldOf(entityOf(model, list.entity), list.field).type);
  }

  return mask(rule, new Set(options.readable ? ["this"] : []));
}

/** A field's value, less the records in it that may not be seen. Users show by name, but for an anonymous creator. */
export function visibleItems(access: Access, value: Rule, { name, system, type }: Field): Rule {
  if (system && name === "created_by" && value.kind === "field") {
    const shows = showsCreator(access, entityOf(access.model, value.entity));
    return isTrue(shows) ? value : about(value.of, onlyIf(shows, { ...value, of: thisRecord(value.entity) }));
  }
  if (!("entity" in type) || !holdsList(type) || type.kind === "parts") return value;
  const target = entityOf(access.model, type.entity);
  if (type.kind === "referrers") return where(value, access.readsField(target, fieldOf(target, type.via)));
  return target.name === "user" ? value : where(value, access.reads(target));
}

/** A rule about a readable `this`, worked out on what the reader sees. */
export const visibleRule = memoized((access: Access) =>
  memoized((rule: Rule) => masked(access, rule, { readable: true })),
);
