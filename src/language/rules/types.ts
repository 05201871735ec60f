/** The static type of a rule. Any value but a list may be null. */
export type Type =
  /** The literal `null`, and the items of `[]`. */
  | { readonly kind: "null" }
  | { readonly kind: "boolean" | "date" | "date-time" | "file" | "json" }
  /** `duration` is days and time; `months` is years and months. `inHours` only decides how it is shown. */
  | { readonly kind: "duration"; readonly inHours?: boolean }
  | { readonly kind: "months" }
  /** No value of this type has more than `scale` places. `money` and `percent` only decide how it is shown. */
  | { readonly kind: "number"; readonly scale: number; readonly money?: boolean; readonly percent?: boolean }
  /** `choices` are the values of a state, role or choice. `email` marks what comes from an email field. */
  | { readonly kind: "text"; readonly choices?: readonly string[]; readonly email?: boolean }
  | { readonly kind: "record"; readonly entity: string }
  /** Items are never lists. */
  | { readonly kind: "list"; readonly item: Type }
  | { readonly kind: "context"; readonly entries: ReadonlyMap<string, Type> };

export const NULL: Type = { kind: "null" };
export const BOOLEAN: Type = { kind: "boolean" };
export const TEXT: Type = { kind: "text" };
export const INTEGER: Type = { kind: "number", scale: 0 };
export const DATE: Type = { kind: "date" };
export const DATE_TIME: Type = { kind: "date-time" };
export const DURATION: Type = { kind: "duration" };

export function recordType(entity: string): Type {
  return { kind: "record", entity };
}

export function listType(item: Type): Type {
  return { kind: "list", item };
}

export function itemType(type: Type): Type {
  return type.kind === "list" ? type.item : NULL;
}

export function scaleOf(type: Type): number {
  return type.kind === "number" ? type.scale : 0;
}
