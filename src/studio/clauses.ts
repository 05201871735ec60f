import { titleOf } from "../engine/messages.ts";
import type { LiveRecord } from "../engine/workspace/records.ts";
import type { Workspace } from "../engine/workspace/workspace.ts";
import type { Clause } from "../protocol/studio.ts";
import { checkRule } from "../rules/check.ts";
import { showValue } from "../rules/show.ts";
import { tokenize } from "../rules/syntax/lexer.ts";
import { parseRule } from "../rules/syntax/parser.ts";
import { Source } from "../rules/syntax/source.ts";
import type { Rule } from "../rules/tree.ts";
import { BOOLEAN } from "../rules/types.ts";
import { childrenOf } from "../rules/walk.ts";

/** Who is asked about, and someone who sees everything, for the titles of the records in a fact. */
export interface Scene {
  readonly asker: Workspace;
  readonly author: Workspace;
  readonly record: LiveRecord;
}

/** The conditions that `and` joins, as they are written. */
function conjunctsIn(text: string): string[] {
  const source = new Source(text);
  const tokens = tokenize(source);
  const syntax = tokens && parseRule(source, tokens, text.length);
  return syntax?.kind === "and" ? syntax.items.map(({ start, end }) => text.slice(start, end)) : [text];
}

/** `created_by.manager` for a path from the record or the user; otherwise null. */
function pathOf(rule: Rule): string | null {
  if (rule.kind === "variable") return { this: "", me: "me" }[rule.name] ?? null;
  const above = rule.kind === "field" ? pathOf(rule.of) : null;
  return above === null || rule.kind !== "field" ? null : [above, rule.field].filter(Boolean).join(".");
}

function factsOf(scene: Scene, rule: Rule): string[] {
  const { asker, author, record } = scene;
  const name = rule.kind === "literal" ? rule.constant : pathOf(rule);
  if (!name) return childrenOf(rule).flatMap((child) => factsOf(scene, child));
  const value = asker.evaluate(rule, asker.about(record));
  const shown = showValue(value, rule.type, asker.model, ({ entity, id }) =>
    titleOf(author, author.record(entity, id)),
  );
  return [`${name} is ${shown || (rule.type.kind === "record" ? "nobody" : "empty")}`];
}

/** Each condition of a Where or a When, with its verdict. Call it inside `resolve`. */
export function clausesOf(scene: Scene, text: string | null): Clause[] {
  const { asker, record } = scene;
  return (text === null ? [] : conjunctsIn(text)).flatMap((part) => {
    const { result } = checkRule(part, {
      vocabulary: asker.model.vocabulary,
      entity: record.entity,
      place: "a grant",
      allows: ["me", "clock", "can read", "matches", "records"],
      expected: BOOLEAN,
    });
    if (!result) return [];
    const holds = asker.holds(asker.access.expanded(result), record);
    return { text: part, holds, facts: [...new Set(factsOf(scene, result))] };
  });
}
