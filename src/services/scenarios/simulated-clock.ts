import type { Engine } from "../../runtime/engine/index.ts";
import { skipWaitingCalls } from "../jobs/admin.ts";
import type { Jobs } from "../jobs/api.ts";
import { offlineJobs } from "../jobs/offline.ts";

/** Stands at each moment of a demo's past in turn; when `moment` is null, it runs true. */
export interface DemoClock {
  moment: number | null;
}

const NEXT_TIMER =
  "SELECT due_at FROM _timer WHERE due_at IS NOT NULL UNION ALL SELECT due_at FROM _schedule ORDER BY due_at LIMIT 1";

/** Lives through a demo's past, so that timers and schedules fire, and mail is dated, when they would have been. */
export class SimulatedClock {
  private readonly engine: Engine;
  private readonly clock: DemoClock;
  private readonly jobs: Jobs;

  constructor(engine: Engine, clock: DemoClock) {
    this.engine = engine;
    this.clock = clock;
    this.jobs = offlineJobs(engine);
  }

  async advanceTo(end: number): Promise<void> {
    for (;;) {
      await this.jobs.runDue();
      if (this.engine.clock() >= end) return;
      const [timer] = await this.engine.database.query({ sql: NEXT_TIMER, parameters: [] });
      this.clock.moment = timer ? Math.min(Date.parse(String(timer[0])), end) : end;
    }
  }

  /** Leaves nothing for the running app to send on the past's behalf. */
  async finish(now: number): Promise<void> {
    await this.advanceTo(now);
    await this.jobs.stop();
    await skipWaitingCalls(this.engine, "Not sent, since it belongs to the demo data.");
    this.clock.moment = null;
  }
}
