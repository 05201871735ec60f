import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../src/common/values/duration.ts";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { type Actor, type Engine, type ListOptions, operator } from "../../../src/runtime/engine/api.ts";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { MOST_PER_TABLE } from "../../../src/runtime/engine/read/order-indexes.ts";
import { updateSummaries } from "../../../src/runtime/engine/summaries/upkeep.ts";
import { execute, type Request, TooSlow } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { storedOrders } from "../../../src/runtime/storage/orders/registry.ts";
import { builtSummaries } from "../../../src/runtime/storage/summaries/tables.ts";
import { Dice } from "../../judge/dice.ts";
import { freshDatabase, onPostgres } from "../../support/database.ts";
import { EVERY_ORDER } from "../../support/orders.ts";
import { watchReads } from "../../support/statements.ts";
import { type Fields, type Sections, specOf, times } from "../engine/support.ts";
import { traces } from "../erasure/support.ts";

const CLI = operator("cli");
const SIZES = ["Small", "Large", "Huge"];
const NAMES = ["Äpfel", "apfel", "Zebra", "J-2", "J-10", "J-02", null];

const SPEC: Sections = {
  screens: 'Screen | View | Of | Where | Sort\nBig | list | Job | size != "Small" | name',
  entities: `
    ### Shop
    Field | Type
    Name | text
    ### Job
    Field | Type
    Name | text
    Size | one of ${SIZES.join(", ")}
    Hours | integer
    Due | date
    Shop | Shop
    Owner | User`,
  grants: `
    Role | Can | Entity | Where
    Member | read | Job | owner = me
    Member | read | Shop | name != "Zebra"`,
};

/** Gives a function that opens one database. */
async function place() {
  const { location, remove } = await freshDatabase();
  const engines: Engine[] = [];
  const time = { now: Date.UTC(2030, 0, 1) };
  onTestFinished(async () => {
    for (const engine of engines) await engine.close();
    await remove();
  });
  async function open(sections: Sections = SPEC) {
    const { model, diagnostics } = compileSpec(specOf(sections));
    if (!model) throw new Error(JSON.stringify(diagnostics));
    const opened = await openDatabase(location);
    const readWithin = vi.fn((_, read) => opened.read(read));
    const { database, statementsOf } = watchReads({ ...opened, readWithin });
    const engine = await openEngine({ model, database, clock: () => time.now, orderThresholds: EVERY_ORDER });
    engines.push(engine);
    const list = async (options: ListOptions, actor = CLI) =>
      JSON.parse(await engine.list(actor, "job", options));
    return {
      engine,
      database,
      list,
      readWithin,
      statementsOf,
      async use(options: ListOptions, actor = CLI) {
        await list({ ...options, limit: 1 }, actor);
        await engine.orderIndexes.maintain();
      },
      async paged(options: ListOptions, actor: Actor = CLI) {
        const ids: string[] = [];
        let after: string | undefined;
        do {
          const page = await list({ limit: 5, ...options, after }, actor);
          ids.push(...page.items.map(({ id }: Fields) => id));
          after = page.next ?? undefined;
        } while (after);
        return ids;
      },
      states: async () => (await database.read(storedOrders)).map(({ state }) => state),
      /** Past the engine, as another tool would. */
      fill: (count: number) =>
        database.write(() =>
          execute(`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
            INSERT INTO job (id, version, created_at, updated_at, name, hours)
            SELECT CAST(n AS text), 1, '2026-01-01T00:00:00.000Z', '2026-01-01T00:00:00.000Z', 'J-' || n, n FROM numbers`),
        ),
    };
  }
  return { open, location, time };
}

/** The order of records as their reader is shown them, worked out without the database. */
function sortedBy(sort: string, records: Fields[]) {
  const { compare } = new Intl.Collator("en-US", { numeric: true });
  const comparisons = [...sort.split(","), "id"].map((key) => (a: Fields, b: Fields) => {
    const name = key.replace("-", "");
    const [left, right] = [a, b].map(({ [name]: value }) =>
      name === "size" && value
        ? SIZES.indexOf(value as string)
        : value instanceof Object
          ? (value as Fields).title
          : value,
    ) as [string, string];
    if (left === null || right === null) return Number(left === null) - Number(right === null);
    const order =
      name === "name" || name === "shop" ? compare(left, right) : Number(left > right) - Number(left < right);
    return key === name ? order : -order;
  });
  return records
    .toSorted((a, b) => comparisons.reduce((order, next) => order || next(a, b), 0))
    .map(({ id }) => id);
}

