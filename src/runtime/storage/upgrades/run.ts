import { compileSpec } from "../../../language/compiler/compile.ts";
import {
  execute,
  executeAll,
  rows,
  type Step,
  Unavailable,
  UnusableDatabase,
  type Work,
} from "../database.ts";
import type { Dialect } from "../dialect.ts";
import { dropOrders } from "../orders/registry.ts";
import { formatOf, type Metadata, storedShape, storeFormat, storeMetadata } from "../schema/metadata.ts";
import { type EntityShape, type Shape, shapeOf } from "../schema/shape.ts";
import { inDialect } from "../schema/system-tables.ts";
import { builtSummaries, dropSummaries } from "../summaries/tables.ts";
import { currentFormat, type Format } from "./format.ts";
import { UPGRADES } from "./steps.ts";
import type { Derived, Upgrade, UpgradeContext } from "./upgrade.ts";

export interface Upgraded {
  readonly changes: readonly string[];
  readonly breaches: readonly string[];
  readonly rebuild: ReadonlySet<Derived>;
}

/** Matches no formula's digest, so that the migration works the values out again. */
const OUTDATED_DIGEST = "outdated";

/**
 * Runs the steps that the database has not had, in the caller's transaction. It leaves what is derived
 * missing or marked as outdated, so a migration must follow before the commit.
 */
export async function upgradeDatabase(step: Step, dialect: Dialect, metadata: Metadata): Promise<Upgraded> {
  const from = formatOf(metadata);
  const pending = UPGRADES.slice(from.upgrades);
  const rebuild = new Set(pending.flatMap((upgrade) => upgrade.rebuild ?? []));
  if (rebuild.has("routines")) rebuild.add("indexes").add("search indexes");
  const context = contextOf(dialect, storedShape(metadata), metadata.get("specification") ?? "");

  await step(dropDerived(dialect, rebuild));
  for (const [index, upgrade] of pending.entries()) {
    context.changes.push(upgrade.summary);
    await step(applyUpgrade(upgrade, context)).catch((error: unknown) => {
      if (error instanceof Unavailable) throw error;
      const which = `Upgrade ${from.upgrades + index + 1} ("${upgrade.summary}")`;
      const detail = `${which} failed, so nothing was changed: ${(error as Error).message}`;
      throw new UnusableDatabase(detail, { cause: error });
    });
  }
  await step(storeMetadata("shape", JSON.stringify(shapeToMigrateFrom(context, rebuild))));
  await step(storeFormat(currentFormat()));
  const lines = [heading(from, currentFormat()), ...context.changes.map((change) => `  ${change}`)];
  return { changes: [lines.join("\n")], breaches: context.breaches, rebuild };
}

export function contextOf(dialect: Dialect, shape: Shape, specification: string): UpgradeContext {
  return { dialect, shape, model: compileSpec(specification).model, changes: [], breaches: [] };
}

export function* applyUpgrade(upgrade: Upgrade, context: UpgradeContext): Work<void> {
  const { dialect } = context;
  yield* executeAll(dialect.checkKeys("at once"));
  yield* executeAll(inDialect(dialect, upgrade.sql ?? []));
  if (upgrade.run) yield* upgrade.run(context);
}

function heading(from: Format, to: Format): string {
  const versions =
    from.version === to.version
      ? `within format version ${to.version}`
      : `from format version ${from.version} to ${to.version}`;
  return `Upgrade the database ${versions}, which earlier releases cannot open:`;
}

function* dropDerived(dialect: Dialect, rebuild: ReadonlySet<Derived>): Work<void> {
  yield* executeAll(dialect.checkKeys("at once"));
  // Any step may alter a table that their triggers name.
  for (const [entity, name] of yield* builtSummaries()) yield* dropSummaries(dialect, entity, name);
  yield* dropOrders(dialect, () => true);
  if (rebuild.has("indexes")) {
    for (const [index] of yield* rows(dialect.listIndexes)) yield* execute(`DROP INDEX ${index}`);
  }
  if (rebuild.has("search indexes")) yield* dialect.search.dropAll();
  if (rebuild.has("routines")) {
    yield* dialect.dropAllRoutines();
    yield* execute("DELETE FROM _ninefold WHERE key = 'routines'");
  }
}

/** The migration makes whatever the stored shape lacks, so the shape is how a rebuild is asked for. */
function shapeToMigrateFrom({ shape, model, dialect }: UpgradeContext, rebuild: ReadonlySet<Derived>): Shape {
  const compiled = rebuild.has("shape") && model ? shapeOf(model, dialect).entities : [];
  const entities = shape.entities.map((stored): EntityShape => {
    const fresh = compiled.find(({ name }) => name === stored.name);
    const fields = stored.fields.map((field) => {
      const now = { ...field, ...fresh?.fields.find(({ name }) => name === field.name), type: field.type };
      return rebuild.has("formulas") && now.formula ? { ...now, formula: OUTDATED_DIGEST } : now;
    });
    return { ...stored, ...fresh, fields, searched: rebuild.has("search indexes") ? [] : stored.searched };
  });
  return { ...shape, entities };
}
