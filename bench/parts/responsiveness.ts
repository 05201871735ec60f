import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { Agent, get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { operator } from "../../src/runtime/engine/api.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { printHeader, printRow } from "../support/figures.ts";
import { inProject, scratch } from "../support/files.ts";
import { addPerson, engineFor } from "../support/seed.ts";
import { startNinefold } from "../support/servers.ts";

const SPECIFICATION = inProject("bench/responsiveness.md");
const ITEMS = Number(process.env.RESPONSIVENESS_ITEMS ?? 20_000);
const LINES = 2000;
const FILE_BYTES = 24 * 2 ** 20;
const WINDOW_MS = 3000;
const PROBE_EVERY_MS = 5;

const order = { lines: Array.from({ length: LINES }, (_, at) => ({ amount: `${at + 1}.00` })) };
const agent = new Agent({ keepAlive: true });

interface Filled {
  readonly tokens: { readonly heavy: string; readonly light: string };
  readonly batch: string;
  readonly order: string;
  readonly file: string;
}

async function fill(location: string): Promise<Filled> {
  const engine = await engineFor(SPECIFICATION, location);
  const [heavy, light] = [await addPerson(engine, "Heavy"), await addPerson(engine, "Light")];
  const batch = (await engine.create(heavy.actor, "batch", { name: "Large" })).id;
  for (let made = 0; made < ITEMS; made += 100) {
    const sizes = Array.from({ length: 100 }, (_, at) => made + at);
    await Promise.all(sizes.map((size) => engine.create(operator("cli"), "item", { batch, size })));
  }
  const bytes = randomBytes(FILE_BYTES);
  writeFileSync(scratch("scan.bin"), bytes);
  writeFileSync(scratch("order.json"), JSON.stringify(order));
  const file = await engine.upload(heavy.actor, {
    name: "scan.bin",
    type: "application/octet-stream",
    bytes,
  });
  const { id } = await engine.create(heavy.actor, "order", { ...order, scan: file.id });
  await engine.close();
  return { tokens: { heavy: heavy.token, light: light.token }, batch, order: id, file: file.id };
}

/** As curl's arguments, since a client in this process would hold up the probes. */
function heavyRequests({ batch, order, file }: Filled): Record<string, string[]> {
  const orderBody = ["--json", `@${scratch("order.json")}`];
  const where = encodeURIComponent("count(Item[size * size + this.size < 0]) > 0");
  return {
    [`An action that edits ${ITEMS} records`]: [`records/batch/${batch}/actions/bump`, "--json", "{}"],
    [`Saving an order of ${LINES} lines`]: ["records/order", ...orderBody],
    "Previewing it": ["records/order/preview", ...orderBody],
    "Reading it": [`records/order/${order}`],
    "Reading its history": [`records/order/${order}/history`],
    "A page of 500": ["records/item?limit=500"],
    "A filter that runs to its deadline": [`records/item?where=${where}`, "--no-fail"],
    "Uploading 24 MB": ["files", "--form", `file=@${scratch("scan.bin")}`],
    "Downloading it": [`records/order/${order}/files/${file}`],
  };
}

function timed(url: string, token: string): Promise<number> {
  const began = performance.now();
  return new Promise((resolve, reject) => {
    get(url, { agent, headers: { authorization: `Bearer ${token}` } }, (reply) => {
      if (reply.statusCode !== 200) reject(new Error(`${url} gave ${reply.statusCode}`));
      reply.resume().on("end", () => resolve(performance.now() - began));
    }).on("error", reject);
  });
}

/** Probes are sent at a steady pace, answered or not, so that a stall counts for all that it would delay. */
async function probed(
  urls: readonly string[],
  token: string,
  meanwhile: Promise<unknown>,
): Promise<number[]> {
  const times: Promise<number>[] = [];
  const send = (): number => times.push(timed(urls[times.length % urls.length] as string, token));
  const timer = setInterval(send, PROBE_EVERY_MS);
  await meanwhile.finally(() => clearInterval(timer));
  return (await Promise.all(times)).sort((a, b) => a - b);
}

async function repeated(request: () => Promise<unknown>, milliseconds: number): Promise<void> {
  const until = performance.now() + milliseconds;
  while (performance.now() < until) await request();
}

async function measure(title: string, location: string): Promise<void> {
  const filled = await fill(location);
  await using server = await startNinefold(SPECIFICATION, location);
  const urls = ["health", `records/batch/${filled.batch}`].map((path) => `${server.url}/api/${path}`);
  const during = (meanwhile: Promise<unknown>): Promise<number[]> =>
    probed(urls, filled.tokens.light, meanwhile);
  const at = (times: number[], share: number): number =>
    times[Math.ceil(times.length * share) - 1] ?? Number.NaN;
  await during(sleep(WINDOW_MS));
  const normal = at(await during(sleep(2 * WINDOW_MS)), 0.99);
  printHeader(
    `${title}: others' reads, in ms (p99 is normally ${normal.toFixed(1)})`,
    "Median",
    "p99",
    "Ratio (target 3)",
  );
  const options = ["--silent", "--fail", "--output", "/dev/null", "--oauth2-bearer", filled.tokens.heavy];
  for (const [name, [path, ...rest]] of Object.entries(heavyRequests(filled))) {
    const request = (): Promise<unknown> =>
      promisify(execFile)("curl", [...options, ...rest, `${server.url}/api/${path}`], {
        env: { PATH: process.env.PATH },
      });
    // While code is new, V8's compiler takes the second core.
    if (!rest.includes("--no-fail")) await repeated(request, WINDOW_MS / 2);
    const times = await during(repeated(request, WINDOW_MS));
    printRow(
      name,
      ...[at(times, 0.5), at(times, 0.99), at(times, 0.99) / normal].map((each) => each.toFixed(1)),
    );
  }
}

const databases = process.env.RESPONSIVENESS_ON ?? "sqlite postgres";
if (databases.includes("sqlite")) await measure("SQLite", scratch("responsiveness.db"));
if (databases.includes("postgres")) {
  const postgres = await startPostgres({ durable: true });
  await measure("PostgreSQL", postgres.url).finally(() => postgres.close());
}
agent.destroy();
