import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { inspect } from "./support/inspect.ts";
import { startStudio } from "./support/server.ts";
import { button, expect, test } from "./support/test.ts";

const PROMISE =
  "| Promise | Entity | Never | When |\n| - | - | - | - |\n| Kept | Request | exist | false |\n";

test("the studio's editor offers starters, completes, aligns, and shares the file with another editor", async ({
  page,
}) => {
  const studio = await startStudio("desk.md");
  const onDisk = () => readFileSync(studio.path, "utf8");
  try {
    await page.goto(studio.url);
    const app = page.frameLocator("iframe");
    const editor = page.getByRole("textbox", { name: "Specification" });
    await button(page, "a gap: 4. States").click();
    await button(page, "Insert a starter").click();
    await expect(app.getByRole("link", { name: /^Requests/ }).first()).toBeVisible();
    await page.getByRole("tab", { name: "Why?" }).click();
    await expect(page.getByRole("region", { name: "Submit" })).toBeVisible();
    const heights = (selector: string) =>
      editor.locator(selector).evaluateAll((lines) => lines.map((line) => line.clientHeight));
    await page.setViewportSize({ width: 375, height: 800 });
    await expect
      .poll(async () => Math.max(...(await heights(".cm-line:not(.table-row)"))))
      .toBeGreaterThan(30);
    expect(new Set(await heights(".table-row")).size).toBe(1);
    await inspect(page, "studio");
    await page.getByRole("tab", { name: "App" }).click();

    async function nextCell(text: string) {
      await page.keyboard.press("Tab");
      await page.keyboard.type(text);
    }
    await editor.getByText(/Details +/).click({ position: { x: 30, y: 5 } });
    for (const text of ["", "", "", "Needed by when", "date-t"]) await nextCell(text);
    await expect(page.getByRole("option", { name: "date-time" })).toBeVisible();
    await page.getByRole("option", { name: "date-time" }).click();
    for (const text of ["", "created_by.em"]) await nextCell(text);
    await expect(page.getByRole("option", { name: /^email/ })).toBeVisible();
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Backspace");
    await expect
      .poll(onDisk)
      .toMatch(/^\| Details {8}\| long text +\| +\| +\|\n\| Needed by when \| date-time +\| +\| +\|$/m);
    await expect(page.getByRole("status").first()).toHaveText("Saved and running");

    await page.keyboard.press("Enter");
    await page.keyboard.type("Note");
    await nextCell("text");
    await expect(page.getByRole("option", { name: "text", exact: true })).toBeVisible();
    // CodeMirror ignores keys for a list that has only just opened.
    await page.waitForTimeout(100);
    await page.keyboard.press("Enter");
    await page.keyboard.type("Extra");
    await nextCell("url");
    await expect.poll(onDisk).toMatch(/^\| Note +\| text +\| +\| +\|\n\| Extra +\| url +\| +\| +\|$/m);
    await page.keyboard.type("\n\n\n\n- Uni");
    await page.getByRole("option", { name: "Unique" }).click();
    await page.keyboard.type("Extra");
    await expect.poll(onDisk).toMatch(/url +\| +\| +\|\n+- Unique: Extra$/m);
    await expect(page.getByRole("status").first()).toHaveText("Saved and running");

    writeFileSync(studio.path, onDisk().replace("### Request", "### Request\n\n- Plural: Wishes"));
    await expect(editor).toContainText("Plural: Wishes");
    await expect(app.getByRole("link", { name: /^Wishes/ }).first()).toBeVisible();

    // Holding the save back lets the other editor get in first.
    async function race(typed: string, theirs: (text: string) => string) {
      const edited = theirs(onDisk());
      await page.route("**/api/file", (route) => route.continue(writeFileSync(studio.path, edited)), {
        times: 1,
      });
      await editor.press("ControlOrMeta+Home");
      await editor.press("End");
      await page.keyboard.insertText(typed);
      return edited;
    }
    const merged = await race(" one", (text) => `${text}\nTheir last line.\n`);
    await expect.poll(onDisk).toBe(merged.replace("# Desk", "# Desk one"));
    await page.keyboard.press("ControlOrMeta+z");
    await expect.poll(onDisk).toBe(merged);
    await page.keyboard.insertText(" one");
    await expect.poll(onDisk).toContain("# Desk one");
    const clashing = await race(" two", (text) => text.replace("# Desk one", "# Their desk"));
    await expect(page.getByText("Another editor has changed the same lines")).toBeVisible();
    await page.keyboard.type(" three");
    await button(page, "Take the file's text").click();
    await expect(editor).toContainText("# Their desk");
    await expect(page.getByRole("status").first()).toHaveText("Saved and running");
    expect(onDisk()).toBe(clashing);

    await race(" four", (text) => text.replace("# Their desk", "# Our desk"));
    await expect(page.getByText("Another editor has changed the same lines")).toBeVisible();
    writeFileSync(studio.path, clashing);
    await expect.poll(onDisk).toContain("# Their desk four");
    await expect(page.getByRole("status").first()).toHaveText("Saved and running");

    const promising = onDisk().replace(/^## 6\..*$/m, `$&\n\n${PROMISE}`);
    const promises = page.getByRole("tab", { name: "Promises" });
    writeFileSync(studio.path, promising);
    await expect(promises).toContainText("/1");
    writeFileSync(studio.path, promising.replace("long text", "lnog text"));
    await expect(promises).toContainText("out of date");
    writeFileSync(studio.path, promising);
    await expect(promises).toContainText("/1");

    const kept = onDisk();
    rmSync(studio.path);
    await expect(page.getByRole("status").first()).toHaveText("The last good version is running");
    await page.keyboard.insertText(" five");
    await expect(page.getByRole("status").first()).toHaveText("Not saved");
    writeFileSync(studio.path, kept);
    await expect.poll(onDisk).toContain("# Their desk four five");
  } finally {
    await studio.stop();
  }
});
