import { hash, randomBytes } from "node:crypto";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** 256 random bits, safe in a URL, a header and a cookie. */
export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** A secret is too long to guess, so a fast hash protects it as well as a slow one would. */
export function digestOf(secret: string): string {
  return hash("sha256", secret);
}

/** How the account tables store a moment. */
export function instant(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}
