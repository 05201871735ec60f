import type { ImportCall, ImportReport } from "../../../common/protocol/transfer.ts";
import { actionRowsOf, type RulePlace, rulesOf } from "../../../language/model/inventory.ts";
import { entityOf, rootOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import { writesOf } from "../../../language/model/writes.ts";
import { isTrue } from "../../../language/rules/build.ts";
import type { UnitOfWork } from "../../../runtime/engine/index.ts";
import type { Access } from "../../../runtime/policy/access.ts";
import { rows, type Work } from "../../../runtime/storage/database.ts";

/** The rules that can decide whether a call is queued. */
const DECIDING: readonly RulePlace[] = ["Formula", "Frozen when", "Default", "When", "effect", "call"];

type Tally = ReadonlyMap<string, number>;

/** Ids sort by time. Another node's clock may be ahead, so the calls after `id` are counted at the start too. */
export interface CallMark {
  readonly id: string;
  readonly tally: Tally;
}

function* callsAfter(id: string): Work<Tally> {
  const found = yield* rows("SELECT name, count(*) FROM _call WHERE id > ? GROUP BY name", [id]);
  return new Map(found.map(([name, count]) => [String(name), Number(count)]));
}

export function* markCalls({ runtime }: UnitOfWork): Work<CallMark> {
  const id = runtime.newId();
  return { id, tally: yield* callsAfter(id) };
}

/** Otherwise a true count would let dry runs probe hidden data, through the When of a call or of an action. */
function readsAllThatDecides(access: Access): boolean {
  const { model } = access;
  const isOpen = (entity: Entity, field: Field): boolean =>
    isTrue(access.reads(entity)) && isTrue(access.readsField(entity, field));
  return rulesOf(model)
    .filter(({ place }) => DECIDING.includes(place))
    .every(({ entity, rule }) => {
      const { fields, tables } = readsOf(model, rule);
      const entities = [entity ?? [], ...tables].flat().map((name) => entityOf(model, name));
      return (
        entities.every((each) => isTrue(access.reads(each))) &&
        [...fields].every(([field, holder]) => isOpen(holder, field))
      );
    });
}

/** The calls that effects may queue after a write to `entity`, by the specification alone. */
function callsByEffects(model: Model, entity: Entity): Set<string> {
  const reached = new Set([rootOf(model, entity).root]);
  const names = new Set<string>();
  for (const each of reached) {
    for (const { type } of each.fields.values())
      if (type.kind === "parts") reached.add(entityOf(model, type.entity));
    const autos = actionRowsOf(each).flatMap(({ row }) => (row.by.kind === "auto" ? [row.does] : []));
    for (const write of writesOf(model, [each.onCreate, each.onUpdate, ...autos])) {
      if (write.kind === "call") names.add(write.call);
      else reached.add(rootOf(model, entityOf(model, write.entity)).root);
    }
  }
  for (const call of model.calls.values()) {
    const isOther = call.entity !== entity.name && [...reached].some(({ name }) => name === call.entity);
    if (isOther && call.on.length > 0) names.add(call.name);
  }
  return names;
}

function estimate(model: Model, entity: Entity, { created, updated }: ImportReport): ImportCall[] {
  if (created + updated === 0) return [];
  const byEffects = callsByEffects(model, entity);
  return [...model.calls.values()].flatMap(({ name, label, entity: subject, on }): ImportCall[] => {
    if (byEffects.has(name)) return [{ label, count: null, exact: false }];
    const count = (on.includes("create") ? created : 0) + (on.includes("update") ? updated : 0);
    return subject === entity.name && count > 0 ? [{ label, count, exact: false }] : [];
  });
}

/** The calls that have been queued since `mark`, as far as the importer may know. */
export function* callsSince(
  { model, access, actor }: UnitOfWork,
  mark: CallMark,
  entity: Entity,
  report: ImportReport,
): Work<ImportCall[]> {
  if (!actor.operator && !readsAllThatDecides(access)) return estimate(model, entity, report);
  const tally = yield* callsAfter(mark.id);
  return [...model.calls.values()].flatMap(({ name, label }) => {
    const count = (tally.get(name) ?? 0) - (mark.tally.get(name) ?? 0);
    return count > 0 ? { label, count, exact: true } : [];
  });
}