test("with its index, a list has the same records in the same order after any writes, on any node", async () => {
  const { open } = await place();
  const [node, other] = [await open(), await open()];
  const { engine } = node;
  const dice = new Dice(20);
  const users = await times(2, (n) =>
    engine.create(CLI, "user", { name: `U${n}`, email: `u${n}@example.com` }),
  );
  const member = (await engine.actorByEmail("u0@example.com", "api")) as Actor;
  const shops = await times(NAMES.length, (n) => engine.create(CLI, "shop", { name: NAMES[n] }));
  const input = () => ({
    name: dice.pick(NAMES),
    size: dice.pick([...SIZES, null]),
    hours: dice.pick([-1, 0, 2, 10, null]),
    due: dice.pick(["2030-01-02", "2029-12-31", null]),
    shop: dice.pick([...shops, null])?.id ?? null,
    owner: dice.pick(users).id,
  });
  const ids = (await times(50, () => engine.create(CLI, "job", input()))).map(({ id }) => id);
  const questions: [ListOptions, Actor][] = [
    ...["name", "-name", "size,-hours", "-due,-id", "shop", "-shop", "-owner,hours"].map(
      (sort): [ListOptions, Actor] => [{ sort }, member],
    ),
    [{ sort: "shop,-id" }, CLI],
    [{ sort: "-hours", screen: "big" }, member],
    [{ sort: "name", screen: "big" }, member],
    [{ sort: "name", where: "hours > 0" }, member],
    [{ sort: "due", where: "size = null" }, CLI],
  ];
  for (const [options, actor] of questions) await node.use(options, actor);
  expect(new Set(await node.states())).toEqual(new Set(["ready"]));
  await other.engine.orderIndexes.maintain();

  for (let round = 0; round < 4; round++) {
    for (const [options, actor] of questions) {
      const { items } = await node.list({ ...options, sort: "id", limit: 100 }, actor);
      const expected = sortedBy(options.sort as string, items);
      const limit = [1, 5, 11, 50][round] as number;
      let after: string | undefined;
      for (const start of expected.length > limit ? [0, limit] : [0]) {
        const statements = await node.statementsOf(async () => {
          const page = await node.list({ ...options, limit, after }, actor);
          const found = page.items.map(({ id }: Fields) => id);
          expect(found, JSON.stringify(options)).toEqual(expected.slice(start, start + limit));
          after = page.next;
        });
        // Past the last title of a reference, the ids give the order.
        if (!engine.database.remote && (start === 0 || round === 0))
          expect(statements.some(({ sql }) => /FROM _order__/.test(sql))).toBe(true);
      }
      expect(await node.paged({ ...options, limit: 7 }, actor), JSON.stringify(options)).toEqual(expected);
    }
    for (let step = 0; step < 12; step++) {
      const writer = dice.pick([engine, other.engine]);
      ids.push((await writer.create(CLI, "job", input())).id);
      await writer.update(CLI, "job", dice.pick(ids), dice.pick([input(), { size: input().size }]));
      await writer.delete(CLI, "job", ids.splice(dice.below(ids.length), 1)[0] as string);
    }
    await engine.update(CLI, "shop", dice.pick(shops).id, { name: dice.pick(NAMES) });
  }
});

test("a picker pages through the index of titles, and a title that is a choice sorts as text", async () => {
  const { open } = await place();
  const entities = `### Kind\n- Title: Size\nField | Type\nSize | one of ${SIZES.join(", ")}
    ### Job\nField | Type\nName | text\nHours | integer\nKind | Kind\nAfter | Job`;
  const { engine, fill, use, list, statementsOf } = await open({ entities });
  for (const size of SIZES)
    await engine.create(CLI, "job", { kind: (await engine.create(CLI, "kind", { size })).id });
  await fill(30);
  await use({ sort: "kind" });
  const { items } = await list({ sort: "kind", limit: 3 });
  expect(items.map(({ kind }: { kind: Fields }) => kind.title)).toEqual(["Huge", "Large", "Small"]);
  const statements = await statementsOf(async () => {
    const first = await engine.choices(CLI, "job", { field: "after" });
    const second = await engine.choices(CLI, "job", { field: "after", after: first.next });
    const titles = [...first.items, ...second.items].map(({ title }) => title);
    expect(titles).toEqual([...Array.from({ length: 30 }, (_, n) => `J-${n + 1}`), null, null, null]);
  });
  if (!engine.database.remote) expect(statements.some(({ sql }) => /FROM _order__/.test(sql))).toBe(true);
});

