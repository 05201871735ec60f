import type { Work } from "../../storage/database.ts";
import { linksIn } from "../../storage/summaries/changes.ts";
import { builtSummaries, dropSummaries } from "../../storage/summaries/tables.ts";
import { ownSummaries } from "../summaries/needs.ts";
import type { Migration } from "./findings.ts";
import { isAltered } from "./pairing.ts";

/** Those that stay follow the migration's changes of values by their triggers, as they would any write. */
export function* dropOutdatedSummaries({ runtime, pairing }: Migration): Work<void> {
  const altered = [...pairing.entities.values()].flatMap((pair) =>
    !pair.before || isAltered(pair) ? pair.entity : [],
  );
  for (const [entity, name] of yield* builtSummaries()) {
    const own = ownSummaries(runtime, entity, name);
    const read = own ? [own.entity, ...linksIn(own).map(({ target }) => target)] : [];
    if (!own || read.some((each) => altered.includes(each)))
      yield* dropSummaries(runtime.dialect, entity, name);
  }
}
