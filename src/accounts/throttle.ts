import { failure, Problem } from "../engine/problem.ts";
import { execute, firstRow, type Work } from "../storage/database.ts";
import { digestOf, instant, MINUTE_MS } from "./secrets.ts";

export const TRIES_PER_ACCOUNT = 10;
export const TRIES_PER_ADDRESS = 50;
export const TRIES_WINDOW_MS = 15 * MINUTE_MS;

export class RateLimited extends Problem {
  readonly retryAfterSeconds: number;

  constructor(detail: string, waitMs: number) {
    super([failure("RATE_LIMITED", detail)]);
    this.retryAfterSeconds = Math.max(1, Math.ceil(waitMs / 1000));
  }
}

/** One try at an account's password. */
export interface Attempt {
  readonly email: string;
  /** The network address that it came from. */
  readonly address: string;
}

/** Hashed, because people type their password into the wrong box. */
function accountSubject(email: string): string {
  return `account ${digestOf(email.trim().toLowerCase())}`;
}

function addressSubject(address: string): string {
  return `address ${address}`;
}

function* waitFor(subject: string, allowed: number, now: number): Work<number> {
  const row = yield* firstRow("SELECT expires_at FROM _sign_in_tries WHERE subject = ? AND tries >= ?", [
    subject,
    BigInt(allowed),
  ]);
  return row ? Date.parse(String(row[0])) - now : 0;
}

/** Counts the try as failed before the password is checked, so that parallel tries all count. */
export function* countAttempt({ email, address }: Attempt, now: number): Work<void> {
  yield* execute("DELETE FROM _sign_in_tries WHERE expires_at <= ?", [instant(now)]);
  const wait = Math.max(
    yield* waitFor(accountSubject(email), TRIES_PER_ACCOUNT, now),
    yield* waitFor(addressSubject(address), TRIES_PER_ADDRESS, now),
  );
  if (wait > 0) {
    const minutes = Math.ceil(wait / MINUTE_MS);
    const when = minutes === 1 ? "a minute" : `${minutes} minutes`;
    throw new RateLimited(`Too many wrong passwords. Try again in ${when}.`, wait);
  }
  for (const subject of [accountSubject(email), addressSubject(address)]) {
    yield* execute(
      `INSERT INTO _sign_in_tries (subject, tries, expires_at) VALUES (?, 1, ?)
       ON CONFLICT (subject) DO UPDATE SET tries = _sign_in_tries.tries + 1`,
      [subject, instant(now + TRIES_WINDOW_MS)],
    );
  }
}

export function* unlockAccount(email: string): Work<void> {
  yield* execute("DELETE FROM _sign_in_tries WHERE subject = ?", [accountSubject(email)]);
}

/** The address gets only this try back, or one known password would pay for guesses at others. */
export function* forgiveAttempt({ email, address }: Attempt): Work<void> {
  yield* unlockAccount(email);
  yield* execute("UPDATE _sign_in_tries SET tries = tries - 1 WHERE subject = ? AND tries > 0", [
    addressSubject(address),
  ]);
}
