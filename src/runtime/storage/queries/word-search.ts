import { isWayBack } from "../../../common/field-types/index.ts";
import type { Entity } from "../../../language/model/model.ts";
import { fieldRule, isTrue, thisRecord } from "../../../language/rules/build.ts";
import { lookUp, type Scope } from "../../../language/rules/scope.ts";
import type { Access } from "../../policy/access.ts";
import type { Term } from "../dialect.ts";
import { columnSql, linkTableSql, tableOf } from "../schema/tables.ts";
import { wordFromField } from "../search/formula-pieces.ts";
import { type Place, placesOf, type Sources } from "../search/places.ts";
import { type SearchTerm, type SearchTerms, termOfPhrases, termsOf } from "../search/terms.ts";
import { onlyWhen, type TermIn, valueTest } from "../search/value-tests.ts";
import { conditionSql } from "../sql/conditions.ts";
import { joined, type Sql, sql } from "../sql/fragment.ts";
import { binding, type Frame } from "../sql/frame.ts";
import { type ListSql, listOf, narrowed, reach, selectFrom, tableList } from "../sql/lists.ts";
import { connected, valueTerm } from "../sql/values.ts";

// A word is looked for in one of two ways, which give the same records. `foundBy` starts from the indexes, and costs
// as much as there are matches. `holds` tests the row at hand, and costs as much as there are rows to test.

/** SQLite takes 500 terms in one compound SELECT, and one lookup in its index is three. */
const MOST_UNITED = 100;

export interface SearchPlan {
  /** For each word, whether it is tested in each row. */
  readonly tested: readonly boolean[];
  /** Which records to keep, by whether the search is exactly one of their names. */
  readonly named: "only" | "without" | "all";
}

export interface Search {
  readonly access: Access;
  readonly entity: Entity;
  /** How many words are searched for; `withWords` puts them in the scope. */
  readonly words: number;
  /** Without one, every word is looked up in the indexes. */
  readonly searchPlan?: SearchPlan;
}

export function wordsIn(scope: Scope): readonly string[] {
  return lookUp(scope, "@words") as string[];
}

function termsIn({ model }: Access): (scope: Scope) => SearchTerms {
  return (scope) => termsOf(model)(wordsIn(scope));
}

function wordAt(access: Access, position: number): TermIn {
  return (scope) => termsIn(access)(scope).each[position] as SearchTerm;
}

/** Those rows of the entity's table that the search finds. */
export function searched(frame: Frame, search: Search, rows: ListSql): ListSql {
  const from = startsFromIndex(search) ? byKey(frame, rows) : rows;
  return narrowed(from, ...searchConditions(frame, search, rows.item));
}

/** Otherwise the search is one more filter on the list's rows. */
export function startsFromIndex({ words, searchPlan }: Search): boolean {
  return words > 0 && (!searchPlan?.tested.every(Boolean) || searchPlan.named === "only");
}

function byKey({ dialect }: Frame, rows: ListSql): ListSql {
  return { ...rows, from: [[rows.from, dialect.search.byKey]] };
}

/** What a row of the search must meet. */
export function searchConditions(frame: Frame, search: Search, row: Term): Sql[] {
  const { access, entity, words, searchPlan } = search;
  if (words === 0) return [];
  const { shown } = placesOf(access)(entity);
  const conditions = Array.from({ length: words }, (_, position) =>
    (searchPlan?.tested[position] ? holds : foundBy)(frame, entity, row, shown, wordAt(access, position)),
  );
  const named = searchPlan?.named ?? "all";
  if (named === "all") return conditions;
  return [sql`${named === "only" ? "" : "NOT "}${isNamed(frame, search, row)}`, ...conditions];
}

/** Whether the search is exactly the record's title or number. It is never null. */
export function isNamed(frame: Frame, { access, entity }: Search, row: Term): Sql {
  return foundBy(frame, entity, row, placesOf(access)(entity).names, (scope) => termsIn(access)(scope).name);
}

/** Whether the record's title has every word. */
export function titleMatches(frame: Frame, { access, entity, words }: Search, row: Term): Sql {
  const { title } = placesOf(access)(entity);
  return connected(
    "and",
    Array.from({ length: words }, (_, position) =>
      foundBy(frame, entity, row, title, wordAt(access, position)),
    ),
  );
}

function keyOf({ dialect }: Frame, row: Term): Sql {
  return `${row.alias}.${dialect.search.key}`;
}

