import { UNUSUAL_PLACES, USUAL_PLACES } from "../../common/values/currencies.ts";
import { Decimal } from "../../common/values/decimal.ts";
import {
  allOf,
  apply,
  fieldRule,
  isFilled,
  literal,
  member,
  same,
  TRUE,
  thisRecord,
} from "../rules/build.ts";
import type { Rule } from "../rules/tree.ts";
import { INTEGER, listType, scaleOf, TEXT } from "../rules/types.ts";
import { entityOf, fieldAt, fieldsAlong } from "./lookup.ts";
import type { Entity, Field, Model, Path } from "./model.ts";

// Rules about a `money in` field, made from the nodes that authors' rules have.

type Entities = Pick<Model, "entities">;

/** The value at the end of a path from the record that `record` gives. */
export function pathRule(model: Entities, record: Rule, path: Path): Rule {
  if (record.type.kind !== "record") throw new Error("A path starts at a record");
  return fieldsAlong(model, entityOf(model, record.type.entity), path).reduce(fieldRule, record);
}

/** From the entity to the currency of the amount that `path` names. Null if that is no `money in`. */
export function currencyPathOf(model: Entities, entity: Entity, path: Path): Path | null {
  const { type } = fieldAt(model, entity, path);
  return type.kind === "money in" ? [...path.slice(0, -1), ...type.path] : null;
}

function placesRule(currency: Rule): Rule {
  const count = (places: number): Rule => literal(Decimal.of(places), INTEGER);
  return UNUSUAL_PLACES.reduceRight(
    (no, [places, codes]): Rule => ({
      kind: "if",
      condition: member(currency, literal(codes, listType(TEXT))),
      yes: count(places),
      no,
      type: INTEGER,
    }),
    count(USUAL_PLACES),
  );
}

/** Half away from zero, to the places of the currency. */
export function roundedIn(amount: Rule, currency: Rule, { ruleType }: Field): Rule {
  const scale = Math.min(scaleOf(amount.type), scaleOf(ruleType));
  return apply("round", [amount, placesRule(currency)], { kind: "number", scale });
}

/** That the amount of `this` is empty, or has no more places than its currency. */
export function fitsCurrency(model: Entities, entity: Entity, field: Field, path: Path): Rule {
  const self = thisRecord(entity.name);
  const amount = fieldRule(self, field);
  return same(amount, roundedIn(amount, pathRule(model, self, path), field));
}

/** Whether the field can keep a number when its currency changes. A formula follows instead, unless it is frozen. */
export function keepsAmounts({ formula }: Field): boolean {
  return !formula || formula.frozenWhen !== null;
}

/** That `this` has such a number in the field. */
export function holdsAmount(entity: Entity, field: Field): Rule {
  return allOf([isFilled(fieldRule(thisRecord(entity.name), field)), field.formula?.frozenWhen ?? TRUE]);
}
