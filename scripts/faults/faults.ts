import { execFileSync, spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { startPostgres } from "../../test/support/postgres-server.ts";
import { type AppNode, type Deployment, startNode } from "./nodes.ts";
import type { Random } from "./random.ts";
import type { Traffic } from "./traffic.ts";

const PATIENCE_MS = 120_000;

/** How many requests must have been turned away before an outage ends. */
const TURNED_AWAY = 10;

/** All of it was started by this run, which harms nothing else. */
export interface Scene {
  readonly deployment: Deployment;
  readonly nodes: AppNode[];
  readonly traffic: Traffic;
  readonly random: Random;
  readonly signal?: AbortSignal;
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** Throws if it does not come about in time, or if a node has died by itself. */
export async function waitFor(
  { nodes, signal }: Scene,
  what: string,
  happened: () => boolean | Promise<boolean>,
): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const dead = nodes.find((node) => !node.running());
    if (dead) throw new Error(`A node ended by itself:\n${dead.log()}`);
    if (await happened()) return;
    if (Date.now() > deadline) {
      const logs = nodes.map((node) => node.log()).join("\n");
      throw new Error(`Waited ${PATIENCE_MS / 1000} s in vain for ${what}. The nodes' logs end:\n${logs}`);
    }
    await sleep(25, undefined, { signal });
  }
}

/** So that each fault strikes an app that is at work, and has got over the last one. */
export function progress(scene: Scene): Promise<void> {
  const goal = scene.traffic.acknowledged + 10 + scene.random.below(20);
  return waitFor(scene, "writes to go through", () => scene.traffic.acknowledged >= goal);
}

function outage(scene: Scene): Promise<void> {
  const turnedAway = (): number => scene.traffic.statuses.get(503) ?? 0;
  const goal = turnedAway() + TURNED_AWAY;
  return waitFor(scene, "replies of 503", () => turnedAway() >= goal);
}

export async function killNode({ nodes, deployment, random }: Scene): Promise<void> {
  // Out of the list first, so that no client goes on to a port that is no longer ours.
  const [victim] = nodes.splice(random.below(nodes.length), 1);
  await victim?.kill();
  nodes.push(await startNode(deployment));
}

export async function restartPostgres(
  scene: Scene,
  postgres: Postgres,
  mode: "fast" | "immediate",
): Promise<void> {
  await postgres.stop(mode);
  await outage(scene);
  await postgres.start();
}

/** Linux's `prlimit` sets `ulimit -f` on a running process, so recovery is seen without a restart. */
export function canCapFiles(): boolean {
  return spawnSync("prlimit", ["--version"]).status === 0;
}

/** No file may grow past the database's present size, until the nodes have had to refuse writes. */
export async function capFile(scene: Scene): Promise<void> {
  function limit(bytes: number | "unlimited"): void {
    for (const { pid } of scene.nodes) execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
  }
  limit(statSync(scene.deployment.database).size);
  await outage(scene);
  limit("unlimited");
}
