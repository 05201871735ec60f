import { join, parse } from "node:path";
import type { Engine } from "../engine/api.ts";
import { openEngine } from "../engine/open.ts";
import type { Model } from "../spec/model.ts";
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
  from: { readonly model: Model; readonly location: string; readonly clock?: () => number },
  work: (engine: Engine) => Promise<Result>,
): Promise<Result> {
  const { model, location, clock } = from;
  const engine = await openEngine({ model, database: await openDatabase(location), clock });
  try {
    return await work(engine);
  } finally {
    await engine.close();
  }
}
