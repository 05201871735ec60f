import { definitionOf, isWayBack } from "../../../common/field-types/index.ts";
import { liveNodesOf, walksSiblings } from "../../../language/model/folds.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Term } from "../dialect.ts";
import { type Sql, textLiteral } from "../sql/fragment.ts";

// A database works a subquery out anew for each row, even if all of them share its list. So a statement can leave a gap in
// a record's JSON in place of such a formula, which `engine/read/deferred.ts` fills.

/** JSON has this character only in escaped form. */
export const GAP = "\u0001";

export type Deferral = (model: Pick<Model, "entities">, entity: Entity, field: Field) => boolean;

/** The pieces of a gap: its entity, field, id and currency (as JSON), with a space after each but the last. */
export function gapSql(entity: Entity, field: Field, row: Term, currency: Sql = "'null'"): Sql[] {
  return [textLiteral(`${GAP}${entity.name} ${field.name} `), row.sql, "' '", currency, textLiteral(GAP)];
}

function nodesOfFormula(
  model: Pick<Model, "entities">,
  { type, formula }: Field,
  skips?: (node: Rule) => boolean,
): readonly Rule[] {
  const { holds, isList } = definitionOf(type);
  return formula?.stored === false && holds === "values" && !isList
    ? liveNodesOf(model, formula.rule, skips)
    : [];
}

function isWayBackNode(model: Pick<Model, "entities">, node: Rule): node is Rule & { kind: "field" } {
  return node.kind === "field" && isWayBack(fieldOf(entityOf(model, node.entity), node.field).type);
}

/** For one record with its parts: what the parts share, and what asks each item of a list about the others. */
export const sharedWithinRecord: Deferral = (model, entity, field) => {
  const holds = ({ parent }: Entity, name: string): boolean =>
    parent !== null && (parent.entity === name || holds(entityOf(model, parent.entity), name));
  return nodesOfFormula(model, field).some(
    (node) => walksSiblings(model, node) || (isWayBackNode(model, node) && holds(entity, node.entity)),
  );
};

/** For many records of one entity: what reads a list that is not the record's own, unless a summary stands in for it. */
export function sharedAmongRecords(isSummarized: (node: Rule) => boolean): Deferral {
  return (model, entity, field) =>
    nodesOfFormula(model, field, isSummarized).some(
      (node) =>
        node.kind === "all" ||
        walksSiblings(model, node) ||
        (isWayBackNode(model, node) && (node.entity !== entity.name || node.of.kind !== "variable")),
    );
}
