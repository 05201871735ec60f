import type { Access } from "../../policy/access.ts";
import { isFalse, isTrue } from "../../rules/build.ts";
import { bind, lookUp, type Scope } from "../../rules/scope.ts";
import type { Rule } from "../../rules/tree.ts";
import { entityOf } from "../../spec/lookup.ts";
import type { Entity, Field } from "../../spec/model.ts";
import type { Term } from "../dialect.ts";
import { columnSql, tableOf } from "../schema/tables.ts";
import { conditionSql } from "../sql/conditions.ts";
import { type Sql, sql } from "../sql/fragment.ts";
import { binding, type Frame } from "../sql/frame.ts";
import { type ListSql, narrowed, selectFrom, tableList } from "../sql/lists.ts";
import { connected } from "../sql/values.ts";

/** Which records a list, a count or a total covers. All three are built on this, so they agree. */
export interface Selection {
  readonly access: Access;
  readonly entity: Entity;
  /** Rules about `this`, beside the read grants. A caller's are already masked. */
  readonly conditions: readonly Rule[];
  /** How many words are searched for; `withWords` puts them in the scope. */
  readonly words: number;
}

export function withWords(scope: Scope, words: readonly string[]): Scope {
  return words.length === 0 ? scope : bind(scope, "@words", words);
}

/** The selected rows, and the frame in which `this` is each of them. */
export function selectedRows(outer: Frame, selection: Selection): { frame: Frame; rows: ListSql } {
  const { access, entity, conditions, words } = selection;
  const all = tableList(outer, entity.name);
  const frame = binding(outer, "this", all.item);
  const filters = [access.reads(entity), ...conditions].map((rule) => conditionSql(frame, rule));
  const searches = Array.from({ length: words }, (_, position) =>
    holdsWord(
      frame,
      access,
      entity,
      all.item,
      (scope) => (lookUp(scope, "@words") as string[])[position] ?? "",
    ),
  );
  return { frame, rows: narrowed(all, ...filters, ...searches) };
}

/** Whether the word is in a field of the record, or of its parts, that the reader may read. */
function holdsWord(
  outer: Frame,
  access: Access,
  entity: Entity,
  row: Term,
  word: (scope: Scope) => string,
): Sql {
  const frame = binding(outer, "this", row);
  const table = tableOf(entity);
  const found = (fields: readonly Field[]): Sql =>
    frame.dialect.search(
      table,
      row.alias as string,
      fields.map((field) => field.name),
      word,
    );
  const shows = (field: Field): Rule => access.readsFieldOfReadable(entity, field);
  const where = (field: Field, holds: Sql): Sql[] =>
    isFalse(shows(field)) ? [] : [connected("and", [holds, conditionSql(frame, shows(field))])];

  const alwaysShown = table.searched.filter((field) => isTrue(shows(field)));
  const places = alwaysShown.length > 0 ? [found(alwaysShown)] : [];
  for (const field of entity.fields.values()) {
    if (table.searched.includes(field) && !alwaysShown.includes(field)) {
      places.push(...where(field, found([field])));
    } else if (field.type.kind === "parts") {
      const parts = tableList(frame, field.type.entity);
      const matching = holdsWord(frame, access, entityOf(frame.model, field.type.entity), parts.item, word);
      const owners = selectFrom(
        narrowed(parts, matching),
        columnSql(parts.item.alias as string, field.type.via),
      );
      places.push(...where(field, sql`${row.sql} IN (${owners})`));
    }
  }
  return places.length === 0 ? "FALSE" : connected("or", places);
}
