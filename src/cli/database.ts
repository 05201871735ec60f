import { join, parse } from "node:path";
import type { Engine } from "../engine/api.ts";
import { type EngineOptions, openEngine } from "../engine/open.ts";
import { openDatabase } from "../storage/open.ts";

/** The path beside a specification that has its name and another extension. */
export function besideSpec(specPath: string, extension: string): string {
  const { dir, name } = parse(specPath);
  return join(dir, name + extension);
}

export function databaseLocation(specPath: string, given: string | undefined): string {
  return given ?? besideSpec(specPath, ".db");
}

/** Opens the engine for one piece of work, and closes it whatever happens. */
export async function withEngine<Result>(
  from: Omit<EngineOptions, "database"> & { readonly location: string },
  work: (engine: Engine) => Promise<Result>,
): Promise<Result> {
  const { location, ...options } = from;
  const engine = await openEngine({ ...options, database: await openDatabase(location) });
  try {
    return await work(engine);
  } finally {
    await engine.close();
  }
}
