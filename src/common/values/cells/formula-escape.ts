// A spreadsheet runs a CSV cell that begins like a formula, unless an apostrophe stands in front.
// A text that already looks escaped gets one more, so that reading undoes exactly what writing did.

const FORMULA_LIKE = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;

export function escapeFormula(text: string): string {
  return FORMULA_LIKE.test(text) ? `'${text}` : text;
}

export function unescapeFormula(text: string): string {
  return text.startsWith("'") && FORMULA_LIKE.test(text) ? text.slice(1) : text;
}
