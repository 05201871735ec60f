import { createHash } from "node:crypto";
import { isPlainObject } from "../../../common/protocol/json.ts";
import { IDEMPOTENCY_KEY } from "../../../common/protocol/problems.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { execute, firstRow, type Work } from "../../storage/database.ts";
import { piecesOf } from "../../storage/large-bytes.ts";
import { Problem } from "../problem.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

export interface Attempt {
  readonly key: string | undefined;
  readonly route: readonly string[];
  readonly body: unknown;
}

/** A reply is made afresh from this, so that a repeat shows nothing that has since been hidden. */
export interface Outcome {
  readonly id: string;
  readonly version: number;
}

/** Does the work, unless this actor has done it with this key on this route. */
export function* once(unitOfWork: UnitOfWork, attempt: Attempt, work: Work<Outcome>): Work<Outcome> {
  const earlier = yield* earlierResult<Outcome>(unitOfWork, attempt);
  if (earlier) return earlier;
  const outcome = yield* work;
  yield* keepResult(unitOfWork, attempt, outcome);
  return outcome;
}

/** What was kept for this attempt's key, or null if the key is new. */
export function* earlierResult<Result>(unitOfWork: UnitOfWork, attempt: Attempt): Work<Result | null> {
  if (attempt.key === undefined) return null;
  const earlier = yield* firstRow("SELECT body_hash, result FROM _idempotency WHERE key_hash = ?", [
    keyHash(unitOfWork, attempt),
  ]);
  if (!earlier) return null;
  if (earlier[0] === digest(attempt.body)) return JSON.parse(earlier[1] as string) as Result;
  throw Problem.of("INVALID", "This Idempotency-Key was used before, with another body.", IDEMPOTENCY_KEY);
}

/** The result outlasts an erasure, so it must hold none of a record's values. */
export function* keepResult(unitOfWork: UnitOfWork, attempt: Attempt, result: object): Work<void> {
  if (attempt.key === undefined) return;
  yield* execute("INSERT INTO _idempotency VALUES (?, ?, ?, ?)", [
    keyHash(unitOfWork, attempt),
    digest(attempt.body),
    JSON.stringify(result),
    unitOfWork.now,
  ]);
}

function keyHash({ me, actor }: UnitOfWork, { route, key }: Attempt): string {
  return digest([actor.link?.id ?? me?.id ?? null, route, key]);
}

export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value, canonical)).digest("base64url");
}

export async function digestOfBytes(bytes: Uint8Array): Promise<string> {
  const hash = createHash("sha256");
  for await (const piece of piecesOf([bytes])) hash.update(piece);
  return hash.digest("base64url");
}

function canonical(_key: string, value: unknown): unknown {
  if (value instanceof Decimal) return value.toString();
  return isPlainObject(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
}
