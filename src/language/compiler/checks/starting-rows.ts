import type { Snippet } from "../../../common/syntax/markdown/snippet.ts";
import { caselessKey } from "../../../common/values/text.ts";
import type { StartingRow, UniqueKey } from "../../model/model.ts";
import { type Draft, type EntityDraft, placeOf } from "../draft.ts";
import { quote } from "../report.ts";

/** A new database holds nothing but the starting rows, so they must agree among themselves. */
export function checkStartingRows(draft: Draft): void {
  const handles = new Map(
    [...draft.entities.values()].map((entity) => [entity.name, handlesOf(draft, entity)]),
  );
  for (const entity of draft.entities.values()) {
    for (const key of entity.unique) checkUnique(draft, entity, key);
    for (const [name, cells] of entity.startsWith.flatMap((row) => [...row.references])) {
      const type = entity.fields.get(name)?.type;
      const target = type && "entity" in type ? draft.entities.get(type.entity) : undefined;
      const known = target && handles.get(target.name);
      const stranger = known && cells.find((cell) => !known.has(caselessKey(cell)));
      if (!target || !known || !stranger) continue;
      const message = `No starting row of ${target.label} is called ${quote(stranger)}.`;
      const advice = `Add it to a "#### Starts with" table under ${target.label}.`;
      draft.report.unknown("unknown-value", placeOf(draft, cells), message, [...known.values()], advice);
    }
  }
}

function cellOf(row: StartingRow, name: string): string | undefined {
  return Object.hasOwn(row.values, name) ? String(row.values[name]) : row.references.get(name)?.[0];
}

/** What a reference may call the entity's starting rows, by its caseless key. Null if only running can tell. */
function handlesOf(draft: Draft, entity: EntityDraft): Map<string, string> | null {
  if (draft.uncertainNames.has(entity.name)) return null;
  const names = [
    ...entity.unique.flatMap(({ fields }) => (fields.length === 1 ? fields : [])),
    ...(entity.title ? [entity.title] : []),
  ];
  const isWorkedOut = names.some((name) => {
    const field = entity.fields.get(name);
    return (
      field?.formula || field?.sequence || field?.default || field?.managed || field?.ruleType.kind !== "text"
    );
  });
  if (isWorkedOut && entity.startsWith.length > 0) return null;
  const cells = entity.startsWith.flatMap((row) => names.flatMap((name) => cellOf(row, name) ?? []));
  return new Map(cells.map((cell) => [caselessKey(cell), cell]));
}

function checkUnique(draft: Draft, entity: EntityDraft, { fields, caseless }: UniqueKey): void {
  const seen = new Map<string, Snippet>();
  for (const row of entity.startsWith) {
    const cells = fields.map((name) => cellOf(row, name));
    if (cells.includes(undefined)) continue;
    draft.report.once(
      seen,
      JSON.stringify(
        fields.map((name, at) => (caseless.includes(name) ? caselessKey(cells[at] ?? "") : cells[at])),
      ),
      placeOf(draft, row),
      `A row with the unique ${quote(cells.join(", "))}`,
    );
  }
}