test("a build that is cut short is finished by the next node, and the index then gives the order", async () => {
  const { open } = await place();
  const first = await open();
  await first.fill(3000);
  const { orderIndexes } = first.database.dialect;
  const { build } = orderIndexes;
  // On SQLite one batch is stored. On PostgreSQL the build is ended as it begins.
  vi.spyOn(orderIndexes, "build").mockImplementationOnce(async (database, name) => {
    first.engine.orderIndexes.stop();
    const building = build(database, name);
    if (database.remote) await Promise.allSettled([building, database.close()]);
    return building;
  });
  await first.use({ sort: "-name" });
  await first.engine.close();

  const next = await open();
  expect(await next.states()).toContain("building");
  expect((await next.list({ sort: "-name", limit: 1 })).items).toMatchObject([{ name: "J-3000" }]);
  await next.engine.orderIndexes.maintain();
  expect(new Set(await next.states())).toEqual(new Set(["ready"]));
  await next.database.write(() => execute("ANALYZE job"));
  const statements = await next.statementsOf(() => next.list({ sort: "-name" }));
  const { sql, parameters } = statements.at(-1) as Request;
  const explain = next.database.remote ? "EXPLAIN" : "EXPLAIN QUERY PLAN";
  const plan = (await next.database.query({ sql: `${explain} ${sql}`, parameters })).join("\n");
  expect(plan).toContain("_order__");
  expect(plan).not.toMatch(/TEMP B-TREE|Sort/);
  expect(await next.paged({ sort: "-name", limit: 500 })).toEqual(
    Array.from({ length: 3000 }, (_, n) => String(3000 - n)),
  );
  // Too few rows pass for the index to find them soon.
  expect(await next.paged({ sort: "-name", where: "hours < 3 or hours > 2999" })).toEqual(["3000", "2", "1"]);
});

test("indexes are capped, give way when idle, go when unused, and follow a migration", async () => {
  const { open, time } = await place();
  const plain = { ...SPEC, screens: "none" };
  const node = await open(plain);
  await node.fill(3);
  const columns = ["name", "size", "hours", "due", "version"];
  const sorts = columns.flatMap((one) => columns.flatMap((two) => (one === two ? [] : `${one},-${two}`)));
  const names = async () => (await node.database.read(storedOrders)).map(({ name }) => name);
  for (const sort of sorts.slice(0, MOST_PER_TABLE + 1)) await node.use({ sort });
  const full = await names();
  expect(full).toHaveLength(MOST_PER_TABLE);

  time.now += 20 * MINUTE_MS;
  await node.use({ sort: "-name" });
  expect((await names()).filter((name) => !full.includes(name))).toHaveLength(1);
  expect(await names()).toHaveLength(MOST_PER_TABLE);
  time.now += 8 * DAY_MS;
  await node.use({ sort: "-name" });
  expect(await names()).toHaveLength(1);

  const entities = SPEC.entities?.replace("Due | date", "Day | date");
  await node.use({ sort: "due" });
  const edited = await open({ ...plain, entities, product: "A test.\n- Locale: sv" });
  expect(await edited.states()).toEqual([]);
  await edited.engine.create(CLI, "job", { name: "Äpfel" });
  await edited.use({ sort: "-name" });
  expect((await edited.list({ sort: "-name", limit: 1 })).items).toMatchObject([{ name: "Äpfel" }]);
  // The node that has not been restarted makes none.
  time.now += DAY_MS;
  await node.use({ sort: "hours" }).catch(() => {});
  expect(await edited.states()).toEqual(["ready"]);
});

test("a page that times out is told to wait for its index, and paging goes on as that comes and goes", async () => {
  const { open, time } = await place();
  const node = await open({ ...SPEC, screens: "none" });
  await node.fill(8);
  const sort = "-name";
  const timingOut = () => {
    node.readWithin.mockRejectedValueOnce(new TooSlow());
    return node.list({ sort, where: "hours > 0" });
  };
  await expect(timingOut()).rejects.toMatchObject({ code: "BUSY" });
  await node.engine.orderIndexes.idle();
  expect(await node.states()).toEqual(["ready"]);
  await expect(timingOut()).rejects.toMatchObject({ code: "BAD_REQUEST" });

  const pages = [await node.list({ sort, limit: 2 })];
  for (const days of [8, 8, 0]) {
    time.now += days * DAY_MS;
    await node.engine.orderIndexes.maintain();
    time.now += days * DAY_MS;
    await node.engine.orderIndexes.maintain();
    expect(await node.states()).toEqual(days > 0 ? [] : ["ready"]);
    pages.push(await node.list({ sort, limit: 2, after: pages.at(-1).next }));
    await node.engine.orderIndexes.idle();
  }
  expect(pages.flatMap(({ items }) => items.map(({ id }: Fields) => id)).join("")).toBe("87654321");
});

