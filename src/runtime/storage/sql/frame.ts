import { flagName } from "../../../language/model/frozen.ts";
import type { Model } from "../../../language/model/model.ts";
import type { Evaluator } from "../../../language/rules/evaluate.ts";
import { compileRule } from "../../../language/rules/evaluate.ts";
import type { Rule, RuleOf } from "../../../language/rules/tree.ts";
import { recordType } from "../../../language/rules/types.ts";
import type { Dialect, Term } from "../dialect.ts";
import type { Deferral } from "../queries/deferred.ts";
import { columnSql } from "../schema/tables.ts";
import type { Sql } from "./fragment.ts";

export interface Target {
  readonly model: Pick<Model, "entities">;
  readonly dialect: Dialect;
}

export interface FrameOptions {
  /**
   * Whether what depends on no row is worked out by the evaluator and passed as a parameter, which
   * lets the database use its indexes. Off, the database does all that it can. On unless given.
   */
  readonly fold?: boolean;
  /** Whether every loop over a table checks the statement's deadline. */
  readonly watched?: boolean;
  /** Which formulas a record's JSON leaves to the engine. None unless given. */
  readonly defers?: Deferral | null;
  /** Gives an aggregate from summary tables, or null if it must go through its list. None are read unless given. */
  readonly summarized?: ((frame: Frame, rule: RuleOf<"aggregate">) => Term | null) | null;
}

/** Where a rule is being translated. A variable that is not in `rows` comes from the scope. */
export interface Frame extends Target, Required<FrameOptions> {
  readonly rows: ReadonlyMap<string, Term>;
  readonly evaluator: (rule: Rule) => Evaluator;
  readonly newAlias: () => string;
  /** Given for a page of a list, which chooses how it searches a tree. */
  readonly trees?: TreeSearch;
  /** Gains each node of a rule that the SQL goes through as a list that can be as long as a table. */
  readonly tableLists?: Set<Rule>;
  /** Whether a condition is asked of each row by itself, and never starts from the records that it reaches. */
  readonly testsEachRow?: boolean;
  /** The flags, as SQL, that the condition around the rule requires. Their formulas are read as stored, so indexes serve. */
  readonly frozen?: readonly string[];
}

/**
 * How rows are found that start from below a record. `seek` lists what lies below it and looks up the rows of each.
 * `scan` makes that list too, and tests the rows in their order. With `climb`, each row follows its own chain.
 */
export type TreePlan = "seek" | "scan" | "climb";

export interface TreeSearch {
  /** Null leaves it to the database. */
  readonly plan: TreePlan | null;
  /** Gains a SELECT for each search that has a choice of plans: how many records lie below, and how many there are. */
  readonly sizes: Sql[];
}

/** The rule reads JSON row by row, which only the evaluator can. */
export class Untranslatable extends Error {}

export function newFrame({ model, dialect }: Target, options: FrameOptions = {}): Frame {
  let aliases = 0;
  return {
    model,
    dialect,
    fold: options.fold ?? true,
    watched: options.watched ?? false,
    defers: options.defers ?? null,
    summarized: options.summarized ?? null,
    rows: new Map(),
    evaluator: (rule) => compileRule(rule),
    newAlias: () => `t${aliases++}`,
  };
}

/** `rows` stays in order, with the innermost last. */
export function binding(frame: Frame, name: string, term: Term): Frame {
  const rows = new Map(frame.rows);
  rows.delete(name);
  return { ...frame, rows: rows.set(name, term) };
}

export function rowTerm(entity: string, alias: string): Term {
  return { sql: columnSql(alias, "id"), type: recordType(entity), alias };
}

export function isKnownFrozen({ frozen }: Frame, { alias }: Term, formula: string): boolean {
  return alias !== undefined && (frozen?.includes(columnSql(alias, flagName(formula))) ?? false);
}
