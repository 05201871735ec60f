import { holdsFiles, isImplied } from "../../../common/field-types/index.ts";
import { emptyValue, inputForm } from "../../../common/field-types/values.ts";
import type { DeletedRecord } from "../../../common/protocol/deleted.ts";
import type { Json, JsonObject } from "../../../common/protocol/json.ts";
import type { Page, Reference } from "../../../common/protocol/records.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Entity, Model } from "../../../language/model/model.ts";
import { isTrue } from "../../../language/rules/build.ts";
import { showsActor, showsCreator } from "../../policy/anonymity.ts";
import type { Permit } from "../../policy/permits.ts";
import { firstRow, type Row, rows, type SqlValue, type Work } from "../../storage/database.ts";
import type { ListOptions } from "../api.ts";
import { noSuchFile, type StoredFile, storedFile } from "../files.ts";
import { orderMark, readCursor, writeCursor } from "../read/cursor.ts";
import { referenceTo, shownValues } from "../read/history.ts";
import { readLimit } from "../read/options.ts";
import { pathsOf } from "../read/permissions.ts";
import { isSignedOut, mustSignIn } from "../request-checks.ts";
import { isId } from "../unit-of-work/ids.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { DeletedRecords } from "./deleted-records.ts";
import { isAdmin, noSuchDeleted } from "./operations.ts";
import { isEntryHidden, keepingPromises } from "./promises.ts";

const MARK = orderMark("deleted");

type DeletedRow = readonly [string, string, string, string | null, string | null, string | null];

/** Admin sees every entry, and others their own. */
function select(unitOfWork: UnitOfWork, rest: string, parameters: readonly SqlValue[]): Work<readonly Row[]> {
  if (isSignedOut(unitOfWork)) throw mustSignIn();
  const own = isAdmin(unitOfWork) ? [] : [unitOfWork.me?.id ?? null];
  const whose = own.length > 0 ? "shown_to = ?" : "TRUE";
  return rows(`SELECT at, id, entity, actor, erased_at, erased_by FROM _deleted WHERE ${whose} ${rest}`, [
    ...own,
    ...parameters,
  ]);
}

export function* listDeleted(
  unitOfWork: UnitOfWork,
  options: Pick<ListOptions, "after" | "limit">,
): Work<Page<DeletedRecord>> {
  const limit = readLimit(unitOfWork.model, options.limit);
  let after = options.after ? readCursor(MARK, 2, options.after).map(String) : [];
  const deleted = new DeletedRecords(unitOfWork.runtime, unitOfWork.actor);
  // A page is filled past the hidden entries, so that neither its length nor its cursor tells of one.
  const shown: DeletedRow[] = [];
  while (shown.length <= limit) {
    const older = after.length > 0 ? "AND (at, id) < (?, ?)" : "";
    const order = `ORDER BY at DESC, id DESC LIMIT ${limit + 1}`;
    const found = (yield* select(unitOfWork, `${older} ${order}`, after)) as readonly DeletedRow[];
    for (const row of found)
      if (!(yield* isEntryHidden(unitOfWork, deleted, row[2], row[1]))) shown.push(row);
    const oldest = found[limit];
    if (!oldest) break;
    after = [oldest[0], oldest[1]];
  }
  const items: DeletedRecord[] = [];
  for (const row of shown.slice(0, limit)) items.push(yield* entryOf(unitOfWork, deleted, row));
  const last = shown.length > limit ? items.at(-1) : undefined;
  return { items, next: last ? writeCursor(MARK, [last.at, last.id]) : null };
}

export function* getDeleted(unitOfWork: UnitOfWork, id: string): Work<DeletedRecord> {
  const [row] = (yield* select(unitOfWork, "AND id = ?", [isId(id) ? id : null])) as readonly DeletedRow[];
  const deleted = new DeletedRecords(unitOfWork.runtime, unitOfWork.actor);
  if (!row || (yield* isEntryHidden(unitOfWork, deleted, row[2], id))) throw noSuchDeleted();
  return yield* entryOf(unitOfWork, deleted, row);
}

