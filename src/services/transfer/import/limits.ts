import type { Model } from "../../../language/model/model.ts";
import { Problem } from "../../../runtime/engine/index.ts";
import type { Sheet } from "../sheets/sheet.ts";

/** What bounds an import that shares its server with others, whose writes wait for it. */
export interface ImportLimits {
  readonly rows: number;
  /** For how long it may hold their writes. */
  readonly milliseconds: number;
}

/** Well within the time for which a write waits, on either database. */
const MOST_MS = 5000;

/** A dry run is slower than the import that it stands for. */
export const DRY_RUN_ALLOWANCE = 1.5;

export function limitsOnServer({ limits }: Model): ImportLimits {
  return { rows: limits.maxImportRows, milliseconds: MOST_MS };
}

/** The sheet, whose reading is refused at the first row too many. */
export function limitedTo(limits: ImportLimits | undefined, sheet: Sheet): Sheet {
  if (!limits) return sheet;
  return {
    ...sheet,
    async *rows() {
      let count = 0;
      for await (const batch of sheet.rows()) {
        count += batch.length;
        if (count > limits.rows)
          throw Problem.of("TOO_LARGE", (t) => t.importing.tooLong(limits.rows), "file");
        yield batch;
      }
    },
  };
}

/** `done` rows were stored in the time. Half as many, rounded down to one digit, will leave some to spare. */
export function tooSlow({ milliseconds }: ImportLimits, done: number): Problem {
  const half = Math.max(Math.floor(done / 2), 1);
  const advised = half - (half % 10 ** (String(half).length - 1));
  return Problem.of("TOO_LARGE", (t) => t.importing.tooSlow(milliseconds / 1000, advised), "file");
}
