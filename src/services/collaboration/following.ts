import type { Following } from "../../common/protocol/inbox.ts";
import type { UnitOfWork } from "../../runtime/engine/index.ts";
import { execute, firstRow, type Work } from "../../runtime/storage/database.ts";
import { commentedRecord, type RecordAddress, signedInUser } from "./comments.ts";
import { shownItems } from "./inbox.ts";

// Nobody is shown who else follows a record, since that would name its anonymous actors.

export function* followingOf(unitOfWork: UnitOfWork, address: RecordAddress): Work<Following> {
  const me = signedInUser(unitOfWork);
  const { id } = yield* commentedRecord(unitOfWork, address);
  const row = yield* firstRow("SELECT 1 FROM _follow WHERE record = ? AND user_id = ? AND following = 1", [
    id,
    me.id,
  ]);
  const [newest] = yield* shownItems(unitOfWork, { unread: true, record: id }, 1);
  return { following: row !== undefined, newestUnread: newest?.id ?? null };
}

export function* setFollowing(
  unitOfWork: UnitOfWork,
  address: RecordAddress,
  following: boolean,
): Work<void> {
  const me = signedInUser(unitOfWork);
  const { id } = yield* commentedRecord(unitOfWork, address);
  yield* execute(
    `INSERT INTO _follow (record, user_id, following) VALUES (?, ?, ?)
      ON CONFLICT (record, user_id) DO UPDATE SET following = excluded.following`,
    [id, me.id, following ? 1n : 0n],
  );
}
