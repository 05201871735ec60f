import fc from "fast-check";

const NOISE = [
  "|",
  "\n",
  "\n\n",
  "`",
  "*",
  '"',
  "\\",
  "{",
  "}",
  "(was ",
  ")",
  "<!--",
  "-->",
  "```",
  "### ",
  "> ",
  "- ",
  ".",
  ",",
  "?",
  "__proto__",
  "😀",
];

/** The specification with some of its cells, lines and marks dropped, moved or replaced by noise. */
export function damaged(specification: string): fc.Arbitrary<string> {
  const whole = specification.replace(/ +/g, " ").split(/(?=[|\n])|(?<=[|\n:,])/);
  const replacement = fc.oneof(fc.constant(""), fc.constantFrom(...NOISE), fc.constantFrom(...whole));
  const edit = fc.tuple(fc.noBias(fc.nat(whole.length - 1)), fc.nat(2), replacement);
  return fc.array(edit, { minLength: 1, maxLength: 12 }).map((edits) => {
    const tokens = [...whole];
    for (const [at, count, text] of edits) tokens.splice(at, count, text);
    return tokens.join("");
  });
}
