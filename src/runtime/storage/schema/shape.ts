import { createHash } from "node:crypto";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Dialect } from "../dialect.ts";
import { formOf } from "../search/columns.ts";
import { indexesOf } from "./indexes.ts";
import { tableOf } from "./tables.ts";

/**
 * What the stored data depends on, kept in the database as JSON. Unlike the specification's text,
 * which is kept beside it, it can be read without the compiler of the release that wrote it.
 */
export interface Shape {
  readonly entities: readonly EntityShape[];
  readonly indexes: readonly string[];
}

export interface EntityShape {
  readonly name: string;
  readonly fields: readonly FieldShape[];
  readonly unique: readonly (readonly string[])[];
  /** For each of `unique`, the fields whose case it ignores. Format version 1 does not say. */
  readonly caseless?: readonly (readonly string[])[];
  readonly searched: readonly string[];
  /** How the index reads each of those. Format version 1 did not say. */
  readonly searchForms?: readonly string[];
}

/** A column, or a `many`. */
export interface StoredField {
  readonly name: string;
  readonly type: FieldType;
}

export interface FieldShape extends StoredField {
  readonly required: boolean;
  /** For a formula: a digest of what it works out. */
  readonly formula: string | null;
  /** For a formula with a `Frozen when`: that rule's digest, and whether the column also holds unfrozen values. */
  readonly frozen?: { readonly when: string; readonly stored: boolean };
}

export function shapeOf(model: Model, dialect: Dialect): Shape {
  return {
    entities: [...model.entities.values()].map((entity) => entityShape(model, entity)),
    indexes: [...indexesOf(model, dialect).keys()],
  };
}

function entityShape(model: Model, entity: Entity): EntityShape {
  const { columns, links, searched } = tableOf(entity);
  return {
    name: entity.name,
    fields: [...columns, ...links].map((field) => fieldShape(model, field)),
    unique: entity.unique.map(({ fields }) => fields),
    caseless: entity.unique.map(({ caseless }) => caseless),
    searched: searched.map((field) => field.name),
    searchForms: searched.map((field) => formOf(entity, field)),
  };
}

function fieldShape(model: Model, { name, type, system, required, formula }: Field): FieldShape {
  return {
    name,
    type,
    required: system || required === true,
    formula: formula && digestOf(formula.rule, model.timeZone),
    ...(formula?.frozenWhen && {
      frozen: { when: digestOf(formula.frozenWhen, model.timeZone), stored: formula.stored },
    }),
  };
}

const ZONED_OPERATIONS =
  /"(dateOfInstant|instantOfDate|parseInstant|instantPlusMonths|addWorkingTime|workingTime)"/;

/** Changes when what the rule works out does. */
export function digestOf(rule: Rule, timeZone: string): string {
  const text = JSON.stringify(rule, (key, value: unknown) => {
    if (key === "type" || key === "constant") return undefined;
    if (value instanceof Decimal) return value.toString();
    const isNode = typeof value === "object" && value !== null && "kind" in value;
    return isNode ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  });
  return createHash("sha256")
    .update(ZONED_OPERATIONS.test(text) ? text + timeZone : text)
    .digest("hex");
}

/** As `digestOf`, with every formula that the rule reads. */
export function deepDigestOf(model: Model, rule: Rule, timeZone: string = model.timeZone): string {
  const formulas = [...readsOf(model, rule).fields.keys()].flatMap(({ formula, type }) =>
    formula ? [JSON.stringify(type), formula.rule, formula.frozenWhen ?? []].flat() : [],
  );
  return [rule, ...formulas]
    .map((each) => (typeof each === "string" ? each : digestOf(each, timeZone)))
    .join();
}
