import { type Actor, type Engine, operator } from "../../src/runtime/engine/index.ts";
import { aggregationsFor } from "../../src/runtime/engine/summaries/needs.ts";
import { summarizedTotals } from "../../src/runtime/engine/summaries/reading.ts";
import { updateSummaries } from "../../src/runtime/engine/summaries/upkeep.ts";
import type { Aggregation } from "../../src/runtime/storage/queries/aggregation.ts";
import { scannedSource, totalsStatement } from "../../src/runtime/storage/queries/totals.ts";
import { requestOf } from "../../src/runtime/storage/sql/fragment.ts";
import { newFrame } from "../../src/runtime/storage/sql/frame.ts";

/** Gives every entity its summaries, however few records it has, and folds what has changed. */
export function summarize(engine: Engine) {
  const { runtime } = engine.unitOfWork(operator("engine"));
  return engine.database.hold("write", (step) => step(updateSummaries(runtime, 0)));
}

/** Each count and total that the app asks for by itself, as scanned and as summarised (null if no summary serves). */
export function bothWays(engine: Engine, actor: Actor, chosen = (_: Aggregation) => true) {
  return engine.inspect(actor, function* ({ runtime, access, resolve, scope }) {
    const answers: { aggregation: Aggregation; scanned: string; summarized: string | null }[] = [];
    const asked = [...engine.model.entities.values()].flatMap((entity) => aggregationsFor(access, entity));
    for (const aggregation of asked.filter(chosen)) {
      const frame = newFrame(runtime);
      const scan = totalsStatement(frame, aggregation, scannedSource(frame, aggregation));
      const short = yield* summarizedTotals(runtime, aggregation);
      const scanned = (yield yield* resolve(() => requestOf(scan, scope))).join("\n");
      const summarized = short && (yield yield* resolve(() => requestOf(short, scope))).join("\n");
      answers.push({ aggregation, scanned, summarized });
    }
    return answers;
  });
}
