import { expect, test } from "vitest";
import { typeChange } from "../../src/runtime/engine/migration/findings.ts";
import { withArticle } from "../../src/verify/words.ts";

test("an author's word gets the article that its sound asks for", () => {
  const phrases =
    "an Order,a User,a Unit,an Uninvoiced job,an Update,a Utility bill,an Hour entry,a House,an SLA,a UK order,a PO,an HR case,a Euro rate,a One-off,an Onboarding,an Übergabe,an X-ray,an 8D report,a Claim";
  for (const phrase of phrases.split(",")) expect(withArticle(phrase.replace(/^an? /, ""))).toBe(phrase);
});

test("a change between two kinds of money names their places", () => {
  expect(typeChange({ kind: "money", places: 2 }, { kind: "money", places: 0 })).toBe(
    "changes from money with 2 decimal places to money with 0 decimal places",
  );
});
