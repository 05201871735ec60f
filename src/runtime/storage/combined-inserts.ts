import { RecentCache } from "../../common/values/cache.ts";
import { NO_ROWS, type Request, type SqlValue, type Work } from "./database.ts";

/**
 * A plain INSERT into a table whose rows may come before or after those of any other: the foreign keys of an entity's
 * table are checked at the commit, and these of Ninefold's own have none.
 */
const MOVABLE =
  /^(INSERT INTO (?:"[^_][^"]*"|"_search__[^"]*"|_history|_call) (?:\([^()]*\)\s+)?VALUES )(\([^']*\))$/;

const MOST = { rows: 25, parameters: 1000, characters: 65_536 };

interface Combination {
  readonly rows: number;
  readonly sql: string;
}

interface Waiting {
  readonly requests: Request[];
  characters: number;
}

const combinations = new RecentCache<Combination | null>(1000);

function combinationOf(sql: string): Combination | null {
  const [, start, row] = MOVABLE.exec(sql) ?? [];
  if (!row || / (?:ON CONFLICT|RETURNING|SELECT)\b|\(SELECT\b/.test(row)) return null;
  const rows = Math.min(MOST.rows, Math.floor(MOST.parameters / row.split("?").length));
  return rows > 1 ? { rows, sql: start + Array(rows).fill(row).join(", ") } : null;
}

function charactersOf({ parameters }: Request): number {
  let sum = 0;
  for (const value of parameters) if (typeof value === "string") sum += value.length;
  return sum;
}

function parametersOf(requests: readonly Request[]): SqlValue[] {
  const all: SqlValue[] = [];
  for (const { parameters } of requests) all.push(...parameters);
  return all;
}

function* flush(waiting: Map<string, Waiting>): Work<void> {
  for (const { requests } of waiting.values()) for (const request of requests) yield request;
  waiting.clear();
}

/** The same work, with the rows that it adds between any two other statements stored many to a statement. */
export function* withCombinedInserts<Result>(work: Work<Result>): Work<Result> {
  const waiting = new Map<string, Waiting>();
  let step = work.next();
  while (!step.done) {
    const request = step.value;
    const combination = request.unread ? combinations.get(request.sql, combinationOf) : null;
    if (!combination) {
      if (waiting.size > 0 && !request.skipped) yield* flush(waiting);
      step = work.next(yield request);
      continue;
    }
    const alike = waiting.get(request.sql) ?? { requests: [], characters: 0 };
    waiting.set(request.sql, alike);
    alike.characters += charactersOf(request);
    if (alike.requests.push(request) === combination.rows) {
      waiting.delete(request.sql);
      yield { sql: combination.sql, parameters: parametersOf(alike.requests), unread: true };
    } else if (alike.characters > MOST.characters) yield* flush(waiting);
    step = work.next(NO_ROWS);
  }
  yield* flush(waiting);
  return step.value;
}
