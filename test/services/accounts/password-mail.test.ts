import { expect, test } from "vitest";
import { expectProblem, PASSWORD } from "../../server/fixture.ts";
import { DAY, HOUR, MINUTE } from "../../support/clock.ts";
import { sendRaw, withCookie } from "../../support/http.ts";
import { statuses, times, whoIs } from "./fixture.ts";
import { NEW_PASSWORD, startWithMail, tokenIn } from "./mail-fixture.ts";

async function start(options: Parameters<typeof startWithMail>[1] = {}) {
  const started = await startWithMail("closed", options);
  const { app, admin, ann } = started;
  return {
    ...started,
    reset: (email = ann.email, headers = {}) => app.anonymous.post("/api/password/reset", { email }, headers),
    invite: (id = ann.id) => admin.post(`/api/users/${id}/invitation`),
    redeem: (token: string) => app.anonymous.post("/api/password", { token, password: NEW_PASSWORD }),
    signIn: (password: string) => app.anonymous.post("/api/session", { email: ann.email, password }),
  };
}

test.each(["reset", "invite"] as const)(
  "a link from %s sets the password once, and is stored nowhere",
  async (ask) => {
    const started = await start();
    const { app, ann, tokenFor, redeem, signIn } = started;
    expect((await started[ask]()).status).toBe(202);
    const token = await tokenFor(ann.email);
    const stored = await app.storedText();
    expect(stored.includes(ann.email)).toBe(true);
    expect(stored.includes(token)).toBe(false);
    const before = withCookie(app.url, await signIn(PASSWORD));

    expect(statuses(await times(3, () => redeem(token)))).toEqual({ 204: 1, 403: 2 });
    expect(await whoIs(before)).toBeNull();
    expect((await signIn(PASSWORD)).status).toBe(401);
    expect((await signIn(NEW_PASSWORD)).status).toBe(204);
  },
);

test.each([
  ["reset", HOUR - 1, 204],
  ["reset", HOUR, 403],
  ["invite", 3 * DAY - 1, 204],
  ["invite", 3 * DAY, 403],
] as const)("a link from %s, after %i ms, gives %i", async (ask, wait, status) => {
  const started = await start();
  await started[ask]();
  const token = await started.tokenFor(started.ann.email);
  started.clock.advance(wait);
  expect((await started.redeem(token)).status).toBe(status);
});

test("known, unknown and inactive addresses get the same replies, and only the first gets mail", async () => {
  const { app, ann, reset, delivered } = await start();
  const bob = await app.user("bob");
  await app.updateUser(bob.id, { active: false });
  const seen = [];
  for (const email of [" ANN@example.com", "nobody@example.com", bob.email]) {
    const replies = [await reset(email), await reset(email), await reset(email), await reset(email)];
    seen.push(replies.map(({ status, text, headers }) => [status, text, headers.get("retry-after")]));
  }
  expect(seen[0]?.map(([status]) => status)).toEqual([202, 202, 202, 429]);
  expect(seen).toEqual([seen[0], seen[0], seen[0]]);
  expect((await delivered()).flatMap(({ recipients }) => recipients)).toEqual([
    ann.email,
    ann.email,
    ann.email,
  ]);
});

test.each(["invitation", "first reset"])("a stranger's requests leave the %s working", async (which) => {
  const { ann, clock, invite, reset, tokenFor, delivered, redeem } = await start();
  await (which === "invitation" ? invite() : reset());
  const token = await tokenFor(ann.email);
  await times(6, () => reset());
  const later = await delivered();
  clock.advance(59 * MINUTE);
  expect((await redeem(token)).status).toBe(204);
  expectProblem(await redeem(tokenIn(later[0]?.text)), 403, "FORBIDDEN");
});

test("one network may ask for twenty mails an hour", async () => {
  const { clock, reset, invite } = await start({ trustedProxies: ["127.0.0.1"] });
  expect(statuses(await times(23, (index) => reset(`n${index}@example.com`)))).toEqual({ 202: 20, 429: 3 });
  expectProblem(await reset(), 429, "RATE_LIMITED", /your network/);
  expect((await reset(undefined, { "x-forwarded-for": "192.0.2.1" })).status).toBe(202);
  expect((await invite()).status).toBe(202);
  clock.advance(HOUR);
  expect((await reset()).status).toBe(202);
});

