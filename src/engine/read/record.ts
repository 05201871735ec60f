import type { Access } from "../../policy/access.ts";
import type { Abilities } from "../../protocol/records.ts";
import type { Entity } from "../../spec/model.ts";
import type { Work } from "../../storage/database.ts";
import { readableShape } from "../../storage/queries/record-json.ts";
import { type RecordStatements, recordStatements } from "../../storage/queries/single.ts";
import { requestOf } from "../../storage/sql/fragment.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import { memoized } from "../../values/cache.ts";
import type { Decimal } from "../../values/decimal.ts";
import { admit, notFound } from "../admission.ts";
import type { RecordReply } from "../api.ts";
import type { Runtime } from "../runtime.ts";
import { isId } from "../workspace/ids.ts";
import type { LiveRecord } from "../workspace/records.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { abilitiesOf, libertiesOn, readerSight, viewOf } from "./abilities.ts";

const statementsFor = memoized((runtime: Runtime) =>
  memoized((access: Access) =>
    memoized((entity: Entity) =>
      recordStatements(newFrame(runtime), readableShape(access, true), entity, access.reads(entity)),
    ),
  ),
);

export function versionOf(workspace: Workspace, record: LiveRecord): number {
  return Number((workspace.field(record, "version") as Decimal).units);
}

/** The record's JSON as these give it, or null if they select nothing. */
export function* recordText(
  workspace: Workspace,
  record: LiveRecord,
  { jsonAlone, columnsThenJson }: RecordStatements,
): Work<string | null> {
  const statement = record.row === undefined ? columnsThenJson : jsonAlone;
  const scope = workspace.about(record);
  const [row] = yield yield* workspace.resolve(() => requestOf(statement, scope));
  if (!row) return null;
  if (record.row === undefined) record.row = row;
  return row.at(-1) as string;
}

/** A name has no character that JSON escapes, and `JSON.stringify` would show in a profile. */
function abilitiesJson(can: Abilities): string {
  const list = (names: readonly string[]): string => (names.length === 0 ? "[]" : `["${names.join('","')}"]`);
  return `{"update":${list(can.update)},"delete":${can.delete},"actions":${list(can.actions)}}`;
}

/** The record as the API gives it, or null if the actor may not read it. */
export function* presentRecord(
  workspace: Workspace,
  record: LiveRecord,
  view = false,
): Work<RecordReply | null> {
  const statements = statementsFor(workspace.runtime)(workspace.access)(record.definition);
  const text = yield* recordText(workspace, record, statements);
  if (text === null) return null;
  const extras = yield* workspace.resolve(() => {
    const liberties = libertiesOn(workspace, record);
    const layout = view
      ? `,"_view":${JSON.stringify(viewOf(workspace, record, liberties, readerSight(workspace)))}`
      : "";
    return `,"_can":${abilitiesJson(abilitiesOf(liberties))}${layout}`;
  });
  return { id: record.id, version: versionOf(workspace, record), json: `${text.slice(0, -1)}${extras}}` };
}

export function* getRecord(workspace: Workspace, name: string, id: string, view = false): Work<RecordReply> {
  const entity = admit(workspace, name, "read");
  const reply = isId(id) ? yield* presentRecord(workspace, workspace.record(entity.name, id), view) : null;
  if (!reply) throw notFound(entity);
  return reply;
}
