import { checkTemplate } from "../../../src/rules/check.ts";
import { compileRule } from "../../../src/rules/evaluate.ts";
import { showValue } from "../../../src/rules/show.ts";
import { CONTEXT } from "./schema.ts";
import { plain, SAMPLE, scopeOf, worldOf } from "./world.ts";

const SETTINGS = { locale: "en-GB", timeZone: "Europe/London", currency: "GBP" };

/** The template, filled in for the first sample job. */
export function filled(text: string) {
  const scope = scopeOf(worldOf(SAMPLE), "u1", "j1", { a: "text", b: [1] });
  const pieces = checkTemplate(text, CONTEXT, { links: true }).result?.map((piece) => {
    if (piece.kind === "text") return piece.text;
    const value = compileRule(piece.rule)(scope);
    return piece.kind === "link"
      ? `<${plain(value)}>`
      : showValue(value, piece.rule.type, SETTINGS, ({ id }) => `title of ${id}`);
  });
  return pieces?.join("");
}
