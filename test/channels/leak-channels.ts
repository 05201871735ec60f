import fc from "fast-check";
import { operator } from "../../src/runtime/engine/api.ts";
import { queryOf, records } from "../runtime/engine/support.ts";
import { sendImport } from "../services/transfer/support.ts";
import type { TestUser } from "../support/app.ts";
import type { HttpClient, HttpReply } from "../support/http.ts";
import { linkTo } from "../support/links.ts";
import { handIn, mailAbout } from "../support/mail-in.ts";
import { connectMcp } from "../support/mcp.ts";
import { message } from "../support/messages.ts";
import { WORDS, type World } from "./leak-fixture.ts";

/** Asks one thing of one world, and gives every reply. */
export type Question = (client: TestUser, world: World) => Promise<HttpReply | HttpReply[]>;

function channel<Input>(
  inputs: fc.Arbitrary<Input>,
  ask: (input: Input, ...where: Parameters<Question>) => ReturnType<Question>,
) {
  return inputs.map((input) => ({ input, ask: ((client, world) => ask(input, client, world)) as Question }));
}

const oneOf = (list: string) => fc.constantFrom(...list.split(/\s*;\s*/));
const phrase = (...pieces: (string | fc.Arbitrary<unknown>)[]) =>
  fc
    .tuple(...pieces.map((each) => (typeof each === "string" ? fc.constant(each) : each)))
    .map((all) => all.join(""));

const word = fc.constantFrom(...WORDS);
/** Words, whole titles, numbers, amounts and choices. */
const sought = fc.oneof(
  word,
  oneOf("amber once more; birch once more; 1; 3; 6; $2.00; 7.00; large; open; boss"),
);
const text = oneOf("name; secret; echo; twin.name; twin.secret; twin.twin.name; created_by.motto");
const number = oneOf("size; cost; twin.size; twin.cost");
const list = oneOf("friends; twins; Order; twin.friends; twin.twins");
const comparison = fc.oneof(
  phrase(text, oneOf(' = "; != "; < "'), word, '"'),
  phrase(text, " = null"),
  phrase("contains(", text, oneOf(', "r"); , "E")')),
  phrase(number, oneOf("=; <; >"), fc.nat(5)),
);
const { rule } = fc.letrec<{ rule: string }>((tie) => ({
  rule: fc.oneof(
    { maxDepth: 2 },
    comparison,
    phrase("count(", list, ") > ", fc.nat(10)),
    phrase(
      oneOf("sum(lines.margin); count(lines); count(twin.lines); sum(friends.size); count(Line)"),
      " > ",
      fc.nat(6),
    ),
    phrase("(", oneOf("some; every"), " x in ", list, " satisfies x.", text, ' = "', word, '")'),
    phrase("count(", list, "[", comparison, "]) > ", fc.nat(2)),
    phrase("not(", tie("rule"), ")"),
    phrase("(", tie("rule"), ") ", oneOf("and; or"), " (", tie("rule"), ")"),
  ),
}));
const key = phrase(fc.constantFrom("", "-"), fc.oneof(text, number, oneOf("twin; owner; version")));
const sort = fc.uniqueArray(key, { minLength: 1, maxLength: 2 }).map(String);
const filter = fc.oneof({ arbitrary: fc.record({ where: rule }), weight: 3 }, fc.record({ search: sought }));
const anyRecord = fc.nat(17);
const ownRecord = fc.constantFrom(0, 1, 2, 4, 5, 6);

async function pages(client: HttpClient, path: string, query: Record<string, string | number | boolean>) {
  const replies = [await client.get(`${path}?${queryOf(query)}`)];
  for (let after = replies[0].body.next; after; after = replies.at(-1)?.body.next)
    replies.push(await client.get(`${path}?${queryOf({ ...query, after })}`));
  return replies;
}

/** A tool's result, in the form of a reply of the API. */
async function toolReply(
  { token }: TestUser,
  { app }: World,
  tool: string,
  input: Record<string, unknown>,
): Promise<HttpReply> {
  const { client, call } = await connectMcp(app.url, token, { pin: "2026-07-28" });
  const { isError, text, body } = await call(tool, input).finally(() => client.close());
  return {
    status: isError ? body.status : 200,
    headers: new Headers(),
    bytes: Buffer.from(text),
    text,
    body,
  };
}

const ORDERS = "/api/records/order";
const orders = (client: HttpClient) => records(client, "order");

