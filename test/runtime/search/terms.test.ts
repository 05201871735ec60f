import { expect, test } from "vitest";
import { termsOf } from "../../../src/runtime/storage/search/terms.ts";
import { type Form, holdsPhrase, matcherOf, tokensOf } from "../../../src/runtime/storage/search/tokens.ts";

const termsIn = (search: string, locale = "en-US", currency = "USD") =>
  termsOf({ locale, currency, timeZone: "UTC" } as never)(search.split(/\s+/));

const finds = (
  search: string,
  stored: string | bigint,
  form: Form = "words value 0",
  ...settings: string[]
) =>
  termsIn(search, ...settings).each.every(({ phrases }) => {
    const holds = holdsPhrase(tokensOf(form, stored), phrases);
    expect(matcherOf(phrases)(form, stored), search).toBe(holds);
    return holds;
  });

test.each([
  ["Łukasz", ["lukasz", "ŁUK"], ["ukasz"]],
  ["Søren Ærø", ["soren aero"], []],
  ["Hauptstraße", ["hauptstrasse", "HAUPTSTRAẞE"], ["strasse"]],
  ["Οδυσσέας", ["ΟΔΥΣΣΕΑΣ", "οδυσ", "ΟΔΥΣ"], []],
  ["İstanbul Diyarbakır Đặng", ["istanbul", "DIYARBAKIR", "dang"], []],
  ["Cafe\u0301 co\u00adoperative ﬁrm", ["café", "cooperative", "firm"], []],
  ["株式会社山田商事", ["山田", "田", "事", "山田商事", "会社 商事"], ["田山", "山商"]],
  ["山田 太郎", ["山田太郎"], ["山田次郎"]],
  ["東京ABCタワー3F", ["abc", "ﾀﾜｰ", "京ABCタ", "ＡＢＣ", "3f"], ["ダワー"]],
  ["บริษัทสยามจำกัด", ["สยาม", "จำกัด"], ["สมาย"]],
  ["주식회사삼성전자", ["삼성", "전자", "삼성".normalize("NFD")], ["성삼", "사성"]],
  ["مُحَمَّد שָׁלוֹם", ["محمد", "שלום"], []],
  ["हिन्दी भाषा", ["भाषा", "हिन्"], ["भूषा"]],
  [
    "INV-00742",
    ["742", "INV-742", "inv742", "INV 742", "00742", "INV-0742", "inv-00"],
    ["42", "743", "INV-074"],
  ],
  ["INV-00010", ["10"], ["INV-00001", "INV-01"]],
  ["ann.lee@example.com", ["ann.lee@ex", "example"], ["lee.ann"]],
  ["Ring (030) 1234-5678 today", ["03012345678", "+49 30 12345678", "1234 5678"], ["03012345679"]],
])("%s", (text, found, missed) => {
  expect(found.filter((search) => !finds(search, text))).toEqual([]);
  expect(missed.filter((search) => finds(search, text))).toEqual([]);
});

test("a phone number is found by every way of writing it, in each", () => {
  const ways = [
    "+44 20 7946 0958",
    "+442079460958",
    "+44 (0)20 7946-0958",
    "020 7946 0958",
    "(020) 79 46 09 58",
  ];
  for (const stored of [...ways, "0044.20.7946.0958"]) {
    const searches = [...ways, "0044 2079460958", "79460958", "0958", "０２０‐７９４６‐０９５８"];
    expect(
      searches.filter((search) => !finds(search, stored, "phone value 0")),
      stored,
    ).toEqual([]);
    expect(finds("020 7946 0959", stored, "phone value 0")).toBe(false);
  }
});

const LOCALES =
  "en-US:USD en-IN:INR de-DE:EUR de-CH:CHF fr-FR:EUR es-ES:EUR pl-PL:PLN sv-SE:SEK pt-BR:BRL ja-JP:USD ko-KR:USD";

test.each(LOCALES.split(" ").map((each) => each.split(":")))(
  "amounts and dates as %s shows them",
  (locale, currency) => {
    for (const cents of [5n, 1200n, 1250n, 123450n, -123456n, 100000n, 123456789n]) {
      const shown = [currency, "GBP", "CZK"].map((code) =>
        new Intl.NumberFormat(locale, { style: "currency", currency: code }).format(Number(cents) / 100),
      );
      for (const search of [...shown, (Number(cents) / 100).toFixed(2)]) {
        const words = search.replace(/\s[^\p{L}\p{N}]+$|^[^\p{L}\p{N}]+\s/u, "");
        const findsAmount = (stored: bigint) => finds(words, stored, "number value 2", locale, currency);
        expect([findsAmount(cents), findsAmount(cents + 1n), findsAmount(cents * 10n)], search).toEqual([
          true,
          false,
          false,
        ]);
      }
    }
    for (const day of ["2026-03-04", "2026-11-25"]) {
      const shown = (options: object) =>
        new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options }).format(new Date(day));
      for (const search of [day, shown({}), shown({ dateStyle: "medium" })])
        expect(new Set(termsIn(search, locale).each.map((term) => term.day)), search).toEqual(new Set([day]));
    }
  },
);
