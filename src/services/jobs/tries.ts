import { inspect } from "node:util";
import { HOUR_MS, SECOND_MS } from "../../common/values/duration.ts";
import { instant } from "../../common/values/time.ts";
import { Problem } from "../../runtime/engine/index.ts";
import { execute, type Work } from "../../runtime/storage/database.ts";
import { type Settings, withoutSecrets } from "./settings.ts";

const LONGEST_WAIT_MS = 6 * HOUR_MS;
const MAX_OUTCOME_LENGTH = 500;

/** Effects that keep failing are tried for ever, so only the latest tries are kept. */
export const TRIES_KEPT = 20;

/** Exponential backoff: a second after the first failure, and four times as long after each further one. */
export function waitAfter(failures: number): number {
  return Math.min(SECOND_MS * 4 ** (failures - 1), LONGEST_WAIT_MS);
}

export function* recordTry(
  { engine, env }: Pick<Settings, "engine" | "env">,
  job: string,
  succeeded: boolean,
  outcome: string,
): Work<void> {
  const safe = withoutSecrets(engine.model, env, outcome)
    .replace(/[\p{C}\s]+/gu, " ")
    .slice(0, MAX_OUTCOME_LENGTH);
  const values = [engine.newId(), job, instant(engine.clock()), BigInt(succeeded), safe];
  yield* execute("INSERT INTO _try (id, job, at, succeeded, outcome) VALUES (?, ?, ?, ?, ?)", values);
  if (succeeded) return;
  const kept = `SELECT id FROM _try WHERE job = ? ORDER BY id DESC LIMIT ${TRIES_KEPT}`;
  yield* execute(`DELETE FROM _try WHERE job = ? AND id NOT IN (${kept})`, [job, job]);
}

export function logLine(
  { engine, env, log }: Settings,
  text: string,
  level: "warn" | "error" = "warn",
): void {
  log(withoutSecrets(engine.model, env, text), level);
}

/** Why effects were undone. They run with no user, so a refusal's message holds no record's data. */
export function reasonFor(settings: Settings, error: unknown): string {
  if (error instanceof Problem)
    return error.failures.map(({ code, detail }) => `${code}: ${detail}`).join(" ");
  logLine(settings, `error ${inspect(error)}`, "error");
  return "Something went wrong on the server. Its log has the details.";
}
