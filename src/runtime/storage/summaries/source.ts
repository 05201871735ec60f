import { Decimal } from "../../../common/values/decimal.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import {
  allOf,
  anyOf,
  equal,
  fieldRule,
  isTrue,
  not,
  TRUE,
  thisRecord,
} from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { INTEGER, TEXT } from "../../../language/rules/types.ts";
import type { Term } from "../dialect.ts";
import { type Aggregation, dimensionTerm } from "../queries/aggregation.ts";
import { selectedRows } from "../queries/selection.ts";
import type { TotalsSource } from "../queries/totals.ts";
import { conditionSql } from "../sql/conditions.ts";
import { joined, type Sql, sql } from "../sql/fragment.ts";
import type { Frame } from "../sql/frame.ts";
import { type ListSql, narrowed, selectFrom } from "../sql/lists.ts";
import { valueTerm } from "../sql/values.ts";
import { type Addend, addendsOf } from "./addends.ts";
import { changesAsRows, measureColumns, overTable } from "./changes.ts";
import type { Summaries, Summary } from "./design.ts";
import { dimensionName, type Question, questionOf, type Rewritten, rewritten } from "./rewriting.ts";

/** One SELECT of the union. */
interface Branch {
  readonly rows: ListSql;
  readonly keys: readonly Term[];
  /** How many records a row stands for. For a measure, how many have a value, and the parts of their sum. */
  readonly amounts: readonly Sql[];
}

interface Choice {
  readonly summary: Summary;
  readonly answer: Rewritten;
}

const COUNT_BOUND = Decimal.of(10 ** 12);

/** Each is sought by its own index. Past this many, they are tested together. */
const MOST_GRANTS_APART = 6;

/** An entity's summaries, if the database has them. */
export type Available = (entity: Entity) => Summaries | null;

/** Null if no summary serves. */
export function summarizedSource(
  frame: Frame,
  available: Available,
  aggregation: Aggregation,
): TotalsSource | null {
  const { dialect } = frame;
  const addends = addendsOf(aggregation);
  const branches = addends
    ? addedBranches(frame, available, addends)
    : branchesOf(frame, available, aggregation);
  if (!branches) return null;
  const keys = aggregation.keys.map((_, index) =>
    dialect.align(branches.map((each) => each.keys[index] as Term)),
  );
  const selects = branches.map(({ rows, amounts }, branch) =>
    selectFrom(
      rows,
      joined([
        ...amounts.map((amount, index) => sql`${amount} AS amount${String(index)}`),
        ...keys.map((terms, index) => sql`${(terms[branch] as Term).sql} AS key${String(index)}`),
      ]),
    ),
  );
  const sums = (branches[0] as Branch).amounts.map((_, index) => `coalesce(sum(grouped.amount${index}), 0)`);
  const [records = "", filled = "", ...parts] = sums;
  const measured = aggregation.measured?.type ?? INTEGER;
  return {
    select: joined(selects, " UNION ALL "),
    keys: keys.map(([term]) => term as Term),
    measured,
    aggregate: (aggregate, type) =>
      aggregate === "sum" || aggregate === "mean"
        ? dialect.summaries.total(aggregate, { parts, filled, measured }, type)
        : { sql: records, type: INTEGER, bound: COUNT_BOUND },
    having: `${aggregation.hasCurrency ? filled : records} > 0`,
  };
}

/**
 * The rows of a summary and the changes that await it, under the reader's grants as they are now. If it cannot
 * decide some of the grants, the records that only those show are read from the table.
 */
function branchesOf(frame: Frame, available: Available, aggregation: Aggregation): Branch[] | null {
  const summaries = available(aggregation.selection.entity);
  const question = summaries && questionOf(aggregation);
  if (!question || (question.measure && !summaries.measures.includes(question.measure.field))) return null;
  const choice = choose(summaries, question);
  if (!choice) return null;
  const those = (decided: boolean): Rule[] =>
    question.grants.filter((_, at) => (choice.answer.grants[at] !== null) === decided);
  const rest =
    those(false).length > 0
      ? [scannedBranch(frame, aggregation, anyOf(those(false)), noneOf(those(true)))]
      : [];
  return [...summaryBranches(frame, summaries, question, choice), ...rest];
}

