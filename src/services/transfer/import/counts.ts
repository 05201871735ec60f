import { type Message, messagesFor, translate } from "../../../common/i18n/server.ts";
import type { BuiltInCode } from "../../../common/protocol/problems.ts";
import type { ImportFailure, ImportReport, PreviewedRow } from "../../../common/protocol/transfer.ts";
import type { Model } from "../../../language/model/model.ts";
import { type Failure, failure, isConfirmed, onTheWire } from "../../../runtime/engine/index.ts";
import type { ImportRequest } from "./api.ts";

const KEPT_FAILURES = 1000;
export const PREVIEWED_ROWS = 20;

export interface Outcome extends Pick<PreviewedRow, "row" | "outcome"> {
  /** For the first rows alone. */
  readonly preview?: Omit<PreviewedRow, "row" | "outcome">;
}

interface Place {
  readonly header: string | null;
  readonly field?: { readonly name: string } | undefined;
}

function firstOf(failures: readonly ImportFailure[]): ImportFailure[] {
  return failures.toSorted((a, b) => (a.row ?? 0) - (b.row ?? 0)).slice(0, KEPT_FAILURES);
}

/** The running counts, failures and preview of an import. */
export class ImportCounts {
  readonly #model: Model;
  readonly #request: Pick<ImportRequest, "onFailure" | "onWarning" | "confirm">;
  readonly #counts = { created: 0, updated: 0, unchanged: 0 };
  readonly #notes: string[] = [];
  #failures: ImportFailure[] = [];
  readonly #warnings: ImportFailure[] = [];
  readonly #warned = new Set<string>();
  readonly #unconfirmed = new Set<string>();
  readonly #preview: PreviewedRow[] = [];
  failureCount = 0;

  constructor(model: Model, request: Pick<ImportRequest, "onFailure" | "onWarning" | "confirm"> = {}) {
    this.#model = model;
    this.#request = request;
  }

  get wantsPreview(): boolean {
    return this.#preview.length < PREVIEWED_ROWS;
  }

  note(...notes: readonly Message[]): void {
    this.#notes.push(...notes.map((note) => translate(note, messagesFor(this.#model.locale))));
  }

  /** Uses `detail` even if the specification rewords the code, because `detail` names the cause. */
  fail(row: number | null, place: Place | null, code: BuiltInCode, detail: Message): void {
    this.refuse(
      row,
      place?.header ?? null,
      ownFailure(this.#model, code, detail, place?.field?.name ?? null),
    );
  }

  refuse(row: number | null, column: string | null, cause: Failure): void {
    const told = { row, column, ...onTheWire(this.#model, cause) };
    this.failureCount++;
    // Cells may be read long before their rows are stored, so failures do not come in order.
    if (this.#failures.push(told) === 2 * KEPT_FAILURES) this.#failures = firstOf(this.#failures);
    this.#request.onFailure?.(told);
  }

  warn(row: number, column: string | null, warning: Failure): void {
    const told = { row, column, ...onTheWire(this.#model, warning) };
    // A row in a cycle of references is written twice.
    const key = `${row} ${told.code} ${told.field}`;
    if (this.#warned.has(key)) return;
    if (this.#warned.add(key).size <= KEPT_FAILURES) this.#warnings.push(told);
    if (!isConfirmed(this.#request.confirm ?? [], told.code)) this.#unconfirmed.add(told.code);
    this.#request.onWarning?.(told);
  }

  get isConfirmed(): boolean {
    return this.#unconfirmed.size === 0;
  }

  succeed({ row, outcome, preview }: Outcome): void {
    this.#counts[outcome]++;
    if (preview && this.wantsPreview) this.#preview.push({ row, outcome, ...preview });
  }

  report(rows: number, stored: boolean): ImportReport {
    const failures = firstOf(this.#failures);
    const { failureCount } = this;
    return {
      stored,
      rows,
      ...this.#counts,
      notes: this.#notes,
      failureCount,
      failures,
      warningCount: this.#warned.size,
      warnings: firstOf(this.#warnings),
      unconfirmed: [...this.#unconfirmed],
      preview: this.#preview,
      calls: [],
    };
  }
}

export function ownFailure(model: Model, code: BuiltInCode, detail: Message, field: string | null): Failure {
  return { ...failure(code, translate(detail, messagesFor(model.locale)), field), worded: true };
}