/** A new reading channel joins with one entry. */
export const READING_CHANNELS = {
  get: channel(anyRecord, (at, client, { ids }) => client.get(`${ORDERS}/${ids[at]}?view=true`)),
  filter: channel(filter, (query, client) => orders(client).list(query)),
  count: channel(filter, (query, client) => orders(client).list({ ...query, limit: 0, count: true })),
  "sort and cursor": channel(sort, (keys, client) => pages(client, ORDERS, { sort: keys, limit: 3 })),
  "sort through an index": channel(key, async (sort, client, { app }) => {
    const before = await orders(client).list({ sort, limit: 1 });
    await app.engine.orderIndexes.idle();
    return [before, ...(await pages(client, ORDERS, { sort, limit: 3 }))];
  }),
  screen: channel(filter, (query, client) => pages(client, ORDERS, { ...query, screen: "linked", limit: 5 })),
  "board lanes": channel(
    fc.oneof(
      fc.tuple(fc.constant("grades"), fc.option(word, { freq: 2 })),
      fc.tuple(fc.constant("flags"), fc.constantFrom(true, false, null)),
      fc.tuple(fc.constant("sizes"), fc.constantFrom("Small", "Large", null)),
      fc.tuple(fc.constant("twins"), fc.option(anyRecord, { freq: 3 })),
      fc.tuple(fc.constant("states"), fc.constant("Open")),
    ),
    ([screen, key], client, { ids }) => {
      const lane = JSON.stringify(typeof key === "number" ? ids[key] : key);
      return pages(client, ORDERS, { screen, lane, limit: 3, count: true });
    },
  ),
  parts: channel(
    fc.oneof(
      fc.record({ sort: oneOf("margin; -order.secret; what") }),
      fc.record({ where: phrase("margin > ", fc.nat(4)) }),
    ),
    (query, client) => records(client, "line").list({ ...query, count: true }),
  ),
  totals: channel(
    fc.tuple(filter, oneOf("count; sum:cost; max:size; mean:size"), oneOf("secret; name; twin; size; owner")),
    ([query, measure, by], client) => orders(client).totals({ ...query, measure, by }),
  ),
  "totals from summaries": channel(
    fc.oneof(
      fc.tuple(
        fc.constant("order"),
        oneOf("graded; costly; sized; whispered; paired"),
        oneOf('; ; grade = "amber"; flagged; secret < "c"'),
      ),
      fc.tuple(fc.constant("line"), oneOf("margins; lines"), oneOf('; order.grade = "amber"')),
    ),
    ([entity, tile, where], client) => records(client, entity).totals({ tile, where }),
  ),
  history: channel(anyRecord, (at, client, { ids }) =>
    pages(client, `${ORDERS}/${ids[at]}/history`, { limit: 1 }),
  ),
  choices: channel(
    fc.tuple(ownRecord, oneOf("twin; rival"), fc.option(sought, { nil: undefined })),
    ([at, field, search], client, { ids }) => orders(client).choices({ id: ids[at], field, search }),
  ),
  preview: channel(
    fc.tuple(ownRecord, anyRecord, fc.constantFrom(-1, 1)),
    ([at, twin, size], client, { ids }) => orders(client).preview({ id: ids[at], twin: ids[twin], size }),
  ),
  files: channel(fc.tuple(fc.nat(7), fc.nat(1)), ([at, which], client, { ids, files }) =>
    orders(client).file(ids[at], files[2 * at + which]),
  ),
  // The same content gives the same bytes.
  documents: channel(anyRecord, (at, client, { ids }) => client.get(`${ORDERS}/${ids[at]}/documents/sheet`)),
  "private links": channel(
    fc.tuple(fc.nat(9), anyRecord),
    async ([at, other], client, { app, boss, ids }) => {
      const holder = await linkTo(app, "order", ids[at], client === boss ? "Boss" : "Clerk", client.email);
      const paths = [`${ids[at]}?view=true`, `${ids[at]}/documents/sheet`, ids[other]];
      return Promise.all(paths.map((path) => holder.get(`${ORDERS}/${path}`)));
    },
  ),
  "calendar feeds": channel(fc.constant(null), async (_, client, { app }) => {
    const { id, url } = (await client.post("/api/feeds", { screen: "diary" })).body;
    const reply = await app.anonymous.get(new URL(url).pathname);
    await client.delete(`/api/feeds/${id}`);
    return { ...reply, text: reply.text.replaceAll("\r\n ", "").replaceAll(new URL(url).origin, "") };
  }),
  // Someone who was mailed an order's secret answers, and quotes it. The clerk reads answers, but not their quotations.
  "mail in": channel(
    fc.tuple(
      fc.nat(9),
      oneOf("Thanks; Refuse"),
      oneOf("> ; From: Desk\nSent: Monday\nSubject: Order\n\n"),
      word,
    ),
    async ([at, words, quoting, search], client, { app, boss, ids }) => {
      const { secret, cost } = await orders(boss).read(ids[at]);
      const headers = { "In-Reply-To": await mailAbout(app.engine, ids[at]) };
      await handIn(app.engine, message(headers, `${words}\n\n${quoting}${secret} ${cost}`));
      const answers = records(client, "answer");
      const found = await answers.list({ sort: "-created_at", limit: 1, count: true });
      const histories = found.body.items.map(({ id }) => answers.history(id));
      return [found, ...(await Promise.all(histories)), await answers.list({ search })];
    },
  ),
  jobs: channel(anyRecord, (at, client, { ids }) => client.get(`${ORDERS}/${ids[at]}/jobs`)),
  "error messages": channel(
    fc.tuple(anyRecord, fc.option(anyRecord, { freq: 2 })),
    ([at, twin], client, { ids }) =>
      orders(client).update(ids[at], { size: -1, twin: twin === null ? undefined : ids[twin] }),
  ),
  export: channel(fc.tuple(filter, sort), ([query, keys], client) =>
    client.get(`/api/export/order?${queryOf({ ...query, sort: keys })}`),
  ),
  import: channel(
    fc.tuple(anyRecord, oneOf("secret; twin; name"), word),
    ([at, field, value], client, { ids }) =>
      sendImport(
        client,
        "order",
        at % 2 ? `id,${field}\n${ids[at]},${value}` : `${field},size\n${value},-1`,
        { dryRun: true, match: at % 2 ? undefined : field },
      ),
  ),
  "MCP lists": channel(fc.tuple(filter, sort), ([query, keys], client, world) =>
    toolReply(client, world, "list_order", { ...query, sort: keys, count: true }),
  ),
  "MCP records": channel(fc.tuple(anyRecord, fc.boolean()), ([at, reads], client, world) =>
    toolReply(client, world, reads ? "get_order" : "update_order", {
      id: world.ids[at],
      ...(!reads && { size: -1 }),
    }),
  ),
  comments: channel(anyRecord, (at, client, { ids }) => client.get(`${ORDERS}/${ids[at]}/comments`)),
  inbox: channel(fc.tuple(fc.integer({ min: 3, max: 9 }), fc.boolean()), ([limit, unread], client) =>
    pages(client, "/api/inbox", { limit, unread }),
  ),
  "unread items": channel(fc.option(anyRecord, { freq: 2 }), (at, client, { ids }) =>
    client.get(at === null ? "/api/inbox/summary" : `${ORDERS}/${ids[at]}/following`),
  ),
  // Someone who reads everything quotes a record in a view, and shares it with everyone.
  "shared views": channel(
    fc.tuple(fc.nat(9), oneOf("name; secret; size; cost"), fc.boolean()),
    async ([at, field, searches], client, { boss, sharer, ids }) => {
      const value = (await orders(boss).read(ids[at]))[field];
      const quoted = searches ? { search: `${value}` } : { where: `${field} = ${JSON.stringify(value)}` };
      await sharer.post("/api/views", { name: "Seen", entity: "order", sharedWith: "Member", ...quoted });
      return client.get("/api/views");
    },
  ),
  "search everywhere": channel(sought, (search, client) => client.get(`/api/search?${queryOf({ search })}`)),
  waiting: channel(fc.constant(null), (_, client) => client.get("/api/waiting")),

  "preview of a create": channel(fc.integer({ min: -1, max: 6 }), (amount, client, { firm }) =>
    records(client, "bid").preview({ amount, firm }),
  ),
  "error messages of a create": channel(fc.boolean(), (isBid, client, { firm }) =>
    isBid ? records(client, "bid").create({ amount: -1, firm }) : records(client, "pass").create({ firm }),
  ),
  "dry run of an import": channel(fc.nat(6), (amount, client) =>
    sendImport(client, "bid", `amount,firm\n${amount},Other`, { dryRun: true }),
  ),
  "input that would widen access": channel(fc.boolean(), (picks, client, { firm }) =>
    picks
      ? records(client, "pass").choices({ field: "file", input: { firm } })
      : records(client, "pass").preview({ firm }),
  ),
  "one's own User": channel(fc.constant(null), async (_, client, { firm, app, boss }) => {
    // The Boss is let in by the operator, to show what the clerk would hear.
    if (client === boss) await app.engine.update(operator("cli"), "user", boss.id, { firm });
    await records(client, "user").update(client.id, { firm });
    return records(client, "memo").list();
  }),
  "actors in history": channel(fc.integer({ min: 1, max: 5 }), (limit, client, { paper }) =>
    pages(client, `/api/records/paper/${paper}/history`, { limit }),
  ),
  "creators of records": channel(
    fc.tuple(oneOf("notice; review"), fc.nat(4)),
    async ([entity, way], client, world) => {
      const made = records(client, entity);
      const [id] = await made.column("id");
      return [
        () => Promise.all([made.get(id), made.history(id)]),
        () => made.list({ where: 'starts with(created_by.name, "referee")', sort: "created_by" }),
        () => made.totals({ by: "created_by" }),
        () => client.get(`/api/export/${entity}`),
        () => toolReply(client, world, `list_${entity}`, {}),
      ][way]();
    },
  ),
  "people to mention": channel(oneOf("paper; notice; review"), async (entity, client) => {
    const [id] = await records(client, entity).column("id");
    return client.get(`/api/records/${entity}/${id}/people?search=referee`);
  }),
};
