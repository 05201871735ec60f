import {
  type Comment,
  MAX_COMMENT_LENGTH,
  type Mention,
  type NewComment,
} from "../../common/protocol/collaboration.ts";
import type { Page, Reference } from "../../common/protocol/records.ts";
import { isStorableText } from "../../common/values/text.ts";
import { entityOf } from "../../language/model/lookup.ts";
import type { LiveRecord } from "../../runtime/engine/index.ts";
import {
  actorOf,
  asInput,
  isId,
  isReadable,
  mustSignIn,
  noteComment,
  notifyOfComment,
  type Outcome,
  once,
  orderMark,
  Problem,
  readableRecord,
  readCursor,
  readLimit,
  requireEntity,
  requireWhole,
  selectUserSql,
  titleOf,
  UnitOfWork,
  writeCursor,
} from "../../runtime/engine/index.ts";
import { execute, firstRow, rows, type Work } from "../../runtime/storage/database.ts";
import {
  audienceOfAuthor,
  type CommentFilter,
  commentFilter,
  isRestricted,
  type StoredAudience,
} from "./audience.ts";
import { peopleOn } from "./people.ts";

const MAX_MENTIONS = 20;
const UNSEEN_MENTIONS = 100;
const BATCH = 100;
const MARK = orderMark("comments");
const COLUMNS = "id, at, author, text, mentions, audience, entity, record";

/** A mention has a mail of its own, so its item is marked as taken by one. */
const MENTION = `INSERT INTO _inbox (user_id, id, at, record, comment, mention, unread, mail)
  VALUES (?, ?, ?, ?, ?, 1, 1, ?)`;

type CommentRow = readonly [
  id: string,
  at: string,
  author: string,
  text: string,
  mentions: string,
  audience: StoredAudience,
  entity: string,
  record: string,
];

function selectComments(from: string, values: readonly string[]): Work<readonly CommentRow[]> {
  return rows(`SELECT ${COLUMNS} FROM ${from}`, values) as Work<readonly CommentRow[]>;
}

export interface RecordAddress {
  readonly entity: string;
  readonly id: string;
}

export interface CommentOptions {
  readonly idempotencyKey?: string;
  /** More work for the same transaction, for each user who is to be notified. */
  readonly notify: (userId: string, commentId: string) => Work<void>;
}

export function signedInUser({ me }: UnitOfWork): LiveRecord {
  if (!me) throw mustSignIn();
  return me;
}

export function* commentedRecord(unitOfWork: UnitOfWork, { entity, id }: RecordAddress): Work<LiveRecord> {
  const record = yield* readableRecord(unitOfWork, requireEntity(unitOfWork, entity, "read"), id);
  requireWhole(unitOfWork, record.definition);
  return record;
}

export function* listComments(
  unitOfWork: UnitOfWork,
  address: RecordAddress,
  options: { readonly after?: string; readonly limit?: number },
): Work<Page<Comment>> {
  const record = yield* commentedRecord(unitOfWork, address);
  const shows = yield* commentFilter(unitOfWork, record);
  const limit = readLimit(unitOfWork.model, options.limit);
  let after = options.after ? readCursor(MARK, 1, options.after).map(String) : [];
  const found: CommentRow[] = [];
  // Reads on past hidden comments, so that neither a short page nor its cursor tells of them.
  while (found.length <= limit) {
    const older = after.length > 0 ? "AND id < ?" : "";
    const batch = yield* selectComments(
      `_comment WHERE record = ? ${older} ORDER BY id DESC LIMIT ${BATCH}`,
      [record.id, ...after],
    );
    found.push(...batch.filter(([, , author, , , audience]) => shows(author, audience)));
    if (batch.length < BATCH) break;
    after = batch.slice(-1).map(([id]) => id);
  }
  const items: Comment[] = [];
  for (const row of found.slice(0, limit)) items.push(yield* commentOf(unitOfWork, row));
  const last = found.length > limit ? items.at(-1) : undefined;
  return { items, next: last ? writeCursor(MARK, [last.id]) : null };
}

