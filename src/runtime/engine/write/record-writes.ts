import { fieldOf } from "../../../language/model/lookup.ts";
import type { Action, Entity, Transition } from "../../../language/model/model.ts";
import type { Work } from "../../storage/database.ts";
import type { RecordReply, WriteOptions } from "../api.ts";
import { Problem, throwIfAny } from "../problem.ts";
import { permitsOn } from "../read/permissions.ts";
import { presentLast, presentRecord, versionOf } from "../read/record.ts";
import { didYouMean, quote, readableRecord, requireEntity } from "../request-checks.ts";
import { rowsFor, verdictOn } from "../transitions.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { type Draft, draftCreate, draftUpdate, requireVersion } from "./draft.ts";
import { makeTransition, runOnCreate } from "./effects.ts";
import { finish } from "./finish.ts";
import { type Outcome, once } from "./idempotency.ts";
import { applyInput } from "./input.ts";
import {
  asInput,
  forbidden,
  type Input,
  requireCovered,
  requireWhole,
  suppliedFields,
} from "./permission.ts";
import type { Transaction } from "./transaction.ts";
import { isEmpty } from "./validation.ts";
import type { OwnWrite } from "./warnings.ts";

// The four writes, each in the order that docs/language.md gives under "The order of a write".

export function* createRecord(
  transaction: Transaction,
  name: string,
  body: unknown,
  options: WriteOptions,
): Work<RecordReply> {
  const entity = requireEntity(transaction, name, "create");
  const attempt = { key: options.idempotencyKey, route: [name], body };
  const outcome = yield* once(transaction, attempt, create(transaction, entity, body, options));
  return yield* reply(transaction, entity, outcome, options);
}

export function* updateRecord(
  transaction: Transaction,
  name: string,
  id: string,
  body: unknown,
  options: WriteOptions,
): Work<RecordReply> {
  const entity = requireEntity(transaction, name, "update");
  const attempt = { key: options.idempotencyKey, route: [name, id, "/update"], body };
  const outcome = yield* once(transaction, attempt, update(transaction, entity, id, body, options));
  return yield* reply(transaction, entity, outcome, options);
}

export function* actOnRecord(
  transaction: Transaction,
  name: string,
  id: string,
  actionName: string,
  body: unknown,
  options: WriteOptions,
): Work<RecordReply> {
  const entity = requireEntity(transaction, name, "read");
  const attempt = { key: options.idempotencyKey, route: [name, id, actionName], body: body ?? {} };
  const work = act(transaction, entity, id, actionName, attempt.body, options);
  const outcome = yield* once(transaction, attempt, work);
  return yield* reply(transaction, entity, outcome, options);
}

export function* deleteRecord(
  transaction: Transaction,
  name: string,
  id: string,
  options: WriteOptions,
): Work<void> {
  const entity = requireEntity(transaction, name, "delete");
  const attempt = { key: options.idempotencyKey, route: [name, id, "/delete"], body: null };
  yield* once(transaction, attempt, remove(transaction, entity, id, options));
}

function* remove(transaction: Transaction, entity: Entity, id: string, options: WriteOptions): Work<Outcome> {
  const record = yield* readableRecord(transaction, entity, id);
  requireWhole(transaction, entity);
  const permits = yield* transaction.resolve(() => permitsOn(transaction, record, "delete"));
  if (permits.length === 0) throw forbidden(transaction, (t) => t.forbidden.delete(entity.label));
  requireVersion(transaction, record, options.ifMatch);
  transaction.journal.opened(record, "delete", transaction.cause);
  yield* finish(transaction, "delete", transaction.remove(record, transaction.cause));
  return yield* conclude(transaction, record, options);
}

