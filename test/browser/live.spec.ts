import type { Page } from "@playwright/test";
import { inspect } from "./support/inspect.ts";
import { call, expect, field, serve, signInAs, test } from "./support/test.ts";

serve("test/browser/specs/studio.md");

let lead: Page;

test.beforeEach(async ({ page, browser, baseURL }) => {
  await signInAs(page, "maker");
  lead = await browser.newPage({ baseURL });
  await signInAs(lead, "lead");
});

test.afterEach(() => lead.close());

async function openWatching(page: Page, path: string, id: string) {
  const watching = page.waitForResponse(
    (response) => response.url().endsWith("/api/events") && !!response.request().postData()?.includes(id),
  );
  await page.goto(path);
  await watching;
}

function setHidden(page: Page, hidden: boolean) {
  return page.evaluate(`
    Object.defineProperty(document, "hidden", { value: ${hidden}, configurable: true });
    Object.defineProperty(document, "visibilityState", { value: "${hidden ? "hidden" : "visible"}", configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  `);
}

test("a reassigned record leaves its former owner's pages, and its new values never reach them", async ({
  page,
  context,
}) => {
  const { id } = await call(page, "POST", "records/task", { summary: "Handed over" });
  const [board, record] = [await context.newPage(), await context.newPage()];
  const tabs = [page, board, record];
  const replies: Promise<string>[] = [];
  context.on("requestfinished", (request) => {
    if (request.url().includes("/api/"))
      replies.push(request.response().then((response) => response?.text().catch(() => "") ?? ""));
  });
  for (const [index, path] of ["/tasks", "/flow", `/records/task/${id}`].entries())
    await openWatching(tabs[index] ?? page, path, id);

  await call(lead, "PATCH", `records/task/${id}`, { summary: "Renamed" });
  for (const tab of tabs) await expect(tab.getByText("Renamed").first()).toBeVisible();

  const owner = (await call(lead, "GET", "app")).user.id;
  await call(lead, "PATCH", `records/task/${id}`, { owner, summary: "MARKER" });
  for (const tab of tabs) await expect(tab.getByText(/Renamed|Handed over|MARKER/)).toHaveCount(0);
  await expect(record.getByRole("heading", { name: "Nothing here" })).toBeVisible();
  const received = (await Promise.all(replies)).join();
  expect(received).toContain("Renamed");
  expect(received).not.toContain("MARKER");
});

test("a form is left alone when someone else saves", async ({ page }) => {
  const { id } = await call(page, "POST", "records/task", { summary: "Shared" });
  await openWatching(page, `/records/task/${id}/edit`, "records");
  await field(page, "Summary").fill("Half typed");
  const refreshed = page.waitForResponse("**/api/waiting");
  await call(lead, "PATCH", `records/task/${id}`, { summary: "Theirs", due: "2030-01-01" });
  await refreshed;
  await expect(field(page, "Summary")).toHaveValue("Half typed");
  await expect(field(page, "Due")).toHaveValue("");
});

test("a hidden tab gives up its stream, and catches up on return", async ({ page }) => {
  const streams = new Set();
  page.on("request", (request) => request.url().endsWith("/api/events") && streams.add(request));
  page.on("requestfailed", (request) => streams.delete(request));
  const { id } = await call(page, "POST", "records/task", { summary: "Before" });
  await openWatching(page, "/tasks", id);
  await expect.poll(() => streams.size).toBe(1);
  await setHidden(page, true);
  await expect.poll(() => streams.size).toBe(0);
  await call(page, "POST", "records/task", { summary: "Meanwhile" });
  await setHidden(page, false);
  await expect(page.getByRole("link", { name: "Meanwhile" })).toBeVisible();
});

test("offline, the page says so and keeps its records, and then recovers by itself", async ({
  page,
  context,
}) => {
  const { id, owner } = await call(page, "POST", "records/task", { summary: "Kept" });
  await openWatching(page, "/tasks", id);
  await context.setOffline(true);
  await expect(page.getByText(/^Offline/)).toBeVisible();
  await expect(page.getByRole("link", { name: "Kept" })).toBeVisible();
  await inspect(page, "offline");
  await call(lead, "POST", "records/task", { summary: "Missed", owner: owner.id });
  await context.setOffline(false);
  await expect(page.getByRole("link", { name: "Missed" })).toBeVisible();
  await expect(page.getByText(/^Offline/)).toHaveCount(0);
});
