import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { openEngine, operator, Problem } from "../../../src/runtime/engine/index.ts";
import { summariesOf } from "../../../src/runtime/engine/summaries/needs.ts";
import { foldSummaries, SUMMARIZED_FROM } from "../../../src/runtime/engine/summaries/upkeep.ts";
import { execute, executeAll, rows } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import {
  builtSummaries,
  dropSummaries,
  readableSummaries,
} from "../../../src/runtime/storage/summaries/tables.ts";
import { freshDatabase, onPostgres } from "../../support/database.ts";
import { watchReads } from "../../support/statements.ts";
import { bothWays, summarize } from "../../support/summaries.ts";
import { seeded, specOf } from "./support.ts";

const SOURCE = specOf({
  product: "A test.\n- Time zone: America/St_Johns",
  screens: `
    Screen | View | Of | Where
    Large | list | Job | fee > 100 and state != "Done"
    Lanes | board by Owner | Job
    Figures | dashboard
    ### Figures
    Tile | Chart | Of | Measure | By | Where
    Weekly | bar | Job | mean of Fee | week of Seen at
    Spent | bar | Job | mean of Time | Owner.Team | state = "Done"
    Timed | bar | Job | sum of Time | Fee in (0, 100)
    Priced | bar | Job | sum of Price | month of Due
    Dear | bar | Job | count | Price in (10)
    Parts | bar | Line | sum of Units | Kind | job.state != "Draft"
    Left | bar | Job | sum of Left | month of Seen at | state != "Done"
    Noted | bar | Note | count | Job.State`,
  entities: `
    ### User
    Field | Type
    Team | one of Red, Blue
    ### Job
    Field | Type | Formula
    Owner | User
    Contact | email
    Helpers | many User
    Fee | money
    Currency | currency
    Price | money in currency
    Time | duration
    Due | date
    Seen at | date-time
    Units | integer | sum(lines.units)
    Given | integer | sum(notes[stars > 1].stars)
    Left | integer | units - (given + spare)
    Spare | integer
    ### Line
    Field | Type
    Moved from | Job
    Job | part of Job as lines
    Kind | one of Labour, Goods
    Units | integer
    ### Note
    Field | Type
    Job | Job as notes
    Stars | integer`,
  states: `
    ### Job
    - Starts: Draft
    - Ends: Done
    Action | From | To | By | When | Does
    Open | Draft | Open | Clerk | owner = me
    Close | Open | Done | Lead | fee > 0 and owner.team = me.team
    Forget | Draft, Open, Done | | Admin | | forget contact`,
  grants: `
    Role | Who
    Clerk | Works
    Lead | Leads
    Client | Asks
    Helper | Helps

    Role | Can | Entity | Where | Fields
    Member | read | User
    Clerk | read | Job | owner = me
    Clerk | read | Job | state = "Done" | all except Fee, Currency, Spare
    Lead | read | Job | owner.team = me.team and state != "Draft"
    Client | read | Job | contact = me.email or due < today() | Due, Time
    Helper | read | Job | me in helpers
    Member | read | Note | can read(job)`,
});

const ROLES = [["Clerk"], ["Lead"], ["Client"], ["Clerk", "Lead"], ["Lead", "Helper"]];
const OPERATOR = operator("cli");

async function opened(source = SOURCE, location?: string) {
  const fresh = location ? null : await freshDatabase();
  const real = await openDatabase(location ?? fresh.location);
  const { database, statementsOf } = watchReads({ ...real, readWithin: (_, read) => real.read(read) });
  const { model, diagnostics } = compileSpec(source);
  expect(model, JSON.stringify(diagnostics)).not.toBeNull();
  const engine = await openEngine({ model, database, clock: () => Date.parse("2026-03-08T12:00:00Z") });
  onTestFinished(() => engine.close().then(fresh?.remove));
  const add = async (entity, input) => (await engine.create(OPERATOR, entity, input)).id;
  const built = () => database.read(builtSummaries);
  return { engine, add, built, statementsOf, location: location ?? fresh.location };
}

function everySummaryRow({ database }) {
  return database.read(function* () {
    const tables = (yield* rows(database.dialect.listTables))
      .flat()
      .filter((name) => name.startsWith("_summary__"));
    const found = [];
    for (const table of tables) found.push(...(yield* rows(`SELECT * FROM ${table}`)).map(String));
    return found;
  });
}

