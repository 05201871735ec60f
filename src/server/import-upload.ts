import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { FastifyRequest } from "fastify";
import { isPlainObject } from "../common/protocol/json.ts";
import type { ImportSettings } from "../common/protocol/transfer.ts";
import { Problem } from "../runtime/engine/index.ts";
import { megabytes } from "./failures.ts";
import { finishedWithin, readMultipart } from "./multipart.ts";

const isText = (value: unknown): boolean => typeof value === "string";

const SETTINGS: Readonly<Record<keyof ImportSettings, (value: unknown) => boolean>> = {
  columns: (value) =>
    isPlainObject(value) && Object.values(value).every((each) => each === null || isText(each)),
  nulls: (value) => Array.isArray(value) && value.every(isText),
  confirm: (value) => Array.isArray(value) && value.every(isText),
  match: isText,
  sheet: isText,
  encoding: isText,
  locale: isText,
  dryRun: (value) => typeof value === "boolean",
};

function readSettings(given: unknown = {}): ImportSettings {
  const refusal = (fault: string): Problem => Problem.of("BAD_REQUEST", `settings: ${fault}.`, "settings");
  let settings = given;
  try {
    if (typeof given === "string") settings = JSON.parse(given);
  } catch {
    throw refusal("this is not JSON");
  }
  if (!isPlainObject(settings)) throw refusal("give a JSON object");
  const checks = new Map(Object.entries(SETTINGS));
  for (const [name, value] of Object.entries(settings)) {
    const fits = checks.get(name);
    if (!fits) throw refusal(`"${name}" is not one of ${[...checks.keys()].join(", ")}`);
    if (!fits(value)) throw refusal(`"${name}" has the wrong type`);
  }
  return settings;
}

/** Keeps the uploaded file on disk for as long as `use` takes, since it is read more than once. */
export async function withUpload<Result>(
  request: FastifyRequest,
  bytes: number,
  use: (upload: ImportSettings & { readonly path: string }) => Promise<Result>,
): Promise<Result> {
  const limit = {
    bytes,
    refusal: Problem.of("TOO_LARGE", (t) => t.importing.tooLarge(megabytes(bytes)), "file"),
  };
  const folder = await mkdtemp(join(tmpdir(), "ninefold-import-"));
  const path = join(folder, "upload");
  const output = createWriteStream(path);
  try {
    const { values } = await readMultipart(
      request,
      limit,
      (part) => Promise.all([finishedWithin(part, limit), pipeline(part.file, output)]),
      ["settings"],
    );
    return await use({ ...readSettings(values.get("settings")), path });
  } finally {
    output.on("error", () => undefined).destroy();
    await rm(folder, { recursive: true, force: true, maxRetries: 2 });
  }
}
