import { expect, onTestFinished, test, vi } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { operator } from "../../../src/runtime/engine/api.ts";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { execute } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { SQLITE } from "../../../src/runtime/storage/sqlite/dialect.ts";
import { freshDatabase } from "../../support/database.ts";
import { type Sections, specOf, times } from "./support.ts";

const CLI = operator("cli");

/** An engine, and a function that says what some writes asked of the database and got back. */
async function metered(sections: Sections) {
  const { location, remove } = await freshDatabase();
  const database = await openDatabase(location);
  let asked = [];
  function* counted(work) {
    let step = work.next();
    while (!step.done) {
      const rows = yield step.value;
      // Words are indexed for many writes at once.
      if (!step.value.skipped && !step.value.sql.includes("_search__"))
        asked.push({ request: step.value, ids: String(rows).match(/-7[0-9a-f]{3}-/g)?.length ?? 0 });
      step = work.next(rows);
    }
    return step.value;
  }
  const { model, diagnostics } = compileSpec(specOf(sections));
  if (!model) throw new Error(JSON.stringify(diagnostics));
  const engine = await openEngine({
    model,
    database: { ...database, write: (work) => database.write(() => counted(work())) },
  });
  onTestFinished(() => engine.close().finally(remove));
  async function costOf(writes: () => Promise<unknown>) {
    asked = [];
    await writes();
    const plans =
      database.dialect === SQLITE ? asked.filter(({ request }) => request.sql.startsWith("SELECT")) : [];
    const steps = await Promise.all(
      plans.map(({ request }) => database.query({ ...request, sql: `EXPLAIN QUERY PLAN ${request.sql}` })),
    );
    const scans = steps
      .flat()
      .flatMap((step) => String(step.at(-1)).match(/^SCAN t\d+(?! VIRTUAL)\b.*/) ?? []);
    return { statements: asked.length, ids: asked.reduce((sum, { ids }) => sum + ids, 0), scans };
  }
  const add = async (entity, input = {}) => (await engine.create(CLI, entity, input)).id;
  return { engine, add, costOf };
}

const ENTITIES = `
  ### Ward
  Field | Type | Formula
  Code | integer
  Staff | integer | count(Nurse[ward = this])
  ### Nurse
  Field | Type
  Ward | Ward as nurses
  Code | integer
  ### Shift
  Field | Type
  Nurse | part of Nurse as shifts
  Ward | Ward
  ### Leave
  Field | Type
  Nurse | Nurse as leaves`;

/** These tie a record to its ward by a field of its own. */
const TIED = [
  "count(Nurse[ward = this and count(leaves) = 0]) < 9",
  "count(Nurse[code = this.code]) < 9",
  "staff < 9",
];

const TIED_THROUGH_OTHERS = [
  "count(Leave[nurse.ward = this]) < 9",
  "count(Nurse[some s in shifts satisfies s.ward = this]) < 9",
  "count(Nurse[count(shifts[ward = this]) > 0]) < 9",
];

test.each([...TIED, ...TIED_THROUGH_OTHERS])(
  "the cost of %s does not grow with other wards",
  async (rule) => {
    const stays = TIED.includes(rule) ? `Notice | Open, Full | | auto | ${rule}` : "";
    const { engine, add, costOf } = await metered({
      entities: ENTITIES,
      states: `### Ward\n- Starts: Open\nAction | From | To | By | When\nFill | Open | Full | auto | not(${rule})\n${stays}`,
      validations: `Entity | Rule | Error\nWard | ${rule} | "No."\nWard | staff <= old.staff + 1 | "No."`,
    });
    let code = 0;
    async function work() {
      const own = ++code;
      const [ward, other] = [await add("ward", { code: own }), await add("ward", { code: -own })];
      const nurse = await add("nurse", { ward, code: own, shifts: [{ ward }] });
      await add("leave", { nurse });
      await engine.update(CLI, "nurse", nurse, { ward: other, code: -own, shifts: [{ ward: other }] });
    }
    const alone = await costOf(work);
    await times(15, work);
    const { scans, ...cost } = await costOf(work);
    expect(cost).toEqual({ statements: alone.statements, ids: alone.ids });
    // A number that is sent in a form which SQLite cannot compare with the column would leave the index unused.
    if (rule.includes("code")) expect(scans).toEqual([]);
  },
);

test("autos that each wake all their siblings cost no more than their number", async () => {
  const { engine, add, costOf } = await metered({
    entities:
      "### Course\nField | Type | Default\nSeats | integer | 0\nBooked | integer | 0\n### Place\nField | Type\nCourse | Course",
    states: `### Place\n- Starts: Waiting\nAction | From | To | By | When | Does
      Book | Waiting | Booked | auto | course.booked < course.seats | course.booked := course.booked + 1`,
  });
  async function book(seats: number) {
    const course = await add("course");
    await times(seats, () => add("place", { course }));
    const { ids } = await costOf(() => engine.update(CLI, "course", course, { seats }));
    expect(JSON.parse((await engine.get(CLI, "course", course)).json).booked).toBe(seats);
    return ids;
  }
  expect(await book(40)).toBeLessThanOrEqual(2 * (await book(20)));
});

