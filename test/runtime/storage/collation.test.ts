import { expect, onTestFinished, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { type Engine, type ListOptions, operator } from "../../../src/runtime/engine/api.ts";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { Dice } from "../../judge/dice.ts";
import { freshDatabase } from "../../support/database.ts";
import { type Fields, specOf } from "../engine/support.ts";
import { ALPHABETS, ASIAN_LOCALES, LOCALES, textsOf } from "./collation-samples.ts";

const CLI = operator("cli");

const ENTITIES = `
  ### Shop
  Field | Type
  Name | text
  ### Sale
  Field | Type | Formula
  Shop | Shop
  Label | text | shop.name + "!"`;

const NAMES = [
  "Zebra",
  "Äpfel",
  "J-10",
  "J-2",
  "J-02",
  "１０２",
  "１１",
  "山田",
  "あい",
  "가",
  "เก",
  "ข",
  null,
];

/** Under a language's own rules, `Intl.Collator` misreads two such numbers that begin alike. */
function inLatinDigits(text: string) {
  return text.replace(/[０-９]/g, (digit) => digit.normalize("NFKC"));
}

async function paged(engine: Engine, entity: string, options: ListOptions) {
  const items: Fields[] = [];
  for (let after: string | undefined, more = true; more; more = after !== undefined) {
    const page = JSON.parse(await engine.list(CLI, entity, { ...options, limit: 23, after }));
    items.push(...page.items);
    after = page.next ?? undefined;
  }
  return items;
}

test("lists, pickers and groups follow the Locale as Intl.Collator does, and each edit of it", async () => {
  const { location, remove } = await freshDatabase();
  onTestFinished(remove);
  const dice = new Dice(2);
  const shops: { id: string; name: string | null }[] = [];
  for (const locale of [...LOCALES, ...ASIAN_LOCALES]) {
    const { model } = compileSpec(specOf({ product: `A test.\n- Locale: ${locale}`, entities: ENTITIES }));
    if (!model) throw new Error("The specification does not compile");
    const opened = await openDatabase(location);
    const engine = await openEngine({
      model,
      database: { ...opened, readWithin: (_, read) => opened.read(read) },
    });
    try {
      const texts = ALPHABETS.flatMap((alphabet) => textsOf(alphabet, 4, (bound) => dice.below(bound)));
      for (const name of shops.length > 0 ? [] : [...NAMES, ...texts]) {
        const shop = JSON.parse((await engine.create(CLI, "shop", { name })).json);
        await engine.create(CLI, "sale", { shop: shop.id });
        shops.push(shop);
      }
      const { compare } = new Intl.Collator(locale, { numeric: true });
      // The sort is stable, so ties stay in the order of their ids.
      const expected = (sign = 1, ending = "") =>
        shops
          .toSorted((a, b) =>
            a.name === null || b.name === null
              ? Number(a.name === null) - Number(b.name === null)
              : sign * compare(inLatinDigits(a.name) + ending, inLatinDigits(b.name) + ending),
          )
          .map(({ id }) => id);
      const shopsOf = async (sort: string) =>
        (await paged(engine, "sale", { sort })).map(({ shop }) => (shop as Fields).id);
      expect(
        (await paged(engine, "shop", { sort: "name" })).map(({ id }) => id),
        locale,
      ).toEqual(expected());
      expect(await shopsOf("-shop"), locale).toEqual(expected(-1));
      expect(await shopsOf("shop.name"), locale).toEqual(expected());
      expect(await shopsOf("label"), locale).toEqual(expected(1, "!"));
      const groups = (await engine.totals(CLI, "sale", { by: "shop" })).items;
      expect(
        groups.map(({ key }) => (key as Fields).id),
        locale,
      ).toEqual(expected());
      const offered = (await engine.choices(CLI, "sale", { field: "shop" })).items.map(({ id }) => id);
      expect(offered.slice(0, 20), locale).toEqual(expected().slice(0, 20));
    } finally {
      await engine.close();
    }
  }
});
