import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { readmeCommands } from "../scripts/readme-commands.ts";
import { projectFolder } from "./cli/process.ts";

// What can be checked of the package without installing it. `npm run check-package` does the rest.

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

test("the package check knows every block of commands in the README", () => {
  expect(readmeCommands(read("README.md")).inClone).toEqual(["npm start", "npm test"]);
  expect(() => readmeCommands(`${read("README.md")}\n\`\`\`sh\nnpm run more\n\`\`\`\n`)).toThrow("not those");
});

test.for([
  ["missing", null],
  ["not for this Node.js", "not a library"],
])("when SQLite's binding is %s, a command gives the remedy in one line", ([, binding]) => {
  // An installation whose copy of the driver has not had its install script.
  const { folder } = projectFolder({ "app.md": read("examples/expenses.md") });
  const driver = join(folder, "node_modules/better-sqlite3");
  for (const path of [
    "dist",
    "package.json",
    "node_modules/better-sqlite3/lib",
    "node_modules/better-sqlite3/package.json",
  ])
    cpSync(join(ROOT, path), join(folder, path), {
      recursive: true,
      filter: (from) => !/\.d\.ts$|dist.ui/.test(from),
    });
  for (const name of readdirSync(join(ROOT, "node_modules")).filter((each) => each !== "better-sqlite3"))
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
  if (binding) {
    mkdirSync(join(driver, "build"));
    writeFileSync(join(driver, "build/better_sqlite3.node"), binding);
  }
  const stderr = `error: SQLite's driver is not built for this Node.js, as when npm blocks install scripts. Run: npm run install --prefix "${driver}"\n`;
  for (const words of binding ? ["migrate app.md"] : ["run app.md --port 0", "studio app.md --port 0"]) {
    const options = { cwd: folder, encoding: "utf8", timeout: 60_000 };
    const result = spawnSync(process.execPath, ["dist/cli/main.js", ...words.split(" ")], options);
    expect({ words, status: result.status, stderr: result.stderr }).toEqual({ words, status: 1, stderr });
  }
  expect(existsSync(join(folder, "app.db"))).toBe(false);

  // A broken promise is replayed on the engine.
  writeFileSync(join(folder, "broken.md"), read("test/browser/specs/notes.md"));
  const checked = spawnSync(process.execPath, ["dist/cli/main.js", "check", "broken.md"], {
    cwd: folder,
    encoding: "utf8",
  });
  expect(checked).toMatchObject({ status: 1, stderr, stdout: expect.not.stringContaining("undecided") });
});
