import type { Page } from "@playwright/test";
import { inspect } from "./support/inspect.ts";
import { ORDERS } from "./support/server.ts";
import {
  button,
  call,
  choose,
  expect,
  field,
  loseNextWrite,
  part,
  save,
  serve,
  signInAs,
  test,
} from "./support/test.ts";

serve(ORDERS);
test.beforeEach(({ page }) => signInAs(page, "niamh"));

const ESPRESSO = "House espresso, 1 kg";
const DECAF = "Decaf espresso, 1 kg";
const OAT = "Oat milk, case of 12";

async function find(page: Page, entity: string, search: string) {
  return (await call(page, "GET", `records/${entity}?${new URLSearchParams({ search })}`)).items;
}

async function draftOrder(page: Page, your_reference = "") {
  const [[customer], [espresso], [decaf]] = await Promise.all([
    find(page, "customer", "Corner Cup"),
    find(page, "product", "House espresso"),
    find(page, "product", "Decaf"),
  ]);
  const lines = [{ product: espresso.id }, { product: decaf.id }];
  return call(page, "POST", "records/order", { customer: customer.id, your_reference, lines });
}

async function linesOf(page: Page, id: string | undefined) {
  const { lines } = await call(page, "GET", `records/order/${id}`);
  return lines.map(
    (line: { quantity: number; product: { title: string } }) => `${line.quantity} ${line.product.title}`,
  );
}

const line = (page: Page, position: number, label: string) =>
  field(part(page, `Order line ${position}`), label);

async function pressSave(page: Page, answer: string) {
  await button(page, "Save").click();
  await expect(page.getByRole("alert").filter({ hasText: answer })).toBeVisible();
}

test("a new line whose reply was lost is stored once, with what was changed after it", async ({ page }) => {
  const { id } = await draftOrder(page);
  await page.goto(`/records/order/${id}/edit`);
  await button(page, "Add order line").click();
  await choose(line(page, 3, "Product"), OAT);
  await loseNextWrite(page, /records\/order/);
  await pressSave(page, "Not confirmed");
  await line(page, 3, "Quantity").fill("7");
  await pressSave(page, "Your earlier save had arrived");
  await save(page);
  expect(await linesOf(page, id)).toEqual([`1 ${ESPRESSO}`, `1 ${DECAF}`, `7 ${OAT}`]);
});

for (const arrives of [true, false]) {
  test(`a new record that is changed after its ${arrives ? "reply" : "request"} was lost is one record`, async ({
    page,
  }) => {
    await page.goto("/records/order/new");
    await choose(field(page, "Customer"), "Corner Cup");
    await field(page, "Your reference").fill(`Lost${arrives} first`);
    await loseNextWrite(page, /records\/order/, arrives);
    await pressSave(page, "Not confirmed");
    await field(page, "Your reference").fill(`Lost${arrives} second`);
    if (arrives) await pressSave(page, "Your earlier save had arrived");
    await save(page);
    expect(await find(page, "order", `Lost${arrives}`)).toMatchObject([
      { your_reference: `Lost${arrives} second` },
    ]);
  });
}

test("a line that one side changed and the other removed is a choice", async ({ page }) => {
  const { id, lines } = await draftOrder(page);
  await page.goto(`/records/order/${id}/edit`);
  await line(page, 1, "Quantity").fill("4");
  await button(page, "Remove order line 2").click();
  await call(page, "PATCH", `records/order/${id}`, { lines: [{ id: lines[1].id, quantity: 9 }] });
  await loseNextWrite(page, /records\/order/, false);
  await pressSave(page, "Not confirmed");
  await line(page, 1, "Quantity").fill("0");
  await expect(line(page, 1, "Quantity")).toHaveAttribute("aria-invalid", "true");
  await expect(page.getByText("This id")).toHaveCount(0);
  await line(page, 1, "Quantity").fill("4");
  await pressSave(page, "Niamh Doyle edited this");
  await expect(page.getByRole("group", { name: /they removed it/ }).getByLabel("Keep it")).toBeChecked();
  await expect(line(page, 2, "Quantity")).toHaveValue("9");
  await inspect(page, "form-line-conflict");
  await page
    .getByRole("group", { name: /they changed it/ })
    .getByLabel("Remove it")
    .check();
  await save(page);
  expect(await linesOf(page, id)).toEqual([`4 ${ESPRESSO}`]);
});

