import { expect, test } from "vitest";
import { collationKey } from "../../../src/runtime/storage/sqlite/collation-keys.ts";
import { Dice } from "../../judge/dice.ts";
import { ALPHABETS, ASIAN_ALPHABETS, ASIAN_LOCALES, LOCALES, textsOf } from "./collation-samples.ts";

test.each([...LOCALES, "fr-CA", "hu", "de-u-co-phonebk", ...ASIAN_LOCALES])(
  "keys compare as Intl.Collator compares their texts, in %s",
  (locale) => {
    const dice = new Dice(19);
    const { compare } = new Intl.Collator(locale, { numeric: true });
    const alphabets = ASIAN_LOCALES.includes(locale) ? ASIAN_ALPHABETS : ALPHABETS;
    const texts = [...alphabets, alphabets.flat()]
      .flatMap((alphabet) => textsOf(alphabet, 300, (bound) => dice.below(bound)))
      .sort(compare);
    const keys = texts.map((text) => Buffer.from(collationKey(locale, text)));
    const wrong = texts.slice(1).flatMap((text, index) => {
      const [before, key, keyBefore] = [texts[index] as string, keys[index + 1], keys[index]];
      return keyBefore?.compare(key as Buffer) === Math.sign(compare(before, text)) ? [] : [[before, text]];
    });
    expect(wrong).toEqual([]);
  },
);

test("a number goes by its value, whatever its digits and however long", () => {
  const texts = ["2", "１０", "011", "١٢", "9".repeat(30), `1${"0".repeat(30)}`, "a"];
  const keyOf = (text: string) => Buffer.from(collationKey("en", text));
  expect(texts.toReversed().sort((a, b) => keyOf(a).compare(keyOf(b)))).toEqual(texts);
});
