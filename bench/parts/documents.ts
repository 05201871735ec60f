// The invoice of the orders example as a PDF, over HTTP, and what making one costs the other requests.
import { readFileSync } from "node:fs";
import { operator } from "../../src/runtime/engine/api.ts";
import { median, printHeader, printRow, whole } from "../support/figures.ts";
import { inProject, scratch } from "../support/files.ts";
import { addPerson, engineFor, withoutRateLimit } from "../support/seed.ts";
import { read, startNinefold } from "../support/servers.ts";

const CASES = [
  { lines: 10, warmUps: 30, runs: 31, targetMs: 100 },
  { lines: 2000, warmUps: 1, runs: 5, targetMs: 3000 },
];
const PRODUCTS = 2000;

const example = readFileSync(inProject("examples/orders.md"), "utf8");
const orders = withoutRateLimit(
  "orders",
  `${example.trimEnd()}\n| MAX_PARTS | 2000 | For the longest invoice |`,
);
const engine = await engineFor(orders, scratch("orders.db"));
const cli = operator("cli");
const add = async (entity: string, input: object): Promise<string> =>
  (await engine.create(cli, entity, input)).id;

const company = await add("company", {
  name: "Harbour Beans",
  code: "HB",
  accounts_email: "pay@example.com",
});
const clerk = await addPerson(engine, "Clerk", ["Accounts"]);
await engine.update(cli, "user", clerk.id, { company });
const customer = await add("customer", {
  company,
  name: "Café Müller",
  email: "cafe@example.com",
  address: "12 Quay Street\nGalway",
  credit_limit: 1e9,
});
const products = await Promise.all(
  Array.from({ length: PRODUCTS }, async (_, index) => {
    const name = `Single origin coffee, lot ${index}`;
    const product = await add("product", { company, name, code: `P${index}`, price: 5 + index / 4 });
    await add("stock_change", { product, quantity: 100 });
    return product;
  }),
);

async function invoiceOf(count: number): Promise<string> {
  const lines = products.slice(0, count).map((product, index) => ({ product, quantity: 1 + (index % 9) }));
  const order = await add("order", { company, customer, collect: true, lines });
  for (const action of ["place", "pack", "ship"]) await engine.act(cli, "order", order, action, {});
  const [{ id }] = JSON.parse(await engine.list(cli, "invoice", { where: 'state = "Draft"' })).items;
  await engine.act(cli, "invoice", id, "issue", {});
  return id;
}

const invoices: string[] = [];
for (const { lines } of CASES) invoices.push(await invoiceOf(lines));
await engine.close();

await using server = await startNinefold(orders, scratch("orders.db"));

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

async function fetchPdf(id: string | undefined): Promise<void> {
  const headers = { authorization: `Bearer ${clerk.token}` };
  const reply = await fetch(`${server.url}/api/records/invoice/${id}/documents/invoice`, { headers });
  if (!reply.ok) throw new Error(await reply.text());
  await reply.arrayBuffer();
}

/** The slowest of the reads that are sent, one after another, while the PDF is made. */
async function slowestReadBeside(id: string | undefined): Promise<number> {
  let [slowest, isDone] = [0, false];
  const made = fetchPdf(id).finally(() => {
    isDone = true;
  });
  while (!isDone)
    slowest = Math.max(slowest, await timed(() => read(server, `customer/${customer}`, clerk.token)));
  await made;
  return slowest;
}

printHeader("Lines", "Time (ms)", "Processor time (ms)", "Target (ms)", "Slowest read meanwhile (ms)");
for (const [index, { lines, warmUps, runs, targetMs }] of CASES.entries()) {
  const id = invoices[index];
  for (let run = 0; run < warmUps; run++) await fetchPdf(id);
  const [times, before] = [[] as number[], server.processorMs()];
  for (let run = 0; run < runs; run++) times.push(await timed(() => fetchPdf(id)));
  const spent = (server.processorMs() - before) / runs;
  printRow(...[lines, median(times), spent, targetMs, await slowestReadBeside(id)].map(whole));
}
