import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { inProject } from "./files.ts";

export interface Server extends AsyncDisposable {
  readonly url: string;
  /** Resident memory, as Linux reports it. */
  megabytes(): number;
  /** Processor time so far, in all its threads, to 10 ms. */
  processorMs(): number;
  signal(name: NodeJS.Signals): void;
}

async function start(args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<Server> {
  // Ninefold logs each request, as in production, but to nowhere.
  const child = spawn(process.execPath, args, {
    stdio: ["ignore", "pipe", "ignore"],
    // With no settings, nothing is sent anywhere: mail goes to the outbox.
    env,
  });
  const exited = once(child, "exit");
  for await (const url of createInterface(child.stdout)) {
    return {
      url,
      megabytes: () =>
        Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024,
      processorMs() {
        const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
        return (Number(fields[11]) + Number(fields[12])) * 10;
      },
      signal: (name) => void child.kill(name),
      [Symbol.asyncDispose]: async () => void (child.kill("SIGCONT") && child.kill() && (await exited)),
    };
  }
  throw new Error(`${args.join(" ")} did not start`);
}

export function startNinefold(
  specification: string,
  database: string,
  env?: NodeJS.ProcessEnv,
): Promise<Server> {
  return start([inProject("dist/cli/main.js"), "run", specification, "--db", database, "--port", "0"], env);
}

/** They run as plain JavaScript, as Ninefold does, so that no loader counts against them. */
export function buildPeers(): void {
  const options = { cwd: inProject("bench/peers"), stdio: ["ignore", 2, 2] } satisfies Parameters<
    typeof execSync
  >[1];
  execSync("npm install --silent --no-package-lock --ignore-scripts --no-audit --no-fund", options);
  execSync("npx --no -- tsc -p bench/peers", { ...options, cwd: inProject("") });
}

export function startPeer(
  name: "by-hand-sqlite" | "by-hand-postgres" | "remult",
  ...args: [database: string, variant?: "no search index"]
): Promise<Server> {
  return start([inProject(`bench/peers/dist/${name}.js`), ...(args as string[])]);
}

export async function read({ url }: Server, path: string, token: string): Promise<Record<string, unknown>> {
  const reply = await fetch(`${url}/api/records/${path}`, { headers: { authorization: `Bearer ${token}` } });
  if (!reply.ok) throw new Error(`${path} gave ${reply.status}: ${await reply.text()}`);
  return (await reply.json()) as Record<string, unknown>;
}
