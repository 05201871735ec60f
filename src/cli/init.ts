import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { localeOf } from "../language/compiler/read/product.ts";
import { printable } from "../language/compiler/show.ts";
import { labelFrom, specificationOf } from "../language/scaffold/blank.ts";
import { InputError, UsageError } from "../services/input-errors.ts";
import { fileProblem } from "../services/transfer/unusable-file.ts";
import { besideSpec } from "./database.ts";

export interface InitOptions {
  readonly from?: string;
  readonly sheet?: string;
  readonly encoding?: string;
  readonly locale?: string;
  readonly null?: readonly string[];
  readonly states?: string;
}

/** The same place from `src/` and from `dist/`. */
const EXAMPLES = fileURLToPath(new URL("../../examples", import.meta.url));

function exampleNames(): string[] {
  return readdirSync(EXAMPLES).flatMap((name) => (name.endsWith(".md") ? parse(name).name : []));
}

function alreadyThere(path: string): InputError {
  return new InputError(
    `${path} exists already, and is left as it is. Give the new specification another name.`,
  );
}

function create(path: string, content: string | Uint8Array): void {
  try {
    writeFileSync(path, content, { flag: "wx" });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "EEXIST"
      ? alreadyThere(path)
      : fileProblem(error, path, "write");
  }
}

function copyExample(example: string, path: string): void {
  create(path, readFileSync(example));
  const [theirs, ours] = [besideSpec(example, ".demo"), besideSpec(path, ".demo")];
  if (existsSync(theirs) && !existsSync(ours)) cpSync(theirs, ours, { recursive: true, force: false });
}

function word(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Gives the command that imports the file. */
async function writeFromSheet(
  path: string,
  name: string,
  from: string,
  options: InitOptions,
): Promise<string> {
  const { encoding, locale } = options;
  if (locale !== undefined && !localeOf(locale))
    throw new UsageError(`"${locale}" is not a language tag, such as en-GB.`);
  const { specificationFor } = await import("../services/transfer/infer/from-sheet.ts");
  const { text, entity, notes, settings } = await specificationFor(from, name, {
    ...options,
    nulls: options.null,
  });
  create(path, text);
  for (const note of notes) console.error(printable(`note: ${note}`));
  const { sheet, match, nulls = [], columns = {}, asIs } = settings;
  const flags = [
    sheet ? ["--sheet", sheet] : [],
    encoding ? ["--encoding", encoding] : [],
    match ? ["--match", match] : [],
    nulls.flatMap((each) => ["--null", each]),
    Object.entries(columns).flatMap(([header, field]) => ["--column", `${header}=${field}`]),
    asIs ? ["--as-is"] : [],
  ].flat();
  return ["ninefold", "import", path, entity, from, ...flags].map(word).join(" ");
}

export async function init(path: string, options: InitOptions): Promise<number> {
  const { from } = options;
  if (existsSync(path)) throw alreadyThere(path);
  const name = labelFrom(parse(path).name) || "My app";
  const next = [`ninefold studio ${word(path)}`];
  const example = exampleNames().find((each) => [each, `${each}.md`].includes(from?.toLowerCase() ?? ""));
  if (from === undefined) create(path, specificationOf(name));
  else if (/\.md$/i.test(from) && existsSync(from)) copyExample(from, path);
  else if (example) copyExample(join(EXAMPLES, `${example}.md`), path);
  else if (existsSync(from)) next.push(await writeFromSheet(path, name, from, options));
  else
    throw new InputError(
      `"${from}" is neither a file nor an example. The examples are ${exampleNames().join(", ")}.`,
    );
  console.error(`Wrote ${path}. Next:\n${next.map((command) => `  ${command}`).join("\n")}`);
  return 0;
}
