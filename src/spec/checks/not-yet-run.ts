import { type Draft, placeOf } from "../draft.ts";
import type { Snippet } from "../markdown/snippet.ts";
import type { Model } from "../model.ts";

/** Warns of each construct that compiles, but that this version does not run. */
export function warnOfWhatIsNotRun(draft: Draft, model: Model): void {
  function warn(places: readonly Snippet[], message: string, suggestion: string): void {
    for (const at of places) draft.report.add("not-yet-run", at, message, suggestion);
  }
  function placesOf(things: Iterable<object>): Snippet[] {
    return [...things].map((thing) => placeOf(draft, thing));
  }
  warn(
    draft.renames,
    "This version does not carry data over to a new label yet.",
    "Keep the old label if a database already holds data under it.",
  );
  warn(
    placesOf(model.promises),
    "This version does not prove promises yet, so this one is undecided.",
    "Until it does, check the grants and actions that it depends on yourself.",
  );
}
