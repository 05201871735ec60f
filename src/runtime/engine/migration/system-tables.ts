import { recordPath } from "../../../common/protocol/app.ts";
import { execute, type Work } from "../../storage/database.ts";
import { placeholderText } from "../background/placeholders.ts";
import { rewriteCommentAudiences } from "./comment-audiences.ts";
import type { Migration } from "./findings.ts";
import { type EntityPair, isRenamed } from "./pairing.ts";
import { followLinks } from "./private-links.ts";

// Ninefold's own tables name entities and fields too.

const NAMING_TABLES = ["_history", "_comment", "_timer", "_call", "_counter", "_private_link"];

/** How a link to one of the entity's records begins, in the JSON of a queued call. */
function linkStart(entity: string): string {
  const placeholder = placeholderText({ path: recordPath(entity, "") });
  return JSON.stringify(placeholder.slice(0, placeholder.lastIndexOf('"'))).slice(1, -1);
}

function* forgetEntity(migration: Migration, name: string): Work<void> {
  // The history of deleted records is all that an empty entity has, and only --drop lets that go.
  if (migration.mayDrop(name)) {
    yield* execute("DELETE FROM _follow WHERE record IN (SELECT record FROM _history WHERE entity = ?)", [
      name,
    ]);
    for (const table of ["_history", "_comment"])
      yield* execute(`DELETE FROM ${table} WHERE entity = ?`, [name]);
  }
  yield* execute("DELETE FROM _try WHERE job IN (SELECT id FROM _timer WHERE entity = ?)", [name]);
  for (const table of ["_timer", "_counter", "_private_link"])
    yield* execute(`DELETE FROM ${table} WHERE entity = ?`, [name]);
  // A queued call is sent all the same, as for a record that has been deleted.
  yield* execute("UPDATE _call SET entity = NULL, record = NULL WHERE entity = ?", [name]);
}

function* followRenames({ before, entity, fields, gone }: EntityPair): Work<void> {
  if (!before) return;
  if (before.name !== entity.name) {
    for (const table of NAMING_TABLES)
      yield* execute(`UPDATE ${table} SET entity = ? WHERE entity = ?`, [entity.name, before.name]);
    yield* execute("UPDATE _call SET content = replace(content, ?, ?) WHERE content IS NOT NULL", [
      linkStart(before.name),
      linkStart(entity.name),
    ]);
  }
  for (const { name, type } of gone) {
    if (type.kind === "sequence")
      yield* execute("DELETE FROM _counter WHERE entity = ? AND field = ?", [entity.name, name]);
  }
  for (const each of fields) {
    if (!each.before || !isRenamed(each)) continue;
    const names = [each.field.name, entity.name];
    // A field that was once a sequence under the new name may have left its counters.
    yield* execute("DELETE FROM _counter WHERE field = ? AND entity = ?", names);
    yield* execute("UPDATE _counter SET field = ? WHERE entity = ? AND field = ?", [
      ...names,
      each.before.name,
    ]);
  }
}

export function* updateBookkeeping(migration: Migration): Work<void> {
  for (const { name } of migration.pairing.gone) yield* forgetEntity(migration, name);
  for (const pair of migration.pairing.entities.values()) yield* followRenames(pair);
  yield* rewriteCommentAudiences(migration);
  yield* followLinks(migration);
}
