import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** Compresses once at build time, so that the server only has to pick the `.gz` sibling. */
function gzipAssets(): Plugin {
  return {
    name: "gzip-assets",
    async writeBundle({ dir = "" }): Promise<void> {
      const assets = join(dir, "assets");
      for (const name of await readdir(assets)) {
        if (!/\.(js|css|svg)$/.test(name)) continue;
        const path = join(assets, name);
        await writeFile(`${path}.gz`, gzipSync(await readFile(path), { level: 9 }));
      }
    },
  };
}

// The studio is built apart, so that what it shares with the app does not split the app's first download.
export default defineConfig(({ mode }) => ({
  root: join(import.meta.dirname, "src/ui"),
  plugins: [react(), gzipAssets()],
  build: {
    outDir: join(import.meta.dirname, "dist/ui"),
    emptyOutDir: mode !== "studio",
    rolldownOptions: {
      input: join(import.meta.dirname, "src/ui", mode === "studio" ? "studio.html" : "index.html"),
    },
    // The content security policy allows no `data:` fonts.
    assetsInlineLimit: 0,
    // The budget is in gzipped bytes, and a browser test holds the app to it.
    chunkSizeWarningLimit: 1000,
  },
}));
