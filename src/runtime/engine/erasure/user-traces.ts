import { isAccountEvent } from "../../../common/protocol/accounts.ts";
import { execute, rows, type Work } from "../../storage/database.ts";
import { SYSTEM_TABLES, tableNamesIn } from "../../storage/schema/system-tables.ts";
import { forgetParties, partyOf } from "../mail/threads.ts";
import { containsSql, markCallsHolding } from "./calls.ts";
import { removeIfUnused } from "./files.ts";
import { type StoredEntry, storeChanges, valuesIn } from "./history.ts";

// Where a user's name, address and sign-in data are, besides their record and its history.

/** The tables whose rows would go with the user's record: passwords, sessions, tokens, saved views and the like. */
const OWNED_TABLES = tableNamesIn(
  SYSTEM_TABLES.filter((each) => /\buser_id TEXT NOT NULL REFERENCES "user"/.test(each)),
);

/** Longest first, so that "Ann Lee" is found before "Ann". */
function textsOf(history: readonly StoredEntry[], field: string): string[] {
  const edits = history.filter(({ operation }) => !isAccountEvent(operation));
  const texts = valuesIn(edits, field).filter((value) => typeof value === "string");
  return [...new Set(texts)].sort((a, b) => b.length - a.length);
}

function asWords(text: string): RegExp {
  const escaped = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "gu");
}

/** Mail to or from any address that they have had, and Ninefold's own mail that names them. */
export function* eraseMailOfUser(id: string, history: readonly StoredEntry[]): Work<void> {
  for (const address of textsOf(history, "email")) {
    yield* markCallsHolding(id, JSON.stringify(address));
    yield* forgetParties("party", partyOf(address));
    yield* execute("DELETE FROM _private_link WHERE address = ?", [address]);
    yield* execute("DELETE FROM _sign_up_link WHERE email = ?", [address]);
    yield* execute("DELETE FROM _outbox WHERE ? IN (lower(recipient), lower(reply_to))", [address]);
  }
  for (const text of [...textsOf(history, "name"), ...textsOf(history, "email")]) {
    const select = `SELECT id, subject, body FROM _outbox WHERE ${containsSql("subject")} OR ${containsSql("body")}`;
    const mails = yield* rows(select, [text, JSON.stringify(text).slice(1, -1)]);
    for (const [mail, subject, body] of mails as [string, string, string][]) {
      const pieces = [subject, ...(JSON.parse(body) as unknown[])];
      if (asWords(text).test(pieces.join(" "))) yield* execute("DELETE FROM _outbox WHERE id = ?", [mail]);
    }
  }
}

/** `history` still has their names and addresses. `standIn` is what they are called from now on. */
export function* eraseTracesOfUser(id: string, history: readonly StoredEntry[], standIn: string): Work<void> {
  for (const table of OWNED_TABLES) yield* execute(`DELETE FROM ${table} WHERE user_id = ?`, [id]);
  for (const entry of history) if (isAccountEvent(entry.operation)) yield* storeChanges(entry, {});
  yield* eraseMailOfUser(id, history);
  const unattached = yield* rows("SELECT id FROM _file WHERE attached_at IS NULL AND uploader = ?", [id]);
  for (const [file] of unattached) yield* removeIfUnused(file as string);
  yield* eraseMentions(id, history, standIn);
}

/** A mention is written out in its comment's text. */
export function* eraseMentions(id: string, history: readonly StoredEntry[], standIn: string): Work<void> {
  const names = textsOf(history, "name");
  const mentioning = yield* rows(`SELECT id, text FROM _comment WHERE ${containsSql("mentions")}`, [id]);
  for (const [comment, text] of mentioning as [string, string][]) {
    const replaced = names.reduce((each, name) => each.replace(asWords(name), () => standIn), text);
    yield* execute("UPDATE _comment SET text = ? WHERE id = ?", [replaced, comment]);
  }
}
