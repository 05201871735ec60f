import type { JsonObject } from "./json.ts";
import type { ProblemDocument } from "./problems.ts";

/** A field that a column can be matched to. */
export interface ImportField {
  readonly name: string;
  readonly label: string;
  /** Whether a new record needs it, and gets it from nowhere else. */
  readonly required: boolean;
  /** Whether `match` can name it. */
  readonly matchable: boolean;
}

export interface ImportColumn {
  readonly header: string;
  /** The field that the header names, if any. */
  readonly field: string | null;
  /** Its first few cells that are not empty. */
  readonly samples: readonly string[];
}

/** What a file holds, for matching its columns. */
export interface ImportSurvey {
  readonly columns: readonly ImportColumn[];
  readonly fields: readonly ImportField[];
  readonly notes: readonly string[];
}

export interface ImportSettings {
  /** By header: the field to read it into, or null to leave it out. Other headers must name their field. */
  readonly columns?: Readonly<Record<string, string | null>>;
  /** A row updates the record that has its value in this field, if there is one. */
  readonly match?: string;
  /** Texts that stand for an empty cell, such as `NULL`. */
  readonly nulls?: readonly string[];
  /** The worksheet, in a workbook that has several. */
  readonly sheet?: string;
  /** Of a text file without a byte-order mark, such as `windows-1252`. UTF-8 unless given. */
  readonly encoding?: string;
  /** How the file writes dates and numbers, where its columns leave that open. */
  readonly locale?: string;
  readonly dryRun?: boolean;
  /** The codes of the warnings to go past. */
  readonly confirm?: readonly string[];
}

export interface ImportProgress {
  /** Every row is read once to decide how its columns are written, and then again to store it. */
  readonly stage: "reading" | "storing";
  readonly done: number;
  /** Null while reading. */
  readonly total: number | null;
}

export interface ImportFailure {
  /** As a spreadsheet numbers it; null for the file, or a column, as a whole. */
  readonly row: number | null;
  /** The header; null for a row as a whole. */
  readonly column: string | null;
  readonly field: string | null;
  readonly code: string;
  readonly detail: string;
}

export interface PreviewedRow {
  readonly row: number;
  readonly outcome: "created" | "updated" | "unchanged";
  /** As the API would give it to the importer afterwards. */
  readonly record: JsonObject;
  /** In a record that the row changes, the former values of the fields that change. */
  readonly before: JsonObject;
  /** By field, the cells that are stored otherwise than they were typed, as `02134` is in a number. */
  readonly typed: Readonly<Record<string, string>>;
}

/** A call of section 7 that an import sets off. */
export interface ImportCall {
  readonly label: string;
  /** Null if nothing that the importer may read says how often. */
  readonly count: number | null;
  /** False if the count depends on what the importer may not read. It is then the most that the rows themselves set off. */
  readonly exact: boolean;
}

export interface ImportReport {
  /** False after a dry run, if any row failed, and while a warning is unconfirmed. */
  readonly stored: boolean;
  readonly rows: number;
  readonly created: number;
  readonly updated: number;
  readonly unchanged: number;
  readonly notes: readonly string[];
  readonly failureCount: number;
  /** The first 1,000. */
  readonly failures: readonly ImportFailure[];
  readonly warningCount: number;
  /** The first 1,000, confirmed or not. */
  readonly warnings: readonly ImportFailure[];
  /** The codes among all of them that are not confirmed. */
  readonly unconfirmed: readonly string[];
  /** The first 20 rows that are sound. */
  readonly preview: readonly PreviewedRow[];
  /** Empty if any row failed. */
  readonly calls: readonly ImportCall[];
}

/** A line of the reply to an import that accepts `application/x-ndjson`. The last has the report, or a problem. */
export type ImportEvent =
  | { readonly progress: ImportProgress }
  | { readonly report: ImportReport }
  | { readonly problem: ProblemDocument };

export const EXPORT_FORMATS = ["csv", "xlsx", "json"] as const;

export type ExportFormat = (typeof EXPORT_FORMATS)[number];
