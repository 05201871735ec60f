import type { Entity } from "../../../language/model/model.ts";
import type { Permit } from "../../policy/permits.ts";
import type { Work } from "../../storage/database.ts";
import { Problem } from "../problem.ts";
import { permitsOn } from "../read/permissions.ts";
import { versionOf } from "../read/record.ts";
import { readableRecord } from "../request-checks.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { fillDefaults } from "./defaults.ts";
import { applyInput } from "./input.ts";
import {
  forbidden,
  type Input,
  requireCovered,
  requireWhole,
  type Supplied,
  suppliedFields,
  uncovered,
} from "./permission.ts";
import type { Transaction } from "./transaction.ts";

// The first half of a create or an update, which a preview and a picker share with the real write.

/** A record with the caller's input and the defaults in it, on which no effect has run yet. */
export interface Draft {
  readonly record: LiveRecord;
  /** The record if it is new, and its new parts. */
  readonly made: readonly LiveRecord[];
  /** Why the grants do not allow the record as it now is; null if they do. */
  readonly refusal: Problem | null;
}

export function* draftCreate(transaction: Transaction, entity: Entity, input: Input): Work<Draft> {
  requireWhole(transaction, entity);
  const permits = transaction.access.permits(entity, "create");
  if (permits.length === 0) throw forbidden(transaction, (t) => t.forbidden.create(entity.plural));
  const supplied = suppliedFields(transaction.model, entity, input);
  requireCovered(permits, supplied);
  const record = transaction.make(entity, transaction.cause);
  return yield* fill(transaction, record, input, permits, supplied);
}

export function* draftUpdate(
  transaction: Transaction,
  entity: Entity,
  id: string,
  input: Input,
  ifMatch?: number,
): Work<Draft> {
  const record = yield* readableRecord(transaction, entity, id);
  requireWhole(transaction, entity);
  const permits = yield* transaction.resolve(() => permitsOn(transaction, record, "update"));
  const supplied = suppliedFields(transaction.model, entity, input);
  requireCovered(permits, supplied);
  if (permits.length === 0) throw forbidden(transaction, (t) => t.forbidden.change(entity.label));
  requireVersion(transaction, record, ifMatch);
  transaction.journal.opened(record, "update", transaction.cause);
  return yield* fill(transaction, record, input, permits, supplied);
}

export function requireVersion(
  transaction: Transaction,
  record: LiveRecord,
  ifMatch: number | undefined,
): void {
  if (ifMatch === undefined || ifMatch === versionOf(transaction, record)) return;
  throw Problem.of("STALE", (t) => t.record.stale(record.definition.label));
}

function* fill(
  transaction: Transaction,
  record: LiveRecord,
  input: Input,
  permits: readonly Permit[],
  supplied: readonly Supplied[],
): Work<Draft> {
  transaction.addSubject(record);
  const { given, reshaped } = yield* applyInput(transaction, record, input);
  if (given.size > 0) yield* fillDefaults(transaction, record, given, transaction.cause);
  transaction.publishNewRecords();
  const holding = yield* transaction.resolve(() =>
    permits.filter(({ where }) => transaction.holds(where, record)),
  );
  const refusal = refusalOf(
    transaction,
    record,
    holding,
    reshaped.length > 0 ? [...supplied, ...reshaped] : supplied,
  );
  transaction.drafted = { record, supplied, given, forbidden: refusal !== null };
  return { record, made: [...given.keys()], refusal };
}

function refusalOf(
  transaction: Transaction,
  { isNew, definition: { label } }: LiveRecord,
  holding: readonly Permit[],
  supplied: readonly Supplied[],
): Problem | null {
  if (holding.length > 0) return uncovered(holding, supplied);
  return forbidden(transaction, (t) => (isNew ? t.forbidden.createWith : t.forbidden.saveWith)(label));
}