export function* addComment(
  unitOfWork: UnitOfWork,
  address: RecordAddress,
  body: unknown,
  options: CommentOptions,
): Work<Comment> {
  signedInUser(unitOfWork);
  const record = yield* commentedRecord(unitOfWork, address);
  const attempt = { key: options.idempotencyKey, route: [record.entity, record.id, "/comments"], body };
  const work = storeComment(unitOfWork, record, readComment(body), options);
  const { id } = yield* once(unitOfWork, attempt, work);
  const [stored] = yield* selectComments("_comment WHERE id = ?", [id]);
  if (!stored) throw noSuchComment();
  return yield* commentOf(unitOfWork, stored);
}

function* storeComment(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  { text, mentions, shared }: Required<NewComment>,
  options: CommentOptions,
): Work<Outcome> {
  const author = signedInUser(unitOfWork);
  yield* requireKnown(unitOfWork, record, mentions);
  const made = unitOfWork.runtime.newId();
  const audience = shared ? null : yield* audienceOfAuthor(unitOfWork, record);
  const values: CommentRow = [
    made,
    unitOfWork.now,
    author.id,
    text,
    JSON.stringify(mentions),
    audience,
    record.entity,
    record.id,
  ];
  yield* execute(`INSERT INTO _comment (${COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, values);
  yield* noteComment(unitOfWork, record, audience);
  for (const userId of mentions) {
    if (userId === author.id || !(yield* filterFor(unitOfWork, userId, record))(author.id, audience))
      continue;
    yield* execute(MENTION, [userId, made, unitOfWork.now, record.id, made, made]);
    yield* options.notify(userId, made);
  }
  yield* notifyOfComment(unitOfWork, record, made);
  return { id: made, version: 1 };
}

export function* removeComment(unitOfWork: UnitOfWork, address: RecordAddress, id: string): Work<void> {
  const me = signedInUser(unitOfWork);
  const record = yield* commentedRecord(unitOfWork, address);
  const [stored] = isId(id)
    ? yield* selectComments("_comment WHERE id = ? AND record = ?", [id, record.id])
    : [];
  if (!stored || !(yield* shownRecord(unitOfWork, stored))) throw noSuchComment();
  const [, , author, , , audience] = stored;
  if (author !== me.id) throw Problem.of("FORBIDDEN", (t) => t.teamwork.notAuthor);
  yield* execute("DELETE FROM _comment WHERE id = ?", [id]);
  yield* noteComment(unitOfWork, record, audience);
}

/** Newest first; with a comment's id, that one alone. */
export function* unseenMentions(unitOfWork: UnitOfWork, commentId?: string): Work<Mention[]> {
  const only = commentId === undefined ? [] : [commentId];
  const from = `_comment WHERE id IN (SELECT comment FROM _inbox WHERE user_id = ? AND unread = 1 AND mention = 1
    ${only.length > 0 ? "AND id = ?" : ""}) ORDER BY id DESC`;
  const mentions: Mention[] = [];
  for (const row of yield* selectComments(from, [signedInUser(unitOfWork).id, ...only])) {
    const record = yield* shownRecord(unitOfWork, row);
    if (!record) continue;
    const { entity, id } = record;
    const title = yield* unitOfWork.resolve(() => titleOf(unitOfWork, record));
    mentions.push({ entity, record: { id, title }, comment: yield* commentOf(unitOfWork, row) });
    if (mentions.length === UNSEEN_MENTIONS) break;
  }
  return mentions;
}

/** The comment's record, if the actor is shown the comment. */
function* shownRecord(
  unitOfWork: UnitOfWork,
  [, , author, , , audience, entity, id]: CommentRow,
): Work<LiveRecord | null> {
  if (!unitOfWork.model.entities.has(entity)) return null;
  const record = unitOfWork.record(entity, id);
  return (yield* commentFilter(unitOfWork, record))(author, audience) ? record : null;
}

/** The comment with its record, if the actor is shown it. */
export function* shownComment(
  unitOfWork: UnitOfWork,
  id: string,
): Work<{ record: LiveRecord; comment: Comment } | null> {
  const [stored] = yield* selectComments("_comment WHERE id = ?", [id]);
  const record = stored && (yield* shownRecord(unitOfWork, stored));
  return record ? { record, comment: yield* commentOf(unitOfWork, stored) } : null;
}

/** False, too, once it has been removed. */
export function* seesComment(unitOfWork: UnitOfWork, id: string): Work<boolean> {
  const [stored] = yield* selectComments("_comment WHERE id = ?", [id]);
  return stored !== undefined && (yield* shownRecord(unitOfWork, stored)) !== null;
}

export function* markMentionsSeen(unitOfWork: UnitOfWork, address: RecordAddress): Work<void> {
  const me = signedInUser(unitOfWork);
  const { id } = yield* commentedRecord(unitOfWork, address);
  yield* execute("UPDATE _inbox SET unread = 0 WHERE record = ? AND user_id = ? AND mention = 1", [
    id,
    me.id,
  ]);
}

function noSuchComment(): Problem {
  return Problem.of("NOT_FOUND", (t) => t.teamwork.noComment);
}

function readComment(body: unknown): Required<NewComment> {
  const { text, mentions = [], shared = false, ...rest } = asInput(body);
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined)
    throw Problem.of("INVALID", "A comment has only text, mentions and shared.", unknown);
  if (typeof text !== "string" || text.trim() === "")
    throw Problem.of("REQUIRED", (t) => t.teamwork.noText, "text");
  if (text.length > MAX_COMMENT_LENGTH || !isStorableText(text)) {
    throw Problem.of("INVALID", (t) => t.teamwork.tooLong(MAX_COMMENT_LENGTH), "text");
  }
  if (!Array.isArray(mentions) || mentions.length > MAX_MENTIONS || !mentions.every(isId)) {
    throw Problem.of("INVALID", `The mentions are a list of up to ${MAX_MENTIONS} users' ids.`, "mentions");
  }
  if (typeof shared !== "boolean") throw Problem.of("INVALID", '"shared" must be true or false.', "shared");
  return { text, mentions: [...new Set(mentions)], shared };
}

