import { quote } from "../../engine/admission.ts";
import type { Actor, Engine } from "../../engine/api.ts";
import { Problem } from "../../engine/problem.ts";
import { Finder } from "../../engine/read/finder.ts";
import type { ImportReport } from "../../protocol/transfer.ts";
import type { Entity, Field, Model } from "../../spec/model.ts";
import { localeOf } from "../../spec/read/product.ts";
import type { ImportRequest } from "./api.ts";
import { type Column, fieldNamed, isMatchable, isPassedOver, matchColumns } from "./columns.ts";
import { firstPass } from "./first-pass.ts";
import { rowReader } from "./read-row.ts";
import { Storing } from "./storing.ts";
import { openSheetFor, requireImporter } from "./survey.ts";
import { Tally } from "./tally.ts";

/** Ends the transaction with nothing stored. */
class Undone {}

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
  throw Problem.of("BAD_REQUEST", (say) => say.importing.noMatch(quote(name)), "match");
}

/** Stores all of a file's rows, or none. Rows that fail are in the report; a file that cannot be read is a `Problem`. */
export async function importRows(
  engine: Engine,
  actor: Actor,
  request: ImportRequest,
): Promise<ImportReport> {
  const { model } = engine;
  const { asIs = false, dryRun = false, nulls = [], locale, signal, onProgress } = request;
  if (locale !== undefined && !localeOf(locale))
    throw Problem.of(
      "BAD_REQUEST",
      `${quote(locale)} is not a language tag, such as en-GB or de-DE.`,
      "locale",
    );
  const entity = await requireImporter(engine, actor, request.entity);
  const sheet = await openSheetFor(model, entity, request);
  const tally = new Tally(model, request.onFailure);
  tally.note(...sheet.notes);

  const { columns: named, unnamed, problems } = await matchColumns(model, entity, sheet, request);
  for (const { column, detail } of problems) tally.fail(null, { header: column }, "INVALID", detail);
  if (tally.failureCount > 0) return tally.report(0, false);
  const match = matchedField(model, entity, named, request.match);
  const passed = named.filter(
    ({ field }) => isPassedOver(field, asIs) && field !== match && field.name !== "version",
  );
  if (passed.length > 0)
    tally.note((say) => say.importing.passedOver(passed.map(({ header }) => header).join(", ")));

  const read = named.filter((column) => !passed.includes(column));
  const { columns, count } = await firstPass(model, sheet, read, request, tally);
  if (tally.failureCount > 0) return tally.report(count, false);

  const readRow = rowReader({ entity, sheet, columns, unnamed, match, nulls }, tally);
  try {
    await engine.inBatches(actor, entity, async (batches) => {
      const storing = new Storing(batches, { entity, match, asIs, finder: new Finder() }, columns, tally);
      let done = 0;
      for await (const batch of sheet.rows()) {
        signal?.throwIfAborted();
        const rows = batch.slice(0, count - done);
        await storing.add(
          rows.flatMap((row) => readRow(row) ?? []),
          model.limits.maxParts,
        );
        done += rows.length;
        onProgress?.({ stage: "storing", done, total: count });
      }
      await storing.finish();
      signal?.throwIfAborted();
      if (dryRun || tally.failureCount > 0) throw new Undone();
    });
    return tally.report(count, true);
  } catch (error) {
    if (error instanceof Undone) return tally.report(count, false);
    throw error;
  }
}
