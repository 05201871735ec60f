import type { Page } from "@playwright/test";
import { signInAsAdmin } from "./support/admin.ts";
import { inspect } from "./support/inspect.ts";
import { EXPENSES } from "./support/server.ts";
import { button, call, choose, expect, field, loseNextWrite, save, serve, test } from "./support/test.ts";

const server = serve(EXPENSES, { demo: false });

async function signOut(page: Page) {
  await button(page, /^Account menu/).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(button(page, "Sign in")).toBeVisible();
}

async function signIn(page: Page, password: string) {
  await field(page, "Email").fill("employee@example.com");
  await field(page, "Password").fill(password);
  await button(page, "Sign in").click();
}

test("the first Admin adds a user, who chooses a password, signs in and makes a token", async ({
  page,
  request,
}) => {
  await page.goto("/");
  await expect(page.getByText("There is no Admin yet.")).toBeVisible();
  await page.goto(await server().nextLine());
  await field(page, "Name").fill("First Admin");
  await field(page, "Email").fill("admin@example.com");
  await field(page, "New password").fill("short");
  await button(page, "Create account").click();
  await expect(field(page, "New password")).toHaveAttribute("aria-invalid", "true");
  await field(page, "New password").fill("a long enough phrase");
  await button(page, "Create account").click();

  await page.getByRole("link", { name: "Users" }).click();
  await page.getByRole("link", { name: "New user" }).click();
  await field(page, "Name").fill("New Employee");
  await field(page, "Email").fill("employee@example.com");
  await field(page, "Employee").check();
  await expect(field(page, "Active")).toBeChecked();
  await choose(field(page, "Manager").and(page.locator(":not([type=checkbox])")), "First Admin");
  await save(page);
  await button(page, "Password link").click();
  const link = await field(page, "Password link").inputValue();
  await page.keyboard.press("Escape");
  await expect(button(page, "Password link")).toBeFocused();
  await page.getByRole("navigation").getByRole("link", { name: "Users" }).click();
  await expect(page.getByRole("row", { name: "New Employee" })).toContainText(/Employee.*Yes.*First Admin/);
  await signOut(page);

  await page.goto(link);
  await field(page, "New password").fill("the first password");
  await button(page, "Set password").click();
  await expect(button(page, "Account menu of New Employee")).toBeVisible();
  await page.goto("/_/users");
  await expect(page.getByRole("heading", { name: "You don’t have access" })).toBeVisible();

  await page.goto("/_/account");
  await field(page, "Current password").fill("the first password");
  await field(page, "New password").fill("the second password");
  await button(page, "Change password").click();
  await expect(page.getByText("Password changed")).toBeVisible();
  await field(page, "Token name").fill("Script");
  await page.getByLabel("Expires").selectOption("In 30 days");
  await loseNextWrite(page, "**/api/account/tokens");
  await button(page, "Create token").click();
  await expect(page.getByText(/^Made /)).toBeVisible();
  await button(page, "Create token").click();
  await expect(field(page, "Your new token")).toBeVisible();
  await expect(page.getByText(/^Made /)).toHaveCount(1);
  expect((await call(page, "GET", "account/tokens")).items).toHaveLength(1);
  await expect(page.getByText(/^Made .* · No use recorded · Expires /)).toBeVisible();
  const headers = { authorization: `Bearer ${await field(page, "Your new token").inputValue()}` };
  expect((await request.get("/api/records/claim", { headers })).status()).toBe(200);
  await page.reload();
  await expect(page.getByText(/^Made .* · Last used .* · Expires /)).toBeVisible();
  await field(page, "Current password").fill("the second password");
  await field(page, "New password").fill("the second password");
  await field(page, "Keep my API tokens and calendar addresses").check();
  await button(page, "Revoke Script").scrollIntoViewIfNeeded();
  await inspect(page, "tokens");
  await button(page, "Change password").click();
  await expect(page.getByText("Password changed")).toBeVisible();
  expect((await request.get("/api/records/claim", { headers })).status()).toBe(200);

  await button(page, "Set up").click();
  const dialog = page.getByRole("dialog");
  await field(dialog, "Current password").fill("the first password");
  await button(dialog, "Continue").click();
  await expect(dialog.getByText("That is not your current password.")).toBeVisible();
  await inspect(page, "enrolment-password");
  await field(dialog, "Current password").fill("the second password");
  await button(dialog, "Continue").click();
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  await page.keyboard.press("Escape");

  await button(page, "Revoke Script").click();
  await expect(button(page, "Revoke Script")).toHaveCount(0);
  expect((await request.get("/api/records/claim", { headers })).status()).toBe(401);
  await signOut(page);

  await page.goto("/mine?state=Draft");
  await signIn(page, "the first password");
  await expect(page.getByRole("alert")).toBeVisible();
  await signIn(page, "the second password");
  await expect(page).toHaveURL("/mine?state=Draft");
});

test("deactivating someone shows the work that they hold, and the last Admin stays", async ({ page }) => {
  await signInAsAdmin(page, server());
  const lead = await call(page, "POST", "records/user", { name: "Old Lead", email: "lead@example.com" });
  await call(page, "POST", "records/user", {
    name: "A Report",
    email: "report@example.com",
    manager: lead.id,
  });
  await page.goto(`/records/user/${lead.id}`);
  await button(page, "Deactivate").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("listitem")).toHaveText(["Users (Manager): 1A Report"]);
  await inspect(page, "deactivate");
  await button(dialog, "Deactivate").click();
  const stranded = page
    .getByRole("alert")
    .filter({ hasText: "Old Lead is not active, and still holds work" });
  await expect(stranded.getByRole("link", { name: "A Report" })).toBeVisible();
  await inspect(page, "stranded-work");

  await page.goto(`/records/user/${(await call(page, "GET", "app")).user.id}/edit`);
  await field(page, "Active").uncheck();
  await button(page, "Save").click();
  await expect(page.getByText("This would leave the app with no active Admin.").first()).toBeVisible();
});
