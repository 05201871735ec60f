import type { Version } from "./pairing.ts";

/** What one task compares. */
export interface Subject {
  /** The new version for what is gained, and the old one for what is lost. */
  readonly allowing: Version;
  /** By its name in that version. It is never a part. */
  readonly entity: string;
  /** `read`, `create`, `update`, `delete` or an action's name. */
  readonly can: string;
  /** If it is about the holder of a private link: its entity and role, in that version. */
  readonly link?: { readonly entity: string; readonly role: string };
}

export type Capability =
  /** The ability or the action itself. */
  | { readonly kind: "do" }
  /** To take an action without giving a field that it asks for. */
  | { readonly kind: "leave out" }
  /** To take an action so that it leads to a state; null if it stays. */
  | { readonly kind: "lead to"; readonly state: string | null }
  /** To learn from a field something of data that is hidden. */
  | { readonly kind: "learn" }
  /** To get past a validation, or a Choose from, on that line of the other version. */
  | { readonly kind: "pass"; readonly line: number }
  /** To write with another effect on something that a grant or a When reads, such as "Owner of Task". */
  | { readonly kind: "other effect"; readonly on: string }
  | { readonly kind: "sign up"; readonly role: string };

/** Data of which the evaluator has confirmed the difference. */
export interface Example {
  /** Such as "Ann, with the role Manager,". */
  readonly who: string;
  /** Such as "Claim 1". */
  readonly record: string;
  /** Whole sentences about the data that matters. */
  readonly facts: string;
}

/** Something that one version allows and the other does not, or that could not be ruled out. */
export interface Change extends Subject {
  /** All that the user holds: one, unless it takes several together. */
  readonly roles: readonly string[];
  readonly capability: Capability;
  /** As a grant names them; null stands for the record. */
  readonly paths: readonly (string | null)[];
  /** Of the allowing version. */
  readonly line: number | null;
  /** Why it is undecided; null if it is not. */
  readonly doubt: string | null;
  readonly example: Example | null;
}
