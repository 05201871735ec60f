import type { Page } from "@playwright/test";
import { inspect } from "./support/inspect.ts";
import { button, call, expect, field, holdLiveUpdates, serve, signInAs, test } from "./support/test.ts";

serve("test/browser/specs/studio.md");

test.beforeEach(({ page }) => signInAs(page, "maker"));

const add = (page: Page, values: object) => call(page, "POST", "records/task", values);
const stored = (page: Page, id: string) => call(page, "GET", `records/task/${id}`);
const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const loft = async (page: Page) => (await call(page, "GET", "records/room?search=Loft")).items[0].id;

test("a drag takes the action, asks which and why, and lanes say why not", async ({ page }) => {
  const { id } = await add(page, { summary: "Sand" });
  await page.goto("/flow");
  const card = page.getByRole("link", { name: "Sand" });
  await card.hover();
  await page.mouse.down();
  await region(page, "Doing").hover();
  await region(page, "Doing").hover();
  await expect(region(page, "Doing")).toContainText("Pick a room first.");
  await expect(region(page, "Done")).toContainText("No action leads from Open to Done.");
  await expect(region(page, "Dropped")).toContainText("Drop or Merge");
  await page.mouse.up();
  await expect(page.getByRole("alert")).toContainText("Pick a room first.");

  await card.dragTo(region(page, "Dropped"));
  await button(page.getByRole("dialog"), "Drop").click();
  await field(page, "Reason").fill("Smooth enough");
  await button(page.getByRole("dialog"), "Drop").click();
  await expect(region(page, "Dropped").getByRole("link", { name: "Sand" })).toBeVisible();
  expect(await stored(page, id)).toMatchObject({ state: "Dropped", reason: "Smooth enough" });
});

