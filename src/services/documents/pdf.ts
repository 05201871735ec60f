import { basename, delimiter } from "node:path";
import type { DocumentPages } from "../../common/protocol/studio.ts";
import { type PdfMaker, Problem } from "../../runtime/engine/index.ts";
import type { Cause } from "./failure.ts";
import type { Results } from "./thread.ts";

// What the rest of the server knows of PDFs. The library and the fonts are loaded by a thread, at the first document.

function problemOf(cause: Cause): Problem {
  switch (cause.kind) {
    case "no font": {
      const code = cause.codePoint.toString(16).toUpperCase().padStart(4, "0");
      const character = `${String.fromCodePoint(cause.codePoint)} (U+${code})`;
      return Problem.of("INVALID", (t) => t.document.noFont(character));
    }
    case "bad font":
      return Problem.of("BUSY", (t) => t.document.badFont(basename(cause.path)));
    case "bad image":
      return Problem.of("BUSY", (t) => t.document.badImage(cause.path));
    case "too many pages":
      return Problem.of("TOO_LARGE", (t) => t.document.tooManyPages(cause.limit));
  }
}

async function render<Wanted extends keyof Results>(
  wanted: Wanted,
  ...[content, { images, env }]: Parameters<PdfMaker>
): Promise<Results[Wanted]> {
  const fonts = (env("NINEFOLD_FONTS") ?? "").split(delimiter).filter((path) => path !== "");
  const { inThread } = await import("./pool.ts");
  const reply = await inThread({ wanted, content, images, fonts });
  if ("cause" in reply) throw problemOf(reply.cause);
  return reply.result as Results[Wanted];
}

export const makePdf: PdfMaker = (content, resources) => render("pdf", content, resources);

export function makePages(...given: Parameters<PdfMaker>): Promise<DocumentPages> {
  return render("pages", ...given);
}
