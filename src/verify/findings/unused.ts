import { BUILT_IN_STATUS } from "../../common/protocol/problems.ts";
import { LIMIT_NAMES } from "../../language/compiler/read/limits.ts";
import type { FindingCollector } from "./collector.ts";
import { examineGrants } from "./grants.ts";

export function examineUnused(collector: FindingCollector): void {
  examineNames(collector);
  examineGrants(collector);
}

/**
 * A constant or a code can be used in any rule, message or cell, so it is unused only if its name
 * stands in no other table, key, procedure or block quote. The compiler reports unused calls.
 */
function examineNames(collector: FindingCollector): void {
  const { model } = collector.any.context;
  const lines = new Map<string, Set<number>>();
  model.source.split("\n").forEach((text, index) => {
    if (!/^\s*([-*+>]|\d+[.)]|.*\|)/.test(text)) return;
    for (const [word] of text.matchAll(/[\p{L}\p{N}_]+/gu))
      lines.set(word, (lines.get(word) ?? new Set<number>()).add(index + 1));
  });
  const isUnused = (name: string, line: number): boolean =>
    lines.get(name)?.size === 1 && lines.get(name)?.has(line) === true;
  for (const [name, constant] of model.constants) {
    if (isUnused(name, constant.line) && !LIMIT_NAMES.includes(name))
      collector.report(
        "unused",
        constant,
        `Nothing uses the constant ${name}.`,
        "Use it in a rule, or remove it.",
      );
  }
  for (const [name, rule] of model.vocabulary.namedRules ?? []) {
    if (isUnused(name, rule.line))
      collector.report("unused", rule, `Nothing uses the rule ${name}.`, "Use it in a rule, or remove it.");
  }
  for (const [code, entry] of model.errors) {
    if (!isUnused(code, entry.line) || Object.hasOwn(BUILT_IN_STATUS, code)) continue;
    collector.report(
      "unused",
      entry,
      `Nothing gives the error ${code}.`,
      "Name it under Error or Else, or remove it.",
    );
  }
}
