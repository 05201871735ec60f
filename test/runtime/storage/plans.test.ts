import { hash } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { type ListOptions, operator } from "../../../src/runtime/engine/api.ts";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { execute, type Request } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { indexesOf } from "../../../src/runtime/storage/schema/indexes.ts";
import { SQLITE } from "../../../src/runtime/storage/sqlite/dialect.ts";
import { freshDatabase } from "../../support/database.ts";
import { watchReads } from "../../support/statements.ts";
import { type Fields, type Sections, specOf, times } from "../engine/support.ts";

const CLI = operator("cli");

const ENTITIES = `
  ### Shelf
  Field | Type | Formula
  Name | text
  Held | integer | sum(boxes.stock)
  ### Box
  Field | Type | Formula
  Name | text
  Shelf | Shelf as boxes
  Stage | one of New, Who's next?, Done
  Size | one of Small, Large
  Stock | integer
  Least | integer
  Weight | decimal(2)
  Hidden | boolean
  Due | date
  Share | decimal(2) | stock / shelf.held`;

const SCREENS = `
  Screen | Route | View | Of | Shows | Where | Sort
  Open | /open | list | Box | Name, Shelf, Share | stage != "Done" | due
  Low | /low | list | Box | Name | stock <= least and not(hidden) | stock
  Sizes | /sizes | board by Size | Box | Name | stage in ["New", "Who's next?"] | -due
  Days | /days | calendar by Due | Box | Name | stage in ["New"]`;

/** The summaries are looked for, and kept up, around the statement of a page. */
function pageAmong(statements: readonly Request[]) {
  return statements.find(({ sql }) => sql.includes(" ORDER BY ")) as Request;
}

/** Gives a function that opens one database, and notes the statements of each list. */
async function place() {
  const { location, remove } = await freshDatabase();
  let close = async () => {};
  onTestFinished(async () => {
    await close();
    await remove();
  });
  return async (sections: Sections) => {
    await close();
    const { model, diagnostics } = compileSpec(specOf(sections));
    if (!model) throw new Error(JSON.stringify(diagnostics));
    const { database, statementsOf } = watchReads(await openDatabase(location));
    const engine = await openEngine({ model, database });
    close = engine.close;
    async function list(options: ListOptions, entity = "box") {
      let page: { items: Fields[] } = { items: [] };
      const statements = await statementsOf(async () => {
        page = JSON.parse(await engine.list(CLI, entity, options));
      });
      return { ...page, statements };
    }
    async function planOf({ sql, parameters }: Request) {
      const explain = database.dialect === SQLITE ? "EXPLAIN QUERY PLAN" : "EXPLAIN";
      return (await database.query({ sql: `${explain} ${sql}`, parameters })).join("\n");
    }
    return { engine, database, list, planOf, statementsOf };
  };
}

test("a list with references and formulas takes as many statements for 500 rows as for 5", async () => {
  const { engine, list } = await (await place())({ entities: ENTITIES, screens: SCREENS });
  const shelves = await times(250, (index) => engine.create(CLI, "shelf", { name: `Shelf ${index}` }));
  await times(500, (index) => engine.create(CLI, "box", { shelf: shelves[index % 250]?.id, stock: 3 }));
  for (const screen of [undefined, "open"]) {
    // By a filter, since a plain list that a busy machine slows is begun again among the slow reads.
    const where = "stock > 0";
    const [few, many] = [await list({ screen, where, limit: 5 }), await list({ screen, where, limit: 500 })];
    expect([few.items.length, many.items.length]).toEqual([5, 500]);
    expect(many.items[499]).toMatchObject({
      shelf: { title: expect.stringMatching(/^Shelf/) },
      share: "0.50",
    });
    // One asks whether the boxes have summaries, from which a shelf's total could be read.
    expect([few.statements.length, many.statements.length]).toEqual([2, 2]);
  }
});

test("a condition that a partial index could serve picks the same records as any other spelling of it", async () => {
  const { engine, list } = await (await place())({ entities: ENTITIES, screens: SCREENS });
  for (const stage of [null, "New", "Who's next?", "Done"]) {
    for (const stock of [null, 1, 2, 3]) {
      await engine.create(CLI, "box", { stage, stock, least: 2, weight: "1.50", hidden: stock === 1 });
    }
  }
  const counts = {
    'stage != "Done"': 12,
    'stage in ["Who\'s next?", "New"]': 8,
    'not(stage in ["New", "Done"])': 8,
    'stage in ["New", null]': 8,
    "stage != null": 12,
    "stock <= least": 8,
    "not(stock <= least)": 4,
    "stock < weight": 4,
    hidden: 4,
    'not(hidden) and stock > least and stage != "New"': 3,
  };
  for (const [where, count] of Object.entries(counts)) {
    const { items } = await list({ where });
    expect(items, where).toHaveLength(count);
    expect(items, where).toEqual((await list({ where: `if ${where} then true else false` })).items);
  }
});

