import { join } from "node:path";
import { build, preview } from "vite";
import { consumerProject, documentedFiles } from "../client/project.ts";
import { connectMcp } from "../support/mcp.ts";
import { violationsOn } from "./support/inspect.ts";
import { EXPENSES } from "./support/server.ts";
import { button, call, expect, serve, signInAs, test } from "./support/test.ts";

const server = serve(EXPENSES);

test("the React page of docs/client.md approves a claim, through the documented proxy", async ({ page }) => {
  const files = documentedFiles();
  const config = files["vite.config.js"].replace("http://127.0.0.1:3000", server().url);
  const project = consumerProject({ ...files, "vite.config.js": config });
  const options = { root: project.folder, logLevel: "error" } as const;
  await build(options);
  const vite = await preview({ ...options, preview: { host: "127.0.0.1", port: 0 } });
  try {
    const inbox = String(vite.resolvedUrls?.local[0]);
    await page.goto(inbox);
    await page.getByRole("link", { name: "Sign in" }).click();
    await button(page, /Priya Raman/).click();
    await expect(page.getByRole("link", { name: "To approve", exact: true })).toBeVisible();

    await page.goto(inbox);
    const claims = page.getByRole("listitem");
    await expect(claims.first()).toContainText(/: .+, £\d+\.\d\d/);
    const before = await claims.count();
    await button(claims.first(), "Approve").click();
    await expect(claims).toHaveCount(before - 1);
    await expect(page.getByRole("alert")).toHaveCount(0);
  } finally {
    await vite.close();
    project.remove();
  }
});

test("the account page leads to the reference, which fits a phone", async ({ page }) => {
  await signInAs(page, "maya");
  await page.goto("/_/account");
  await page.getByRole("link", { name: "API reference" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Expense claims");
  await expect(page.locator("#pay_claim")).toHaveCount(0);
  const create = page.locator("#create_claim");
  await create.locator("summary").click();
  await expect(create.getByText("What was the money spent on?")).toBeVisible();
  await create.getByRole("link", { name: "Claim", exact: true }).click();
  await expect(page.locator("#type-Claim").getByText("_can")).toBeVisible();

  for (const [width, colorScheme] of [
    [1280, "light"],
    [375, "dark"],
  ] as const) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    expect(await violationsOn(page)).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    await create.evaluate((element) => element.scrollIntoView());
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `reference-${colorScheme}.png`) });
  }
});

test("history says that a change came through an assistant, or by import", async ({ page }) => {
  await signInAs(page, "maya");
  const { token } = await call(page, "POST", "account/tokens", { name: "Assistant" });
  const { client, call: callTool } = await connectMcp(server().url, token);
  const { body } = await callTool("create_claim", { purpose: "Asked for in a chat" });
  await client.close();
  await page.goto(`/records/claim/${body.id}`);
  await expect(page.getByRole("region", { name: "History" })).toContainText("through an assistant (MCP)");

  const file = {
    name: "a.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(`id,purpose\n${body.id},From a file`),
  };
  expect((await page.request.post("/api/import/claim", { multipart: { file } })).ok()).toBe(true);
  await page.reload();
  await expect(page.getByRole("region", { name: "History" })).toContainText("by import");
});
