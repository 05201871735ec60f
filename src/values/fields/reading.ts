import type { Value } from "../value.ts";

/** `problem` follows the field's label: `must be a date such as 2026-03-01`. */
export type Reading = { readonly value: Value } | { readonly problem: string };

export const EMPTY: Reading = { value: null };
