import { parse as parseDisposition } from "content-disposition";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startApp, type TestApp, type TestUser } from "../support/app.ts";
import { expectProblem, notesSpec } from "./fixture.ts";

const MB = 2 ** 20;
const MULTIPART = { "content-type": "multipart/form-data; boundary=B" };

let app: TestApp;
let ann: TestUser;

beforeAll(async () => {
  app = await startApp(notesSpec({ MAX_UPLOAD_MB: 3 }));
  ann = await app.user("ann", ["Clerk"]);
});
afterAll(() => app.close());

async function attach(upload: { body: { id: string } }) {
  const note = await ann.post("/api/records/note", { title: "Scan", scan: upload.body.id });
  return `/api/records/note/${note.body.id}/files/${upload.body.id}`;
}

function part(disposition: string, content = "x") {
  return `--B\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n${content}\r\n`;
}

const FILE = part('name="file"; filename="a.txt"');

test.each([0, 5, 300_001, 3 * MB])("a file of %i bytes comes back as it went in", async (size) => {
  const bytes = Buffer.alloc(size, "\x00\xff\r\n-", "latin1");
  const upload = await ann.upload("scan.png", bytes, "image/png");
  expect(upload).toMatchObject({ status: 201, body: { name: "scan.png", type: "image/png", size } });
  expect((await ann.get(await attach(upload))).bytes.equals(bytes)).toBe(true);
});

test.each([
  ["image/png", "inline", "image/png"],
  ["application/pdf", "inline", "application/pdf"],
  ["image/svg+xml", "attachment", "application/octet-stream"],
  ["text/html", "attachment", "application/octet-stream"],
  ["text/javascript", "attachment", "application/octet-stream"],
])("%s is served %s", async (type, disposition, served) => {
  const { headers } = await ann.get(await attach(await ann.upload("a", "<script></script>", type)));
  expect(Object.fromEntries(headers)).toMatchObject({
    "content-type": served,
    "content-disposition": expect.stringMatching(`^${disposition};`),
    "content-security-policy": expect.stringMatching(/^sandbox; default-src 'none'/),
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  });
});

test.each(["reçu 領収書 😀.txt", "a;b=c's <b>.txt", "100%25.txt", 'say "hi".txt'])(
  "the name %j stays text",
  async (name) => {
    const encoded = encodeURIComponent(name).replaceAll("'", "%27");
    const body = Buffer.from(`${part(`name="file"; filename*=utf-8''${encoded}`)}--B--`);
    const upload = await ann.post("/api/files", body, MULTIPART);
    expect(upload.body.name).toBe(name);
    const { headers } = await ann.get(await attach(upload));
    expect(parseDisposition(headers.get("content-disposition") ?? "").parameters.filename).toBe(name);
  },
);

test("a browser's name is read as UTF-8, without its folders", async () => {
  expect((await ann.upload("../../reçu 領収書.txt", "x")).body.name).toBe("reçu 領収書.txt");
  expectProblem(await ann.upload("n".repeat(256), "x"), 422, "INVALID", /255/);
});

test("an Idempotency-Key stores an upload once", async () => {
  const send = () =>
    ann.post("/api/files", Buffer.from(`${FILE}--B--`), { ...MULTIPART, "idempotency-key": "k" });
  const [first, second] = [await send(), await send()];
  expect([first.status, second.body]).toEqual([201, first.body]);
});

test("only those who may read the record get its file", async () => {
  const path = await attach(await ann.upload("a.txt", "private"));
  expectProblem(await app.anonymous.get(path), 401, "UNAUTHENTICATED");
  expectProblem(await (await app.user("bob", ["Clerk"])).get(path), 404, "NOT_FOUND");
});

test("someone who could attach nothing is refused before the body is read", async () => {
  expectProblem(await app.anonymous.upload("a.txt", Buffer.alloc(4 * MB)), 401, "UNAUTHENTICATED");
  expectProblem(await (await app.user("cy")).upload("a.txt", "x"), 403, "FORBIDDEN");
});

test.each([3 * MB + 1, 20 * MB])("%i bytes are too many", async (size) => {
  expectProblem(await ann.upload("big", Buffer.alloc(size)), 413, "TOO_LARGE", /3 MB \(MAX_UPLOAD_MB\)/);
});

test("an endless upload is refused without waiting for its end", async () => {
  const stop = new AbortController();
  const body = new ReadableStream({
    start(controller) {
      controller.enqueue(Buffer.from(FILE));
      controller.enqueue(Buffer.alloc(4 * MB));
    },
  });
  const headers = { ...MULTIPART, authorization: `Bearer ${ann.token}` };
  const options = { method: "POST", headers, body, duplex: "half", signal: stop.signal } as const;
  expect((await fetch(`${app.url}/api/files`, options)).status).toBe(413);
  stop.abort();
});

test.each([
  ["two files", `${FILE}${FILE}--B--`, MULTIPART, /more than one/],
  ["three files", `${FILE}${FILE}${FILE}--B--`, MULTIPART, /one file/],
  ["another field", `${part('name="other"; filename="a"')}--B--`, MULTIPART, /"other"/],
  ["text", `${part('name="file"')}--B--`, MULTIPART, /not the file/],
  ["__proto__", `${part('name="__proto__"; filename="a"')}--B--`, MULTIPART, /one file/],
  ["a line break in a name", `${part(`name="file"; filename*=utf-8''a%0D%0Ab`)}--B--`, MULTIPART, /one file/],
  ["no parts", "--B--", MULTIPART, /one file/],
  ["nothing", "", MULTIPART, /one file/],
  ["no end", FILE, MULTIPART, /broken/],
  ["half a header", "--B\r\nContent-Dis", MULTIPART, /one file/],
  ["no boundary", `${FILE}--B--`, { "content-type": "multipart/form-data" }, /broken/],
  ["JSON", "{}", { "content-type": "application/json" }, /not multipart/],
])("an upload of %s", async (_name, body, headers, detail) => {
  expectProblem(await ann.post("/api/files", Buffer.from(body), headers), 400, "BAD_REQUEST", detail);
});
