// Others' reads and writes while one user checks, imports and exports files.
import { execFile } from "node:child_process";
import { createWriteStream, readFileSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ZipFile } from "yazl";
import { operator } from "../../src/runtime/engine/api.ts";
import { importRows } from "../../src/services/transfer/import/run.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { printHeader, printRow } from "../support/figures.ts";
import { inProject, scratch } from "../support/files.ts";
import { SALES, salesFile } from "../support/sales.ts";
import { addPerson, engineFor } from "../support/seed.ts";
import { startNinefold } from "../support/servers.ts";

const ROWS = Number(process.env.DRY_RUN_ROWS ?? 10_000);
const WINDOW_MS = Number(process.env.DRY_RUN_WINDOW_MS ?? 4000);
const PROBE_EVERY_MS = 3;

const SPECIFICATION = scratch("imports.md");
const agent = new Agent({ keepAlive: true });
const run = promisify(execFile);

interface Times {
  readonly reads: number[];
  readonly writes: number[];
}

async function odsFile(csv: string): Promise<string> {
  const cell = (text: string): string =>
    `<table:table-cell office:value-type="string"><text:p>${text}</text:p></table:table-cell>`;
  const lines = readFileSync(csv, "utf8").trim().split("\n");
  const rows = lines.map(
    (line) => `<table:table-row>${line.split(",").map(cell).join("")}</table:table-row>`,
  );
  const type = "application/vnd.oasis.opendocument.spreadsheet";
  const parts = {
    mimetype: type,
    "META-INF/manifest.xml": `<manifest:manifest><manifest:file-entry manifest:full-path="/" manifest:media-type="${type}"/></manifest:manifest>`,
    "content.xml": `<office:spreadsheet><table:table table:name="Sales">${rows.join("")}</table:table></office:spreadsheet>`,
  };
  const zip = new ZipFile();
  for (const [name, text] of Object.entries(parts)) zip.addBuffer(Buffer.from(text), name);
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(scratch("sales.ods")));
  return scratch("sales.ods");
}

function timed(url: string, token: string, body?: string): Promise<number> {
  const began = performance.now();
  const headers = { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) };
  return new Promise((resolve, reject) => {
    request(url, { agent, method: body ? "PATCH" : "GET", headers }, (reply) => {
      if (reply.statusCode !== 200) reject(new Error(`${url} gave ${reply.statusCode}`));
      reply.resume().on("end", () => resolve(performance.now() - began));
    })
      .on("error", reject)
      .end(body);
  });
}

/** Probes are sent at a steady pace, answered or not, so that a stall counts for all that it would delay. */
async function probed(api: string, id: string, token: string, work: () => Promise<unknown>): Promise<Times> {
  const [reads, writes]: [Promise<number>[], Promise<number>[]] = [[], []];
  const record = `${api}/records/sale/${id}`;
  const timer = setInterval(() => {
    if (reads.length % 4 === 0) writes.push(timed(record, token, `{"quantity":${writes.length}}`));
    reads.push(timed(reads.length % 2 === 0 ? `${api}/health` : record, token));
  }, PROBE_EVERY_MS);
  try {
    for (const until = performance.now() + WINDOW_MS; performance.now() < until; ) await work();
  } finally {
    clearInterval(timer);
  }
  return { reads: await Promise.all(reads), writes: await Promise.all(writes) };
}

function p99(times: readonly number[]): number {
  return times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.99) - 1] ?? Number.NaN;
}

async function measure(title: string, location: string, csv: string, ods: string): Promise<void> {
  const engine = await engineFor(SPECIFICATION, location);
  const [heavy, light] = [
    await addPerson(engine, "Heavy", ["Admin"]),
    await addPerson(engine, "Light", ["Admin"]),
  ];
  await importRows(engine, operator("import"), { entity: "sale", path: salesFile(ROWS - 1) });
  const { id } = await engine.create(light.actor, "sale", { name: "Probed" });
  await engine.close();

  await using server = await startNinefold(SPECIFICATION, location);
  const api = `${server.url}/api`;
  // A client in this process would hold up the probes.
  const curl =
    (path: string, output: string, ...rest: string[]) =>
    (): Promise<unknown> =>
      run(
        "curl",
        ["--silent", "--fail", "--output", output, "--oauth2-bearer", heavy.token, ...rest, `${api}/${path}`],
        {
          env: { PATH: process.env.PATH },
        },
      );
  const exporting = (format: string) => curl(`export/sale?format=${format}`, scratch(`export.${format}`));
  // Without its id and version, an exported row makes a new record.
  const importing = (file: string, dryRun: boolean) => {
    const columns = { xlsx: { Id: null, Version: null }, json: { id: null, version: null } }[
      file.split(".").at(-1) ?? ""
    ];
    const settings = `settings=${JSON.stringify({ dryRun, columns })}`;
    return curl("import/sale", scratch("report"), "--form-string", settings, "--form", `file=@${file}`);
  };
  const command = [
    inProject("dist/cli/main.js"),
    "import",
    SPECIFICATION,
    "sale",
    csv,
    "--dry-run",
    "--db",
    location,
  ];
  const works = {
    "Export CSV": exporting("csv"),
    "Export xlsx": exporting("xlsx"),
    "Export JSON": exporting("json"),
    "Dry run, CSV": importing(csv, true),
    "Dry run, xlsx": importing(scratch("export.xlsx"), true),
    "Dry run, ods": importing(ods, true),
    "Dry run, JSON": importing(scratch("export.json"), true),
    "Dry run by the command": () => run(process.execPath, command),
    "Import CSV, for which writes wait": importing(csv, false),
  };

  const during = (work: () => Promise<unknown>): Promise<Times> => probed(api, id, light.token, work);
  await during(() => sleep(WINDOW_MS));
  const normal = await during(() => sleep(3 * WINDOW_MS));
  const [reads, writes] = [p99(normal.reads), p99(normal.writes)];
  printHeader(
    `${title}, ${ROWS} rows: p99 in ms (normally ${reads.toFixed(1)} and ${writes.toFixed(1)})`,
    ...["Reads", "Ratio (target 3)", "Writes", "Ratio (target 3)"],
  );
  for (const [name, work] of Object.entries(works)) {
    const times = await during(work);
    const [read, write] = [p99(times.reads), p99(times.writes)];
    printRow(name, ...[read, read / reads, write, write / writes].map((each) => each.toFixed(1)));
  }
}

writeFileSync(
  SPECIFICATION,
  `${readFileSync(SALES, "utf8")}
## 9. Business constants and limits

| Name | Value | Meaning |
| --- | --- | --- |
| MAX_REQUESTS_PER_MINUTE | 1000000000 | Never reached |
`,
);
const csv = salesFile(ROWS);
const ods = await odsFile(csv);
const databases = process.env.DRY_RUN_ON ?? "sqlite postgres";
if (databases.includes("sqlite")) await measure("SQLite", scratch("dry-run.db"), csv, ods);
if (databases.includes("postgres")) {
  const postgres = await startPostgres({ durable: true });
  await measure("PostgreSQL", postgres.url, csv, ods).finally(() => postgres.close());
}
agent.destroy();
