import type { ImportFailure, ImportProgress, ImportReport } from "../common/protocol/transfer.ts";
import { counted, printable } from "../language/compiler/show.ts";
import { UsageError } from "../services/input-errors.ts";
import { importRows } from "../services/transfer/import/run.ts";
import { actorFor, atLocation, databaseLocation, withEngine } from "./database.ts";
import { entityName, loadModel } from "./load-spec.ts";

export interface ImportOptions {
  readonly db?: string;
  readonly as?: string;
  readonly match?: string;
  readonly null?: readonly string[];
  readonly column?: readonly string[];
  readonly skip?: readonly string[];
  readonly sheet?: string;
  readonly encoding?: string;
  readonly locale?: string;
  readonly asIs?: boolean;
  readonly firedUntil?: string;
  readonly dryRun?: boolean;
  readonly confirm?: boolean;
}

function columnsOf({ column = [], skip = [] }: ImportOptions): Record<string, string | null> {
  const matched = column.map((text) => {
    const [, header, field] = /^(.+)=([^=]+)$/s.exec(text) ?? [];
    if (!header || !field) throw new UsageError(`--column takes HEADER=FIELD, not "${text}".`);
    return [header, field];
  });
  return Object.fromEntries([...matched, ...skip.map((header) => [header, null])]);
}

const CLEAR_LINE = "\r\x1b[K";

function showProgress({ stage, done, total }: ImportProgress): void {
  const share = total === null ? "" : ` of ${total.toLocaleString("en")}`;
  process.stderr.write(
    `${CLEAR_LINE}${stage === "reading" ? "Reading" : "Storing"} ${done.toLocaleString("en")}${share}`,
  );
}

function printError(text: string): void {
  console.error((process.stderr.isTTY ? CLEAR_LINE : "") + printable(text));
}

function showFailure(file: string, { row, column, detail }: ImportFailure, kind = ""): void {
  const place = [row === null ? [] : `row ${row}`, column === null ? [] : `column "${column}"`].flat();
  printError(`${[file, ...place].join(", ")}: ${kind}${detail}`);
}

function printReport(report: ImportReport, dryRun: boolean): number {
  const { rows, created, updated, unchanged, failures, failureCount } = report;
  for (const note of report.notes) printError(`note: ${note}`);
  if (failureCount > 0) {
    if (failures.some(({ row, column }) => row === null && column !== null))
      printError(
        'Read a column into a field with --column "HEADER=FIELD", or leave it out with --skip "HEADER".',
      );
    printError(`error: ${counted(failureCount, "problem")}, so nothing was stored.`);
    return 1;
  }
  if (report.unconfirmed.length > 0) {
    const warnings = counted(report.warningCount, "warning");
    const advice = "To import the rows all the same, add --confirm.";
    printError(
      dryRun ? `note: ${warnings}. ${advice}` : `error: ${warnings}, so nothing was stored. ${advice}`,
    );
    if (!dryRun) return 1;
  }
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  const counts = `${counted(rows, "row")}: ${created} created, ${updated} updated, ${unchanged} unchanged`;
  console.log(dryRun ? `Checked ${counts}. Nothing was stored.` : `Imported ${counts}.`);
  for (const { label, count, exact } of report.calls) {
    const verb = exact ? (dryRun ? "would set" : "has set") : "may set";
    const times = count === null ? "" : ` ${exact ? "" : "up to "}${counted(count, "time")}`;
    printError(`note: The import ${verb} off "${label}"${times}.`);
  }
  return 0;
}

export async function importFile(
  specPath: string,
  name: string,
  path: string,
  options: ImportOptions,
): Promise<number> {
  const { match, sheet, encoding, locale, asIs, firedUntil, dryRun = false } = options;
  const columns = columnsOf(options);
  const model = await loadModel(specPath);
  if (!model) return 1;
  const request = {
    ...{
      entity: entityName(model, name),
      path,
      columns,
      match,
      sheet,
      encoding,
      locale,
      asIs,
      firedUntil,
      dryRun,
      nulls: options.null,
    },
    onProgress: process.stderr.isTTY ? showProgress : undefined,
    onFailure: (failure: ImportFailure) => showFailure(path, failure),
    onWarning: (warning: ImportFailure) => showFailure(path, warning, `warning ${warning.code}: `),
    confirm: options.confirm ? ("all" as const) : [],
  };
  const run = (location: string, isScratch: boolean): Promise<number> =>
    withEngine({ model, location, migrate: isScratch || !dryRun ? "if empty" : false }, async (engine) =>
      printReport(await importRows(engine, await actorFor(engine, options.as, "import"), request), dryRun),
    );
  return atLocation(databaseLocation(specPath, options.db), dryRun, run);
}
