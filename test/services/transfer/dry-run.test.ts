import { afterAll, beforeAll, expect, test, vi } from "vitest";
import type { ImportReport } from "../../../src/common/protocol/transfer.ts";
import { entityOf } from "../../../src/language/model/lookup.ts";
import { createRecord, operator } from "../../../src/runtime/engine/index.ts";
import { execute, firstRow } from "../../../src/runtime/storage/database.ts";
import { tableOf } from "../../../src/runtime/storage/schema/tables.ts";
import { ShadowTables } from "../../../src/runtime/storage/shadow-tables.ts";
import { everythingStored, type Opened, ok, open, seeded } from "../../runtime/engine/support.ts";
import { onPostgres } from "../../support/database.ts";
import { importing, sendImport } from "./support.ts";

const SPEC = {
  entities: `### Product
    - Unique: Code
    Field | Type | Default
    Name | text
    Code | integer
    Stock | integer | 40
    ### Booking
    - Unique: Ticket
    Field | Type
    Number | sequence B-{000}
    Ticket | text
    Product | Product
    Extras | many Product
    Amount | integer
    Due | date
    Place | integer
    ### Note
    Field | Type
    Text | text`,
  states: `### Booking
    - Starts: Open
    - On create: product.stock := product.stock - amount; place := count(Booking[product = this.product])
    Action | From | To | By | After
    Expire | Open | Late | timer | due`,
  validations: `Entity | Rule | Error
    Product | stock >= 0 | "Sold out."
    Booking | sum(Booking[due = this.due].amount) <= 30 | "The day is full."`,
  calls: "### Tell\n- For: Booking\n- On: create, update\n- Run: tell",
  constants: "Name | Value | Meaning\nMAX_IMPORT_ROWS | 150 | Few",
};

let opened: Opened;
beforeAll(async () => {
  opened = await open(SPEC, { functions: { tell() {} }, log() {} });
  for (const code of [1, 2, 3]) await opened.of("product").add({ name: `Product ${code}`, code });
});
afterAll(() => opened.app.close());

/** Without the ids of new records, and the times. */
function comparable(report: ImportReport) {
  const preview = report.preview.map(
    ({ record: { id, created_at, updated_at, ...record }, before, ...rest }) => {
      return { ...rest, record, before };
    },
  );
  return { ...report, stored: null, preview };
}

const notes = (count: number) => `Text\n${"A note\n".repeat(count)}`;

test("a dry run reports what the import then does, and stores nothing", async () => {
  const random = seeded(3);
  const seen = new Set<string>();
  for (const [count, match] of [[6], [40], [8, "ticket"], [30, "ticket"]] as const) {
    const rows = Array.from({ length: count }, (_, index) => {
      const ticket = count > 10 ? random(60) : index;
      return `T${ticket},${1 + random(3)},${1 + random(3)},${1 + random(5)},2099-01-0${1 + random(2)}`;
    });
    const file = ["Ticket,Product,Extras,Amount,Due", ...rows].join("\n");
    await opened.app.jobs.runDue();
    const before = await everythingStored(opened.app);
    const dry = await importing(opened.app.engine, "booking", file, { match, dryRun: true });
    expect(await everythingStored(opened.app)).toEqual(before);
    const real = await importing(opened.app.engine, "booking", file, { match });
    expect(comparable(dry)).toEqual(comparable(real));
    for (const { code, detail } of real.failures) seen.add(code === "DUPLICATE" ? code : detail);
    if (real.stored) seen.add(real.updated > 0 ? "updated" : "created");
  }
  expect([...seen]).toEqual(expect.arrayContaining(["created", "updated", "DUPLICATE", "The day is full."]));
});

