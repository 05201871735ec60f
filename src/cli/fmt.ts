import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { alignTables } from "../common/syntax/align-tables.ts";
import { InputError } from "../services/input-errors.ts";
import { encodingNamed } from "../services/transfer/sheets/text-file.ts";
import { readSpecFile, replaceSpecFile } from "../studio/spec-file.ts";

export interface FmtOptions {
  readonly check?: boolean;
  /** What the file is in, if it is to be converted to UTF-8. */
  readonly encoding?: string;
}

export function fmt(path: string, options: FmtOptions): number {
  const encoding = options.encoding === undefined ? undefined : encodingNamed(options.encoding);
  const { text, version } = readSpecFile(path, encoding);
  // Converting a second time would garble every letter that the first time converted.
  if (encoding && !encoding.startsWith("utf-16") && isUtf8(readFileSync(path)))
    throw new InputError(`${path} is UTF-8 already, and is left as it is. Run fmt without --encoding.`);
  const aligned = alignTables(text);
  if (aligned === text && !encoding) return 0;
  if (options.check)
    throw new InputError(`${path} has tables that are not aligned. "ninefold fmt" aligns them.`);
  if (!replaceSpecFile(path, version, aligned, encoding))
    throw new InputError(`${path} changed meanwhile. Try again.`);
  console.error(
    encoding
      ? `Converted ${path} from ${encoding}, and aligned its tables.`
      : `Aligned the tables of ${path}.`,
  );
  return 0;
}
