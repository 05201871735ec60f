import { memoized, RecentCache } from "../../../common/values/cache.ts";
import type { Work } from "../../storage/database.ts";
import { type Aggregation, aggregationOf } from "../../storage/queries/aggregation.ts";
import type { Selection } from "../../storage/queries/selection.ts";
import { totalsStatement } from "../../storage/queries/totals.ts";
import type { Statement } from "../../storage/sql/fragment.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import { summarizedSource } from "../../storage/summaries/source.ts";
import { readableSummaries } from "../../storage/summaries/tables.ts";
import type { Runtime } from "../runtime.ts";
import { availableIn, COUNT } from "./needs.ts";

/** By the summaries that the database had, which seldom change. */
const statements = memoized((_aggregation: Aggregation) => new RecentCache<Statement | null>(2));

const countOf = memoized((selection: Selection) => aggregationOf(selection, COUNT, []));

/** A statement that gives what the scan would, from summaries that this snapshot has; null if it has none that serve. */
export function* summarizedTotals(runtime: Runtime, aggregation: Aggregation): Work<Statement | null> {
  const built = yield* readableSummaries(runtime.dialect);
  if (!built.has(aggregation.selection.entity.name)) return null;
  return statements(aggregation).get(String([...built.values()].sort()), () => {
    const frame = newFrame(runtime, { watched: true });
    const source = summarizedSource(frame, availableIn(runtime, built), aggregation);
    return source && totalsStatement(frame, aggregation, source);
  });
}

/** The same for the number of records. */
export function summarizedCount(runtime: Runtime, selection: Selection): Work<Statement | null> {
  return summarizedTotals(runtime, countOf(selection));
}
