import type { Page } from "@playwright/test";
import { sendWebhook, startReceiver, type TestReceiver, WEBHOOK_SECRET } from "../support/receiver.ts";
import { signInAsAdmin } from "./support/admin.ts";
import { inspect } from "./support/inspect.ts";
import { DEPOT } from "./support/server.ts";
import { button, call, expect, field, serve, test } from "./support/test.ts";

let courier: TestReceiver;
let courierIsUp = false;
test.beforeAll(async () => {
  courier = await startReceiver(() => (courierIsUp ? { body: { tracking: "TRK-1" } } : { status: 503 }));
});
test.afterAll(() => courier.close());

const server = serve(DEPOT, {
  demo: false,
  env: () => ({ COURIER_URL: courier.url, COURIER_SECRET: WEBHOOK_SECRET }),
});

test.beforeEach(({ page }) => signInAsAdmin(page, server()));

function job(page: Page, label: string) {
  return page.locator(".job, [data-kind=call]").filter({ hasText: label });
}

test("Admin finds a failed call and retries it, and history says who made each change", async ({ page }) => {
  const waiting = await call(page, "POST", "records/parcel", { contents: "Mirror" });
  await call(page, "POST", `records/parcel/${waiting.id}/actions/insure`, {});
  await call(page, "POST", "records/parcel", { contents: "Teapot", weight: 2 });
  await page.goto("/_/operations");
  await expect(page.getByRole("alert")).toContainText("DEPOT_INSURER_URL");
  await expect(job(page, "Tell insurer")).toContainText("DEPOT_INSURER_URL");
  await expect(page.getByRole("link", { name: "Operations 1 failed" })).toBeVisible();
  const booking = job(page, "Book courier");
  await booking.getByText(/^2 tries/).click();
  await expect(booking.getByRole("listitem")).toHaveText([/HTTP 503/, /HTTP 503/]);
  await inspect(page, "operations");

  await page.getByRole("searchbox").fill("mirror");
  await expect(page.locator(".job")).toHaveText([/Tell insurer/]);
  await page.getByRole("searchbox").clear();
  await button(page, "Failed 1").click();
  await expect(page.locator(".job")).toHaveText([/Book courier/]);
  await booking.getByRole("link", { name: "Teapot" }).click();
  await expect(page.getByRole("region", { name: "History" })).toContainText("Book courier");
  courierIsUp = true;
  await button(page, "Retry Book courier").click();
  await expect(booking).toContainText("Done");
  await expect(page.getByRole("definition").filter({ hasText: "TRK-1" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Operations", exact: true })).toBeVisible();
  expect(courier.requests.map(({ body }) => body.contents)).toEqual(["Teapot", "Teapot", "Teapot"]);

  expect(
    (await sendWebhook(new URL("/hooks/delivered", server().url).href, { tracking: "TRK-1" })).status,
  ).toBe(200);
  await page.reload();
  await expect(page.locator(".timeline > li")).toContainText([
    "An incoming webhook ran Deliver",
    "A call to another system edited this",
    "A timer ran Dispatch",
    "An automatic rule ran Pack",
    "First Admin created this",
  ]);
  await inspect(page, "record-jobs");
});

test("Admin cancels a timer from its record's page, after being asked", async ({ page }) => {
  const { id } = await call(page, "POST", "records/parcel", { contents: "Lamp" });
  const coming = async () =>
    (await call(page, "GET", `records/parcel/${id}/jobs`)).items.filter(
      ({ status }: { status: string }) => status === "waiting",
    );
  await page.goto("/_/operations");
  await page.getByRole("tab", { name: "Timers" }).click();
  await job(page, "Give up").getByRole("link", { name: "Lamp" }).click();
  await expect(page.getByRole("heading", { name: "Lamp" })).toBeVisible();
  await page.getByRole("region", { name: "Workflow" }).locator("summary").click();
  await button(page, "Cancel Give up").click();
  await button(page, "Keep it").click();
  expect(await coming()).toHaveLength(1);
  await button(page, "Cancel Give up").click();
  await button(page, "Cancel the timer").click();
  await expect(page.getByText("Give up: cancelled")).toBeVisible();
  expect(await coming()).toHaveLength(0);
});

test("the outbox shows mail as text, and only the app's own links are links", async ({ page }) => {
  const details = "<img src=x> see http://elsewhere.example/offer";
  await call(page, "POST", "records/complaint", { name: "A Sender", email: "sender@example.com", details });
  await page.goto("/_/operations?tab=outbox");
  await page.getByText("We have your report").click();
  const mail = page.getByRole("tabpanel").getByRole("listitem").filter({ hasText: "To sender@example.com" });
  await expect(mail).toContainText(`You wrote: ${details}`);
  await inspect(page, "outbox");
  await mail.getByRole("link").click();
  await expect(page.getByRole("heading", { name: "A Sender" })).toBeVisible();
});

test("mail that had no recipient is counted, and leads to the skipped calls", async ({ page }) => {
  const email = "gone@example.com";
  await call(page, "POST", "records/user", { name: "Gone", email, active: false });
  await call(page, "POST", "records/complaint", { name: "Gone", email, details: "Late" });
  await page.goto("/_/operations?tab=timers");
  const notice = page.getByRole("alert").filter({ hasText: "Mail that had no recipient" });
  await expect(notice).toContainText("Acknowledge: 1");
  await notice.getByRole("link").click();
  await expect(job(page, "Acknowledge")).toHaveText([/There is no recipient/]);
  await inspect(page, "skipped-mail");
});

test("with no mail server an invitation waits in the outbox, and its user has no say in operations", async ({
  page,
}) => {
  const { id } = await call(page, "POST", "records/parcel", { contents: "Crate", items: [{ name: "Vase" }] });
  await call(page, "POST", "records/user", {
    name: "A Packer",
    email: "packer@example.com",
    roles: ["Packer"],
  });
  await page.goto("/_/users");
  await button(page, "Send invitation to packer@example.com").click();
  await expect(page.getByText(/^Not mailed: .* outbox/)).toBeVisible();
  await page.goto("/_/operations?tab=outbox");
  await page.getByText("To packer@example.com").click();
  await page.getByRole("link", { name: "/_/password#" }).click();
  await field(page, "New password").fill("the packer's password");
  await button(page, "Set password").click();
  await expect(button(page, "Account menu of A Packer")).toBeVisible();
  await expect(page.getByRole("link", { name: "Operations" })).toHaveCount(0);

  await page.goto(`/records/parcel/${id}`);
  await page
    .getByRole("region", { name: "Workflow" })
    .getByText(/^Give up: /)
    .click();
  await expect(job(page, "Give up")).toContainText("Due");
  await expect(job(page, "Give up").getByRole("button")).toHaveCount(0);
  await page.goto("/_/operations");
  await expect(page.getByRole("heading", { name: "You don’t have access" })).toBeVisible();

  await test.step("a grant on one field of a part offers no adding or removing", async () => {
    await page.goto(`/records/parcel/${id}/edit`);
    await expect(field(page, "Note")).toBeEditable();
    await expect(button(page, /^(Add|Remove) item/)).toHaveCount(0);
  });

  await call(page, "DELETE", "session");
  await page.goto("/_/reset");
  await expect(page.getByText("no link can reach you")).toBeVisible();
});

test("an ordinary field named State is edited, and shown in a conflict, like any other", async ({ page }) => {
  const { id } = await call(page, "POST", "records/address", { street: "1 Main St", state: "Ohio" });
  await page.goto(`/records/address/${id}/edit`);
  await field(page, "State").fill("Utah");
  await call(page, "PATCH", `records/address/${id}`, { state: "Iowa" });
  await button(page, "Save").click();
  await expect(page.getByRole("alert").getByRole("listitem")).toHaveText([/State: Ohio.*Iowa/]);
  await button(page, "Save").click();
  await expect(page.getByRole("definition").filter({ hasText: "Utah" })).toBeVisible();
});

test("the page asks about a warning in a form, a bulk action, a cell and an import", async ({ page }) => {
  const question = page.getByRole("dialog", { name: "Continue in spite of this?" });
  const count = async (contents: string) =>
    (await call(page, "GET", `records/parcel?where=contents="${contents}"`)).items.length;
  await page.goto("/records/parcel/new");
  await field(page, "Contents").fill("Anvil");
  await button(page, "Save").click();
  await expect(question).toContainText("Anvil needs two to carry.");
  await page.keyboard.press("Escape");
  await expect(question).toBeHidden();
  expect(await count("Anvil")).toBe(0);
  await button(page, "Save").click();
  await button(page, "Continue anyway").dblclick();
  await expect(page.getByRole("region", { name: "History" })).toContainText("Confirmed warnings: HEAVY");
  expect(await count("Anvil")).toBe(1);

  for (let made = 0; made < 3; made++) await call(page, "POST", "records/parcel", { contents: "Fine glass" });
  await page.goto("/records/parcel");
  for (const index of [0, 1, 2])
    await page
      .getByRole("row", { name: /Fine glass/ })
      .nth(index)
      .getByRole("checkbox")
      .check();
  await button(page, "Insure").click();
  await page.getByRole("dialog").getByRole("button", { name: "Insure" }).click();
  await expect(button(page, "Leave it out")).toBeFocused();
  await page.keyboard.press("Escape");
  await question.getByRole("checkbox").check();
  await inspect(page, "warning-in-bulk");
  await button(page, "Continue anyway").click();
  await expect(page.getByRole("dialog").getByRole("status")).toContainText("2 of 3");

  await call(page, "POST", "records/parcel", { contents: "Feather" });
  await page.goto("/records/parcel?edit=true");
  await page.getByRole("gridcell", { name: /^Feather/ }).focus();
  await page.keyboard.type("Anvil\n");
  await expect(question.getByRole("button", { name: "Cancel" })).toBeFocused();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect.poll(() => count("Anvil")).toBe(2);

  await page.goto("/records/parcel/import");
  const buffer = Buffer.from("Contents\nPillow\nAnvil\n");
  await page.locator("input[type=file]").setInputFiles({ name: "parcels.csv", mimeType: "text/csv", buffer });
  await page.getByRole("button", { name: /^Check/ }).click();
  await expect(page.getByRole("region", { name: "Warning" })).toContainText(
    "3ContentsAnvil needs two to carry.",
  );
  await inspect(page, "import-warnings");
  await button(page, "Import in spite of the warnings").click();
  await expect.poll(() => count("Anvil")).toBe(3);
});

test("Admin sees a schedule's next run, and leaves it out", async ({ page }) => {
  await page.goto("/_/operations?tab=schedules");
  const year = Number((await job(page, "Stocktake").innerText()).match(/\d{4}/));
  await inspect(page, "schedules");
  await button(page, "Cancel Stocktake").click();
  await button(page, "Cancel this run").click();
  await expect(job(page, "Stocktake")).toContainText(String(year + 1));
});
