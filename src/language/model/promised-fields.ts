import { isWayBack } from "../../common/field-types/index.ts";
import { memoized } from "../../common/values/cache.ts";
import type { Rule } from "../rules/tree.ts";
import { freeVariables } from "../rules/walk.ts";
import { type Flow, type FlowNode, flowsOf } from "./flows.ts";
import { entityOf, fieldOf, rootOf } from "./lookup.ts";
import type { Entity, Field, Model, SpecPromise } from "./model.ts";
import { readsOf } from "./reads.ts";

// What can depend on the values that a `read` promise hides: a taint analysis by field, with no regard to order.

export interface PromisedFields {
  readonly promise: SpecPromise;
  /** The promise's entity, or the one that it is a part of. */
  readonly root: Entity;
  /** In such a record and its parts: the hidden fields, and what depends on them there. */
  readonly own: ReadonlySet<FlowNode>;
  /** In any record: what can depend on what is hidden of another record. */
  readonly copies: ReadonlySet<FlowNode>;
  /** Those of them of which no reference says whose secret they hold, as when it comes by way of a whole entity. */
  readonly untraced: ReadonlySet<FlowNode>;
}

/** Whether the only record of `root` that the flow reads or writes, parts included, is that of `this`. */
function staysWithin(model: Model, root: Entity, { sources, route, home }: Flow): boolean {
  const isOfRoot = (name: string): boolean => rootOf(model, entityOf(model, name)).root === root;
  const reachesAnother = (rule: Rule): boolean => {
    const { fields, tables } = readsOf(model, rule);
    return (
      (root.name === "user" && freeVariables(rule).has("me")) ||
      [...tables].some(isOfRoot) ||
      [...fields.keys()].some(
        ({ type }) =>
          "entity" in type && type.kind !== "parts" && type.kind !== "part of" && isOfRoot(type.entity),
      )
    );
  };
  return home === root && ![...sources, ...route].some(reachesAnother);
}

/** Whether a reference always leads to the same record, and so to the one that a copy came from. */
export function isTrail(model: Model, entity: Entity, field: Field): boolean {
  const { type, system, managed, forgotten, formula, name } = field;
  const { root, prefix } = rootOf(model, entity);
  const isEditable =
    root.name === "user" ||
    model.grants.some(
      (grant) => grant.can === "update" && grant.entity === root.name && grant.fields.has(prefix + name),
    );
  return type.kind === "reference" && !(system || managed || forgotten || formula || isEditable);
}

/** Whether the entity's records are of `root` or its parts, or can lead to one by such references. */
export function leadsTo(model: Model, name: string, root: Entity): boolean {
  const reached = new Set([rootOf(model, entityOf(model, name)).root]);
  for (const entity of reached) {
    for (const field of entity.fields.values())
      if ("entity" in field.type && isTrail(model, entity, field))
        reached.add(entityOf(model, field.type.entity));
  }
  return reached.has(root);
}

/** Whether each record of `root` that the flow can read from is found from the one that it writes, by such references. */
function isTraced(model: Model, root: Entity, { sources, route, isLinked }: Flow): boolean {
  const isAstray = ([field, entity]: readonly [Field, Entity]): boolean => {
    const { type } = field;
    if (!("entity" in type) || type.kind === "parts" || type.kind === "part of") return false;
    // The list of deleted records follows only a whole record's own references.
    return leadsTo(model, type.entity, root) && (entity.parent !== null || !isTrail(model, entity, field));
  };
  const follows = (rule: Rule): boolean => {
    const { fields, tables } = readsOf(model, rule);
    const starts = [...tables, ...(freeVariables(rule).has("me") ? ["user"] : [])];
    return !starts.some((name) => leadsTo(model, name, root)) && ![...fields].some(isAstray);
  };
  return isLinked && [...sources, ...route].every(follows);
}

/** With the fields that it names, a rule reads which records there are in each list that it goes through. */
export function nodesRead(model: Model, rule: Rule): FlowNode[] {
  const { fields, tables } = readsOf(model, rule);
  const listed = [...fields.keys()].flatMap(({ type }) => (type.kind === "referrers" ? type.entity : []));
  const members = [...tables, ...listed].flatMap((name): FlowNode[] => [
    whichThereAre(model, entityOf(model, name)),
    `made ${name}`,
    `deleted ${name}`,
  ]);
  const asked = readsOf(model, rule).grants ? model.grants.filter(({ can }) => can === "read") : [];
  return [...fields.keys(), ...members, ...asked];
}

/** Which parts there are is told by their list. */
function whichThereAre(model: Model, entity: Entity): Field {
  const { parent } = entity;
  return parent ? fieldOf(entityOf(model, parent.entity), parent.list) : fieldOf(entity, "id");
}

function analyse(model: Model, promise: SpecPromise, paths: readonly string[][]): PromisedFields {
  const subject = entityOf(model, promise.entity);
  const { root } = rootOf(model, subject);
  const [own, copies, untraced] = [new Set<FlowNode>(), new Set<FlowNode>(), new Set<FlowNode>()];

  function hide(entity: Entity, [first, ...rest]: readonly string[]): void {
    if (first === undefined) {
      for (const { name, type } of entity.fields.values())
        if (type.kind !== "referrers") hide(entity, [name]);
      return;
    }
    const field = fieldOf(entity, first);
    const { type } = field;
    if (first === "id" || type.kind === "part of") own.add(whichThereAre(model, entity));
    else if (!isWayBack(type)) own.add(field);
    else if (type.kind === "parts") hide(entityOf(model, type.entity), rest);
    else copies.add(fieldOf(entityOf(model, type.entity), type.via));
  }
  for (const path of paths) hide(subject, path);
  if (paths.some((path) => path.join() === "created_at")) own.add(`time ${subject.name}`);

  // A sequence may count for each tenant, by the reference that tells readers apart. That one is no secret from the counter.
  const inWhen = promise.when ? [...readsOf(model, promise.when).fields] : [];
  const tenants = new Set<FlowNode>(
    inWhen.flatMap(([field, entity]) => (isTrail(model, entity, field) ? field : [])),
  );
  const flows = knownFlows(model).map(({ flow, read }) => ({
    flow,
    read: flow.isByCounter ? read.filter((node) => !tenants.has(node)) : read,
  }));
  for (let size = -1; size !== own.size + copies.size + untraced.size; ) {
    size = own.size + copies.size + untraced.size;
    for (const { flow, read } of flows) {
      const readsAny = (nodes: ReadonlySet<FlowNode>): boolean => read.some((node) => nodes.has(node));
      const isOwn = readsAny(own) && staysWithin(model, root, flow);
      if (isOwn) own.add(flow.target);
      if (!readsAny(copies) && (isOwn || !readsAny(own))) continue;
      copies.add(flow.target);
      // A flow that also reads another record of the subject's entity may still read its own.
      if (readsAny(own) && flow.home === root) own.add(flow.target);
      if (flow.isByCounter || readsAny(untraced) || !isTraced(model, root, flow)) untraced.add(flow.target);
    }
  }
  return { promise, root, own, copies, untraced };
}

const knownFlows = memoized((model: Model) =>
  flowsOf(model).map((flow) => ({
    flow,
    read: [...flow.causes, ...flow.sources.flatMap((rule) => nodesRead(model, rule))],
  })),
);

export const promisedFieldsOf: (model: Model) => readonly PromisedFields[] = memoized((model: Model) =>
  model.promises.flatMap((promise) => {
    const { never } = promise;
    if (never.kind !== "read") return [];
    return analyse(model, promise, never.fields?.map((path) => path.split(".")) ?? [[]]);
  }),
);
