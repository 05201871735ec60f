import { compile } from "html-to-text";

const ONE_LINE = { leadingLineBreaks: 1, trailingLineBreaks: 1 };

const convert = compile({
  wordwrap: false,
  selectors: [
    ...["img", "title"].map((selector) => ({ selector, format: "skip" })),
    ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, options: { uppercase: false } })),
    { selector: "a", options: { hideLinkHrefIfSameAsText: true, linkBrackets: ["<", ">"] } },
    { selector: 'a[href^="mailto:"]', format: "inline" },
    // Mail uses tables for layout, so a row is a line and nothing is aligned.
    { selector: "tr", format: "block", options: ONE_LINE },
    ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " " } })),
    // Outlook makes a paragraph of each line.
    { selector: "p.MsoNormal", format: "paragraph", options: ONE_LINE },
    { selector: "div.yahoo_quoted", format: "blockquote" },
  ],
});

/** What a blockquote holds comes with `>` before each line, as in a plain mail. */
export function textOfHtml(html: string): string {
  return convert(html)
    .replaceAll("\u00a0", " ")
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n");
}