test("Unique, sequences, matches and rules by key copy no table whole", async () => {
  await importing(opened.app.engine, "booking", "Ticket,Product,Amount\nK0,1,1\nK1,1,1");
  const sent: string[] = [];
  const run = ShadowTables.prototype.run;
  vi.spyOn(ShadowTables.prototype, "run").mockImplementation(function* (this: ShadowTables, work) {
    const steps = run.call(this, work);
    let step = steps.next();
    for (; !step.done; step = steps.next(yield step.value)) sent.push(step.value.sql);
    return step.value;
  });
  const file = "Ticket,Product,Amount\nNew,1,1\nK0,2,1\nK1,2,1";
  const report = await importing(opened.app.engine, "booking", file, { match: "ticket", dryRun: true });
  expect(report).toMatchObject({ created: 1, updated: 2 });
  const copies = sent.filter((sql) => /^INSERT INTO ".* stored WHERE /.test(sql));
  expect(copies.length).toBeGreaterThan(0);
  expect(copies.filter((sql) => !sql.endsWith("= ?"))).toEqual([]);
});

test("others write to the same table and counter during a dry run, which does not see them", async () => {
  const { engine } = opened.app;
  const product = await opened.of("product").add({ code: 9 });
  const input = { product, amount: 1 };
  const [first, other, second] = await engine.inBatches(
    operator("import"),
    { dryRun: true },
    async (batches) => {
      const create = async () =>
        JSON.parse((await batches((begin) => createRecord(begin(), "booking", input, {}))).json);
      return [await create(), await ok(opened.of("booking").create(input)), await create()];
    },
  );
  expect([other.number, other.place, second.place]).toEqual([first.number, first.place, first.place + 1]);
});

test.runIf(onPostgres)(
  "a table that was small when it was analysed is not scanned for each row",
  async () => {
    const { engine } = opened.app;
    await engine.database.write(() => execute("ANALYZE product"));
    const scans = () => firstRow("SELECT pg_stat_get_xact_numscans(to_regclass('public.product'))");
    for (const dryRun of [true, false]) {
      await engine.inBatches(operator("import"), { dryRun }, async (batches) => {
        const before = await batches(scans);
        for (const code of [101, 102])
          await batches((begin) => createRecord(begin(), "product", { code }, {}));
        expect(await batches(scans)).toEqual(before);
      });
    }
  },
);

test("a file with too many rows is refused at its survey, its dry run and its import", async () => {
  const { admin, of } = opened;
  for (const [path, dryRun] of [["note/columns"], ["note", true], ["note", false]] as const) {
    const { status, body } = await sendImport(admin, path, notes(151), { dryRun });
    expect([status, body.detail]).toEqual([413, expect.stringMatching(/150 rows.*ninefold import/)]);
  }
  expect(await of("note").column("text")).toEqual([]);
  expect(await ok(sendImport(admin, "note", notes(150)))).toMatchObject({ stored: true, created: 150 });
});

test("an import that runs out of time is undone, and the write that waited for it is stored", async () => {
  const { app, of } = opened;
  const count = async () => (await ok(of("note").list({ count: true }))).count;
  const before = await count();
  let waiting: Promise<string> | undefined;
  const late = importing(app.engine, "note", notes(1000), {
    limits: { rows: 1000, milliseconds: 60_000 },
    onProgress({ stage }: { stage: string }) {
      if (stage !== "storing" || waiting) return;
      waiting = of("note").add({ text: "Mine" });
      const now = performance.now.bind(performance);
      vi.spyOn(performance, "now").mockImplementation(() => now() + 60_000);
    },
  });
  await expect(late).rejects.toThrow(/60 seconds, so nothing was stored.*at most 100 rows/);
  await waiting;
  expect(await count()).toBe(before + 1);
});

test("an import with a deadline indexes its words as it goes, and not all in the time after it", async () => {
  const { engine } = opened.app;
  await engine.inBatches(operator("import"), { milliseconds: 60_000 }, async (batches) => {
    for (let step = 0; step < 5; step++) {
      await batches(function* (begin) {
        for (let row = 0; row < 15; row++) yield* createRecord(begin(), "note", { text: "Word" }, {});
      });
    }
    const table = tableOf(entityOf(engine.model, "note"));
    expect(await batches(() => engine.database.dialect.search.isBehind(table))).toBe(false);
  });
});
