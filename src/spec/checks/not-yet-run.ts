import type { Draft } from "../draft.ts";

/** Warns of each construct that compiles, but that this version does not run. */
export function warnOfWhatIsNotRun(draft: Draft): void {
  for (const at of draft.renames) {
    draft.report.add(
      "not-yet-run",
      at,
      "This version does not carry data over to a new label yet.",
      "Keep the old label if a database already holds data under it.",
    );
  }
}
