import { join } from "node:path";
import type { Page } from "@playwright/test";
import { signInAsAdmin } from "./support/admin.ts";
import { inspect } from "./support/inspect.ts";
import { EXPENSES, HELPDESK } from "./support/server.ts";
import { button, call, choose, expect, field, save, serve, signInAs, test } from "./support/test.ts";

async function find(page: Page, entity: string, where: string) {
  return (await call(page, "GET", `records/${entity}?where=${encodeURIComponent(where)}`)).items[0];
}

function region(page: Page, name: string) {
  return page.getByRole("region", { name, exact: true });
}

test.describe("a ticket", () => {
  serve(HELPDESK);

  test("is answered in its thread, and a comment tells the colleague whom it mentions", async ({ page }) => {
    await signInAs(page, "nadia");
    const { id } = await find(page, "ticket", 'state = "Open" and assignee = me');
    await page.goto(`/records/ticket/${id}`);
    const replies = region(page, "Replies");
    await expect(replies.getByRole("listitem").or(replies.getByRole("textbox")).first()).toBeInViewport();
    await region(page, "Workflow").locator("summary").click();
    const answer = `${"A long answer. ".repeat(12)}\n<b>The end</b>`;
    await replies.getByRole("textbox").fill(answer);
    await button(replies, "Add reply").click();
    await expect(replies.getByRole("listitem").last()).toContainText(answer);
    await expect(replies.getByRole("listitem").last()).toContainText("Nadia Rahman");
    await expect(replies.getByRole("textbox")).toHaveValue("");
    await expect(region(page, "Workflow").getByRole("img").first()).toHaveAccessibleName(
      /is Answered.*New, .*Open, Answered/,
    );
    await expect(page.locator("[data-arrows=timer]")).toHaveAttribute(
      "title",
      "Lapse: from Answered to Closed",
    );

    const box = page.getByRole("textbox", { name: "Comment" });
    await expect(box).toHaveAccessibleDescription(
      /^Only those .* \(Agent, Supervisor\)\. Hidden from: Customer\.$/,
    );
    await box.pressSequentially("Ask @Ruth");
    await expect(page.getByRole("option", { name: "Ruth Delgado" })).toBeVisible();
    await inspect(page, "ticket");
    await box.press("Enter");
    await expect(box).toHaveValue("Ask @Ruth Delgado ");
    await box.press("Control+Enter");
    await expect(page.locator(".timeline > li").first().locator("mark")).toHaveText("@Ruth Delgado");

    await signInAs(page, "ruth");
    const unseen = async () => JSON.stringify(await call(page, "GET", "mentions"));
    expect(await unseen()).toContain(id);
    await page.reload();
    await expect.poll(unseen).not.toContain(id);
    await expect(page.getByText("Nadia Rahman commented")).toBeVisible();
    await expect(button(page, "Remove comment")).toHaveCount(0);

    await signInAs(page, "nadia");
    await page.reload();
    await button(page, "Remove comment").click();
    await button(page.getByRole("dialog"), "Remove comment").click();
    await expect(page.getByText("Nadia Rahman commented")).toHaveCount(0);
  });

  test("takes one comment and reply after another, and shows the customer those that are shared", async ({
    page,
  }) => {
    await signInAs(page, "ruth");
    const { demoAccounts } = await call(page, "GET", "app");
    const customer = demoAccounts.find(({ roles }) => roles.includes("Customer"));
    const { id } = await find(page, "ticket", `email = "${customer.email}" and state != "Closed"`);
    await page.goto(`/records/ticket/${id}`);
    const box = page.getByRole("textbox", { name: "Comment" });
    const share = field(page, "Share with everyone who can read this record");
    const comments = page.locator(".timeline > [data-kind=comment]");
    const replies = region(page, "Replies");
    for (const text of ["Again", "Again", "Other"]) {
      for (const each of [box, replies.getByRole("textbox")]) {
        await each.fill(text);
        await each.press("Control+Enter");
        await expect(each).toHaveValue("");
      }
    }
    await expect(replies.getByRole("listitem").filter({ hasText: /Again|Other/ })).toHaveCount(3);

    await box.fill("For you too");
    await share.check();
    await expect(box).toHaveAccessibleDescription(/^Everyone who can read this record .*Customer/);
    await button(page, "Post comment").click();
    await expect(comments.locator(".comment")).toHaveText(["For you too", "Other", "Again", "Again"]);
    await expect(comments.filter({ hasText: "Not shown to every reader" })).toHaveCount(3);
    await expect(share).not.toBeChecked();
    await inspect(page, "comment-audience");

    await call(page, "POST", "demo/session", { email: customer.email });
    await page.reload();
    await expect(comments.locator(".comment")).toHaveText(["For you too"]);
    await expect(box).toHaveAccessibleDescription(/^Everyone who can read this record/);
    await expect(share).toHaveCount(0);
  });

  test("lets a visitor sign up in a demo, which sends no mail", async ({ page }) => {
    await page.goto("/");
    await page.getByRole("link", { name: "Sign up" }).click();
    await field(page, "Name").fill("New Customer");
    await field(page, "Email").fill("new@example.com");
    await inspect(page, "demo-sign-up");
    await button(page, "Sign up").click();
    await field(page, "New password").fill("a password of my own");
    await button(page, "Create account").click();
    await expect(button(page, "Account menu of New Customer")).toContainText("Customer");
  });

  test("shows the image that came with a reply", async ({ page }) => {
    await signInAs(page, "ruth");
    const { id } = await find(page, "ticket", 'state = "Answered"');
    const file = { name: "screen.png", mimeType: "image/png", buffer: await page.screenshot() };
    const upload = await page.request.post("/api/files", {
      multipart: { file },
      headers: { "sec-fetch-site": "same-origin" },
    });
    await call(page, "POST", "records/reply", {
      ticket: id,
      message: "See",
      attachments: [(await upload.json()).id],
    });
    await page.goto(`/records/ticket/${id}`);
    await button(page, "Preview screen.png").click();
    await expect(page.getByRole("dialog").getByRole("img", { name: "screen.png" })).toHaveJSProperty(
      "naturalWidth",
      1280,
    );
  });
});