function addedBranches(frame: Frame, available: Available, addends: readonly Addend[]): Branch[] | null {
  const zeros = frame.dialect.summaries.sumParts("").map(() => "0");
  const found = addends.map(({ aggregation, sign }) => {
    // An entity without summaries has few records.
    const branches = available(aggregation.selection.entity)
      ? branchesOf(frame, available, aggregation)
      : [scannedBranch(frame, aggregation)];
    return branches?.map(({ amounts: [records = "", , ...parts], ...branch }) => ({
      ...branch,
      amounts:
        sign === 0
          ? [records, "0", ...zeros]
          : ["0", "0", ...parts.map((part) => sql`${String(sign)} * ${part}`)],
    }));
  });
  return found.includes(undefined) ? null : (found as Branch[][]).flat();
}

/** Never null. */
function noneOf(rules: readonly Rule[]): Rule {
  return rules.length === 0 ? TRUE : not(equal(anyOf(rules), TRUE));
}

function keyFields({ entity }: Question, { keys }: Summary): Field[] {
  return keys.map(({ type, rule, period }, index) => ({
    ...fieldOf(entity, "id"),
    name: `k${index}`,
    type,
    ruleType: period ? TEXT : rule.type,
  }));
}

/** The smallest of those that decide the most grants. */
function choose({ tables }: Summaries, question: Question): Choice | undefined {
  const choices = tables.flatMap((summary) => {
    if (!isTrue(summary.subset) && !question.onlyOpen) return [];
    const fields = keyFields(question, summary);
    const answer = rewritten(question, (dimension) => {
      const field = fields[summary.keys.findIndex(({ name }) => name === dimensionName(dimension))];
      return field ? fieldRule(thisRecord(summary.table), field) : null;
    });
    return answer ? { summary, answer } : [];
  });
  const decided = ({ answer }: Choice): number => answer.grants.filter(Boolean).length;
  return choices.toSorted((a, b) => decided(b) - decided(a))[0];
}

function summaryBranches(
  outer: Frame,
  summaries: Summaries,
  question: Question,
  { summary, answer }: Choice,
): Branch[] {
  const { model, entity, measure } = question;
  const { dialect } = outer;
  const frame = overTable(outer, entity, summary.table, keyFields(question, summary), "summary");
  const grants = answer.grants.filter((grant) => grant !== null);
  const apart =
    grants.length > MOST_GRANTS_APART
      ? [anyOf(grants)]
      : grants.map((grant, at) => allOf([grant, noneOf(grants.slice(0, at))]));
  const watchdog = outer.watched ? dialect.watchdog("summary.records") : null;
  const keys = answer.keys.map((key) => dimensionTerm(frame, model, key));
  const ifShown = (column: string): Sql =>
    isTrue(answer.shown)
      ? `summary.${column}`
      : sql`CASE WHEN ${conditionSql(frame, answer.shown)} THEN summary.${column} ELSE 0 END`;
  const measured = measure ? measureColumns(dialect, summaries.measures.indexOf(measure.field)) : [];
  const amounts = ["summary.records", ...measured.map(ifShown)];
  const changes = changesAsRows(
    outer,
    model,
    summaries,
    summary,
    measure ? [measure.field] : [],
    summaries.name,
  );
  function branchOf(table: Sql, granted: Rule): Branch {
    const all = { from: [sql`${table} summary`], where: [], order: [], item: frame.rows.get("this") as Term };
    const rows = narrowed(
      all,
      watchdog ?? "TRUE",
      conditionSql(frame, granted),
      conditionSql(frame, answer.where),
    );
    return { rows, keys, amounts };
  }
  return [
    ...apart.map((granted) => branchOf(summary.table, granted)),
    branchOf(sql`(${changes})`, anyOf(grants)),
  ];
}

function scannedBranch(outer: Frame, { selection, measured, keys }: Aggregation, ...further: Rule[]): Branch {
  const { frame, rows } = selectedRows(outer, {
    ...selection,
    conditions: [...selection.conditions, ...further],
  });
  const value = measured && valueTerm(frame, measured).sql;
  const amounts = value
    ? [sql`CASE WHEN ${value} IS NULL THEN 0 ELSE 1 END`, ...frame.dialect.summaries.sumParts(value)]
    : [];
  return {
    rows,
    keys: keys.map((key) => dimensionTerm(frame, selection.access.model, key)),
    amounts: ["1", ...amounts],
  };
}
