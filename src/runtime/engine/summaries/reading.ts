import { memoized } from "../../../common/values/cache.ts";
import type { Work } from "../../storage/database.ts";
import { type Aggregation, aggregationOf } from "../../storage/queries/aggregation.ts";
import type { Selection } from "../../storage/queries/selection.ts";
import { totalsStatement } from "../../storage/queries/totals.ts";
import type { Statement } from "../../storage/sql/fragment.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import { summarizedSource } from "../../storage/summaries/source.ts";
import { builtFor } from "../../storage/summaries/tables.ts";
import type { Runtime } from "../runtime.ts";
import { COUNT, summariesOf } from "./needs.ts";

const statements = memoized((runtime: Runtime) =>
  memoized((aggregation: Aggregation) => {
    const summaries = summariesOf(runtime, aggregation.selection.entity);
    const frame = newFrame(runtime, { watched: true });
    const source = summaries && summarizedSource(frame, summaries, aggregation);
    return { name: summaries?.name, statement: source && totalsStatement(frame, aggregation, source) };
  }),
);

const countOf = memoized((selection: Selection) => aggregationOf(selection, COUNT, []));

/** A statement that gives what the scan would, from summaries that this snapshot has; null if it has none that serve. */
export function* summarizedTotals(runtime: Runtime, aggregation: Aggregation): Work<Statement | null> {
  const built = yield* builtFor(aggregation.selection.entity.name);
  if (built === undefined) return null;
  const { name, statement } = statements(runtime)(aggregation);
  return name === built ? statement : null;
}

/** The same for the number of records. */
export function summarizedCount(runtime: Runtime, selection: Selection): Work<Statement | null> {
  return summarizedTotals(runtime, countOf(selection));
}
