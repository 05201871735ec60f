import { isWayBack } from "../../../common/field-types/index.ts";
import { messagesFor, translate } from "../../../common/i18n/server.ts";
import type { ImportField, ImportSurvey } from "../../../common/protocol/transfer.ts";
import { rootOf } from "../../../language/model/lookup.ts";
import type { Entity, Model } from "../../../language/model/model.ts";
import { isFalse } from "../../../language/rules/build.ts";
import type { Actor, Engine } from "../../../runtime/engine/index.ts";
import type { Access } from "../../../runtime/policy/access.ts";
import { cellText } from "../sheets/cell-values.ts";
import { topOf } from "../sheets/header.ts";
import { openSheet } from "../sheets/open.ts";
import { isBlank, type Sheet } from "../sheets/sheet.ts";
import type { ImportRequest } from "./api.ts";
import { fieldNamed, fieldsFor, headerAt, isMatchable, requireImportableEntity } from "./columns.ts";
import { limitedTo } from "./limits.ts";

const SAMPLES = 3;
const SAMPLE_LENGTH = 80;

export function requireImporter(engine: Engine, actor: Actor, name: string): Promise<Entity> {
  return engine.inspect(actor, (unitOfWork) =>
    unitOfWork.resolve(() => requireImportableEntity(unitOfWork, name)),
  );
}

export async function openSheetFor(
  model: Model,
  entity: Entity,
  { path, sheet, encoding, limits }: ImportRequest,
): Promise<Sheet> {
  // Columns that were matched by hand are ignored here, so that matching one cannot change which row is the
  // header.
  const isHeader = (text: string): boolean => fieldNamed(model, entity, text) !== null;
  return limitedTo(limits, await openSheet(path, { sheet, encoding, isHeader }));
}

/** Those that the actor could write, or find a record by. */
function offeredFields(access: Access, entity: Entity): ImportField[] {
  const { root, prefix } = rootOf(access.model, entity);
  const permits = [...access.permits(root, "create"), ...access.permits(root, "update")];
  return [...entity.fields.values()].flatMap((field) => {
    const { name, label, type, system } = field;
    const readable = !isFalse(access.readsField(entity, field));
    const writable = type.kind === "part of" || permits.some(({ fields }) => fields.has(prefix + name));
    if ((!readable && !writable) || isWayBack(type)) return [];
    const required = field.required === true && writable && !field.default && !field.managed;
    return { name, label, required, matchable: readable && !system && isMatchable(field) };
  });
}

/** The top of a file, for a person to match its columns to fields. */
export async function surveyFile(
  engine: Engine,
  actor: Actor,
  request: ImportRequest,
): Promise<ImportSurvey> {
  const { model } = engine;
  const entity = await requireImporter(engine, actor, request.entity);
  const sheet = await openSheetFor(model, entity, request);
  // A file with too many rows is refused before anyone has matched its columns.
  if (request.limits) for await (const _ of sheet.rows());
  const top = await topOf(sheet.rows);
  const fields = await engine.inspect(actor, ({ resolve, access }) =>
    resolve(() => offeredFields(access, entity)),
  );
  const columns = fieldsFor(model, entity, sheet, top).map((named, index) => {
    const name = named?.name;
    const cells = top.flatMap(({ cells: row }) => (isBlank(row[index]) ? [] : (row[index] ?? [])));
    return {
      header: headerAt(sheet, index),
      field: fields.find((field) => field.name === name)?.name ?? null,
      samples: cells.slice(0, SAMPLES).map((cell) => cellText(cell).slice(0, SAMPLE_LENGTH)),
    };
  });
  return { columns, fields, notes: sheet.notes.map((note) => translate(note, messagesFor(model.locale))) };
}
