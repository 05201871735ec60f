import { expect, onTestFinished, test } from "vitest";
import { networkOf } from "../../src/server/addresses.ts";
import { isLoopback } from "../../src/services/loopback.ts";
import { startApp } from "../support/app.ts";
import type { HttpClient } from "../support/http.ts";
import { expectProblem, manualClock, notesSpec } from "./fixture.ts";

const FOLDERS = "/api/records/folder";

async function start(trustedProxies?: string[]) {
  const { clock, advance } = manualClock();
  const app = await startApp(notesSpec({ MAX_REQUESTS_PER_MINUTE: 5 }), { clock, trustedProxies });
  onTestFinished(app.close);
  return { app, advance };
}

async function useUp(client: HttpClient, status: number, headers?: Record<string, string>) {
  for (let sent = 0; sent < 5; sent++) expect((await client.get(FOLDERS, headers)).status).toBe(status);
}

test("each user has a minute's allowance of their own", async () => {
  const { app, advance } = await start();
  const [ann, bob] = [await app.user("ann"), await app.user("bob")];
  await useUp(ann, 200);
  advance(20_000);
  const refused = await ann.get(FOLDERS);
  expectProblem(refused, 429, "RATE_LIMITED", /5 a minute \(MAX_REQUESTS_PER_MINUTE\)/);
  expect(refused.headers.get("retry-after")).toBe("40");
  await useUp(bob, 200);
  await useUp(app.anonymous, 200);
  advance(40_000);
  await useUp(ann, 200);
});

test("failed tokens use up the address's allowance, which stops no user and no monitor", async () => {
  const { app } = await start();
  await useUp(app.anonymous, 401, { authorization: "Bearer wrong" });
  expectProblem(await app.anonymous.get(FOLDERS), 429, "RATE_LIMITED");
  await useUp(await app.user("ann"), 200);
  expect((await app.anonymous.get("/api/health")).status).toBe(200);
  expect((await app.anonymous.get("/")).status).not.toBe(429);
});

test.each([
  [undefined, 429],
  [["127.0.0.1"], 200],
])("with trusted proxies %j, another X-Forwarded-For gets %i", async (trusted, status) => {
  const { app } = await start(trusted);
  await useUp(app.anonymous, 200, { "x-forwarded-for": "192.0.2.1" });
  expect((await app.anonymous.get(FOLDERS, { "x-forwarded-for": "192.0.2.2" })).status).toBe(status);
  expect((await app.anonymous.get(FOLDERS, { "x-forwarded-for": "192.0.2.3, 192.0.2.1" })).status).toBe(429);
});

test.each([
  ["192.0.2.1", "192.0.2.1"],
  ["::ffff:192.0.2.1", "192.0.2.1"],
  ["2001:db8:1:2:3:4:5:6", "2001:db8:1:2::/64"],
  ["2001:0DB8::1", "2001:db8:0:0::/64"],
  ["2001::2:3:4:5:6", "2001:0:0:2::/64"],
  ["nonsense", "unknown"],
])("%s counts as %s", (address, network) => {
  expect(networkOf(address)).toBe(network);
});

test("loopback is known by its names alone", () => {
  const loopback = ["localhost", "LOCALHOST", "127.0.0.1", "127.8.0.1", "::1", "[::1]"];
  const others = ["", "0.0.0.0", "::", "127.0.0.1.example.com", "localhost.example.com"];
  expect([...loopback, ...others].filter(isLoopback)).toEqual(loopback);
});
