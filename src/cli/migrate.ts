import {
  bulleted,
  type Migrated,
  MigrationRefused,
  migrate as migrateDatabase,
  runtimeOf,
  storeImages,
} from "../runtime/engine/index.ts";
import { atLocation, databaseLocation, withDatabase } from "./database.ts";
import { loadModel } from "./load-spec.ts";

export interface MigrateOptions {
  readonly db?: string;
  readonly dryRun?: boolean;
  readonly drop?: readonly string[];
  readonly recompute?: boolean;
  readonly relabelCurrency?: boolean;
}

function show({ changes, behaviour, breaches, snapshot }: Migrated, dryRun: boolean): void {
  const all = [...changes, ...behaviour];
  if (all.length === 0) console.log("Nothing that is stored changes.");
  else console.log(`${dryRun ? "This would be done" : "Done"}:\n${bulleted(all)}`);
  if (breaches.length > 0) console.log(`These are kept, though they break a rule:\n${bulleted(breaches)}`);
  if (snapshot) console.error(`The database as it was is in ${snapshot}.`);
}

export async function migrate(
  specPath: string,
  { db, dryRun = false, ...consent }: MigrateOptions,
): Promise<number> {
  const model = await loadModel(specPath);
  if (!model) return 1;
  const run = (location: string): Promise<number> =>
    withDatabase(location, async (database) => {
      try {
        show(await migrateDatabase(runtimeOf({ model, database }), database, { ...consent, dryRun }), dryRun);
        if (!dryRun) await storeImages(model, database);
        return 0;
      } catch (error) {
        if (!dryRun || !(error instanceof MigrationRefused)) throw error;
        const { changes, behaviour, refusals } = error.report;
        const all = [...changes, ...behaviour];
        if (all.length > 0) console.log(`This could be done:\n${bulleted(all)}`);
        console.log(`This would be refused, and nothing changed:\n${bulleted(refusals)}`);
        return 1;
      }
    });
  return atLocation(databaseLocation(specPath, db), dryRun, run);
}
