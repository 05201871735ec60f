import fc from "fast-check";
import { expect, test } from "vitest";
import { readInput } from "../../../src/common/field-types/values.ts";
import { caselessKey } from "../../../src/common/values/text.ts";

const read = (kind, text) => {
  const reading = readInput({ kind }, text);
  return "value" in reading ? reading.value : "refused";
};

test.each([
  ["text", " Cafe\u0301\u00a0", "Café"],
  ["text", "\ufeff\u3000a  b\u200b\n", "a  b"],
  ["text", "m² ½ ＡＢ", "m² ½ ＡＢ"],
  ["text", "   ", null],
  ["text", "\u200e\u200b", null],
  ["text", "❤\ufe0f", "❤\ufe0f"],
  ["long text", "  Cafe\u0301\n", "  Café\n"],
  ["long text", " \r\n\t", null],
  ["email", "\u202a Jose\u0301@Example.com\u202c", "josé@example.com"],
  ["phone", "\u202a+44\u00a020\u20117946\u20130958\u202c", "+44 20-7946-0958"],
  ["phone", "（０３）１２３４ー５６７８", "(03)1234-5678"],
  ["phone", "\u200e+٩٧١ ۵۰ 123\u22124567", "+971 50 123-4567"],
  ["phone", "123²", "refused"],
  ["url", " www.example.com/a?b=C", "https://www.example.com/a?b=C"],
  ["url", "WWW.example.com:8080", "https://WWW.example.com:8080"],
  ["url", "www.", "refused"],
  ["url", "www.bank.com@example.com", "refused"],
  ["url", "www.example.com and more", "refused"],
  ["url", "javascript:alert(1)", "refused"],
])("a field of %s takes %j as %j", (kind, given, stored) => {
  expect(read(kind, given)).toBe(stored);
});

test.each([
  ["Hauptstraße 1", "HAUPTSTRASSE\u00a0 1"],
  ["Οδυσσέας", "ΟΔΥΣΣΈΑΣ"],
  ["İstanbul ışık", "istanbul IŞIK"],
  ["e\u0301\u3000a", " É\tA"],
  ["Donau\u00adschiff", "donauschiff"],
])("%j and %j are one key", (one, other) => {
  expect(caselessKey(one)).toBe(caselessKey(other));
});

test("accents, digits' forms and the presence of a space tell keys apart", () => {
  const texts = ["cafe", "café", "m2", "m²", "a b", "ab", "a-b"];
  expect(new Set(texts.map(caselessKey)).size).toBe(texts.length);
});

test("what is stored is stored again as it is, and has the key of every form that it could come in", () => {
  const text = fc.string({ unit: fc.constantFrom(..."aAßẞσςΣİıéeǰŉ \u00a0\n\u200b\u0301\u0323\u0307한") });
  fc.assert(
    fc.property(text, (given) => {
      const stored = read("text", given);
      expect(stored === null).toBe(caselessKey(given) === "");
      if (stored === null) return;
      expect(read("text", stored)).toBe(stored);
      expect(read("text", given.normalize("NFD"))).toBe(stored);
      for (const form of [given, given.normalize("NFD"), given.toLowerCase()])
        expect(caselessKey(form)).toBe(caselessKey(stored));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("an endless run of accents is kept as it came", () => {
  const text = `a${"\u0301".repeat(200_000)}${"\u0323".repeat(200_000)}`;
  expect(read("text", text) === text).toBe(true);
  expect(caselessKey(text) === text).toBe(true);
});
