import { inspect } from "./support/inspect.ts";
import { GAPS } from "./support/server.ts";
import { button, expect, field, serve, test } from "./support/test.ts";

const server = serve(GAPS, { demo: false });

test("a file of nine gaps says what goes in each, before and after signing in", async ({ page }) => {
  async function expectGaps() {
    await expect(
      page.getByRole("heading", { name: "9 sections of the specification are missing" }),
    ).toBeVisible();
    await expect(page.locator(".gaps li p")).toHaveText(Array(9).fill(/\w+ \w+ \w+/));
    await expect(page.locator(".gaps li").nth(2)).toContainText("Entities and their fields");
  }

  await page.goto("/");
  await expectGaps();
  await inspect(page, "gaps");
  await page.goto(await server().nextLine());
  await field(page, "Name").fill("First Admin");
  await field(page, "Email").fill("admin@example.com");
  await field(page, "New password").fill("a long enough phrase");
  await button(page, "Create account").click();
  await expect(page.getByRole("heading", { name: "Blank page", exact: true })).toBeVisible();
  await expectGaps();
});
