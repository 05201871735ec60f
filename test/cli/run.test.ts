import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { PASSWORD } from "../server/fixture.ts";
import { httpClient, withCookie } from "../support/http.ts";
import { projectFolder } from "./process.ts";

test("a first run prints its URL and a link that makes an Admin, who is there after a restart", async () => {
  const { serve } = projectFolder();
  const first = await serve(["notes.md"]);
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const link = await first.setupLink();
  const token = link.replace(`${first.url}/_/setup#`, "");
  const root = { email: "root@example.com", password: PASSWORD };
  expect((await first.anonymous.post("/api/setup", { token, name: "Root", ...root })).status).toBe(204);
  expect(await first.stop()).toMatchObject({ code: 0, stdout: `${first.url}\n${link}\n` });

  const second = await serve(["notes.md"]);
  const admin = withCookie(second.url, await second.anonymous.post("/api/session", root));
  expect((await admin.get("/api/app")).body.user.roles).toEqual(["Admin"]);
  expect(await second.stop("SIGINT")).toMatchObject({ code: 0, stdout: `${second.url}\n` });
});

test("an app loads no package and no service that it does not use", async () => {
  const { serve, scratch } = projectFolder();
  // V8's coverage lists every script that has been loaded, whether imported or required.
  await (await serve(["notes.md"], { env: { NODE_V8_COVERAGE: join(scratch, "loaded") } })).stop();
  const urls = readdirSync(join(scratch, "loaded"))
    .flatMap((file) => JSON.parse(readFileSync(join(scratch, "loaded", file), "utf8")).result)
    .map(({ url }) => url);
  const { dependencies } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  expect(
    Object.keys(dependencies).filter((name) => urls.some((url) => url.includes(`/node_modules/${name}/`))),
  ).toEqual([
    "@exodus/bytes",
    "@fastify/multipart",
    "@fastify/static",
    "better-sqlite3",
    "commander",
    "content-disposition",
    "cookie",
    "fastify",
    "mdast-util-from-markdown",
    "pino",
  ]);
  // The bundler heads each module of a chunk with its path.
  const modules = urls
    .filter((url) => url.includes("/dist/bundle/"))
    .flatMap((url) => readFileSync(new URL(url), "utf8").match(/(?<=^\/\/ )src\/\S+\.ts$/gm) ?? []);
  expect(modules).toContain("src/server/server.ts");
  const lazy =
    /^src\/(?:verify|studio)\/|documents\/(?:pool|render)|links\/calendar|webhook-|deliveries\/(?:mail|request)|mail-in\/(?:imap|parse|reader)/;
  expect(modules.filter((path) => lazy.test(path) && !path.includes("/compiler/"))).toEqual([]);
});

test("the link uses the public URL", async () => {
  const server = await projectFolder().serve(["notes.md"], {
    env: { NINEFOLD_URL: "https://app.example.com" },
  });
  expect(await server.setupLink()).toMatch(/^https:\/\/app\.example\.com\/_\/setup#[\w-]{43}$/);
});

test("a specification of nothing but gaps runs", async () => {
  const server = await projectFolder({ "empty.md": "# Empty\n" }).serve(["empty.md"]);
  expect((await server.anonymous.get("/api/app")).body.gaps).toHaveLength(9);
});

test("a busy port is told plainly", async () => {
  const { ninefold, serve } = projectFolder();
  const { port } = new URL((await serve(["notes.md"])).url);
  const result = await ninefold(`run notes.md --port ${port}`);
  expect(result).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(`Port ${port} is in use`) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test("stopping finishes a write that is under way, and closes the database", async () => {
  const { folder, ninefold, serve } = projectFolder();
  await ninefold("user add notes.md ann@example.com --role Clerk");
  const authorization = `Bearer ${(await ninefold("token notes.md ann@example.com")).stdout.trim()}`;
  const server = await serve(["notes.md"]);
  const headers = { authorization, "content-type": "application/json", expect: "100-continue" };
  const write = request(`${server.url}/api/records/note`, { method: "POST", headers });
  await once(write, "continue");
  const stopped = server.stop();
  await vi.waitFor(() => expect(server.anonymous.get("/api/health")).rejects.toThrow(), 3000);
  write.end('{"title":"Last"}');
  const [response] = await once(write, "response");
  expect([response.resume().statusCode, (await stopped).code]).toEqual([201, 0]);
  expect(readdirSync(folder).filter((name) => name.includes(".db"))).toEqual(["notes.db"]);

  const again = httpClient((await serve(["notes.md"])).url, { authorization });
  expect((await again.get("/api/records/note")).body.items).toMatchObject([{ title: "Last" }]);
});
