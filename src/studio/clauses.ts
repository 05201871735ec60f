import type { Clause } from "../common/protocol/studio.ts";
import { checkRule } from "../language/rules/check.ts";
import { showValue } from "../language/rules/show.ts";
import { tokenize } from "../language/rules/syntax/lexer.ts";
import { parseRule } from "../language/rules/syntax/parser.ts";
import { Source } from "../language/rules/syntax/source.ts";
import type { Rule } from "../language/rules/tree.ts";
import { BOOLEAN } from "../language/rules/types.ts";
import { childrenOf } from "../language/rules/walk.ts";
import type { LiveRecord, UnitOfWork } from "../runtime/engine/index.ts";
import { titleOf } from "../runtime/engine/index.ts";

/** `asker` is the user whose rights are explained. `author` may read everything, and supplies records' titles. */
export interface ClauseContext {
  readonly asker: UnitOfWork;
  readonly author: UnitOfWork;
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

function factsOf(context: ClauseContext, rule: Rule): string[] {
  const { asker, author, record } = context;
  const name = rule.kind === "literal" ? rule.constant : pathOf(rule);
  if (!name) return childrenOf(rule).flatMap((child) => factsOf(context, child));
  const value = asker.evaluate(rule, asker.about(record));
  const shown = showValue(value, rule.type, asker.model, ({ entity, id }) =>
    titleOf(author, author.record(entity, id)),
  );
  return [`${name} is ${shown || (rule.type.kind === "record" ? "nobody" : "empty")}`];
}

/** Each condition of a Where or a When, with its verdict. Call it inside `resolve`. */
export function clausesOf(context: ClauseContext, text: string | null): Clause[] {
  const { asker, record } = context;
  return (text === null ? [] : conjunctsIn(text)).flatMap((part) => {
    const { result } = checkRule(part, {
      vocabulary: asker.model.vocabulary,
      entity: record.entity,
      place: "a grant",
      allows: ["me", "clock", "can read", "matches", "ranges", "records"],
      expected: BOOLEAN,
    });
    if (!result) return [];
    const holds = asker.holds(asker.access.expanded(result), record);
    return { text: part, holds, facts: [...new Set(factsOf(context, result))] };
  });
}
