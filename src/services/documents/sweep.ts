import { type Engine, Problem, releaseAttachments } from "../../runtime/engine/index.ts";
import { rows, type Work } from "../../runtime/storage/database.ts";

const BATCH = 200;

/** A call has no content once it has been sent, and keeps it for as long as Admin can try it again. */
const SPENT_CALLS = `SELECT DISTINCT call_id FROM _call_file AS attached
  WHERE NOT EXISTS (SELECT 1 FROM _call WHERE id = attached.call_id AND content IS NOT NULL)
    AND NOT EXISTS (SELECT 1 FROM _outbox WHERE call_id = attached.call_id) LIMIT ${BATCH}`;

/** Those of mails are made as the mail is sent. */
const WAITING = `SELECT id FROM _document WHERE id > ? AND EXISTS (SELECT 1 FROM _file_use WHERE file = _document.id)
  UNION SELECT id FROM _file WHERE id > ? AND store = 'moving' ORDER BY id LIMIT 1`;

/** Lets go of the files of mails that nobody can send or read any more, and gives the number of those mails. */
export function* releaseSpentAttachments(): Work<number> {
  const calls = yield* rows(SPENT_CALLS);
  for (const [call] of calls) yield* releaseAttachments(call as string);
  return calls.length;
}

/**
 * Gives a step that makes the PDF of one kept document which has none, as after an import, a crash or a missing font,
 * or moves one that could not go to S3.
 * It says whether there was one, and starts from the first again when there was not.
 */
export function waitingPdfMaker(
  { database, documents }: Engine,
  warn: (text: string) => void,
): () => Promise<boolean> {
  let last = "";
  return async () => {
    const [row] = await database.query({ sql: WAITING, parameters: [last, last] });
    last = row ? (row[0] as string) : "";
    if (!row) return false;
    await documents.finish(last).catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
      warn(`A kept document (file ${last}) is still without its PDF. ${error.message}`);
    });
    await documents.move(last).catch((error: Error) => {
      warn(`A kept document (file ${last}) is still in the database. ${error.message}`);
    });
    return true;
  };
}
