import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { urlOf } from "../../src/client/transport.ts";
import { ROUTES, type RouteName } from "../../src/common/protocol/routes/index.ts";
import { fillPath, type Route, statusesOf } from "../../src/common/protocol/routes/route.ts";
import { execute } from "../../src/runtime/storage/database.ts";
import { SECTIONS } from "../../src/server/api-schema/routes/index.ts";
import { issueSetupLink } from "../../src/services/accounts/setup.ts";
import { issueSignUpLink } from "../../src/services/accounts/sign-up.ts";
import { NO_SUCH_ID, specOf } from "../runtime/engine/support.ts";
import { formOf } from "../services/transfer/support.ts";
import { startApp } from "../support/app.ts";
import { codeAt } from "../support/authenticator.ts";
import { httpClient } from "../support/http.ts";
import { startIdentityProvider } from "../support/identity-provider.ts";
import { linkTo } from "../support/links.ts";
import { signWebhook, WEBHOOK_SECRET } from "../support/receiver.ts";
import { contractOf, validDocument } from "./api-schema/contract.ts";
import { PASSWORD } from "./fixture.ts";

/** Its entities have the names of Ninefold's own schemas and sections. */
const SPEC = specOf({
  product: "Keeps *jobs*, as [the handbook](https://example.com) says.\n\n- Sign-up: open as Clerk",
  screens: `
    Screen | View | Of | Shows
    Board | board | Job | Name
    Due | calendar by Due | Job
    Figures | dashboard
    Sheet | document | Job
    ### Sheet
    > {name}
    ### Figures
    Tile | Chart | Of | Measure | By
    Hours | bar | Job | sum of Hours | month of Due`,
  entities: `
    ### Job
    Field | Type | Required
    Name | text | yes
    Due | date
    Hours | decimal(1)
    Paper | file
    Owner | User
    ### Operations
    Field | Type
    Name | text`,
  states: `
    ### Job
    - Starts: Open
    - Ends: Done, Late
    Action | From | To | By | After
    Finish | Open | Done | Clerk, Admin
    Expire | Open | Late | timer | duration("P1D")
    ### Schedules
    Schedule | Every | Does
    Tidy | year on 01-01 at 00:00 | for job in Job (take finish on job)`,
  grants: `
    Role | Who
    Clerk | Keeps jobs

    Role | Can | Entity | Where
    Admin | read, create, update, delete | Job, Operations
    Clerk | read, create | Job | created_by = me

    Promise | Entity | Never | When
    Nobody finishes their own job | Job | Finish | created_by = me`,
  calls: `
    ### Tell
    - For: Job
    - On: create
    - Run: tell
    ### Post
    - For: Job
    - On: create
    - When: paper != null
    - Email: created_by
    - Subject: Job
    - Attach: Paper
    - Link as: Clerk
    > {private link}
    >
    > {table of Job: Name, Hours}
    ### Ordered
    - Receive: /hooks/shop/ordered
    - Verify with: env.SECRET
    - Then: create Job { name: request.name }
    ### Answers
    - Receive: mail env.IMAP_URL
    - Then: create Job { name: null }`,
  constants: "Name | Value\nCALL_TRIES | 1",
});

const TABLE = Object.entries<Route>(ROUTES) as [RouteName, Route][];
const NAMES = TABLE.map(([name]) => name);

type Headers = Record<string, string>;

const bearer = ({ token }: { token: string }) => ({ authorization: `Bearer ${token}` });
const keyOf = ({ method, path }: Pick<Route, "method" | "path">) => `${method} ${path}`;

/** Starts an app, and gives each route that was added to its Fastify server, whoever added it. */
async function startWatched(...options: Parameters<typeof startApp>) {
  const served: string[] = [];
  const watch = ({ fastify }) =>
    fastify.addHook("onRoute", ({ method, url }) => {
      for (const each of [method].flat()) if (each !== "HEAD") served.push(`${each} ${url}`);
    });
  subscribe("fastify.initialization", watch);
  const app = await startApp(...options).finally(() => unsubscribe("fastify.initialization", watch));
  return { app, served };
}

/** An app with every feature on. */
async function startFull() {
  const provider = await startIdentityProvider();
  const demoUserIds: string[] = [];
  const { app, served } = await startWatched(SPEC, {
    env: { ...provider.env, SECRET: WEBHOOK_SECRET, NINEFOLD_METRICS_TOKEN: "scrape" },
    functions: { tell: () => Promise.reject(new Error("Nobody is there")) },
    demoUserIds,
    log: () => {},
  });
  provider.register(app.url);
  const clerk = await app.user("clerk", ["Clerk"], { password: PASSWORD });
  demoUserIds.push(clerk.id);
  const close = () => Promise.all([app.close(), provider.close()]);
  return { app, served, provider, clerk, close };
}

