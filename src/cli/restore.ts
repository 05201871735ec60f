import { dirname } from "node:path";
import { compileFile } from "../embed/compile-file.ts";
import { compileSpec } from "../language/compiler/compile.ts";
import { bulleted, runtimeOf } from "../runtime/engine/index.ts";
import { openFileStore } from "../runtime/storage/files/open.ts";
import { checkArchive } from "../services/transfer/backup/archive.ts";
import { restoreImages } from "../services/transfer/backup/images.ts";
import { restore as restoreBackup } from "../services/transfer/backup/restore.ts";
import { databaseLocation, variable, withDatabase } from "./database.ts";
import { loadModel } from "./load-spec.ts";

export async function restore(
  specPath: string,
  path: string,
  { db, recompute }: { db?: string; recompute?: boolean },
): Promise<number> {
  const head = await checkArchive(path);
  // What is wrong with the file, `loadModel` tells.
  const { source } = await compileFile(specPath);
  const withoutImages = compileSpec(source).model;
  for (const file of withoutImages ? await restoreImages(withoutImages, dirname(specPath), path) : [])
    console.error(`Wrote the image ${file}, which was missing.`);
  const given = await loadModel(specPath);
  if (!given) return 1;
  const model = compileSpec(head.specification).model ?? given;
  const store = await openFileStore(variable);
  const { rows, changes, breaches } = await withDatabase(databaseLocation(specPath, db), (database) =>
    restoreBackup(runtimeOf({ model, database }), database, { path, head, store, recompute }),
  );
  console.error(`Restored ${rows.toLocaleString("en")} rows of ${model.name}, as they were at ${head.at}.`);
  if (changes.length > 0) console.error(`Then this was done:\n${bulleted(changes)}`);
  if (breaches.length > 0) console.error(`These are kept, though they break a rule:\n${bulleted(breaches)}`);
  if (model.source !== given.source) {
    console.error(`The backup has another specification than ${specPath}: see ninefold migrate --dry-run.`);
  }
  return 0;
}
