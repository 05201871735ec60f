import type { DocumentOffer } from "../../../common/protocol/records.ts";
import type { Entity, Screen } from "../../../language/model/model.ts";
import { nameOf } from "../../../language/rules/names.ts";
import type { Access } from "../../policy/access.ts";
import type { Work } from "../../storage/database.ts";
import { Problem } from "../problem.ts";
import { requireScreen } from "../read/options.ts";
import { didYouMean, quote, readableRecord, requireEntity } from "../request-checks.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { type DocumentContent, TemplateFiller } from "./content.ts";
import { actorReader } from "./readers.ts";

/** The entity's documents whose For these roles meet. */
export function documentsFor(access: Access, entity: Entity): Screen[] {
  const { documents, screens } = access.model;
  if (documents.size === 0) return [];
  return screens.filter(
    ({ name, roles }) => documents.get(name)?.entity === entity.name && access.holds(roles),
  );
}

/** As on any screen, the Where is the specification's own and sees all data. */
export function documentsOn(unitOfWork: UnitOfWork, record: LiveRecord): DocumentOffer[] {
  return documentsFor(unitOfWork.access, record.definition)
    .filter(({ where }) => !where || unitOfWork.holds(where, record))
    .map(({ name, label }) => ({ name, label }));
}

/** A document that the record's page offers the actor, with only what they may read. */
export function* offeredContent(
  unitOfWork: UnitOfWork,
  entityName: string,
  id: string,
  given: string,
): Work<DocumentContent> {
  const { model, access } = unitOfWork;
  const entity = requireEntity(unitOfWork, entityName, "read");
  const record = yield* readableRecord(unitOfWork, entity, id);
  const document = model.documents.get(nameOf(given));
  const screen = model.screens.find(({ name }) => name === document?.name);
  if (!screen || document?.entity !== entity.name) {
    const known = documentsFor(access, entity).map(({ name }) => name);
    throw Problem.of(
      "NOT_FOUND",
      `${entity.label} has no document ${quote(given)}.${didYouMean(given, known)}`,
    );
  }
  requireScreen(unitOfWork, screen);
  const { where } = screen;
  if (where && !(yield* unitOfWork.resolve(() => unitOfWork.holds(where, record))))
    throw Problem.of("NOT_FOUND", (t) => t.document.notOffered(screen.label));
  return yield* new TemplateFiller(unitOfWork, actorReader(unitOfWork)).document(document, record);
}
