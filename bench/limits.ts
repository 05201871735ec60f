// npx tsx bench/limits.ts [specification] [sqlite] [postgres]: see docs/limits.md. Exits 1 on a miss.
import { mkdtempSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { startPostgres } from "../test/support/postgres-server.ts";
import { crowdings } from "./limits/crowding.ts";
import { type Edge, requestEdges, specificationEdges, untilRefused } from "./limits/edges.ts";
import { startServer } from "./limits/server.ts";

const REFUSAL_MS = 1000;
const DEADLINE_MS = 5000;
const MOST_SLOWDOWN = 3;

function report(met: boolean, name: string, figures: string): void {
  if (!met) process.exitCode = 1;
  console.log(`${met ? "ok  " : "MISS"} ${name.padEnd(36)} ${figures} (load ${loadavg()[0]?.toFixed(1)})`);
}

async function timed(edge: Edge, size: number): Promise<{ ms: number; status: number; text: string }> {
  const send = edge.prepare(size);
  const began = performance.now();
  const { status, text } = await send();
  return { ms: Math.round(performance.now() - began), status, text };
}

async function measureEdge(edge: Edge): Promise<void> {
  const inside = await timed(edge, edge.limit);
  const past = await timed(edge, edge.limit + 1);
  const refused = past.status >= 400 && past.status < 500 && edge.names.test(past.text);
  const met = inside.status < 300 && refused && past.ms < REFUSAL_MS;
  report(met, edge.name, `inside ${inside.ms} ms, past ${past.ms} ms`);
  if (inside.status >= 300) console.log(`     inside: ${inside.text.slice(0, 200)}`);
  if (!refused) console.log(`     past: ${past.text.slice(0, 200)}`);
}

async function measureServer(location: string): Promise<void> {
  const server = await startServer(location);
  try {
    for (const edge of requestEdges(server)) await measureEdge(edge);
    for (const [name, client] of [
      ["Requests: a user", server.users.hasty],
      ["Requests: a visitor", server.visitor],
    ] as const) {
      const { allowed, ms, text } = await untilRefused(client);
      report(
        ms < REFUSAL_MS && /a minute/.test(text),
        name,
        `${allowed} allowed, refused in ${ms.toFixed(0)} ms`,
      );
    }
    for await (const { name, normalMs, crowdedMs, endedMs, ending, turnedAway } of crowdings(server)) {
      const ended = /database time|^answered$/.test(ending) && endedMs < DEADLINE_MS + REFUSAL_MS;
      const others = `others' p99 ${normalMs.toFixed(0)} ms, then ${crowdedMs.toFixed(0)} ms`;
      const own = `${ending.slice(0, 21)} after ${endedMs.toFixed(0)} ms, ${turnedAway} turned away`;
      report(ended && crowdedMs <= MOST_SLOWDOWN * normalMs, name, `${others}; ${own}`);
    }
  } finally {
    await server.stop();
  }
}

function begins(part: string): boolean {
  const wanted = process.argv.length === 2 || process.argv.includes(part);
  if (wanted) console.log(`\n${part}`);
  return wanted;
}

const folder = mkdtempSync(join(tmpdir(), "ninefold-limits-"));
try {
  if (begins("specification")) for (const edge of specificationEdges(folder)) await measureEdge(edge);
  if (begins("sqlite")) await measureServer(join(folder, "app.db"));
  if (begins("postgres")) {
    const postgres = await startPostgres({ durable: true });
    await measureServer(postgres.url).finally(() => postgres.close());
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
