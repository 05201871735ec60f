import type { Engine } from "../runtime/engine/index.ts";
import { Unavailable } from "../runtime/storage/database.ts";

const BUCKETS_S = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, Number.POSITIVE_INFINITY];

/** A timer or schedule is tried for ever, so it is never `failed`. */
const JOB_STATUSES = {
  call: ["waiting", "retrying", "failed"],
  timer: ["waiting", "retrying"],
  schedule: ["waiting", "retrying"],
};

const JOB_COUNTS = `
  SELECT 'call', status, COUNT(*) FROM _call WHERE status IN ('waiting', 'retrying', 'failed') GROUP BY status
  UNION ALL SELECT 'timer', status, COUNT(*) FROM _timer WHERE due_at IS NOT NULL GROUP BY status
  UNION ALL SELECT 'schedule', status, COUNT(*) FROM _schedule GROUP BY status`;

interface Series {
  readonly byStatus: Map<number, number>;
  /** Each request is in its first bucket alone; they are added up when read. */
  readonly buckets: number[];
  seconds: number;
}

/** Each sample is what follows the name on its line. */
function family(name: string, type: string, help: string, samples: readonly string[]): string {
  const lines = [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...samples.map((each) => name + each)];
  return `${lines.join("\n")}\n`;
}

function single(name: string, type: "gauge" | "counter", help: string, value: number): string {
  return family(name, type, help, [` ${value}`]);
}

function histogram(labels: string, { buckets, seconds }: Series): string[] {
  let total = 0;
  const samples = BUCKETS_S.map((bound, index) => {
    total += buckets[index] ?? 0;
    return `_bucket{${labels},le="${Number.isFinite(bound) ? bound : "+Inf"}"} ${total}`;
  });
  return [...samples, `_sum{${labels}} ${seconds}`, `_count{${labels}} ${total}`];
}

/** Counts a process's requests. Its labels are route patterns, methods and statuses, and so are bounded. */
export class RequestMetrics {
  readonly #routes = new Map<string, Map<string, Series>>();

  count(method: string, route: string, status: number, seconds: number): void {
    const series = this.#seriesOf(method, route);
    const bucket = BUCKETS_S.findIndex((bound) => seconds <= bound);
    series.byStatus.set(status, (series.byStatus.get(status) ?? 0) + 1);
    series.buckets[bucket] = (series.buckets[bucket] ?? 0) + 1;
    series.seconds += seconds;
  }

  text(): string {
    const counts: string[] = [];
    const durations: string[] = [];
    for (const [route, methods] of this.#routes) {
      for (const [method, series] of methods) {
        const labels = `method="${method}",route=${JSON.stringify(route)}`;
        for (const [status, count] of series.byStatus) counts.push(`{${labels},status="${status}"} ${count}`);
        durations.push(...histogram(labels, series));
      }
    }
    return (
      family("ninefold_http_requests_total", "counter", "Requests that are over.", counts) +
      family("ninefold_http_request_duration_seconds", "histogram", "How long they took.", durations)
    );
  }

  #seriesOf(method: string, route: string): Series {
    const methods = this.#routes.get(route) ?? new Map<string, Series>();
    const known = methods.get(method);
    if (known) return known;
    const series: Series = { byStatus: new Map(), buckets: [], seconds: 0 };
    this.#routes.set(route, methods.set(method, series));
    return series;
  }
}

/** Metrics matter most in an outage, so an unavailable database is reported as a value, and does not fail the scrape. */
export async function databaseMetrics({ database }: Engine): Promise<string> {
  const rows = await database.query({ sql: JOB_COUNTS, parameters: [] }).catch((error: unknown) => {
    if (error instanceof Unavailable) return null;
    throw error;
  });
  const up = single("ninefold_database_up", "gauge", "Whether the database answers.", rows ? 1 : 0);
  if (!rows) return up;
  const counts = new Map(rows.map(([kind, status, count]) => [`${kind} ${status}`, count]));
  const jobs = Object.entries(JOB_STATUSES).map(([kind, statuses]) => {
    const samples = statuses.map((status) => `{status="${status}"} ${counts.get(`${kind} ${status}`) ?? 0}`);
    return family(`ninefold_${kind}s`, "gauge", `The ${kind}s in the database, of all nodes.`, samples);
  });
  return up + jobs.join("");
}

export function processMetrics(): string {
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  const busy = performance.eventLoopUtilization().active / 1000;
  return [
    single("process_cpu_seconds_total", "counter", "User and system CPU time.", (user + system) / 1e6),
    single("process_resident_memory_bytes", "gauge", "Resident memory.", rss),
    single("process_start_time_seconds", "gauge", "When it started.", performance.timeOrigin / 1000),
    single("nodejs_heap_size_used_bytes", "gauge", "JavaScript heap in use.", heapUsed),
    single("nodejs_eventloop_active_seconds_total", "counter", "Time that the main thread was busy.", busy),
  ].join("");
}
