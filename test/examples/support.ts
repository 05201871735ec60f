import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { startApp } from "../support/app.ts";
import { testClock } from "../support/clock.ts";
import type { HttpClient, HttpReply } from "../support/http.ts";
import { startSmtp } from "../support/smtp.ts";

export const examplePath = (name: string) =>
  fileURLToPath(new URL(`../../examples/${name}.md`, import.meta.url));

/** An example as it is shipped. */
export const startExample = (name: string, env: Record<string, string> = {}) =>
  startSpecification(readFileSync(examplePath(name), "utf8"), { env });

/** The `markdown` code blocks of a page in docs/how-to, run as one specification, which must have no warning. */
export function startHowTo(page: string, options: StartOptions = {}) {
  const text = readFileSync(new URL(`../../docs/how-to/${page}.md`, import.meta.url), "utf8");
  const specification = [...text.matchAll(/^```markdown\n(.*?)^```/gms)].map(([, block]) => block).join("\n");
  expect(compileSpec(specification).diagnostics).toEqual([]);
  return startSpecification(specification, options);
}

interface StartOptions {
  /** Where the clock stands at first: by default, at Monday 2 March 2026, 14:00 UTC. */
  readonly at?: string;
  readonly env?: Record<string, string>;
}

/** An app for one test, with a real mail server, on a clock that only the test moves. */
export async function startSpecification(
  specification: string,
  { at = "2026-03-02T14:00:00Z", env = {} }: StartOptions = {},
) {
  const clock = testClock(at);
  const smtp = await startSmtp();
  const app = await startApp(specification, {
    clock: clock.now,
    env: { SMTP_URL: smtp.url, MAIL_FROM: "app@example.com", ...env },
  });
  onTestFinished(async () => {
    await app.close();
    await smtp.close();
  });
  let seen = 0;

  /** Lets time pass, and gives the mail that is new since the last wait, as sorted `address: subject` lines. */
  async function wait(milliseconds = 0) {
    clock.advance(milliseconds);
    await app.jobs.runDue();
    const fresh = smtp.mails.slice(seen);
    seen = smtp.mails.length;
    return fresh.flatMap(({ recipients, subject }) => recipients.map((to) => `${to}: ${subject}`)).sort();
  }

  const waitUntil = (instant: string) => wait(Date.parse(instant) - clock.now());
  const mailAbout = (words: string) => smtp.mails.findLast(({ subject }) => subject.includes(words));
  return { app, clock, smtp, wait, waitUntil, mailAbout };
}

/** The body of a reply that must be a success. */
export async function ok(pending: Promise<HttpReply>) {
  const { status, text, body } = await pending;
  expect(status, text).toBeLessThan(300);
  return body;
}

export async function refusal(pending: Promise<HttpReply>) {
  const { status, body } = await pending;
  return `${status} ${body?.code}`;
}

/** Gives the new record's id and path. */
export async function create(client: HttpClient, entity: string, values: object) {
  const { id }: { id: string } = await ok(client.post(`/api/records/${entity}`, values));
  return { id, path: `/api/records/${entity}/${id}` };
}

export const act = (client: HttpClient, { path }: { path: string }, action: string, values = {}) =>
  client.post(`${path}/actions/${action}`, values);

export async function list(client: HttpClient, entity: string, query: Record<string, string> = {}) {
  return (await ok(client.get(`/api/records/${entity}?${new URLSearchParams(query)}`))).items;
}

/** The titles that a picker offers. */
export async function choices(client: HttpClient, entity: string, request: object) {
  const { items } = await ok(client.post(`/api/records/${entity}/choices`, request));
  return items.map(({ title }: { title: string }) => title).sort();
}

/** The text of every reply, refusals too, that the reading routes give this client for these records. */
export async function everythingShown(client: HttpClient, paths: readonly string[]) {
  const routes = new Set(["/api/app", "/api/operations/calls", "/api/operations/outbox"]);
  for (const path of paths) {
    const entity = path.split("/")[3];
    for (const end of ["", "?view=true", "/history", "/jobs"]) routes.add(path + end);
    routes.add(`/api/records/${entity}?limit=500`);
    routes.add(`/api/totals/${entity}?measure=count&by=created_by`);
  }
  const texts: string[] = [];
  for (const route of routes) {
    const { status, text } = await client.get(route);
    expect([200, 401, 403, 404], `${route}: ${text}`).toContain(status);
    texts.push(text);
  }
  for (const path of paths) {
    const [, , , entity, id] = path.split("/");
    texts.push((await client.post(`/api/records/${entity}/preview`, { id })).text);
  }
  return texts.join("\n");
}