/** A file among the values that the entry shows. */
export function* fileOfDeleted(unitOfWork: UnitOfWork, id: string, file: string): Work<StoredFile> {
  const { model } = unitOfWork;
  const { entity, record } = yield* getDeleted(unitOfWork, id);
  if (!record || !filesIn(model, entityOf(model, entity), record).includes(file)) throw noSuchFile();
  return yield* storedFile(unitOfWork.runtime.dialect, file);
}

function filesIn(model: Model, entity: Entity, values: JsonObject): Json[] {
  return [...entity.fields.values()].flatMap(({ name, type }) => {
    const items = [values[name] ?? []].flat() as JsonObject[];
    if (type.kind === "parts")
      return items.flatMap((part) => filesIn(model, entityOf(model, type.entity), part));
    return holdsFiles(type) ? items.map(({ id }) => id ?? null) : [];
  });
}

function* entryOf(
  unitOfWork: UnitOfWork,
  deleted: DeletedRecords,
  [at, id, entity, actor, erasedAt, erasedBy]: DeletedRow,
): Work<DeletedRecord> {
  const definition = unitOfWork.model.entities.get(entity);
  const record =
    definition && !definition.parent ? yield* recordOf(unitOfWork, deleted, definition, id) : null;
  const withheld =
    definition && actor !== null && (yield* isWithheld(deleted, definition, id, actor, at)) ? actor : null;
  const person = function* (user: string | null): Work<Reference | null> {
    return user === null || user === withheld ? null : yield* referenceTo(unitOfWork, "user", user);
  };
  const entry = {
    // A migration marks the name of an entity that is gone.
    entity: entity.replace(/^_was_/, ""),
    id,
    at,
    by: yield* person(actor),
    record,
  };
  return erasedAt === null ? entry : { ...entry, erased: { at: erasedAt, by: yield* person(erasedBy) } };
}

/** As in history: a write that has put its actor in a hidden field must not name them by what its effects delete. */
function* isWithheld(
  deleted: DeletedRecords,
  entity: Entity,
  id: string,
  actor: string,
  at: string,
): Work<boolean> {
  const shows = showsActor(deleted.access, entity, "delete", true, at);
  if (isTrue(shows) || actor === deleted.me?.id || deleted.actor.operator) return false;
  const select =
    "SELECT via FROM _history WHERE record = ? AND operation = 'delete' ORDER BY position DESC LIMIT 1";
  if ((yield* firstRow(select, [id]))?.[0] !== "effect") return false;
  return !(yield* deleted.isTrueOf(shows, deleted.record(entity.name, id)));
}

function* recordOf(
  unitOfWork: UnitOfWork,
  deleted: DeletedRecords,
  entity: Entity,
  id: string,
): Work<JsonObject | null> {
  const { access } = unitOfWork;
  const record = deleted.record(entity.name, id);
  const values = access.mayRead(entity) ? yield* deleted.putBack(record) : null;
  if (!values) return null;
  const permits: Permit[] = [];
  for (const permit of access.permits(entity, "read"))
    if (yield* deleted.isTrueOf(permit.where, record)) permits.push(permit);
  if (permits.length === 0) return null;
  const creator: JsonObject = (yield* deleted.isTrueOf(showsCreator(access, entity), record))
    ? {}
    : { created_by: null };
  const last = { id, ...emptyValuesOf(entity), ...values, ...creator };
  const allowed = yield* keepingPromises(unitOfWork, deleted, record, last);
  return allowed && (yield* shownValues(unitOfWork, entity, pathsOf(permits), allowed));
}

/** History leaves out what was empty. It has no value for a formula that is worked out at each read. */
function emptyValuesOf({ fields }: Entity): JsonObject {
  const recorded = [...fields.values()].filter(
    ({ system, type, formula }) => !system && !isImplied(type) && formula?.stored !== false,
  );
  return Object.fromEntries(recorded.map(({ name, type }) => [name, inputForm(type, emptyValue(type))]));
}
