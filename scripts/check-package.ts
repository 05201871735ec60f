// Installs the package as a user would, from a tarball and from a git URL, and runs an example there.
// It checks the Node that runs it; its arguments are the `bin` folders of other versions.
// The git URL gives the last commit, and the tarball the files as they are.
import { match, ok, strictEqual } from "node:assert";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { findChromium } from "./system-packages.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const COMMAND = join("node_modules", ".bin", "ninefold");

interface Place {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

function run(place: Place, command: string, ...words: readonly string[]): string {
  return execFileSync(command, words, { ...place, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
}

function environmentOf(bin: string): NodeJS.ProcessEnv {
  // What `npm run` adds would lend this checkout's tools and settings to the installation.
  const own = Object.entries(process.env).filter(([name]) => !/^(npm_|NINEFOLD_)/.test(name));
  const path = (process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));
  // SQLite's driver is compiled against this Node's headers, if it cannot be downloaded.
  return {
    ...Object.fromEntries(own),
    PATH: [bin, ...path].join(delimiter),
    npm_config_nodedir: dirname(bin),
  };
}

async function showsInBrowser(place: Place, words: readonly string[], text: string): Promise<void> {
  const child = spawn(COMMAND, [...words, "--port", "0"], { ...place, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const browser = await chromium.launch({ executablePath: findChromium() });
  try {
    const { value: url } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
    ok(url, `ninefold ${words.join(" ")} did not start`);
    const page = await browser.newPage();
    await page.goto(url);
    await page.getByText(text).first().waitFor();
  } finally {
    await browser.close();
    child.kill();
    await exited;
  }
}

async function check(place: Place, source: string): Promise<void> {
  mkdirSync(place.cwd);
  writeFileSync(
    join(place.cwd, "package.json"),
    JSON.stringify({ allowScripts: { "better-sqlite3": true } }),
  );
  run(place, "npm", "install", source);
  run(place, COMMAND, "init", "app.md", "--from", "expenses");
  match(run(place, COMMAND, "check", "app.md"), /: proved\./);
  const exported = `Promise.all(["ninefold", "ninefold/client"].map((name) => import(name))).then(([{ createApp }]) => console.log(typeof createApp))`;
  strictEqual(run(place, "node", "-e", exported), "function\n");
  await showsInBrowser(place, ["run", "app.md", "--demo"], "Maya Okafor");
  await showsInBrowser(place, ["studio", "app.md"], "Employees claim back");
}

const scratch = mkdtempSync(join(tmpdir(), "ninefold-package-"));
try {
  run({ cwd: ROOT, env: process.env }, "npm", "pack", "--pack-destination", scratch);
  const sources = {
    tarball: join(scratch, readdirSync(scratch)[0] ?? ""),
    git: `git+${pathToFileURL(ROOT)}`,
  };
  for (const [index, bin] of [dirname(process.execPath), ...process.argv.slice(2)].entries()) {
    for (const [kind, source] of Object.entries(sources)) {
      const place = { cwd: join(scratch, `${kind}-${index}`), env: environmentOf(bin) };
      await check(place, source);
      console.log(`Node ${run(place, "node", "--version").trim()}, from the ${kind}: works`);
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