test.describe("orders", () => {
  serve("examples/orders.md");

  test("one is cancelled from its customer's page, and duplicated", async ({ page }) => {
    await signInAs(page, "niamh");
    const order = await find(page, "order", 'state = "Placed"');
    await page.goto(`/records/customer/${order.customer.id}`);
    await button(page, `Actions for ${order.number}`).click();
    await page.getByRole("menuitem", { name: "Cancel order" }).click();
    const dialog = page.getByRole("dialog");
    await field(dialog, "Reason").click();
    await field(dialog, "Reason").fill("Ordered twice");
    await expect(dialog.getByRole("button", { name: "Cancel" })).toHaveCount(1);
    await button(dialog, "Cancel order").click();
    await expect(page.getByRole("row", { name: order.number })).toContainText("Cancelled");
    await expect(page).toHaveURL(`/records/customer/${order.customer.id}`);
    await inspect(page, "customer");

    await page.getByRole("link", { name: order.number, exact: true }).click();
    await expect(page.getByRole("heading", { name: order.number })).toBeVisible();
    await button(page, "More").click();
    await page.getByRole("menuitem", { name: "Duplicate" }).click();
    await expect(page).toHaveURL(`/records/order/new?copy=${order.id}`);
  });

  test("an invoice prints with its customer's address and its order's lines", async ({ page }) => {
    await signInAs(page, "orla");
    const invoice = await find(page, "invoice", 'state = "Issued"');
    const { address } = await call(page, "GET", `records/customer/${invoice.customer.id}`);
    const { lines } = await call(page, "GET", `records/order/${invoice.order.id}`);
    await page.goto(`/records/invoice/${invoice.id}`);
    await button(page, "More").click();
    await page.getByRole("menuitem", { name: "Print view" }).click();
    const sheet = page.getByRole("article");
    await expect(sheet).toContainText(address);
    await expect(sheet.getByRole("row")).toHaveCount(lines.length + 1);
    await expect(sheet).not.toContainText("Credit limit");
    await inspect(page, "print");
    if (process.env.SCREENSHOTS)
      await page.pdf({ path: join(process.env.SCREENSHOTS, "invoice.pdf"), format: "A4" });
    await page.getByRole("checkbox", { name: "Received" }).uncheck();
    await page.reload();
    await expect(sheet).toContainText("Outstanding");
    await expect(sheet).not.toContainText("Received");
    await page.emulateMedia({ media: "print" });
    expect(await page.locator("body").innerText()).toBe(await sheet.innerText());
  });

  test("a payment is added on its invoice's page, once that is issued", async ({ page }) => {
    await signInAs(page, "orla");
    const { id } = await find(page, "invoice", 'state = "Draft"');
    await page.goto(`/records/invoice/${id}`);
    await expect(region(page, "Payments")).toContainText("None");
    await expect(button(page, "Add payment")).toHaveCount(0);
    await button(page, "Issue").click();
    await button(page, "Add payment").click();
    await field(page.getByRole("dialog"), "Reference").fill("Cheque 88");
    await button(page.getByRole("dialog"), "Save").click();
    await expect(region(page, "Payments")).toContainText("Cheque 88");
    await expect(page.locator(".record-title .pill")).toHaveText("Paid");
  });
});

