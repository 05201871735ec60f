import type { Abilities, RecordView } from "../../../common/protocol/records.ts";
import { memoized } from "../../../common/values/cache.ts";
import type { Decimal } from "../../../common/values/decimal.ts";
import type { Entity } from "../../../language/model/model.ts";
import { bind } from "../../../language/rules/scope.ts";
import type { Access } from "../../policy/access.ts";
import type { Work } from "../../storage/database.ts";
import { GAP } from "../../storage/queries/deferred.ts";
import { readableShape } from "../../storage/queries/record-json.ts";
import { type RecordStatements, recordStatements } from "../../storage/queries/single.ts";
import { requestOf } from "../../storage/sql/fragment.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import type { RecordReply } from "../api.ts";
import { documentsOn } from "../documents/offers.ts";
import { isReadable, notFound, requireEntity } from "../request-checks.ts";
import type { Runtime } from "../runtime.ts";
import { SummaryVariants } from "../summaries/variants.ts";
import { columnValue } from "../unit-of-work/column-values.ts";
import { isId } from "../unit-of-work/ids.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { withGapsFilled } from "./deferred.ts";
import {
  abilitiesOf,
  permissionsOn,
  type RecordPermissions,
  readerVisibility,
  viewOf,
} from "./permissions.ts";

const statementsFor = memoized((runtime: Runtime) =>
  memoized((access: Access) =>
    memoized(
      (entity: Entity) =>
        new SummaryVariants(runtime, (summarized) =>
          recordStatements(
            newFrame(runtime, { summarized }),
            readableShape(access, true),
            entity,
            access.reads(entity),
          ),
        ),
    ),
  ),
);

export function versionOf(unitOfWork: UnitOfWork, record: LiveRecord): number {
  return Number((unitOfWork.field(record, "version") as Decimal).units);
}

/** The record's JSON as these give it, or null if they select nothing. */
export function* recordText(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  { jsonAlone, columnsThenJson, tableLists }: RecordStatements,
): Work<string | null> {
  const statement = record.row === undefined ? columnsThenJson : jsonAlone;
  const scope = unitOfWork.about(record);
  const request = yield* unitOfWork.resolve(() => requestOf(statement, scope));
  const [row] = yield tableLists.size > 0 ? unitOfWork.budget.withDeadline(request, tableLists) : request;
  if (!row) return null;
  if (record.row === undefined) record.row = row;
  const text = row.at(-1) as string;
  return text.includes(GAP) ? ((yield* withGapsFilled(unitOfWork, [text]))[0] as string) : text;
}

/** A name has no character that JSON escapes, and `JSON.stringify` would show in a profile. */
function abilitiesJson(can: Abilities): string {
  const list = (names: readonly string[]): string => (names.length === 0 ? "[]" : `["${names.join('","')}"]`);
  return `{"update":${list(can.update)},"delete":${can.delete},"actions":${list(can.actions)}}`;
}

function* pageViewOf(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  permissions: RecordPermissions,
): Work<RecordView> {
  const view = yield* viewOf(unitOfWork, record, permissions, readerVisibility(unitOfWork));
  const documents = yield* unitOfWork.resolve(() => documentsOn(unitOfWork, record));
  return documents.length > 0 ? { ...view, documents } : view;
}

/** The record as the API gives it, or null if the actor may not read it. */
export function* presentRecord(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  view = false,
  statements: RecordStatements = statementsFor(unitOfWork.runtime)(unitOfWork.access)(
    record.definition,
  ).plain,
): Work<RecordReply | null> {
  const text = yield* recordText(unitOfWork, record, statements);
  if (text === null) return null;
  return (yield* replyMaker(unitOfWork, record, view))(text);
}

/** The same, for the very end of a write. Where it can, it reads the JSON last, so that the commit shares that round trip. */
export function* presentLast(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  view = false,
): Work<RecordReply | null> {
  const { runtime, access, resolve } = unitOfWork;
  const statements = statementsFor(runtime)(access)(record.definition).plain;
  const isPlain = !runtime.dialect.isEmbedded && !statements.hasGaps && statements.tableLists.size === 0;
  if (!isPlain || !(yield* resolve(() => isReadable(unitOfWork, record))))
    return yield* presentRecord(unitOfWork, record, view, statements);
  const replyWith = yield* replyMaker(unitOfWork, record, view);
  const { sql, parameters } = yield* resolve(() => {
    const scope = unitOfWork.about(record);
    if (!record.isNew) return requestOf(statements.jsonAlone, scope);
    // New ids share the last page of their index, so to read one back would make all creates conflict.
    const row = record.table.columns.map((field) => columnValue(unitOfWork, record, field));
    return requestOf(statements.jsonOfGiven, bind(scope, "@row", row));
  });
  const [row] = yield { sql, parameters, isLast: true };
  return row ? replyWith(row[0] as string) : null;
}

/** Works out all of a reply but the record's own JSON. */
function* replyMaker(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  view: boolean,
): Work<(text: string) => RecordReply> {
  const permissions = yield* unitOfWork.resolve(() => permissionsOn(unitOfWork, record));
  const layout = view ? `,"_view":${JSON.stringify(yield* pageViewOf(unitOfWork, record, permissions))}` : "";
  const extras = `,"_can":${abilitiesJson(abilitiesOf(permissions))}${layout}`;
  const version = versionOf(unitOfWork, record);
  return (text) => ({ id: record.id, version, json: `${text.slice(0, -1)}${extras}}` });
}

export function* getRecord(
  unitOfWork: UnitOfWork,
  name: string,
  id: string,
  view = false,
): Work<RecordReply> {
  const entity = requireEntity(unitOfWork, name, "read");
  if (!isId(id)) throw notFound(entity);
  const statements = yield* statementsFor(unitOfWork.runtime)(unitOfWork.access)(entity).current();
  const reply = yield* presentRecord(unitOfWork, unitOfWork.record(entity.name, id), view, statements);
  if (!reply) throw notFound(entity);
  return reply;
}
