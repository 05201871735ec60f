import { execute, firstRow, type Work } from "../../../runtime/storage/database.ts";

// How far a call has read its mailbox. The UID saves looking at old messages; the keys decide what has been dealt with.

export interface Cursor {
  /** When the call began to count. */
  readonly since: string;
  readonly generation: string | null;
  /** Messages up to this UID were there when the generation was first seen, so they may be from before `since`. */
  readonly foundUntil: number;
  readonly lastUid: number;
}

export function beginCounting(name: string, now: string): Work<void> {
  return execute("INSERT INTO _mailbox VALUES (?, ?, NULL, 0, 0) ON CONFLICT DO NOTHING", [name, now]);
}

export function* cursorOf(name: string): Work<Cursor> {
  const select = "SELECT since, generation, found_until, last_uid FROM _mailbox WHERE name = ?";
  const row = yield* firstRow(select, [name]);
  if (!row) throw new Error(`The call ${name} has been renamed or dropped`);
  const [since, generation, foundUntil, lastUid] = row as [string, string | null, bigint, bigint];
  return { since, generation, foundUntil: Number(foundUntil), lastUid: Number(lastUid) };
}

/** Starts from the first message again, unless another node has just done so. */
export function* beginGeneration(name: string, generation: string, foundUntil: number): Work<Cursor> {
  const update = `UPDATE _mailbox SET generation = ?, found_until = ?, last_uid = 0
    WHERE name = ? AND coalesce(generation, '') <> ?`;
  yield* execute(update, [generation, BigInt(foundUntil), name, generation]);
  return yield* cursorOf(name);
}

export function advance(name: string, generation: string, uid: number): Work<void> {
  const update = "UPDATE _mailbox SET last_uid = ? WHERE name = ? AND generation = ? AND last_uid < ?";
  return execute(update, [BigInt(uid), name, generation, BigInt(uid)]);
}

export function* hasSeen(name: string, key: string): Work<boolean> {
  return (
    (yield* firstRow("SELECT 1 FROM _mail_seen WHERE name = ? AND key_hash = ?", [name, key])) !== undefined
  );
}

/** False if it had been seen. */
export function* noteSeen(name: string, key: string): Work<boolean> {
  const insert = "INSERT INTO _mail_seen VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING 1";
  return (yield* firstRow(insert, [name, key])) !== undefined;
}
