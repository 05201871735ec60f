import { messagesFor } from "../../common/i18n/server.ts";
import { promisedFieldsOf } from "../../language/model/promised-fields.ts";
import { Problem, requireFile, titleOf, type UnitOfWork } from "../../runtime/engine/index.ts";
import { rows, type Work } from "../../runtime/storage/database.ts";
import { mayBar } from "../jobs/withheld.ts";

const MOST_SHOWN = 10;

/** That of a mail is told by its call. */
const FAILED = `SELECT _document.id, failure, record, (SELECT entity FROM _history WHERE record = used.record LIMIT 1)
  FROM _document JOIN _file_use used ON file = _document.id WHERE failure IS NOT NULL ORDER BY record, file LIMIT 500`;

/** Whether a promise that applies to the viewer covers a file field, or a secret that one may hold. */
function* isBarredFromFiles(unitOfWork: UnitOfWork): Work<boolean> {
  for (const { promise, own, copies } of promisedFieldsOf(unitOfWork.model)) {
    const coversFile = [...own, ...copies].some(
      (node) => typeof node !== "string" && "type" in node && node.type.kind === "file",
    );
    if (coversFile && (yield* unitOfWork.resolve(() => mayBar(unitOfWork, promise)))) return true;
  }
  return false;
}

function* mayDownload(unitOfWork: UnitOfWork, entity: string, id: string, file: string): Work<boolean> {
  try {
    yield* requireFile(unitOfWork, entity, id, file);
    return true;
  } catch (error) {
    if (error instanceof Problem) return false;
    throw error;
  }
}

/**
 * For Admin: a sentence for each kept document whose PDF could not be made. The reason can quote a character of it, so
 * under a promise they are told only of those whose download would tell them the same.
 */
export function* failedDocuments(unitOfWork: UnitOfWork): Work<string[]> {
  const { model } = unitOfWork;
  const failed = (yield* rows(FAILED)) as [string, string, string, string | null][];
  const isBarred = failed.length > 0 && (yield* isBarredFromFiles(unitOfWork));
  const sentences: string[] = [];
  for (const [file, failure, id, name] of failed) {
    const entity = model.entities.get(name ?? "");
    if (!entity || (isBarred && !(yield* mayDownload(unitOfWork, entity.name, id, file)))) continue;
    const record = unitOfWork.record(entity.name, id);
    const title = yield* unitOfWork.resolve(() =>
      unitOfWork.exists(record) ? (titleOf(unitOfWork, record) ?? id) : undefined,
    );
    if (title === undefined) continue;
    sentences.push(`${messagesFor(model.locale).document.stillMissing(entity.label, title)} ${failure}`);
    if (sentences.length === MOST_SHOWN) break;
  }
  return sentences;
}
