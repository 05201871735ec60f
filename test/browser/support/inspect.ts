import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";

const WIDE = { width: 1280, height: 800 };
const PHONE = { width: 375, height: 800 };
const WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
const AXE = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");

/** To load axe, and to describe all that passes, would each take longer than the checks do. */
export async function violationsOn(page: Page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
  return page.evaluate(async (runOnly) => {
    const { violations } = await window.axe.run({ runOnly, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
  }, WCAG);
}

/**
 * Runs axe on the open view, wide and light, then on a phone and dark, where nothing may stick out sideways.
 * With SCREENSHOTS set to a folder, it also saves a picture of each.
 */
export async function inspect(page: Page, name: string) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  for (const [viewport, colorScheme] of [
    [WIDE, "light"],
    [PHONE, "dark"],
  ] as const) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", colorScheme);
    expect.soft(await violationsOn(page), `${name}, ${colorScheme}`).toEqual([]);
    const overflow = await page
      .locator("main:visible")
      .evaluate((main) => main.scrollWidth - main.clientWidth);
    expect.soft(overflow, `${name} at ${viewport.width} px`).toBe(0);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
  }
  await page.setViewportSize(WIDE);
  await page.emulateMedia({ colorScheme: "light" });
}
