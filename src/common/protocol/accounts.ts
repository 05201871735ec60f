import type { Reference } from "./records.ts";

export const MIN_PASSWORD_LENGTH = 10;

export interface SignInRequest {
  readonly email: string;
  readonly password: string;
}

export interface DemoSignInRequest {
  readonly email: string;
}

/** Makes the first Admin. The token is from the link `/_/setup#token`. */
export interface SetupRequest {
  readonly token: string;
  readonly name: string;
  readonly email: string;
  readonly password: string;
}

/** A path that works once: `/_/password#token`. */
export interface PasswordLink {
  readonly path: string;
  readonly expiresAt: string;
}

export interface NewPassword {
  readonly password: string;
  /** Unless this is true, the user's API tokens are revoked. */
  readonly keepTokens?: boolean | null;
}

/** The token is from a password link. */
export interface SetPasswordRequest extends NewPassword {
  readonly token: string;
}

export interface ChangePasswordRequest extends NewPassword {
  readonly current: string;
}

export interface ApiTokenRequest {
  readonly name: string;
  /** An instant. Without one, the token lasts until it is revoked. */
  readonly expiresAt?: string | null;
}

export interface ApiToken {
  readonly id: string;
  readonly name: string;
  readonly createdAt: string;
  /** Null if no use has been recorded. */
  readonly lastUsedAt: string | null;
  readonly expiresAt: string | null;
}

/** The secret is shown this once. */
export interface NewApiToken extends ApiToken {
  readonly token: string;
}

export interface PasswordResetRequest {
  readonly email: string;
  /** The path of the page on which the mailed link ends. */
  readonly next?: string | null;
}

export interface SignUpRequest extends PasswordResetRequest {
  readonly name: string;
}

/** The token is from the mailed link, `/_/verify#token`. */
export interface VerifySignUpRequest {
  readonly token: string;
  readonly password: string;
}

/** How people sign in to this app. */
export interface SignInDescription {
  readonly passwords: boolean;
  /** What to call the identity provider; null without single sign-on. */
  readonly provider: string | null;
  /** This browser has begun to sign in, and has yet to give the code of its second factor. */
  readonly awaitsCode: boolean;
}

/** From an authenticator app, or a recovery code. */
export interface CodeRequest {
  readonly code: string;
}

export interface BrowserSession {
  readonly id: string;
  /** Such as `Firefox`; null if it did not say. */
  readonly browser: string | null;
  readonly system: string | null;
  readonly createdAt: string;
  readonly current: boolean;
}

/** The ways in which a user can sign in. */
export interface AccountSecurity {
  readonly password: boolean;
  readonly singleSignOn: boolean;
  readonly secondFactor: boolean;
  readonly recoveryCodesLeft: number;
}

/** The unfinished records that name a user or wait for them. */
export interface HeldWork {
  readonly items: readonly HeldRecords[];
  /** How many more there are, in records or fields that the caller may not read. */
  readonly hidden: number;
}

export interface HeldRecords {
  readonly entity: string;
  /** The field that names the user; null for the records on which they can take an action. */
  readonly field: string | null;
  readonly count: number;
  /** The first few. */
  readonly records: readonly Reference[];
}

/** Someone who has no password leaves it out, and must have signed in a moment ago. */
export interface EnrolmentRequest {
  readonly password?: string | null;
}

/** A new second factor, which has no effect until a code confirms it. */
export interface Enrolment {
  readonly secret: string;
  /** The `otpauth:` URI that a QR code carries. */
  readonly uri: string;
}

/** They are shown this once. */
export interface RecoveryCodes {
  readonly recoveryCodes: readonly string[];
}

/** Operations in a User's history, which that user and Admin alone see. No action can have such a name. */
const ACCOUNT_EVENTS = [
  "_password_set",
  "_password_changed",
  "_password_link_made",
  "_invited",
  "_second_factor_on",
  "_second_factor_off",
  "_second_factor_reset",
  "_recovery_code_used",
  "_token_made",
  "_token_revoked",
  "_sso_linked",
  "_sso_unlinked",
  "_erased",
] as const;

export type AccountEvent = (typeof ACCOUNT_EVENTS)[number];

export function isAccountEvent(operation: string): operation is AccountEvent {
  return ACCOUNT_EVENTS.some((event) => event === operation);
}

/** Why single sign-on sent someone back to `/_/sign-in?failure=…`. */
export type SsoFailure =
  | "expired"
  | "denied"
  | "provider"
  | "unverified"
  | "domain"
  | "groups"
  | "uninvited"
  | "taken"
  | "inactive"
  | "refused";

/** Where to go after signing in: `next` if it is a path of this app, and otherwise home. */
export function ownPath(next: unknown): string {
  // Browsers read a backslash as a slash, and skip tabs and line breaks.
  return typeof next === "string" && /^\/(?![/\\])[!-~]{0,2000}$/.test(next) ? next : "/";
}
