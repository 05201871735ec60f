import { hash } from "node:crypto";
import { collationLocale, SORTED_CHARACTERS } from "../collation.ts";
import { execute, firstRow, UnusableDatabase, type Work } from "../database.ts";
import { type Sql, sql, textLiteral } from "../sql/fragment.ts";
import { isAscii, returning } from "./routines/routine.ts";

/** The zeros of Arabic, Persian, Devanagari, Bengali, Thai and full-width digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];
const DIGITS = "0123456789";
const OTHER_DIGITS = ZEROS.flatMap((zero) =>
  [...DIGITS].map((_, value) => String.fromCodePoint(zero + value)),
);

/**
 * Under a language's own rules, ICU misreads a number in other digits than 0 to 9 if two texts share its beginning, and
 * then has no consistent order. Indexes call this, so what it gives must never change.
 */
export const SORTED_TEXT_ROUTINE: string = returning(
  "nf_sorted_text(t text) RETURNS text",
  `CASE WHEN ${isAscii("t")} THEN left(t, ${SORTED_CHARACTERS})
    ELSE translate(left(t, ${SORTED_CHARACTERS}), '${OTHER_DIGITS.join("")}', '${DIGITS.repeat(ZEROS.length)}') END`,
);

function collationName(locale: string): string {
  return `nf_collation_${hash("sha256", locale).slice(0, 12)}`;
}

export function textSortKey(text: Sql, locale: string): Sql {
  return sql`(nf_sorted_text(${text}) COLLATE ${collationName(locale)})`;
}

/** Numbers go by value, and texts that differ only in how they are encoded tie, as they do for `Intl.Collator`. */
export function* createCollation(locale: string): Work<void> {
  if (!(yield* firstRow("SELECT 1 FROM pg_collation WHERE collprovider = 'i' LIMIT 1"))) {
    throw new UnusableDatabase(
      "The PostgreSQL server was built without ICU, which Ninefold sorts text by. Use a build that has it.",
    );
  }
  const tag = collationLocale(locale);
  const options = `${tag}${tag.includes("-u-") ? "" : "-u"}-kk-true-kn-true`;
  yield* execute(
    `CREATE COLLATION IF NOT EXISTS ${collationName(locale)} (provider = icu, deterministic = false, locale = ${textLiteral(options)})`,
  );
}
