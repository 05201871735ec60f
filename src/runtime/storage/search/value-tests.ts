import { definitionOf } from "../../../common/field-types/index.ts";
import { memoized } from "../../../common/values/cache.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { DAY_MS } from "../../../common/values/duration.ts";
import { parseHours } from "../../../common/values/hours.ts";
import { fractionOf } from "../../../common/values/percent.ts";
import { datePlusDuration, instantOfDate } from "../../../common/values/time.ts";
import type { Value } from "../../../common/values/value.ts";
import type { Field } from "../../../language/model/model.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { BOOLEAN, itemType, listType, scaleOf, TEXT, type Type } from "../../../language/rules/types.ts";
import { type Sql, sql } from "../sql/fragment.ts";
import type { Frame } from "../sql/frame.ts";
import { anyRow, listOf, narrowed, selectFrom, unpacked } from "../sql/lists.ts";
import { alignedPair, valueTerm } from "../sql/values.ts";
import type { ValuePlace } from "./places.ts";
import type { SearchTerm } from "./terms.ts";
import { holdsPhrase, tokensOf } from "./tokens.ts";

export type TermIn = (scope: Scope) => SearchTerm;

/** A condition that is the same for every row, so that where it is false the database reads none. */
export function onlyWhen({ dialect }: Frame, holds: (scope: Scope) => boolean): Sql {
  return dialect.parameter(BOOLEAN, holds).sql;
}

const labelsOf = memoized(({ ruleType }: Field) => {
  const single = ruleType.kind === "list" ? itemType(ruleType) : ruleType;
  const labels = (single.kind === "text" && single.choices) || [];
  return labels.map((label) => ({ label, tokens: tokensOf("words name 0", label) }));
});

function choiceTest(frame: Frame, field: Field, value: Rule, term: TermIn): Sql[] {
  const matching = (scope: Scope): string[] => {
    const { phrases } = term(scope);
    return labelsOf(field).flatMap(({ label, tokens }) => (holdsPhrase(tokens, phrases) ? label : []));
  };
  const labels = unpacked(frame, frame.dialect.parameter(listType(TEXT), matching).sql, { type: TEXT });
  const isMatching = (label: Sql): Sql => sql`${label} IN (${selectFrom(labels, labels.item.sql)})`;
  const chosen = value.type.kind === "list" ? listOf(frame, value) : null;
  return [
    onlyWhen(frame, (scope) => matching(scope).length > 0),
    chosen ? anyRow(narrowed(chosen, isMatching(chosen.item.sql))) : isMatching(valueTerm(frame, value).sql),
  ];
}

/** Compares the value with a parameter, unless that is null. */
function compared(
  frame: Frame,
  value: Rule,
  sign: string,
  type: Type,
  other: (scope: Scope) => Value,
): Sql[] {
  const [left, right] = alignedPair(frame, valueTerm(frame, value), frame.dialect.parameter(type, other));
  return [onlyWhen(frame, (scope) => other(scope) !== null), sql`${left.sql} ${sign} ${right.sql}`];
}

function booleanIn({ phrases }: SearchTerm): boolean | null {
  return [true, false].find((each) => holdsPhrase(tokensOf("words name 0", String(each)), phrases)) ?? null;
}

function dateTest(frame: Frame, { ruleType }: Field, value: Rule, term: TermIn): Sql[] {
  if (ruleType.kind === "date") return compared(frame, value, "=", ruleType, (scope) => term(scope).day);
  const startOf = (days: number) => (scope: Scope) => {
    const { day } = term(scope);
    const later = day && datePlusDuration(day, days * DAY_MS);
    return later && instantOfDate(later, scope.context.timeZone);
  };
  return [
    ...compared(frame, value, ">=", ruleType, startOf(0)),
    ...compared(frame, value, "<", ruleType, startOf(1)),
  ];
}

/** Mere digits are most often a record's number, which must not cost working a formula out for every record. */
function numberTest(
  frame: Frame,
  { type, ruleType }: Field,
  isTitle: boolean,
  value: Rule,
  term: TermIn,
): Sql[] {
  const { search } = definitionOf(type);
  return compared(frame, value, "=", ruleType, (scope) => {
    const { number, isAmount, words } = term(scope);
    if (search === "hours")
      return number
        ? null
        : parseHours(words.replace(/^(\d+) (\d\d?)$/, (_, h, m) => `${h}:${m.padStart(2, "0")}`));
    if (!number || !(isAmount || isTitle)) return null;
    const stored = search === "percent" ? fractionOf(number) : number;
    const places = scaleOf(ruleType);
    return stored.fitsPlaces(places) ? new Decimal(stored.unitsAt(places), places) : null;
  });
}

function textTest(frame: Frame, value: Rule, term: TermIn): Sql[] {
  const pattern = (scope: Scope): string | null => {
    const { words, isWhole } = term(scope);
    return words === "" ? null : isWhole ? ` ${words}` : `% ${words}%`;
  };
  const given = frame.dialect.parameter(TEXT, pattern).sql;
  // As a bare parameter, it would make SQLite prepare the statement anew at each run.
  return [sql`nf_words(${valueTerm(frame, value).sql}) LIKE (${given} || '')`];
}

/** The conditions under which `value`, which is the place's field, shows the term. */
export function valueTest(frame: Frame, place: ValuePlace, value: Rule, term: TermIn): Sql[] {
  switch (place.kind) {
    case "choices":
      return choiceTest(frame, place.field, value, term);
    case "boolean":
      return compared(frame, value, "=", BOOLEAN, (scope) => booleanIn(term(scope)));
    case "date":
      return dateTest(frame, place.field, value, term);
    case "number":
      return numberTest(frame, place.field, place.isTitle, value, term);
    case "text":
      return textTest(frame, value, term);
  }
}
