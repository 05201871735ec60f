import { rmSync } from "node:fs";
import { build } from "rolldown";

// Node takes longer to load the command's hundreds of modules than to run them, so they are joined. The library's stay apart.

rmSync("dist/bundle", { recursive: true, force: true });
await build({
  input: "src/cli/main.ts",
  platform: "node",
  external: /^[^./]/,
  output: {
    dir: "dist",
    entryFileNames: "cli/main.js",
    // Two folders down, like the modules that find the package's files from their own place.
    chunkFileNames: "bundle/[name].js",
  },
});
