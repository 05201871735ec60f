import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, parse } from "node:path";
import {
  type Actor,
  type Engine,
  type EngineOptions,
  openEngine,
  operator,
} from "../runtime/engine/index.ts";
import type { Database } from "../runtime/storage/database.ts";
import { openDatabase } from "../runtime/storage/open.ts";
import { makePdf } from "../services/documents/pdf.ts";
import { InputError } from "../services/input-errors.ts";

/** The path beside a specification that has its name and another extension. */
export function besideSpec(specPath: string, extension: string): string {
  const { dir, name } = parse(specPath);
  return join(dir, name + extension);
}

export function databaseLocation(specPath: string, given: string | undefined): string {
  return given ?? besideSpec(specPath, ".db");
}

function isMissingFile(location: string): boolean {
  return !location.includes("://") && !existsSync(location);
}

/** For a command that has nothing to do without data: opening a mistyped path would leave an empty database there. */
export function existingDatabase(specPath: string, given: string | undefined): string {
  const location = databaseLocation(specPath, given);
  if (isMissingFile(location)) {
    throw new InputError(`There is no database at ${location}. "ninefold user add" makes one.`);
  }
  return location;
}

export function variable(name: string): string | null {
  return process.env[name] || null;
}

export async function withDatabase<Result>(
  location: string,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = await openDatabase(location);
  return work(database).finally(() => database.close());
}

/** A dry run that has no database yet gets a scratch one, so that it leaves none behind. */
export async function atLocation<Result>(
  location: string,
  dryRun: boolean,
  work: (location: string, isScratch: boolean) => Promise<Result>,
): Promise<Result> {
  if (!dryRun || !isMissingFile(location)) return work(location, false);
  const folder = await mkdtemp(join(tmpdir(), "ninefold-"));
  try {
    return await work(join(folder, "scratch.db"), true);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The user whom `--as` names, or else the operator. */
export async function actorFor(engine: Engine, email: string | undefined, channel: string): Promise<Actor> {
  if (email === undefined) return operator(channel);
  const actor = await engine.actorByEmail(email, channel);
  if (!actor) throw new InputError(`No active user has the address ${email}.`);
  return actor;
}

/** Opens the engine for one piece of work, and closes it whatever happens. It migrates only when told to. */
export async function withEngine<Result>(
  from: Omit<EngineOptions, "database"> & { readonly location: string },
  work: (engine: Engine) => Promise<Result>,
): Promise<Result> {
  const { location, ...options } = from;
  const database = await openDatabase(location);
  const engine = await openEngine({ log: console.error, migrate: false, makePdf, ...options, database });
  try {
    return await work(engine);
  } finally {
    await engine.close();
  }
}
