import type { Page } from "@playwright/test";
import { EXPENSES } from "./support/server.ts";
import { button, choose, expect, field, save, serve, test } from "./support/test.ts";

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
  await button(page, "Create token").click();
  const headers = { authorization: `Bearer ${await field(page, "Your new token").inputValue()}` };
  expect((await request.get("/api/records/claim", { headers })).status()).toBe(200);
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
