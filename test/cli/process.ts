import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { notesSpec } from "../server/fixture.ts";
import { httpClient } from "../support/http.ts";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Ends a module that `--import` loads, and runs the command from the modules that it can alter, in place of their bundle. */
export const RUN_UNBUNDLED = `const { buildProgram } = await import("${new URL("../../dist/cli/program.js", import.meta.url)}");
await buildProgram().parseAsync();
process.exit();`;

interface Launch {
  readonly env?: Record<string, string>;
  readonly input?: string;
}

/** A folder for one test, holding `notes.md`, in which the built command runs. */
export function projectFolder(files: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ninefold-cli-"));
  const scratch = join(folder, "tmp");
  mkdirSync(scratch);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries({ "notes.md": notesSpec(), ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }

  function launch(words: string[], { env, input }: Launch = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("NINEFOLD_"));
    const child = spawn(process.execPath, [MAIN, ...words], {
      cwd: folder,
      env: { ...Object.fromEntries(inherited), TMPDIR: scratch, ...env },
    });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].on("data", (chunk) => {
        output[stream] += chunk;
      });
    }
    child.stdin.end(input);
    const exited = new Promise<typeof output & { code: number | null }>((resolve) => {
      child.on("close", (code) => resolve({ ...output, code }));
    });
    onTestFinished(async () => {
      child.kill("SIGKILL");
      await exited;
    });
    return { child, output, exited };
  }

  return {
    folder,
    scratch,
    launch,
    ninefold: (words: string, options?: Launch) => launch(words.split(" ").filter(Boolean), options).exited,

    /** Starts `ninefold run` on a free port, and waits for its URL. */
    async serve(words: string[], options?: Launch) {
      const { child, output, exited } = launch(["run", ...words, "--port", "0"], options);
      const lines = () => output.stdout.split("\n").slice(0, -1);
      await vi.waitUntil(() => lines().length > 0 || child.exitCode !== null, { timeout: 50_000 });
      const [url] = lines();
      if (!url) throw new Error((await exited).stderr);
      return {
        url,
        output,
        anonymous: httpClient(url),
        setupLink: () => vi.waitUntil(() => lines()[1], { timeout: 10_000 }),
        stop(signal: NodeJS.Signals = "SIGTERM") {
          child.kill(signal);
          return exited;
        },
      };
    },
  };
}
