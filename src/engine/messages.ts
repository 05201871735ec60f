import type { Access } from "../policy/access.ts";
import { masked } from "../policy/mask.ts";
import { visibleTitle } from "../policy/titles.ts";
import { about, allOf, equal, variable } from "../rules/build.ts";
import { bind, type Scope } from "../rules/scope.ts";
import { showValue } from "../rules/show.ts";
import type { Rule } from "../rules/tree.ts";
import { recordType } from "../rules/types.ts";
import type { Field, Refusal } from "../spec/model.ts";
import { memoized } from "../values/cache.ts";
import type { RecordValue } from "../values/value.ts";
import type { Failure } from "./problem.ts";
import type { LiveRecord } from "./workspace/records.ts";
import type { Workspace } from "./workspace/workspace.ts";

/**
 * A refused write is undone, so what the actor may see of a stored record is what they saw before.
 * A value that the write may have fetched from another record must show afterwards too.
 */
function asBefore(entity: string, condition: Rule, { formula, managed }: Field): Rule {
  const old = variable("old", recordType(entity));
  const fetched = managed || formula?.stored === false;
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

export function titleOf(workspace: Workspace, record: RecordValue): string | null {
  const scope = bind(workspace.scope, "this", record);
  return workspace.evaluate(visibleTitle(workspace.access, record.entity), scope) as string | null;
}

/** The specification's own error, with nothing in its message that the actor may not read. */
export function refusalOf(
  workspace: Workspace,
  refusal: Refusal,
  record: LiveRecord,
  field: string | null,
): Failure {
  const scope: Scope = workspace.about(record);
  const pieces = refusal.message.map((piece) => {
    if (piece.kind === "text") return piece.text;
    const value = workspace.evaluate(visibleValue(workspace.access)(record.definition)(piece.rule), scope);
    return showValue(value, piece.rule.type, workspace.model, (named) => titleOf(workspace, named));
  });
  const detail = pieces.join("");
  return { code: refusal.code, status: refusal.status, detail, phrase: detail, field, worded: true };
}
