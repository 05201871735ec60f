import { fileURLToPath } from "node:url";
import { inspect } from "./support/inspect.ts";
import { call, choose, expect, field, save, serve, signInAs, test } from "./support/test.ts";

serve(fileURLToPath(new URL("specs/payables.md", import.meta.url)));
test.beforeEach(({ page }) => signInAs(page, "clerk"));

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

test("amounts, percents and durations are typed and shown as people write them", async ({ page }) => {
  await page.goto("/records/bill/new");
  await field(page, "Name").fill("Girders");
  await choose(field(page, "Supplier"), "Kobe Steel");
  await field(page, "Currency").fill("JP");
  await page.getByRole("option", { name: "JPY" }).click();
  await field(page, "Amount").fill("120,001");
  await field(page, "Discount").fill("12.5");
  await field(page, "Time").fill("37:30");
  await expect(field(page, "Net")).toHaveText("JP¥105,001");
  await save(page);
  await expect(page.locator(".details")).toContainText(/JP¥120,001.*12\.5%.*JP¥105,001.*37:30/);
  const [{ id }] = (await call(page, "GET", "records/bill?search=Girders")).items;
  await call(page, "PATCH", `records/bill/${id}`, { amount: "1.5", currency: "KWD" });
  await expect(page.locator(".changes").filter({ hasText: "KWD" })).toContainText(/JP¥120,001.*KWD\s1\.500/);
  await call(page, "PATCH", `records/bill/${id}`, { amount: "120001", currency: "JPY" });
});

test("an aging report has a figure for each currency, right totals, and links to its records", async ({
  page,
}) => {
  const bills = [
    ["Leeds Paper", "GBP", "100.50", -10, 0.1],
    ["Leeds Paper", "GBP", "200", 10, 0.1],
    ["Leeds Paper", "GBP", "40", 45, 0.1],
    ["Leeds Paper", "JPY", "9000", 45, 0.5],
    ["Gulf Freight", "GBP", "-25", 45, 0],
    ["Gulf Freight", "GBP", "310", 100, 0],
  ] as const;
  for (const [supplier, currency, amount, late, discount] of bills) {
    const name = `${supplier} ${amount}`;
    await call(page, "POST", "records/bill", {
      name,
      supplier,
      currency,
      amount,
      discount,
      due: daysAgo(late),
      time: "PT1H15M",
    });
  }
  await page.goto("/aging");
  const aging = page.getByRole("table", { name: "By age" });
  const leeds = aging.getByRole("row", { name: "Leeds Paper" }).getByRole("cell");
  await expect(aging.getByRole("columnheader")).toContainText([
    "Supplier",
    "Below 0",
    "0 – 29",
    "30 – 59",
    "60 or more",
    "Total",
  ]);
  await expect(leeds).toContainText(["£100.50", "£200.00", "£40.00JP¥9,000", "—", "£340.50JP¥9,000"]);
  await expect(aging.getByRole("row").last().getByRole("cell").last()).toContainText("£625.50");
  // The mean of its four records, and not of its two cells.
  const usual = page.getByRole("table", { name: "Usual discount" }).getByRole("row", { name: "Leeds Paper" });
  await expect(usual.getByRole("cell")).toHaveText(["10%", "50%", "20%"]);
  await expect(page.getByRole("region", { name: "Stacked" }).getByRole("heading", { level: 3 })).toHaveText([
    "GBP",
    "JPY",
  ]);
  await inspect(page, "aging");

  await leeds.getByRole("link", { name: "£40.00" }).click();
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["Leeds Paper 40"]);
  await page.goto("/");
  await expect(page.locator("tfoot")).toContainText(/£625\.50JP¥[\d,]+/);
  await call(page, "POST", "records/bill", {
    name: "Ink",
    supplier: "Leeds Paper",
    currency: "EUR",
    amount: "7",
  });
  await page.goto("/?group=supplier&columns=name,amount");
  const sums = page.getByRole("row").filter({ has: page.getByRole("button", { name: /^Leeds Paper/ }) });
  await expect(sums).toContainText(["€7.00", "£340.50", "JP¥9,000"]);
  for (const row of await sums.all()) expect((await row.boundingBox())?.height).toBe(40);
  await inspect(page, "currency-groups");
  await page.goto("/aging");
  await page.getByTitle("Gulf Freight, 60 or more: £310.00").click();
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["Gulf Freight 310"]);
});
