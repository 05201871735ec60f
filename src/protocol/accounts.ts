export const MIN_PASSWORD_LENGTH = 10;

/** `POST /api/session` signs in and `DELETE /api/session` signs out; both give 204. */
export interface SignInRequest {
  readonly email: string;
  readonly password: string;
}

/** `POST /api/demo/session`, under `--demo` alone; 204. */
export interface DemoSignInRequest {
  readonly email: string;
}

/** `POST /api/setup` makes the first Admin and signs them in; 204. The page is `/_/setup#token`. */
export interface SetupRequest {
  readonly token: string;
  readonly name: string;
  readonly email: string;
  readonly password: string;
}

/** `POST /api/users/{id}/password-link`, for Admin: a one-time path, `/_/password#token`. */
export interface PasswordLink {
  readonly path: string;
  readonly expiresAt: string;
}

/** `POST /api/password` uses up such a link and signs its owner in; 204. */
export interface SetPasswordRequest {
  readonly token: string;
  readonly password: string;
}

/** `PUT /api/account/password`; 204. */
export interface ChangePasswordRequest {
  readonly current: string;
  readonly password: string;
}

/** `GET /api/account/tokens` gives `{ items }`; `DELETE /api/account/tokens/{id}` revokes one. */
export interface ApiToken {
  readonly id: string;
  readonly name: string;
  readonly createdAt: string;
}

/** `POST /api/account/tokens` with `{ name }`; 201. The secret is shown this once. */
export interface NewApiToken extends ApiToken {
  readonly token: string;
}

/**
 * `POST /api/password/reset` mails a password link to the account, if there is one; 202 either way.
 * `POST /api/users/{id}/invitation`, for Admin and with no body, mails one as an invitation; 202.
 */
export interface PasswordResetRequest {
  readonly email: string;
}

/**
 * `POST /api/sign-up`, where the specification opens it; 202 whether or not the address has an
 * account. The mail holds a link, `/_/verify#token`.
 */
export interface SignUpRequest {
  readonly name: string;
  readonly email: string;
}

/** `POST /api/sign-up/verify` uses up that link, makes the account and signs its owner in; 204. */
export interface VerifySignUpRequest {
  readonly token: string;
  readonly password: string;
}