test("screens added to a filled database are read from partial indexes, in their order", async () => {
  const open = await place();
  await (await open({ entities: ENTITIES })).database.write(() =>
    execute(`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 20000)
      INSERT INTO box (id, version, created_at, updated_at, stage, size, stock, "least", due)
      SELECT CAST(n AS text), 1, '2026-01-01T00:00:00.000Z', '2026-01-01T00:00:00.000Z',
        CASE WHEN n % 10 = 0 THEN 'New' ELSE 'Done' END, CASE WHEN n % 3 = 0 THEN 'Small' ELSE 'Large' END,
        n % 97, CASE WHEN n % 10 = 1 THEN 100 ELSE -1 END, '2026-03-01' FROM numbers`),
  );
  const { engine, database, list, planOf } = await open({ entities: ENTITIES, screens: SCREENS });
  await database.write(() => execute("ANALYZE box"));
  const partial = [...indexesOf(engine.model, database.dialect)].filter(([, sql]) => sql.includes(" WHERE "));
  expect(partial).toHaveLength(4);
  const asked: ListOptions[] = [
    { screen: "open" },
    { screen: "low" },
    { screen: "sizes", where: 'size = "Small"' },
    { screen: "days", where: 'due >= date("2026-03-01")', sort: "due" },
  ];
  const used = new Set<string | undefined>();
  for (const options of asked) {
    const { statements } = await list({ ...options, limit: 10 });
    const plan = await planOf(pageAmong(statements));
    used.add(partial.find(([name]) => plan.includes(name))?.[0]);
    expect(plan, options.screen).not.toMatch(/TEMP B-TREE|Sort/);
  }
  expect(used).toEqual(new Set(partial.map(([name]) => name)));
});

test("a screen may name more choices than an index's condition could hold", async () => {
  // The condition is stored compressed, so the names must differ throughout.
  const kinds = Array.from({ length: 500 }, (_, index) => `Kind ${hash("md5", String(index))}`);
  const { engine, list } = await (await place())({
    entities: `### Box\nField | Type\nKind | one of Other, ${kinds.join(", ")}`,
    screens: `Screen | View | Of | Where\nKnown | list | Box | kind in ${JSON.stringify(kinds)}`,
  });
  for (const kind of ["Other", kinds[7]]) await engine.create(CLI, "box", { kind });
  expect((await list({ screen: "known" })).items).toMatchObject([{ kind: kinds[7] }]);
});

const JOBS: Sections = {
  entities: `
    ### Job
    Field | Type
    Name | text
    ### Step
    Field | Type
    Job | part of Job as steps
    What | text`,
  states: "### Job\n- Starts: Open\n- Ends: Done\nAction | From | To\nFinish | Open | Done",
};

test("a lane of a reference starts from its index, already in order", async () => {
  const screens = "Screen | View | Of\nShelves | board by Shelf | Box";
  const { engine, database, list, planOf } = await (await place())({ entities: ENTITIES, screens });
  const shelves = await times(100, () => engine.create(CLI, "shelf", {}));
  await times(1000, (index) => engine.create(CLI, "box", { shelf: shelves[index % 100]?.id }));
  await database.write(() => execute("ANALYZE box"));
  const { items, statements } = await list({ screen: "shelves", lane: shelves[0]?.id, limit: 3 });
  expect(items).toHaveLength(3);
  const plan = await planOf(pageAmong(statements));
  expect(plan).toMatch(/SEARCH t0 USING INDEX .*\(shelf=\?\)|Index Cond: \(shelf = /);
  if (database.dialect === SQLITE) expect(plan).not.toContain("TEMP B-TREE");
});

test("a search of records and their parts starts from the word, even where an index has the list's order", async () => {
  const screens = "Screen | View | Of\nJobs | board | Job";
  const { engine, database, list, planOf } = await (await place())({ ...JOBS, screens });
  await database.write(function* () {
    yield* execute(`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
      INSERT INTO job (id, version, created_at, updated_at, state)
      SELECT CAST(n AS text), 1, '2026-01-01T00:00:00.000Z', '2026-01-01T00:00:00.000Z', 'Open' FROM numbers`);
    // A server samples its tables, and so takes a long lane for a short one.
    if (database.dialect === SQLITE) yield* execute("PRAGMA analysis_limit = 20");
    yield* execute("ANALYZE job");
  });
  await engine.create(CLI, "job", { name: "Zeppelin" });
  await engine.create(CLI, "job", { name: "Balloon", steps: [{ what: "Ask about a zeppelin" }] });
  const { items, statements } = await list({ screen: "jobs", lane: "Open", search: "zepp" }, "job");
  expect(items.map(({ name }) => name)).toEqual(["Zeppelin", "Balloon"]);
  const plan = await planOf(statements.at(-1) as Request);
  // PostgreSQL chooses by how many rows it expects, but never can from a subplan in a filter.
  if (database.dialect === SQLITE) expect(plan).toMatch(/SEARCH t0 USING .*\browid=\?\)/);
  else expect(plan).not.toMatch(/Filter: .*SubPlan.* OR /);
});

