import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "./support/inspect.ts";
import { button, expect, serve, signInAs, test } from "./support/test.ts";

const ORDERS = "examples/orders.md";

serve(ORDERS);

test("Admin reads what is proved and who can do what, and prints it", async ({ page }) => {
  await signInAs(page, "admin");
  await page.goto("/");
  await page.getByRole("link", { name: "Assurance" }).click();
  const promise = page.getByRole("listitem").filter({ hasText: "No company sees another's orders" });
  await expect(promise).toContainText("Proved", { timeout: 60_000 });
  const hash = page.getByText(createHash("sha256").update(readFileSync(ORDERS)).digest("hex"));
  await expect(hash).toBeVisible();

  const orders = page.getByRole("region", { name: "Order", exact: true });
  await expect(orders.getByRole("table", { name: "Draft" })).not.toContainText("Warehouse");
  const packer = orders.getByRole("table", { name: "Placed" }).getByRole("row", { name: /^Warehouse/ });
  await expect(packer.getByRole("cell")).toHaveText([
    "company = me.company",
    /^Read all fields except .*Unit price.*Pack$/,
  ]);
  await expect(page.getByRole("region", { name: "Workflows" }).getByRole("img")).toHaveCount(2);
  await inspect(page, "assurance");

  await page.emulateMedia({ media: "print", colorScheme: "dark" });
  await expect(page.getByRole("navigation")).toBeHidden();
  await expect(button(page, "Print report")).toBeHidden();
  await expect(hash).toHaveCSS("color", "rgb(27, 28, 34)");
  const { SCREENSHOTS } = process.env;
  const pdf = await page.pdf({ format: "A4", path: SCREENSHOTS && join(SCREENSHOTS, "assurance.pdf") });
  expect(pdf.toString("latin1").match(/\/Type \/Page\b/g)?.length).toBeGreaterThan(3);
});

test("nobody else is offered the report, or shown it", async ({ page }) => {
  await signInAs(page, "sales");
  await page.goto("/_/assurance");
  await expect(page.getByRole("link", { name: /home/i }).last()).toBeVisible();
  await expect(page.getByRole("heading", { name: "Assurance", exact: true })).toBeVisible();
  await expect(page.getByRole("link", { name: "Assurance" })).toHaveCount(0);
  await expect(page.getByRole("article")).toHaveCount(0);
});
