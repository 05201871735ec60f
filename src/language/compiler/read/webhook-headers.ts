import type { Snippet } from "../../../common/syntax/markdown/snippet.ts";
import type { Receiver } from "../../model/model.ts";
import { isSecretHeader } from "../../model/webhooks.ts";
import { isVariable } from "../../rules/build.ts";
import { listNameOf } from "../../rules/names.ts";
import type { Type } from "../../rules/types.ts";
import { effectsIn, nodesOf, rulesOfEffect } from "../../rules/walk.ts";
import type { Draft } from "../draft.ts";
import { quote } from "../report.ts";

/** `request`, and `headers` unless the author has given that name to something else. */
export function webhookVariables({ vocabulary }: Draft): Map<string, Type> {
  const isTaken =
    vocabulary.constants.has("headers") ||
    [...vocabulary.entities.values()].some(({ label }) => listNameOf(label) === "headers");
  return new Map((isTaken ? ["request"] : ["request", "headers"]).map((name) => [name, { kind: "json" }]));
}

export function warnOfSecretHeaders(draft: Draft, { when, oncePer, effects }: Receiver, at: Snippet): void {
  const rules = [when ?? [], oncePer ?? [], effectsIn(effects).flatMap(rulesOfEffect)].flat();
  const names = rules
    .flatMap(nodesOf)
    .flatMap((node) => (node.kind === "json-get" && isVariable(node.of, "headers") ? String(node.key) : []));
  for (const name of new Set(names.filter(isSecretHeader))) {
    const message = `Rules never see the header ${quote(name)}, which may hold a secret, so it is always null.`;
    draft.report.add("secret-header", at, message, "Remove it, and leave the check to Verify with.");
  }
}
