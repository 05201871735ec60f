import { links as de } from "../../common/i18n/de/app/links.ts";
import { links as en } from "../../common/i18n/en/app/links.ts";
import { links as es } from "../../common/i18n/es/app/links.ts";
import { languageOf } from "../../common/i18n/language.ts";

/** The words about private links and feeds, which are no part of the app's first download. */
export function linkText(): typeof en {
  return { en, de, es }[languageOf(document.documentElement.lang)];
}
