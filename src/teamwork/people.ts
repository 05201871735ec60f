import { titleOf } from "../engine/messages.ts";
import { readerSight } from "../engine/read/abilities.ts";
import { historyOf } from "../engine/read/history.ts";
import type { LiveRecord } from "../engine/workspace/records.ts";
import type { Workspace } from "../engine/workspace/workspace.ts";
import { offeredChoices } from "../engine/write/choices.ts";
import type { Choices, Reference } from "../protocol/records.ts";
import { entityOf } from "../spec/lookup.ts";
import { rows, type Work } from "../storage/database.ts";
import { folded } from "../values/text.ts";
import type { RecordValue } from "../values/value.ts";

/** The users whose names the actor sees on the record, in its latest history, or on its comments. */
export function* peopleOn(workspace: Workspace, record: LiveRecord): Work<Set<string>> {
  const sight = readerSight(workspace);
  const inFields = yield* workspace.resolve(() =>
    [...record.definition.fields.values()].flatMap(({ name, type }) => {
      const holdsUsers = (type.kind === "reference" || type.kind === "many") && type.entity === "user";
      return holdsUsers && sight.shows(record, name)
        ? ([workspace.field(record, name) ?? []].flat() as RecordValue[])
        : [];
    }),
  );
  const { items } = yield* historyOf(workspace, record.entity, record.id, {});
  const authors = yield* rows("SELECT DISTINCT author FROM _comment WHERE record = ?", [record.id]);
  return new Set([
    ...inFields.map(({ id }) => id),
    ...items.flatMap(({ by }) => by?.id ?? []),
    ...authors.map(([id]) => id as string),
  ]);
}

/** It does not say who may read the record, since that could give away a hidden field. */
export function* mentionable(workspace: Workspace, record: LiveRecord, search = ""): Work<Choices> {
  const shown = [...(yield* peopleOn(workspace, record))];
  const near = yield* workspace.resolve(() =>
    shown.map((id): Reference => ({ id, title: titleOf(workspace, workspace.record("user", id)) })),
  );
  const wanted = folded(search.trim());
  const matching = near.filter(({ title }) => ` ${folded(title ?? "")}`.includes(` ${wanted}`));
  const picker = {
    request: { search },
    field: { chooseFrom: null },
    target: entityOf(workspace.model, "user"),
  };
  const { items, more } = yield* offeredChoices(workspace, picker, workspace.scope);
  const people = new Map([...matching, ...items].map((person) => [person.id, person]));
  people.delete(workspace.me?.id ?? "");
  return { items: [...people.values()], more };
}
