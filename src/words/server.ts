import { de } from "./de/backend/index.ts";
import { en } from "./en/backend/index.ts";
import { es } from "./es/backend/index.ts";
import { type Language, languageOf } from "./language.ts";

export type ServerWords = typeof en;

/**
 * Words whose language is chosen when they are shown, so that the code that refuses needs no locale.
 * A plain string is for a programmer or an operator, and is English everywhere.
 */
export type Phrase = string | ((say: ServerWords) => string);

const CATALOGUE: Readonly<Record<Language, ServerWords>> = { en, de, es };

export function wordsFor(locale: string): ServerWords {
  return CATALOGUE[languageOf(locale)];
}

export function said(phrase: Phrase, say: ServerWords = en): string {
  return typeof phrase === "string" ? phrase : phrase(say);
}
