import type { DocumentPreview } from "../common/protocol/studio.ts";
import { entityOf } from "../language/model/lookup.ts";
import {
  type Actor,
  documentsOn,
  type Engine,
  fullContent,
  isReadable,
  offeredContent,
  operator,
  Problem,
  titleOf,
} from "../runtime/engine/index.ts";
import { rows } from "../runtime/storage/database.ts";
import { tableSql } from "../runtime/storage/schema/tables.ts";
import { makePages } from "../services/documents/pdf.ts";

const LISTED_RECORDS = 50;

/** The pages of a document, as the actor gets them if the record offers it to them, and otherwise with all data. */
export async function previewDocument(
  engine: Engine,
  actor: Actor,
  name: string,
  wanted: string | undefined,
): Promise<DocumentPreview> {
  const { model, env } = engine;
  const document = model.documents.get(name);
  if (!document) throw Problem.of("NOT_FOUND", "There is no such document.");
  const { entity } = document;
  const { content, ...choice } = await engine.inspect(actor, function* (viewer) {
    const author = engine.unitOfWork(operator("page"));
    const newest = yield* rows(`SELECT id FROM ${tableSql(entity)} ORDER BY id DESC LIMIT ${LISTED_RECORDS}`);
    const records: { id: string; title: string; isOffered: boolean }[] = [];
    for (const [id] of newest as [string][]) {
      const record = viewer.record(entity, id);
      const title = yield* author.resolve(() => titleOf(author, author.record(entity, id)));
      const isOffered = yield* viewer.resolve(
        () => isReadable(viewer, record) && documentsOn(viewer, record).some((offer) => offer.name === name),
      );
      records.push({ id, title: title ?? id, isOffered });
    }
    const chosen =
      records.find(({ id }) => id === wanted) ?? records.find((each) => each.isOffered) ?? records[0];
    if (!chosen)
      throw Problem.of("NOT_FOUND", `Make a record of ${entityOf(model, entity).label} in the app first.`);
    const { id, isOffered } = chosen;
    const filled = yield* isOffered
      ? offeredContent(viewer, entity, id, name)
      : fullContent(author, document, author.record(entity, id));
    return {
      content: filled,
      id,
      isOffered,
      records: records.map((each) => ({ id: each.id, title: each.title })),
    };
  });
  return { ...choice, fileName: content.name, ...(await makePages(content, { images: model.images, env })) };
}
