import { cpus } from "node:os";
import { buildPeers } from "./support/servers.ts";

const PARTS: Record<string, () => Promise<unknown>> = {
  sqlite: async () => (await import("./parts/requests.ts")).onSqlite(),
  postgres: async () => (await import("./parts/requests.ts")).onPostgres(),
  mail: () => import("./parts/mail.ts"),
  approval: () => import("./parts/mail.ts").then(() => import("./parts/approval.ts")),
  scale: () => import("./parts/scale.ts"),
  orders: () => import("./parts/orders.ts"),
  search: () => import("./parts/search.ts"),
  trees: () => import("./parts/trees.ts"),
  "working-time": () => import("./parts/working-time.ts"),
  responsiveness: () => import("./parts/responsiveness.ts"),
  start: () => import("./parts/start.ts"),
  compile: () => import("./parts/compile.ts"),
  import: async () => (await import("./parts/data.ts")).importFew(),
  data: async () => (await import("./parts/data.ts")).moveMany(),
  "dry-run": () => import("./parts/dry-run.ts"),
  documents: () => import("./parts/documents.ts"),
  stalls: () => import("./parts/stalls.ts"),
  soak: () => import("./parts/soak.ts"),
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

buildPeers();
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`);
for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) await PARTS[name]?.();
