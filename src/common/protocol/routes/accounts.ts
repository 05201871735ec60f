import type { PasswordLink } from "../accounts.ts";
import { json, type RouteTable, texts, withOptional } from "./route.ts";

/** 202 if the user has a second factor, and still has to give a code. */
const SIGNED_IN = [204, 202] as const;

/** Signing in and up, and passwords. */
export const ACCOUNT_ROUTES = {
  signIn: {
    method: "POST",
    path: "/api/session",
    access: "anyone",
    needs: "passwords",
    body: texts("email", "password"),
    statuses: SIGNED_IN,
  },
  giveCode: { method: "POST", path: "/api/session/code", access: "anyone", body: texts("code") },
  signOut: { method: "DELETE", path: "/api/session", access: "anyone" },
  signInToDemo: {
    method: "POST",
    path: "/api/demo/session",
    access: "anyone",
    needs: "demo",
    body: texts("email"),
    statuses: SIGNED_IN,
  },
  signUpToDemo: {
    method: "POST",
    path: "/api/demo/sign-up",
    access: "anyone",
    needs: "demo",
    body: withOptional(texts("name", "email"), { next: "text" }),
    reply: json<{ readonly path: string }>(),
  },
  startSso: {
    method: "GET",
    path: "/api/sso/start",
    access: "anyone",
    needs: "sso",
    query: { next: "text" },
    statuses: [303],
  },
  finishSso: {
    method: "GET",
    path: "/api/sso/callback",
    access: "anyone",
    needs: "sso",
    query: "ignored",
    statuses: [303],
  },
  setUp: {
    method: "POST",
    path: "/api/setup",
    access: "anyone",
    needs: "passwords",
    body: texts("token", "name", "email", "password"),
  },
  signUp: {
    method: "POST",
    path: "/api/sign-up",
    access: "anyone",
    needs: "signUp",
    body: withOptional(texts("name", "email"), { next: "text" }),
    statuses: [202],
  },
  verifySignUp: {
    method: "POST",
    path: "/api/sign-up/verify",
    access: "anyone",
    needs: "signUp",
    body: texts("token", "password"),
  },
  invite: {
    method: "POST",
    path: "/api/users/:id/invitation",
    access: "admin",
    needs: "passwords",
    headers: ["idempotencyKey"],
    statuses: [202],
  },
  makePasswordLink: {
    method: "POST",
    path: "/api/users/:id/password-link",
    access: "admin browser",
    needs: "passwords",
    reply: json<PasswordLink>(),
  },
  resetPassword: {
    method: "POST",
    path: "/api/password/reset",
    access: "anyone",
    needs: "passwords",
    body: withOptional(texts("email"), { next: "text" }),
    statuses: [202],
  },
  setPassword: {
    method: "POST",
    path: "/api/password",
    access: "anyone",
    needs: "passwords",
    body: withOptional(texts("token", "password"), { keepTokens: "boolean" }),
    statuses: SIGNED_IN,
  },
  changePassword: {
    method: "PUT",
    path: "/api/account/password",
    access: "browser",
    needs: "passwords",
    body: withOptional(texts("current", "password"), { keepTokens: "boolean" }),
  },
} as const satisfies RouteTable;
