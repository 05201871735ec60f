import { isLink } from "../../../common/field-types/index.ts";
import { isPlainObject } from "../../../common/protocol/json.ts";
import type { Choices, ChoicesRequest } from "../../../common/protocol/records.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { TRUE } from "../../../language/rules/build.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { visibleTitle } from "../../policy/titles.ts";
import { SORTED_CHARACTERS } from "../../storage/collation.ts";
import type { Request, Row, Work } from "../../storage/database.ts";
import { type ChoicePosition, choicesStatement } from "../../storage/queries/choices.ts";
import { withWords } from "../../storage/queries/selection.ts";
import { linkTableSql, tableOf, tableSql } from "../../storage/schema/tables.ts";
import { requestOf } from "../../storage/sql/fragment.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import { Problem } from "../problem.ts";
import { choicesByTitle } from "../read/choices-by-title.ts";
import { foreignCursor, readCursor, writeCursor } from "../read/cursor.ts";
import { badParameter, readSearch } from "../read/options.ts";
import type { OrderIndexes } from "../read/order-indexes.ts";
import { quote, requireEntity } from "../request-checks.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { draftCreate, draftUpdate } from "./draft.ts";
import { asInput } from "./permission.ts";
import { draftAction } from "./record-writes.ts";
import { readsChanges } from "./taint/before.ts";
import type { Transaction } from "./transaction.ts";

const OFFERED = 20;
const CURSOR_MARK = "choices";

/** How many records are looked at for those, where the unsaved input may have changed what the actor can read or find. */
const CANDIDATES = 1000;

/** The deadline of a query that must see the form's input, and so holds up writes while it runs. */
export const DRAFT_SECONDS = 1;

export interface Picker {
  readonly entity: Entity;
  readonly request: ChoicesRequest;
  readonly field: Field;
  readonly target: Entity;
}

/** As much of a picker as decides what it offers. */
interface Offer {
  readonly request: Pick<ChoicesRequest, "search" | "after">;
  readonly target: Entity;
}

export function readPicker(unitOfWork: UnitOfWork, name: string, body: unknown): Picker {
  const request = readRequest(body);
  const editing = request.id === undefined ? "create" : "update";
  const entity = requireEntity(unitOfWork, name, request.action === undefined ? editing : "read");
  const names = request.field.split(".").filter((_, step) => step % 2 === 0);
  let holder = entity;
  for (const [step, each] of names.entries()) {
    const field = holder.fields.get(each);
    if (!field || !("entity" in field.type)) break;
    if (step < names.length - 1 ? field.type.kind !== "parts" : !isLink(field.type)) break;
    holder = entityOf(unitOfWork.model, field.type.entity);
    if (field.type.kind !== "parts") return { entity, request, field, target: holder };
  }
  throw badParameter("field", `${quote(request.field)} is not a reference of ${entity.label}.`);
}

/** What a `Choose from` allows, given the form's input. */
export interface Narrowed {
  /** A query that reads no table which the input changed is handed back, to be run among the slow reads. */
  readonly found: readonly Row[] | Request;
  /** Whether a row may be there, or have its title, only because the unsaved input lets the actor see more. */
  readonly mayWiden: boolean;
}

/** The caller undoes the transaction. */
export function* narrowChoices(transaction: Transaction, picker: Picker): Work<Narrowed> {
  const { entity, request } = picker;
  const steps = request.field.split(".");
  // Naming the field makes the draft check that the actor may write it.
  const input = withBlank(request.input ?? {}, steps);
  let record: LiveRecord;
  if (request.id === undefined) ({ record } = yield* draftCreate(transaction, entity, input));
  else if (request.action === undefined)
    ({ record } = yield* draftUpdate(transaction, entity, request.id, input));
  else ({ record } = yield* draftAction(transaction, entity, request.id, request.action, input));
  for (let step = 0; step + 1 < steps.length; step += 2) {
    const holder = record;
    const parts = yield* transaction.resolve(() => transaction.partsOf(holder, steps[step] as string));
    record = parts[Number(steps[step + 1])] ?? noSuchPart(request.field);
  }
  const { access } = transaction;
  const title = visibleTitle(access, picker.target.name);
  const changesRows = [access.reads(picker.target), title].some((rule) => readsChanges(transaction, rule));
  // A search reads other fields and other records too, each under its own grant.
  const mayWiden = changesRows || Boolean(request.search);
  const limit = mayWiden ? CANDIDATES : OFFERED + 1;
  const among = picker.field.chooseFrom ?? TRUE;
  const query = yield* choicesQuery(transaction, picker, among, transaction.about(record), limit);
  if (!changesRows && !changedTables(transaction).some((table) => query.sql.includes(table)))
    return { found: query, mayWiden };
  yield* transaction.flush();
  return { found: yield { ...query, milliseconds: DRAFT_SECONDS * 1000 }, mayWiden };
}