test.each([
  ['state = "Open"', ['("state")']],
  ['state in ["Open"]', ["(id) WHERE \"state\" IN ('Open')"]],
  ['state = "Done"', []],
  ["state in []", []],
])("a tile with %s has an index only if it counts work in hand", (where, expected) => {
  const screens = `Screen | View\nWork | dashboard\n### Work\nTile | Chart | Of | Measure | Where\nJobs | number | Job | count | ${where}`;
  const { model, diagnostics } = compileSpec(specOf({ ...JOBS, screens }));
  if (!model) throw new Error(JSON.stringify(diagnostics));
  const ofJobs = [...indexesOf(model, SQLITE).values()].flatMap((sql) => sql.split(' ON "job" ').slice(1));
  expect(ofJobs).toEqual(expected);
});

test("a grant through a reference gives every reader each record once, and sorts none for one who sees many", async () => {
  const { location, remove } = await freshDatabase();
  const { model } = compileSpec(
    specOf({
      entities: "### Shelf\nField | Type\nKeeper | User\n### Box\nField | Type\nShelf | Shelf\nOwner | User",
      grants:
        "Role | Who\nClerk | Staff\n\nRole | Can | Entity | Where\nClerk | read | Box | owner = me or shelf.keeper = me",
    }),
  );
  const { database, statementsOf } = watchReads(await openDatabase(location));
  const engine = await openEngine({ model, database });
  onTestFinished(() => engine.close().then(remove));
  // The first sees a third, the second few, and the third many of the newest and then none for long.
  const shows = [(at) => at % 3 === 0, (at) => at % 90 === 1, (at) => at % 3 === 2 && (at > 450 || at < 20)];
  const people = await times(3, async (at) => {
    const email = `clerk${at}@example.com`;
    const { id } = await engine.create(CLI, "user", { name: email, email, roles: ["Clerk"] });
    const shelf = await engine.create(CLI, "shelf", { keeper: id });
    return { id, shelf: shelf.id, actor: await engine.actorByEmail(email, "api"), boxes: [] };
  });
  for (let at = 0; at < 500; at++) {
    const person = people.find((_, which) => shows[which](at));
    const { id } = await engine.create(
      CLI,
      "box",
      at % 2 ? { owner: person?.id ?? null } : { shelf: person?.shelf ?? null },
    );
    person?.boxes.push(id);
  }
  for (const { actor, boxes } of people) {
    for (const sort of ["id", "-id"]) {
      const paged = [];
      for (let after: string | undefined = ""; after !== null; ) {
        const page = JSON.parse(await engine.list(actor, "box", { sort, limit: 4, after }));
        paged.push(...page.items.map(({ id }) => id));
        after = page.next;
      }
      expect(paged).toEqual(sort === "id" ? boxes : boxes.toReversed());
    }
  }
  if (database.dialect !== SQLITE) return;
  const [only, ...more] = await statementsOf(() =>
    engine.list(people[0].actor, "box", { sort: "-id", limit: 4 }),
  );
  const plan = await database.query({ ...only, sql: `EXPLAIN QUERY PLAN ${only.sql}` });
  expect([more, plan.filter((row) => /TEMP B-TREE|LIST SUBQUERY/.test(row.join()))]).toEqual([[], []]);
});

test("what waits for someone is found without passing their finished records", async () => {
  const { engine, database, statementsOf, planOf } = await (await place())({
    entities: "### Case\nField | Type\nEmail | email",
    states: "### Case\n- Starts: Open\n- Ends: Done\nAction | From | To | By\nClose | Open | Done | Member",
    grants: "Role | Can | Entity | Where\nMember | read | Case | email = me.email",
  });
  await engine.create(CLI, "user", { name: "Ann", email: "0@example.com" });
  await database.write(function* () {
    yield* execute(`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 20000)
      INSERT INTO "case" (id, version, created_at, updated_at, state, email)
      SELECT CAST(n AS text), 1, '2026-01-01T00:00:00.000Z', '2026-01-01T00:00:00.000Z',
        CASE WHEN n <= 100 THEN 'Open' ELSE 'Done' END, (n % 50) || '@example.com' FROM numbers`);
    yield* execute('ANALYZE "case"');
  });
  const ann = await engine.actorByEmail("0@example.com", "api");
  const statements = await statementsOf(async () => {
    const { items } = JSON.parse(await engine.list(ann, "case", { waiting: true, sort: "-id" }));
    expect(items.map(({ id }) => id)).toEqual(["50", "100"]);
  });
  const [used] = /_index__\w+/.exec(await planOf(statements.at(-1)));
  expect(indexesOf(engine.model, database.dialect).get(used)).toContain(`WHERE "state" NOT IN ('Done')`);
});
