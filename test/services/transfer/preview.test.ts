import { expect, test } from "vitest";
import { startFixture } from "../jobs/support.ts";
import { importing, sendImport } from "./support.ts";

test("a preview gives old values, cells that are stored otherwise than typed, and the calls to come", async () => {
  const { app, calls } = await startFixture({
    entities: `
      ### Customer
      - Unique: Name
      Field | Type | Default
      Name | text
      Zip | integer
      Mail | email
      Limit | integer | 100`,
    grants: `
      Role | Who
      Clerk | Does not see the limit

      Role | Can | Entity | Fields
      Admin | read, create, update | Customer
      Clerk | read, create, update | Customer | all except Limit`,
    calls: `
      ### Welcome
      - For: Customer
      - On: create
      - When: zip > limit
      - Email: mail
      - Subject: Welcome

      > Hello.`,
  });
  await importing(app.engine, "customer", "Name,Zip\nAda,7");
  const file = "Name,Zip,Mail\nAda,8,\nBo,02134,Bo@Example.com\nCy,99,cy@example.com";
  const settings = { match: "name", dryRun: true };
  const told = (await sendImport(await app.user("boss", ["Admin"]), "customer", file, settings)).body;
  expect(told.preview.map(({ before, typed }: Record<string, object>) => [before, typed])).toEqual([
    [{ zip: 7 }, {}],
    [{}, { zip: "02134", mail: "Bo@Example.com" }],
    [{}, {}],
  ]);
  expect(told.calls).toEqual([{ label: "Welcome", count: 1, exact: true }]);

  // The true count would tell the clerk that the limit lies between 99 and 2134.
  const guarded = (await sendImport(await app.user("clerk", ["Clerk"]), "customer", file, settings)).body;
  expect(guarded.calls).toEqual([{ label: "Welcome", count: 2, exact: false }]);
  expect(await calls()).toEqual([]);
  expect((await importing(app.engine, "customer", file, { match: "name" })).calls).toEqual(told.calls);
  expect(await calls()).toHaveLength(1);
});
