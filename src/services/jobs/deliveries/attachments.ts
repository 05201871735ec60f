import { attachmentsOfCall, type FileContent, Problem } from "../../../runtime/engine/index.ts";
import { type Attempt, type Outcome, untilAborted } from "./delivery.ts";

/** Few mail servers take more, and all of it is held in memory. */
const MAX_MB = 25;

/** The mail's files, or why it cannot go yet. It never goes without one of them. */
export async function loadAttachments({
  settings,
  id,
  content,
  signal,
}: Attempt<"email">): Promise<FileContent[] | Outcome> {
  const { database, documents } = settings.engine;
  if (!content.attachments) return [];
  try {
    for (const file of content.attachments) await untilAborted(signal, documents.finish(file));
    const listed = await database.read(() => attachmentsOfCall(id));
    if (listed.reduce((sum, { size }) => sum + size, 0) > MAX_MB * 1024 * 1024)
      return {
        kind: "failed",
        detail: `Its attachments are larger than ${MAX_MB} MB together.`,
        final: true,
      };
    const files: FileContent[] = [];
    for (const file of content.attachments) files.push(await untilAborted(signal, documents.file(file)));
    return files;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { kind: "failed", detail: `It waits for an attachment. ${error.message}` };
  }
}