test("a link sent to a mistyped address ends when the address is mended", async () => {
  const { app, ann, invite, tokenFor, redeem } = await start();
  await invite();
  const token = await tokenFor(ann.email);
  await app.updateUser(ann.id, { email: "anne@example.com" });
  expectProblem(await redeem(token), 403, "FORBIDDEN");
});

test("a mailed invitation, which its sender never saw, outlasts their role", async () => {
  const { app, admin, ann, invite, tokenFor, redeem } = await start();
  await invite();
  const token = await tokenFor(ann.email);
  await app.user("other", ["Admin"]);
  await app.updateUser(admin.id, { active: false });
  expect((await redeem(token)).status).toBe(204);
});

test("only an Admin invites, and only an active user", async () => {
  const { app, ann, invite, delivered } = await start();
  expectProblem(await app.anonymous.post(`/api/users/${ann.id}/invitation`), 401, "UNAUTHENTICATED");
  expectProblem(await ann.post(`/api/users/${ann.id}/invitation`), 403, "FORBIDDEN");
  expectProblem(await invite("nobody"), 404, "NOT_FOUND");
  await app.updateUser(ann.id, { active: false });
  expectProblem(await invite(), 409, "NOT_NOW");
  expect(await delivered()).toEqual([]);
});

test.each([true, false])(
  "mail waits for its server, and goes if the user is still active: %s",
  async (active) => {
    const { app, ann, smtp, clock, invite, delivered, redeem } = await start();
    await smtp.stop();
    expect((await invite()).status).toBe(202);
    expect(await delivered()).toEqual([]);
    await app.updateUser(ann.id, { active });
    await smtp.start();
    clock.advance(4 * DAY);
    const replies = await Promise.all((await delivered()).map(({ text }) => redeem(tokenIn(text))));
    expect(replies.map(({ status }) => status)).toEqual(active ? [204] : []);
  },
);

test("a link does not follow the request's Host", async () => {
  const { app, ann, delivered } = await start({ trustedProxies: ["127.0.0.1"] });
  const body = JSON.stringify({ email: ann.email });
  const head = [
    "POST /api/password/reset HTTP/1.1",
    "Host: other.example",
    "X-Forwarded-Host: other.example",
    "Content-Type: application/json",
    `Content-Length: ${body.length}`,
    "Connection: close",
  ];
  expect((await sendRaw(app.url, `${head.join("\r\n")}\r\n\r\n${body}`)).status).toBe(202);
  expect((await delivered())[0]?.text).toContain(`${app.url}/_/password#`);
});

test.each([
  [undefined, true],
  [{}, false],
])("with env %j, sendsMail is %s", async (env, sendsMail) => {
  const { app } = await start(env && { env });
  expect((await app.anonymous.get("/api/app")).body).toMatchObject({ sendsMail, signUp: false });
});

test("a reset for an unknown address is not logged", async () => {
  const log: string[] = [];
  const { app, delivered } = await startWithMail("closed", { log: (entry) => log.push(entry) });
  expect((await app.anonymous.post("/api/password/reset", { email: "nobody@example.com" })).status).toBe(202);
  expect(await delivered()).toEqual([]);
  expect(log.filter((entry) => entry.includes("skipped"))).toEqual([]);
});

test("an invitation that is sent again with its key is mailed once", async () => {
  const { admin, ann, delivered } = await start();
  const invite = (key: string) =>
    admin.post(`/api/users/${ann.id}/invitation`, undefined, { "idempotency-key": key });
  expect(statuses(await times(5, () => invite("first")))).toEqual({ 202: 5 });
  expect(await delivered()).toHaveLength(1);
  await invite("second");
  expect((await admin.get("/api/operations/calls")).body.items).toHaveLength(2);
});

test.each([
  ["/records/user?search=call+this+number", "?next=%2Frecords%2Fuser"],
  ["/records/user/call-this-number", ""],
  ["//elsewhere.example/records/user", ""],
])(
  "a link that was asked for from %s ends there only if that is a page of the app's own",
  async (next, query) => {
    const { app, ann, delivered } = await start();
    await app.anonymous.post("/api/password/reset", { email: ann.email, next });
    expect((await delivered())[0]?.text).toContain(`/_/password${query}#`);
  },
);
