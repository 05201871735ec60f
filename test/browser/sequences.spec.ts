import type { Page } from "@playwright/test";
import {
  type Fault,
  HAZARDS,
  type Move,
  PRODUCTS,
  planSteps,
  REFERENCE,
  START,
  type Step,
  type Values,
} from "./support/order-model.ts";
import { ORDERS } from "./support/server.ts";
import { button, call, expect, field, loseNextWrite, paste, serve, signInAs, test } from "./support/test.ts";

// Two people take the model's steps in two browsers. After each, the store and their page must agree with it.

const SEEDS = process.env.SEQUENCE_SEEDS?.split(",").map(Number) ?? [2088, 674, 102, 259];
const STEPS = Number(process.env.SEQUENCE_STEPS ?? 20);
const WRITES = /\/api\/records\/order\//;
const PROGRAMMERS_WORDS =
  /[\da-f]{8}-[\da-f]{4}|Idempotency|If-Match|HTTP \d|\blines\.\d|\bid\b|undefined|\[object/i;

const server = serve(ORDERS);

const lines = (page: Page) => page.getByRole("group", { name: /^Order line \d+$/ });
const onRecord = (page: Page) => page.getByRole("region", { name: "History" });
const referenceCell = (page: Page) => page.getByRole("grid").locator('[data-column="1"]');

/** The version of the order that each page's list was last sent. */
const listedVersions = new Map<Page, number>();

function watchList(page: Page) {
  page.on("response", async (response) => {
    if (!/\/api\/records\/order\?.*sort=/.test(response.url())) return;
    const body = await response.json().catch(() => null);
    if (body?.items[0]) listedVersions.set(page, body.items[0].version);
  });
}

function formValues(page: Page): Promise<string[][]> {
  return lines(page).evaluateAll((rows) =>
    rows.map((row) =>
      [...row.querySelectorAll<HTMLInputElement>("input:not([type=hidden])")]
        .slice(0, 2)
        .map(({ value }) => value),
    ),
  );
}

async function lineOf(page: Page, product: string) {
  return lines(page).nth((await formValues(page)).findIndex(([name]) => name === product));
}

async function arrange(page: Page, fault: Fault) {
  await page.unrouteAll({ behavior: "ignoreErrors" });
  if (fault.startsWith("lose")) await loseNextWrite(page, WRITES, fault === "lose reply");
  if (fault !== "delay") return;
  await page.route(WRITES, async (route) => {
    if (route.request().method() === "GET") return route.fallback();
    const response = await route.fetch();
    await page.waitForTimeout(200);
    await route.fulfill({ response });
  });
}

async function expectPlainWords(page: Page) {
  const said = await page
    .locator("[role=alert], [role=status], [role=listbox], [class*=error]")
    .allInnerTexts();
  expect(said.join("\n")).not.toMatch(PROGRAMMERS_WORDS);
}

/** Saves as a person would: reads what the page says, chooses where it asks, and saves again. */
async function saveUntilDone(page: Page, keep: Record<string, boolean>) {
  const asked: string[] = [];
  const summary = page.locator(".form-summary:focus");
  for (let presses = 0; presses < 3 && !(await onRecord(page).isVisible()); presses++) {
    await button(page, "Save").dblclick();
    await expect(onRecord(page).or(summary)).toBeVisible();
    await expectPlainWords(page);
    for (const [product, kept] of Object.entries(keep)) {
      const choice = page.getByRole("group", { name: `(${product})` });
      if (!(await choice.isVisible())) continue;
      await choice.getByLabel(kept ? "Keep it" : "Remove it").check();
      asked.push(product);
    }
  }
  await expect(onRecord(page)).toBeVisible();
  expect(asked, "the lines that the page asked about").toEqual(Object.keys(keep));
}

/** Tries again what got no answer. */
async function retryIfLost(page: Page, fault: Fault) {
  if (!fault.startsWith("lose")) return;
  await expect(page.getByRole("dialog")).toContainText("did not answer");
  await expectPlainWords(page);
  await button(page.getByRole("dialog"), "Try again").click();
}

/** The list follows the other person's changes within a second, and a person would see that it had. */
async function listIsCurrent(page: Page, id: string) {
  const { version, your_reference } = await call(page, "GET", `records/order/${id}`);
  await expect.poll(() => listedVersions.get(page)).toBe(version);
  await expect(referenceCell(page)).toHaveText(your_reference);
}

async function take(page: Page, id: string, move: Move): Promise<unknown> {
  switch (move.kind) {
    case "open list": {
      const list = new URLSearchParams({
        where: `id = "${id}"`,
        columns: "number,your_reference",
        edit: "true",
      });
      await page.goto(`/records/order?${list}`);
      return referenceCell(page).focus();
    }
    case "leave list":
      return referenceCell(page).press("Control+Enter");
    case "type in cell":
      await listIsCurrent(page, id);
      await referenceCell(page).focus();
      return page.keyboard.type(move.value);
    case "save cell":
      await arrange(page, move.fault);
      for (const said of [
        move.fault.startsWith("lose") && "cannot be reached",
        move.stale && "has changed",
      ]) {
        if (!said) continue;
        await field(page, REFERENCE).press("Enter");
        await expect(page.getByRole("dialog")).toContainText(said);
        await expectPlainWords(page);
      }
      await button(page, "Save").dblclick();
      return expect(page.getByRole("dialog")).toHaveCount(0);
    case "paste":
      await listIsCurrent(page, id);
      await arrange(page, move.fault);
      await paste(referenceCell(page), move.value);
      await button(page, "Change 1 record").dblclick();
      await retryIfLost(page, move.fault);
      await expect(page.getByText("1 of 1 done")).toBeVisible();
      return button(page, "Done").click();
    case "undo":
      await arrange(page, move.fault);
      await button(page, "Undo").dblclick();
      await retryIfLost(page, move.fault);
      if (move.refused) {
        await expect(page.getByRole("dialog")).toContainText("Someone has changed it since");
        await button(page, "Done").click();
      }
      return expect(button(page, "Undo")).toHaveCount(0);
    case "open":
      return page.getByRole("link", { name: "Edit", exact: true }).click();
    case "reload":
      return page.reload();
    case "back":
      await page.evaluate(() => history.back());
      return move.unsaved && button(page, "Keep editing").click();
    case "type":
      if (move.name === REFERENCE) return field(page, REFERENCE).fill(move.value);
      return field(await lineOf(page, move.name), "Quantity").fill(move.value);
    case "add":
      await button(page, "Add order line").click();
      if (Number(move.value) % 2 === 1) {
        await paste(field(lines(page).last(), "Product"), `${move.name}\t${move.value}\r\n`);
        // The amount follows from the product's price, so it shows that the product was found.
        return expect(field(lines(page).last(), "Amount")).toHaveText(/€[1-9]/);
      }
      await page.keyboard.insertText(move.name.slice(0, 8));
      await page.getByRole("option", { name: move.name }).click();
      return field(lines(page).last(), "Quantity").fill(move.value);
    case "remove":
      return button(await lineOf(page, move.name), /^Remove/).click();
    case "search":
      await field(await lineOf(page, move.name), "Product").click();
      await expect(page.getByRole("option", { name: PRODUCTS[2] })).toBeVisible();
      return page.keyboard.press("Escape");
    case "comment":
      await arrange(page, move.fault);
      await field(page, "Comment").fill(move.text);
      // Unless it is shared, what Sales writes is hidden from a buyer.
      await expect(page.getByText(/will see it \(/)).toBeVisible();
      for (const box of await page.getByLabel(/^Share with everyone/).all()) await box.check();
      await button(page, "Post comment").dblclick();
      if (move.fault.startsWith("lose")) {
        await expect(page.getByRole("alert")).toContainText("cannot be reached");
        await expect(field(page, "Comment")).toHaveValue(move.text);
        await button(page, "Post comment").click();
      }
      return expect(field(page, "Comment")).toHaveValue("");
    case "save":
      await arrange(page, move.fault);
      if (!move.fault.startsWith("lose")) return saveUntilDone(page, move.keep);
      await button(page, "Save").click();
      return expect(page.locator(".form-summary:focus")).toContainText("cannot be reached");
  }
}

/** As a sorted list, in which a doubled line shows. */
const listed = (values: Values) => Object.entries(values).sort();

async function check(page: Page, id: string, { stored, comments, form, cell }: Step) {
  const order = await call(page, "GET", `records/order/${id}`);
  const found = order.lines.map((line: { product: { title: string }; quantity: number }) => [
    line.product.title,
    String(line.quantity),
  ]);
  expect([[REFERENCE, order.your_reference], ...found].sort(), "what is stored").toEqual(listed(stored));
  const { items } = await call(page, "GET", `records/order/${id}/comments`);
  expect(items.map(({ text }: { text: string }) => text).reverse()).toEqual(comments);
  if (form) {
    const held = async () =>
      [[REFERENCE, await field(page, REFERENCE).inputValue()], ...(await formValues(page))].sort();
    await expect.poll(held, "what the form holds").toEqual(listed(form));
  } else if (cell?.open) await expect(field(page, REFERENCE)).toHaveValue(cell.value);
  else if (cell) await expect(referenceCell(page)).toHaveText(cell.value);
  else {
    await expect(page.locator("[data-kind=comment] .comment")).toHaveText(comments.toReversed());
    await expect(
      page
        .locator("dd")
        .filter({ hasText: `€${order.total}` })
        .first(),
    ).toBeVisible();
  }
  await expectPlainWords(page);
}

test("the seeds reach every hard case", () => {
  test.skip(process.env.SEQUENCE_SEEDS !== undefined);
  const reached = SEEDS.flatMap((seed) => planSteps(seed, STEPS).flatMap(({ hazard }) => hazard ?? []));
  expect(new Set(reached)).toEqual(new Set(HAZARDS));
});

for (const seed of SEEDS) {
  test(`two people work on one order, with seed ${seed}`, async ({ page, browser }) => {
    test.setTimeout(STEPS * 8000);
    const second = await browser.newContext({ baseURL: server().url });
    const pages = [page, await second.newPage()] as const;
    pages.forEach(watchList);
    await Promise.all([signInAs(pages[0], "niamh"), signInAs(pages[1], "luca")]);
    const products: { id: string; name: string }[] = (await call(page, "GET", "records/product")).items;
    const { id } = await call(pages[1], "POST", "records/order", {
      your_reference: START[REFERENCE],
      lines: products.filter(({ name }) => name in START).map((product) => ({ product: product.id })),
    });
    await Promise.all(pages.map((each) => each.goto(`/records/order/${id}`)));

    for (const [index, step] of planSteps(seed, STEPS).entries()) {
      await test.step(`${index}: person ${step.who} ${JSON.stringify(step.move)} ${step.hazard ?? ""}`, async () => {
        await take(pages[step.who], id, step.move);
        await check(pages[step.who], id, step);
      });
    }

    await second.close();
    await test.step("place the order, and lose the reply", async () => {
      await page.goto(`/records/order/${id}`);
      await arrange(page, "lose reply");
      await button(page, "Place").dblclick();
      await expect(page.locator(".record-title .pill")).toHaveText("Placed");
      await expectPlainWords(page);
      const { items } = await call(page, "GET", `records/order/${id}/history`);
      expect(items.filter(({ operation }: { operation: string }) => operation === "place")).toHaveLength(1);
    });
  });
}
