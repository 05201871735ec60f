import { holdsFiles } from "../../../common/field-types/index.ts";
import { isAccountEvent } from "../../../common/protocol/accounts.ts";
import type { Json, JsonObject } from "../../../common/protocol/json.ts";
import type { Change, HistoryEntry, Page } from "../../../common/protocol/records.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { showsActor } from "../../policy/anonymity.ts";
import { isGranted } from "../../policy/permits.ts";
import { checkpoint, type Row, rows, type Work } from "../../storage/database.ts";
import type { ListOptions } from "../api.ts";
import { attachmentOf } from "../files.ts";
import { addressOfLink } from "../links/history.ts";
import { titleOf } from "../messages.ts";
import { Problem } from "../problem.ts";
import { isReadable, readableRecord, requireEntity } from "../request-checks.ts";
import { STEPS } from "../unit-of-work/budget.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { COMMENTED } from "../write/journal.ts";
import { partsThatDiffer } from "../write/part-changes.ts";
import { visibleCodes } from "./confirmed-warnings.ts";
import { foreignCursor, orderMark, readCursor, writeCursor } from "./cursor.ts";
import { deletedWithCurrencies, entryWithCurrencies } from "./history-currencies.ts";
import { readLimit } from "./options.ts";
import { pathsOf, permitsOn } from "./permissions.ts";

const MARK = orderMark("history");
const ENTRIES =
  "SELECT at, actor, operation, via, changes, position, schedule, confirmed, link FROM _history WHERE record = ?";
const UP_TO = `${ENTRIES} AND position <= ? ORDER BY position DESC LIMIT ?`;
const AT = `${ENTRIES} AND at = ? ORDER BY position`;
const NEWEST = 2n ** 63n - 1n;

/** What the reader may see of a record's history: the fields that they may read of it now. */
interface Reader {
  readonly unitOfWork: UnitOfWork;
  readonly readable: ReadonlySet<string>;
}

export function* historyOf(
  unitOfWork: UnitOfWork,
  name: string,
  id: string,
  options: Pick<ListOptions, "after" | "limit">,
): Work<Page<HistoryEntry>> {
  const record = yield* readableRecord(unitOfWork, requireEntity(unitOfWork, name, "read"), id);
  if (record.definition.parent) {
    throw Problem.of(
      "BAD_REQUEST",
      `Each ${record.definition.label} is in the history of the record that it is part of.`,
    );
  }
  const limit = readLimit(unitOfWork.model, options.limit);
  const reader = yield* readerOf(unitOfWork, record);

  let position = options.after ? yield* positionOf(reader, record, options.after) : NEWEST;
  const items: HistoryEntry[] = [];
  while (limit > 0) {
    const found = yield* rows(UP_TO, [id, position, BigInt(limit + 1)]);
    for (const row of found) {
      position = row[5] as bigint;
      const entry = yield* entryOf(reader, record, row);
      if (entry && items.length === limit) {
        const rank = (yield* shownAt(reader, record, entry.at)).indexOf(position);
        return { items, next: writeCursor(MARK, [entry.at, BigInt(rank)]) };
      }
      if (entry) items.push(yield* withCurrencies(reader, record, entry, position));
      position--;
    }
    if (found.length <= limit) break;
  }
  return { items, next: null };
}

function* readerOf(unitOfWork: UnitOfWork, record: LiveRecord): Work<Reader> {
  const paths = yield* unitOfWork.resolve(() => pathsOf(permitsOn(unitOfWork, record, "read")));
  return { unitOfWork, readable: new Set(record.entity === "user" ? [...paths, "name"] : paths) };
}

/** One entry of a readable record, as its history shows it. */
export function* shownEntry(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  position: bigint,
): Work<HistoryEntry | null> {
  const reader = yield* readerOf(unitOfWork, record);
  const [row] = yield* rows(`${ENTRIES} AND position = ?`, [record.id, position]);
  const entry = row && (yield* entryOf(reader, record, row));
  return entry ? yield* withCurrencies(reader, record, entry, position) : null;
}

