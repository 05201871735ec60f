import { decode, MAX_SPEC_BYTES, straighten } from "./decode.ts";
import type { Diagnostic } from "./diagnostics.ts";
import { snippet } from "./markdown/snippet.ts";
import type { Model } from "./model.ts";
import { readOutline } from "./outline/outline.ts";
import { buildModel } from "./passes.ts";
import { Report } from "./report.ts";

export type { Diagnostic } from "./diagnostics.ts";

export interface Compiled {
  /** Null if there is any error. */
  readonly model: Model | null;
  /** In the file's order. */
  readonly diagnostics: readonly Diagnostic[];
  /** Section numbers, ascending. */
  readonly gaps: readonly number[];
  /** The decoded text that the diagnostics' lines and columns refer to. */
  readonly source: string;
}

const START = snippet("", 0);

/** Never throws: whatever is wrong with the input is a diagnostic. */
export function compileSpec(input: string | Uint8Array): Compiled {
  const tooLarge = Buffer.byteLength(input) > MAX_SPEC_BYTES;
  const source = tooLarge ? "" : decode(input);
  const report = new Report(source);
  const unreadable = source.search(/[\0\ufffd]/);
  let model: Model | null = null;
  if (tooLarge) {
    report.add(
      "too-large",
      START,
      "A specification can be 5 MB at most.",
      "Load large tables of rows by import.",
    );
  } else if (unreadable >= 0) {
    const suggestion = "Retype this character, or save the file as plain text in UTF-8.";
    report.add("not-text", snippet("", unreadable), "The file holds something that is not text.", suggestion);
  }
  if (!tooLarge && !source.includes("\0")) {
    try {
      model = buildModel(readOutline(straighten(source), report), source, report);
    } catch (error) {
      const suggestion = "This is a fault in Ninefold. Please report it, with the specification.";
      report.add("internal", START, `The compiler failed: ${String(error)}`, suggestion);
    }
  }
  return {
    model: report.failed ? null : model,
    diagnostics: report.diagnostics,
    gaps: model?.gaps ?? [],
    source,
  };
}
