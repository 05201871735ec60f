import { en } from "../../words/en/app/index.ts";
import { type Language, languageOf } from "../../words/language.ts";

/** The shape that a translation must have. */
export type Words = typeof en;

/** Each translation is a download of its own. English is built in, and stands in if that fails. */
const LOAD: Readonly<Record<Language, () => Promise<Words>>> = {
  en: async () => en,
  de: async () => (await import("../../words/de/app/index.ts")).de,
  es: async () => (await import("../../words/es/app/index.ts")).es,
};

/** All of the app's own words. Read them while rendering, never when a module loads. */
export let words: Words = en;

/** Loads the language that the server named in the page. */
export async function loadWords(): Promise<void> {
  const root = document.documentElement;
  try {
    words = await LOAD[languageOf(root.lang)]();
  } catch {
    root.lang = "en";
  }
}
