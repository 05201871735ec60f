import type { WorkflowDescription } from "./app.ts";
import type { PromiseVerdict } from "./assurance.ts";
import type { FieldType } from "./field-type.ts";

export const STUDIO_PATH = "/_/studio";

/** What the studio sends to the app's window when the specification has changed under it. */
export const CHANGED_EVENT = "ninefold:changed";

/** Lines and columns count from 1. */
export interface StudioDiagnostic {
  readonly severity: "error" | "warning" | "note";
  readonly message: string;
  readonly suggestion: string;
  readonly line: number;
  readonly column: number;
  readonly length: number;
}

export interface SpecVersion {
  readonly text: string;
  /** A digest of the file. A save gives that of the text which it replaces. */
  readonly version: string;
}

export interface StarterRequest {
  readonly text: string;
  readonly section: number;
  /** Writes "none" in the section, instead of a starter. */
  readonly none?: boolean;
}

export interface FileState extends SpecVersion {
  readonly diagnostics: readonly StudioDiagnostic[];
  readonly sections: readonly SectionState[];
  /** Why the file cannot be read or run, if no diagnostic says so. */
  readonly trouble: string | null;
}

export interface SectionState {
  readonly number: number;
  readonly title: string;
  readonly hint: string;
  readonly isGap: boolean;
  /** Of its heading and of its last line; null if it has no heading. */
  readonly lines: { readonly from: number; readonly to: number } | null;
}

export interface EntityOutline {
  readonly name: string;
  readonly label: string;
  readonly line: number;
  readonly isPart: boolean;
  readonly fields: readonly {
    readonly name: string;
    readonly label: string;
    readonly type: FieldType;
    readonly system: boolean;
  }[];
  readonly workflow: WorkflowDescription | null;
}

/** The last version of the file that could be run. */
export interface RunningState {
  readonly version: string;
  /** A counter that goes up each time the app is reloaded. */
  readonly run: number;
  /** Goes up when the data is replaced. */
  readonly data: number;
  readonly locale: string;
  readonly accounts: readonly {
    readonly name: string;
    readonly email: string;
    readonly roles: readonly string[];
  }[];
  /** What could not be given sample data, and why. */
  readonly notes: readonly string[];
  readonly entities: readonly EntityOutline[];
  readonly roles: readonly string[];
  readonly constants: readonly string[];
  readonly errors: readonly string[];
  readonly calls: readonly string[];
  readonly documents: readonly { readonly name: string; readonly label: string; readonly entity: string }[];
}

export interface PromiseState extends Omit<PromiseVerdict, "result"> {
  readonly result: PromiseVerdict["result"] | "pending";
}

export interface ProofState {
  readonly version: string;
  /** All of them, in the file's order. */
  readonly promises: readonly PromiseState[];
  /** The verifier's own warnings, which come after the last promise. */
  readonly findings: readonly Omit<StudioDiagnostic, "column" | "length">[];
  readonly failure: string | null;
}

/** The data of each of the studio's events. */
export interface StudioState {
  readonly name: string;
  readonly file: FileState;
  readonly running: RunningState | null;
  readonly proofs: ProofState | null;
}

/** One condition, and whether it is true now. */
export interface Clause {
  readonly text: string;
  readonly holds: boolean;
  /** The values that it read: `state is "Draft"`. */
  readonly facts: readonly string[];
}

/** A row of the specification that could allow something. It does if all its clauses hold. */
export interface MatchedRule {
  readonly line: number | null;
  readonly clauses: readonly Clause[];
  /** The fields that it leaves out. */
  readonly without: readonly string[];
}

export interface Verdict {
  readonly operation: string;
  readonly allowed: boolean;
  /** In one sentence, where the matched rules do not say it all. */
  readonly reason: string | null;
  readonly matchedRules: readonly MatchedRule[];
}

export interface WhyRequest {
  readonly entity: string;
  /** Left out for someone who is not signed in. */
  readonly email?: string;
  /** Left out for the entity's first record. */
  readonly id?: string;
}

/** What a user may do with a record, and which rules decide it. */
export interface Why {
  /** Some of the entity's records, hidden ones too. */
  readonly records: readonly { readonly id: string; readonly title: string }[];
  /** How many records the entity has. */
  readonly total: number;
  readonly id: string | null;
  readonly verdicts: readonly Verdict[];
}

/** One thing on a page, in points from its top left corner. The `y` of text is its baseline. */
export type PageMark = { readonly x: number; readonly y: number; readonly width: number } & (
  | {
      readonly kind: "text";
      readonly text: string;
      readonly size: number;
      readonly colour: string;
      readonly bold: boolean;
      readonly italic: boolean;
    }
  | { readonly kind: "box"; readonly height: number; readonly colour: string }
  | { readonly kind: "image"; readonly height: number; readonly source: string }
);

/** The first pages of a document, as its PDF has them. */
export interface DocumentPages {
  readonly width: number;
  readonly height: number;
  /** How many pages the whole has. */
  readonly count: number;
  readonly pages: readonly (readonly PageMark[])[];
}

export interface DocumentRequest {
  readonly name: string;
  /** Whom it is shown to; left out for someone who is not signed in. */
  readonly email?: string;
  /** The record; left out for the newest that offers it. */
  readonly id?: string;
}

export interface DocumentPreview extends DocumentPages {
  readonly fileName: string;
  readonly id: string;
  readonly records: readonly { readonly id: string; readonly title: string }[];
  /** False if the record's page does not offer it to that person. It then holds all data, as it does in a mail. */
  readonly isOffered: boolean;
}
