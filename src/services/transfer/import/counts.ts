import { type Message, messagesFor, translate } from "../../../common/i18n/server.ts";
import type { BuiltInCode } from "../../../common/protocol/problems.ts";
import type { ImportFailure, ImportReport, PreviewedRow } from "../../../common/protocol/transfer.ts";
import type { Model } from "../../../language/model/model.ts";
import { type Failure, failure, onTheWire } from "../../../runtime/engine/index.ts";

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

/** The running counts, failures and preview of an import. */
export class ImportCounts {
  readonly #model: Model;
  readonly #onFailure: ((failure: ImportFailure) => void) | undefined;
  readonly #counts = { created: 0, updated: 0, unchanged: 0 };
  readonly #notes: string[] = [];
  readonly #failures: ImportFailure[] = [];
  readonly #preview: PreviewedRow[] = [];
  failureCount = 0;

  constructor(model: Model, onFailure?: (failure: ImportFailure) => void) {
    this.#model = model;
    this.#onFailure = onFailure;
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
    if (this.failureCount++ < KEPT_FAILURES) this.#failures.push(told);
    this.#onFailure?.(told);
  }

  succeed({ row, outcome, preview }: Outcome): void {
    this.#counts[outcome]++;
    if (preview && this.wantsPreview) this.#preview.push({ row, outcome, ...preview });
  }

  report(rows: number, stored: boolean): ImportReport {
    const failures = this.#failures.toSorted((a, b) => (a.row ?? 0) - (b.row ?? 0));
    const { failureCount } = this;
    return {
      stored,
      rows,
      ...this.#counts,
      notes: this.#notes,
      failureCount,
      failures,
      preview: this.#preview,
      calls: [],
    };
  }
}

export function ownFailure(model: Model, code: BuiltInCode, detail: Message, field: string | null): Failure {
  return { ...failure(code, translate(detail, messagesFor(model.locale)), field), worded: true };
}
