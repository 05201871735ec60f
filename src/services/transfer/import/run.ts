import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import type { ImportReport } from "../../../common/protocol/transfer.ts";
import { parseInstant } from "../../../common/values/time.ts";
import { localeOf } from "../../../language/compiler/read/product.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import type { Actor, Attempt, BatchOptions, Engine, FiredUntil } from "../../../runtime/engine/index.ts";
import { earlierResult, keepResult, Problem, quote, RecordFinder } from "../../../runtime/engine/index.ts";
import { type Pace, TooSlow } from "../../../runtime/storage/database.ts";
import { keepingRows } from "../sheets/kept-rows.ts";
import type { ImportRequest } from "./api.ts";
import { callsSince, markCalls } from "./calls.ts";
import { type Column, fieldNamed, isIgnored, isMatchable, matchColumns } from "./columns.ts";
import { ImportCounts } from "./counts.ts";
import { firstPass } from "./first-pass.ts";
import { DRY_RUN_ALLOWANCE, tooSlow } from "./limits.ts";
import { inChunks, rowReader } from "./read-row.ts";
import { RowWriter } from "./row-writer.ts";
import { openSheetFor, requireImporter } from "./survey.ts";

/** Up to this size, a server reads all cells before it takes the lock. It may run several imports. */
const READ_AHEAD_BYTES = 12 * 2 ** 20;

/** Up to this many rows are stored sooner than a thread starts. */
const FEW_ROWS = 100;

/** Ends the transaction with nothing stored. */
class Rollback {
  readonly report: ImportReport;

  constructor(report: ImportReport) {
    this.report = report;
  }
}

type Tally = Pick<ImportReport, "rows" | "created" | "updated" | "unchanged">;

async function attemptOf(request: ImportRequest): Promise<Attempt> {
  const { idempotencyKey: key, entity, path, columns, match, locale, nulls, sheet, encoding } = request;
  const file = createHash("sha256");
  if (key !== undefined) for await (const chunk of createReadStream(path)) file.update(chunk);
  return {
    key,
    route: [entity, "/import"],
    body: [file.digest("hex"), columns, match, locale, nulls, sheet, ...(encoding ? [encoding] : [])],
  };
}

async function allOf<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

function paceOf({ limits }: ImportRequest, rows: number): Pace {
  if (!limits) return "alone";
  return rows > FEW_ROWS ? "large" : "small";
}

function matchedField(
  model: Model,
  entity: Entity,
  columns: readonly Column[],
  name: string | undefined,
): Field | null {
  if (name === undefined) return null;
  const field = fieldNamed(model, entity, name);
  if (field?.name === "id") return null;
  if (field && isMatchable(field) && columns.some((each) => each.field === field)) return field;
  throw Problem.of("BAD_REQUEST", (t) => t.importing.noMatch(quote(name)), "match");
}

function firedUntilOf(model: Model, { asIs, firedUntil: text }: ImportRequest): FiredUntil | undefined {
  if (text !== undefined && !asIs) throw Problem.of("BAD_REQUEST", "--fired-until needs --as-is.");
  if (text === undefined || text === "now" || text === "never") return text;
  const instant = parseInstant(text, model.timeZone);
  if (instant) return { instant };
  const detail = `--fired-until takes now, never, or a date and time such as 2026-06-15T09:00, not ${quote(text)}.`;
  throw Problem.of("BAD_REQUEST", detail);
}

/** Stores all of a file's rows, or none. Rows that fail are in the report; a file that cannot be read is a `Problem`. */
export async function importRows(
  engine: Engine,
  actor: Actor,
  request: ImportRequest,
): Promise<ImportReport> {
  const { model } = engine;
  const { asIs = false, dryRun = false, nulls = [], locale, limits, signal, onProgress } = request;
  if (locale !== undefined && !localeOf(locale))
    throw Problem.of(
      "BAD_REQUEST",
      `${quote(locale)} is not a language tag, such as en-GB or de-DE.`,
      "locale",
    );
  const firedUntil = firedUntilOf(model, request);
  const entity = await requireImporter(engine, actor, request.entity);
  const sheet = keepingRows(await openSheetFor(model, entity, request));
  const counts = new ImportCounts(model, request);
  counts.note(...sheet.notes);

  const { columns: named, unnamed, problems } = await matchColumns(model, entity, sheet, request);
  for (const { column, detail } of problems) counts.fail(null, { header: column }, "INVALID", detail);
  if (counts.failureCount > 0) return counts.report(0, false);
  const match = matchedField(model, entity, named, request.match);
  const passed = named.filter(
    ({ field }) => isIgnored(field, asIs) && field !== match && field.name !== "version",
  );
  if (passed.length > 0)
    counts.note((t) => t.importing.passedOver(passed.map(({ header }) => header).join(", ")));

  const read = named.filter((column) => !passed.includes(column));
  const { columns, count } = await firstPass(model, sheet, read, request, counts);
  if (counts.failureCount > 0) return counts.report(count, false);

  const readRow = rowReader({ entity, sheet, columns, unnamed, match, nulls }, counts);
  const attempt = await attemptOf(request);
  // Others' writes are not to wait for what needs no database.
  const streamed = inChunks(sheet, count, readRow);
  const chunks = limits && sheet.bytes() <= READ_AHEAD_BYTES ? await allOf(streamed) : streamed;
  const allowance = dryRun ? DRY_RUN_ALLOWANCE : 1;
  const options: BatchOptions = {
    dryRun,
    milliseconds: limits && limits.milliseconds * allowance,
    pace: paceOf(request, count),
  };
  let done = 0;
  try {
    return await engine.inBatches(actor, options, async (batches) => {
      const earlier = await batches((begin) => earlierResult<Tally>(begin(), attempt));
      if (earlier) {
        counts.note((t) => t.importing.repeated);
        return { ...counts.report(count, true), ...earlier };
      }
      const mark = await batches((begin) => markCalls(begin()));
      const storing = new RowWriter(
        batches,
        { entity, columns, match, asIs, firedUntil, finder: new RecordFinder() },
        counts,
      );
      for await (const { rows, end } of chunks) {
        signal?.throwIfAborted();
        await storing.add(rows, model.limits.maxParts);
        done = end;
        onProgress?.({ stage: "storing", done, total: count });
      }
      await storing.finish();
      signal?.throwIfAborted();
      if (counts.failureCount > 0) throw new Rollback(counts.report(count, false));
      const counted = counts.report(count, !dryRun && counts.isConfirmed);
      const report = {
        ...counted,
        calls: await batches((begin) => callsSince(begin(), mark, entity, counted)),
      };
      if (!report.stored) throw new Rollback(report);
      const { rows, created, updated, unchanged } = report;
      await batches((begin) => keepResult(begin(), attempt, { rows, created, updated, unchanged }));
      return report;
    });
  } catch (error) {
    if (error instanceof Rollback) return error.report;
    if (error instanceof TooSlow && limits) throw tooSlow(limits, done / allowance);
    throw error;
  }
}
