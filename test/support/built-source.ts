import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vite";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Vitest leaves these modules to Node. */
export const BUILT = /\/dist\/.*\.js$/;

/**
 * Gives tests the build of each file that they import from src/. That is the code that users run, and it
 * spares Vitest transforming the source and reaching each imported name through a getter.
 */
export function builtSource(): Plugin {
  return {
    name: "built-source",
    enforce: "pre",
    resolveId(source, importer) {
      if (!importer || !source.startsWith(".")) return;
      const path = relative(join(ROOT, "src"), resolve(dirname(importer), source));
      const built = join(ROOT, "dist", path.replace(/\.ts$/, ".js"));
      if (!path.startsWith("..") && path.endsWith(".ts") && existsSync(built)) return built;
    },
  };
}
