import { EMPTY_VIEW, type ViewSettings } from "../../../common/protocol/collaboration.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { checkRule } from "../../../language/rules/check.ts";
import { listNameOf, nameOf } from "../../../language/rules/names.ts";
import type { RuleMistake } from "../../../language/rules/vocabulary.ts";
import { execute, rows, type Work } from "../../storage/database.ts";
import { filterContext } from "../read/options.ts";
import { choiceFor } from "./conversion.ts";
import type { Migration } from "./findings.ts";
import type { EntityPair } from "./pairing.ts";

export function fieldOnce({ entity, fields, lists }: EntityPair, name: string): Field | undefined {
  return (
    fields.find(({ before }) => before?.name === name)?.field ??
    lists.get(name) ??
    [...entity.fields.values()].find(({ was }) => was === name) ??
    entity.fields.get(name)
  );
}

/** A sort key keeps its sign. What is gone stays as it is, for its owner to see. */
function renamedPath({ pairing }: Migration, start: EntityPair, text: string): string {
  let pair: EntityPair | undefined = start;
  return text.replace(/[^-+.\s]+/g, (name) => {
    const field: Field | undefined = pair && fieldOnce(pair, name);
    pair = field && "entity" in field.type ? pairing.entities.get(field.type.entity) : undefined;
    return field?.name ?? name;
  });
}

/** All that a name, or a text in quotes, may have been renamed to. */
function successorsOf({ pairing }: Migration, written: string): Set<string> {
  const pairs = [...pairing.entities.values()];
  if (!written.startsWith('"')) {
    const entities = pairs.filter(({ before }) => before?.name === nameOf(written));
    const fields = pairs.flatMap((pair) => fieldOnce(pair, written)?.name ?? []);
    return new Set([...fields, ...entities.map(({ entity }) => listNameOf(entity.label))]);
  }
  const label = written.slice(1, -1).replace(/\\(["\\])/g, "$1");
  const fields = pairs.flatMap(({ entity }) => [...entity.fields.values()]);
  const choices = fields.flatMap((field) => choiceFor(field, label) ?? []);
  return new Set(choices.map((choice) => `"${choice.replace(/["\\]/g, "\\$&")}"`));
}

/**
 * A former name is never in use beside its successor, so the checker points at each one. It is
 * replaced by the successor that mends that place, and the rest of the text stays as it was typed.
 */
function renamedRule(migration: Migration, entity: Entity, text: string, from = 0): string {
  const context = filterContext(migration.runtime.model, entity);
  const mistakesIn = (rule: string): readonly RuleMistake[] => checkRule(rule, context).mistakes;
  const mistake = mistakesIn(text).find(({ start }) => start >= from);
  if (!mistake) return text;
  const { start, end } = mistake;
  const mended = [...successorsOf(migration, text.slice(start, end))]
    .map((successor) => text.slice(0, start) + successor + text.slice(end))
    .find((rule) => !mistakesIn(rule).some((each) => each.start === start && each.code === mistake.code));
  return renamedRule(migration, entity, mended ?? text, start + 1);
}

function renamedSettings(migration: Migration, pair: EntityPair, view: ViewSettings): ViewSettings {
  const { screens } = migration.runtime.model;
  const screenNow = (name: string | null): string | null =>
    screens.find(({ was }) => was !== null && was === name)?.name ?? name;
  const pathNow = (path: string): string => renamedPath(migration, pair, path);
  return {
    ...view,
    entity: pair.entity.name,
    screen: screenNow(view.screen),
    dashboard: screenNow(view.dashboard),
    where: view.where.trim() === "" ? view.where : renamedRule(migration, pair.entity, view.where),
    sort: view.sort.replace(/[^,]+/g, pathNow),
    group: view.group.replace(/[^:]+$/, pathNow),
    columns: view.columns.map(pathNow),
    widths: Object.fromEntries(Object.entries(view.widths).map(([path, width]) => [pathNow(path), width])),
  };
}

export function* rewriteSavedViews(migration: Migration): Work<void> {
  const pairs = [...migration.pairing.entities.values()];
  const roles = fieldOf(entityOf(migration.runtime.model, "user"), "roles");
  const found = yield* rows("SELECT id, settings, role FROM _saved_view");
  for (const [id, stored, role] of found as [string, string, string | null][]) {
    const view = { ...EMPTY_VIEW, ...(JSON.parse(stored) as ViewSettings) };
    const pair = pairs.find(({ before }) => before?.name === view.entity);
    if (!pair && migration.mayDrop(view.entity)) {
      yield* execute("DELETE FROM _saved_view WHERE id = ?", [id]);
      continue;
    }
    const settings = JSON.stringify(pair ? renamedSettings(migration, pair, view) : view);
    // A view whose role is gone is its owner's alone, and not that of a later role of the same name.
    const roleNow = role === null || role === "Member" ? role : (choiceFor(roles, role) ?? null);
    if (settings !== JSON.stringify(view) || roleNow !== role)
      yield* execute("UPDATE _saved_view SET settings = ?, role = ? WHERE id = ?", [settings, roleNow, id]);
  }
}
