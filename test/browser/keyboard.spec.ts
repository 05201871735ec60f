import { inspect } from "./support/inspect.ts";
import { WORKSHOP } from "./support/server.ts";
import { button, call, expect, field, serve, signInAs, test } from "./support/test.ts";

serve(WORKSHOP);
// The specification's locale is ro-RO, whose weeks begin on Monday. The browser's begin on Sunday.
test.use({ locale: "en-US", timezoneId: "America/Sao_Paulo" });
test.beforeEach(({ page }) => signInAs(page, "mechanic"));

test("the day picker speaks the app's locale, pages by month and year, and can be used again", async ({
  page,
}) => {
  await page.goto("/records/job/new");
  const focused = page.locator(":focus");
  const starts = field(page, "Starts");
  await starts.fill("2024-01-31");
  await starts.press("ArrowDown");
  await expect(focused).toHaveAttribute("aria-pressed", "true");
  await expect(page.locator(".day-picker th")).toHaveText(["L", "M", "M", "J", "V", "S", "D"]);
  for (const [key, day] of [
    ["PageDown", "joi, 29 februarie 2024"],
    ["ArrowDown", "joi, 7 martie 2024"],
    ["Shift+PageUp", "marți, 7 martie 2023"],
    ["ArrowLeft", "luni, 6 martie 2023"],
    ["PageUp", "luni, 6 februarie 2023"],
  ] as const) {
    await page.keyboard.press(key);
    await expect(focused).toHaveAccessibleName(day);
    // Where the focus trap's timer would put the focus, if it came this late.
    await expect(page.locator(".day-picker [data-autofocus]")).toHaveAccessibleName(day);
  }
  await expect(page.locator(".day-picker [aria-live]")).toHaveText("februarie 2023");
  await page.keyboard.press("Enter");
  await expect(starts).toBeFocused();
  await expect(starts).toHaveValue("06.02.2023");

  // Picking the day that is already chosen keeps it, and Escape changes nothing.
  for (const keys of [["Enter"], ["ArrowRight", "Escape"]]) {
    await starts.press("ArrowDown");
    await expect(focused).toHaveAccessibleName("luni, 6 februarie 2023");
    for (const key of keys) await page.keyboard.press(key);
    await expect(starts).toBeFocused();
    await expect(starts).toHaveValue("06.02.2023");
    await expect(page.locator(".day-picker")).toHaveCount(0);
  }

  // In this time zone, 4 November 2018 had no midnight.
  await field(page, "Pick up").fill("2018-10-04 16:30");
  await button(page, "Open the calendar: Pick up").click();
  await button(page, "Next month").click();
  await expect(page.locator(".day-picker td button")).toHaveCount(35);

  await button(page, "duminică, 4 noiembrie 2018").click();
  await expect(field(page, "Pick up")).toHaveValue("04.11.2018 16:30");
});

test("keys reach every row of a long list, which keeps its place when its rows change height", async ({
  page,
}) => {
  await Promise.all(
    Array.from({ length: 90 }, (_, index) =>
      call(page, "POST", "records/tool", { name: `Awl ${100 + index}` }),
    ),
  );
  await page.goto("/records/tool?q=awl&sort=name");
  const row = (number: number) => page.getByRole("link", { name: `Awl ${number}`, exact: true });
  const isUncovered = (link: Element) => {
    const { x, y, width, height } = link.getBoundingClientRect();
    return link.contains(link.ownerDocument.elementFromPoint(x + width / 2, y + height / 2));
  };
  await row(100).focus();
  for (const [keys, number] of [
    [["End"], 189],
    [["k", "ArrowUp"], 187],
    [["Home", "j"], 101],
    [Array(30).fill("ArrowDown"), 131],
    [["PageDown", "PageDown", "PageUp", "PageUp"], 131],
  ] as [string[], number][]) {
    for (const key of keys) await page.keyboard.press(key);
    await expect(row(number)).toBeFocused();
    await expect.poll(() => row(number).evaluate(isUncovered)).toBe(true);
  }
  await page.setViewportSize({ width: 375, height: 800 });
  await expect(row(133)).toBeInViewport();
  await inspect(page, "long-list");

  await button(page, "Name").click();
  await expect(row(189)).toBeInViewport();
  await page.getByRole("searchbox").fill("awl 15");
  await expect(page.getByRole("table").getByRole("link")).toHaveCount(10);

  // A picker pages to every one of them, by the arrow keys and by scrolling.
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto("/records/job/new");
  const tools = page.getByRole("combobox", { name: "Tools" });
  const option = (number: number) => page.getByRole("option", { name: `Awl ${number}` });
  await tools.pressSequentially("awl");
  await expect(option(119)).toBeAttached();
  for (let number = 100; number <= 125; number++) {
    await expect(option(number)).toBeAttached();
    await page.keyboard.press("ArrowDown");
    await expect(option(number)).toHaveAttribute("data-combobox-selected");
  }
  await inspect(page, "picker-pages");
  await expect(async () => {
    await page.getByRole("option").last().scrollIntoViewIfNeeded();
    await expect(option(189)).toBeAttached({ timeout: 200 });
  }).toPass({ intervals: [50] });
  await option(189).click();
  await expect(page.locator(".mantine-Pill-label")).toHaveText(["Awl 189"]);
});
