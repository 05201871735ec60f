import { createHash } from "node:crypto";
import { definitionOf } from "../../../common/field-types/index.ts";
import type { Period } from "../../../common/protocol/app.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { firstWeekdayOf } from "../../../common/values/week.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { isUniqueAlone } from "../../../language/model/unique.ts";
import { literal, member, TRUE } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { listType, TEXT } from "../../../language/rules/types.ts";
import type { Dialect } from "../dialect.ts";
import type { Aggregation, Dimension } from "../queries/aggregation.ts";
import { hasColumn } from "../schema/tables.ts";
import { type Column, columnOf, columnsIn, hasFewValues } from "./columns.ts";
import { signatureOf, stateOf } from "./conditions.ts";
import { ownerColumnOf } from "./referrers.ts";
import { dimensionName, onKeys, questionOf, rewritten } from "./rewriting.ts";

export interface SummaryKey extends Dimension {
  readonly name: string;
  readonly type: FieldType;
  /** A guess at how many values it has: 0 for a handful, and more for each order of magnitude. */
  readonly breadth: number;
}

/** A table with a row for each combination of its keys' values: how many records have it, and their sums. */
export interface Summary {
  readonly table: string;
  readonly keys: readonly SummaryKey[];
  /** The records that it covers: all, or those whose workflow has not ended. */
  readonly subset: Rule;
}

/** All that is kept up for one entity. It is made and dropped as a whole. */
export interface Summaries {
  /** Of the table of changes, and the beginning of every other name. It changes when anything here does. */
  readonly name: string;
  readonly entity: Entity;
  /** What the table of changes holds of each record. */
  readonly columns: readonly Column[];
  /** The positions of the columns that have an index there, since each row of a list looks for its own changes by them. */
  readonly indexed: readonly number[];
  /** The fields that every summary adds up. */
  readonly measures: readonly Field[];
  /** The smallest comes first. */
  readonly tables: readonly Summary[];
}

export const SUMMARY_PREFIX = "_summary__";

/** Raise it when the tables or triggers that a design leads to change, so that stored ones are made anew. */
const LAYOUT = 3;

const MOST_SUMMARIES = 24;
const MOST_KEYS = 40;
const MOST_MEASURES = 20;

const PERIOD_BREADTH: Readonly<Record<Period, number>> = { year: 1, month: 2, week: 3, day: 4 };
const VALUE_BREADTH = 3;

interface Draft {
  readonly keys: Map<string, SummaryKey>;
  readonly onlyOpen: boolean;
}

