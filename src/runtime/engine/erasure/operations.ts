import { messagesFor } from "../../../common/i18n/server.ts";
import { instantPlusDuration, instantPlusMonths } from "../../../common/values/time.ts";
import type { Model } from "../../../language/model/model.ts";
import { firstRow, rows, type Work } from "../../storage/database.ts";
import { Problem } from "../problem.ts";
import { isSignedOut, mustSignIn, readableRecord, requireEntity } from "../request-checks.ts";
import { isId } from "../unit-of-work/ids.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { erasedAddress } from "../write/accounts.ts";
import { updateRecord } from "../write/record-writes.ts";
import type { Transaction } from "../write/transaction.ts";
import { isEmpty } from "../write/validation.ts";
import { DeletedRecords } from "./deleted-records.ts";
import { eraseDeleted } from "./erase.ts";
import { type Erasure, noteErased, storedHistory } from "./history.ts";
import { isEntryHidden } from "./promises.ts";
import { eraseTracesOfUser } from "./user-traces.ts";

// The erasures that no effect makes.

const EXPIRED = "SELECT entity, id FROM _deleted WHERE erased_at IS NULL AND at <= ? ORDER BY at LIMIT 100";

export function isAdmin({ access }: UnitOfWork): boolean {
  return access.holds(["Admin"]);
}

export function noSuchDeleted(): Problem {
  return Problem.of("NOT_FOUND", (t) => t.record.noDeleted);
}

function requireAdmin(transaction: Transaction): void {
  if (isSignedOut(transaction)) throw mustSignIn();
  if (!isAdmin(transaction)) throw Problem.of("FORBIDDEN", (t) => t.forbidden.erase);
}

function erasureBy({ now, me, actor }: Transaction): Erasure {
  return { at: now, by: me?.id ?? null, via: actor.channel };
}

/** To erase a record again does nothing. */
export function* eraseAsAdmin(transaction: Transaction, id: string): Work<void> {
  requireAdmin(transaction);
  const row = isId(id) && (yield* firstRow("SELECT entity, erased_at FROM _deleted WHERE id = ?", [id]));
  if (!row) throw noSuchDeleted();
  const deleted = new DeletedRecords(transaction.runtime, transaction.actor);
  if (yield* isEntryHidden(transaction, deleted, row[0] as string, id)) throw noSuchDeleted();
  if (row[1] !== null) return;
  yield* eraseDeleted(transaction.model, row[0] as string, id, erasureBy(transaction));
  yield* transaction.retention.concludeErasure();
}

/** What was deleted by this instant has been kept for `KEEP_DELETED`. Null if nothing can have been. */
export function expiryOf({ limits: { keepDeleted: kept }, timeZone }: Model, now: string): string | null {
  if (!kept) return null;
  return "months" in kept
    ? instantPlusMonths(now, -kept.months, timeZone)
    : instantPlusDuration(now, -kept.milliseconds);
}

/** Some of those records, each as its entity and id. */
export function* expiredRecords(model: Model, now: string): Work<[string, string][]> {
  const expiry = expiryOf(model, now);
  return expiry === null ? [] : ((yield* rows(EXPIRED, [expiry])) as [string, string][]);
}

export function* eraseExpired(transaction: Transaction): Work<void> {
  for (const [entity, id] of yield* expiredRecords(transaction.model, transaction.now))
    yield* eraseDeleted(transaction.model, entity, id, erasureBy(transaction));
  yield* transaction.retention.concludeErasure();
}

/**
 * The change to the record is Admin's own update, with its validations and effects. So the proofs, which cover any
 * update that Admin may make, cover this too.
 */
export function* eraseUser(transaction: Transaction, id: string): Work<void> {
  requireAdmin(transaction);
  const user = yield* readableRecord(transaction, requireEntity(transaction, "user", "update"), id);
  const { retention, model } = transaction;
  const standIns = { name: messagesFor(model.locale).user.erased, email: erasedAddress(id) };
  yield* updateRecord(transaction, "user", id, { ...standIns, active: false }, { confirm: "unasked" });
  yield* eraseTracesOfUser(id, yield* storedHistory(id), standIns.name);
  for (const field of user.definition.fields.values()) {
    if (field.system || field.formula || field.name === "roles" || "via" in field.type) continue;
    const isBlank = yield* transaction.resolve(() => isEmpty(transaction.field(user, field.name)));
    if (isBlank || Object.hasOwn(standIns, field.name)) retention.forget(user, field);
  }
  yield* retention.takeOut();
  yield* noteErased("user", id, erasureBy(transaction));
}
