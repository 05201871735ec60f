import { readFileSync, writeFileSync } from "node:fs";
import { inspect } from "./support/inspect.ts";
import { startStudio } from "./support/server.ts";
import { button, expect, test } from "./support/test.ts";

const HOW_TO = readFileSync(new URL("../../docs/how-to/mail-in.md", import.meta.url), "utf8");

/** The how-to's specification, in which some answers are refused. */
const SPEC = /```markdown\n(.*?)```/s
  .exec(HOW_TO)[1]
  .replace(
    "rules\n\nnone",
    'rules\n\n| Entity | Rule | Error |\n|---|---|---|\n| Answer | text != "No" | "Say more." |',
  );

test("the studio completes a message's names, and its outbox takes an answer", async ({ page }) => {
  const studio = await startStudio("requests.md");
  try {
    writeFileSync(studio.path, SPEC);
    await page.goto(studio.url);
    await page.getByLabel("View as").selectOption({ label: "Admin" });
    await expect(page.frameLocator("iframe").locator("body")).toContainText("Requests");
    await expect(page.frameLocator("iframe").locator("body")).toContainText("Demo Admin");
    const origin = new URL(studio.url).origin;
    const data = { subject: "Toner", email: "cleo@example.org" };
    const made = await page.request.post(`${origin}/api/records/request`, { data, headers: { origin } });

    await page.getByRole("textbox", { name: "Specification" }).click();
    await page.keyboard.press("Control+End");
    await page.getByText("- When: not(request.automatic)").click();
    await page.keyboard.press("End");
    await page.keyboard.type(" or request.full");
    await page.getByRole("option", { name: "full_text" }).click();
    await page.keyboard.type(" = thread.sub");
    await expect(page.getByRole("option", { name: /^subject/ })).toBeVisible();

    const app = await page.context().newPage();
    await app.goto(`${origin}/_/operations?tab=outbox`);
    await app.getByText("To cleo@example.org").click();
    for (const [text, told] of [
      ["No", "could not be taken"],
      ["Black, please", "The answer was taken."],
    ]) {
      await app.getByLabel("Answer as cleo@example.org").fill(text);
      await button(app, "Send the answer").click();
      await expect(app.getByText(told)).toBeVisible();
    }
    await inspect(app, "outbox-answer");
    await app.goto(`${origin}/_/operations?status=failed`);
    await expect(app.locator(".job")).toHaveText([/Mail in.*From cleo@example.org · Re: We have.*Say more/]);
    await inspect(app, "kept-message");
    await app.goto(`${origin}/records/request/${(await made.json()).id}`);
    await expect(app.getByText("Black, please")).toBeVisible();
  } finally {
    await studio.stop();
  }
});
