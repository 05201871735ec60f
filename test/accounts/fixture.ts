import { onTestFinished } from "vitest";
import { manualClock, notesSpec, PASSWORD } from "../server/fixture.ts";
import { startApp } from "../support/app.ts";
import { type HttpClient, withCookie } from "../support/http.ts";

/** A fresh app for one test, with a clerk who has a password. */
export async function startWithAnn(options: Parameters<typeof startApp>[1] = {}) {
  const { clock, advance } = manualClock();
  const app = await startApp(notesSpec(), { clock, ...options });
  onTestFinished(app.close);
  const ann = await app.user("ann", ["Clerk"], { password: PASSWORD });
  const signIn = (password = PASSWORD, email = ann.email, headers: Record<string, string> = {}) =>
    app.anonymous.post("/api/session", { email, password }, headers);
  const browser = async () => withCookie(app.url, await signIn());
  return { app, ann, advance, signIn, browser };
}

export async function whoIs(client: HttpClient) {
  return (await client.get("/api/app")).body.user?.email ?? null;
}

export function statuses(replies: readonly { status: number }[]) {
  const counts: Record<number, number> = {};
  for (const { status } of replies) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

export function times<Result>(count: number, work: (index: number) => Promise<Result>) {
  return Promise.all(Array.from({ length: count }, (_, index) => work(index)));
}
