/** What a field holds. Entities and fields are given by name, choices by label. */
export type FieldType =
  | { readonly kind: "text" | "long text" | "email" | "url" | "phone" }
  /** `places` is 0 for an integer, 6 for a percent, and the currency's minor unit for money. */
  | { readonly kind: "integer" | "decimal" | "percent" | "money"; readonly places: number }
  /**
   * `path` leads from the record to a `currency` field. `places` is the most that any currency has. `currency` is
   * no part of a specification: whoever shows one record's amount sets it.
   */
  | {
      readonly kind: "money in";
      readonly places: number;
      readonly path: readonly string[];
      readonly currency?: string | null;
    }
  | { readonly kind: "duration" | "currency" }
  | { readonly kind: "boolean" | "date" | "date-time" | "sequence" | "file" | "files" }
  | { readonly kind: "one of" | "any of"; readonly choices: readonly string[] }
  | { readonly kind: "reference" | "many" | "part of"; readonly entity: string }
  /** The way back: `parts` from a `part of`, `referrers` from a reference or a `many`. */
  | { readonly kind: "parts" | "referrers"; readonly entity: string; readonly via: string };

export type FieldKind = FieldType["kind"];

export type FieldTypeOf<Kind extends FieldKind> = FieldType & { readonly kind: Kind };
