import type { Action, Entity, Field, Screen, Transition } from "../../language/model/model.ts";
import { isFalse, isTrue } from "../../language/rules/build.ts";
import { documentsFor, rowsFor } from "../../runtime/engine/index.ts";
import type { Access } from "../../runtime/policy/access.ts";

/** What a set of roles could ever do with an entity. The grants may allow less on a given record. */
export interface EntitySurface {
  readonly entity: Entity;
  /** Null if no record is readable. */
  readonly reads: readonly ReadField[] | null;
  /** The writable names and paths into parts; null if the write is never allowed. */
  readonly creates: ReadonlySet<string> | null;
  readonly updates: ReadonlySet<string> | null;
  readonly deletes: boolean;
  readonly actions: readonly ActionSurface[];
  readonly documents: readonly Screen[];
}

export interface ReadField {
  readonly field: Field;
  /** False if some readable record may come without it. */
  readonly always: boolean;
}

export interface ActionSurface {
  readonly action: Action;
  /** Those that the roles may take. */
  readonly rows: readonly Transition[];
}

/** `readers` are the callers that `access` stands for, if it joins the roles of several. */
export function surfaceOf(access: Access, readers: readonly Access[] = [access]): EntitySurface[] {
  return [...access.model.entities.values()].flatMap((entity) => {
    const readable = access.mayRead(entity);
    const creates = writablePaths(access, entity, "create");
    if (!readable && !creates) return [];
    // Every write but a create begins by reading the record.
    return {
      entity,
      creates,
      reads: readable ? readFields(access, readers, entity) : null,
      updates: readable ? writablePaths(access, entity, "update") : null,
      deletes: readable && access.permits(entity, "delete").length > 0,
      actions: readable ? takenActions(access, entity) : [],
      documents: readable ? documentsFor(access, entity) : [],
    };
  });
}

function readFields(access: Access, readers: readonly Access[], entity: Entity): ReadField[] {
  const admitted = readers.filter((reader) => reader.mayRead(entity));
  return [...entity.fields.values()]
    .filter((field) => field.type.kind !== "referrers")
    .filter((field) => !isFalse(access.readsFieldOfReadable(entity, field)))
    .map((field) => ({
      field,
      always: admitted.every((reader) => isTrue(reader.readsFieldOfReadable(entity, field))),
    }));
}

function writablePaths(access: Access, entity: Entity, can: "create" | "update"): Set<string> | null {
  const permits = access.permits(entity, can);
  return permits.length === 0 ? null : new Set(permits.flatMap(({ fields }) => [...fields]));
}

function takenActions(access: Access, entity: Entity): ActionSurface[] {
  return [...(entity.workflow?.actions.values() ?? [])]
    .map((action) => ({ action, rows: rowsFor(access, action) }))
    .filter(({ rows }) => rows.length > 0);
}
