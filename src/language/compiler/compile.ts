import { straighten } from "../../common/syntax/markdown/lines.ts";
import { snippet } from "../../common/syntax/markdown/snippet.ts";
import type { Model } from "../model/model.ts";
import { decode, MAX_SPEC_BYTES } from "./decode.ts";
import type { Diagnostic } from "./diagnostics.ts";
import { readOutline } from "./outline/outline.ts";
import { buildModel } from "./passes.ts";
import { MAX_ERRORS, Report, TooManyErrors } from "./report.ts";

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
  const { partial: _, ...compiled } = compileAsFarAsPossible(input);
  return compiled;
}

/** `partial` is the model without whatever has an error. It tells what the text says, and must never be run. */
export function compileAsFarAsPossible(
  input: string | Uint8Array,
): Compiled & { readonly partial: Model | null } {
  const tooLarge = Buffer.byteLength(input) > MAX_SPEC_BYTES;
  const source = tooLarge ? "" : decode(input);
  const report = new Report(source);
  let model: Model | null = null;
  let gaps: readonly number[] = [];
  if (tooLarge) {
    report.add(
      "too-large",
      START,
      "A specification can be 5 MB at most.",
      "Load large tables of rows by import.",
    );
  } else if (isText(source, report)) {
    try {
      const outline = readOutline(straighten(source), report);
      gaps = outline.gaps;
      model = buildModel(outline, source, report);
    } catch (error) {
      reportStop(error, report);
    }
  }
  return {
    model: report.failed ? null : model,
    partial: model,
    diagnostics: report.diagnostics,
    gaps,
    source,
  };
}

/** A terminal code or a lost character is an error, but only a NUL makes the rest not worth reading. */
function isText(source: string, report: Report): boolean {
  const unreadable = ["\0", "\x1b", "\ufffd"].map((sign) => source.indexOf(sign)).find((index) => index >= 0);
  if (unreadable === undefined) return true;
  const suggestion =
    'Retype this character, or save the file as plain text in UTF-8. "ninefold fmt --encoding windows-1252" converts a file from that encoding, or another.';
  report.add("not-text", snippet("", unreadable), "The file holds something that is not text.", suggestion);
  return !source.includes("\0");
}

function reportStop(error: unknown, report: Report): void {
  if (error instanceof TooManyErrors) {
    report.add(
      "too-large",
      START,
      `Checking stopped after ${MAX_ERRORS} errors.`,
      "Mend these, and check again.",
    );
  } else {
    const suggestion = "This is a fault in Ninefold. Please report it, with the specification.";
    report.add("internal", START, `The compiler failed: ${String(error)}`, suggestion);
  }
}
