import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ROUTES } from "../common/protocol/routes/index.ts";
import { fillPath, type Route } from "../common/protocol/routes/route.ts";
import type { Model } from "../language/model/model.ts";
import type { Engine } from "../runtime/engine/index.ts";
import { migrate, openEngine, runtimeOf } from "../runtime/engine/index.ts";
import { type Database, UnusableDatabase } from "../runtime/storage/database.ts";
import { openDatabase } from "../runtime/storage/open.ts";
import { createServer } from "../server/server.ts";
import { makePdf } from "../services/documents/pdf.ts";
import { offlineJobs } from "../services/jobs/offline.ts";
import { Sampler } from "../services/scenarios/samples.ts";
import type { DemoClock } from "../services/scenarios/simulated-clock.ts";

/** A specification's own sample data. `play` fills an empty database, and gives the accounts' ids. */
export interface Demo {
  readonly clock: DemoClock;
  play(engine: Engine): Promise<string[]>;
}

export type DemoScript = (model: Model) => Promise<Demo>;

/** One throwaway database. It outlives an edit of the specification if it can be migrated. */
interface Data {
  readonly folder: string;
  readonly database: Database;
  readonly clock: DemoClock;
  /** Whether it holds anything but generated samples. If not, an edit makes new samples instead of migrating it. */
  hasOwnRecords: boolean;
}

/** One version of the app. */
export interface Run {
  readonly engine: Engine;
  readonly data: Data;
  readonly userIds: readonly string[];
  readonly notes: readonly string[];
  handle(request: IncomingMessage, response: ServerResponse): void;
  stop(): Promise<void>;
}

/** Requests that are not GETs, but store no record. */
const STORES_NOTHING = new RegExp(
  [...Object.values<Route>(ROUTES).filter(({ readOnly }) => readOnly), ROUTES.signOut, ROUTES.signInToDemo]
    .map((route) => `^${fillPath(route, () => "[^/]+")}$`)
    .join("|"),
);

/** How long a version that has been replaced may go on answering. */
const LAST_REQUESTS_MS = 1000;

async function newData(demo: Demo | undefined): Promise<Data> {
  const folder = mkdtempSync(join(tmpdir(), "ninefold-studio-"));
  const database = await openDatabase(join(folder, "studio.db"));
  return {
    folder,
    database: { ...database, snapshot: async () => null },
    clock: demo?.clock ?? { moment: null },
    hasOwnRecords: demo !== undefined,
  };
}

export async function discard({ database, folder }: Data): Promise<void> {
  await database.close();
  rmSync(folder, { recursive: true, force: true });
}

/** Throws `UnusableDatabase` if the data does not fit the model, or breaks one of its rules. */
async function runOn(data: Data, model: Model, demo?: Demo): Promise<Run> {
  const { database, clock } = data;
  // A half-typed address must never be called, so the app gets no variables but its fonts, and its own jobs are not started.
  const env = (name: string): string | null => (name === "NINEFOLD_FONTS" && process.env[name]) || null;
  const options = { model, database, clock: () => clock.moment ?? Date.now(), env, makePdf };
  // These records are for trying things, so they follow every edit that they can.
  const consent = { recompute: true, relabelCurrency: true, lookAlikes: true };
  const { breaches } = await migrate(runtimeOf(options), database, consent);
  if (breaches.length > 0) throw new UnusableDatabase(breaches.join("\n"));
  const engine = await openEngine(options);
  await demo?.play(engine);
  const sampler = new Sampler(engine);
  const userIds = await sampler.addAccounts();
  if (!demo) await sampler.addRecords();
  const server = await createServer({ engine, demoUserIds: userIds, framed: true });
  await server.ready();
  const jobs = offlineJobs(engine);
  jobs.start();
  const inFlight = new Set<Promise<unknown>>();
  return {
    engine,
    data,
    userIds,
    notes: sampler.notes,
    handle(request, response) {
      data.hasOwnRecords ||= request.method !== "GET" && !STORES_NOTHING.test(request.url ?? "");
      const answered = once(response, "close").finally(() => inFlight.delete(answered));
      inFlight.add(answered);
      server.routing(request, response);
    },
    async stop() {
      await jobs.stop();
      await server.close();
      await Promise.race([Promise.allSettled(inFlight), setTimeout(LAST_REQUESTS_MS, null, { ref: false })]);
    },
  };
}

export async function startRun(model: Model, script: DemoScript | null): Promise<Run> {
  const demo = await script?.(model);
  const data = await newData(demo);
  return runOn(data, model, demo).catch(async (error: unknown) => {
    await discard(data);
    throw error;
  });
}

/** Keeps what the author has entered, for as long as it fits the specification. */
export async function nextRun({ data }: Run, model: Model): Promise<Run> {
  if (!data.hasOwnRecords) return startRun(model, null);
  return runOn(data, model).catch(async (error: unknown) => {
    if (!(error instanceof UnusableDatabase)) throw error;
    const run = await startRun(model, null);
    return {
      ...run,
      notes: ["The earlier records did not fit this edit, so these are new samples.", ...run.notes],
    };
  });
}
