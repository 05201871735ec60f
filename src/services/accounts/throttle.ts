import { type Message, type ServerMessages, translate } from "../../common/i18n/server.ts";
import { MINUTE_MS } from "../../common/values/duration.ts";
import { composed } from "../../common/values/text.ts";
import { instant } from "../../common/values/time.ts";
import { failure, Problem } from "../../runtime/engine/index.ts";
import { execute, firstRow, type Work } from "../../runtime/storage/database.ts";
import { digestOf } from "./secrets.ts";

export const TRIES_PER_ACCOUNT = 10;
export const TRIES_PER_ADDRESS = 50;
export const TRIES_WINDOW_MS = 15 * MINUTE_MS;

export class RateLimited extends Problem {
  readonly retryAfterSeconds: number;

  constructor(detail: Message, waitMs: number) {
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
  return `account ${digestOf(composed(email.trim().toLowerCase()))}`;
}

function addressSubject(address: string): string {
  return `address ${address}`;
}

/** A fixed-window rate limit. The window opens at the first try. */
export interface RateLimit {
  readonly subject: string;
  readonly tries: number;
  readonly windowMs: number;
  /** What the caller is told once it is used up. */
  readonly refusal: Message;
}

function tryAgain(t: ServerMessages, waitMs: number): string {
  const minutes = Math.ceil(waitMs / MINUTE_MS);
  return minutes > 90 ? t.tooMany.waitHours(Math.ceil(minutes / 60)) : t.tooMany.waitMinutes(minutes);
}

/** Counts one try against each limit, or refuses and counts none. */
export function* consume(limits: readonly RateLimit[], now: number): Work<void> {
  yield* execute("DELETE FROM _tries WHERE expires_at <= ?", [instant(now)]);
  let longest: { wait: number; refusal: Message } = { wait: 0, refusal: "" };
  for (const { subject, tries, refusal } of limits) {
    const sql = "SELECT expires_at FROM _tries WHERE subject = ? AND tries >= ?";
    const row = yield* firstRow(sql, [subject, BigInt(tries)]);
    const wait = row ? Date.parse(String(row[0])) - now : 0;
    if (wait > longest.wait) longest = { wait, refusal };
  }
  if (longest.wait > 0) {
    const { refusal, wait } = longest;
    throw new RateLimited((t) => `${translate(refusal, t)} ${tryAgain(t, wait)}`, wait);
  }
  for (const { subject, windowMs } of limits) {
    yield* execute(
      `INSERT INTO _tries (subject, tries, expires_at) VALUES (?, 1, ?)
       ON CONFLICT (subject) DO UPDATE SET tries = _tries.tries + 1`,
      [subject, instant(now + windowMs)],
    );
  }
}

/** Counts the try as failed before the password is checked, so that parallel tries all count. */
export function countAttempt({ email, address }: Attempt, now: number): Work<void> {
  const refusal: Message = (t) => t.tooMany.passwords;
  const guesses = { windowMs: TRIES_WINDOW_MS, refusal };
  return consume(
    [
      { ...guesses, subject: accountSubject(email), tries: TRIES_PER_ACCOUNT },
      { ...guesses, subject: addressSubject(address), tries: TRIES_PER_ADDRESS },
    ],
    now,
  );
}

export function* unlockAccount(email: string): Work<void> {
  yield* execute("DELETE FROM _tries WHERE subject = ?", [accountSubject(email)]);
}

/** The address gets only this try back, or one known password would pay for guesses at others. */
export function* refundAttempt({ email, address }: Attempt): Work<void> {
  yield* unlockAccount(email);
  yield* execute("UPDATE _tries SET tries = tries - 1 WHERE subject = ? AND tries > 0", [
    addressSubject(address),
  ]);
}