/** A mention shows a name, so it must not be a way to turn any id into one. */
function* requireKnown(unitOfWork: UnitOfWork, record: LiveRecord, mentions: readonly string[]): Work<void> {
  const shown = mentions.length > 0 ? yield* peopleOn(unitOfWork, record) : new Set<string>();
  for (const id of mentions) {
    const known =
      shown.has(id) ||
      (yield* unitOfWork.resolve(() => isReadable(unitOfWork, unitOfWork.record("user", id))));
    if (!known) throw Problem.of("INVALID", (t) => t.teamwork.hiddenMention, "mentions");
  }
}

function* filterFor(
  { runtime, actor }: UnitOfWork,
  userId: string,
  { entity, id }: LiveRecord,
): Work<CommentFilter> {
  const reader = actorOf(runtime, yield* firstRow(selectUserSql(runtime, "id = ?"), [userId]), actor.channel);
  if (!reader) return () => false;
  const theirs = new UnitOfWork(runtime, reader);
  return yield* commentFilter(theirs, theirs.record(entity, id));
}

function commentOf(unitOfWork: UnitOfWork, row: CommentRow): Work<Comment> {
  const [id, at, author, text, mentions, audience, entity] = row;
  const { model } = unitOfWork;
  const person = (userId: string): Reference => ({
    id: userId,
    title: titleOf(unitOfWork, unitOfWork.record("user", userId)),
  });
  return unitOfWork.resolve(() => ({
    id,
    at,
    by: person(author),
    text,
    mentions: (JSON.parse(mentions) as string[]).map(person),
    restricted: isRestricted(model, entityOf(model, entity), audience),
  }));
}