function withCurrencies(
  reader: Reader,
  record: LiveRecord,
  entry: HistoryEntry,
  position: bigint,
): Work<HistoryEntry> {
  const isShown = (field: string): boolean => Boolean(visibleField(reader, record.definition, "", field));
  return entryWithCurrencies(reader.unitOfWork, record, entry, position, isShown);
}

/** A cursor gives an entry's time, and its rank among those shown for that time. It counts nothing hidden. */
function* positionOf(reader: Reader, record: LiveRecord, cursor: string): Work<bigint> {
  const [at, rank] = readCursor(MARK, 2, cursor);
  const positions = typeof at === "string" ? yield* shownAt(reader, record, at) : [];
  const position = positions[Number(rank)];
  if (position === undefined) throw foreignCursor();
  return position;
}

function* shownAt(reader: Reader, record: LiveRecord, at: string): Work<bigint[]> {
  const positions: bigint[] = [];
  for (const row of yield* rows(AT, [record.id, at]))
    if (yield* entryOf(reader, record, row)) positions.push(row[5] as bigint);
  return positions;
}

/** Null for an edit of which the reader may see nothing. */
function* entryOf(reader: Reader, record: LiveRecord, row: Row): Work<HistoryEntry | null> {
  const [at, actor, operation, via, stored] = row as [string, string | null, string, string, string];
  if (operation === COMMENTED) return null;
  const by = actor === null ? null : yield* referenceTo(reader.unitOfWork, "user", actor);
  const recorded = JSON.parse(stored) as Record<string, Change>;
  if (isAccountEvent(operation)) {
    return seesAccount(reader.unitOfWork, record.id) ? { at, by, operation, via, changes: recorded } : null;
  }
  const changes: [string, Change][] = [];
  for (const [name, change] of Object.entries(recorded)) {
    const field = visibleField(reader, record.definition, "", name);
    if (!field) continue;
    const from = yield* shown(reader, field, "", change.from);
    const to = yield* shown(reader, field, "", change.to);
    if (field.type.kind === "parts") {
      const parts = yield* partsThatDiffer(reader.unitOfWork, from, to);
      if (parts)
        changes.push([
          name,
          { from: parts.from.map(({ value }) => value), to: parts.to.map(({ value }) => value) },
        ]);
    } else if (JSON.stringify(from) !== JSON.stringify(to)) changes.push([name, { from, to }]);
  }
  if (operation === "update" && changes.length === 0) return null;
  const entry = { at, by, operation, via, ...scheduleOf(reader, row), changes: Object.fromEntries(changes) };
  const seesActor = yield* namesActor(reader, record, entry, recorded);
  const confirmed = confirmedIn(reader, record, row, seesActor);
  const link = seesActor ? (row[8] as string | null) : null;
  const address = link && (yield* addressOfLink(reader.unitOfWork, record, link, actor));
  return {
    ...entry,
    ...(address && { address }),
    ...(confirmed.length > 0 && { confirmed }),
    ...(!seesActor && { by: null, withheld: true }),
  };
}

function confirmedIn(
  { unitOfWork, readable }: Reader,
  record: LiveRecord,
  row: Row,
  seesActor: boolean,
): string[] {
  if (row[7] === null) return [];
  const codes = JSON.parse(row[7] as string) as string[];
  const { access, actor, me } = unitOfWork;
  if (actor.operator || (me && me.id === row[1])) return codes;
  return visibleCodes({ access, root: record.definition, readable, seesActor }, codes);
}

/** One that the specification has lost goes by its name. */
function scheduleOf({ unitOfWork: { model } }: Reader, row: Row): Pick<HistoryEntry, "schedule"> {
  const name = row[6] as string | null;
  return name === null ? {} : { schedule: model.schedules.find((each) => each.name === name)?.label ?? name };
}