/** The name of the route that each operation of a document stands for. */
function routesIn(document: { paths: object }) {
  return Object.entries(document.paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => {
      const fitting = TABLE.filter(([, route]) => {
        const pattern = fillPath(route, (name) => (name === "*" ? ".+" : "[^/]+"));
        return route.method === method.toUpperCase() && new RegExp(`^${pattern}$`).test(path);
      });
      expect(fitting, `${method} ${path}`).toHaveLength(1);
      return { name: fitting[0][0], route: fitting[0][1], operation };
    }),
  );
}

const namesIn = (document: { paths: object }) => new Set(routesIn(document).map(({ name }) => name));

describe("with every feature on", () => {
  let full: Awaited<ReturnType<typeof startFull>>;
  let admin: Awaited<ReturnType<typeof full.app.user>>;

  beforeAll(async () => {
    full = await startFull();
    admin = await full.app.user("admin", ["Admin"]);
  });
  afterAll(() => full.close());

  test("Fastify serves the table, the pages and their assets, and nothing else", () => {
    const expected = [...TABLE.map(([, route]) => keyOf(route)), "GET /*", "GET /assets/*"];
    expect(full.served.toSorted()).toEqual(expected.toSorted());
  });

  test("no two parts of the table use one name, and no name could be a specification's", () => {
    expect(SECTIONS.flatMap(({ docs }) => Object.keys(docs)).toSorted()).toEqual(NAMES.toSorted());
    expect(NAMES.filter((name) => !/^[a-z]+$/i.test(name))).toEqual([]);
  });

  test("an Admin's document and reference page have every route, with its parameters and statuses", async () => {
    const document = await validDocument(admin);
    const page = (await admin.get("/api/docs")).text;
    expect([...namesIn(document)].toSorted()).toEqual(NAMES.toSorted());
    for (const { name, route, operation } of routesIn(document)) {
      const query = operation.parameters.filter((each) => each.in === "query").map((each) => each.name);
      expect(query, name).toEqual(typeof route.query === "object" ? Object.keys(route.query) : []);
      expect(Object.keys(operation.responses), name).toEqual(
        expect.arrayContaining(statusesOf(route).map(String)),
      );
      expect(page, name).toContain(`id="${operation.operationId}"`);
    }
    const links = [...page.matchAll(/href="#([^"]+)"/g)].map(([, id]) => id);
    expect(links.filter((id) => !page.includes(`id="${id}"`))).toEqual([]);
  });

  test("an entity keeps its type's name, and its tag, beside Ninefold's own", async () => {
    const { components, tags } = await validDocument(admin);
    expect(components.schemas.Job.properties).toHaveProperty("hours");
    expect(components.schemas["Ninefold.Job"].properties).toHaveProperty("tries");
    expect(tags.filter(({ name }) => name === "Operations")).toHaveLength(1);
  });

  /** Sends a request that names nothing which exists, and says whether its caller was refused. */
  async function isRefused(name: RouteName, headers: Headers) {
    const route: Route = ROUTES[name];
    const values = { entity: "job", action: "finish", "*": "shop/ordered" };
    const path = fillPath(route, (each) => values[each] ?? NO_SUCH_ID);
    const response = await fetch(full.app.url + path, { method: route.method, headers, redirect: "manual" });
    await response.body?.cancel();
    return [401, 403].includes(response.status);
  }

  async function refusedAmong(names: Iterable<RouteName>, headers: Headers) {
    const refused: RouteName[] = [];
    for (const name of names) if (await isRefused(name, headers)) refused.push(name);
    return refused;
  }

  const withAccess = (...kinds: string[]) =>
    TABLE.flatMap(([name, { access }]) => (kinds.includes(access) ? name : []));

  test("each route refuses those whom its access leaves out", async () => {
    const signIn = await full.app.anonymous.post("/api/demo/session", { email: full.clerk.email });
    const cookie = { cookie: String(signIn.headers.get("set-cookie")).split(";")[0] };
    for (const [headers, names] of [
      [{}, withAccess("user", "browser", "token", "admin", "admin browser", "secret")],
      [cookie, withAccess("token", "admin", "admin browser", "secret")],
      [bearer(full.clerk), withAccess("browser", "admin", "admin browser", "secret")],
      [bearer(admin), withAccess("browser", "admin browser", "secret")],
    ] as const)
      expect(await refusedAmong(names, headers)).toEqual(names);
  });

  test("a user's document leaves out only what they cannot use, and a visitor's has no route of accounts", async () => {
    const shown = namesIn(await validDocument(full.clerk));
    const hidden = NAMES.filter((name) => !shown.has(name));
    expect(hidden.toSorted()).toEqual(
      [...withAccess("admin", "admin browser", "secret"), "updateRecord", "deleteRecord"].toSorted(),
    );
    for (const path of ["/api/openapi.json", "/api/docs"])
      expect((await full.clerk.get(path)).text).not.toMatch(/hooks\/|\/operations|Ninefold\.FieldRights/);
    expect((await validDocument(full.app.anonymous)).paths).toEqual({});
  });
});