test.describe("a claim", () => {
  serve(EXPENSES);

  test("that is sent back tells its author why, each time, until they leave it", async ({
    page,
    browser,
    baseURL,
  }) => {
    const manager = await (await browser.newContext({ baseURL })).newPage();
    await signInAs(manager, "daniel");
    await signInAs(page, "priya");
    await call(page, "POST", "inbox/read", {});
    const { id, number } = await call(page, "POST", "records/claim", {
      purpose: "Taxi",
      cost_centre: (await find(page, "cost_centre", "true")).id,
      lines: [{ what: "Taxi", category: "Travel", spent_on: "2026-01-05", amount: 9 }],
    });
    await call(page, "POST", `records/claim/${id}/actions/submit`);
    const sendBack = () =>
      call(manager, "POST", `records/claim/${id}/actions/send_back`, { reason: "No <b>receipt</b>" });
    const home = page.getByRole("link", { name: /^Home/ });
    await page.goto("/");
    for (const round of [1, 2]) {
      await sendBack();
      await expect(page.getByRole("link", { name: "Inbox 1 unread" })).toBeVisible();
      await expect(region(page, "New for you")).toContainText(
        /Daniel Whitfield chose Send back.*Reason: No <b>receipt<\/b>/,
      );
      await region(page, "New for you").getByRole("link", { name: number }).click();
      await expect(page.getByRole("link", { name: "Inbox", exact: true })).toBeVisible();
      if (round === 2) await button(page, "Unfollow").click();
      await button(page, "Submit").click();
      await expect(page.locator(".record-title .pill")).toHaveText("Submitted");
      await expect(button(page, round === 2 ? "Follow" : "Unfollow")).toBeVisible();
      await home.click();
    }
    await sendBack();
    await call(page, "POST", `records/claim/${id}/actions/submit`);
    await call(manager, "POST", `records/claim/${id}/comments`, {
      text: "Thanks",
      mentions: [(await call(page, "GET", "app")).user.id],
    });
    await page.getByRole("link", { name: "Inbox 1 unread" }).click();
    await expect(page.getByText("Daniel Whitfield mentioned you")).toBeVisible();
    for (const mail of ["daily", "never"]) {
      await page.getByLabel("By mail").selectOption(mail);
      await expect.poll(async () => (await call(page, "GET", "inbox/summary")).mail).toBe(mail);
    }
    await inspect(page, "inbox");
    await button(page, "Mark all as read").click();
    await page.getByLabel("Only unread").check();
    await expect(page.getByText("Nothing new")).toBeVisible();
    await manager.context().close();
  });

  test("shows a line's PDF in the page", async ({ page }) => {
    await signInAs(page, "grace");
    const { id } = await find(page, "claim", 'state = "Finance review"');
    await page.goto(`/records/claim/${id}`);
    await expect(page.getByRole("table", { name: "Lines" })).toBeInViewport({ ratio: 1 });
    await region(page, "Workflow").locator("summary").click();
    await page.getByText("All steps").click();
    await expect(page.getByRole("row", { name: "Finance review Clear Approved A person" })).toBeVisible();
    await button(page, /^Preview .*\.pdf$/)
      .first()
      .click();
    // The browser's viewer is a frame of its own, which it makes only if no policy forbids it.
    await expect
      .poll(() =>
        page
          .frames()
          .map((frame) => frame.url())
          .join(),
      )
      .toContain("chrome-extension:");
  });
});

