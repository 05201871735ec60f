import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const ROOT = join(import.meta.dirname, "../../..");

export const EXPENSES = "examples/expenses.md";
export const HELPDESK = "examples/helpdesk.md";
export const WORKSHOP = "test/browser/specs/workshop.md";
export const GAPS = "test/browser/specs/gaps.md";

export const DEPOT = "test/browser/specs/depot.md";

export type Server = Awaited<ReturnType<typeof startServer>>;

/** Runs the built command line on a free loopback port. `env` is asked for when it starts. */
export async function startServer(
  spec: string,
  { demo = true, timeZone = "UTC", env = (): Record<string, string> => ({}) } = {},
) {
  const folder = await mkdtemp(join(tmpdir(), "ninefold-browser-"));
  const data = demo ? ["--demo"] : ["--db", join(folder, "app.db")];
  const child = spawn(process.execPath, ["dist/cli/main.js", "run", spec, "--port", "0", ...data], {
    cwd: ROOT,
    env: { ...process.env, TZ: timeZone, SMTP_URL: undefined, ...env() },
  });
  const exited = once(child, "exit");
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function nextLine(): Promise<string> {
    const line = await lines.next();
    if (line.done) throw new Error(`The server stopped:\n${log}`);
    return line.value;
  }

  return {
    url: await nextLine(),
    /** With no Admin, the link to make one is printed next. */
    nextLine,
    log: () => log,
    async stop() {
      child.kill();
      await exited;
      await rm(folder, { recursive: true });
    },
  };
}
