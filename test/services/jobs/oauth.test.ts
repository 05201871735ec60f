import { expect, onTestFinished, test } from "vitest";
import { openJobs } from "../../../src/services/jobs/open.ts";
import { everythingStored } from "../../runtime/engine/support.ts";
import { HOUR, MINUTE, SECOND } from "../../support/clock.ts";
import { type Handler, type ReceivedRequest, startReceiver } from "../../support/receiver.ts";
import { orderSpec, startFixture } from "./support.ts";

const CLIENT_SECRET = "s3cr:et/+ é~x";
const formOf = ({ text }: ReceivedRequest) => Object.fromEntries(new URLSearchParams(text));

async function startWithTokens(issue: Handler, more = "", handler?: Handler) {
  const issuer = await startReceiver(issue);
  onTestFinished(issuer.close);
  const env = { TOKEN_URL: `${issuer.url}/token`, ID: "app:1", KEY: CLIENT_SECRET, REFRESH: "refresh-0" };
  const spec = orderSpec(`- Token from: env.TOKEN_URL, env.ID, env.KEY${more}`);
  const fixture = await startFixture(spec, { env, handler });
  return {
    ...fixture,
    asked: issuer.requests,
    bearers: () => fixture.requests.map(({ headers }) => headers.authorization),
    async order(after = 0) {
      await fixture.pass(after);
      await fixture.of("order").add({ name: "a" });
      await fixture.pass();
    },
  };
}

test("calls share one token until it is about to expire, or is refused", async () => {
  let issued = 0;
  let revoked = "";
  const { of, order, pass, asked, bearers, calls, logged, app } = await startWithTokens(
    () => ({ body: { access_token: `tok.en${++issued}`, token_type: "Bearer", expires_in: 3600 } }),
    ", scope orders.write https://api.example/.default",
    ({ headers }) => (headers.authorization === revoked ? { status: 401, body: `Bad ${revoked}` } : {}),
  );
  await Promise.all([1, 2, 3].map(() => of("order").add({ name: "a" })));
  await order(58 * MINUTE);
  expect(bearers()).toEqual(Array(4).fill("Bearer tok.en1"));
  expect(asked.map(formOf)).toEqual([
    { grant_type: "client_credentials", scope: "orders.write https://api.example/.default" },
  ]);
  const credentials = atob(String(asked[0]?.headers.authorization).slice("Basic ".length));
  expect(credentials.split(":").map(decodeURIComponent)).toEqual(["app:1", CLIENT_SECRET]);

  await order(90 * SECOND);
  revoked = "Bearer tok.en2";
  await order();
  await pass(SECOND);
  expect(bearers().slice(4)).toEqual([revoked, revoked, "Bearer tok.en3"]);
  expect((await calls()).map(({ status }) => status)).toEqual(Array(6).fill("done"));
  expect(JSON.stringify([await calls(), logged, await everythingStored(app)])).not.toMatch(
    /en\d"|\.en\d|s3cr/,
  );
});

test("a server that wants the secret in the body gets it there, and its new refresh token is the next one used", async () => {
  let issued = 0;
  const { order, asked, bearers, app, of, clock } = await startWithTokens((request) => {
    if (formOf(request).client_secret !== CLIENT_SECRET)
      return { status: 401, body: { error: "invalid_client" } };
    return { body: { access_token: `t${++issued}`, expires_in: "3599", refresh_token: `refresh-${issued}` } };
  }, ", refresh token env.REFRESH");
  await order();
  await order(HOUR);
  expect(bearers()).toEqual(["Bearer t1", "Bearer t2"]);
  expect(asked.map(formOf)).toMatchObject([
    { grant_type: "refresh_token", refresh_token: "refresh-0" },
    { client_id: "app:1", refresh_token: "refresh-0" },
    { client_id: "app:1", refresh_token: "refresh-1" },
  ]);

  // Another node, or the next start.
  const next = openJobs({ engine: app.engine, origin: () => "", log: () => {} });
  clock.advance(HOUR);
  await of("order").add({ name: "a" });
  await next.runDue().finally(next.stop);
  expect(formOf(asked.at(-1)).refresh_token).toBe("refresh-2");
  expect(JSON.stringify(await everythingStored(app))).not.toMatch(/refresh-\d/);
});

test("without a token nothing is sent, the call is tried again, and Admin is told why in none of the server's words", async () => {
  const refusal = { status: 400, body: { error: "invalid_scope", error_description: CLIENT_SECRET } };
  const answers = [
    refusal,
    refusal,
    { status: 500, body: { error: btoa(encodeURIComponent(CLIENT_SECRET)) } },
    { body: { access_token: "two\r\nlines" } },
    { status: 302, headers: { location: "/elsewhere" } },
    { body: { access_token: "good" } },
  ];
  const { order, pass, calls, bearers, logged } = await startWithTokens(() => answers.shift());
  await order();
  for (const _ of [1, 2, 3, 4]) await pass(HOUR);
  expect(bearers()).toEqual(["Bearer good"]);
  const [call] = await calls();
  expect(call?.tries.map(({ outcome }) => outcome).sort()).toEqual([
    "HTTP 200",
    "TOKEN_URL gave no token: HTTP 200, with no usable access_token.",
    "TOKEN_URL gave no token: HTTP 302.",
    "TOKEN_URL gave no token: HTTP 400, invalid_scope.",
    "TOKEN_URL gave no token: HTTP 500.",
  ]);
  expect(logged.join()).not.toMatch(/s3cr|lines/);
});

test("a call waits while a name of its Token from is not set", async () => {
  const { summary } = await startFixture(
    orderSpec("- Token from: env.URL, env.ID, env.SECRET, scope env.SCOPE"),
  );
  expect((await summary()).warnings).toContain('"Send" waits: ID and SCOPE are not set.');
});