test("after any writes, folded or not, a summary gives each reader what a scan does", async () => {
  const { engine, add } = await opened();
  const next = seeded(7);
  const pick = (items) => items[next(items.length)];
  const maybe = (items) => pick([null, ...items, ...items]);
  const users = [];
  for (const [at, roles] of ROLES.entries())
    users.push(await add("user", { name: `U${at}`, email: `u${at}@example.com`, roles, team: "Red" }));
  const actors = await Promise.all(users.map((_, at) => engine.actorByEmail(`u${at}@example.com`, "api")));
  const values = () => ({
    owner: maybe(users),
    contact: maybe(["u2@example.com", "other@example.com"]),
    helpers: [pick(users)],
    // Ten of the largest overflow 64 bits.
    fee: maybe([
      "9999999999999999.99",
      "9999999999999999.99",
      "9999999999999999.99",
      "-0.01",
      "100",
      "100.01",
    ]),
    spare: maybe([1, 20]),
    currency: pick(["EUR", "JPY"]),
    price: maybe(["7", "10", "-3"]),
    time: maybe(["PT1H", "PT1S", "PT7M"]),
    due: maybe(["2026-02-28", "2026-03-01", "2026-04-01"]),
    // On either side of midnight there, on a Saturday and a Sunday.
    seen_at: maybe(["2026-03-08T03:29:59Z", "2026-03-08T03:30:00Z", "2026-03-15T02:30:00Z"]),
    lines: Array.from({ length: next(3) }, () => ({
      kind: maybe(["Labour", "Goods"]),
      units: maybe([1, -4, 9]),
    })),
  });
  const [jobs, notes] = [[], []];
  const addJob = async () => jobs.push(await add("job", values()));
  const writes = [
    addJob,
    async () => notes.push(await add("note", { job: maybe(jobs), stars: next(5) })),
    () =>
      engine.update(
        OPERATOR,
        "job",
        pick(jobs),
        Object.fromEntries(Object.entries(values()).filter(() => next(3) === 0)),
      ),
    () => engine.update(OPERATOR, "note", pick(notes), { job: maybe(jobs) }),
    () => engine.update(OPERATOR, "user", pick(users), { team: maybe(["Red", "Blue"]) }),
    () => engine.act(OPERATOR, "job", pick(jobs), "forget", {}),
    () => engine.delete(OPERATOR, "job", pick(jobs)),
    () => engine.delete(OPERATOR, "note", pick(notes)),
    // As an operator's own SQL would.
    () =>
      engine.database.write(() =>
        execute("UPDATE job SET state = ? WHERE id IN (?, ?)", [
          pick(["Draft", "Open", "Done"]),
          pick(jobs),
          pick(jobs),
        ]),
      ),
  ];
  for (let count = 0; count < 20; count++) await addJob();
  for (let count = 0; count < 11; count++) await add("job", { owner: users[0], fee: "9999999999999999.99" });
  notes.push(await add("note", {}));
  await summarize(engine);
  const seen = new Set();
  for (let round = 0; round < (onPostgres ? 2 : 4); round++) {
    for (let count = 0; count < 40; count++)
      await pick([...writes, writes.at(-1)])().catch((error) => expect(error).toBeInstanceOf(Problem));
    if (round % 2 === 1) await summarize(engine);
    for (const [at, actor] of actors.entries()) {
      if (onPostgres && at % 2 !== round % 2) continue;
      for (const { aggregation, scanned, summarized } of await bothWays(
        engine,
        actor,
        ({ selection }) => selection.entity.name !== "user",
      )) {
        const what = `${ROLES[at]} ${aggregation.selection.entity.name} ${JSON.stringify(aggregation.measure)} in round ${round}`;
        if (at < 2 && aggregation.measured?.kind !== "literal") expect(summarized, what).not.toBeNull();
        if (summarized !== null) expect(summarized, what).toBe(scanned);
        seen.add(summarized);
      }
    }
  }
  expect(seen.size).toBeGreaterThan(onPostgres ? 30 : 60);
  expect([...seen].some((answer) => /^"\d{18}\.\d\d"$/.test(answer))).toBe(true);
});

test("what is forgotten or erased stays in no summary", async () => {
  const { engine, add } = await opened();
  const [first, second] = [await add("job", { contact: "gone1@example.com" }), await add("job", {})];
  await summarize(engine);
  await engine.update(OPERATOR, "job", second, { contact: "gone2@example.com" });
  const left = async () => [...new Set(String(await everySummaryRow(engine)).match(/gone\d/g))].sort();
  expect(await left()).toEqual(["gone1", "gone2"]);
  await engine.act(OPERATOR, "job", first, "forget", {});
  expect(await left()).toEqual(["gone2"]);
  await engine.delete(OPERATOR, "job", second);
  await engine.deleted.erase(OPERATOR, second);
  expect(await left()).toEqual([]);
});

