import { memoized } from "../../common/values/cache.ts";
import type { RecordValue } from "../../common/values/value.ts";
import type { Field, Refusal } from "../../language/model/model.ts";
import { about, allOf, equal, nothing, variable } from "../../language/rules/build.ts";
import { bind, type Scope } from "../../language/rules/scope.ts";
import { showValue } from "../../language/rules/show.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { recordType } from "../../language/rules/types.ts";
import { nodesOf } from "../../language/rules/walk.ts";
import type { Access } from "../policy/access.ts";
import { masked } from "../policy/mask.ts";
import { titleRule, visibleTitle } from "../policy/titles.ts";
import type { Failure } from "./problem.ts";
import type { LiveRecord } from "./unit-of-work/records.ts";
import type { UnitOfWork } from "./unit-of-work/unit-of-work.ts";
import { censored } from "./write/taint/censor.ts";
import { taintOf } from "./write/taint/of-write.ts";
import type { Taint } from "./write/taint/taint.ts";
import { Transaction } from "./write/transaction.ts";

/**
 * A refused write is undone, so what the actor may see of a stored record is what they saw before.
 * A value that the write may have fetched from another record must show afterwards too.
 */
function asBefore(entity: string, condition: Rule, { formula, managed, forgotten }: Field): Rule {
  const old = variable("old", recordType(entity));
  const fetched = managed || forgotten || formula?.stored === false;
  return {
    kind: "if",
    condition: equal(old, old),
    yes: fetched ? allOf([about(old, condition), condition]) : about(old, condition),
    no: condition,
    type: condition.type,
  };
}

const visibleValue = memoized((access: Access) =>
  memoized((entity: { readonly name: string }) =>
    memoized((rule: Rule) =>
      masked(access, rule, {
        readable: false,
        whenThis: (condition, field) => asBefore(entity.name, condition, field),
      }),
    ),
  ),
);

export function titleOf(unitOfWork: UnitOfWork, record: RecordValue): string | null {
  const scope = bind(unitOfWork.scope, "this", record);
  return unitOfWork.evaluate(visibleTitle(unitOfWork.access, record.entity), scope) as string | null;
}

/**
 * Less what the refused input has made readable. It is nothing at all if it is made from what that input has fetched into
 * its own record: the actor may read such a field, and would take a sum or an `if` without it for the true value.
 */
function withoutProbes(unitOfWork: UnitOfWork, taint: Taint, record: LiveRecord, rule: Rule): Rule {
  if (taint.isCleanRule(record, rule)) return rule;
  if (nodesOf(rule).some((node) => node.kind === "field" && taint.isOwnProbe(node)))
    return nothing(rule.type);
  return censored(unitOfWork, rule, (_, field) => taint.isWithheld(field, "own"));
}

/**
 * The specification's own error, with nothing in its message that the actor may not read. It ends the write,
 * unless `isStored` says that the write is over and this only explains an action that is not on offer.
 */
export function refusalOf(
  unitOfWork: UnitOfWork,
  refusal: Refusal,
  record: LiveRecord,
  field: string | null,
  isStored = false,
): Failure {
  const scope: Scope = unitOfWork.about(record);
  const isUndone = !isStored && !unitOfWork.actor.operator && unitOfWork instanceof Transaction;
  const taint = isUndone && unitOfWork.touched.size > 0 ? taintOf(unitOfWork) : null;
  const pieces = refusal.message.map((piece) => {
    if (piece.kind === "text") return piece.text;
    const rule = taint ? withoutProbes(unitOfWork, taint, record, piece.rule) : piece.rule;
    const value = unitOfWork.evaluate(visibleValue(unitOfWork.access)(record.definition)(rule), scope);
    return showValue(value, rule.type, unitOfWork.model, (named) => {
      const title = titleRule(unitOfWork.model, unitOfWork.live(named).definition);
      const isWithheld = taint && withoutProbes(unitOfWork, taint, unitOfWork.live(named), title) !== title;
      return isWithheld ? null : titleOf(unitOfWork, named);
    });
  });
  const detail = pieces.join("");
  return { code: refusal.code, status: refusal.status, detail, message: detail, field, worded: true };
}
