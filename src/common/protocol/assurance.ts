import type { WorkflowDescription } from "./app.ts";

export interface PromiseVerdict {
  readonly name: string;
  /** Of the specification. */
  readonly line: number;
  readonly result: "proved" | "broken" | "undecided";
  /** Why it is undecided. */
  readonly reason: string | null;
  /** The counterexample, with the lines that allow each step. */
  readonly steps: readonly string[];
}

/** What the running specification promises and allows. */
export interface Assurance {
  readonly name: string;
  /** Of the specification's text, as UTF-8 with `\n` line ends. */
  readonly sha256: string;
  readonly checkedAt: string;
  readonly promises: readonly CheckedPromise[];
  readonly findings: readonly Finding[];
  /** `Anyone` stands for someone who is not signed in, and `Member` for a user with no role. */
  readonly roles: readonly { readonly name: string; readonly who: string }[];
  /** Those of section 9, each value as written. */
  readonly constants: readonly { readonly name: string; readonly value: string }[];
  /** Parts are here only if they have states. */
  readonly entities: readonly EntityRights[];
}

export interface CheckedPromise extends PromiseVerdict {
  /** The entity's label, and the two cells as written. */
  readonly entity: string;
  readonly never: string;
  readonly when: string | null;
}

export interface Finding {
  readonly severity: "error" | "warning" | "note";
  readonly code: string;
  readonly message: string;
  readonly suggestion: string;
  readonly line: number;
}

export type Condition =
  | { readonly kind: "always" | "never" }
  /** The rule in the specification's own words, without the parts that the state and the role already decide. */
  | { readonly kind: "where"; readonly rule: string };

export interface EntityRights {
  readonly name: string;
  readonly label: string;
  /** For a part, the label of the entity through which it is written. */
  readonly partOf: string | null;
  /** All that a grant can cover. The path `lines.id` stands for adding and removing `lines`. */
  readonly fields: readonly { readonly path: string; readonly label: string }[];
  readonly workflow: WorkflowDescription | null;
  /** One, whose `state` is null, if there is no workflow. */
  readonly states: readonly StateRights[];
}

export interface StateRights {
  readonly state: string | null;
  readonly roles: readonly RoleRights[];
  readonly unattended: readonly UnattendedAction[];
}

/** Some fields, under a condition that is not `never`. */
export interface Allowance {
  readonly condition: Condition;
  readonly fields: readonly string[];
}

/** For someone with this role alone. Update, delete and actions include the need to read the record. */
export interface RoleRights {
  readonly role: string;
  readonly read: readonly Allowance[];
  readonly create: readonly Allowance[];
  readonly update: readonly Allowance[];
  readonly delete: Condition;
  /** Every action that has a row from this state for some role. */
  readonly actions: readonly {
    readonly name: string;
    readonly label: string;
    readonly condition: Condition;
    /** The rows of section 4 that the role can take. The first whose condition holds is the one taken. */
    readonly rows: readonly { readonly to: string; readonly condition: Condition }[];
  }[];
}

export interface UnattendedAction {
  readonly label: string;
  readonly by: "timer" | "auto" | "effect";
  /** A timer's After, as written. */
  readonly after: string | null;
  readonly condition: Condition;
}
