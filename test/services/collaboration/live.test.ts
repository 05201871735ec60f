import { expect, onTestFinished, test } from "vitest";
import { operator } from "../../../src/runtime/engine/api.ts";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { execute } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { ChangeFeed } from "../../../src/services/collaboration/feed.ts";
import { LiveUpdates } from "../../../src/services/collaboration/live.ts";
import { ok, outcome } from "../../runtime/engine/support.ts";
import { openStream } from "../../support/events.ts";
import { startTeam } from "./fixture.ts";

test("a record that is reassigned goes, and nothing more of it reaches its former owner", async () => {
  const { app, ann, bob, of, tasks } = await startTeam();
  const id = await tasks(ann).add({ name: "Roof" });
  const [hers, his] = [
    await openStream(app.url, ann.token, { task: { [id]: 1 } }),
    await openStream(app.url, bob.token),
  ];
  await ok(of("task").update(id, { owner: bob.id, name: "Secret" }));
  expect(await hers.next()).toEqual({ entity: "task", changed: [], gone: [id] });
  expect(await his.next()).toEqual({ entity: "task", changed: [id], gone: [] });

  await ok(tasks(bob).update(id, { size: 2 }));
  const last = await tasks(ann).add();
  expect(await hers.next()).toEqual({ entity: "task", changed: [last], gone: [] });
});

test("a record goes when another record takes the grant away, or it is deleted", async () => {
  const { app, ann, lea, tasks } = await startTeam();
  const [kept, deleted] = [await tasks(ann).add(), await tasks(ann).add()];
  const stream = await openStream(app.url, lea.token, { task: { [kept]: 1, [deleted]: 1 } });
  await ok(tasks(ann).delete(deleted));
  expect(await stream.next()).toMatchObject({ gone: [deleted] });
  await app.updateUser(ann.id, { lead: null });
  expect(await stream.next()).toMatchObject({ gone: [kept] });
});

test("a stream catches up on what it watches, and says the same of a hidden record as of none", async () => {
  const { app, ann, bob, tasks } = await startTeam();
  const [same, edited, hidden] = [await tasks(ann).add(), await tasks(ann).add(), await tasks(bob).add()];
  await ok(tasks(ann).update(edited, { size: 1 }));
  const stream = await openStream(app.url, ann.token, { task: { [same]: 1, [edited]: 1, [hidden]: 1 } });
  const expected = { entity: "task", changed: [edited], gone: [hidden] };
  expect(await stream.next()).toEqual(expected);

  // A read that proves long is started again.
  const { engine } = app;
  const inspect = (actor, work) => engine.inspect(actor, work).then(() => engine.inspect(actor, work));
  const live = new LiveUpdates({ ...engine, inspect }, console.error);
  const actor = await engine.actorByEmail(ann.email, "api");
  const told = [];
  await new Promise<void>((ready) =>
    live.add({
      actor,
      watched: new Map([["task", new Map([same, edited, hidden].map((id) => [id, 1]))]]),
      identify: async () => actor,
      ready,
      send: (event) => told.push(event),
      end: ready,
    }),
  );
  live.endAll();
  expect(told).toEqual([expected]);
});

test("a write by another node is told", async () => {
  const { app, ann } = await startTeam();
  const other = await openEngine({
    model: app.engine.model,
    database: await openDatabase(app.databaseLocation),
  });
  onTestFinished(() => other.close());
  const stream = await openStream(app.url, ann.token);
  const { id } = await other.create(operator("cli"), "task", { owner: ann.id });
  expect(await stream.next()).toMatchObject({ changed: [id] });
});

test.each([{ active: false }, { roles: ["Admin"] }])(
  "a stream ends when its user gets %j",
  async (change) => {
    const { app, ann } = await startTeam();
    const stream = await openStream(app.url, ann.token);
    await app.updateUser(ann.id, change);
    expect(await stream.next()).toBeNull();
  },
);

test("a stream needs a user and a body of the right shape", async () => {
  const { app, ann } = await startTeam();
  expect(await outcome(app.anonymous.get("/api/events"))).toBe("401 UNAUTHENTICATED");
  for (const records of [null, { nothing: {} }, { task: { x: 1 } }, { task: { [ann.id]: "1" } }]) {
    expect(await outcome(ann.post("/api/events", { records }))).toBe("400 BAD_REQUEST@records");
  }
});

test("the feed finds a write that commits after a later one", async () => {
  const { database } = (await startTeam()).app.engine;
  const feed = new ChangeFeed();
  const changed = async () => [...((await database.read(() => feed.read(0))).get("task")?.keys() ?? [])];
  const commit = (position: number) =>
    database.write(() =>
      execute(
        "INSERT INTO _history (position, entity, record, at, operation, via, changes) VALUES (?, 'task', ?, '', 'update', 'api', '{}')",
        [BigInt(position), `at ${position}`],
      ),
    );
  expect(await changed()).toEqual([]);
  await commit(51);
  expect(await changed()).toEqual(["at 51"]);
  await commit(50);
  expect(await changed()).toEqual(["at 50"]);
  expect(await changed()).toEqual([]);
});
