import { MAX_WATCHED_RECORDS, type RecordsEvent } from "../../common/protocol/collaboration.ts";
import { isPlainObject } from "../../common/protocol/json.ts";
import { memoized } from "../../common/values/cache.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Model } from "../../language/model/model.ts";
import { isVariable } from "../../language/rules/build.ts";
import { bind } from "../../language/rules/scope.ts";
import { nodesOf } from "../../language/rules/walk.ts";
import type { Runtime, UnitOfWork } from "../../runtime/engine/index.ts";
import { isId, Problem, seesAccount } from "../../runtime/engine/index.ts";
import type { Access } from "../../runtime/policy/access.ts";
import type { Work } from "../../runtime/storage/database.ts";
import { IDS, versionsStatement } from "../../runtime/storage/queries/versions.ts";
import { hasColumn } from "../../runtime/storage/schema/tables.ts";
import { requestOf } from "../../runtime/storage/sql/fragment.ts";
import { newFrame } from "../../runtime/storage/sql/frame.ts";
import { commentFilter } from "./audience.ts";
import type { ChangeKind, Changes } from "./feed.ts";

/** By entity and id, the version that a viewer has. */
export type Watched = Map<string, ReadonlyMap<string, number>>;

export function readWatching(model: Model, body: unknown): Watched {
  const watched: Watched = new Map();
  const { records, ...rest } = isPlainObject(body) ? body : { records: body === undefined ? {} : null };
  if (!isPlainObject(records) || Object.keys(rest).length > 0) throw badWatching();
  let count = 0;
  for (const [entity, versions] of Object.entries(records)) {
    const entries = isPlainObject(versions) ? Object.entries(versions) : null;
    if (
      !model.entities.has(entity) ||
      !entries?.every(([id, version]) => isId(id) && Number.isInteger(version))
    )
      throw badWatching();
    watched.set(entity, new Map(entries as [string, number][]));
    count += entries.length;
  }
  if (count > MAX_WATCHED_RECORDS)
    throw Problem.of("TOO_LARGE", `A stream watches at most ${MAX_WATCHED_RECORDS} records.`, "records");
  return watched;
}

function badWatching(): Problem {
  return Problem.of("BAD_REQUEST", 'The body must be { "records": { entity: { id: version } } }.', "records");
}

const statementFor = memoized((runtime: Runtime) =>
  memoized((access: Access) =>
    memoized((entity: Entity) => versionsStatement(newFrame(runtime), access, entity)),
  ),
);

/** Whether a change to some other record can make one of this entity unreadable to the viewer. */
const dependsOnOtherRecords = memoized((access: Access) =>
  memoized((entity: Entity) =>
    nodesOf(access.reads(entity)).some((node) => {
      if (node.kind !== "field") return node.kind === "all" || node.kind === "about";
      return (
        !isVariable(node.of, "this") || !hasColumn(fieldOf(entityOf(access.model, node.entity), node.field))
      );
    }),
  ),
);

/** That a record is named at all would tell of a comment, or a change to an account, that the viewer is not shown. */
function* isToldOf(
  unitOfWork: UnitOfWork,
  entity: string,
  id: string,
  kinds: readonly ChangeKind[],
): Work<boolean> {
  if (kinds.some(({ kind }) => kind === "write")) return true;
  if (kinds.some(({ kind }) => kind === "account event") && seesAccount(unitOfWork, id)) return true;
  const comments = kinds.filter((each) => each.kind === "comment");
  if (comments.length === 0) return false;
  const shows = yield* commentFilter(unitOfWork, unitOfWork.record(entity, id));
  return comments.some(({ author, audience }) => shows(author, audience));
}

/**
 * The events for a viewer, by their grants as they are now. A record that they may not read is
 * named only if they were watching it. With null for `changes`, all that they watch is checked.
 * It replaces the entries of `watched`, and alters none of the maps in it.
 */
export function* eventsFor(
  unitOfWork: UnitOfWork,
  watched: Watched,
  changes: Changes | null,
): Work<RecordsEvent[]> {
  const { model, access, runtime } = unitOfWork;
  const events: RecordsEvent[] = [];
  for (const name of new Set([...watched.keys(), ...(changes?.keys() ?? [])])) {
    const entity = model.entities.get(name);
    const known = watched.get(name) ?? new Map<string, number>();
    if (!entity || (known.size === 0 && !access.mayRead(entity))) continue;
    const touched = new Set<string>();
    for (const [id, kinds] of changes?.get(name) ?? [])
      if (yield* isToldOf(unitOfWork, name, id, kinds)) touched.add(id);
    const ids = [
      ...new Set([...touched, ...(!changes || dependsOnOtherRecords(access)(entity) ? known.keys() : [])]),
    ];
    if (ids.length === 0) continue;
    const scope = bind(unitOfWork.scope, IDS, ids);
    const found = yield yield* unitOfWork.resolve(() =>
      requestOf(statementFor(runtime)(access)(entity), scope),
    );
    const readable = new Map(found.map(([id, version]) => [id as string, Number(version)]));
    const versions = new Map(known);
    const changed = [...readable]
      .filter(([id, version]) => touched.has(id) || version !== versions.get(id))
      .map(([id]) => id);
    const gone = ids.filter((id) => !readable.has(id) && versions.delete(id));
    for (const id of changed) versions.set(id, readable.get(id) as number);
    // A stream that stays open for days forgets the oldest.
    for (const id of [...versions.keys()].slice(0, -2 * MAX_WATCHED_RECORDS)) versions.delete(id);
    watched.set(name, versions);
    if (changed.length + gone.length > 0) events.push({ entity: name, changed, gone });
  }
  return events;
}
