import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { type Server, startServer } from "./server.ts";

export { expect };

/** Fails a test on any page error, policy violation, server error or request to another host. */
export const test = base.extend({
  context: async ({ context }, use) => {
    const faults: string[] = [];
    await context.exposeFunction("reportViolation", (text: string) => faults.push(`CSP: ${text}`));
    await context.addInitScript(
      "addEventListener('securitypolicyviolation', (e) => reportViolation(e.violatedDirective + ' ' + e.blockedURI))",
    );
    context.on("weberror", (error) => faults.push(String(error.error().stack)));
    context.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        faults.push(message.text());
    });
    context.on("request", (request) => {
      // The browser's own PDF viewer loads from inside the browser.
      if (!/^(data:|chrome:|chrome-extension:|http:\/\/127\.0\.0\.1:)/.test(request.url()))
        faults.push(`Fetched ${request.url()}`);
    });
    context.on("response", (response) => {
      if (response.status() >= 500 || response.status() === 400)
        faults.push(`${response.status()} from ${response.url()}`);
    });
    await use(context);
    expect(faults).toEqual([]);
  },
});

/** Gives the enclosing tests one server, as their base URL. */
export function serve(...options: Parameters<typeof startServer>): () => Server {
  let server: Server;
  test.beforeAll(async () => {
    server = await startServer(...options);
  });
  test.afterAll(() => server?.stop());
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  test.use({ baseURL: ({}, use) => use(server?.url) });
  return () => server;
}

/** Calls the API with the page's cookie, to set a scene or to see what was stored. */
export async function call(page: Page, method: string, path: string, data?: object) {
  const response = await page.request.fetch(`/api/${path}`, {
    method,
    data,
    headers: { "sec-fetch-site": "same-origin" },
  });
  expect(response.ok(), await response.text()).toBe(true);
  return [202, 204].includes(response.status()) ? null : response.json();
}

export async function signInAs(page: Page, account: string) {
  await call(page, "POST", "demo/session", { email: `${account}@example.com` });
}

export function button(within: Page | Locator, name: string | RegExp) {
  return within.getByRole("button", { name, exact: true });
}

/** A form's control by its label, with or without the mark for required. */
export function field(within: Page | Locator, label: string) {
  return within.getByLabel(new RegExp(`^${label}( \\*)?$`)).and(within.locator("input, textarea, output"));
}

export function part(within: Page | Locator, name: string) {
  return within.getByRole("group", { name, exact: true });
}

export async function choose(control: Locator, option: string) {
  await control.click();
  await control.page().getByRole("option", { name: option, exact: true }).click();
}

export async function attach(within: Page | Locator, label: string, ...names: string[]) {
  const control = button(within, `Attach: ${label}`);
  const chooser = control.page().waitForEvent("filechooser");
  await control.click();
  await (await chooser).setFiles(
    names.map((name) => ({ name, mimeType: "text/plain", buffer: Buffer.from(`Content of ${name}`) })),
  );
  for (const name of names) await expect(within.getByText(name)).toBeVisible();
}

/** Saves the open form and gives the id of the record whose page follows. */
export async function save(page: Page) {
  await button(page, "Save").click();
  await expect(page.getByRole("region", { name: "History" })).toBeVisible();
  return page.url().split("/").at(-1);
}

/** Leaves the page's stream unanswered, so that what it shows can fall behind. */
export async function holdLiveUpdates(page: Page) {
  await page.route("**/api/events", () => undefined);
}

/** The next write to a matching address loses its reply or, with `arrives` false, never reaches the server. */
export async function loseNextWrite(page: Page, url: string | RegExp, arrives = true) {
  let used = false;
  await page.route(url, async (route) => {
    const request = route.request();
    if (used || request.method() === "GET" || /\/(preview|choices|columns)$/.test(request.url()))
      return route.fallback();
    used = true;
    if (arrives) await route.fetch();
    await route.abort();
  });
}

/** Pastes by the keyboard, through the browser's real clipboard. */
export async function paste(into: Locator, text: string) {
  await into.page().context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await into.focus();
  await into.evaluate((_, copied) => navigator.clipboard.writeText(copied), text);
  await into.page().keyboard.press("ControlOrMeta+v");
}
