import { inspect } from "./support/inspect.ts";
import { EXPENSES, HELPDESK, WORKSHOP } from "./support/server.ts";
import { attach, button, call, expect, field, serve, signInAs, test } from "./support/test.ts";

test.describe("expense claims", () => {
  serve(EXPENSES);

  test("the sign-in page, screens, record page and dialog pass axe", async ({ page }) => {
    await page.goto("/");
    await expect(button(page, /Grace Chen/)).toBeVisible();
    await inspect(page, "sign-in");
    await signInAs(page, "grace");
    const views = {
      home: "/",
      list: "/records/claim",
      board: "/pipeline",
      dashboard: "/spending",
      account: "/_/account",
    };
    for (const [name, path] of Object.entries(views)) {
      await page.goto(path);
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      await inspect(page, name);
    }
    await page.goto("/records/claim?state=Finance+review");
    await page.getByRole("table").getByRole("link").first().click();
    await expect(button(page, "Reject")).toBeVisible();
    await inspect(page, "record");
    await button(page, "Reject").click();
    await expect(page.getByRole("dialog")).toBeVisible();
    await inspect(page, "dialog");
  });

  test("a form with lines and errors passes axe", async ({ page }) => {
    await signInAs(page, "maya");
    await page.goto("/records/claim/new");
    await button(page, "Add claim line").click();
    await button(page, "Add claim line").click();
    await button(page, "Save").click();
    await expect(page.getByText("Not saved")).toBeVisible();
    await inspect(page, "form");
  });

  test("on a phone the menu is a drawer that closes on a choice", async ({ page }) => {
    await signInAs(page, "maya");
    await page.setViewportSize({ width: 375, height: 800 });
    await page.goto("/");
    await button(page, "Open the menu").click();
    await page.getByRole("dialog").getByRole("link", { name: "My claims" }).click();
    await expect(page.getByRole("heading", { name: "My claims" })).toBeVisible();
    await expect(page.getByRole("dialog")).toHaveCount(0);
  });
});

test.describe("every type of field", () => {
  serve(WORKSHOP);

  test("the calendar, pie and form pass axe", async ({ page }) => {
    await signInAs(page, "mechanic");
    const [job] = (await call(page, "GET", "records/job?search=wheel")).items;
    const views = {
      calendar: "/diary?month=2026-03",
      pie: "/figures",
      "every-field": `/records/job/${job.id}/edit`,
    };
    for (const [name, path] of Object.entries(views)) {
      await page.goto(path);
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      await inspect(page, name);
    }
  });
});

test.describe("helpdesk", () => {
  serve(HELPDESK);

  test("the public form passes axe, and takes a visitor's choice and file", async ({ page }) => {
    await page.goto("/");
    await page.getByRole("link", { name: "Ask for help" }).click();
    await field(page, "Subject").fill("The printer is jammed");
    await field(page, "Topic").click();
    await page.getByRole("option").first().click();
    await field(page, "Description").fill("It stops at the second page.");
    await attach(page, "Attachments", "log.txt");
    await field(page, "Name").fill("A Visitor");
    await field(page, "Email").fill("visitor@example.com");
    await inspect(page, "helpdesk-form");
    await button(page, "Send").click();
    await expect(page.getByRole("heading", { name: "Thank you" })).toBeVisible();
  });
});
