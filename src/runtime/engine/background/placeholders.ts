import type { MailTable } from "../../../common/protocol/jobs.ts";
import { memoized } from "../../../common/values/cache.ts";
import { literal } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { TEXT } from "../../../language/rules/types.ts";
import { mapChildren } from "../../../language/rules/walk.ts";

// A queued call holds no secret and no host name, but placeholders that are filled as it is sent. A placeholder
// stands between NUL characters, which no user's text can hold, so nobody can forge one.

export type Placeholder = ({ readonly env: string } | { readonly path: string }) & {
  /** Whether its value is to be percent-encoded. */
  readonly encoded?: boolean;
};

export function placeholderText(placeholder: Placeholder | { readonly table: MailTable }): string {
  return `\0${JSON.stringify(placeholder)}\0`;
}

/** For `Numbers: plain`. A queued call is stored as JSON, whose numbers would come back as doubles. */
export function numberPlaceholder(digits: string): string {
  return `\0${digits}\0`;
}

/** The digits, if the whole text is such a placeholder. */
export function numberIn(text: string): string | null {
  return /^\0(-?[\d.]+)\0$/.exec(text)?.[1] ?? null;
}

/** Only a mail's body can hold tables, which are kept in the same way. */
export function piecesOfBody(body: string): (string | Placeholder | { readonly table: MailTable })[] {
  return piecesOf(body);
}

export function piecesOf(text: string): (string | Placeholder)[] {
  return text
    .split("\0")
    .map((piece, index) => (index % 2 === 0 ? piece : (JSON.parse(piece) as Placeholder)));
}

/**
 * The rule, giving a placeholder for each `env` value that would come out as it is. Any other use, such as
 * a comparison, needs the value at once.
 */
export const withPlaceholders: (rule: Rule) => Rule = memoized((rule: Rule): Rule => {
  if (rule.kind === "env") return literal(placeholderText({ env: rule.name }), TEXT);
  if (rule.kind === "if") return { ...rule, yes: withPlaceholders(rule.yes), no: withPlaceholders(rule.no) };
  const passesOn =
    rule.kind === "list" || rule.kind === "context" || (rule.kind === "apply" && rule.operation === "concat");
  return passesOn ? mapChildren(rule, withPlaceholders) : rule;
});
