import type { Page } from "@playwright/test";
import { startSmtp, type TestSmtp } from "../support/smtp.ts";
import { signInAsAdmin } from "./support/admin.ts";
import { inspect } from "./support/inspect.ts";
import { DEPOT } from "./support/server.ts";
import { button, call, expect, field, loseNextWrite, save, serve, test } from "./support/test.ts";

let smtp: TestSmtp;
test.beforeAll(async () => {
  smtp = await startSmtp();
});
test.afterAll(() => smtp.close());

const server = serve(DEPOT, {
  demo: false,
  env: () => ({ SMTP_URL: smtp.url, MAIL_FROM: "depot@example.com" }),
});

test.beforeEach(async ({ page }) => {
  await signInAsAdmin(page, server());
  await call(page, "DELETE", "session");
});

/** Waits for mail to the address, and takes it out of the inbox. */
async function takeMail(address: string) {
  const position = () => smtp.mails.findIndex(({ recipients }) => recipients.includes(address));
  await expect.poll(position).not.toBe(-1);
  return smtp.mails.splice(position(), 1)[0]?.text ?? "";
}

async function followMail(page: Page, address: string) {
  const link = /http\S+#[\w-]+/.exec(await takeMail(address))?.[0] ?? "no link";
  await page.goto(link);
  return link;
}

async function fillReport(page: Page) {
  await field(page, "Name").fill("A Visitor");
  await field(page, "Email").fill("visitor@example.com");
  await field(page, "Details").fill("The box was wet.");
}

test("a visitor signs up by a mailed link, which works once", async ({ page }) => {
  await page.goto("/records/parcel/new");
  await page.getByRole("link", { name: "Sign up" }).click();
  await field(page, "Name").fill("New Packer");
  await field(page, "Email").fill("new@example.com");
  await inspect(page, "sign-up");
  await button(page, "Sign up").click();
  await expect(page.getByRole("heading", { name: "Check your mail" })).toBeFocused();
  await inspect(page, "mail-sent");
  const link = await followMail(page, "new@example.com");
  await field(page, "New password").fill("a password of my own");
  await button(page, "Create account").click();
  await expect(button(page, "Account menu of New Packer")).toContainText("Packer");
  await expect(page).toHaveURL("/records/parcel/new");

  await call(page, "DELETE", "session");
  await page.goto(link);
  await field(page, "New password").fill("another long password");
  await button(page, "Create account").click();
  await expect(page.getByRole("alert")).toBeVisible();
  await expect(page.getByRole("link", { name: "Ask for a new link" })).toBeVisible();
  await inspect(page, "verify");
});

test("a new user is invited by mail, and later resets a forgotten password", async ({ page }) => {
  const email = "invited@example.com";
  await signInAsAdmin(page, server());
  await page.goto("/records/user/new");
  await field(page, "Name").fill("Invited Packer");
  await field(page, "Email").fill(email);
  await save(page);
  await expect(page.getByText("Invited Packer has no password yet")).toBeVisible();
  await inspect(page, "invitation");
  await loseNextWrite(page, /invitation$/);
  await button(page, /^Send invitation/).click();
  await expect(page.getByRole("alert").filter({ hasNotText: "has no password yet" })).toBeVisible();
  await button(page, /^Send invitation/).dblclick();
  await expect(page.locator("[data-kind=call]")).toHaveText([/Invitation/]);
  await expect(page.getByText("has no password yet")).toHaveCount(0);
  await page.goto("/_/users");
  await expect(button(page, `Send invitation to ${email}`)).toBeVisible();
  await inspect(page, "users");
  await followMail(page, email);
  await field(page, "New password").fill("soon to be forgotten");
  await button(page, "Set password").click();
  await expect(button(page, "Account menu of Invited Packer")).toBeVisible();

  await call(page, "DELETE", "session");
  await page.goto("/");
  await page.getByRole("link", { name: "Forgot your password?" }).click();
  await expect(button(page, "Send the link")).toBeVisible();
  await field(page, "Email").fill(email);
  await inspect(page, "reset");
  await button(page, "Send the link").click();
  await expect(page.getByText(`If ${email} has an account`)).toBeVisible();
  await followMail(page, email);
  await field(page, "New password").fill("easier to remember");
  await button(page, "Set password").click();
  await expect(button(page, "Account menu of Invited Packer")).toBeVisible();
  await call(page, "POST", "session", { email, password: "easier to remember" });
});

test("a public form is reached from the sign-in page, has no menu, and ends in thanks", async ({ page }) => {
  await page.goto("/");
  await expect(button(page, "Sign in")).toBeVisible();
  await inspect(page, "sign-in-open");
  await page.getByRole("link", { name: "Report a problem" }).click();
  await expect(page.getByText("Tell us what went wrong")).toBeVisible();
  await expect(page.getByRole("navigation")).toHaveCount(0);
  await fillReport(page);
  await inspect(page, "public-form");
  await button(page, "Send").click();
  await expect(page.getByRole("heading", { name: "Thank you" })).toBeFocused();
  await inspect(page, "thanks");
  expect(await takeMail("visitor@example.com")).toContain("The box was wet.");
  await button(page, "Fill in another").click();
  await expect(field(page, "Details")).toHaveValue("");
  await page.goto(`/report?set=${encodeURIComponent('{"details":"Parcel 7"}')}`);
  await expect(field(page, "Details")).toHaveValue("Parcel 7");
});

// Last, because it uses up this address's requests for the minute.
test("past the rate limit a public form says to wait, and keeps the typing", async ({ page }) => {
  await page.goto("/report");
  await fillReport(page);
  let status = 200;
  for (let sent = 0; sent < 300 && status !== 429; sent++)
    status = (await page.request.get("/api/app")).status();
  await button(page, "Send").click();
  await expect(page.getByRole("alert")).toContainText(/Not saved.*too many requests.*Wait a minute/);
  await expect(field(page, "Details")).toHaveValue("The box was wet.");
  await inspect(page, "rate-limited");
  await page.reload();
  await expect(page.getByRole("heading", { name: "Too many requests" })).toBeVisible();
});
