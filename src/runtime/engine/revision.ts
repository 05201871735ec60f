import { actorLinksOf } from "../../language/model/actor-links.ts";
import type { Model } from "../../language/model/model.ts";
import { type Contention, type Database, firstRow, type Work } from "../storage/database.ts";
import type { Dialect } from "../storage/dialect.ts";
import { storeMetadata } from "../storage/schema/metadata.ts";
import { deepDigestOf, shapeOf } from "../storage/schema/shape.ts";
import { currentFormat } from "../storage/upgrades/format.ts";
import { timersOf } from "./background/timers.ts";
import { Problem } from "./problem.ts";
import { digest } from "./write/idempotency.ts";

// The revision is a fencing token: each write compares the node's with the stored one, so that a node
// which still runs an older specification or release cannot write into tables that have changed.

export const STORED_REVISION = "SELECT value FROM _ninefold WHERE key = 'revision'";

const STORED_UPGRADES = "SELECT value FROM _ninefold WHERE key = 'upgrades'";

/**
 * Changes when what is stored does, or what it means. Indexes can come and go under a running node. The
 * format is part of it, because the revision is all that a running node of format version 1 looks at.
 */
export function revisionOf(model: Model, dialect: Dialect): string {
  const timers = timersOf(model).map(({ entity, action, row, rule }) => [
    [entity.name, action.name, row.from, row.to],
    deepDigestOf(model, rule),
  ]);
  const calls = [...model.calls.values()].map(({ name, entity }) => `${name} ${entity}`);
  const receivers = [...model.receivers, ...model.mailReceivers].map(({ name }) => name);
  return digest([
    currentFormat().upgrades,
    shapeOf(model, dialect).entities,
    [model.timeZone, model.currency, model.locale],
    timers,
    model.schedules.map(({ name, every }) => [name, every]),
    [calls.sort(), receivers.sort()],
    // An outdated node would go on storing actors in a field after the time up to which they are withheld.
    [...actorLinksOf(model).keys()].sort(),
  ]);
}

export function storeRevision(revision: string): Work<void> {
  return storeMetadata("revision", revision);
}

export function* requireRevision(revision: string): Work<void> {
  if ((yield* firstRow(STORED_REVISION))?.[0] === revision) return;
  // An upgrade changes the revision too, and has another remedy.
  if (Number((yield* firstRow(STORED_UPGRADES))?.[0]) > currentFormat().upgrades) throw upgraded();
  throw Problem.of(
    "BUSY",
    "The database has moved on to another specification. This server must be restarted with it.",
  );
}

function upgraded(): Problem {
  return Problem.of(
    "BUSY",
    "A newer Ninefold has upgraded the database. This server must be replaced by it.",
  );
}

export interface FencedDatabase extends Database {
  /** Work that checks the revision itself is spared the further statement. */
  write<Result>(
    work: () => Work<Result>,
    contention?: Contention,
    fence?: "checks the revision",
  ): Promise<Result>;
}

/**
 * Stops every write once a later release has upgraded the database. That includes those which do not depend
 * on the specification, and so do not check the revision, such as a sign-in.
 */
export function fencedByFormat(database: Database): FencedDatabase {
  const upgrades = String(currentFormat().upgrades);
  function* fenced<Result>(work: () => Work<Result>): Work<Result> {
    if ((yield* firstRow(STORED_UPGRADES))?.[0] === upgrades) return yield* work();
    throw upgraded();
  }
  return {
    ...database,
    write: (work, contention, fence) => database.write(fence ? work : () => fenced(work), contention),
  };
}
