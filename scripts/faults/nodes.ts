import { execFile, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const START_TIMEOUT_MS = 90_000;
const LOG_KEPT = 20_000;

/** What the nodes of one app have in common. */
export interface Deployment {
  readonly specification: string;
  readonly database: string;
  /** More for `ninefold run`. */
  readonly flags?: readonly string[];
  /** The whole environment: nothing is inherited, so no setting of the caller's leads elsewhere. */
  readonly env: Readonly<Record<string, string>>;
}

/** One process of the built command line, serving on a free loopback port. */
export interface AppNode {
  readonly url: string;
  readonly pid: number;
  running(): boolean;
  /** The end of its standard error. */
  log(): string;
  kill(): Promise<void>;
}

export async function startNode({ specification, database, flags = [], env }: Deployment): Promise<AppNode> {
  const words = [MAIN, "run", specification, "--db", database, "--port", "0", ...flags];
  const child = spawn(process.execPath, words, { env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = new Promise<void>((resolve) => child.once("close", () => resolve()));
  let log = "";
  child.stderr.on("data", (chunk: Buffer) => {
    log = (log + chunk).slice(-LOG_KEPT);
  });
  function kill(): Promise<void> {
    child.kill("SIGKILL");
    return closed;
  }

  const timeout = setTimeout(kill, START_TIMEOUT_MS);
  const firstLine = new Promise<string>((resolve) => createInterface(child.stdout).once("line", resolve));
  const url = await Promise.race([firstLine, closed]).finally(() => clearTimeout(timeout));
  const { pid } = child;
  if (!url || pid === undefined) throw new Error(`A node did not start:\n${log}`);
  return {
    url,
    pid,
    kill,
    log: () => log,
    running: () => child.exitCode === null && child.signalCode === null,
  };
}

/** Starts them at the same moment. If one fails, none is left running. */
export async function startNodes(deployment: Deployment, count: number): Promise<AppNode[]> {
  const starts = await Promise.allSettled(Array.from({ length: count }, () => startNode(deployment)));
  const nodes = starts.flatMap((start) => (start.status === "fulfilled" ? [start.value] : []));
  const failure = starts.find((start) => start.status === "rejected");
  if (!failure) return nodes;
  await Promise.all(nodes.map((node) => node.kill()));
  throw failure.reason;
}

/** Makes an account with the command line, and gives an API token for it. */
export async function tokenForNewUser(deployment: Deployment, email: string, role: string): Promise<string> {
  const { specification, database, env } = deployment;
  async function ninefold(...words: string[]): Promise<string> {
    const options = { env, timeout: START_TIMEOUT_MS };
    return (await promisify(execFile)(process.execPath, [MAIN, ...words, "--db", database], options)).stdout;
  }
  await ninefold("user", "add", specification, email, "--role", role);
  return (await ninefold("token", specification, email)).trim();
}