test("a feature that is off is in no document, and its routes are absent or refused", async () => {
  const provider = await startIdentityProvider();
  onTestFinished(provider.close);
  const env = { ...provider.env, OIDC_ONLY: "true" };
  for (const [options, off, absent] of [
    [{}, ["sso", "demo", "metrics"], ["sso", "demo", "metrics"]],
    [{ env }, ["passwords", "signUp", "demo", "metrics"], ["demo", "metrics"]],
  ] as const) {
    const { app, served } = await startWatched(SPEC, { ...options, log: () => {} });
    onTestFinished(app.close);
    const admin = await app.user("admin", ["Admin"]);
    const shown = namesIn(await validDocument(admin));
    for (const [name, route] of TABLE) {
      const [isOff, isAbsent] = [off, absent].map((features) => features.includes(route.needs));
      expect([shown.has(name), served.includes(keyOf(route))], name).toEqual([!isOff, !isAbsent]);
      if (!isOff) continue;
      const { status } = await admin.send(
        route.method,
        fillPath(route, () => NO_SUCH_ID),
      );
      expect(status, name).toBe(isAbsent ? 404 : 403);
    }
  }
});

test("every route gives a reply that its schema accepts", async () => {
  const { app, provider, clerk, close } = await startFull();
  onTestFinished(close);
  const exchanges: Parameters<ReturnType<typeof contractOf>["check"]>[] = [];
  const succeeded = new Set<RouteName>();

  /** Sends one request, which must get `status` or else one that the table lists. All are checked at the end. */
  async function call(
    name: RouteName,
    headers: Headers,
    { body, status, url, ...input }: Record<string, unknown> = {},
  ) {
    const route: Route = ROUTES[name];
    const { method } = route;
    const address = url ?? urlOf({ baseUrl: app.url }, route, input);
    const isJson = body !== undefined && !(body instanceof FormData);
    const response = await fetch(address, {
      method,
      headers: { ...(isJson && { "content-type": "application/json" }), ...headers },
      body: isJson ? JSON.stringify(body) : body,
      redirect: "manual",
    });
    expect(status ? [status] : statusesOf(route), name).toContain(response.status);
    if (!status) succeeded.add(name);

    async function finish() {
      let text = "";
      for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
        text += chunk;
        if (/event: records\ndata: .*\n\n/.test(text)) break;
      }
      const asked = { method, url: route.query === "ignored" ? address.split("?")[0] : address, body };
      exchanges.push([asked, { status: response.status, headers: response.headers, text }]);
      return /^application\/json/.test(response.headers.get("content-type") ?? "") && JSON.parse(text);
    }
    const cookie = response.headers.getSetCookie().map((each) => each.split(";")[0]);
    const isEndless = route.path === "/api/events";
    return {
      body: isEndless ? null : await finish(),
      cookie: { cookie: cookie.join("; ") },
      location: response.headers.get("location"),
      status: response.status,
      finish,
    };
  }

  // Signing in and up.
  const setUp = { name: "Admin", email: "admin@example.com", password: PASSWORD };
  const token = (await issueSetupLink(app.engine))?.split("#")[1];
  const browser = (await call("setUp", {}, { body: { ...setUp, token } })).cookie;
  const admin = bearer((await call("createToken", browser, { body: { name: "Script" } })).body);
  const ofClerk = { params: { id: clerk.id } };
  await call("describeApp", admin);
  await call("signInToDemo", {}, { body: { email: clerk.email } });
  await call("signUpToDemo", {}, { body: { name: "Di", email: "di@example.com" } });
  await call("signUp", {}, { body: { name: "Bea", email: "bea@example.com" } });
  const signUpLink = await issueSignUpLink(app.engine, { name: "Bea", email: "bea@example.com" });
  await call("verifySignUp", {}, { body: { token: signUpLink?.split("#")[1], password: PASSWORD } });
  await call("invite", admin, ofClerk);
  await call("resetPassword", {}, { body: { email: clerk.email } });
  await app.jobs.runDue();
  await call("listOutbox", browser);
  const link = (await call("makePasswordLink", browser, ofClerk)).body.path;
  const chosen = { password: PASSWORD, keepTokens: true };
  const own = (await call("setPassword", {}, { body: { token: link.split("#")[1], ...chosen } })).cookie;
  await call("changePassword", own, { body: { current: PASSWORD, ...chosen } });
  const linked = await app.user("linked");
  provider.people.set("c", { email: linked.email, email_verified: true });
  const begun = await call("startSso", {}, { query: { next: "/" } });
  await call("finishSso", begun.cookie, { url: (await provider.visit(begun.location, "c")).href });
  await call("unlinkSso", browser, { params: linked });

  // Second factors, sessions and tokens.
  const signIn = () => call("signIn", {}, { body: { email: clerk.email, password: PASSWORD } });
  async function enrol(session: Headers) {
    const code = codeAt(
      (await call("beginEnrolment", session, { body: { password: PASSWORD } })).body.secret,
      Date.now(),
    );
    return (await call("confirmEnrolment", session, { body: { code } })).body.recoveryCodes;
  }
  const codes = await enrol((await signIn()).cookie);
  const waiting = await signIn();
  expect(waiting.status).toBe(202);
  const session = (await call("giveCode", waiting.cookie, { body: { code: codes[0] } })).cookie;
  await call("userSecurity", admin, ofClerk);
  const other = (await call("listSessions", session)).body.items.find(({ current }) => !current);
  await call("endSession", session, { params: other });
  await call("endOtherSessions", session);
  await call("turnOffSecondFactor", session, { body: { code: codes[1] } });
  await enrol(session);
  await call("resetSecondFactor", browser, ofClerk);
  await call("signOut", session);
  await call("createToken", browser, { body: { name: "Spare", expiresAt: "2999-01-01T00:00:00Z" } });
  const spare = (await call("listTokens", admin)).body.items.find(({ name }) => name === "Spare");
  await call("revokeToken", admin, { params: spare });

  // Records, files, import and export.
  const jobs = { params: { entity: "job" } };
  const upload = new FormData();
  upload.set("file", new Blob(["text"]), "plan.txt");
  const paper = (await call("upload", admin, { body: upload })).body.id;
  const input = { name: "Roof", due: "2026-03-01", hours: "1.5", paper };
  const { id } = (await call("createRecord", bearer(clerk), { ...jobs, body: { name: "Wall" } })).body;
  const roof = (await call("createRecord", admin, { ...jobs, body: input })).body.id;
  const job = { params: { entity: "job", id } };
  await call("download", admin, { params: { entity: "job", id: roof, file: paper } });
  await call("document", admin, { params: { entity: "job", id: roof, screen: "sheet" } });
  await app.jobs.runDue();
  const posted = (await call("listOutbox", admin)).body.items.find(({ attachments }) => attachments);
  await call("downloadFromOutbox", admin, { params: { id: posted.id, file: paper } });
  await call("answerFromOutbox", admin, { params: { id: posted.id }, body: { text: "Thanks" } });
  const kept = (await call("listCalls", admin)).body.items.find(({ message }) => message);
  for (const name of ["downloadMessage", "cancelCall"] as const) await call(name, admin, { params: kept });
  await call("updateRecord", admin, { ...job, body: { owner: clerk.id } });
  expect((await call("heldWork", admin, ofClerk)).body.items).toHaveLength(2);
  for (const name of ["getRecord", "history"] as const) await call(name, admin, job);
  for (const name of ["listRecords", "totals", "exportList"] as const) await call(name, admin, jobs);
  await call("preview", admin, { ...jobs, body: {} });
  await call("choices", admin, { ...jobs, body: { field: "owner" } });
  await call("importColumns", admin, { ...jobs, body: formOf("Name,Other\nDoor,x") });
  await call("importFile", admin, { ...jobs, body: formOf("Name\nDoor") });
  await call("importFile", admin, { ...jobs, body: formOf("Name,Hours\nDoor,many"), status: 422 });
  const lines = { ...admin, accept: "application/x-ndjson" };
  for (const content of ["Name\nDoor", "[{"])
    await call("importFile", lines, { ...jobs, body: formOf(content) });

  // Working together.
  const view = await call("saveView", admin, { body: { name: "All", entity: "job" } });
  await call("listViews", admin);
  await call("removeView", admin, { params: view.body });
  const comment = await call("addComment", admin, { ...job, body: { text: "Yours", mentions: [clerk.id] } });
  for (const [name, headers, asked] of [
    ["listComments", admin, job],
    ["listPeople", admin, job],
    ["listMentions", bearer(clerk), {}],
    ["listInbox", bearer(clerk), {}],
    ["waiting", admin, {}],
    ["search", admin, { query: { search: "roof" } }],
  ] as const)
    expect((await call(name, headers, asked)).body.items, name).not.toEqual([]);
  await call("commentAudience", admin, job);
  await call("markMentionsSeen", bearer(clerk), job);
  for (const name of ["unfollow", "follow", "following", "unsentMail"] as const) await call(name, admin, job);
  await call("markInboxRead", admin, { body: {} });
  await call("chooseInboxMail", admin, { body: { mail: "never" } });
  await call("inboxSummary", admin);
  await (await call("watchRecords", admin, { body: { records: { job: { [id]: 1 } } } })).finish();
  const stream = await call("openEvents", admin);
  await call("removeComment", admin, { params: { ...job.params, comment: comment.body.id } });
  await stream.finish();

  // Private links and feeds.
  await call("describeLink", bearer(await linkTo(app, "job", id, "Clerk")));
  await call("revokeLinks", admin, job);
  const feed = (await call("createFeed", admin, { body: { screen: "due" } })).body;
  await call("fetchFeed", {}, { params: { secret: feed.url.split("/").at(-2) } });
  await call("listFeeds", admin);
  await call("revokeFeed", admin, { params: feed });

  // Operations.
  await app.jobs.runDue();
  expect((await call("recordJobs", admin, job)).body.items).toHaveLength(2);
  const [failed] = (await call("listCalls", admin, { query: { status: "failed" } })).body.items;
  const [timer] = (await call("listTimers", admin)).body.items;
  for (const name of ["cancelCall", "retryCall"] as const) await call(name, admin, { params: failed });
  for (const name of ["cancelTimer", "retryTimer"] as const) await call(name, admin, { params: timer });
  const [run] = (await call("listSchedules", admin)).body.items;
  await call("cancelSchedule", admin, { params: run });
  await app.engine.database.write(() => execute("UPDATE _schedule SET status = 'retrying'"));
  await call("retrySchedule", admin, { params: (await call("listSchedules", admin)).body.items[0] });
  await app.engine.database.write(() => execute("DELETE FROM _schedule"));
  const order = { name: "Gate" };
  const url = `${app.url}/hooks/shop/ordered`;
  await call("receiveWebhook", signWebhook(JSON.stringify(order)), { url, body: order });
  expect((await call("assurance", admin)).body.promises).toMatchObject([{ result: "broken" }]);
  await call("metrics", bearer({ token: "scrape" }));
  for (const name of ["operationsSummary", "health", "openApi", "apiReference"] as const)
    await call(name, admin);
  await call("takeAction", admin, { params: { ...job.params, action: "finish" } });
  await call("deleteRecord", admin, job);
  await call("deleteRecord", admin, { params: { entity: "job", id: roof } });
  const deleted = (await call("listDeleted", admin)).body.items.find(({ id }) => id === roof);
  await call("downloadDeleted", admin, { params: { id: roof, file: paper } });
  for (const name of ["eraseDeleted", "getDeleted"] as const) await call(name, admin, { params: deleted });
  await call("eraseUser", admin, { params: await app.user("leaver") });

  // MCP.
  const assistant = { ...admin, accept: "application/json, text/event-stream" };
  await call("mcp", assistant, { body: { jsonrpc: "2.0", id: 1, method: "tools/list" } });
  await call("mcp", assistant, { body: { jsonrpc: "2.0", method: "notifications/initialized" } });
  await call("mcp", assistant, { body: { jsonrpc: "1.0" }, status: 400 });
  for (const name of ["openMcpStream", "endMcpSession"] as const) await call(name, admin);

  const { check } = contractOf(await validDocument(httpClient(app.url, admin)));
  for (const exchange of exchanges) check(...exchange);
  expect(
    NAMES.filter((name) => !succeeded.has(name)),
    "routes that this test must call",
  ).toEqual([]);
});
