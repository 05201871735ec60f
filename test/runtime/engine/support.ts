import { expect, onTestFinished } from "vitest";
import { startApp } from "../../support/app.ts";
import type { HttpClient, HttpReply } from "../../support/http.ts";
import { everythingStored } from "../../support/stored.ts";

export { everythingStored };

const HEADINGS = {
  product: "1. What the product does and for whom",
  screens: "2. Screens and routes",
  entities: "3. Entities and their fields",
  states: "4. States and transitions",
  validations: "5. Validation rules",
  grants: "6. Roles and permissions",
  calls: "7. The calls it makes",
  errors: "8. The error catalogue",
  constants: "9. Business constants and limits",
};

export type Sections = Partial<Record<keyof typeof HEADINGS, string>>;
export type Fields = Record<string, unknown>;
type Headers = Record<string, string>;
type Query = Record<string, string | number | boolean>;

/** Each run of lines with a `|` becomes a table under its first line. Short rows are padded. */
function markdown(text: string) {
  let width = 0;
  const lines = text.split("\n").flatMap((raw) => {
    const line = raw.trim();
    if (!line.includes("|")) {
      width = 0;
      return ["", line];
    }
    const cells = line.split("|");
    if (width > 0) return `| ${line}${" |".repeat(width - cells.length)} |`;
    width = cells.length;
    return ["", `| ${line} |`, `|${" --- |".repeat(width)}`];
  });
  return lines.join("\n");
}

/** Section 6 is a gap unless given, so that an Admin may do everything. */
export function specOf(sections: Sections) {
  const all = { product: "A test.", grants: "not shown", ...sections } as Sections;
  const bodies = Object.entries(HEADINGS).map(
    ([key, heading]) => `## ${heading}\n${markdown(all[key as keyof Sections] ?? "none")}`,
  );
  return ["# Test", ...bodies].join("\n\n");
}

export function queryOf(query: Query) {
  return new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
}

/** The body of a reply that must have succeeded. */
export async function ok(pending: HttpReply | Promise<HttpReply>) {
  const reply = await pending;
  expect(reply.status, reply.text).toBeLessThan(300);
  return reply.body;
}

/** A refusal in one line: `422 REQUIRED@name INVALID@size`. Success is the status alone. */
export async function outcome(pending: HttpReply | Promise<HttpReply>) {
  const { status, body } = await pending;
  if (status < 300) return String(status);
  expect(body).toMatchObject({ status, code: body.errors[0].code });
  return `${status} ${failuresOf(body.errors)}`;
}

export function failuresOf(errors: readonly { code: string; field: string | null }[]) {
  return errors.map(({ code, field }) => (field ? `${code}@${field}` : code)).join(" ");
}

/** The routes of one entity, as one client. */
export function records(client: HttpClient, entity: string) {
  const base = `/api/records/${entity}`;
  const list = (query: Query = {}) => client.get(`${base}?${queryOf(query)}`);
  return {
    list,
    get: (id: string) => client.get(`${base}/${id}`),
    create: (input: Fields = {}, headers?: Headers) => client.post(base, input, headers),
    update: (id: string, input: Fields, headers?: Headers) => client.patch(`${base}/${id}`, input, headers),
    delete: (id: string, headers?: Headers) => client.delete(`${base}/${id}`, headers),
    act: (id: string, action: string, input?: Fields, headers?: Headers) =>
      client.post(`${base}/${id}/actions/${action}`, input, headers),
    history: (id: string, query: Query = {}) => client.get(`${base}/${id}/history?${queryOf(query)}`),
    file: (id: string, file: string) => client.get(`${base}/${id}/files/${file}`),
    preview: (input: Fields) => client.post(`${base}/preview`, input),
    choices: (request: Fields) => client.post(`${base}/choices`, request),
    totals: (query: Query = {}) => client.get(`/api/totals/${entity}?${queryOf(query)}`),
    /** The id of a new record. */
    add: async (input: Fields = {}): Promise<string> => (await ok(client.post(base, input))).id,
    read: (id: string) => ok(client.get(`${base}/${id}`)),
    /** One field of each listed record. */
    column: async (field: string, query: Query = {}) =>
      (await ok(list(query))).items.map((item: Fields) => item[field]),
  };
}

export async function open(sections: Sections, options: Parameters<typeof startApp>[1] = {}) {
  const app = await startApp(specOf(sections), options);
  const admin = await app.user("admin", ["Admin"]);
  return {
    app,
    admin,
    /** An entity's routes, as the Admin. */
    of: (entity: string) => records(admin, entity),
    /** The `outcome` of a request that must leave the database as it was. */
    async refused(send: () => Promise<HttpReply>) {
      const before = await everythingStored(app);
      const told = await outcome(send());
      expect(await everythingStored(app), told).toEqual(before);
      return told;
    },
  };
}

export type Opened = Awaited<ReturnType<typeof open>>;

/** An app for one test. */
export async function start(sections: Sections, options: Parameters<typeof startApp>[1] = {}) {
  const opened = await open(sections, options);
  onTestFinished(opened.app.close);
  return opened;
}

export function times<Result>(count: number, work: (index: number) => Promise<Result>) {
  return Promise.all(Array.from({ length: count }, (_, index) => work(index)));
}

/** Whole numbers below a bound, the same for each seed. */
export function seeded(seed: number) {
  let state = seed;
  return (bound: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

export const NO_SUCH_ID = "00000000-0000-7000-8000-000000000000";
