import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { EXPENSES } from "./support/server.ts";
import {
  attach,
  button,
  call,
  choose,
  expect,
  field,
  holdLiveUpdates,
  part,
  save,
  serve,
  signInAs,
  test,
} from "./support/test.ts";

serve(EXPENSES);

async function switchTo(page: Page, name: string) {
  await button(page, /^Account menu/).click();
  await page.getByRole("menuitem", { name }).click();
  await expect(button(page, `Account menu of ${name}`)).toBeVisible();
}

function menu(page: Page, name: string) {
  return page
    .getByRole("navigation")
    .getByRole("link", { name: new RegExp(`^${name}( \\d+ waiting for you)?$`) });
}

async function addLine(page: Page, position: number, what: string, category: string, amount: string) {
  await button(page, "Add claim line").click();
  const line = part(page, `Claim line ${position}`);
  await expect(field(line, "What")).toBeFocused();
  await field(line, "What").fill(what);
  await choose(field(line, "Category"), category);
  await field(line, "Amount").fill(amount);
  return line;
}

function draftClaim(page: Page, purpose: string) {
  return call(page, "POST", "records/claim", {
    purpose,
    lines: [{ what: "Taxi", category: "Travel", amount: "20.00" }],
  });
}

test("a claim is filed, approved and paid, and its history shows it all", async ({ page }) => {
  await page.goto("/mine");
  await button(page, /Maya Okafor/).click();
  await expect(page.getByRole("heading", { name: "My claims" })).toBeVisible();
  await expect(page.getByRole("navigation").getByRole("link")).toHaveText([
    /^Home/,
    /^Inbox/,
    "My claims",
    /^Claims/,
  ]);

  await page.getByRole("link", { name: "New claim" }).click();
  await field(page, "Purpose").fill("Trade fair in Leeds");
  await expect(field(page, "Audit note")).toHaveCount(0);
  await field(page, "Cost centre").fill("Mark");
  await expect(page.getByRole("option")).toHaveText(["Marketing"]);
  await page.getByRole("option").click();
  await addLine(page, 1, "Train", "Travel", "84.1");
  await attach(await addLine(page, 2, "Hotel", "Lodging", "310"), "Receipt", "hotel.txt");
  await expect(field(page, "Total")).toHaveText("£394.10");
  await save(page);
  const number = await page.getByRole("heading", { level: 1 }).innerText();
  expect(number).toMatch(/^EXP-\d{4}-\d{4}$/);
  await button(page, "Submit").click();
  await expect(page.locator(".record-title .pill")).toHaveText("Submitted");
  await expect(page.getByRole("link", { name: "Edit" })).toHaveCount(0);

  await switchTo(page, "Priya Raman");
  await menu(page, "To approve").click();
  await page.getByRole("link", { name: number }).click();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "hotel.txt" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toBe("Content of hotel.txt");
  await button(page, "Approve").click();
  await expect(page.locator(".record-title .pill")).toHaveText("Approved");

  await switchTo(page, "Grace Chen");
  await menu(page, "Pipeline").click();
  await page.getByRole("region", { name: "Approved" }).getByRole("link", { name: number }).click();
  await button(page, "Pay").click();
  await expect(page.locator(".record-title .pill")).toHaveText("Paid");

  await expect(page.locator(".timeline > [data-kind=change]")).toHaveText([
    /Grace Chen chose Pay.*Approved changed to Paid.*Paid on/,
    /Priya Raman chose Approve.*Submitted changed to Approved.*Approved by: Priya Raman/,
    /Maya Okafor chose Submit.*Draft changed to Submitted/,
    /Maya Okafor created this.*Trade fair in Leeds.*Added claim line Train.*£84\.10.*Hotel.*hotel\.txt/,
  ]);
});

test("errors show at their fields, and stay with their line when another is removed", async ({ page }) => {
  await signInAs(page, "maya");
  await page.goto("/records/claim/new");
  const first = await addLine(page, 1, "Tea", "Meals", "8,25");
  const second = await addLine(page, 2, "Refund", "Meals", "-3");
  await button(page, "Save").click();
  await expect(field(first, "Amount")).toHaveAccessibleDescription("Enter a number such as 1234.5.");

  await field(first, "Amount").fill("8.25");
  await field(page, "Purpose").fill("Mistakes");
  await button(page, "Save").click();
  await expect(field(second, "Amount")).toHaveAccessibleDescription("The amount must be more than zero.");
  await expect(field(first, "Amount")).not.toHaveAttribute("aria-invalid", "true");

  await button(page, "Remove claim line 1").click();
  await expect(field(first, "What")).toHaveValue("Refund");
  await expect(field(first, "Amount")).toHaveAccessibleDescription("The amount must be more than zero.");
  await field(first, "Amount").fill("3");
  await field(page, "Purpose").fill("");
  await button(page, "Save").click();
  await expect(field(page, "Purpose")).toHaveAttribute("aria-invalid", "true");
  await expect(page.getByText("Not saved")).toBeVisible();
});

