import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startApp, type TestApp } from "../support/app.ts";
import { sendRaw } from "../support/http.ts";
import { expectProblem, notesSpec } from "./fixture.ts";

const SCRIPT = "console.log('hello')";

const uiDirectory = mkdtempSync(join(tmpdir(), "ninefold-ui-"));
let app: TestApp;

beforeAll(async () => {
  mkdirSync(join(uiDirectory, "assets"));
  writeFileSync(join(uiDirectory, "index.html"), "__CSP_NONCE__ __CSP_NONCE__");
  writeFileSync(join(uiDirectory, "outside.txt"), "OUTSIDE");
  writeFileSync(join(uiDirectory, "assets/app-1.js"), SCRIPT);
  writeFileSync(join(uiDirectory, "assets/app-1.js.gz"), gzipSync(SCRIPT));
  writeFileSync(join(uiDirectory, "assets/app-1.js.br"), brotliCompressSync(SCRIPT));
  writeFileSync(join(uiDirectory, "assets/plain-1.js"), SCRIPT);
  app = await startApp(notesSpec(), { uiDirectory });
});
afterAll(async () => {
  await app.close();
  rmSync(uiDirectory, { recursive: true });
});

test.each(["/", "/open?x=1", "/records/note/1", "/_/setup", "/apiary"])(
  "%s is the app's page",
  async (path) => {
    const { status, headers, text } = await app.anonymous.get(path);
    const [nonce, again] = text.split(" ");
    expect([status, headers.get("content-type"), again]).toEqual([200, "text/html; charset=utf-8", nonce]);
    const policy = headers.get("content-security-policy") ?? "";
    expect(policy.split("; ")).toEqual(
      expect.arrayContaining([
        "script-src 'self'",
        `style-src 'self' 'nonce-${nonce}'`,
        "frame-src 'self'",
        "frame-ancestors 'none'",
      ]),
    );
    expect(policy).not.toMatch(/unsafe|upgrade-insecure/);
    expect(headers.get("strict-transport-security")).toBeNull();
    expect((await app.anonymous.get(path)).text).not.toBe(text);
  },
);

test.each([
  ["app-1.js", "gzip, br", "br"],
  ["app-1.js", "gzip", "gzip"],
  ["app-1.js", "identity", null],
  ["plain-1.js", "gzip, br", null],
])("%s for a client that accepts %s", async (name, accepted, encoding) => {
  const { headers, text } = await app.anonymous.get(`/assets/${name}`, { "accept-encoding": accepted });
  expect([text, headers.get("content-encoding")]).toEqual([SCRIPT, encoding]);
  expect(headers.get("content-type")).toMatch(/javascript/);
  expect(headers.get("cache-control")).toBe("public, max-age=31536000, immutable");
  expect(headers.get("vary")).toMatch(/accept-encoding/i);
});

test.each(["/assets", "/assets/gone-1.js"])("%s is not found, and not cached", async (path) => {
  expectProblem(await app.anonymous.get(path), 404, "NOT_FOUND");
});

test.each(["", "../outside.txt", "%2e%2e/outside.txt", "..%2foutside.txt", "%00", "x".repeat(900)])(
  "nothing but assets is served (%#)",
  async (name) => {
    const reply = await sendRaw(
      app.url,
      `GET /assets/${name} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n`,
    );
    expect([400, 404]).toContain(reply.status);
    expect(reply.head).toContain("application/problem+json");
  },
);

test("an https address brings HSTS", async () => {
  const secure = await startApp(notesSpec(), { uiDirectory, publicUrl: new URL("https://app.example.com") });
  onTestFinished(secure.close);
  expect((await secure.anonymous.get("/")).headers.get("strict-transport-security")).toMatch(/^max-age=/);
});

test("pages that were never built say so, and the API still works", async () => {
  const bare = await startApp(notesSpec(), { uiDirectory: join(uiDirectory, "missing") });
  onTestFinished(bare.close);
  expectProblem(await bare.anonymous.get("/"), 404, "NOT_FOUND", /npm run build/);
  expect((await bare.anonymous.get("/api/app")).status).toBe(200);
});
