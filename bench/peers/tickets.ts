// What the two servers written by hand have in common: their routes, checks and replies.
import { hash, randomUUID } from "node:crypto";
import Fastify, { type FastifyReply, type FastifyRequest } from "fastify";

export type TicketInput = Partial<Record<"title" | "body" | "priority", string>>;
export type Stored = Required<TicketInput>;

type Route = { Params: { id: string }; Body: TicketInput };
type Soon<Result> = Result | Promise<Result>;

/** Tickets are JSON text, built in SQL. */
export interface Tickets {
  findUser(digest: string): Soon<string | undefined>;
  list(user: string): Soon<string[]>;
  get(id: string, user: string): Soon<string | undefined>;
  create(input: TicketInput, user: string): Promise<string | undefined>;
  update(id: string, input: TicketInput, user: string): Promise<string | undefined>;
}

export const PAGE = 50;
export const FIND_USER = 'SELECT u.id FROM _api_token t JOIN "user" u ON u.id = t.user_id WHERE active';

export const FOLLOW = "INSERT INTO _follow (record, user_id, following) VALUES";

/** Ninefold's own tokenizer, so that both search indexes hold the same. This file runs from bench/peers/dist. */
const { tokensOf }: { tokensOf: (form: string, text: string | null) => string | null } = await import(
  new URL("../../../dist/runtime/storage/search/tokens.js", import.meta.url).href
);

export function titleTokens(title: string | null = null): string | null {
  return tokensOf("words name 0", title);
}

export function bodyTokens(body: string | null = null): string | null {
  return tokensOf("words value 0", body);
}

const EDITABLE = ["title", "body", "priority"] as const;
const CAN = ',"_can":{"update":["title","body","priority","owner"],"delete":false,"actions":[]}}';

export function newId(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}

export function creation({ title, body, priority }: TicketInput, user: string): string {
  const set = (to: string | undefined): object => ({ from: null, to });
  return JSON.stringify({ title: set(title), body: set(body), priority: set(priority), owner: set(user) });
}

export function difference(before: Stored, after: Stored): string {
  const changed = EDITABLE.filter((name) => after[name] !== before[name]);
  return JSON.stringify(
    Object.fromEntries(changed.map((name) => [name, { from: before[name], to: after[name] }])),
  );
}

function checked(input: TicketInput): TicketInput {
  const texts = Object.entries(input).every(
    ([key, value]) => EDITABLE.some((name) => name === key) && typeof value === "string",
  );
  if (texts && ["Low", "Normal", "High", undefined].includes(input.priority)) return input;
  throw Object.assign(new Error("Invalid"), { statusCode: 422 });
}

function answer(reply: FastifyReply, status: number, json: string | undefined): string {
  reply.code(json ? status : 404).type("application/json");
  return json ? json.slice(0, -1) + CAN : "{}";
}

export async function serve(tickets: Tickets): Promise<void> {
  async function userOf(request: FastifyRequest): Promise<string> {
    const token = request.headers.authorization?.slice("Bearer ".length) ?? "";
    const user = await tickets.findUser(hash("sha256", token));
    if (!user) throw Object.assign(new Error("Sign in"), { statusCode: 401 });
    return user;
  }

  const app = Fastify();
  app.get("/api/records/ticket", async (request, reply) => {
    const items = await tickets.list(await userOf(request));
    const last = items.length > PAGE ? items[PAGE - 1]?.slice(7, 43) : undefined;
    const next = last ? `"${Buffer.from(JSON.stringify(["ticket", last])).toString("base64url")}"` : "null";
    reply.type("application/json");
    return `{"items":[${items.slice(0, PAGE).join(",")}],"next":${next}}`;
  });
  app.get<Route>("/api/records/ticket/:id", async (request, reply) =>
    answer(reply, 200, await tickets.get(request.params.id, await userOf(request))),
  );
  app.post<Route>("/api/records/ticket", async (request, reply) =>
    answer(reply, 201, await tickets.create(checked(request.body), await userOf(request))),
  );
  app.patch<Route>("/api/records/ticket/:id", async (request, reply) =>
    answer(reply, 200, await tickets.update(request.params.id, checked(request.body), await userOf(request))),
  );
  console.log(await app.listen({ host: "127.0.0.1", port: 0 }));
}
