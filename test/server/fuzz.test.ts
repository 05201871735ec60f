import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { mostly, odd, ROUTES, words } from "../../scripts/fuzz/inputs/requests.ts";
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
