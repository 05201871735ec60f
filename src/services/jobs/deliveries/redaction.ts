import type { Json } from "../../../common/protocol/json.ts";

const WORD = /[\p{L}\p{M}\p{N}]+/gu;

/** In a sentence that was sent, these say little, and the server's own words need them. */
const FILLER = new Set("a an and are as at be by for in is it no not of on or the to was".split(" "));

function valuesIn(json: Json): string[] {
  if (json === null) return [];
  return typeof json === "object" ? Object.values(json).flatMap(valuesIn) : [String(json)];
}

/**
 * A server's text without the words that were sent to it. A refusal often quotes those, and they may be secrets or
 * data that Admin may not read. It goes word by word, since a quotation may be cut short or punctuated differently.
 */
export function withoutQuotations(text: string, sent: Json): string {
  const hidden = new Set(
    valuesIn(sent).flatMap((value) => {
      const words = value.toLowerCase().match(WORD) ?? [];
      return words.length === 1 ? words : words.filter((word) => !FILLER.has(word));
    }),
  );
  return text.replace(WORD, (word) => (hidden.has(word.toLowerCase()) ? "…" : word));
}

/** The shortest run of a token that is worth hiding. A server may quote it cut short, or broken over lines. */
const TOKEN_RUN = /[\w-]{6,}/g;

/** The text without any piece of the secrets that these links have in their fragments. */
export function withoutTokens(text: string, sent: readonly string[]): string {
  const tokens = sent.flatMap((each) => each.match(/(?<=#)[\w-]{40,}/g) ?? []).join(" ");
  return text.replace(TOKEN_RUN, (run) => (tokens.includes(run.slice(0, 6)) ? "…" : run));
}
