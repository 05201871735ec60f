import type { Message } from "../../../common/i18n/server.ts";
import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue } from "../../../common/values/value.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Model } from "../../../language/model/model.ts";
import {
  about,
  allOf,
  allRecords,
  fieldRule,
  literal,
  member,
  thisRecord,
  walk,
} from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { TEXT } from "../../../language/rules/types.ts";
import { execute, type Work } from "../../storage/database.ts";
import { type Failure, failure, type Problem } from "../problem.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import type { Transaction } from "./transaction.ts";

// What holds for every write to a User, whatever the specification says and whichever channel it comes by.

const LAST_ADMIN: Message = (t) => t.admin.last;

const anyActiveAdmin = memoized((model: Model): Rule => {
  const own = (name: string): Rule => fieldRule(thisRecord("user"), fieldOf(entityOf(model, "user"), name));
  const isAdmin = allOf([own("active"), member(literal("Admin", TEXT), own("roles"))]);
  return walk("some", allRecords("user"), (user) => about(user, isAdmin));
});

export function hasActiveAdmin(unitOfWork: UnitOfWork): Work<boolean> {
  const rule = anyActiveAdmin(unitOfWork.model);
  return unitOfWork.resolve(() => unitOfWork.evaluate(rule, unitOfWork.scope) === true);
}

/** Whether the write was refused because it would have left no active Admin. */
export function removesLastAdmin({ failures }: Problem): boolean {
  return failures.some(({ message }) => message === LAST_ADMIN);
}

function isActiveAdmin(transaction: Transaction, user: RecordValue | null): boolean {
  if (!user || transaction.field(user, "active") !== true) return false;
  return (transaction.field(user, "roles") as readonly string[]).includes("Admin");
}

function ceasesToBeAdmin(transaction: Transaction, user: LiveRecord): boolean {
  return isActiveAdmin(transaction, user.past) && (user.deleted || !isActiveAdmin(transaction, user));
}

function storedUsers({ touched }: Transaction): LiveRecord[] {
  return [...touched].filter(({ entity, isNew }) => entity === "user" && !isNew);
}

/** No mail can be delivered to `.invalid` (RFC 2606). */
export function erasedAddress(userId: string): string {
  return `${userId}@erased.invalid`;
}

/**
 * Whoever chooses a user's address can have a password link sent to it, and an Admin can make one for anyone. Either
 * would turn a leaked token into a password that outlives it.
 */
function refusalsOfToken(transaction: Transaction): Failure[] {
  return [...transaction.touched].flatMap((user) => {
    if (user.entity !== "user" || user.deleted) return [];
    const changed = transaction.changedFields(user);
    const refusal = (field: string, message: Message): Failure =>
      failure("FORBIDDEN", message, transaction.placeOf(user, field));
    if (
      !user.isNew &&
      changed.includes("email") &&
      transaction.field(user, "email") !== erasedAddress(user.id)
    )
      return refusal("email", (t) => t.token.changesAddress);
    if (!isActiveAdmin(transaction, user) || (!user.isNew && isActiveAdmin(transaction, user.past)))
      return [];
    return refusal(user.isNew || changed.includes("roles") ? "roles" : "active", (t) => t.token.makesAdmin);
  });
}

/** Judges the write as it ends, so one that hands the role from one user to another passes. */
export function* checkAccounts(transaction: Transaction): Work<void> {
  if (![...transaction.touched].some(({ entity }) => entity === "user")) return;
  const { actor, failures } = transaction;
  if (actor.byToken) failures.push(...(yield* transaction.resolve(() => refusalsOfToken(transaction))));
  const users = storedUsers(transaction);
  const removed = yield* transaction.resolve(() => users.find((user) => ceasesToBeAdmin(transaction, user)));
  if (!removed || (yield* hasActiveAdmin(transaction))) return;
  const field = removed.changes.has("active") ? "active" : "roles";
  failures.push(failure("NOT_NOW", LAST_ADMIN, removed.deleted ? null : transaction.placeOf(removed, field)));
}

/**
 * Letting someone back in must not also let in whoever held their sessions, tokens and links when they were shut out.
 * Nor may a former Admin keep a way into others' accounts, by the links that they made.
 */
export function* endSignInsOfDeactivated(transaction: Transaction): Work<void> {
  for (const user of storedUsers(transaction)) {
    if (yield* transaction.resolve(() => ceasesToBeAdmin(transaction, user)))
      yield* execute("DELETE FROM _password_link WHERE shown_to = ?", [user.id]);
    if (user.deleted || !transaction.changedFields(user).includes("active")) continue;
    for (const table of ["_session", "_api_token", "_password_link", "_feed"])
      yield* execute(`DELETE FROM ${table} WHERE user_id = ?`, [user.id]);
  }
}
