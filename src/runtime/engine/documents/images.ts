import { createHash } from "node:crypto";
import { memoized } from "../../../common/values/cache.ts";
import type { Document } from "../../../language/model/documents.ts";
import type { Model } from "../../../language/model/model.ts";
import { type Database, execute, firstRow, rows, type Work } from "../../storage/database.ts";
import type { DocumentContent } from "./content.ts";

// The database has a copy of the specification's images, as it has of its text. So a backup holds them, and a document
// that waits for its PDF gets the images of its own moment, whatever has been edited since.

const digestsOf = memoized(
  ({ images }: Model) =>
    new Map([...images].map(([path, bytes]) => [path, createHash("sha256").update(bytes).digest("hex")])),
);

/** By path. */
export function imageDigests(model: Model, { images }: Document): Record<string, string> {
  return Object.fromEntries([...digestsOf(model)].filter(([path]) => images.has(path)));
}

/** Stores the model's images, and removes earlier ones that no waiting document needs. */
export async function storeImages(model: Model, database: Database): Promise<void> {
  const digests = digestsOf(model);
  const stored = await database.read(() => rows("SELECT path, digest, is_current FROM _image"));
  const isSame = stored.every(
    ([path, digest, isCurrent]) => Number(isCurrent) === 1 && digests.get(path as string) === digest,
  );
  if (isSame && stored.length === digests.size) return;
  await database.write(function* () {
    yield* execute("UPDATE _image SET is_current = 0");
    for (const [path, bytes] of model.images) {
      const upsert = `INSERT INTO _image (path, digest, is_current, bytes) VALUES (?, ?, 1, ?)
        ON CONFLICT (path, digest) DO UPDATE SET is_current = 1`;
      yield* execute(upsert, [path, digests.get(path) as string, bytes]);
    }
    yield* execute(`DELETE FROM _image WHERE is_current = 0
      AND NOT EXISTS (SELECT 1 FROM _document WHERE content LIKE '%' || digest || '%')`);
  });
}

/** The model's images, but for those that were others when the content was fixed. */
export function* imagesFor(model: Model, content: DocumentContent): Work<Model["images"]> {
  const images = new Map(model.images);
  for (const [path, digest] of Object.entries(content.images)) {
    if (digestsOf(model).get(path) === digest) continue;
    const row = yield* firstRow("SELECT bytes FROM _image WHERE path = ? AND digest = ?", [path, digest]);
    if (row) images.set(path, row[0] as Uint8Array);
  }
  return images;
}