test.describe("a purchase", () => {
  const server = serve("test/browser/specs/approvals.md", { demo: false });

  test("shows near the top who has approved it and who is next", async ({ page }) => {
    await signInAsAdmin(page, server());
    const { id } = await call(page, "POST", "records/purchase", { name: "Forklift", amount: 9000 });
    for (const [level, name] of ["Ann Lee", "Bob Ray", "Cy Dunn"].entries()) {
      const user = await call(page, "POST", "records/user", { name, email: `${level}@example.com` });
      await call(page, "POST", "records/approval", { purchase: id, approver: user.id, level });
    }
    await page.goto(`/records/purchase/${id}`);
    const approvals = region(page, "Approvals");
    await expect(approvals).toContainText("Waiting for Ann Lee");
    await button(approvals, /^Actions for/).click();
    await page.getByRole("menuitem", { name: "Approve" }).click();
    await field(page.getByRole("dialog"), "Comment").fill("Fine");
    await button(page.getByRole("dialog"), "Approve").click();
    await expect(approvals).toContainText("Waiting for Bob Ray");
    await expect(approvals.locator("tbody tr")).toHaveText([
      /Ann Lee.*Approved/,
      /Bob Ray.*Pending/,
      /Cy Dunn.*Queued/,
    ]);
    await inspect(page, "approvals");

    await expect(approvals).not.toContainText("Decided by");
    const [{ id: bobs }] = (await call(page, "GET", "records/approval?where=level%3D1")).items;
    await call(page, "PATCH", `records/approval/${bobs}`, {
      decided_by: (await call(page, "GET", "app")).user.id,
    });
    await expect(approvals.getByRole("columnheader", { name: "Decided by" })).toBeVisible();
    await expect(approvals.locator('td[data-label="Decided by"]')).toHaveCount(3);
    await button(approvals, "Approve").click();
    await field(page.getByRole("dialog"), "Comment").fill("For Bob");
    await button(page.getByRole("dialog"), "Approve").click();
    await expect(approvals).toContainText("Waiting for Cy Dunn");
  });
});

test.describe("an empty helpdesk", () => {
  const server = serve(HELPDESK, { demo: false });

  test("leads its Admin to a first ticket, whose page says which mail did not go", async ({ page }) => {
    await signInAsAdmin(page, server());
    await page.goto("/help");
    await field(page, "Topic").click();
    await expect(page.getByText("There is nothing to choose from yet")).toBeVisible();
    await page.goto("/records/ticket");
    await expect(
      page.getByText("These records are for the roles: Customer, Agent, Supervisor."),
    ).toBeVisible();
    const home = page.getByRole("link", { name: /^Home/ });
    const steps = region(page, "First steps");
    await home.click();
    await expect(steps).toContainText(/Topics: .* Supervisor\.$/);
    await inspect(page, "first-steps");
    await steps.getByRole("link", { name: "Give yourself a role" }).click();
    await page.getByRole("checkbox", { name: "Supervisor" }).check();
    await save(page);
    for (const [entity, choices] of [
      ["team", { Lead: "First Admin" }],
      ["topic", { Team: "Our team", Priority: "P4 Low" }],
    ] as const) {
      await home.click();
      await steps.getByRole("link", { name: `Add ${entity}` }).click();
      await field(page, "Name").fill(`Our ${entity}`);
      for (const [label, option] of Object.entries(choices)) await choose(field(page, label), option);
      await save(page);
    }
    await home.click();
    await expect(page.getByRole("heading", { name: "Your screens" })).toBeVisible();
    await expect(steps).toHaveCount(0);

    // Mail to an inactive user has no recipient.
    const email = "gone@example.com";
    await call(page, "POST", "records/user", { name: "Gone", email, active: false });
    const topic = (await find(page, "topic", "true")).id;
    const { id } = await call(page, "POST", "records/ticket", {
      subject: "Help",
      description: "Please",
      name: "Gone",
      email,
      topic,
    });
    await page.goto(`/records/ticket/${id}`);
    const replies = region(page, "Replies");
    const unsent = "The mail “Send answer” did not go: it has no recipient.";
    for (const count of [1, 2]) {
      await replies.getByRole("textbox").fill("An answer");
      await button(replies, "Add reply").click();
      await expect(replies.getByText(unsent)).toHaveCount(count);
    }
    await replies.getByRole("listitem").first().getByRole("link").click();
    await expect(page.getByRole("heading", { name: "An answer" })).toBeVisible();
    await expect(page.getByText(unsent)).toBeVisible();
  });
});
