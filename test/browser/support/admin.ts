import type { Page } from "@playwright/test";
import type { Server } from "./server.ts";
import { call } from "./test.ts";

/** For a server that is no demo: makes its first Admin, or signs that Admin in. */
export async function signInAsAdmin(page: Page, server: Server) {
  const account = { email: "admin@example.com", password: "a long enough phrase" };
  if (!(await call(page, "GET", "app")).needsAdmin) return call(page, "POST", "session", account);
  const token = new URL(await server.nextLine()).hash.slice(1);
  return call(page, "POST", "setup", { ...account, name: "First Admin", token });
}
