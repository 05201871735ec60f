import { describe, expect, test } from "vitest";
import { de as deApp } from "../../../src/common/i18n/de/app/index.ts";
import { links as deLinks } from "../../../src/common/i18n/de/app/links.ts";
import { listTools as deTools } from "../../../src/common/i18n/de/app/list-tools.ts";
import { en as enApp } from "../../../src/common/i18n/en/app/index.ts";
import { links as enLinks } from "../../../src/common/i18n/en/app/links.ts";
import { listTools as enTools } from "../../../src/common/i18n/en/app/list-tools.ts";
import { es as esApp } from "../../../src/common/i18n/es/app/index.ts";
import { links as esLinks } from "../../../src/common/i18n/es/app/links.ts";
import { listTools as esTools } from "../../../src/common/i18n/es/app/list-tools.ts";
import { languageOf } from "../../../src/common/i18n/language.ts";
import { messagesFor } from "../../../src/common/i18n/server.ts";

/** Every entry, by its path. */
function entriesOf(words: unknown, path = ""): [string, unknown][] {
  if (typeof words !== "object" || words === null || words instanceof RegExp) return [[path, words]];
  return Object.entries(words).flatMap(([key, value]) => entriesOf(value, path ? `${path}.${key}` : key));
}

function catalogue(app: object, locale: string) {
  return new Map([...entriesOf(app), ...entriesOf(messagesFor(locale), "server")]);
}

/** A list of one text can stand for a text and for a list, and shows where each argument goes. */
function textOf(entry: unknown) {
  if (typeof entry !== "function") return String(entry);
  const gaps = Array.from({ length: entry.length }, (_, index) => [`<${index}>`]);
  return String(entry(...gaps));
}

function shapeOf([path, entry]: [string, unknown]) {
  if (path === "server.pluralOf") return path;
  const gaps = [...new Set(textOf(entry).match(/<\d>/g))].sort();
  return `${path} ${typeof entry === "function" ? entry.length : typeof entry} ${gaps}`;
}

const english = catalogue({ ...enApp, listTools: enTools, links: enLinks }, "en");

describe.each([
  [
    "de",
    { ...deApp, listTools: deTools, links: deLinks },
    "Name Details Filter Timer Code Board Dashboard Version ⌘K",
  ],
  ["es", { ...esApp, listTools: esTools, links: esLinks }, "No Total Error Roles ⌘K"],
])("%s", (language, app, sameInEnglish) => {
  const translated = catalogue(app, language);

  test("has the entries that English has, and uses the same arguments in each", () => {
    expect([...translated].map(shapeOf).sort()).toEqual([...english].map(shapeOf).sort());
  });

  test("leaves nothing in English but the words that both languages have", () => {
    const same = [...translated]
      .filter(([path]) => path !== "server.pluralOf")
      .map(([path, entry]) => [textOf(entry), textOf(english.get(path))])
      .flatMap(([text = "", original]) => (text === original && /\p{L}/u.test(text) ? text : []));
    expect(new Set(same)).toEqual(new Set(sameInEnglish.split(" ")));
  });
});

test.each([
  ["de-AT", "de"],
  ["es-419", "es"],
  ["es", "es"],
  ["en-GB", "en"],
  ["fr-FR", "en"],
  ["est", "en"],
])("the locale %s speaks %s", (locale, language) => {
  expect(languageOf(locale)).toBe(language);
});

test.each([
  ["en", "Company", "Companies"],
  ["de", "Rechnung", "Rechnungen"],
  ["de", "Kunde", "Kunden"],
  ["de", "Auftrag", "Auftrag"],
  ["de", "Gebäude", "Gebäude"],
  ["de", "Offene Frage", "Offene Frage"],
  ["es", "Pedido", "Pedidos"],
  ["es", "Solicitud de compra", "Solicitudes de compra"],
  ["es", "Reclamación", "Reclamaciones"],
  ["es", "Orden", "Orden"],
  ["es", "Factura rectificativa", "Factura rectificativa"],
])("in %s, the plural of %s is %s", (language, label, plural) => {
  expect(messagesFor(language).pluralOf(label)).toBe(plural);
});

test("a label in a sentence keeps its capital in German alone", () => {
  expect([enApp.list.add("Order"), deApp.list.add("Auftrag"), esApp.list.add("Pedido")]).toEqual([
    "New order",
    "Auftrag anlegen",
    "Crear pedido",
  ]);
});

test("unhappy states are known by each language's own words", () => {
  const german = ["Abgelehnt", "Überfällig", "Freigegeben", "Entsperrt"];
  expect(german.filter((state) => deApp.unhappyStates.test(state))).toEqual(["Abgelehnt", "Überfällig"]);
  const spanish = ["Rechazada", "Vencido", "Aprobado", "Desbloqueado"];
  expect(spanish.filter((state) => esApp.unhappyStates.test(state))).toEqual(["Rechazada", "Vencido"]);
});