/** Whether the actor's name gives away no field that the reader may not read. */
function* namesActor(
  reader: Reader,
  record: LiveRecord,
  { at, by, operation, via }: HistoryEntry,
  recorded: Readonly<Record<string, Change>>,
): Work<boolean> {
  const { unitOfWork } = reader;
  if (by === null || by.id === unitOfWork.me?.id || unitOfWork.actor.operator) return true;
  // An actor may put themselves in a field by their input. A creator who does is in `created_by` all the same.
  const values = Object.fromEntries(Object.entries(recorded).map(([name, { to }]) => [name, to]));
  if (operation !== "create" && holdsHidden(reader, record.definition, "", values, by.id)) return false;
  const shows = showsActor(unitOfWork.access, record.definition, operation, via === "effect", at);
  return yield* unitOfWork.resolve(() => unitOfWork.holds(shows, record));
}

function holdsHidden(
  reader: Reader,
  entity: Entity,
  prefix: string,
  values: JsonObject,
  userId: string,
): boolean {
  return Object.entries(values).some(([name, value]) => {
    const type = visibleField(reader, entity, prefix, name)?.type;
    if (type?.kind !== "parts") return !type && JSON.stringify(value).includes(userId);
    const part = entityOf(reader.unitOfWork.model, type.entity);
    return (value as readonly JsonObject[]).some((each) =>
      holdsHidden(reader, part, `${prefix}${name}.`, each, userId),
    );
  });
}

/** Who has no second factor, or a new token, is not for everyone who may read their record. */
export function seesAccount({ actor }: UnitOfWork, userId: string): boolean {
  return actor.operator || actor.user?.id === userId || (actor.user?.roles.includes("Admin") ?? false);
}

function visibleField({ readable }: Reader, entity: Entity, prefix: string, name: string): Field | undefined {
  const field = entity.fields.get(name);
  return field && (!isGranted(field) || readable.has(prefix + name)) ? field : undefined;
}

/** A record's values as history holds them, for a reader of these paths. */
export function* shownValues(
  unitOfWork: UnitOfWork,
  entity: Entity,
  paths: readonly string[],
  values: JsonObject,
): Work<JsonObject> {
  const readable = new Set(entity.name === "user" ? [...paths, "name"] : paths);
  return yield* deletedWithCurrencies(
    unitOfWork,
    entity,
    yield* shownMembers({ unitOfWork, readable }, entity, "", values),
  );
}

/** History holds references and files as ids, and shows them as the reader sees them today. */
function* shown(reader: Reader, field: Field, prefix: string, value: Json): Work<Json> {
  const { unitOfWork } = reader;
  const { type } = field;
  if (value === null) return null;
  if (Array.isArray(value) && type.kind !== "any of") {
    const items: Json[] = [];
    for (const item of value) {
      const visible = type.kind !== "many" || (yield* listsTarget(unitOfWork, type.entity, item));
      if (visible) items.push(yield* shown(reader, field, prefix, item));
      if (unitOfWork.budget.spend(STEPS.row)) yield* checkpoint();
    }
    return items;
  }
  if (holdsFiles(type)) return { ...(yield* attachmentOf(value as string)) };
  if (type.kind !== "parts")
    return "entity" in type ? yield* referenceTo(unitOfWork, type.entity, value as string) : value;
  const part = entityOf(unitOfWork.model, type.entity);
  return yield* shownMembers(reader, part, `${prefix}${field.name}.`, value as JsonObject);
}

function* shownMembers(reader: Reader, entity: Entity, prefix: string, values: JsonObject): Work<JsonObject> {
  const members: [string, Json][] = [];
  for (const [name, each] of Object.entries(values)) {
    const member = visibleField(reader, entity, prefix, name);
    if (member) members.push([name, yield* shown(reader, member, prefix, each)]);
  }
  return Object.fromEntries(members);
}

function listsTarget(unitOfWork: UnitOfWork, entity: string, id: string): Work<boolean> {
  return unitOfWork.resolve(() => entity === "user" || isReadable(unitOfWork, unitOfWork.record(entity, id)));
}

export function referenceTo(
  unitOfWork: UnitOfWork,
  entity: string,
  id: string,
): Work<{ id: string; title: string | null }> {
  const target = unitOfWork.record(entity, id);
  return unitOfWork.resolve(() => ({
    id,
    title: unitOfWork.exists(target) ? titleOf(unitOfWork, target) : null,
  }));
}
