import { type InboxItem, MAX_UNREAD_COUNT } from "../../common/protocol/inbox.ts";
import type { Page } from "../../common/protocol/records.ts";
import {
  asInput,
  isId,
  orderMark,
  Problem,
  readCursor,
  readLimit,
  titleOf,
  type UnitOfWork,
  writeCursor,
} from "../../runtime/engine/index.ts";
import { execute, rows, type Work } from "../../runtime/storage/database.ts";
import { shownComment, signedInUser } from "./comments.ts";
import { eventOfEntry, type ShownEvent } from "./inbox-events.ts";

const BATCH = 100;
const MARK = orderMark("inbox");

/** Sorts after every id. */
const NO_CURSOR = "g";

type ItemRow = readonly [
  id: string,
  at: string,
  record: string,
  entry: bigint | null,
  comment: string | null,
  mentioned: bigint,
  unread: bigint,
];

export interface ItemFilter {
  readonly unread?: boolean;
  readonly record?: string;
  /** The value of `_inbox.mail`. */
  readonly mail?: string;
  /** Only the items that are older than this one. */
  readonly before?: string;
}

/**
 * The actor's newest items that they are shown. Every list, count and mail goes through this. It reads on past hidden
 * items, so that neither a short page nor a count tells of them.
 */
export function* shownItems(unitOfWork: UnitOfWork, filter: ItemFilter, limit: number): Work<InboxItem[]> {
  const { unread, record, mail } = filter;
  const select = `SELECT id, at, record, entry, comment, mention, unread FROM _inbox WHERE user_id = ? AND id < ?
    ${unread ? "AND unread = 1" : ""} ${record ? "AND record = ?" : ""} ${mail ? "AND mail = ?" : ""}
    ORDER BY id DESC LIMIT ${BATCH}`;
  const me = signedInUser(unitOfWork).id;
  const items: InboxItem[] = [];
  for (let before = filter.before ?? NO_CURSOR; ; ) {
    const batch = (yield* rows(select, [me, before, ...[record ?? [], mail ?? []].flat()])) as ItemRow[];
    for (const row of batch) {
      const item = yield* itemOf(unitOfWork, row);
      if (item && items.push(item) >= limit) return items;
      [before] = row;
    }
    if (batch.length < BATCH) return items;
  }
}

function* eventOf(
  unitOfWork: UnitOfWork,
  [, , record, entry, comment, mentioned]: ItemRow,
): Work<ShownEvent | null> {
  if (entry !== null) return yield* eventOfEntry(unitOfWork, entry, record);
  const shown = yield* shownComment(unitOfWork, comment as string);
  if (!shown) return null;
  return {
    record: shown.record,
    event: { kind: "comment", comment: shown.comment, mentioned: Number(mentioned) === 1 },
  };
}

function* itemOf(unitOfWork: UnitOfWork, row: ItemRow): Work<InboxItem | null> {
  const shown = yield* eventOf(unitOfWork, row);
  if (!shown) return null;
  const [id, at, , , , , unread] = row;
  const { record, event } = shown;
  const title = yield* unitOfWork.resolve(() => titleOf(unitOfWork, record));
  return {
    id,
    at,
    unread: Number(unread) === 1,
    entity: record.entity,
    record: { id: record.id, title },
    event,
  };
}

export function* listInbox(
  unitOfWork: UnitOfWork,
  options: { readonly after?: string; readonly limit?: number; readonly unread?: boolean },
): Work<Page<InboxItem>> {
  const limit = readLimit(unitOfWork.model, options.limit);
  const [before] = options.after ? readCursor(MARK, 1, options.after).map(String) : [];
  const found = yield* shownItems(unitOfWork, { unread: options.unread, before }, limit + 1);
  const items = found.slice(0, limit);
  const last = found.length > limit ? items.at(-1) : undefined;
  return { items, next: last ? writeCursor(MARK, [last.id]) : null };
}

export function* countUnread(unitOfWork: UnitOfWork): Work<number> {
  return (yield* shownItems(unitOfWork, { unread: true }, MAX_UNREAD_COUNT)).length;
}

/** It answers the same whether or not there are such items, so it needs no grant. */
export function* markRead(unitOfWork: UnitOfWork, body: unknown): Work<void> {
  const { record, through, ...rest } = asInput(body);
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined) throw Problem.of("INVALID", "The body has only record and through.", unknown);
  for (const [name, id] of Object.entries({ record, through }))
    if (id !== undefined && !isId(id)) throw Problem.of("INVALID", `"${name}" must be an id.`, name);
  yield* execute(
    `UPDATE _inbox SET unread = 0 WHERE user_id = ? AND unread = 1 AND id <= ? ${record ? "AND record = ?" : ""}`,
    [signedInUser(unitOfWork).id, through ?? NO_CURSOR, ...(record ? [record] : [])] as string[],
  );
}