/** Null if none of the aggregations can be summarised. Those with the same broad keys share a summary. */
export function designSummaries(
  { model, dialect }: { readonly model: Model; readonly dialect: Dialect },
  entity: Entity,
  aggregations: readonly Aggregation[],
): Summaries | null {
  const state = stateOf(model, entity);
  const always = state ? [keyOf(model, entity, { rule: state.rule, period: null })] : [];
  const wanted = aggregations.flatMap((each) => draftOf(each, always) ?? []);
  const drafts = new Map<string, Draft>();
  // Those of all records come first, since they can stand for those of the open ones.
  for (const { keys, onlyOpen } of wanted.toSorted((a, b) => Number(a.onlyOpen) - Number(b.onlyOpen))) {
    const broad = String([...keys.values()].flatMap(({ name, breadth }) => (breadth ? name : [])).sort());
    const shared = drafts.get(broad) ?? { keys, onlyOpen };
    const merged = new Map([...shared.keys, ...keys]);
    if (merged.size <= MOST_KEYS && (drafts.has(broad) || drafts.size < MOST_SUMMARIES))
      drafts.set(broad, { ...shared, keys: merged });
  }
  if (drafts.size === 0) return null;

  const open = state ? member(state.rule, literal(state.open, listType(TEXT))) : TRUE;
  const tables = [...drafts.values()]
    .toSorted((a, b) => Number(b.onlyOpen) - Number(a.onlyOpen) || breadthOf(a) - breadthOf(b))
    .map(({ keys, onlyOpen }) => ({ keys: [...keys.values()], subset: onlyOpen ? open : TRUE }));
  const measures = [...entity.fields.values()]
    .filter((field) => !field.system && hasColumn(field) && definitionOf(field.type).measures.includes("sum"))
    .slice(0, MOST_MEASURES);
  const read = [
    ...tables.flatMap(({ keys }) => keys.flatMap(({ rule }) => columnsIn(model, entity, rule) ?? [])),
    ...measures.map((field): Column => ({ via: null, field, name: field.name })),
  ];
  const columns = [...new Map(read.map((column) => [column.name, column])).values()];
  const owners = new Set(aggregations.map((each) => ownerColumnOf(each)?.name));
  const indexed = columns.flatMap(({ name }, position) => (owners.has(name) ? position : []));
  const meaning = JSON.stringify([
    [LAYOUT, entity.name, model.timeZone, firstWeekdayOf(model.locale), dialect.summaries.zoneData],
    columns.map(({ name, via, field }) => [name, via?.target.name, field.type]),
    indexed,
    measures.map(({ name }) => name),
    tables.map(({ keys, subset }) => [keys.map(({ name }) => name), signatureOf(subset)]),
  ]);
  const name = SUMMARY_PREFIX + createHash("sha256").update(meaning).digest("hex").slice(0, 16);
  return {
    name,
    entity,
    columns,
    indexed,
    measures,
    tables: tables.map((each, at) => ({ ...each, table: `${name}_${at}` })),
  };
}

/** The keys with many values that the aggregation would need; null if no summary could answer it. */
export function broadKeysOf(aggregation: Aggregation): SummaryKey[] | null {
  const draft = draftOf(aggregation, []);
  return draft && [...draft.keys.values()].filter(({ breadth }) => breadth > 0);
}

function breadthOf({ keys }: Draft): number {
  return [...keys.values()].reduce((sum, { breadth }) => sum + breadth, 0);
}

function draftOf(aggregation: Aggregation, always: readonly SummaryKey[]): Draft | null {
  const question = questionOf(aggregation);
  if (!question) return null;
  const { model, entity } = question;
  const isUseful = ({ rule }: Dimension): boolean => !singlesOut(entity, columnOf(model, entity, rule));
  const grants = question.grants.filter((grant) =>
    onKeys(model, entity, grant, (each) => (isUseful(each) ? each.rule : null)),
  );
  const keys = new Map(always.map((key) => [key.name, key]));
  const answered = rewritten({ ...question, grants }, (dimension) => {
    if (!isUseful(dimension)) return null;
    keys.set(dimensionName(dimension), keyOf(model, entity, dimension));
    return dimension.rule;
  });
  return answered && { keys, onlyOpen: question.onlyOpen };
}

/** Whether a summary with this key would be about as large as the table. */
function singlesOut(entity: Entity, column: Column | null): boolean {
  if (!column) return false;
  const { field, via } = column;
  const isUnique = isUniqueAlone(via?.target ?? entity, field.name);
  return isUnique || field.sequence !== null || field.type.kind === "part of";
}

function keyOf(model: Model, entity: Entity, { rule, period }: Dimension): SummaryKey {
  const named = { rule, period, name: dimensionName({ rule, period }) };
  if (period) return { ...named, type: { kind: "text" }, breadth: PERIOD_BREADTH[period] };
  if (rule.type.kind === "boolean") return { ...named, type: { kind: "boolean" }, breadth: 0 };
  if (rule.type.kind === "date") return { ...named, type: { kind: "date" }, breadth: PERIOD_BREADTH.day };
  const { field } = columnOf(model, entity, rule) as Column;
  return { ...named, type: field.type, breadth: hasFewValues(field) ? 0 : VALUE_BREADTH };
}
