import { compileSpec } from "../../spec/compile.ts";
import { executeAll, type Work } from "../../storage/database.ts";
import { type Facts, layFoundation, remember } from "../../storage/schema/facts.ts";
import { type Shape, shapeOf } from "../../storage/schema/shape.ts";
import { systemTables } from "../../storage/schema/system-tables.ts";
import { operator } from "../api.ts";
import { armAllTimers } from "../background/arming.ts";
import { revisionOf, storeRevision } from "../revision.ts";
import type { Runtime } from "../runtime.ts";
import { Workspace } from "../workspace/workspace.ts";
import { storeStartingRows } from "../write/starting-rows.ts";
import { Transaction } from "../write/transaction.ts";
import { updateBookkeeping } from "./bookkeeping.ts";
import { checkConstraints, checkSequences, listBreaches } from "./checks.ts";
import { fillValues } from "./filling.ts";
import { Migration } from "./findings.ts";
import { rewriteHistory } from "./history.ts";
import { type Former, pair } from "./pairing.ts";
import { describePairing, type MigrationReport, reportOf } from "./report.ts";
import { createIndexes, createSearchIndexes, restructure } from "./restructure.ts";
import { rewriteSavedViews } from "./saved-views.ts";

const AUTHOR = operator("specification");

function formerOf(facts: Facts | null): Former {
  if (!facts) return { shape: { entities: [], indexes: [] }, model: null };
  const { model } = compileSpec(facts.get("specification") ?? "");
  return { shape: JSON.parse(facts.get("shape") ?? "") as Shape, model };
}

/** The caller must undo the transaction if the report has a refusal. */
export function* applyMigration(
  runtime: Runtime,
  facts: Facts | null,
  drop: readonly string[] = [],
): Work<MigrationReport> {
  const { model, dialect } = runtime;
  const former = formerOf(facts);
  const migration = new Migration(runtime, former, pair(former, model), drop);
  const pairs = [...migration.pairing.entities.values()];

  yield* layFoundation(dialect, facts);
  yield* executeAll(dialect.checkKeys("at once"));
  yield* describePairing(migration);
  yield* restructure(migration);
  if (!facts) yield* executeAll(systemTables(dialect));
  yield* updateBookkeeping(migration);
  const numbersDiffer = yield* checkSequences(migration);
  yield* createIndexes(migration, numbersDiffer);
  if (migration.refusals.length === 0) {
    for (const each of pairs) yield* rewriteHistory(migration, each);
    yield* rewriteSavedViews(migration);
    // Before the Defaults, which may pick one of these rows.
    const created = pairs.flatMap(({ before, entity }) => (before ? [] : entity));
    yield* executeAll(dialect.checkKeys("at the commit"));
    yield* storeStartingRows(new Transaction(runtime, AUTHOR), created);
    yield* executeAll(dialect.checkKeys("at once"));
  }
  if (numbersDiffer) yield* fillValues(migration);
  for (const each of pairs) yield* checkConstraints(migration, each);
  if (migration.refusals.length > 0) return yield* reportOf(migration);

  yield* createSearchIndexes(migration);
  if (facts?.get("specification") !== model.source) {
    yield* armAllTimers(model, () => new Workspace(runtime, AUTHOR));
    yield* listBreaches(migration);
  }
  yield* remember("specification", model.source);
  yield* remember("shape", JSON.stringify(shapeOf(model, dialect)));
  yield* storeRevision(revisionOf(model, dialect));
  return yield* reportOf(migration);
}
