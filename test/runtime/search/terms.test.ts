import { expect, test } from "vitest";
import { Decimal } from "../../../src/common/values/decimal.ts";
import { formatAmount, formatDate, formatInstant, formatPercent } from "../../../src/common/values/format.ts";
import { readSearch } from "../../../src/runtime/engine/read/options.ts";
import { termsOf } from "../../../src/runtime/storage/search/terms.ts";
import { type Form, holdsPhrase, matcherOf, tokensOf } from "../../../src/runtime/storage/search/tokens.ts";

const termsIn = (search: string, locale = "en-US", currency = "USD") =>
  termsOf({ locale, currency, timeZone: "UTC" } as never)(readSearch(search));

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
  ["030 1234567 / 030 7654321", ["0301234567", "+49 30 1234567", "030 76 54 321"], ["030 7654322"]],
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

test("a word before a number is a currency only as the app would write it", () => {
  const searches = ["usd 10", "PEN 10", "pen 10", "top 10", "1e1"];
  expect(searches.filter((search) => finds(search, 10n, "number value 0"))).toEqual(["usd 10", "PEN 10"]);
});

const LOCALES =
  "en-US:USD en-IN:INR de-DE:EUR de-AT:EUR de-CH:CHF fr-CA:CAD pl-PL:EUR fi-FI:EUR pt-BR:BRL ar-EG:EGP th-TH:THB vi-VN:USD ko-KR:USD";

test.each(LOCALES.split(" ").map((each) => each.split(":")))(
  "amounts and dates as %s shows them",
  (locale, currency) => {
    const forFormulas = (search: string) =>
      new Set(
        termsIn(search, locale, currency).each.map((term) => term.isAmount && Number(String(term.number))),
      );
    for (const cents of [5n, 1200n, 1250n, 123450n, -123456n, 100000n, 123456789n]) {
      const amount = new Decimal(cents, 2);
      const shown = [currency, "GBP", "PLN"].map((code) => formatAmount(amount, code, locale));
      for (const search of [...shown, amount.toFixed(2)]) {
        const findsAmount = (stored: bigint) => finds(search, stored, "number value 2", locale, currency);
        expect([findsAmount(cents), findsAmount(cents + 1n), findsAmount(cents * 10n)], search).toEqual([
          true,
          false,
          false,
        ]);
        expect(forFormulas(search), search).toEqual(new Set([Number(cents) / 100]));
      }
    }
    expect(forFormulas(formatPercent(new Decimal(50n, 2), { locale }))).toEqual(new Set([50]));
    for (const day of ["2026-03-04", "2026-11-25"]) {
      const short = new Intl.DateTimeFormat(locale, { timeZone: "UTC" }).format(new Date(day));
      const instant = formatInstant(`${day}T15:30:00Z`, { locale, timeZone: "UTC" });
      for (const search of [day, short, formatDate(day, { locale }), instant])
        expect(new Set(termsIn(search, locale).each.map((term) => term.day)), search).toEqual(new Set([day]));
    }
  },
);
