import { compileSpec } from "../../spec/compile.ts";
import { type Database, executeAll, UnusableDatabase, type Work } from "../../storage/database.ts";
import {
  type Facts,
  hasCurrentRoutines,
  layFoundation,
  remember,
  storedFacts,
} from "../../storage/schema/facts.ts";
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
import { bulleted, describePairing, type MigrationReport, reportOf } from "./report.ts";
import { createIndexes, createSearchIndexes, restructure } from "./restructure.ts";
import { rewriteSavedViews } from "./saved-views.ts";

export interface MigrationOptions {
  /** What may go with its data: `entity` or `entity.field`. */
  readonly drop?: readonly string[];
  readonly dryRun?: boolean;
}

export interface Migrated extends MigrationReport {
  /** Whether the database was empty. */
  readonly created: boolean;
  /** Where the copy from before the change is, if one was made. */
  readonly snapshot: string | null;
}

export class MigrationRefused extends UnusableDatabase {
  readonly report: MigrationReport;

  constructor(report: MigrationReport) {
    const opening = "The stored data does not fit the specification, so nothing was changed:";
    super(`${opening}\n${bulleted(report.refusals)}`);
    this.report = report;
  }
}

const AUTHOR = operator("specification");

const NO_CHANGE: Migrated = { changes: [], refusals: [], breaches: [], created: false, snapshot: null };

function isCurrent({ model, dialect }: Runtime, facts: Facts | null): boolean {
  return (
    hasCurrentRoutines(dialect, facts) &&
    facts?.get("specification") === model.source &&
    facts.get("shape") === JSON.stringify(shapeOf(model, dialect))
  );
}

function formerOf(facts: Facts | null): Former {
  if (!facts) return { shape: { entities: [], indexes: [] }, model: null };
  const { model } = compileSpec(facts.get("specification") ?? "");
  return { shape: JSON.parse(facts.get("shape") ?? "") as Shape, model };
}

/**
 * Brings the database to the model in one transaction, or throws `MigrationRefused`. A dry run and a
 * refusal do all the work and undo it, so that they tell exactly what the real thing would.
 */
export async function migrate(
  runtime: Runtime,
  database: Database,
  { drop = [], dryRun = false }: MigrationOptions = {},
): Promise<Migrated> {
  const { model, dialect } = runtime;
  const known = await database.read(function* () {
    yield* dialect.checkServer(model.timeZone);
    return yield* storedFacts(dialect);
  });
  if (drop.length === 0 && isCurrent(runtime, known)) return NO_CHANGE;
  return database.hold(dryRun ? "rehearse" : "write", async (step) => {
    // Another node may have got there first.
    const facts = await step(storedFacts(dialect));
    if (drop.length === 0 && isCurrent(runtime, facts)) return NO_CHANGE;
    const report = await step(applyMigration(runtime, facts, drop));
    if (report.refusals.length > 0) throw new MigrationRefused(report);
    // Until the commit, other connections still see the database as it was.
    const moved =
      facts !== null && (report.changes.length > 0 || facts.get("revision") !== revisionOf(model, dialect));
    const snapshot = moved && !dryRun ? await database.snapshot() : null;
    return { ...report, created: facts === null, snapshot };
  });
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

/** For a command that must change nothing. */
export async function requireMigrated({ model, dialect }: Runtime, database: Database): Promise<void> {
  const facts = await database.read(() => storedFacts(dialect));
  if (facts?.get("revision") === revisionOf(model, dialect) && hasCurrentRoutines(dialect, facts)) return;
  throw new UnusableDatabase(
    `The database ${facts ? "has another version of the specification" : "is empty"}. Run ninefold migrate first.`,
  );
}
