import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue } from "../../../common/values/value.ts";
import { withoutCurrency } from "../../../language/rules/amounts.ts";
import { showValue } from "../../../language/rules/show.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Access } from "../../policy/access.ts";
import { masked } from "../../policy/mask.ts";
import { fullTitleOf } from "../background/api-values.ts";
import { titleOf } from "../messages.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import type { Reader } from "./content.ts";

function readerOf(
  unitOfWork: UnitOfWork,
  seen: (rule: Rule) => Rule,
  title: (unitOfWork: UnitOfWork, record: RecordValue) => string | null,
): Omit<Reader, "hasLimits"> {
  const { locale, timeZone, currency } = unitOfWork.model;
  const settings = { locale, timeZone, currency, namesZone: true };
  const evaluate: Reader["evaluate"] = (rule, scope) => unitOfWork.evaluate(seen(rule), scope);
  return {
    evaluate,
    show(piece, scope) {
      if (piece.kind === "text") return piece.text;
      return showValue(evaluate(piece.rule, scope), piece.rule.type, settings, (named) =>
        title(unitOfWork, named),
      );
    },
    hides: (piece) => piece.kind !== "text" && withoutCurrency(seen(piece.rule)).kind === "literal",
  };
}

/** For what the specification itself sends or keeps, from which nothing is hidden. */
export function fullReader(unitOfWork: UnitOfWork): Reader {
  return { ...readerOf(unitOfWork, (rule) => rule, fullTitleOf), hasLimits: false };
}

/** `this` may be a row of a table, and so is not known to be readable. */
const maskedFor = memoized((access: Access) =>
  memoized((rule: Rule) => masked(access, rule, { readable: false })),
);

/** Sees what the actor may read, and null for the rest. */
export function actorReader(unitOfWork: UnitOfWork): Reader {
  return { ...readerOf(unitOfWork, maskedFor(unitOfWork.access), titleOf), hasLimits: true };
}
