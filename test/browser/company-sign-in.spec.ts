import type { Page } from "@playwright/test";
import { codeAt } from "../support/authenticator.ts";
import { startIdentityProvider } from "../support/identity-provider.ts";
import { signInAsAdmin } from "./support/admin.ts";
import { inspect } from "./support/inspect.ts";
import { EXPENSES } from "./support/server.ts";
import { button, call, expect, field, serve, test } from "./support/test.ts";

let provider: Awaited<ReturnType<typeof startIdentityProvider>>;
test.beforeAll(async () => {
  provider = await startIdentityProvider();
});
test.afterAll(() => provider.close());

const server = serve(EXPENSES, {
  demo: false,
  env: () => ({ ...provider.env, OIDC_NAME: "Company ID", OIDC_ROLES: '{"staff": "Employee"}' }),
});

function toProvider(page: Page) {
  return page.getByRole("link", { name: "Continue with Company ID" }).click();
}

async function logIn(page: Page, login: string) {
  await toProvider(page);
  await field(page, "Login").fill(login);
  await button(page, "Go").click();
}

test("an employee comes in by single sign-on and adds a second factor, which an Admin resets", async ({
  page,
  context,
}) => {
  test.slow();
  provider.register(new URL(server().url).origin);
  provider.people.set("e", {
    name: "New Employee",
    email: "employee@example.com",
    email_verified: true,
    groups: ["staff"],
  });

  await page.goto("/_/account");
  await logIn(page, "a stranger");
  await expect(page.getByRole("alert")).toContainText("does not let you use this app");
  await inspect(page, "sso-failure");
  await logIn(page, "e");
  await expect(page).toHaveURL("/_/account");

  await button(page, "Set up").click();
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  await inspect(page, "enrolment");
  const secret = await field(page, "Setup key").inputValue();
  await field(page, "Code").fill(codeAt(secret, Date.now()));
  await button(page, "Turn on").click();
  const codes = page.getByRole("dialog").getByRole("listitem");
  await expect(codes).toHaveCount(10);
  const recoveryCode = await codes.first().innerText();
  await inspect(page, "recovery-codes");
  await button(page, "I have saved them").click();

  await context.clearCookies({ name: /^ninefold/ });
  await page.reload();
  await toProvider(page);
  await field(page, "Code").fill("wrong");
  await button(page, "Verify").click();
  await expect(page.getByText("That code is wrong")).toBeVisible();
  await inspect(page, "code");
  await field(page, "Code").fill(recoveryCode);
  await button(page, "Verify").click();
  await expect(page.getByText("9 recovery codes left")).toBeVisible();

  const signIns = page.getByRole("region", { name: "Sign-ins" }).getByRole("listitem");
  await expect(signIns).toHaveText([/^Chrome on .*This browser/, /Sign out/]);
  await inspect(page, "account-security");
  await button(signIns, /^Sign out Chrome/).click();
  await expect(signIns).toHaveCount(1);

  const { user } = await call(page, "GET", "app");
  await call(page, "POST", "account/tokens", { name: "Script" });
  await signInAsAdmin(page, server());
  await page.goto(`/records/user/${user.id}`);
  await button(page, "Reset second factor").click();
  await button(page.getByRole("dialog"), "Reset second factor").click();
  for (const line of [
    "First Admin reset the second factor",
    "New Employee made the API token Script",
    "New Employee used a recovery code",
    "New Employee turned the second factor on",
    `New Employee linked single sign-on at ${provider.issuer}`,
    "Single sign-on created this",
  ]) {
    await expect(page.getByText(line)).toBeVisible();
  }
  await inspect(page, "account-history");
});
