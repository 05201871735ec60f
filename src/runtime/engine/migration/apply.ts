import { compileAsFarAsPossible } from "../../../language/compiler/compile.ts";
import { executeAll, type Step, type Work } from "../../storage/database.ts";
import {
  createMetadata,
  formatOf,
  type Metadata,
  storedMetadata,
  storedShape,
  storeMetadata,
  storeRoutines,
} from "../../storage/schema/metadata.ts";
import { shapeOf } from "../../storage/schema/shape.ts";
import { inDialect, SYSTEM_TABLES } from "../../storage/schema/system-tables.ts";
import { currentFormat, needsUpgrade } from "../../storage/upgrades/format.ts";
import { upgradeDatabase } from "../../storage/upgrades/run.ts";
import { operator } from "../api.ts";
import { followMigration } from "../erasure/migration.ts";
import { revisionOf, storeRevision } from "../revision.ts";
import type { Runtime } from "../runtime.ts";
import { updateSummaries } from "../summaries/upkeep.ts";
import { storeStartingRows } from "../write/starting-rows.ts";
import { Transaction } from "../write/transaction.ts";
import { carryActorLinksOver } from "./actor-links.ts";
import { checkAlteredValues } from "./altered-values.ts";
import { checkAmounts, readFormerCurrencies } from "./amounts.ts";
import { fillValues } from "./backfill.ts";
import { describeBehaviour, describeWaitingAutos } from "./behaviour.ts";
import { carryCallsOver } from "./calls.ts";
import { checkConstraints, checkSequences, listBreaches } from "./checks.ts";
import { checkCurrency } from "./currency.ts";
import { type Consent, Migration } from "./findings.ts";
import { saveFormerValues } from "./former-values.ts";
import { rewriteHistory } from "./history.ts";
import { type Former, pair } from "./pairing.ts";
import { describePairing, type MigrationReport, reportOf } from "./report.ts";
import { createIndexes, fillSearchIndexes, restructure } from "./restructure.ts";
import { rewriteSavedViews } from "./saved-views.ts";
import { carrySchedulesOver } from "./schedules.ts";
import { dropOutdatedSummaries } from "./summaries.ts";
import { updateBookkeeping } from "./system-tables.ts";
import { carryTimersOver, checkLateLookAlikes, rescheduleTimers } from "./timers.ts";
import { checkUnknownFormulas } from "./unknown-formulas.ts";

const AUTHOR = operator("specification");

function formerOf(metadata: Metadata | null): Former {
  if (!metadata) return { shape: { entities: [], indexes: [] }, model: null, partial: null };
  const { model, partial } = compileAsFarAsPossible(metadata.get("specification") ?? "");
  return { shape: storedShape(metadata), model, partial };
}

/** Upgrades and then migrates. The caller must undo its transaction if the report has a refusal. */
export async function applyMigration(
  step: Step,
  runtime: Runtime,
  metadata: Metadata | null,
  consent: Consent = {},
): Promise<MigrationReport> {
  if (!metadata || !needsUpgrade(formatOf(metadata)))
    return step(fitToModel(runtime, metadata, consent, false));
  const { changes, breaches, rebuild } = await upgradeDatabase(step, runtime.dialect, metadata);
  const upgraded = await step(storedMetadata(runtime.dialect));
  const report = await step(fitToModel(runtime, upgraded, consent, rebuild.has("timers")));
  return { ...report, changes: [...changes, ...report.changes], breaches: [...breaches, ...report.breaches] };
}

function* fitToModel(
  runtime: Runtime,
  metadata: Metadata | null,
  consent: Consent,
  rebuildsTimers: boolean,
): Work<MigrationReport> {
  const { model, dialect } = runtime;
  const former = formerOf(metadata);
  const migration = new Migration(runtime, former, pair(former, model), consent);
  const pairs = [...migration.pairing.entities.values()];
  const edited = metadata !== null && metadata.get("specification") !== model.source;

  if (!metadata) yield* createMetadata(dialect, currentFormat());
  yield* storeRoutines(dialect, metadata);
  yield* dialect.createCollation(model.locale);
  yield* executeAll(dialect.checkKeys("at once"));
  yield* dropOutdatedSummaries(migration);
  yield* describePairing(migration);
  if (edited) describeBehaviour(migration);
  yield* checkCurrency(migration);
  const addedTimers = metadata ? yield* carryTimersOver(migration) : [];
  const formerValues = yield* saveFormerValues(migration);
  const formerCurrencies = edited ? yield* readFormerCurrencies(migration) : null;
  yield* restructure(migration);
  if (!metadata) yield* executeAll(inDialect(dialect, SYSTEM_TABLES));
  yield* updateBookkeeping(migration);
  if (metadata) yield* carryCallsOver(migration);
  yield* carrySchedulesOver(migration);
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
  if (numbersDiffer) {
    yield* fillValues(migration, formerValues);
    yield* checkAlteredValues(migration, formerValues);
    yield* checkUnknownFormulas(migration);
    if (formerCurrencies) yield* checkAmounts(migration, formerCurrencies);
  }
  yield* formerValues.discard();
  for (const each of pairs) yield* checkConstraints(migration, each);
  if (migration.refusals.length > 0) return yield* reportOf(migration);

  yield* carryActorLinksOver(migration);
  yield* fillSearchIndexes(migration);
  yield* followMigration(migration, consent);
  if (edited || rebuildsTimers) yield* rescheduleTimers(migration);
  yield* checkLateLookAlikes(migration, addedTimers);
  if (edited) {
    yield* describeWaitingAutos(migration);
    yield* listBreaches(migration);
  }
  yield* storeMetadata("specification", model.source);
  yield* storeMetadata("shape", JSON.stringify(shapeOf(model, dialect)));
  yield* storeRevision(revisionOf(model, dialect));
  yield* updateSummaries(runtime);
  return yield* reportOf(migration);
}
