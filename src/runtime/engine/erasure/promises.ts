import type { JsonObject } from "../../../common/protocol/json.ts";
import { memoized } from "../../../common/values/cache.ts";
import type { FlowNode } from "../../../language/model/flows.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import {
  isTrail,
  leadsTo,
  type PromisedFields,
  promisedFieldsOf,
} from "../../../language/model/promised-fields.ts";
import {
  about,
  allRecords,
  anyOf,
  equal,
  fieldRule,
  TRUE,
  thisRecord,
  walk,
} from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { firstRow, type Work } from "../../storage/database.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import type { DeletedRecords } from "./deleted-records.ts";

// The proof of a `read` promise rests on what is true of stored records, such as their validations. None of that binds
// a deleted record, so its grants can come to show what the promise hides. So the promises are enforced on it.

/** The records of `target` that references lead to. Null if there can be any number, by references that form a ring. */
function linksTo(
  model: Model,
  target: Entity,
  record: Rule,
  from: Entity,
  above: Entity[] = [],
): Rule[] | null {
  if (above.includes(from)) return null;
  const links = [...from.fields.values()].flatMap((field) => {
    if (field.type.kind !== "reference" || !isTrail(model, from, field)) return [];
    if (!leadsTo(model, field.type.entity, target)) return [];
    const [next, link] = [entityOf(model, field.type.entity), fieldRule(record, field)];
    const further = linksTo(model, target, link, next, [...above, from]) ?? [null];
    return next === target ? [link, ...further] : further;
  });
  return links.includes(null) ? null : (links as Rule[]);
}

/** Rules that say whether a promise bars the reader from some record, or from one of its parts. */
const barsOf = memoized((model: Model) =>
  memoized(({ promise, root }: PromisedFields) => {
    const when = equal(promise.when ?? TRUE, TRUE);
    const inSome = (list: Rule, rule: Rule): Rule => walk("some", list, (each) => about(each, rule));
    function fromRoot({ parent }: Entity, rule: Rule): Rule {
      if (!parent) return rule;
      const holder = entityOf(model, parent.entity);
      return fromRoot(holder, inSome(fieldRule(thisRecord(holder.name), fieldOf(holder, parent.list)), rule));
    }
    const fromThis = fromRoot(entityOf(model, promise.entity), when);
    const fromAny = inSome(allRecords(promise.entity), when);
    const linksOf = memoized((entity: Entity) => {
      const links = linksTo(model, root, thisRecord(entity.name), entity) ?? [];
      return {
        // Null equals nothing, not even itself.
        isLinked: anyOf(links.map((link) => equal(link, link))),
        fromLinked: anyOf(links.map((link) => about(link, fromThis))),
      };
    });
    return { fromThis, fromAny, linksOf };
  }),
);

function fieldsWithin(model: Model, entity: Entity): Field[] {
  return [...entity.fields.values()].flatMap((field) =>
    field.type.kind === "parts" ? [field, ...fieldsWithin(model, entityOf(model, field.type.entity))] : field,
  );
}

function without(
  model: Model,
  entity: Entity,
  values: JsonObject,
  hidden: ReadonlySet<FlowNode>,
): JsonObject {
  const members = Object.entries(values).flatMap(([name, value]) => {
    const field = entity.fields.get(name);
    if (field && hidden.has(field)) return [];
    if (field?.type.kind !== "parts") return [[name, value]];
    const part = entityOf(model, field.type.entity);
    return [[name, (value as readonly JsonObject[]).map((each) => without(model, part, each, hidden))]];
  });
  return Object.fromEntries(members);
}

/** Those of the nodes that a promise hides from the reader, in this deleted record. */
function* hiddenAmong(
  unitOfWork: UnitOfWork,
  deleted: DeletedRecords,
  record: LiveRecord,
  nodes: readonly FlowNode[],
): Work<Set<FlowNode>> {
  const { model, actor, scope } = unitOfWork;
  const hidden = new Set<FlowNode>();
  for (const promised of actor.operator ? [] : promisedFieldsOf(model)) {
    const { root, own, copies, untraced } = promised;
    const { fromThis, fromAny, linksOf } = barsOf(model)(promised);
    const ofItself = root === record.definition ? nodes.filter((node) => own.has(node)) : [];
    if (ofItself.length > 0 && (yield* deleted.verdictOn(fromThis, record)) !== false)
      for (const node of ofItself) hidden.add(node);
    for (const node of nodes.filter((each) => copies.has(each) && !hidden.has(each))) {
      const { isLinked, fromLinked } = linksOf(record.definition);
      const isBarred =
        !untraced.has(node) && (yield* deleted.isTrueOf(isLinked, record))
          ? (yield* deleted.verdictOn(fromLinked, record)) !== false
          : yield* unitOfWork.resolve(() => unitOfWork.evaluate(fromAny, scope));
      if (isBarred) hidden.add(node);
    }
  }
  return hidden;
}

/** The deleted record's values less those that a promise hides from the reader; null if one hides the record. */
export function* keepingPromises(
  unitOfWork: UnitOfWork,
  deleted: DeletedRecords,
  record: LiveRecord,
  values: JsonObject,
): Work<JsonObject | null> {
  const { model, access } = unitOfWork;
  const entity = record.definition;
  // What the grants show would tell their verdict.
  const grants = model.grants.filter(
    (grant) => grant.can === "read" && grant.entity === entity.name && access.holds(grant.roles),
  );
  const hidden = yield* hiddenAmong(unitOfWork, deleted, record, [...fieldsWithin(model, entity), ...grants]);
  if ([fieldOf(entity, "id"), ...grants].some((node) => hidden.has(node))) return null;
  return without(model, entity, values, hidden);
}

const VIA = "SELECT via FROM _history WHERE record = ? AND operation = ? ORDER BY position DESC LIMIT 1";

/** An erased record has no history left to say that it was. */
function* wasByHand(record: LiveRecord, operation: "create" | "delete"): Work<boolean> {
  const [via] = (yield* firstRow(VIA, [record.id, operation])) ?? ["effect"];
  return via !== "effect" && via !== "auto";
}

/**
 * Whether the entry is left out altogether. What people make and delete is no secret, but a secret may have decided that an
 * effect did so. The entry's id also holds the time of its making, which a promise may name.
 */
export function* isEntryHidden(
  unitOfWork: UnitOfWork,
  deleted: DeletedRecords,
  entity: string,
  id: string,
): Work<boolean> {
  // A migration may have removed the entity.
  if (!unitOfWork.model.entities.has(entity)) return false;
  const record = deleted.record(entity, id);
  const [made, gone, time] = [`made ${entity}`, `deleted ${entity}`, `time ${entity}`] as const;
  const hidden = yield* hiddenAmong(unitOfWork, deleted, record, [made, gone, time]);
  return (
    hidden.has(time) ||
    (hidden.has(made) && !(yield* wasByHand(record, "create"))) ||
    (hidden.has(gone) && !(yield* wasByHand(record, "delete")))
  );
}
