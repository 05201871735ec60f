import { compileFile } from "../library/compile-file.ts";
import type { Compiled } from "../spec/compile.ts";
import { counted, showDiagnostics, showGaps } from "../spec/show.ts";

export interface CheckOptions {
  readonly json?: boolean;
  readonly strict?: boolean;
}

interface Verdict {
  readonly name: string;
  readonly result: "proved" | "broken" | "undecided";
  readonly reason: string;
  readonly steps: readonly string[];
}

/** `ninefold check`: prints its report to standard output, and gives the exit code. */
export async function check(path: string, options: CheckOptions = {}): Promise<number> {
  const compiled = await compileFile(path);
  const verdicts = (compiled.model?.promises ?? []).map(({ name }): Verdict => {
    return { name, result: "undecided", reason: "This version has no verifier yet.", steps: [] };
  });
  process.stdout.write(options.json ? asJson(compiled, verdicts) : asText(path, compiled, verdicts));
  if (!compiled.model || verdicts.some(({ result }) => result === "broken")) return 1;
  const isClean =
    compiled.gaps.length + compiled.diagnostics.length === 0 &&
    verdicts.every(({ result }) => result === "proved");
  return options.strict && !isClean ? 1 : 0;
}

function asJson({ gaps, diagnostics }: Compiled, promises: readonly Verdict[]): string {
  const whole = diagnostics.map((one) => ({ ...one, message: `${one.message} ${one.suggestion}` }));
  return `${JSON.stringify({ gaps, diagnostics: whole, promises }, null, 2)}\n`;
}

function asText(path: string, compiled: Compiled, verdicts: readonly Verdict[]): string {
  const { diagnostics, gaps } = compiled;
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const counts = [
    counted(errors, "error"),
    counted(diagnostics.length - errors, "warning"),
    counted(gaps.length, "gap"),
  ];
  const lines = [
    ...verdicts.map(({ name, result, reason }) => `Promise ${JSON.stringify(name)}: ${result}. ${reason}`),
    ...(gaps.length > 0 ? [showGaps(gaps)] : []),
    `${path}: ${counts.join(", ")}.`,
  ];
  return `${showDiagnostics(path, compiled)}${lines.join("\n")}\n`;
}
