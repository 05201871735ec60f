import { createReadStream } from "node:fs";
import { type Compiled, compileSpec } from "../language/compiler/compile.ts";
import { MAX_SPEC_BYTES } from "../language/compiler/decode.ts";
import { withImages } from "./images.ts";

const REASONS = new Map([
  ["ENOENT", "there is no such file"],
  ["ENOTDIR", "there is no such file"],
  ["EISDIR", "it is a folder, not a Markdown file"],
  ["EACCES", "you may not read it"],
]);

/** A file that cannot be read is a diagnostic like any other. */
export async function compileFile(path: string | URL): Promise<Compiled> {
  const chunks: Buffer[] = [];
  try {
    // One byte past the limit is enough for the compiler to refuse it.
    for await (const chunk of createReadStream(path, { end: MAX_SPEC_BYTES })) chunks.push(chunk);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    const diagnostic = {
      severity: "error",
      code: "unreadable",
      message: `The specification cannot be read: ${REASONS.get(code) ?? message}.`,
      suggestion: "Give the path of a Markdown file.",
      line: 1,
      column: 1,
      length: 1,
    } as const;
    return { model: null, diagnostics: [diagnostic], gaps: [], source: "" };
  }
  return withImages(compileSpec(Buffer.concat(chunks)), path);
}
