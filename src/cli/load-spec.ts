import { compileFile } from "../library/compile-file.ts";
import type { Model } from "../spec/model.ts";
import { counted, showDiagnostics, showGaps } from "../spec/show.ts";

/** Null if there is any error. Standard error gets the errors in full, and otherwise a summary. */
export async function loadModel(path: string): Promise<Model | null> {
  const compiled = await compileFile(path);
  const warnings = compiled.diagnostics.length;
  if (!compiled.model) process.stderr.write(showDiagnostics(path, compiled));
  else if (warnings > 0)
    process.stderr.write(`${path} has ${counted(warnings, "warning")}: see ninefold check.\n`);
  if (compiled.gaps.length > 0) process.stderr.write(`${showGaps(compiled.gaps)}\n`);
  return compiled.model;
}
