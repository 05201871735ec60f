import { inspect } from "./support/inspect.ts";
import { button, expect, field, serve, test } from "./support/test.ts";

const server = serve("test/browser/specs/auftraege.md", { demo: false });

test("an app with a German locale speaks German, and downloads no other translation", async ({ page }) => {
  const scripts: Promise<string>[] = [];
  page.on("response", (response) => {
    if (response.url().endsWith(".js")) scripts.push(response.text().catch(() => ""));
  });
  await page.goto(await server().nextLine());
  await expect(page.locator("html")).toHaveAttribute("lang", "de");
  await field(page, "Name").fill("Erster Admin");
  await field(page, "E-Mail").fill("admin@example.com");
  await field(page, "Neues Passwort").fill("ein ausreichend langer Satz");
  await button(page, "Konto anlegen").click();
  await expect(page.getByRole("heading", { name: "1 Abschnitt der Spezifikation fehlt" })).toBeVisible();
  const downloaded = (await Promise.all(scripts)).join("");
  const found = ["Zum Inhalt springen", "Saltar al contenido", "Zu viele falsche Codes"];
  expect(found.filter((text) => downloaded.includes(text))).toEqual(["Zum Inhalt springen"]);

  await page.goto("/records/bestellung/new");
  await field(page, "Betrag").fill("1.234,5");
  await button(page, "Speichern").click();
  await expect(field(page, "Betreff")).toHaveAccessibleDescription("„Betreff“ muss ausgefüllt werden.");
  await field(page, "Betreff").fill("Mehl");
  await button(page, "Speichern").click();
  await expect(page.getByText("hat den Datensatz erstellt")).toBeVisible();
  await expect(page.getByRole("definition").getByText("1.234,50 €")).toBeVisible();
  await inspect(page, "german");
});
