/** Text sorts by this many characters, which keeps a cursor short enough for a URL. */
export const SORTED_CHARACTERS = 200;

/** The language tag by which text is ordered. For a language that it has no rules for, `Intl` would take the machine's. */
export function collationLocale(locale: string): string {
  const { locale: tag, collation } = new Intl.Collator([locale, "en"]).resolvedOptions();
  const { baseName } = new Intl.Locale(tag);
  return collation === "default" ? baseName : `${baseName}-u-co-${collation}`;
}
