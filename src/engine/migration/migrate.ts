import { type Database, UnusableDatabase } from "../../storage/database.ts";
import { type Facts, hasCurrentRoutines, storedFacts } from "../../storage/schema/facts.ts";
import { shapeOf } from "../../storage/schema/shape.ts";
import { revisionOf } from "../revision.ts";
import type { Runtime } from "../runtime.ts";
import { bulleted, type MigrationReport } from "./report.ts";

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

const NO_CHANGE: Migrated = { changes: [], refusals: [], breaches: [], created: false, snapshot: null };

function isCurrent({ model, dialect }: Runtime, facts: Facts | null): boolean {
  return (
    hasCurrentRoutines(dialect, facts) &&
    facts?.get("specification") === model.source &&
    facts.get("shape") === JSON.stringify(shapeOf(model, dialect))
  );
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
  // Most starts change nothing, and need not load it.
  const { applyMigration } = await import("./apply.ts");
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

/** For a command that must change nothing. */
export async function requireMigrated({ model, dialect }: Runtime, database: Database): Promise<void> {
  const facts = await database.read(() => storedFacts(dialect));
  if (facts?.get("revision") === revisionOf(model, dialect) && hasCurrentRoutines(dialect, facts)) return;
  throw new UnusableDatabase(
    `The database ${facts ? "has another version of the specification" : "is empty"}. Run ninefold migrate first.`,
  );
}
