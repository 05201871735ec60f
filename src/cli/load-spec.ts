import { compileFile } from "../library/compile-file.ts";
import type { Model } from "../spec/model.ts";
import { counted, showDiagnostics, showGaps } from "../spec/show.ts";
import { withoutPasswords } from "./failures.ts";

/** Null if there is any error. Standard error gets the errors in full; otherwise `warn` gets a summary. */
export async function loadModel(
  path: string,
  warn: (text: string) => void = console.error,
): Promise<Model | null> {
  const compiled = await compileFile(path);
  const warnings = compiled.diagnostics.length;
  if (!compiled.model) process.stderr.write(withoutPasswords(showDiagnostics(path, compiled)));
  else if (warnings > 0) warn(`${path} has ${counted(warnings, "warning")}: see ninefold check.`);
  if (compiled.gaps.length > 0) (compiled.model ? warn : console.error)(showGaps(compiled.gaps));
  return compiled.model;
}
