import { actorOf, selectUserSql } from "../engine/actors.ts";
import { admit, isReadable, mustSignIn, readableRecord } from "../engine/admission.ts";
import { titleOf } from "../engine/messages.ts";
import { Problem } from "../engine/problem.ts";
import { orderMark, readCursor, writeCursor } from "../engine/read/cursor.ts";
import { readLimit } from "../engine/read/options.ts";
import { isId } from "../engine/workspace/ids.ts";
import type { LiveRecord } from "../engine/workspace/records.ts";
import { Workspace } from "../engine/workspace/workspace.ts";
import { type Outcome, once } from "../engine/write/idempotency.ts";
import { noteComment } from "../engine/write/journal.ts";
import { asInput, requireWhole } from "../engine/write/permission.ts";
import type { Page, Reference } from "../protocol/records.ts";
import { type Comment, MAX_COMMENT_LENGTH, type Mention, type NewComment } from "../protocol/teamwork.ts";
import { execute, firstRow, type Row, rows, type Work } from "../storage/database.ts";
import { isStorableText } from "../values/text.ts";
import { peopleOn } from "./people.ts";

// A comment follows its record's read grant: whoever may read the record now may read them all.

const MAX_MENTIONS = 20;
const UNSEEN_MENTIONS = 100;
const MARK = orderMark("comments");
const COLUMNS = "id, at, author, text, mentions, entity, record";

export interface RecordAddress {
  readonly entity: string;
  readonly id: string;
}

export interface CommentOptions {
  readonly idempotencyKey?: string;
  /** More work for the same transaction, for each user who is to be told. */
  readonly tell: (userId: string, commentId: string) => Work<void>;
}

export function signedInUser({ me }: Workspace): LiveRecord {
  if (!me) throw mustSignIn();
  return me;
}

export function* commentedRecord(workspace: Workspace, { entity, id }: RecordAddress): Work<LiveRecord> {
  const record = yield* readableRecord(workspace, admit(workspace, entity, "read"), id);
  requireWhole(workspace, record.definition);
  return record;
}

export function* listComments(
  workspace: Workspace,
  address: RecordAddress,
  options: { readonly after?: string; readonly limit?: number },
): Work<Page<Comment>> {
  const { id } = yield* commentedRecord(workspace, address);
  const limit = readLimit(workspace.model, options.limit);
  const after = options.after ? readCursor(MARK, 1, options.after).map(String) : [];
  const older = after.length > 0 ? "AND id < ?" : "";
  const select = `SELECT ${COLUMNS} FROM _comment WHERE record = ? ${older} ORDER BY id DESC LIMIT ${limit + 1}`;
  const found = yield* rows(select, [id, ...after]);
  const items: Comment[] = [];
  for (const row of found.slice(0, limit)) items.push(yield* commentOf(workspace, row));
  const last = found.length > limit ? items.at(-1) : undefined;
  return { items, next: last ? writeCursor(MARK, [last.id]) : null };
}

export function* addComment(
  workspace: Workspace,
  address: RecordAddress,
  body: unknown,
  options: CommentOptions,
): Work<Comment> {
  signedInUser(workspace);
  const record = yield* commentedRecord(workspace, address);
  const attempt = { key: options.idempotencyKey, route: [record.entity, record.id, "/comments"], body };
  const work = storeComment(workspace, record, readComment(body), options);
  const { id } = yield* once(workspace, attempt, work);
  const stored = yield* firstRow(`SELECT ${COLUMNS} FROM _comment WHERE id = ?`, [id]);
  if (!stored) throw noSuchComment();
  return yield* commentOf(workspace, stored);
}

function* storeComment(
  workspace: Workspace,
  record: LiveRecord,
  { text, mentions }: Required<NewComment>,
  options: CommentOptions,
): Work<Outcome> {
  const author = signedInUser(workspace);
  yield* requireKnown(workspace, record, mentions);
  const made = workspace.runtime.newId();
  const values = [made, workspace.now, author.id, text, JSON.stringify(mentions), record.entity, record.id];
  yield* execute(`INSERT INTO _comment (${COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)`, values);
  yield* noteComment(workspace, record);
  for (const userId of mentions) {
    if (userId === author.id || !(yield* mayRead(workspace, userId, record))) continue;
    yield* execute("INSERT INTO _mention (user_id, comment) VALUES (?, ?)", [userId, made]);
    yield* options.tell(userId, made);
  }
  return { id: made, version: 1 };
}

