import { expect, onTestFinished, test } from "vitest";
import { execute, rows } from "../../../src/runtime/storage/database.ts";
import { writeInGroup } from "../../../src/services/jobs/bookkeeping.ts";
import { startSmtp } from "../../support/smtp.ts";
import { startFixture } from "./support.ts";

test("mails share connections, and each arrives once through a refusal and a restart of the server", async () => {
  let connections = 0;
  const smtp = await startSmtp((address) => (address.startsWith("7@") ? 550 : null), {
    onConnect(_session, accept) {
      connections++;
      accept();
    },
  });
  onTestFinished(smtp.close);
  const { app, of, pass, calls } = await startFixture(
    {
      entities: "### Guest\nField | Type\nEmail | email",
      calls: "### Invite\n- For: Guest\n- On: create\n- Email: email\n- Subject: Come\n> Come",
    },
    { env: { SMTP_URL: smtp.url } },
  );
  const addresses = Array.from({ length: 60 }, (_, index) => `${index}@example.org`);
  for (const email of addresses.slice(0, 58)) await of("guest").add({ email });
  await pass();
  expect(connections).toBeLessThanOrEqual(16);
  await smtp.stop();
  await smtp.start();
  for (const email of addresses.slice(58)) await of("guest").add({ email });
  await pass(1000);
  expect(smtp.mails.flatMap(({ recipients }) => recipients).sort()).toEqual(addresses.toSpliced(7, 1).sort());
  expect(await calls("?status=failed")).toHaveLength(1);

  // A write that fails takes none of its group with it.
  const { database } = app.engine;
  const note = (id: string) =>
    writeInGroup(database, function* () {
      yield* execute("INSERT INTO _file_loose VALUES (?, 'z')", [id]);
      if (id === "bad") throw new Error("Failed");
    });
  const results = await Promise.allSettled(["a", "bad", "b"].map(note));
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(await database.read(() => rows("SELECT id FROM _file_loose ORDER BY id"))).toEqual([["a"], ["b"]]);
});
