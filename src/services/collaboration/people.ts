import { isLink } from "../../common/field-types/index.ts";
import type { Choices, Reference } from "../../common/protocol/records.ts";
import { folded } from "../../common/values/text.ts";
import type { RecordValue } from "../../common/values/value.ts";
import { entityOf } from "../../language/model/lookup.ts";
import type { LiveRecord, UnitOfWork } from "../../runtime/engine/index.ts";
import { historyOf, offeredChoices, titleOf } from "../../runtime/engine/index.ts";
import { rows, type Work } from "../../runtime/storage/database.ts";
import { visiblePath } from "../../runtime/storage/queries/record-json.ts";
import { commentFilter, type StoredAudience } from "./audience.ts";

/** The users whose names the actor sees on the record, in its latest history, or on the comments that they are shown. */
export function* peopleOn(unitOfWork: UnitOfWork, record: LiveRecord): Work<Set<string>> {
  const entity = record.definition;
  const visible = [...entity.fields.values()].flatMap(({ name, type }) =>
    isLink(type) && type.entity === "user" ? visiblePath(unitOfWork.access, entity, [name]) : [],
  );
  const inFields = yield* unitOfWork.resolve(
    () =>
      visible.flatMap((rule) => unitOfWork.evaluate(rule, unitOfWork.about(record)) ?? []) as RecordValue[],
  );
  const { items } = yield* historyOf(unitOfWork, record.entity, record.id, {});
  const shows = yield* commentFilter(unitOfWork, record);
  const comments = yield* rows("SELECT DISTINCT author, audience FROM _comment WHERE record = ?", [
    record.id,
  ]);
  return new Set([
    ...inFields.map(({ id }) => id),
    ...items.flatMap(({ by }) => by?.id ?? []),
    ...(comments as [string, StoredAudience][]).flatMap(([author, audience]) =>
      shows(author, audience) ? author : [],
    ),
  ]);
}

/** It does not say who may read the record, since that could give away a hidden field. */
export function* mentionable(unitOfWork: UnitOfWork, record: LiveRecord, search = ""): Work<Choices> {
  const shown = [...(yield* peopleOn(unitOfWork, record))];
  const near = yield* unitOfWork.resolve(() =>
    shown.map((id): Reference => ({ id, title: titleOf(unitOfWork, unitOfWork.record("user", id)) })),
  );
  const wanted = folded(search.trim());
  const matching = near.filter(({ title }) => ` ${folded(title ?? "")}`.includes(` ${wanted}`));
  const picker = {
    request: { search },
    target: entityOf(unitOfWork.model, "user"),
  };
  const { items, more } = yield* offeredChoices(unitOfWork, picker);
  const people = new Map([...matching, ...items].map((person) => [person.id, person]));
  people.delete(unitOfWork.me?.id ?? "");
  return { items: [...people.values()], more };
}
