import type { Entity } from "../../../language/model/model.ts";
import { conjunctsOf } from "../../../language/rules/build.ts";
import { bind, type Scope } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Term } from "../dialect.ts";
import { subsetSql } from "../schema/subsets.ts";
import { conditionSql } from "../sql/conditions.ts";
import type { Sql } from "../sql/fragment.ts";
import { binding, type Frame } from "../sql/frame.ts";
import { type ListSql, narrowed, tableList } from "../sql/lists.ts";
import { connected } from "../sql/values.ts";
import { type Search, searched } from "./word-search.ts";

/** Which records a list, a count or a total covers. All three are built on this, so they agree. */
export interface Selection extends Search {
  /** Rules about `this`, beside the read grants. A caller's are already masked. */
  readonly conditions: readonly Rule[];
}

export function withWords(scope: Scope, words: readonly string[]): Scope {
  return words.length === 0 ? scope : bind(scope, "@words", words);
}

/** The selected rows, and the frame in which `this` is each of them. */
export function selectedRows(outer: Frame, selection: Selection): { frame: Frame; rows: ListSql } {
  const { access, entity, conditions } = selection;
  const all = tableList(outer, entity.name);
  const frame = binding(outer, "this", all.item);
  const filters = [
    conditionSql(frame, access.reads(entity)),
    ...conditions.map((rule) => filterSql(frame, entity, all.item, rule)),
  ];
  return { frame, rows: searched(frame, selection, narrowed(all, ...filters)) };
}

/** Spelled so that a screen's partial index applies. */
function filterSql(frame: Frame, entity: Entity, row: Term, rule: Rule): Sql {
  return connected(
    "and",
    conjunctsOf(rule).map(
      (each) => subsetSql(entity, row.alias as string, each) ?? conditionSql(frame, each),
    ),
  );
}
