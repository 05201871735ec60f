import { literal } from "../../rules/build.ts";
import type { Rule } from "../../rules/tree.ts";
import { TEXT } from "../../rules/types.ts";
import { mapChildren } from "../../rules/walk.ts";
import { memoized } from "../../values/cache.ts";

// A queued call holds no secret and no host name, but blanks that are filled as it is sent. A blank
// stands between NUL characters, which no user's text can hold, so nobody can forge one.

export type Blank = ({ readonly env: string } | { readonly path: string }) & {
  /** Whether its value is to be percent-encoded. */
  readonly encoded?: boolean;
};

export function blankText(blank: Blank): string {
  return `\0${JSON.stringify(blank)}\0`;
}

export function piecesOf(text: string): (string | Blank)[] {
  return text.split("\0").map((piece, index) => (index % 2 === 0 ? piece : (JSON.parse(piece) as Blank)));
}

/**
 * The rule, giving a blank for each `env` value that would come out as it is. Any other use, such as
 * a comparison, needs the value at once.
 */
export const withBlanks: (rule: Rule) => Rule = memoized((rule: Rule): Rule => {
  if (rule.kind === "env") return literal(blankText({ env: rule.name }), TEXT);
  if (rule.kind === "if") return { ...rule, yes: withBlanks(rule.yes), no: withBlanks(rule.no) };
  const passesOn =
    rule.kind === "list" || rule.kind === "context" || (rule.kind === "apply" && rule.operation === "concat");
  return passesOn ? mapChildren(rule, withBlanks) : rule;
});
