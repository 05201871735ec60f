import { type Page, test as plainTest } from "@playwright/test";
import { inspect } from "./support/inspect.ts";
import { EXPENSES, WORKSHOP } from "./support/server.ts";
import {
  button,
  call,
  choose,
  expect,
  field,
  part,
  paste,
  save,
  serve,
  signInAs,
  test,
} from "./support/test.ts";

const cell = (page: Page, line: number, column: number) =>
  page.locator(`[data-position="${line}"] [data-column="${column}"]`);

/** Some fields of the jobs that a search finds, by summary. A reference is given as its title. */
async function storedJobs(page: Page, search: string, ...fields: string[]) {
  const { items } = await call(page, "GET", `records/job?search=${search}&sort=summary&limit=200`);
  return items.map((job) => fields.map((name) => job[name]?.title ?? job[name]));
}

test.describe("home, bulk actions and the palette", () => {
  serve(EXPENSES);

  test("someone in Finance finds what waits, and acts on several records with a result for each", async ({
    page,
  }) => {
    await signInAs(page, "maya");
    const claims = [];
    for (const purpose of ["Bulk one", "Bulk two", "Bulk three"]) {
      const lines = [{ what: "Taxi", category: "Travel", amount: "20.00" }];
      const claim = await call(page, "POST", "records/claim", { purpose, lines });
      claims.push(await call(page, "POST", `records/claim/${claim.id}/actions/submit`, {}));
    }
    await signInAs(page, "grace");
    const grace = (await call(page, "GET", "app")).user;
    await call(page, "POST", `records/claim/${claims[0].id}/comments`, {
      text: "Looking at it.",
      shared: true,
    });
    await signInAs(page, "maya");
    const comment = { text: "Is this within policy?", mentions: [grace.id] };
    await call(page, "POST", `records/claim/${claims[0].id}/comments`, comment);
    await signInAs(page, "grace");

    await page.goto("/");
    const [{ count }] = (await call(page, "GET", "waiting")).items;
    await expect(page.getByRole("link", { name: `Claims ${count} waiting for you` })).toBeVisible();
    await expect(page.getByRole("region", { name: "Waiting for you" })).toContainText("Bulk three");
    await expect(page.getByRole("row", { name: "Bulk three" })).toContainText(claims[2].created_by.title);
    await expect(page.getByRole("region", { name: "New for you" })).toContainText(comment.text);
    await expect(page.getByRole("link", { name: "Cost centres" })).toHaveCount(0);
    await inspect(page, "waiting");
    await button(page, `Mark ${claims[0].number} as read`).click();
    await expect(page.getByText(comment.text)).toHaveCount(0);

    await page.getByRole("link", { name: `See all (${count})` }).click();
    await expect(page.getByText(`${count} records`)).toBeVisible();
    await page.getByRole("searchbox").fill("bulk");
    await expect(page.locator("tfoot")).toContainText("£60.00");
    await page.getByRole("table").getByRole("link").first().focus();
    for (const key of ["x", "j", "ArrowDown", "Shift+X"]) await page.keyboard.press(key);
    await expect(page.getByText("3 selected")).toBeVisible();
    await inspect(page, "selection");
    await call(page, "PATCH", `records/claim/${claims[1].id}`, { audit_note: "Changed meanwhile" });
    await button(page, "Reject").click();
    const dialog = page.getByRole("dialog");
    await button(dialog, "Reject").click();
    await expect(field(dialog, "Reason")).toHaveAttribute("aria-invalid", "true");
    await field(dialog, "Reason").fill("Not ours");
    await button(dialog, "Reject").click();
    await expect(dialog.getByRole("status")).toHaveText("2 of 3 done");
    await expect(dialog.getByRole("listitem").first()).toContainText(
      new RegExp(`${claims[1].number}.*has changed`),
    );
    await inspect(page, "bulk-results");
    await button(dialog, "Done").click();
    await expect(page.getByText("1 record", { exact: true })).toBeVisible();
    const { items } = await call(page, "GET", "records/claim?search=bulk&sort=id");
    expect(items.map((claim: { reason: string }) => claim.reason)).toEqual(["Not ours", null, "Not ours"]);
  });

  test("the palette goes to screens, forms and records, by keys and on a phone", async ({ page }) => {
    await signInAs(page, "maya");
    await call(page, "POST", "records/claim", { purpose: "Zeppelin hire" });
    await page.goto("/");
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    const box = page.getByRole("combobox", { name: "Search and go" });
    await page.keyboard.press("ControlOrMeta+k");
    await box.fill("zepp");
    await expect(page.getByRole("option")).toContainText(["Zeppelin hire"]);
    await box.press("Enter");
    await expect(page).toHaveURL(/records\/claim\/.+/);

    await page.setViewportSize({ width: 375, height: 800 });
    await button(page, "Open the menu").click();
    await button(page, "Search").click();
    await expect(page.getByRole("dialog")).toHaveCount(1);
    await expect(box).toBeFocused();
    await inspect(page, "palette");
    await box.fill("claim");
    await expect(page.getByRole("option").first()).toHaveText("My claims");
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await box.press(key);
    await expect(page).toHaveURL("/records/claim/new");
  });

  test("a tile's parts are listed under a chip, with the sum of all its groups", async ({ page }) => {
    await signInAs(page, "grace");
    const where = encodeURIComponent('claim.state = "Paid"');
    const [{ value }] = (await call(page, "GET", `totals/claim_line?measure=sum:amount&where=${where}`))
      .items;
    await page.goto("/records/claim_line?screen=spending&tile=by_category");
    await expect(page.locator("tfoot")).toContainText(Number(value).toLocaleString("en-GB"));
    await button(page, "Remove the filter Spending: By category").click();
    await expect(page).toHaveURL("/records/claim_line");
  });
});

