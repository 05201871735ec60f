import type { Engine } from "../engine/api.ts";
import type { AccountEvent } from "../protocol/accounts.ts";
import type { Change } from "../protocol/records.ts";
import { execute, type Work } from "../storage/database.ts";
import { instant } from "../values/time.ts";

/** Who changed an account, and through which door. Every `Actor` is one. */
export interface Author {
  readonly user: { readonly id: string } | null;
  readonly door: string;
}

/** Someone who has just proved who they are, and is not signed in yet. */
export function owner(id: string, door = "page"): Author {
  return { user: { id }, door };
}

const INSERT = `INSERT INTO _history (entity, record, at, actor, operation, via, changes)
  VALUES ('user', ?, ?, ?, ?, ?, ?)`;

/** Adds an entry to the User's history. `changes` must hold no secret. */
export function noteEvent(
  { clock }: Engine,
  userId: string,
  event: AccountEvent,
  by: Author,
  changes: Readonly<Record<string, Change>> = {},
): Work<void> {
  return execute(INSERT, [
    userId,
    instant(clock()),
    by.user?.id ?? null,
    event,
    by.door,
    JSON.stringify(changes),
  ]);
}