/** Runs once the input is undone, and keeps the records that the actor can read and find in what is stored. */
export function* narrowedChoices(
  unitOfWork: UnitOfWork,
  offer: Offer,
  { found, mayWiden }: Narrowed,
): Work<Choices> {
  const rows = "sql" in found ? yield found : found;
  if (!mayWiden || rows.length === 0) return choicesOf(rows);
  return yield* offeredChoices(
    unitOfWork,
    offer,
    rows.map(([id]) => id as string),
  );
}

function changedTables({ touched }: Transaction): string[] {
  return [...new Set([...touched].map(({ definition }) => definition))].flatMap((entity) => [
    tableSql(entity.name),
    ...tableOf(entity).links.map((field) => linkTableSql(entity.name, field.name)),
  ]);
}

export function* offeredChoices(
  unitOfWork: UnitOfWork,
  offer: Offer,
  among: Rule | string[] = TRUE,
): Work<Choices> {
  return choicesOf(yield yield* choicesQuery(unitOfWork, offer, among, unitOfWork.scope));
}

/** For a field without a `Choose from`. */
export function* allChoices(unitOfWork: UnitOfWork, offer: Offer, indexes: OrderIndexes): Work<Choices> {
  const { request, target } = offer;
  const found = request.search
    ? null
    : yield* choicesByTitle(unitOfWork, indexes, target, OFFERED + 1, readPosition(request.after));
  return found ? choicesOf(found) : yield* offeredChoices(unitOfWork, offer);
}

function choicesQuery(
  unitOfWork: UnitOfWork,
  { request, target }: Offer,
  among: Rule | string[],
  scope: Scope,
  limit = OFFERED + 1,
): Work<Request> {
  const words = readSearch(request.search);
  const selection = { access: unitOfWork.access, entity: target, conditions: [], words: words.length };
  const frame = newFrame(unitOfWork.runtime, { watched: true });
  const statement = choicesStatement(frame, selection, among, limit, readPosition(request.after));
  return unitOfWork.resolve(() => requestOf(statement, withWords(scope, words)));
}

function choicesOf(found: readonly Row[]): Choices {
  const items = found
    .slice(0, OFFERED)
    .map(([id, title]) => ({ id: id as string, title: title as string | null }));
  const last = found.length > OFFERED ? (found[OFFERED - 1] as ChoicePosition) : null;
  return last ? { items, more: true, next: cursorOf(last) } : { items, more: false };
}

function cursorOf([id, title, rank]: ChoicePosition): string {
  return writeCursor(CURSOR_MARK, [id, title && [...title].slice(0, SORTED_CHARACTERS).join(""), rank]);
}

function readPosition(cursor: string | undefined): ChoicePosition | null {
  if (!cursor) return null;
  const [id, title = null, rank] = readCursor(CURSOR_MARK, 3, cursor);
  if (typeof id !== "string" || typeof title === "bigint" || typeof rank !== "bigint") throw foreignCursor();
  return [id, title, rank];
}

function withBlank(
  input: Readonly<Record<string, unknown>>,
  steps: readonly string[],
): Record<string, unknown> {
  const [name = "", index, ...rest] = steps;
  if (index === undefined) return { ...input, [name]: null };
  const items = Object.hasOwn(input, name) ? input[name] : undefined;
  const item: unknown = Array.isArray(items) && /^\d+$/.test(index) ? items[Number(index)] : undefined;
  if (!Array.isArray(items) || !isPlainObject(item) || rest.length === 0) return noSuchPart(steps.join("."));
  return { ...input, [name]: items.with(Number(index), withBlank(item, rest)) };
}

function noSuchPart(path: string): never {
  throw badParameter("field", `the input has no part at ${quote(path)}.`);
}

function readRequest(body: unknown): ChoicesRequest {
  const { input, ...texts } = asInput(body);
  for (const [key, value] of Object.entries(texts)) {
    if (!["field", "search", "after", "id", "action"].includes(key)) {
      throw Problem.of(
        "BAD_REQUEST",
        `${quote(key)} is not one of field, search, after, id, action and input.`,
      );
    }
    if (typeof value !== "string" && value !== undefined) throw badParameter(key, "must be text.");
  }
  if (texts.field === undefined) throw badParameter("field", "name the field to choose for.");
  if (input !== undefined && !isPlainObject(input))
    throw badParameter("input", "must be an object of fields.");
  return body as ChoicesRequest;
}
