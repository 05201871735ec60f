import { messagesFor } from "../../../common/i18n/server.ts";
import type { Model } from "../../../language/model/model.ts";
import { execute, type Work } from "../../storage/database.ts";
import { eraseThread } from "../mail/threads.ts";
import { COMMENTED } from "../write/journal.ts";
import { markCallsOf, removeMentionMail } from "./calls.ts";
import { releaseFiles } from "./files.ts";
import { type Erasure, noteErased, partIdsIn, storedHistory, valuesIn } from "./history.ts";
import { eraseLinksFrom } from "./private-links.ts";
import { eraseMailOfUser, eraseMentions } from "./user-traces.ts";

/** Takes a deleted record's values, history, comments and files out of every table. Its entity need not exist. */
export function* eraseDeleted(model: Model, entity: string, id: string, erasure: Erasure): Work<void> {
  const history = yield* storedHistory(id);
  for (const each of new Set([id, ...valuesIn(history).flatMap(partIdsIn)])) {
    yield* markCallsOf(each);
    yield* eraseThread(each);
  }
  if (entity === "user") {
    yield* eraseMailOfUser(id, history);
    yield* eraseMentions(id, history, messagesFor(model.locale).user.erased);
  }
  if (history.some(({ operation }) => operation === COMMENTED)) yield* removeMentionMail(id);
  for (const table of ["_inbox", "_follow", "_comment", "_private_link"])
    yield* execute(`DELETE FROM ${table} WHERE record = ?`, [id]);
  yield* eraseLinksFrom(id, valuesIn(history));
  yield* releaseFiles(id, () => false);
  yield* execute("DELETE FROM _history WHERE record = ? AND operation <> 'delete'", [id]);
  yield* execute("UPDATE _history SET changes = '{}' WHERE record = ?", [id]);
  yield* noteErased(entity, id, erasure);
  yield* execute("UPDATE _deleted SET erased_at = ?, erased_by = ? WHERE id = ?", [
    erasure.at,
    erasure.by,
    id,
  ]);
}
