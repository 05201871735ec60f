import { readFile, utimes, writeFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { inspect } from "./support/inspect.ts";
import { EXPENSES } from "./support/server.ts";
import { button, call, expect, serve, signInAs, test } from "./support/test.ts";

serve(EXPENSES);

async function give(page: Page, text: string | Buffer) {
  const chooser = page.waitForEvent("filechooser");
  await button(page, /^Choose (a file|another)$/).click();
  await save(text);
  await (await chooser).setFiles(test.info().outputPath("spring.csv"));
}

let saves = 0;

/** A browser tells a changed file by its time, which may be rounded to seconds. */
async function save(text: string | Buffer) {
  const path = test.info().outputPath("spring.csv");
  await writeFile(path, text);
  await utimes(path, ++saves * 10, saves * 10);
}

test("a user matches columns, mends a file, imports what was previewed, and exports the list", async ({
  page,
}) => {
  await signInAs(page, "maya");
  const { id } = await call(page, "POST", "records/claim", { purpose: "Zeppelin tour" });
  await page.goto("/records/claim");
  await button(page, "Export and import").click();
  await page.getByRole("link", { name: "Import a file" }).click();
  await page.getByLabel("The rows are").selectOption({ index: 1 });

  await give(page, Buffer.from("What\nZak\xb3ad \xa3\xf3d\x9f", "latin1"));
  await expect(page.getByRole("alert")).toContainText("not in UTF-8, as line 2 shows");
  await page.getByLabel("Encoding").selectOption({ label: "Windows-1250: Zakład Łódź" });
  await expect(page.getByRole("region", { name: "Match the columns" })).toContainText("Zakład Łódź");

  const file = (amount: string) =>
    `Spring costs\n\nClaim;Description;Category;Amount;Cost centre\n${id};"Taxi; night";travel;12,50;A\n${id};Tram;Travel;${amount};B`;
  await give(page, file("a few"));
  await expect(button(page, "Check and preview")).toBeDisabled();
  await expect(page.getByText("or leave it out: Description, Cost centre")).toBeVisible();
  await page.getByLabel("Field for Description").selectOption({ label: "What" });
  await page.getByLabel("Field for Cost centre").selectOption({ label: "Leave out" });
  await button(page, "Check and preview").click();
  await expect(page.getByRole("row", { name: /^5 Amount Amount must be a number/ })).toBeVisible();

  await save(file("08,25"));
  await button(page, "Check and preview").click();
  await expect(page.getByRole("alert")).toContainText("The file has changed");
  await give(page, file("08,25"));
  await button(page, "Check and preview").click();
  await expect(page.getByRole("region", { name: "Preview" })).toContainText("12.50");
  await expect(page.getByRole("cell", { name: "In the file:" })).toHaveText(/8\.25In the file: 08,25/);
  await inspect(page, "import");
  await button(page, "Import 2 rows").click();
  await page.getByRole("link", { name: "Show the list" }).click();

  await page.getByRole("searchbox").fill("zeppelin");
  await expect(page.getByText("1 record", { exact: true })).toBeVisible();
  await button(page, "Export and import").click();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export as CSV" }).click();
  const text = await readFile(await (await download).path(), "utf8");
  expect(text).toMatch(/^\ufeffId,State,.*\r\n.*Zeppelin tour.*20\.75.*\r\n$/);
});
