import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "./support/inspect.ts";
import { startServer } from "./support/server.ts";
import { attach, button, expect, field, test } from "./support/test.ts";

const HOW_TO = readFileSync(new URL("../../docs/how-to/private-links.md", import.meta.url), "utf8");

test("a supplier confirms by link, whoever is signed in, until the buyer revokes it", async ({ context }) => {
  const folder = mkdtempSync(join(tmpdir(), "ninefold-link-"));
  writeFileSync(join(folder, "confirming.md"), /```markdown\n(.*?)```/s.exec(HOW_TO)[1]);
  const server = await startServer(join(folder, "confirming.md"));
  try {
    const staff = await context.newPage();
    const headers = { "sec-fetch-site": "same-origin" };
    const post = (path: string, data: object) =>
      staff.request.post(`${server.url}/api/${path}`, { data, headers });
    await post("demo/session", { email: "buyer@example.com" });
    const order = { goods: "Two oak desks, and a chair", email: "oak@example.org", internal_note: "Haggle" };
    const { id, number } = await (await post("records/order", order)).json();
    await post("demo/session", { email: "admin@example.com" });
    const outbox = async () =>
      (await (await staff.request.get(`${server.url}/api/operations/outbox`)).json()).items;
    await expect.poll(async () => (await outbox()).some(({ to }) => to === order.email)).toBe(true);
    const { link } = (await outbox())
      .find(({ to }) => to === order.email)
      .body.find((piece) => typeof piece === "object");
    await post("demo/session", { email: "buyer@example.com" });

    const page = await context.newPage();
    const asked: string[] = [];
    page.on("request", (request) =>
      asked.push(`${request.url().split("#")[0]} ${request.headers().referer}`),
    );
    await page.goto(link);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(number);
    await expect(page.locator("body")).not.toContainText("Haggle");
    await inspect(page, "private-link");
    async function downloaded(name: string) {
      const download = page.waitForEvent("download");
      await page.getByRole("link", { name }).click();
      return readFileSync(await (await download).path(), "latin1");
    }
    expect(await downloaded("Purchase order")).toMatch(/^%PDF/);
    await button(page, "Confirm").click();
    const dialog = page.getByRole("dialog");
    await field(dialog, "Delivery date").fill("2030-03-09");
    await page.keyboard.press("Tab");
    await attach(dialog, "Acknowledgement", "signed.txt");
    await button(dialog, "Confirm").click();
    await expect(page.locator(".record-title")).toContainText("Confirmed");
    expect(await downloaded("signed.txt")).toBe("Content of signed.txt");
    expect(asked.join()).not.toContain(link.split("#")[1]);

    await staff.goto(`${server.url}/records/order/${id}`);
    await expect(staff.getByRole("region", { name: "History" })).toContainText(
      "oak@example.org chose Confirm",
    );
    await button(staff, "More").click();
    await staff.getByRole("menuitem", { name: "Revoke private links" }).click();
    await button(staff.getByRole("dialog"), "Revoke private links").click();
    await expect(staff.getByText("The links have been revoked.")).toBeVisible();
    await page.reload();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("This link does not work");
    await inspect(page, "private-link-dead");
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
});
