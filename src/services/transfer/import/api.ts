import type { ImportFailure, ImportProgress, ImportSettings } from "../../../common/protocol/transfer.ts";
import type { Confirmation } from "../../../runtime/engine/index.ts";
import type { ImportLimits } from "./limits.ts";

export interface ImportRequest extends Omit<ImportSettings, "confirm"> {
  readonly confirm?: Confirmation;
  readonly entity: string;
  /** A file on this machine, which is read more than once. */
  readonly path: string;
  /** For moving in from another system. Only the operator may ask for it. */
  readonly asIs?: boolean;
  /** With `asIs`: `now`, `never`, or the date-time up to which timers have fired where the rows come from. */
  readonly firedUntil?: string;
  /** For an import that a server runs. */
  readonly limits?: ImportLimits;
  /** A repeat with the same key, even a dry run, stores nothing and reports the first one's counts. */
  readonly idempotencyKey?: string;
  readonly onProgress?: (progress: ImportProgress) => void;
  /** Called for every failure. The report keeps only the first ones. */
  readonly onFailure?: (failure: ImportFailure) => void;
  /** The same for every warning. */
  readonly onWarning?: (warning: ImportFailure) => void;
  /** Ends the import with nothing stored. */
  readonly signal?: AbortSignal;
}
