import { expect, test } from "vitest";
import { EVERY_TABLE, releasedDatabase } from "./support.ts";

test("after an upgrade people follow what they created, acted on or commented on, keep their mentions, and get no mail", async () => {
  const upgraded = await releasedDatabase();
  const before = await upgraded.contents();
  await upgraded.migrate(EVERY_TABLE.text);
  const after = await upgraded.contents();

  const deleted = new Set(after._deleted.map(({ id }) => id));
  const own = before._history.filter(
    ({ actor, via, operation, record }) =>
      actor && ["page", "api"].includes(via) && !/^(update$|_)/.test(operation) && !deleted.has(record),
  );
  const expected = [
    ...own.map(({ record, actor }) => `${record} ${actor}`),
    ...before._comment.map(({ record, author }) => `${record} ${author}`),
  ];
  expect(own.length).toBeGreaterThan(0);
  expect(new Set(after._follow.map(({ record, user_id }) => `${record} ${user_id}`))).toEqual(
    new Set(expected),
  );
  expect(after._inbox.map(({ user_id, comment }) => ({ user_id, comment }))).toEqual(before._mention);
  expect([after._inbox_mail, after._call]).toEqual([
    [],
    before._call.map((call) => ({ ...call, not_to: null })),
  ]);
});