test("an action says why it failed, and asks for what it needs", async ({ page }) => {
  await signInAs(page, "maya");
  const empty = await call(page, "POST", "records/claim", { purpose: "Nothing" });
  await page.goto(`/records/claim/${empty.id}`);
  await button(page, "Submit").click();
  await expect(page.getByRole("alert")).toHaveText("Add at least one line before you submit.");

  const { id } = await draftClaim(page, "Vague");
  await call(page, "POST", `records/claim/${id}/actions/submit`, {});
  await signInAs(page, "priya");
  await page.goto(`/records/claim/${id}`);
  await button(page, "Send back").click();
  const dialog = page.getByRole("dialog");
  await expect(field(dialog, "Reason")).toBeFocused();
  await button(dialog, "Send back").click();
  await expect(field(dialog, "Reason")).toHaveAttribute("aria-invalid", "true");
  await field(dialog, "Reason").fill("Which taxi?");
  await button(dialog, "Send back").click();
  await expect(page.getByText("You no longer have access to this record.")).toBeVisible();
  await expect(page).toHaveURL("/records/claim");

  await page.goto(`/records/claim/${id}`);
  await expect(page.getByRole("heading", { name: "Nothing here" })).toBeVisible();
});

test("the second of two tabs is told of the first's edit, and both edits stay", async ({ page, context }) => {
  await signInAs(page, "maya");
  const { id } = await draftClaim(page, "Before");
  const other = await context.newPage();
  for (const tab of [page, other]) await tab.goto(`/records/claim/${id}/edit`);
  await field(part(other, "Claim line 1"), "Amount").fill("25");

  await field(page, "Purpose").fill("From the first tab");
  await addLine(page, 2, "Lunch", "Meals", "9");
  await save(page);

  await button(other, "Save").click();
  await expect(other.getByRole("alert")).toContainText(
    /Someone else changed this record.*From the first tab/,
  );
  await expect(field(part(other, "Claim line 1"), "Amount")).toHaveValue("25.00");
  await save(other);
  expect(await call(page, "GET", `records/claim/${id}`)).toMatchObject({
    purpose: "From the first tab",
    lines: [
      { what: "Taxi", amount: "25.00" },
      { what: "Lunch", amount: "9.00" },
    ],
  });
  await expect(other.locator(".timeline > [data-kind=change]").first()).toContainText(
    /Changed claim line Taxi.*£20\.00 changed to £25\.00/,
  );
});

test("a session that ends leads to sign-in and back to the typing", async ({ page }) => {
  await signInAs(page, "maya");
  const { id } = await draftClaim(page, "Before");
  await holdLiveUpdates(page);
  // Otherwise the stream or the form's first preview may notice the ended session before anything is typed.
  const previewed = page.waitForResponse("**/preview");
  await page.goto(`/records/claim/${id}/edit`);
  await previewed;
  await call(page, "DELETE", "session");
  await field(page, "Purpose").fill("Typed while signed out");
  await expect(page.getByText("Your session has ended.")).toBeVisible();
  await button(page, /^Maya Okafor/).click();
  await expect(field(page, "Purpose")).toHaveValue("Typed while signed out");
  await save(page);
  expect((await call(page, "GET", `records/claim/${id}`)).purpose).toBe("Typed while signed out");
});

test("a create whose reply was lost is not made twice", async ({ page }) => {
  await signInAs(page, "maya");
  await page.goto("/records/claim/new");
  await field(page, "Purpose").fill("Unrepeatable");
  await page.route("**/api/records/claim?*", (route) => route.fetch().then(() => route.abort()), {
    times: 1,
  });
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("The server cannot be reached.");
  await save(page);
  expect((await call(page, "GET", "records/claim?search=Unrepeatable")).items).toHaveLength(1);
});

test("signing in and seeing a list loads under 250 kB of JavaScript", async ({ page }) => {
  const sizes: Promise<number>[] = [];
  page.on("requestfinished", (request) => {
    if (request.resourceType() === "script")
      sizes.push(request.sizes().then((size) => size.responseBodySize));
  });
  await page.goto("/mine");
  await button(page, /Maya Okafor/).click();
  await expect(page.getByRole("table")).toBeVisible();
  const total = (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
  expect(total).toBeGreaterThan(50_000);
  expect(total).toBeLessThan(250_000);
});
