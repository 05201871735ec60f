import type { MailPiece, MailTable } from "../../../common/protocol/jobs.ts";

// A mail's body in its two forms. In both, users' text stays text.

/** A longer cell runs past its column, so that it does not widen every row. */
const MAX_PADDED = 40;

const CELL_STYLE = "padding: 4px 8px; vertical-align: top; border-bottom: 1px solid";

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function textOfTable({ head, align, rows }: MailTable): string {
  const cells = [head, ...rows].map((row) => row.map((cell) => cell.replace(/\s*[\r\n]\s*/g, " ")));
  const widths = head.map((_, column) =>
    cells.reduce((width, row) => Math.max(width, Math.min(MAX_PADDED, row[column]?.length ?? 0)), 0),
  );
  const lineOf = (row: readonly string[]): string =>
    row
      .map((cell, column) => cell[align[column] === "right" ? "padStart" : "padEnd"](widths[column] ?? 0))
      .join("  ")
      .trimEnd();
  const ruler = widths.map((width) => "-".repeat(width));
  return cells.toSpliced(1, 0, ruler).map(lineOf).join("\n");
}

/** Styles are inline, since mail programs drop style sheets. */
function htmlOfTable({ head, align, rows }: MailTable): string {
  function rowOf(cells: readonly string[], tag: "th" | "td"): string {
    const html = cells.map((cell, column) => {
      const side = align[column] === "right" ? "right; white-space: nowrap" : "left";
      const style = `${CELL_STYLE} ${tag === "th" ? "#444" : "#ddd"}; text-align: ${side}`;
      return `<${tag} style="${style}">${escaped(cell).replace(/\r?\n/g, "<br>")}</${tag}>`;
    });
    return `<tr>${html.join("")}</tr>`;
  }
  const body = rows.map((row) => rowOf(row, "td")).join("");
  return `<table style="border-collapse: collapse; font: inherit"><thead>${rowOf(head, "th")}</thead><tbody>${body}</tbody></table>`;
}

export function textOfPiece(piece: MailPiece): string {
  if (typeof piece === "string") return piece;
  return "table" in piece ? textOfTable(piece.table) : piece.link;
}

export function htmlOf(body: readonly MailPiece[]): string {
  const html = body.map((piece) => {
    if (typeof piece === "string") return escaped(piece);
    if ("table" in piece) return `\n\n${htmlOfTable(piece.table)}\n\n`;
    return `<a href="${escaped(piece.link)}">${escaped(piece.link)}</a>`;
  });
  const blocks = html
    .join("")
    .trim()
    .split(/(?:\r?\n){2,}/)
    .map((block) => (block.startsWith("<table") ? block : `<p>${block.replace(/\r?\n/g, "<br>")}</p>`));
  return `<div style="font: 15px/1.5 system-ui, sans-serif; max-width: 40em">\n${blocks.join("\n")}\n</div>`;
}
