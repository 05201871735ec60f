import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue } from "../../../common/values/value.ts";
import { decisionOf } from "../../../language/model/decisions.ts";
import { threadOf } from "../../../language/model/threads.ts";
import { execute, firstRow, type Work } from "../../storage/database.ts";
import type { Dialect } from "../../storage/dialect.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

// Fan-out on write: each follower gets a pointer to what happened, in the same transaction. A pointer holds no values,
// and grants are asked only when it is read.

/** In `_inbox.mail`: to be mailed at once, and not yet given to a mail. */
export const MAIL_DUE = "due";

/** These write records by the thousand, which would flood an inbox. */
const SILENT_CHANNELS: readonly string[] = ["import", "specification"];

const FOLLOW = "INSERT INTO _follow (record, user_id, following) VALUES (?, ?, 1) ON CONFLICT DO NOTHING";
const FIND_FOLLOWER = "SELECT 1 FROM _follow WHERE record = ? AND following = 1 AND user_id <> ? LIMIT 1";

function fanOutSql(entry: string, comment: string, except = ""): string {
  return `INSERT INTO _inbox (user_id, id, at, record, entry, comment, mention, unread, mail)
    SELECT user_id, CAST(? AS TEXT), CAST(? AS TEXT), record, ${entry}, ${comment}, 0, 1,
      (SELECT '${MAIL_DUE}' FROM _inbox_mail WHERE user_id = _follow.user_id AND choice = 'immediate')
    FROM _follow WHERE record = ? AND following = 1 AND user_id <> ? ${except} ON CONFLICT DO NOTHING`;
}

const fanOutEntry = memoized((dialect: Dialect) =>
  fanOutSql(dialect.lastCounted("_history", "position"), "NULL"),
);
const fanOutToHolder = memoized((dialect: Dialect) =>
  fanOutSql(
    dialect.lastCounted("_history", "position"),
    "NULL",
    "AND user_id NOT IN (SELECT user_id FROM _follow WHERE record = ? AND following = 1)",
  ),
);
const FAN_OUT_COMMENT = fanOutSql("NULL", "CAST(? AS TEXT)");

/** Whether a history entry's `via` says that nobody chose it: it followed from a change, or its time had come. */
export function isUnattended(via: string): boolean {
  return ["effect", "auto", "timer", "schedule"].includes(via);
}

/** Someone who has left the record stays away. */
function* follow({ me }: UnitOfWork, record: RecordValue): Work<void> {
  if (me && !me.deleted) yield* execute(FOLLOW, [record.id, me.id]);
}

function* tellOfEntry({ runtime, now, me }: UnitOfWork, record: RecordValue): Work<void> {
  // Often nobody else follows, and SQLite finds that out quicker than it begins an insert. On a server it would cost a round trip.
  if (runtime.dialect.isEmbedded && !(yield* firstRow(FIND_FOLLOWER, [record.id, me?.id ?? ""]))) return;
  yield* execute(fanOutEntry(runtime.dialect), [runtime.newId(), now, record.id, me?.id ?? ""]);
}

/** Those who follow the record itself have been told. */
function tellHolderOfEntry(
  { runtime, now, me }: UnitOfWork,
  holder: RecordValue,
  record: RecordValue,
): Work<void> {
  return execute(fanOutToHolder(runtime.dialect), [runtime.newId(), now, holder.id, me?.id ?? "", record.id]);
}

/** Must come straight after the entry is stored. */
export function* notifyOfEntry(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  operation: string,
  via: string,
): Work<void> {
  const { channel } = unitOfWork.actor;
  if (record.deleted || SILENT_CHANNELS.includes(channel)) return;
  const isChosen = via === channel;
  if (operation === "update") {
    // An edit by an effect is bookkeeping, such as a product's stock going down with every order.
    if (!isUnattended(via) && !record.isNew) yield* tellOfEntry(unitOfWork, record);
    return;
  }
  if (!record.isNew) yield* tellOfEntry(unitOfWork, record);
  if (isChosen) yield* follow(unitOfWork, record);

  // A new message, or a person's decision, is also news of the record that it belongs to.
  const { model } = unitOfWork;
  const link = (
    operation === "create"
      ? threadOf(record.definition)
      : isChosen
        ? decisionOf(model, record.definition)
        : null
  )?.link;
  const holder = link && (yield* unitOfWork.resolve(() => unitOfWork.field(record, link.name)));
  if (!holder) return;
  yield* tellHolderOfEntry(unitOfWork, holder as RecordValue, record);
  if (isChosen) yield* follow(unitOfWork, holder as RecordValue);
}

/** Those whom the comment mentions have their item already, and keep it. */
export function* notifyOfComment(unitOfWork: UnitOfWork, record: LiveRecord, comment: string): Work<void> {
  yield* execute(FAN_OUT_COMMENT, [comment, unitOfWork.now, comment, record.id, unitOfWork.me?.id ?? ""]);
  yield* follow(unitOfWork, record);
}