test.describe("filters, views and long lists", () => {
  serve(WORKSHOP);

  test("the builder writes a rule, which a saved view brings back with its columns", async ({ page }) => {
    await signInAs(page, "mechanic");
    const customer = await call(page, "POST", "records/customer", { name: "Dock works", city: "Ulm" });
    await call(page, "POST", "records/job", { summary: "Crane", customer: customer.id, deposit: "12.50" });
    await call(page, "POST", "records/job", { summary: "Winch", customer: customer.id, deposit: "1.00" });
    await page.goto("/records/job");
    await button(page, "Filter").click();
    const [first, second] = [part(page, "Condition 1"), part(page, "Condition 2")];
    await field(page, "Rule").waitFor();
    await first.getByLabel("Field", { exact: true }).selectOption("Customer");
    await choose(field(first, "Value"), "Dock works");
    await expect(page.getByText("2 records")).toBeVisible();
    await first.getByLabel("Field of Customer").selectOption("City");
    await field(first, "Value").fill("ULM");
    await button(page, "Add condition").click();
    await second.getByLabel("Field", { exact: true }).selectOption("Deposit");
    await second.getByLabel("Comparison").selectOption("is more than");
    await field(second, "Value").fill("2,5");
    await expect(field(page, "Rule")).toHaveValue(
      'contains(lower case(customer.city), lower case("ULM")) and deposit > 2.5',
    );
    await expect(page.getByRole("table").getByRole("link")).toHaveText(["Crane"]);

    await button(page, "Columns").click();
    await page.getByRole("checkbox", { name: "Deposit" }).click();
    await expect(page.locator("tfoot")).toContainText("12,50");
    await inspect(page, "filter");
    await page.keyboard.press("Escape");
    await button(page, "Views").click();
    await field(page, "Name of the view").fill("Big in Ulm");
    await button(page, "Save view").click();
    await expect(page.getByText("Saved the view")).toBeVisible();
    await page.goto("/_/home");
    await page.getByRole("navigation").getByRole("link", { name: "Big in Ulm" }).click();
    await expect(page.getByRole("row", { name: "Crane" })).toContainText("12,50");
    await button(page, "Filter").click();
    await expect(field(second, "Value")).toHaveValue("2,5");
  });

  test("cells are edited, copied, pasted and undone, again and again", async ({ page }) => {
    await signInAs(page, "mechanic");
    for (const [name, city] of [
      ["Quay & Co", "Ulm"],
      ["Cityless", null],
    ])
      await call(page, "POST", "records/customer", { name, city });
    const jobs = [];
    for (const name of ["a", "b", "c"])
      jobs.push(await call(page, "POST", "records/job", { summary: `Grid ${name}` }));
    await page.goto("/records/job?q=grid&sort=summary&columns=summary,deposit,due,size,customer,cost");
    await button(page, "Edit cells").click();
    const editor = page.getByRole("dialog");
    const stored = (...fields: string[]) => storedJobs(page, "grid", ...fields);

    // Typed without a pause, as in a spreadsheet: the keys wait for each save.
    await cell(page, 0, 1).click();
    const keys = [
      ..."1,5\n2",
      "Tab",
      ..."04.05.2026",
      "Tab",
      "ArrowDown",
      "ArrowLeft",
      "ArrowLeft",
      ..."x\n",
    ];
    for (const key of keys) await page.keyboard.press(key);
    await expect(editor).toContainText("Deposit of Grid c");
    await expect(field(editor, "Deposit")).toHaveAttribute("aria-invalid", "true");
    await inspect(page, "cell-editor");
    await page.keyboard.press("Escape");
    await expect(cell(page, 2, 1)).toBeFocused();
    expect(await stored("deposit", "due")).toEqual([
      ["1.50", null],
      ["2.00", "2026-05-04"],
      [null, null],
    ]);
    await page.keyboard.press("ControlOrMeta+z");
    await expect(cell(page, 1, 2)).toHaveText("—");

    // One key takes a choice and saves it.
    await cell(page, 2, 3).click();
    for (const key of ["l", "a", "Enter", "ArrowRight", "q", "u", "Tab", "ArrowUp"])
      await page.keyboard.press(key);
    await expect(cell(page, 1, 5)).toBeFocused();
    expect((await stored("size", "customer"))[2]).toEqual(["Large", "Quay & Co"]);
    await cell(page, 2, 3).click();
    for (const key of ["Shift+ArrowRight", "Delete"]) await page.keyboard.press(key);
    await button(editor, "Change 1 record").press("Enter");
    await button(editor, "Done").press("Enter");
    await expect(cell(page, 2, 4)).toBeFocused();

    await cell(page, 0, 4).dblclick();
    await choose(field(editor, "Customer"), "Quay & Co");
    await cell(page, 0, 0).click({ force: true });
    await expect(cell(page, 0, 0)).toBeFocused();
    await page.keyboard.press("F2");
    await page.keyboard.press("Backspace");
    await page.keyboard.press("Enter");
    await expect(editor).toContainText("Summary is required");
    await page.keyboard.type("=Grid a\n");
    await expect(cell(page, 0, 0)).toHaveText("=Grid a");

    await page.context().grantPermissions(["clipboard-read"]);
    await cell(page, 0, 0).dragTo(cell(page, 1, 4));
    await page.keyboard.press("ControlOrMeta+c");
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      "'=Grid a\t1,50\t\t\tQuay & Co\nGrid b\t2,00\t\t\t",
    );
    await inspect(page, "grid");
    await page.keyboard.press("ControlOrMeta+v");
    await expect(editor.getByRole("status")).toHaveText("0 of 2 will change. Refused: 0.");
    await page.keyboard.press("Escape");

    await cell(page, 0, 1).click();
    const sheet = [
      "Deposit\tDue\tSize\tCustomer\tCost",
      "1.200,00 EUR\t31.12.2026\tlarge\t\t9",
      "3\t\tSmall\tquay & co\t9",
      "4\t\tHuge\tCityless\t9",
      "5\t\t\t\t",
    ];
    await paste(cell(page, 0, 1), `${sheet.join("\r\n")}\r\n`);
    await expect(editor.getByRole("status")).toHaveText("2 of 3 will change. Refused: 1.");
    await expect(editor.getByRole("listitem").first()).toContainText(/Grid c.*“Huge”.*“Cityless”/);
    await expect(editor.getByRole("alert")).toContainText(/here: Cost\..*here: 1\./);
    await inspect(page, "paste-preview");
    await button(editor, "Change 2 records").click();
    await expect(editor.getByRole("status")).toHaveText("2 of 3 done");
    await button(editor, "Done").click();
    expect(await stored("deposit", "due", "size", "customer")).toEqual([
      ["1200.00", "2026-12-31", "Large", null],
      ["3.00", null, "Small", "Quay & Co"],
      [null, null, null, null],
    ]);
    await call(page, "PATCH", `records/job/${jobs[0].id}`, { story: "Another field" });
    await call(page, "PATCH", `records/job/${jobs[1].id}`, { deposit: "7.00" });
    await button(page, "Undo").click();
    await expect(editor.getByRole("listitem").first()).toContainText(/Grid b.*Someone has changed it/);
    await button(editor, "Done").click();
    expect(await stored("deposit", "size", "customer")).toEqual([
      ["1.50", null, "Quay & Co"],
      ["7.00", "Small", "Quay & Co"],
      [null, null, null],
    ]);

    await cell(page, 2, 5).press("Enter");
    await page.getByRole("link", { name: "Edit", exact: true }).click();
    await button(page, "Add step").click();
    await paste(field(part(page, "Step 1"), "Task"), 'Weld\t1.000,50\n"Paint ""red"""\tmuch\n');
    await expect(field(part(page, "Step 2"), "Price")).toHaveAttribute("aria-invalid", "true");
    await paste(field(part(page, "Step 2"), "Price"), "2\n3");
    await button(page, "Undo").click();
    await expect(field(part(page, "Step 2"), "Price")).toHaveValue("much");
    await field(part(page, "Step 2"), "Price").fill("4");
    const { steps } = await call(page, "GET", `records/job/${await save(page)}`);
    expect(steps.map(({ task, price }) => `${task} ${price}`)).toEqual(["Weld 1000.50", 'Paint "red" 4.00']);
  });

  test("groups count, sum, fold and page; columns move; a field is set on all; a view keeps it", async ({
    page,
  }) => {
    await signInAs(page, "mechanic");
    await Promise.all(
      Array.from({ length: 30 }, (_, index) => {
        const job = { summary: `Heap ${10 + index}`, size: index < 27 ? "Small" : null, deposit: "2.00" };
        return call(page, "POST", "records/job", job);
      }),
    );
    await page.goto("/records/job?q=heap&sort=summary&columns=number,summary,size,deposit,due");
    const heading = (name: string) => page.getByRole("columnheader", { name, exact: true });
    const widthOf = async (name: string) => (await heading(name).boundingBox())?.width ?? 0;
    expect(await widthOf("Summary")).toBeGreaterThan(2 * (await widthOf("Size")));
    await button(page, "Group").click();
    await page.getByLabel("Group by").selectOption("Size");
    await page.keyboard.press("Escape");
    const small = page.getByRole("row", { name: "Small 27 records" });
    await expect(small).toContainText("54,00");
    await inspect(page, "groups");
    await small.getByRole("button").focus();
    await expect(page.getByRole("table")).toHaveAttribute("aria-rowcount", "33");
    for (const key of ["End", "k", "k", "k", "k"]) await page.keyboard.press(key);
    await expect(button(page, "Show more (25 of 27 shown)")).toBeFocused();
    await page.keyboard.press("Enter");
    await expect(page.getByRole("row", { name: "Heap 36" })).toBeVisible();
    await page.keyboard.press("Home");
    await expect(small.getByRole("button")).toBeFocused();
    await page.keyboard.press("Enter");
    await expect(page.getByRole("table").getByRole("link")).toHaveCount(3);

    await heading("Due").dragTo(heading("Size"));
    await heading("Due").locator(".column-edge").hover();
    const edge = await heading("Due").boundingBox();
    await page.mouse.down();
    await page.mouse.move((edge?.x ?? 0) + 196, edge?.y ?? 0, { steps: 2 });
    await page.mouse.up();
    await button(page, "Columns").click();
    await button(page, "Move Number down").press("Enter");
    await page.getByLabel("Width of Due").press("ArrowRight");
    await expect.poll(() => widthOf("Due")).toBe(208);
    await inspect(page, "columns");
    await page.keyboard.press("Escape");
    await button(page, "Views").click();
    await field(page, "Name of the view").fill("Heaps");
    await page.getByLabel("Share with").selectOption("Mechanic");
    await button(page, "Save view").dblclick();
    await page.getByRole("navigation").getByRole("link", { name: "All jobs" }).click();
    await page.getByRole("navigation").getByRole("link", { name: "Heaps" }).click();
    await expect(page.getByRole("columnheader")).toHaveText([
      "",
      "Summary",
      "Number",
      "Due",
      "Size",
      "Deposit",
    ]);
    expect(await widthOf("Due")).toBe(208);
    expect((await call(page, "GET", "views")).items.at(-1)).toMatchObject({
      group: "size",
      sharedWith: "Mechanic",
    });

    const dialog = page.getByRole("dialog");
    await page.getByRole("row", { name: "Heap 37" }).getByRole("checkbox").check();
    await button(page, "Set a field").click();
    await dialog.getByLabel("Field").selectOption("Size");
    await choose(field(dialog, "Size"), "Small");
    await dialog.getByLabel("All 30 in this list").check();
    await inspect(page, "set-field");
    await button(dialog, "Preview").click();
    await button(dialog, "Change 3 records").click();
    await button(dialog, "Done").click();
    await expect(page.getByRole("row", { name: "Small 30 records" })).toContainText("60,00");
    await button(page, "Undo").click();
    await expect(page.getByRole("row", { name: "None 3 records" })).toContainText("6,00");
  });

  // The usual fixture takes a 400 for a fault.
  plainTest("a wrong rule shows the server's message and stays to be mended", async ({ page }) => {
    await signInAs(page, "mechanic");
    await page.goto("/records/job");
    await button(page, "Filter").click();
    await field(page, "Rule").fill('sumary = "Mill wheel"');
    await field(page, "Rule").press("Enter");
    await expect(page.getByRole("alert")).toContainText("sumary");
    await field(page, "Rule").fill('summary = "Mill wheel"');
    await field(page, "Rule").press("Enter");
    await expect(page.getByRole("table").getByRole("link")).toHaveText(["Mill wheel"]);
    await expect(field(page, "Value")).toHaveValue("Mill wheel");
  });

  test("a long list draws few rows, keeps its place, and deletes in bulk", async ({ page }) => {
    await signInAs(page, "mechanic");
    const made = await Promise.all(
      Array.from({ length: 260 }, (_, index) =>
        call(page, "POST", "records/tool", { name: `Bit ${100 + index}` }),
      ),
    );
    await page.goto("/records/tool?q=bit&sort=name");
    await expect(page.getByText("260 records")).toBeVisible();
    const row = (name: string) => page.getByRole("link", { name, exact: true });
    await row("Bit 100").waitFor();
    await page.getByRole("checkbox").first().check();
    await expect(page.getByText("the rows loaded so far, of 260")).toBeVisible();
    await button(page, "Clear selection").click();
    await page.locator(".list-scroll").evaluate((list) => list.scrollTo(0, 230 * 40));
    await expect(row("Bit 335")).toBeInViewport();
    expect(await page.getByRole("row").count()).toBeLessThan(50);

    const before = await row("Bit 335").boundingBox();
    const asked: string[] = [];
    page.on("request", (request) => asked.push(request.url()));
    await call(page, "DELETE", `records/tool/${made[210].id}`);
    await expect(page.getByText("259 records")).toBeVisible();
    await expect(page.getByRole("row", { name: "Bit 335" })).toHaveAttribute("aria-rowindex", "236");
    expect(await row("Bit 335").boundingBox()).toEqual(before);
    expect(asked.filter((url) => url.includes("sort=name") && !url.includes("after="))).toEqual([]);

    await row("Bit 335").click();
    await expect(page.getByRole("heading", { name: "Bit 335" })).toBeVisible();
    await page.goBack();
    await expect(row("Bit 335")).toBeInViewport();
    await page.getByLabel("Select Bit 335").click();
    await page.getByLabel("Select Bit 337").click({ modifiers: ["Shift"] });
    await button(page, "Delete").click();
    await button(page.getByRole("dialog"), "Delete").click();
    await expect(page.getByText("3 of 3 done")).toBeVisible();
    await expect(page.getByText("256 records")).toBeVisible();
  });
});
