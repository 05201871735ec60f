import { deepStrictEqual } from "node:assert";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { type Seeded, seed } from "./seed.ts";

const TICKETS = 100_000;
const CONNECTIONS = 16;
const ROUNDS = 3;
const SECONDS = 4;
const MEASURES = ["list", "get", "create", "update"];

interface Server {
  readonly url: string;
  stop(): Promise<void>;
}

function here(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

async function start(args: readonly string[]): Promise<Server> {
  // Each request is logged, as in production, but to nowhere.
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  for await (const url of createInterface(child.stdout)) {
    return { url, stop: async () => void (child.kill() && (await exited)) };
  }
  throw new Error(`${args.join(" ")} did not start`);
}

async function requestsPerSecond(
  { url }: Server,
  seconds: number,
  scriptArguments: readonly string[],
): Promise<number> {
  const options = [
    "-t1",
    `-c${CONNECTIONS}`,
    `-d${seconds}s`,
    "-s",
    here("load.lua"),
    url,
    "--",
    ...scriptArguments,
  ];
  const { stdout } = await promisify(execFile)("wrk", options);
  const { perSecond, wrong } = JSON.parse(stdout.slice(stdout.lastIndexOf("{")));
  if (wrong > 0) throw new Error(`${wrong} replies from ${url} were wrong`);
  return perSecond;
}

/** The comparison is fair only while both give the same records. */
async function requireSameReplies(servers: readonly Server[], { token, ownIds }: Seeded): Promise<void> {
  const read = async ({ url }: Server, path: string): Promise<Record<string, unknown>> =>
    (
      await fetch(`${url}/api/records/ticket${path}`, { headers: { authorization: `Bearer ${token}` } })
    ).json() as Promise<Record<string, unknown>>;
  const [ours, limit] = await Promise.all(
    servers.map(async (server) => [(await read(server, "")).items, await read(server, `/${ownIds[0]}`)]),
  );
  deepStrictEqual(ours, limit);
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] as number;
}

const folder = mkdtempSync(join(tmpdir(), "ninefold-bench-"));
const servers: Server[] = [];
try {
  const [ours, theirs, ids] = ["ninefold.db", "hand-written.db", "ids"].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  const seeded = await seed(here("tickets.md"), ours, TICKETS);
  copyFileSync(ours, theirs);
  writeFileSync(ids, seeded.ownIds.join("\n"));
  servers.push(
    await start([here("../dist/cli/main.js"), "run", here("tickets.md"), "--db", ours, "--port", "0"]),
  );
  servers.push(await start(["--import", "tsx", here("hand-written.ts"), theirs]));
  await requireSameReplies(servers, seeded);

  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}\n`);
  console.log("| Requests a second | Ninefold | By hand | Ratio |\n| --- | --- | --- | --- |");
  for (const measure of MEASURES) {
    const scriptArguments = [measure, seeded.token, ids];
    const rates = servers.map((): number[] => []);
    for (const server of servers) await requestsPerSecond(server, 1, scriptArguments);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, server] of servers.entries()) {
        rates[index]?.push(await requestsPerSecond(server, SECONDS, scriptArguments));
      }
    }
    const [ninefold = 0, limit = 0] = rates.map(median);
    console.log(
      `| ${measure} | ${Math.round(ninefold)} | ${Math.round(limit)} | ${(ninefold / limit).toFixed(2)} |`,
    );
  }
} finally {
  await Promise.all(servers.map((server) => server.stop()));
  rmSync(folder, { recursive: true, force: true });
}