test("a write to a tree costs the same however many other trees there are", async () => {
  const { engine, add, costOf } = await metered({
    entities: `
      ### Topic
      Field | Type | Formula | Frozen when
      Parent | Topic
      Moved to | Topic
      Above | Topic | if moved_to != null then moved_to else parent
      Chain | many Topic | ancestors(this, parent) | hours = null
      Second | Topic | parent.parent | hours = null
      Hours | integer`,
    validations: `
      Entity | Rule
      Topic | sum(ancestors(this, parent).hours) < 100
      Topic | sum(chain.hours) < 100 and second.hours != 100
      Topic | sum(descendants(this, above).hours) < 100`,
  });
  const writes = async () => {
    const [top, other] = [await add("topic"), await add("topic")];
    const middle = await add("topic", { parent: top });
    const leaf = await add("topic", { parent: middle });
    await engine.update(CLI, "topic", middle, { parent: other, hours: 1 });
    await engine.delete(CLI, "topic", leaf);
  };
  const few = await costOf(writes);
  await times(30, async () => add("topic", { parent: await add("topic") }));
  expect(await costOf(writes)).toEqual(few);
  expect(few.scans).toEqual([]);
});

test("sums over one list take a few queries in all, and the latest entry checks no other", async () => {
  const { engine, add, costOf } = await metered({
    entities:
      "### Account\nField | Type\nName | text\n### Entry\nField | Type\nAccount | Account as entries\nDay | integer\nAmount | integer",
    states: `### Account\n- Starts: Open\nAction | From | By | Does
      Fill | Open | Admin | for d in 1..100 (if count(entries[amount > 0]) < 999 (create Entry { account: this, day: d, amount: 1 }))`,
    validations: "Entity | Rule\nEntry | sum(account.entries[day <= this.day].amount) >= 0",
  });
  const [short, long] = [await add("account"), await add("account")];
  // Each entry is stored, and has an entry in history.
  expect((await costOf(() => engine.act(CLI, "account", long, "fill", {}))).statements).toBeLessThan(250);
  const latest = (account) => costOf(() => add("entry", { account, day: 101, amount: 1 }));
  expect(await latest(long)).toEqual(await latest(short));
  expect((await costOf(() => add("entry", { account: long, day: 0, amount: 1 }))).statements).toBeLessThan(
    30,
  );
});

test("a long way back is neither loaded nor charged for a few lookups, and is gone through once as it was", async () => {
  const { engine, add, costOf } = await metered({
    entities: `### Store\nField | Type | Formula\nFound | integer\nStocked | integer | count(stocks[code > 0])
      ### Stock\nField | Type\nStore | Store as stocks\nCode | integer`,
    states: `### Store\n- Starts: Open\nAction | From | By | Does
      Find | Open | Admin | found := 0; for c in 1..40 (found := found + count(stocks[code = c]))
      Recall | Open | Admin | found := old.stocked
      Pair | Open | Admin | for c in 1..300 (found := count(stocks[code + c > 0]))`,
    constants: "Name | Value\nMAX_WORK | 60000",
  });
  // Every query then seems quick, as one that has an index is.
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  async function storeOf(size: number) {
    const store = await add("store");
    const at = "'2026-01-01T00:00:00.000Z'";
    const values = Array.from(
      { length: size },
      (_, n) => `('${engine.newId()}', 1, ${at}, ${at}, '${store}', ${n})`,
    );
    const columns = "id, version, created_at, updated_at, store, code";
    await engine.database.write(() => execute(`INSERT INTO stock (${columns}) VALUES ${values.join()}`));
    return store;
  }
  const found = async (store, action) =>
    JSON.parse((await engine.act(CLI, "store", store, action, {})).json).found;
  const [short, long] = [await storeOf(400), await storeOf(2000)];
  const { ids } = await costOf(async () => expect(await found(long, "find")).toBe(40));
  expect(ids).toBeLessThan(2000);
  expect(await found(short, "recall")).toBe(399);
  await expect(found(short, "pair")).rejects.toMatchObject({ failures: [{ code: "TOO_LARGE" }] });
});

test("the records on the way back to a rule are loaded many to a statement", async () => {
  const { engine, add, costOf } = await metered({
    entities: `### Account\nField | Type\nName | text\n### Entry\nField | Type | Formula\nAccount | Account as entries
      Day | integer\nRank | integer | count(account.entries[day <= this.day])`,
    states: `### Account\n- Starts: Open\nAction | From | By | Does
      Fill | Open | Admin | for d in 1..100 (create Entry { account: this, day: d })`,
    validations: "Entity | Rule\nAccount | every e in entries satisfies e.rank > 0",
  });
  const account = await add("account");
  await engine.act(CLI, "account", account, "fill", {});
  expect((await costOf(() => add("entry", { account, day: 0 }))).statements).toBeLessThan(50);
});
