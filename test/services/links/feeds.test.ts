import { afterAll, beforeAll, expect, test } from "vitest";
import { type Fields, ok, open, outcome, records } from "../../runtime/engine/support.ts";
import type { HttpClient } from "../../support/http.ts";

const SPEC = {
  product: "Trips.\n\n- Time zone: Europe/Berlin\n- Locale: en-GB",
  screens: `
    Screen | View | Of | Shows | Where | For
    Days | calendar by First to Last | Trip | Cost, Owner, owner.name | not(off)
    Hours | calendar by Begins to Ends | Trip
    Mixed | calendar by Begins to Last | Trip | | | Boss
    Trips | list | Trip`,
  entities: `
    ### Trip
    Field | Type
    Name | text
    First | date
    Last | date
    Begins | date-time
    Ends | date-time
    Cost | money
    Off | boolean
    Owner | User`,
  grants: `
    Role | Who
    Staff | Travels
    Boss | Sees all

    Role | Can | Entity | Where | Fields
    Boss | read, create, update, delete | Trip
    Boss | read | User
    Staff | read | Trip | owner = me | all except Cost`,
  constants: "Name | Value\nMAX_PAGE_SIZE | 2",
};

const logged: unknown[] = [];
let app: Awaited<ReturnType<typeof open>>["app"];
let boss: Awaited<ReturnType<typeof app.user>>;

beforeAll(async () => {
  ({ app } = await open(SPEC, {
    logger: { takes: () => true, write: (...entry) => logged.push(entry) } as never,
  }));
  boss = await app.user("boss", ["Boss"]);
});
afterAll(() => app.close());

async function feedOf(client: HttpClient, screen: string) {
  const { id, url } = await ok(client.post("/api/feeds", { screen }));
  const path = new URL(url).pathname;
  return { id, path, fetch: () => app.anonymous.get(path) };
}

/** Reads the text as RFC 5545 says to. Gives each event's properties, with their parameters in the key. */
function eventsIn(text: string) {
  expect(text).toMatch(/^BEGIN:VCALENDAR\r\n.*END:VCALENDAR\r\n$/s);
  for (const line of text.split("\r\n"))
    expect([Buffer.byteLength(line) <= 75, /\p{Cc}/u.test(line)], line).toEqual([true, false]);
  const events: Record<string, string>[] = [];
  for (const line of text.replaceAll(/\r\n[ \t]/g, "").split("\r\n")) {
    if (line === "BEGIN:VEVENT") events.push({});
    const [, key, value] = /^([^:]*):(.*)$/s.exec(line) ?? [];
    if (key && events.length > 0)
      events.at(-1)[key] = value.replace(/\\(.)/g, (_, char) => (char === "n" ? "\n" : char));
  }
  return events;
}

test("entries are all-day or timed, end where the calendar's do, and keep users' text as text", async () => {
  const name = `A; b, c\\n "é" ${"😀".repeat(40)} END:VEVENT`;
  const trips: Fields[] = [
    { name, first: "2026-03-28", last: "2026-03-30", cost: 1200.5, begins: "2026-03-28T23:30:00Z" },
    { name: "One", first: "2025-12-31", begins: "2026-01-05T09:00:00Z", ends: "2026-01-05T10:30:00Z" },
    { name: "Backwards", first: "2024-02-29", last: "2024-02-01" },
    { name: "Off", first: "2026-01-01", off: true },
    { name: "Undated" },
  ];
  for (const trip of trips) await records(boss, "trip").add(trip);
  const read = async (screen: string) => eventsIn((await (await feedOf(boss, screen)).fetch()).text);
  const days = await read("days");
  expect(days.map((each) => [each.SUMMARY, each["DTSTART;VALUE=DATE"], each["DTEND;VALUE=DATE"]])).toEqual([
    [name, "20260328", "20260331"],
    ["One", "20251231", "20260101"],
    ["Backwards", "20240229", "20240301"],
  ]);
  expect(days[0].DESCRIPTION).toMatch(/^Cost: .*1,200\.50$/);
  const times = async (screen: string) => (await read(screen)).map(({ DTSTART, DTEND }) => [DTSTART, DTEND]);
  expect(await times("Hours")).toEqual([
    ["20260328T233000Z", undefined],
    ["20260105T090000Z", "20260105T103000Z"],
  ]);
  // The clocks have gone forward by the end of that last day.
  expect((await times("mixed"))[0]).toEqual(["20260328T233000Z", "20260330T220000Z"]);
});

