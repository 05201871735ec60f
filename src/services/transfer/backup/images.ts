import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Model } from "../../../language/model/model.ts";
import { fileProblem } from "../unusable-file.ts";
import { readArchive } from "./archive.ts";

/** Writes those of the model's images that its folder lacks and the backup holds, and gives their files. */
export async function restoreImages(model: Model, folder: string, backup: string): Promise<string[]> {
  // The compiler has checked these paths, so a backup cannot choose where a file goes.
  const named = [...model.documents.values()].flatMap(({ images }) => [...images.keys()]);
  const missing = new Set(named.filter((path) => !existsSync(join(folder, path))));
  const written: string[] = [];
  if (missing.size === 0) return written;
  let columns: readonly string[] = [];
  for await (const line of readArchive(backup)) {
    if ("ninefold" in line) continue;
    if ("table" in line) {
      columns = line.table === "_image" ? line.columns : [];
      continue;
    }
    const [path, isCurrent, bytes] = ["path", "is_current", "bytes"].map(
      (name) => line[columns.indexOf(name)],
    );
    if (isCurrent !== 1 || !missing.has(path as string)) continue;
    const file = join(folder, path as string);
    try {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, Buffer.from((bytes as { base64: string }).base64, "base64"), { flag: "wx" });
    } catch (error) {
      throw fileProblem(error, file, "write");
    }
    written.push(file);
  }
  return written;
}