test("no key is left of what is erased or forgotten", async () => {
  const { open, location } = await place();
  const { engine, use, states } = await open({
    entities: "### Job\n- Unique: Name\nField | Type\nName | text\nMail | email",
    states:
      "### Job\n- Starts: Open\nAction | From | To | By | Does\nClear | Open | | Admin | forget name; forget mail",
  });
  // A sort key holds a number's digits as they are.
  const markers = ["1357913579", "2468024680", "9988776655"];
  const [erased, forgotten] = await times(3, (n) =>
    engine.create(CLI, "job", { name: `J ${markers[n]}`, mail: `${markers[n]}@example.com` }),
  );
  for (const sort of ["name", "-mail"]) await use({ sort });
  expect(await states()).toEqual(["ready", "ready"]);
  await engine.delete(CLI, "job", erased?.id as string);
  await engine.deleted.erase(CLI, erased?.id as string);
  await engine.act(CLI, "job", forgotten?.id as string, "clear", {});
  expect(await traces({ engine, databaseLocation: location }, markers)).toEqual(markers.slice(2));
});

test("an index keeps nothing of a deleted record, and outlasts other tools and a new ICU", async () => {
  const { open, location } = await place();
  const node = await open();
  const jobs = await times(3, (n) => node.engine.create(CLI, "job", { name: `J-${n + 9}`, size: "Huge" }));
  await node.use({ sort: "-name" });
  await node.engine.delete(CLI, "job", jobs[0]?.id as string);
  const namesInOrder = async () => (await node.list({ sort: "-name" })).items.map(({ name }: Fields) => name);
  const query = (sql: string) => node.database.query({ sql, parameters: [] });
  if (node.database.remote) {
    const own = "collnamespace = to_regnamespace(current_schema())";
    const files =
      "SELECT relfilenode FROM pg_class WHERE oid IN (SELECT to_regclass(name) FROM _order_index)";
    const before = await query(files);
    await node.database.write(() => execute(`UPDATE pg_collation SET collversion = '1' WHERE ${own}`));
    await node.engine.orderIndexes.maintain();
    expect(await query(files)).not.toEqual(before);
    expect(await query(`SELECT 1 FROM pg_collation WHERE ${own} AND collversion = '1'`)).toEqual([]);
    expect(await namesInOrder()).toEqual(["J-11", "J-10"]);
    return;
  }
  for (const { name } of await node.database.read(storedOrders))
    expect(await query(`SELECT count(*) FROM ${name}`)).toEqual([[2n]]);
  const tool = new Sqlite(location);
  tool.exec("UPDATE job SET name = 'J-100' WHERE name = 'J-10'; VACUUM; REINDEX");
  expect(tool.pragma("integrity_check", { simple: true })).toBe("ok");
  tool.close();
  expect(await namesInOrder()).toEqual(["J-100", "J-11"]);
  await node.engine.orderIndexes.maintain();
  expect(await query("SELECT 1 FROM _order_queue")).toEqual([]);
  expect(await namesInOrder()).toEqual(["J-100", "J-11"]);

  await node.fill(8);
  await node.engine.orderIndexes.maintain();
  await node.database.write(() =>
    execute(`REPLACE INTO job (id, version, created_at, updated_at, name)
      SELECT id, version, created_at, updated_at, name FROM job WHERE id = '8'`),
  );
  await node.engine.orderIndexes.maintain();
  expect(await node.paged({ sort: "-name" })).toHaveLength(10);
});

test.runIf(onPostgres)(
  "making summaries, and a migration, end a build that they would otherwise wait for",
  async () => {
    const { open } = await place();
    const node = await open();
    await node.fill(3);
    const { runtime } = node.engine.unitOfWork(CLI);
    const waiting =
      "SELECT 1 FROM pg_stat_progress_create_index WHERE relid = to_regclass('job') AND datname = current_database()";
    // A concurrent build waits for every older snapshot.
    const duringBuild = (alter: () => Promise<unknown>) =>
      node.database.hold("read", async () => {
        const building = node.use({ sort: "hours" });
        await vi.waitUntil(
          async () => (await node.database.query({ sql: waiting, parameters: [] })).length > 0,
          30_000,
        );
        await alter();
        await building;
      });
    await duringBuild(() => node.database.hold("write", (step) => step(updateSummaries(runtime, 0))));
    expect((await node.database.read(builtSummaries)).has("job")).toBe(true);
    await duringBuild(() => open({ ...SPEC, entities: `${SPEC.entities}\nNote | text` }));
    const next = await open({ ...SPEC, entities: `${SPEC.entities}\nNote | text` });
    await next.engine.orderIndexes.maintain();
    expect(await next.states()).toEqual(["ready"]);
  },
);
