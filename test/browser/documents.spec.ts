import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasPoppler, pngOf, textOf } from "../support/pdf.ts";
import { inspect } from "./support/inspect.ts";
import { startStudio } from "./support/server.ts";
import { button, expect, test } from "./support/test.ts";

const HOW_TO = readFileSync(new URL("../../docs/how-to/documents.md", import.meta.url), "utf8");

test("a document is drawn as it is typed, downloaded from its record, and attached in the outbox", async ({
  page,
}) => {
  test.skip(!hasPoppler);
  const studio = await startStudio("buying.md");
  try {
    writeFileSync(join(dirname(studio.path), "logo.png"), pngOf(300, 90));
    writeFileSync(studio.path, /```markdown\n(.*?)```/s.exec(HOW_TO)[1]);
    await page.goto(studio.url);
    await page.getByRole("tab", { name: "Documents" }).click();
    const sheet = page.getByLabel("Page 1");
    await expect(sheet).toContainText(/Purchase order PO-\d{4}.*Total: £/);
    await page.getByRole("textbox", { name: "Specification" }).getByText("> {address}").click();
    await page.keyboard.press("End");
    await page.keyboard.type(" Ref {num");
    await page.getByRole("option", { name: /^number/ }).click();
    await page.keyboard.type("}");
    await expect(sheet).toContainText(/Ref PO-\d{4}/);
    await inspect(page, "studio-document");

    await page.getByLabel("View as").selectOption({ label: "Admin" });
    await expect(page.frameLocator("iframe").locator("body")).toContainText("Demo Admin");
    const origin = new URL(studio.url).origin;
    const lines = [{ what: "Desk", quantity: 2, price: 600 }];
    async function open(supplier: string) {
      const data = { supplier, email: "oak@example.com", lines };
      const reply = await page.request.post(`${origin}/api/records/order`, { data, headers: { origin } });
      const { id, number } = await reply.json();
      await page.goto(`${origin}/records/order/${id}`);
      return number;
    }
    async function downloaded(name: string | RegExp) {
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("link", { name }).click(),
      ]);
      return [download.suggestedFilename(), textOf(readFileSync(await download.path()))];
    }

    await open("東京");
    await page.getByRole("link", { name: "Purchase order" }).click();
    await expect(page.getByText("no font has the character 東 (U+6771)")).toBeVisible();

    const number = await open("Oak & Co");
    const expected = [`${number}.pdf`, expect.stringContaining("Desk 2 £600.00 £1,200.00")];
    expect(await downloaded("Purchase order")).toEqual(expected);
    await button(page, "Send").click();
    await expect(button(page, `Preview ${number}.pdf`)).toBeVisible();
    await page.goto(`${origin}/_/operations?tab=outbox`);
    await page.getByText(`Our order ${number}`).click();
    await expect(page.getByRole("row", { name: "Desk 2" })).toBeVisible();
    expect(await downloaded(`${number}.pdf`)).toEqual(expected);
  } finally {
    await studio.stop();
  }
});