test("a board shows its cards while they are still being counted", async ({ page }) => {
  await add(page, { summary: "Varnish" });
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/totals/**", (route) => held.then(() => route.continue()));
  await page.goto("/flow");
  const heading = region(page, "Open").getByRole("heading");
  await expect(region(page, "Open").getByRole("link", { name: "Varnish" })).toBeVisible();
  await expect(heading).toHaveText("Open");
  release();
  await expect(heading).toHaveText(/^Open\d+$/);
});

test("a card moves by keyboard, which is announced and keeps the focus", async ({ page }) => {
  await add(page, { summary: "Glue", room: await loft(page) });
  await page.goto("/flow");
  const spoken = page.locator("[aria-live=assertive]");
  await page.getByRole("link", { name: "Glue" }).press("Space");
  await expect(spoken).toHaveText("Picked up Glue in Open.");
  await page.keyboard.press("ArrowRight");
  await expect(spoken).toHaveText("Doing: Begin");
  await inspect(page, "board-held");
  await page.keyboard.press("Space");
  await expect(region(page, "Doing").getByRole("link", { name: "Glue" })).toBeFocused();
  await page.keyboard.press("Space");
  await page.keyboard.press("ArrowRight");
  await expect(spoken).toHaveText("Done: Your roles do not allow Finish.");
  await page.keyboard.press("Escape");
  await expect(spoken).toHaveText("Glue was not moved.");
});

test("the menu moves a card to an empty lane of a reference, but not one that has changed", async ({
  page,
}) => {
  const { id } = await add(page, { summary: "Paint" });
  await holdLiveUpdates(page);
  await page.setViewportSize({ width: 375, height: 800 });
  await page.goto("/rooms");
  await button(page, "Move Paint").click();
  await page.getByRole("menuitem", { name: "Cellar Change Room" }).click();
  await expect(region(page, "Cellar").getByRole("link", { name: "Paint" })).toBeFocused();

  await call(page, "PATCH", `records/task/${id}`, { due: "2030-01-01" });
  await button(page, "Move Paint").click();
  await page.getByRole("menuitem", { name: "None" }).click();
  await expect(page.getByRole("alert")).toContainText("Someone changed this record just now.");
  expect((await stored(page, id)).room.title).toBe("Cellar");
});

test("a calendar draws spans, counts what does not fit, and starts a record on a day", async ({ page }) => {
  await add(page, { summary: "Long job", starts: "2026-03-06", due: "2026-03-11" });
  for (const index of [1, 2, 3, 4, 5]) await add(page, { summary: `Visit ${index}`, starts: "2026-03-10" });
  await page.goto("/plan?month=2026-03");
  const bars = page.getByRole("link", { name: "Long job" });
  await expect(bars).toHaveCount(2);
  await expect(bars.first()).toHaveCSS("grid-column", "5 / span 3");
  await expect(bars.last()).toHaveCSS("grid-column", "1 / span 3");
  await inspect(page, "calendar-full");
  await button(page, /^3 more on Tuesday,? 10 March$/).click();
  await expect(page.getByRole("dialog").getByRole("link")).toHaveCount(6);
  await page.keyboard.press("Escape");

  await button(page, "Subscribe").click();
  await button(page, "Make an address").click();
  const feed = await page.getByLabel("Calendar address").inputValue();
  expect(await (await fetch(feed)).text()).toContain("Long job");
  await inspect(page, "calendar-feed");
  await button(page, "Revoke").click();
  await expect(button(page, "Make an address")).toBeVisible();
  expect((await fetch(feed)).status).toBe(403);
  await page.keyboard.press("Escape");

  await page.getByLabel("Period shown").selectOption("Week");
  await button(page, "Next week").click();
  await button(page, "Next week").click();
  await expect(page).toHaveURL("/plan?week=2026-03-15");
  await expect(page.getByRole("link", { name: "Visit" })).toHaveCount(5);
  await page.getByRole("link", { name: /^Add on Friday,? 13 March$/ }).click();
  await expect(field(page, "Starts")).toHaveValue(/2026-03-13|13\/03\/2026/);
});

test("every figure leads to just its records, with and without a range", async ({ page }) => {
  const room = await loft(page);
  // The second is 1 April in Auckland.
  for (const seen_at of ["2026-03-31T10:00:00Z", "2026-03-31T12:00:00Z", "2026-04-20T00:00:00Z"])
    await add(page, { summary: "Count", seen_at, room });
  await signInAs(page, "lead");
  await add(page, { summary: "Count" });
  await signInAs(page, "maker");

  async function expectAgreement(figures: number) {
    const links = page.locator(".tile").getByRole("link");
    await expect(links).toHaveCount(figures);
    for (const link of await links.all()) {
      const text = (await link.getAttribute("aria-label")) ?? (await link.innerText());
      const path = (await link.getAttribute("href"))?.slice(1);
      const { count } = await call(page, "GET", `${path}&count=true`);
      expect.soft(String(count), path).toBe(/\d+$/.exec(text)?.[0]);
    }
  }

  await page.goto("/figures");
  await expectAgreement(11);
  await page.getByLabel("From", { exact: true }).fill("2026-04-01");
  await expect(page).toHaveURL("/figures?from=2026-04-01");
  await expect(region(page, "Months")).toContainText("Dates: Seen at");
  await expect(region(page, "Counted")).toContainText("Dates: Created at");
  await page.getByLabel("To", { exact: true }).fill("10/04/2026");
  await expect(page.getByLabel("From", { exact: true })).toHaveValue("01/04/2026");
  await expect(region(page, "Places")).toContainText("Nothing in these dates");
  await expectAgreement(3);
  await inspect(page, "dashboard-range");

  await page.getByLabel("Date range").selectOption("All time");
  await expect(region(page, "Places").getByRole("link")).toHaveCount(2);
  await page.locator(".pie svg").click({ position: { x: 144, y: 80 } });
  await expect(page.getByText("3 records")).toBeVisible();

  await add(page, { summary: "Count", seen_at: "2026-07-15T00:00:00Z", room });
  await page.goto("/figures");
  const months = region(page, "Months").getByRole("link");
  // March to July, and the record with no date.
  await expect(months).toHaveCount(6);
  await expect(months.nth(2)).toHaveAccessibleName(/^May 2026\D+0$/);
  await inspect(page, "dashboard-time-axis");
});