function holds(outer: Frame, entity: Entity, row: Term, places: readonly Place[], term: TermIn): Sql {
  const frame = binding(outer, "this", row);
  function testOf(place: Place): Sql[] {
    if (place.kind === "index") {
      const phrases = (scope: Scope) => term(scope).phrases;
      return [frame.dialect.search.holds(tableOf(entity), row.alias as string, place.fields, phrases)];
    }
    const value = fieldRule(thisRecord(entity.name), place.field);
    if (place.kind !== "link") return valueTest(frame, place, value, term);
    const linked = linkedRows(frame, entity, place);
    const matching = narrowed(linked, holds(frame, place.target, linked.item, place.places, term));
    // PostgreSQL may work an EXISTS out for the whole table.
    return [sql`(${selectFrom(matching, "TRUE")} LIMIT 1)`];
  }
  const tests = places.map((place) =>
    connected("and", [...testOf(place), ...(isTrue(place.shows) ? [] : [conditionSql(frame, place.shows)])]),
  );
  return tests.length === 0 ? "FALSE" : connected("or", tests);
}

type Link = Extract<Place, { kind: "link" }>;

/** The rows that a field of `this` leads to. */
function linkedRows(frame: Frame, entity: Entity, { field }: Link): ListSql {
  const value = fieldRule(thisRecord(entity.name), field);
  if (value.type.kind !== "list") return reach(frame, valueTerm(frame, value));
  const list = listOf(frame, value);
  const { from, where, item } = reach(frame, list.item);
  return { ...narrowed(list, ...where), from: [...list.from, ...from], item };
}

/** Several places make one set of keys, since for an OR a database may rather test every row in the list's order. */
function foundBy(frame: Frame, entity: Entity, row: Term, places: readonly Place[], term: TermIn): Sql {
  const sets = places.flatMap((place) => keysOf(frame, entity, place, term));
  return sets.length === 0 ? "FALSE" : frame.dialect.search.among(keyOf(frame, row), unionOf(sets));
}

/** Statements that together select the key of each row that has the term in the place. */
function keysOf(outer: Frame, entity: Entity, place: Place, term: TermIn): Sql[] {
  const { dialect } = outer;
  const rows = tableList(outer, entity.name);
  const frame = binding(outer, "this", rows.item);
  const key = keyOf(frame, rows.item);
  const where = (...conditions: Sql[]): Sql =>
    selectFrom(
      narrowed(
        place.kind === "index" ? byKey(frame, rows) : rows,
        ...conditions,
        conditionSql(frame, place.shows),
      ),
      key,
    );

  if (place.kind === "index") {
    const watchdog = (value: Sql) => (frame.watched ? dialect.watchdog(value) : null);
    const found = dialect.search.select(
      tableOf(entity),
      place.fields,
      (scope) => term(scope).phrases,
      watchdog,
    );
    return [isTrue(place.shows) ? found : where(dialect.search.among(key, found))];
  }
  if (place.kind === "link") return [where(...linkConditions(frame, entity, rows.item, place, term))];
  const test = valueTest(frame, place, fieldRule(thisRecord(entity.name), place.field), term);
  if (place.kind !== "text" || !place.sources) return [where(...test)];
  const { sources } = place;
  const isEverywhere = onlyWhen(frame, (scope) => wordFromField(sources.words, term(scope).words) === null);
  return [
    where(isEverywhere, ...test),
    where(foundBy(frame, entity, rows.item, sources.places, sourceTerm(sources, term)), ...test),
  ];
}

function sourceTerm({ words }: Sources, term: TermIn): TermIn {
  return (scope) => {
    const word = wordFromField(words, term(scope).words);
    return termOfPhrases(word ? [word] : []);
  };
}

function linkConditions(frame: Frame, entity: Entity, row: Term, link: Link, term: TermIn): Sql[] {
  const { among } = frame.dialect.search;
  const { name, type, formula } = link.field;
  const targets = tableList(frame, link.target.name);
  const matching = narrowed(targets, foundBy(frame, link.target, targets.item, link.places, term));
  const ids = selectFrom(matching, targets.item.sql);
  if (isWayBack(type))
    return [among(row.sql, selectFrom(matching, columnSql(targets.item.alias as string, type.via)))];
  if (type.kind === "many" && !formula)
    return [
      among(row.sql, sql`SELECT owner FROM ${linkTableSql(entity.name, name)} WHERE ${among("target", ids)}`),
    ];
  if (type.kind !== "many" && formula?.stored !== false)
    return [among(columnSql(row.alias as string, name), ids)];
  // No index leads back from a formula, but most words are in no title at all.
  const linked = linkedRows(frame, entity, link);
  return [
    sql`EXISTS (${ids})`,
    sql`EXISTS (${selectFrom(narrowed(linked, among(linked.item.sql, ids)), "1")})`,
  ];
}

function unionOf(sets: readonly Sql[]): Sql {
  const rest = sets.slice(MOST_UNITED);
  const tail = rest.length > 0 ? [sql`SELECT * FROM (${unionOf(rest)}) more`] : [];
  return joined([...sets.slice(0, MOST_UNITED), ...tail], " UNION ALL ");
}
