import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startApp, type TestApp, type TestUser } from "../support/app.ts";
import type { HttpReply } from "../support/http.ts";
import { notesSpec } from "./fixture.ts";

const logged: string[] = [];
let app: TestApp;
let ann: TestUser;

beforeAll(async () => {
  app = await startApp(notesSpec(), { log: (entry) => logged.push(entry) });
  ann = await app.user("ann", ["Clerk", "Admin"]);
});
afterAll(() => app.close());

function expectAnswered(reply: HttpReply) {
  expect(logged.splice(0)).toEqual([]);
  expect(reply.status).toBeLessThan(500);
  if (reply.status < 400) return;
  expect(reply.headers.get("content-type")).toMatch(/^application\/problem\+json/);
  expect(reply.body).toMatchObject({ status: reply.status, detail: expect.stringMatching(/./) });
}

const words = (list: string) => fc.constantFrom(...list.split(" "));
const mostly = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>) =>
  fc.oneof({ arbitrary: usual, weight: 6 }, rare);

const odd = fc.oneof(
  words(
    "constructor toString __proto__ \0 ' \" % * \\ - 9999-99-99 0000-01-01 2026-02-28T10:00:00Z 1e400 NaN",
  ),
  fc.string({ unit: "binary", maxLength: 8 }),
);
const field = mostly(
  words(
    "title amount copies due seen folder scan items reason state id version created_by folder.name items.label",
  ),
  odd,
);
const rule = fc
  .array(
    fc.oneof(field, words('= != > + * / and or in not( sum( count( ( ) [ ] 1 0.5 "a" null me today()')),
    {
      maxLength: 5,
    },
  )
  .map((tokens) => tokens.join(" "));
const prefixed = (prefixes: string) => fc.tuple(words(prefixes), field).map((pair) => pair.join(""));
const parameters = {
  list: {
    where: rule,
    sort: prefixed(" - title,"),
    search: odd,
    screen: mostly(words("open"), odd),
    after: fc.oneof(
      odd,
      fc.json().map((text) => Buffer.from(text).toString("base64url")),
    ),
    limit: words("0 1 2 500 501 999999999999999"),
    count: words("true false"),
  },
  totals: {
    measure: prefixed("sum: mean: min: max: count"),
    by: prefixed(" month: week:"),
    where: rule,
    tile: odd,
  },
};
const query = (shape: Record<string, fc.Arbitrary<string>>) =>
  fc
    .array(fc.oneof(...Object.entries(shape).map(([name, value]) => fc.tuple(fc.constant(name), value))), {
      maxLength: 2,
    })
    .map((pairs) => `?${new URLSearchParams(pairs)}`);

const value = fc.oneof(
  odd,
  fc.jsonValue({ maxDepth: 2 }),
  fc.array(fc.dictionary(words("id label note"), odd)),
);
const input = fc.dictionary(field, value, { maxKeys: 2 }).map((fields) => ({ title: "A", ...fields }));
const bodyOf = (keys: string) => fc.dictionary(words(keys), fc.oneof(field, value), { minKeys: 1 });
const picker = fc
  .dictionary(words("field search id action input"), fc.oneof(field, value, input), { maxKeys: 2 })
  .map((keys) => ({ field: "folder", ...keys }));
const none = fc.constant("");
const absent = fc.constant(undefined);

const ROUTES: [string, string, fc.Arbitrary<string>, fc.Arbitrary<unknown>][] = [
  ["GET", "/records/:entity", query(parameters.list), absent],
  ["GET", "/totals/:entity", query(parameters.totals), absent],
  ["GET", "/records/:entity/:id", query({ view: words("true no") }), absent],
  [
    "GET",
    "/records/:entity/:id/history",
    query({ after: parameters.list.after, limit: parameters.list.limit }),
    absent,
  ],
  ["GET", "/records/:entity/:id/files/:id", none, absent],
  ["POST", "/records/:entity", none, input],
  ["POST", "/records/:entity/preview", none, input],
  ["POST", "/records/:entity/choices", none, picker],
  ["PATCH", "/records/:entity/:id", none, input],
  ["POST", "/records/:entity/:id/actions/:action", none, fc.oneof(absent, bodyOf("reason title"))],
  ["DELETE", "/records/:entity/:id", none, absent],
  ["POST", "/records/user", none, bodyOf("name email roles active")],
  ["POST", "/session", none, bodyOf("email password")],
  ["POST", "/setup", none, bodyOf("token name email password")],
  ["POST", "/password", none, bodyOf("token password")],
  ["PUT", "/account/password", none, bodyOf("current password")],
  ["POST", "/account/tokens", none, bodyOf("name")],
  ["DELETE", "/account/tokens/:id", none, absent],
  ["POST", "/users/:id/password-link", none, absent],
];

test.each(ROUTES)("%s %s never fails on our side", async (method, pattern, queries, bodies) => {
  const { id } = (await ann.post("/api/records/note", { title: "Target", items: [{ label: "a" }] })).body;
  const segments = fc.record({
    entity: mostly(words("note note note item folder user"), odd),
    id: mostly(fc.constant(id), odd),
    action: mostly(words("close reopen"), odd),
  });
  const seen = new Set<number>();
  const property = fc.asyncProperty(segments, queries, bodies, async (names, search, body) => {
    const path = pattern.replace(/:(\w+)/g, (_, key: keyof typeof names) => encodeURIComponent(names[key]));
    const reply = await ann.send(method, `/api${path}${search}`, body);
    expectAnswered(reply);
    seen.add(reply.status);
  });
  await fc.assert(property, { seed: 2026, numRuns: Number(process.env.FUZZ_RUNS ?? 150) });
  // The fuzz proves little unless some of it gets all the way through the engine.
  if (/:entity/.test(pattern) && !/files/.test(pattern)) expect(Math.min(...seen)).toBeLessThan(300);
});

test.each([
  ["/api/records/note", "application/json", '{"title":"a\\u00e9","amount":1234567890123456.78,"items":[{}]}'],
  [
    "/api/files",
    "multipart/form-data; boundary=B",
    '--B\r\nContent-Disposition: form-data; name="file"; filename="a"\r\nContent-Type: a/b\r\n\r\nx\r\n--B--',
  ],
])("damaged bytes sent to %s never fail on our side", async (path, type, whole) => {
  const damage = fc.tuple(fc.nat(whole.length), fc.nat(8), fc.uint8Array({ maxLength: 3 }));
  const property = fc.asyncProperty(damage, async ([at, cut, added]) => {
    const body = Buffer.concat([Buffer.from(whole.slice(0, at)), added, Buffer.from(whole.slice(at + cut))]);
    expectAnswered(await ann.post(path, body, { "content-type": type }));
  });
  await fc.assert(property, { seed: 2026, numRuns: Number(process.env.FUZZ_RUNS ?? 300) });
});