export function* removeComment(workspace: Workspace, address: RecordAddress, id: string): Work<void> {
  const me = signedInUser(workspace);
  const record = yield* commentedRecord(workspace, address);
  const stored =
    isId(id) && (yield* firstRow("SELECT author FROM _comment WHERE id = ? AND record = ?", [id, record.id]));
  if (!stored) throw noSuchComment();
  if (stored[0] !== me.id) throw Problem.of("FORBIDDEN", (say) => say.teamwork.notAuthor);
  yield* execute("DELETE FROM _comment WHERE id = ?", [id]);
  yield* noteComment(workspace, record);
}

/** Newest first; with a comment's id, that one alone. */
export function* unseenMentions(workspace: Workspace, commentId?: string): Work<Mention[]> {
  const only = commentId === undefined ? [] : [commentId];
  const select = `SELECT ${COLUMNS} FROM _mention JOIN _comment ON id = comment WHERE user_id = ?
    ${only.length > 0 ? "AND comment = ?" : ""} ORDER BY comment DESC LIMIT ${UNSEEN_MENTIONS}`;
  const mentions: Mention[] = [];
  for (const row of yield* rows(select, [signedInUser(workspace).id, ...only])) {
    const [entity, id] = row.slice(-2) as [string, string];
    const record = workspace.model.entities.has(entity) && workspace.record(entity, id);
    if (!record || !(yield* workspace.resolve(() => isReadable(workspace, record)))) continue;
    const title = yield* workspace.resolve(() => titleOf(workspace, record));
    mentions.push({ entity, record: { id, title }, comment: yield* commentOf(workspace, row) });
  }
  return mentions;
}

export function* markMentionsSeen(workspace: Workspace, address: RecordAddress): Work<void> {
  const me = signedInUser(workspace);
  const { id } = yield* commentedRecord(workspace, address);
  yield* execute(
    "DELETE FROM _mention WHERE user_id = ? AND comment IN (SELECT id FROM _comment WHERE record = ?)",
    [me.id, id],
  );
}

function noSuchComment(): Problem {
  return Problem.of("NOT_FOUND", (say) => say.teamwork.noComment);
}

function readComment(body: unknown): Required<NewComment> {
  const { text, mentions = [], ...rest } = asInput(body);
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined) throw Problem.of("INVALID", "A comment has only text and mentions.", unknown);
  if (typeof text !== "string" || text.trim() === "")
    throw Problem.of("REQUIRED", (say) => say.teamwork.noText, "text");
  if (text.length > MAX_COMMENT_LENGTH || !isStorableText(text)) {
    throw Problem.of("INVALID", (say) => say.teamwork.tooLong(MAX_COMMENT_LENGTH), "text");
  }
  if (!Array.isArray(mentions) || mentions.length > MAX_MENTIONS || !mentions.every(isId)) {
    throw Problem.of("INVALID", `The mentions are a list of up to ${MAX_MENTIONS} users' ids.`, "mentions");
  }
  return { text, mentions: [...new Set(mentions)] };
}

/** A mention shows a name, so it must not be a way to turn any id into one. */
function* requireKnown(workspace: Workspace, record: LiveRecord, mentions: readonly string[]): Work<void> {
  const shown = mentions.length > 0 ? yield* peopleOn(workspace, record) : new Set<string>();
  for (const id of mentions) {
    const known =
      shown.has(id) || (yield* workspace.resolve(() => isReadable(workspace, workspace.record("user", id))));
    if (!known) throw Problem.of("INVALID", (say) => say.teamwork.hiddenMention, "mentions");
  }
}

function* mayRead({ runtime, actor }: Workspace, userId: string, { entity, id }: LiveRecord): Work<boolean> {
  const reader = actorOf(runtime, yield* firstRow(selectUserSql(runtime, "id = ?"), [userId]), actor.door);
  if (!reader) return false;
  const theirs = new Workspace(runtime, reader);
  return yield* theirs.resolve(() => isReadable(theirs, theirs.record(entity, id)));
}

function commentOf(workspace: Workspace, row: Row): Work<Comment> {
  const [id, at, author, text, mentions] = row as [string, string, string, string, string];
  const person = (userId: string): Reference => ({
    id: userId,
    title: titleOf(workspace, workspace.record("user", userId)),
  });
  return workspace.resolve(() => ({
    id,
    at,
    by: person(author),
    text,
    mentions: (JSON.parse(mentions) as string[]).map(person),
  }));
}