test("keys wait for a slow search and keep their order, and text that was not picked is marked", async ({
  page,
}) => {
  const { id } = await draftOrder(page);
  await page.goto(`/records/order/${id}/edit`);
  await page.route("**/choices", (route) => void setTimeout(() => route.continue().catch(() => {}), 400));
  await line(page, 1, "Product").selectText();
  await page.keyboard.type("OAT-12\n\n3\n");
  await page.keyboard.type("ESP-1");
  await page.keyboard.press("Tab");
  await page.keyboard.type("5\nespresso");
  await expect(line(page, 3, "Product")).toHaveValue("espresso");
  await page.keyboard.press("Control+Enter");
  await expect(part(page, "Order line 3")).toContainText("Choose one from the list");
  await line(page, 3, "Product").click();
  await expect(page.getByRole("option")).toHaveText([DECAF, ESPRESSO]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Tab");
  await expect(line(page, 3, "Quantity")).toBeFocused();
  await save(page);
  expect(await linesOf(page, id)).toEqual([`3 ${OAT}`, `5 ${ESPRESSO}`, `1 ${DECAF}`]);
});

test("a default that arrives under the cursor is replaced by what is typed next", async ({ page }) => {
  await page.goto("/new-order");
  await expect(field(page, "Wanted on")).not.toHaveValue("");
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/preview", (route) => held.then(() => route.continue()).catch(() => {}));
  await button(page, "Add order line").click();
  const quantity = line(page, 1, "Quantity");
  await quantity.focus();
  await expect(quantity).toHaveValue("");
  release();
  await expect(quantity).toHaveValue("1");
  await page.keyboard.type("3");
  await expect(quantity).toHaveValue("3");
});

test("a saved value that equals its old default follows a new customer, and one that was typed stays", async ({
  page,
}) => {
  const [hotel] = await find(page, "customer", "Lantern");
  for (const typed of [null, "Back door"]) {
    const { id } = await draftOrder(page);
    if (typed) await call(page, "PATCH", `records/order/${id}`, { address: typed });
    await page.goto(`/records/order/${id}/edit`);
    await choose(field(page, "Customer"), hotel.name);
    if (!typed) await expect(field(page, "Address")).toHaveAccessibleDescription(/followed/);
    await save(page);
    expect((await call(page, "GET", `records/order/${id}`)).address).toBe(typed ?? hotel.address);
  }
});

test("a form says who placed its order, and keeps the typing", async ({ page }) => {
  const { id } = await draftOrder(page);
  await page.goto(`/records/order/${id}/edit`);
  await line(page, 1, "Quantity").fill("4");
  await call(page, "POST", `records/order/${id}/actions/place`, {});
  await pressSave(page, "Niamh Doyle chose Place");
  await expect(line(page, 1, "Quantity")).toHaveValue("4");
  await expect(page.getByText("You may not")).toHaveCount(0);
});

test("Delete says what changed while it was open, before it acts", async ({ page }) => {
  const { id } = await draftOrder(page, "Doomed");
  await page.goto(`/records/order/${id}`);
  await button(page, "Delete").click();
  await call(page, "PATCH", `records/order/${id}`, { your_reference: "Doomed no more" });
  await expect(page.getByText("Doomed no more").first()).toBeAttached();
  const dialog = page.getByRole("dialog");
  await button(dialog, "Delete").click();
  await expect(dialog.getByRole("alert")).toContainText(/Niamh Doyle edited this.*Doomed no more/);
  await inspect(page, "dialog-changed");
  await button(dialog, "Delete").click();
  await expect(dialog).toHaveCount(0);
  expect(await find(page, "order", "Doomed")).toEqual([]);
});

test("an action's dialog asks before Escape drops a reason, and says what changed", async ({ page }) => {
  const { id } = await draftOrder(page);
  await call(page, "POST", `records/order/${id}/actions/place`, {});
  await page.goto(`/records/order/${id}`);
  await button(page, "Cancel order").click();
  const dialog = page.getByRole("dialog", { name: "Cancel order" });
  await field(dialog, "Reason").fill("Not wanted");
  await page.keyboard.press("Escape");
  await button(page, "Keep editing").click();
  await signInAs(page, "pawel");
  await call(page, "POST", `records/order/${id}/actions/pack`, {});
  await signInAs(page, "niamh");
  await button(dialog, "Cancel order").click();
  await expect(dialog.getByRole("alert")).toContainText("Pawel Nowak chose Pack");
  await button(dialog, "Cancel order").click();
  await expect(dialog).toHaveCount(0);
  expect(await call(page, "GET", `records/order/${id}`)).toMatchObject({
    state: "Cancelled",
    reason: "Not wanted",
  });
});

test("a name that is typed out is a mention, and a reload asks before it drops a comment", async ({
  page,
}) => {
  const { id } = await draftOrder(page);
  await page.goto(`/records/order/${id}`);
  await field(page, "Comment").click();
  await field(page, "Comment").fill("Ask @Orla Keane, please");
  await expect(page.getByText("is told only if they can read")).toBeVisible();
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  await (await asked).dismiss();
  await button(page, "Post comment").click();
  await expect(field(page, "Comment")).toHaveValue("");
  const { items } = await call(page, "GET", `records/order/${id}/comments`);
  expect(items).toMatchObject([{ mentions: [{ title: "Orla Keane" }] }]);
});

test("a bulk action runs once on a double click, and tries again what got no answer", async ({ page }) => {
  for (const name of ["Bulk a", "Bulk b"]) await draftOrder(page, name);
  await page.goto("/records/order?q=Bulk");
  await page.getByRole("checkbox").first().check();
  await button(page.getByRole("region", { name: "Selected records" }), "Place").click();
  await loseNextWrite(page, /actions\/place/);
  const dialog = page.getByRole("dialog");
  await button(dialog, "Place").dblclick();
  await expect(dialog.getByRole("status")).toHaveText("1 of 2 done");
  await button(dialog, "Try again").click();
  await expect(dialog.getByRole("status")).toHaveText("2 of 2 done");
});

test("an import is checked once on a double click, and stored once after a lost reply", async ({ page }) => {
  await page.goto("/records/order/import");
  const buffer = Buffer.from("Customer,Your reference\nCorner Cup,Imported a\nCorner Cup,Imported b\n");
  await page.locator("input[type=file]").setInputFiles({ name: "orders.csv", mimeType: "text/csv", buffer });
  await button(page, "Check and preview").dblclick();
  await expect(button(page, /^Import 2/)).toBeVisible();
  // Playwright cannot send an uploaded file on, so the reply is lost inside the page.
  await page.evaluate(() => {
    const real = window.fetch;
    window.fetch = async (url, options) => {
      if (!String(url).includes("/import/")) return real(url, options);
      window.fetch = real;
      await (await real(url, options)).text();
      throw new TypeError("Failed to fetch");
    };
  });
  await button(page, /^Import 2/).click();
  await expect(page.getByRole("alert")).toContainText("This may have arrived");
  await button(page, "Check and preview").click();
  await expect(page.getByText("had already been stored")).toBeVisible();
  expect(await find(page, "order", "Imported")).toHaveLength(2);
});

test("a saved view and a figure open as conditions, with dates in the app's locale", async ({ page }) => {
  const where = 'wanted_on >= date("2020-03-04")';
  await page.goto(`/records/order?${new URLSearchParams({ where, state: "Shipped" })}`);
  await button(page, "Views").click();
  await page.getByRole("dialog").getByRole("textbox").fill("Recent");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await page.goto("/records/order");
  await page.getByRole("link", { name: "Recent" }).click();
  await expect(page.locator(".chip")).toHaveText("Wanted on is on or after 04/03/2020");
  await button(page, /^Filter/).click();
  await expect(page.getByLabel("Value")).toHaveValue("04/03/2020");
  expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual({ where, state: "Shipped" });

  await page.getByRole("link", { name: "Trading" }).click();
  await page
    .getByRole("region", { name: "Sales by customer" })
    .getByRole("link", { name: /Corner Cup/ })
    .click();
  await expect(page.locator(".chip").last()).toHaveText("Customer is Corner Cup");

  const figure = { screen: "trading", tile: "unpaid", where: 'date(created_at) >= date("2020-03-04")' };
  await page.goto(`/records/invoice?${new URLSearchParams(figure)}`);
  await expect(page.getByRole("columnheader", { name: "Outstanding" })).toBeVisible();
  await button(page, /^Filter/).click();
  await expect(page.getByLabel("Value")).toHaveValue("04/03/2020");
});

test("after an action the focus is on the record, and a move into an end state asks first", async ({
  page,
}) => {
  const { id, number } = await draftOrder(page);
  await page.goto(`/records/order/${id}`);
  await button(page, "Place").press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toBeFocused();
  await signInAs(page, "pawel");
  await call(page, "POST", `records/order/${id}/actions/pack`, {});
  await page.goto("/fulfilment");
  await button(page, `Move ${number}`).click();
  await page.getByRole("menuitem", { name: "Shipped Ship" }).click();
  await expect(page.getByRole("dialog")).toContainText("Moves to Shipped");
  expect((await call(page, "GET", `records/order/${id}`)).state).toBe("Packed");
});
