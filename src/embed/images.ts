import { createHash } from "node:crypto";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { RecentCache } from "../common/values/cache.ts";
import type { Compiled, Diagnostic } from "../language/compiler/compile.ts";
import { merged } from "../language/compiler/diagnostics.ts";
import { decodePng, isPng, isTooLarge, MAX_MEGAPIXELS, PNG_SIGNATURE } from "../services/documents/png.ts";

const MAX_IMAGE_MB = 2;

/** How a PNG and a JPEG begin and end, in hexadecimal. */
const FORMATS = [
  { signature: PNG_SIGNATURE, end: "49454e44" },
  { signature: "ffd8ff", end: "ffd9" },
];

const soundPngs = new RecentCache<boolean>(16);

/** The studio asks at each edit. */
function isSound(png: Buffer): boolean {
  return soundPngs.get(createHash("sha256").update(png).digest("hex"), () => decodePng(png) !== null);
}

/** The image's bytes, or why it cannot be used. */
function readImage(specPath: string | URL | null, path: string): Buffer | string {
  if (specPath === null) return "a specification that is given as text has no folder";
  try {
    const folder = realpathSync(dirname(typeof specPath === "string" ? specPath : fileURLToPath(specPath)));
    const file = realpathSync(join(folder, path));
    const way = relative(folder, file);
    if (way.split(sep)[0] === ".." || isAbsolute(way)) return "it is a link that leads out of the folder";
    const stats = statSync(file);
    if (!stats.isFile()) return "it is not a file";
    if (stats.size > MAX_IMAGE_MB * 1024 * 1024) return `it is larger than ${MAX_IMAGE_MB} MB`;
    const bytes = readFileSync(file);
    const start = bytes.toString("hex", 0, 8);
    const format = FORMATS.find(({ signature }) => start.startsWith(signature));
    if (!format) return "it is neither a PNG nor a JPEG";
    if (!bytes.includes(format.end, 0, "hex")) return "it is cut short";
    if (!isPng(bytes)) return bytes;
    if (isTooLarge(bytes)) return `it has more than ${MAX_MEGAPIXELS} million pixels`;
    return isSound(bytes) ? bytes : "it is damaged";
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === "ENOENT" ? "there is no such file" : `it cannot be read (${code})`;
  }
}

/** Adds the images that the documents name, from the specification's folder. One that cannot be used is an error. */
export function withImages(compiled: Compiled, specPath: string | URL | null): Compiled {
  const { model } = compiled;
  const named = [...(model?.documents.values() ?? [])].flatMap((document) => [...document.images]);
  if (!model || named.length === 0) return compiled;
  const images = new Map<string, Uint8Array>();
  const errors: Diagnostic[] = [];
  for (const [path, position] of named) {
    const image = images.get(path) ?? readImage(specPath, path);
    if (typeof image !== "string") images.set(path, image);
    else {
      errors.push({
        severity: "error",
        code: "unreadable",
        message: `The image ${path} cannot be used: ${image}.`,
        suggestion: `Put a PNG or JPEG of up to ${MAX_IMAGE_MB} MB in the folder of the specification's file.`,
        ...position,
        length: path.length,
      });
    }
  }
  if (errors.length > 0)
    return { ...compiled, model: null, diagnostics: merged(compiled.diagnostics, errors) };
  return { ...compiled, model: { ...model, images } };
}
