import { listTools as de } from "../../common/i18n/de/app/list-tools.ts";
import { listTools as en } from "../../common/i18n/en/app/list-tools.ts";
import { listTools as es } from "../../common/i18n/es/app/list-tools.ts";
import { languageOf } from "../../common/i18n/language.ts";

/** The words of a list's tools, which come with those tools and not with the app's first download. */
export function toolText(): typeof en {
  return { en, de, es }[languageOf(globalThis.document?.documentElement.lang ?? "en")];
}
