import { readFileSync } from "node:fs";
import { ninefold, startStudio } from "./support/server.ts";
import { button, expect, field, test } from "./support/test.ts";

const DESKTOP = { width: 1760, height: 1000 };

const tutorial = readFileSync(new URL("../../docs/tutorial.md", import.meta.url), "utf8");
const blocks = [...tutorial.matchAll(/```markdown\n(.*?)```/gs)].map(([, block = ""]) => block);

test("the tutorial leads from nine gaps to a running, proved app", async ({ page }) => {
  const studio = await startStudio("purchases.md");
  try {
    await page.setViewportSize(DESKTOP);
    await page.goto(studio.url);
    const app = page.frameLocator("iframe");
    const editor = page.getByRole("textbox", { name: "Specification" });
    const viewAs = async (label: string) => {
      await page.getByLabel("View as").selectOption({ label });
      await expect(app.locator(".sidebar").first()).toContainText(`Demo ${label}`);
    };
    const tab = (name: string) => page.getByRole("tab", { name }).click();
    const go = (path: string) => page.frames()[1]?.goto(new URL(path, studio.url).href);

    async function write(change: (text: string) => string, status = "Saved and running") {
      const before = readFileSync(studio.path, "utf8");
      await editor.press("ControlOrMeta+a");
      await page.keyboard.insertText(change(before));
      await expect.poll(() => readFileSync(studio.path, "utf8")).not.toBe(before);
      await expect(page.getByRole("status").first()).toHaveText(status);
    }
    async function nextSection() {
      const block = blocks.shift() ?? "";
      await write((text) =>
        text.replace(new RegExp(`^${block.slice(0, 5)}.*?(?=^## |$(?![^]))`, "ms"), () => `${block}\n`),
      );
    }

    await expect(page.getByRole("img", { name: "a gap:" })).toHaveCount(9);
    await nextSection();
    await expect(app.getByText("Staff ask before they buy")).toBeVisible();

    await nextSection();
    await app.getByRole("link", { name: "Purchases" }).first().click();
    await expect(app.getByText("6 records")).toBeVisible();
    await write((text) => text.replace("money", "mony"), "Saved. The last good version is running");
    await expect(page.getByRole("region", { name: "Problems" })).toContainText('Did you mean "money"');
    await expect(app.getByText("6 records")).toBeVisible();
    await write((text) => text.replace("mony", "money"));

    await nextSection();
    await expect(app.getByRole("link", { name: "New purchase" })).toBeVisible();
    await viewAs("Manager");
    await expect(app.getByText("6 records")).toBeVisible();
    await expect(app.getByRole("link", { name: "New purchase" })).toHaveCount(0);

    await nextSection();
    await viewAs("Staff");
    await app.getByRole("row", { name: /Draft/ }).getByRole("link").first().click();
    await app.getByRole("button", { name: "Submit" }).click();
    await expect(app.getByRole("button", { name: "Submit" })).toHaveCount(0);
    await tab("Why?");
    await expect(page.getByRole("region", { name: "Approve" })).toContainText(
      "is Manager but the user has Staff",
    );
    await tab("Diagrams");
    await expect(page.getByRole("region", { name: "States of Purchase" })).toContainText("Waiting");
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/studio-diagrams.png` });
    await tab("App");

    for (let count = 0; count < 3; count++) await nextSection();
    await go("/records/purchase/new");
    const form = app.locator("form");
    await field(form, "Subject").fill("Yacht");
    await field(form, "Amount").fill("9000");
    await button(form, "Save").click();
    await expect(form.getByText("A purchase can cost 5000 at most.").first()).toBeVisible();
    page.on("dialog", (dialog) => dialog.accept());

    await nextSection();
    await nextSection();
    await viewAs("Manager");
    await app.getByRole("link", { name: "To decide" }).first().click();
    await app
      .getByRole("row", { name: /Waiting/ })
      .getByRole("link")
      .first()
      .click();
    await app.getByRole("button", { name: "Approve" }).click();
    await expect(app.getByRole("button", { name: "Approve" })).toHaveCount(0);
    await viewAs("Admin");
    await app.getByRole("link", { name: "Operations" }).click();
    await app.getByRole("tab", { name: "Outbox" }).click();
    await expect(app.getByText(/: Approved$/).first()).toBeVisible();
    await expect(page.getByRole("img", { name: "written:" })).toHaveCount(9);

    const [promise = "", guard = ""] = blocks.splice(0);
    await write((text) => text.replace("## 7.", () => `${promise}\n## 7.`));
    await tab("Promises");
    const verdict = page.getByRole("region", { name: "Nobody approves their own purchase" });
    await expect(verdict).toContainText("broken", { timeout: 60_000 });
    await expect(verdict.getByRole("listitem").last()).toContainText(/approve/i);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/studio-promises.png` });
    await write((text) => text.replace(/^\| Approve .*\n/m, guard));
    await expect(verdict).toContainText("proved", { timeout: 60_000 });
    expect((await ninefold("check", studio.path, "--strict")).stdout).toContain(
      "no errors, no warnings, no gaps",
    );
  } finally {
    await studio.stop();
  }
});