/** An action up to and including its input: the row that is taken, with its answers in the record. */
export function* draftAction(
  transaction: Transaction,
  entity: Entity,
  id: string,
  actionName: string,
  input: Input,
  ifMatch?: number,
): Work<{ record: LiveRecord; action: Action; row: Transition }> {
  const record = yield* readableRecord(transaction, entity, id);
  const actions = entity.workflow?.actions ?? new Map<string, Action>();
  const action = actions.get(actionName);
  if (!action) {
    const hint = didYouMean(actionName, actions.keys());
    throw Problem.of("NOT_FOUND", `${entity.label} has no action ${quote(actionName)}.${hint}`);
  }
  const rows = rowsFor(transaction.access, action);
  if (rows.length === 0) throw forbidden(transaction, (t) => t.forbidden.act(action.label));
  requireVersion(transaction, record, ifMatch);
  const { row, refusal } = yield* transaction.resolve(() => verdictOn(transaction, record, action, rows));
  if (refusal) throw new Problem([refusal]);

  const asked = { fields: new Set(row.asks.map((ask) => ask.field)) };
  requireCovered([asked], suppliedFields(transaction.model, entity, input));
  transaction.addSubject(record);
  transaction.journal.opened(record, action.name, transaction.cause);
  yield* applyInput(transaction, record, input);
  return { record, action, row };
}

function* create(
  transaction: Transaction,
  entity: Entity,
  body: unknown,
  options: WriteOptions,
): Work<Outcome> {
  return yield* save(transaction, yield* draftCreate(transaction, entity, asInput(body)), options);
}

function* update(
  transaction: Transaction,
  entity: Entity,
  id: string,
  body: unknown,
  options: WriteOptions,
): Work<Outcome> {
  const draft = yield* draftUpdate(transaction, entity, id, asInput(body), options.ifMatch);
  return yield* save(transaction, draft, options);
}

function* act(
  transaction: Transaction,
  entity: Entity,
  id: string,
  name: string,
  body: unknown,
  options: WriteOptions,
): Work<Outcome> {
  const input = asInput(body);
  const { record, action, row } = yield* draftAction(transaction, entity, id, name, input, options.ifMatch);
  for (const { field, optional } of row.asks) {
    const missing =
      !Object.hasOwn(input, field) ||
      isEmpty(yield* transaction.resolve(() => transaction.field(record, field)));
    if (missing && !optional)
      transaction.refuse(record, fieldOf(entity, field), (t) => t.field.required, "REQUIRED");
  }
  yield* finish(
    transaction,
    "action",
    makeTransition(transaction, record, action, row, transaction.cause),
    ownWrite(transaction, record, options),
  );
  return yield* conclude(transaction, record, options);
}

export function* save(
  transaction: Transaction,
  { record, made, refusal }: Draft,
  options: WriteOptions,
): Work<Outcome> {
  if (refusal) {
    // Input that could not be read may be why the grant does not hold.
    throwIfAny(transaction.failures);
    throw refusal;
  }
  const isAccount = record.entity === "user" && transaction.actor.operator;
  const creation = isAccount ? "account" : "create";
  yield* finish(
    transaction,
    record.isNew ? creation : "update",
    runOnCreate(transaction, made, transaction.cause),
    ownWrite(transaction, record, options),
  );
  return yield* conclude(transaction, record, options);
}

/** The operator makes accounts for sign-up and single sign-on, where nobody could be asked, so it is warned only if it says so. */
function ownWrite(
  { actor }: Transaction,
  record: LiveRecord,
  { confirm }: WriteOptions,
): OwnWrite | undefined {
  if (confirm === "unasked" || (confirm === undefined && actor.operator)) return undefined;
  return { record, confirm: confirm ?? [] };
}

function* conclude(transaction: Transaction, record: LiveRecord, { alongside }: WriteOptions): Work<Outcome> {
  if (alongside) yield* alongside(record.id);
  return { id: record.id, version: versionOf(transaction, record) };
}

function* reply(
  transaction: Transaction,
  entity: Entity,
  outcome: Outcome,
  { view }: WriteOptions,
): Work<RecordReply> {
  const present = transaction.endsWithReply ? presentLast : presentRecord;
  const shown = yield* present(transaction, transaction.record(entity.name, outcome.id), view);
  return shown ?? { ...outcome, json: JSON.stringify(outcome) };
}
