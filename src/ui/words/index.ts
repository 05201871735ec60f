import { en } from "./en/index.ts";

/** The shape that a translation must have. */
export type Words = typeof en;

/** All of the product's own words. Read them while rendering, never when a module loads. */
export const words: Words = en;