test("a feed follows its user's grants at each fetch, and its secret is stored and logged nowhere", async () => {
  const ann = await app.user("ann", ["Staff"]);
  const feed = await feedOf(await app.browser(ann), "days");
  const seen = async () => eventsIn((await feed.fetch()).text).map(({ DESCRIPTION }) => DESCRIPTION);
  expect(await seen()).toEqual([]);
  await records(boss, "trip").add({ name: "Hers", first: "2027-01-01", cost: 77, owner: ann.id });
  expect(await seen()).toEqual(["Owner: ann\nOwner › Name: ann"]);
  await app.updateUser(ann.id, { roles: ["Boss"] });
  expect((await seen())[0]).toContain("77.00");
  await app.updateUser(ann.id, { roles: [] });
  expect((await feed.fetch()).status).toBe(403);
  await app.updateUser(ann.id, { roles: ["Staff"], active: false });
  expect((await feed.fetch()).status).toBe(403);
  await app.updateUser(ann.id, { active: true });
  expect((await feed.fetch()).status).toBe(403);
  expect(JSON.stringify(logged)).toContain("calendar.ics");
  expect(JSON.stringify(logged) + (await app.storedText())).not.toContain(feed.path.split("/")[3]);
});

test("a new password ends the user's feeds, which an intruder may have made, unless they keep them", async () => {
  const password = "the first long password";
  const browser = await app.browser(await app.user("cy", ["Staff"], { password }));
  const feed = await feedOf(browser, "days");
  const change = (more: object) => ok(browser.put("/api/account/password", { current: password, ...more }));
  await change({ password, keepTokens: true });
  expect((await feed.fetch()).status).toBe(200);
  await change({ password: "the second long password" });
  expect((await feed.fetch()).status).toBe(403);
});

test("only a calendar that the user may open has a feed, which they revoke, and which ends with its API token", async () => {
  const ben = await app.user("ben", ["Staff"]);
  const asked = (client: HttpClient, screen: string) => outcome(client.post("/api/feeds", { screen }));
  expect([await asked(ben, "mixed"), await asked(ben, "trips"), await asked(app.anonymous, "days")]).toEqual([
    "403 FORBIDDEN",
    "422 INVALID@screen",
    "401 UNAUTHENTICATED",
  ]);
  const browser = await app.browser(ben);
  const feeds = [await feedOf(browser, "days"), await feedOf(browser, "days"), await feedOf(ben, "days")];
  expect(await outcome(boss.delete(`/api/feeds/${feeds[1].id}`))).toBe("404 NOT_FOUND");
  await ok(browser.delete(`/api/feeds/${feeds[0].id}`));
  const [token] = (await ok(browser.get("/api/account/tokens"))).items;
  await ok(browser.delete(`/api/account/tokens/${token.id}`));
  expect((await Promise.all(feeds.map((feed) => feed.fetch()))).map(({ status }) => status)).toEqual([
    403, 200, 403,
  ]);
  expect((await ok(browser.get("/api/feeds"))).items.map(({ id }) => id)).toEqual([feeds[1].id]);
  for (let guess = 0; guess < 40; guess++) await app.anonymous.get(`/api/feeds/${guess}/calendar.ics`);
  expect([(await feeds[0].fetch()).status, (await feeds[1].fetch()).status]).toEqual([429, 200]);
});