test("a table that has grown gets summaries, which lists and totals read and migrations keep true", async () => {
  const first = await opened();
  await first.add("note", { stars: 2 });
  const copy = `INSERT INTO note (id, version, created_at, updated_at, stars)
    WITH RECURSIVE copy (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < ${SUMMARIZED_FROM})
    SELECT id || n, version, created_at, updated_at, stars FROM note, copy`;
  await first.engine.database.write(() => execute(copy));
  expect(await first.built()).toEqual(new Map());

  async function read({ engine, statementsOf }, field: string) {
    let answers = [];
    const statements = await statementsOf(async () => {
      const { count } = JSON.parse(await engine.list(OPERATOR, "note", { limit: 0, count: true }));
      answers = [count, (await engine.totals(OPERATOR, "note", { measure: `sum:${field}` })).items[0].value];
    });
    return [...answers, statements.some(({ sql }) => /FROM "note" t0/.test(sql)) ? "scanned" : "summarized"];
  }
  const second = await opened(SOURCE, first.location);
  expect([...(await second.built()).keys()]).toEqual(["note"]);
  expect(await read(second, "stars")).toEqual([5001, 10_002, "summarized"]);

  // Changes that were left unfolded are folded at a start.
  await second.engine.database.write(() => execute("UPDATE note SET stars = 3 WHERE id LIKE '%0'"));
  await second.engine.database.write(() => execute("UPDATE note SET stars = 2"));
  const later = await opened(SOURCE, first.location);
  expect((await everySummaryRow(later.engine)).length).toBeLessThan(20);

  // A node that runs the earlier specification finds its summaries gone, and scans.
  const regrouped = await opened(SOURCE.replace("count | Job.State", "count | Job.Due"), first.location);
  await first.add("note", { stars: 5 });
  expect(await read(regrouped, "stars")).toEqual([5002, 10_007, "summarized"]);
  expect(await read(first, "stars")).toEqual([5002, 10_007, "scanned"]);

  const renamed = await opened(
    SOURCE.replace("Stars | integer", "Marks (was Stars) | decimal(1)").replaceAll("stars", "marks"),
    first.location,
  );
  expect(await read(renamed, "marks")).toEqual([5002, "10007.0", "summarized"]);
});

test.runIf(onPostgres)(
  "a fold in a held write loses nothing that another tool commits meanwhile",
  async () => {
    const { engine, add, location } = await opened();
    await summarize(engine);
    await add("note", { stars: 2 });
    const tool = new pg.Client(location);
    await tool.connect();
    await tool.query("BEGIN; UPDATE note SET stars = 3");
    const { runtime } = engine.unitOfWork(OPERATOR);
    await engine.database.hold("write", async (step) => {
      const work = foldSummaries(runtime);
      for (let next = work.next(); !next.done; ) {
        // It commits when the fold waits for it, or else just before the changes are deleted.
        if (/LOCK TABLE|^DELETE FROM \w+$/.test(next.value.sql)) await tool.query("COMMIT");
        next = work.next(await step(rows(next.value.sql, next.value.parameters)));
      }
    });
    await tool.end();
    expect((await engine.totals(OPERATOR, "note", { measure: "sum:stars" })).items[0].value).toBe(3);

    // Nor does a read that began before the summaries were made anew find them empty.
    await engine.database.hold("read", async (step) => {
      expect((await step(readableSummaries(runtime.dialect))).has("note")).toBe(true);
    });
    await engine.database.hold("read", async (step) => {
      const name = (await engine.database.read(builtSummaries)).get("note");
      await engine.database.write(() => dropSummaries(runtime.dialect, "note", name));
      await summarize(engine);
      const readable = await step(readableSummaries(runtime.dialect));
      expect([readable.has("note"), readable.has("job")]).toEqual([false, true]);
    });
  },
);

test("summaries follow another tool that empties tables", async () => {
  const { engine, add } = await opened();
  const job = await add("job", { fee: "5", lines: [{ units: 2 }] });
  await add("note", { job, stars: 3 });
  await summarize(engine);
  await add("note", { job, stars: 4 });
  const tables = ["note", "line", "job"];
  const emptying = onPostgres ? ["TRUNCATE job CASCADE"] : tables.map((table) => `DELETE FROM ${table}`);
  await engine.database.write(() => executeAll(emptying));
  await add("note", { stars: 1 });
  const total = async (entity, measure) =>
    (await engine.totals(OPERATOR, entity, { measure })).items[0].value;
  expect([
    await total("job", "count"),
    await total("line", "sum:units"),
    await total("note", "sum:stars"),
  ]).toEqual([0, 0, 1]);
  await summarize(engine);
  expect(String(await everySummaryRow(engine))).not.toContain("Draft");
});

test("a unique field is the key of no summary, which would be as large as the table", async () => {
  const { engine } = await opened(
    specOf({
      screens: `
        Screen | View
        Figures | dashboard
        ### Figures
        Tile | Chart | Of | By
        Codes | bar | Shelf | Code
        Aisles | bar | Shelf | Aisle`,
      entities: "### Shelf\n- Unique: Code\nField | Type\nCode | text\nAisle | text",
      grants: "Role | Can | Entity\nMember | read | Shelf",
    }),
  );
  const { columns } = summariesOf(engine.unitOfWork(OPERATOR).runtime, engine.model.entities.get("shelf"));
  expect(columns.map(({ field }) => field.name).filter((name) => name !== "created_at")).toEqual(["aisle"]);
});
