import { advanceRun, type Engine, storedRuns } from "../../runtime/engine/index.ts";
import { noSuchJob } from "./admin.ts";
import { FIRING } from "./timer-runner.ts";

/** Leaves out one run, so that the later ones can go on. Each run has its own id, so a repeated request skips no other. */
export function skipRun(engine: Engine, id: string): Promise<void> {
  return engine.systemWrite(
    "schedule",
    function* () {
      const run = (yield* storedRuns()).find((each) => each.id === id);
      if (!run) throw noSuchJob("schedule");
      yield* advanceRun(run, engine.newId());
    },
    FIRING,
  );
}
