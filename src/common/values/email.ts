import { composed } from "./text.ts";

const MAX_EMAIL_LENGTH = 254;

// No quoting, comments or separators, so that one value can never address two mailboxes.
const EMAIL = /^[^\s\p{C}@,;:<>()[\]\\"]+@[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)*$/u;

export function isEmailAddress(text: string): boolean {
  return text.length <= MAX_EMAIL_LENGTH && EMAIL.test(text);
}

/** How a user's address may be stored, likeliest first. One from format version 1 may have its accents apart. */
export function storedSpellings(email: string): string[] {
  const typed = email.trim().toLowerCase();
  if (typed.length > MAX_EMAIL_LENGTH) return [typed];
  return [...new Set([typed, composed(typed), typed.normalize("NFD")])];
}
