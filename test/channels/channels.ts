import type { Job } from "../../src/common/protocol/jobs.ts";
import { execute } from "../../src/runtime/storage/database.ts";
import { type Fields, ok, records } from "../runtime/engine/support.ts";
import { mcpOf } from "../server/api-schema/support.ts";
import { sendImport } from "../services/transfer/support.ts";
import { openStream } from "../support/events.ts";
import type { HttpClient, HttpReply } from "../support/http.ts";
import { linkTo } from "../support/links.ts";
import { handIn } from "../support/mail-in.ts";
import { message } from "../support/messages.ts";
import { sendWebhook } from "../support/receiver.ts";
import { type Fixture, HIDDEN_FIELD, HIDDEN_ROW, VISIBLE } from "./fixture.ts";

/** A way in, used by the clerk. A new channel joins every test by an entry in `CHANNELS`. */
export interface Channel {
  readonly name: string;
  /** All that the channel tells about these orders, or about orders at large, as text. */
  readonly look?: (fixture: Fixture, ids: readonly string[]) => Promise<string>;
  /** Tries to change an order. Gives the code of the refusal, or null. */
  readonly change?: (fixture: Fixture, id: string, input: Fields) => Promise<string | null>;
  /** The fields that `change` can carry, if not all. */
  readonly carries?: readonly string[];
  /** The code for a closed order, if not FORBIDDEN. */
  readonly locked?: string;
  /** The code for a hidden order, if not NOT_FOUND. */
  readonly missing?: string;
  /** Whether even an allowed change stores nothing. */
  readonly dry?: boolean;
  /** Whether even a refused change leaves something behind, such as its job or the link that it came by. */
  readonly queued?: boolean;
  /** Whether it acts for the specification, from which no row is hidden. */
  readonly seesAll?: boolean;
}

const WORDS = [VISIBLE, HIDDEN_FIELD, HIDDEN_ROW];

async function texts(replies: readonly Promise<HttpReply>[]) {
  const all = await Promise.all(replies);
  const broken = all.find(({ status }) => status === 400 || status >= 500);
  if (broken) throw new Error(broken.text);
  return all.map(({ text }) => text).join("\n");
}

async function codeOf(pending: Promise<HttpReply>) {
  const { status, body } = await pending;
  return status < 300 ? (body._errors?.[0]?.code ?? null) : body.code;
}

/** The words for which a question finds something. */
async function found(count: (word: string) => Promise<number>) {
  const counts = await Promise.all(WORDS.map(count));
  return WORDS.filter((_, index) => counts[index] !== 0).join(" ");
}

const orders = ({ clerk }: Fixture) => records(clerk, "order");

function recordChannel(name: string, clientOf: (fixture: Fixture) => HttpClient): Channel {
  return {
    name,
    look(fixture, ids) {
      const order = records(clientOf(fixture), "order");
      const lists = [
        order.list(),
        order.list({ screen: "linked" }),
        records(clientOf(fixture), "line").list(),
      ];
      return texts([
        ...lists,
        ...ids.flatMap((id) => [
          order.get(`${id}?view=true`),
          order.update(id, { size: -1 }),
          order.update(id, { size: 100 }),
        ]),
      ]);
    },
    change: (fixture, id, input) => codeOf(records(clientOf(fixture), "order").update(id, input)),
  };
}

/** The clerk makes a chore, which changes the order later and as nobody. */
function choreChannel(name: string, way: "timer" | "call"): Channel {
  async function chore({ app, clerk }: Fixture, target: string, amount: unknown) {
    const reply = await records(clerk, "chore").create({ name: VISIBLE, way, target, amount });
    await app.jobs.runDue();
    return reply;
  }
  return {
    name,
    async look(fixture, ids) {
      const made = await Promise.all(ids.map((id) => chore(fixture, id, -1)));
      const own = made.flatMap(({ body }) =>
        body.id ? fixture.clerk.get(`/api/records/chore/${body.id}/jobs`) : [],
      );
      return texts([...own, fixture.admin.get(`/api/operations/${way}s`)]);
    },
    async change(fixture, id, { size }) {
      const { body } = await chore(fixture, id, size);
      if (body.code) return body.code;
      const { items }: { items: Job[] } = await ok(
        fixture.admin.get(`/api/operations/${way}s?status=retrying`),
      );
      const failed = items.find(({ record }) => record?.id === body.id);
      return failed ? String(failed.tries[0]?.outcome.match(/[A-Z_]+(?=:)/)) : null;
    },
    carries: ["size"],
    locked: "WRONG_STATE",
    missing: "INVALID",
    queued: true,
  };
}

/** The clerk makes a chore for the next run, which is brought forward. Gives what Admin is told of a failure. */
async function scheduled({ app, clerk, admin }: Fixture, target: string, amount: unknown): Promise<string> {
  const { body } = await records(clerk, "chore").create({ name: VISIBLE, way: "schedule", target, amount });
  if (body.code) return body.code;
  const change = (sql: string) => app.engine.database.write(() => execute(sql));
  await change("UPDATE _schedule SET due_at = '2000-01-01T00:00:00.000Z'");
  await app.jobs.runDue();
  await change("DELETE FROM chore");
  const { items }: { items: Job[] } = await ok(admin.get("/api/operations/schedules?status=retrying"));
  return items[0]?.tries[0]?.outcome ?? "";
}

const resized = ({ app }: Fixture, id: string, size: unknown) =>
  sendWebhook(`${app.url}/hooks/resized`, { id, size });

/** What Admin is told of a message that asks for this size. */
async function mailed({ app, admin }: Fixture, id: string, size: unknown): Promise<string> {
  await handIn(app.engine, message({ Subject: id }, String(size)));
  return (await ok(admin.get("/api/operations/calls?search=Mailed"))).items[0].tries[0].outcome;
}

/** A link to the order that has gone to the clerk's own address. */
const linked = async ({ app, clerk }: Fixture, id: string) =>
  records(await linkTo(app, "order", id, "Clerk", clerk.email), "order");

export const CHANNELS: readonly Channel[] = [
  recordChannel("the API, by token", ({ clerk }) => clerk),
  recordChannel("the page, by cookie", ({ page }) => page),
  {
    name: "MCP",
    async look({ app, clerk }, ids) {
      const { call, tools } = await mcpOf(app.url, clerk.token);
      const replies = await Promise.all([
        call("list_order"),
        call("list_line"),
        ...ids.flatMap((id) => [
          call("get_order", { id }),
          call("update_order", { id, size: -1 }),
          call("resize_order", { id, size: -1 }),
          call("resize_order", { id, size: 100 }),
        ]),
      ]);
      const searched = await found(
        async (search) => (await call("list_order", { search })).body.items.length,
      );
      return JSON.stringify([replies, searched, await tools()]);
    },
    async change({ app, clerk }, id, input) {
      const { isError, body } = await (await mcpOf(app.url, clerk.token)).call("update_order", {
        id,
        ...input,
      });
      return isError ? body.code : null;
    },
  },
  {
    name: "preview",
    look: (fixture, ids) => texts(ids.map((id) => orders(fixture).preview({ id, size: -1 }))),
    change: (fixture, id, input) => codeOf(orders(fixture).preview({ id, ...input })),
    dry: true,
  },
  {
    name: "a picker",
    async look(fixture, ids) {
      const offered = await texts(ids.map((id) => orders(fixture).choices({ field: "twin", id })));
      const searched = await found(
        async (search) => (await ok(orders(fixture).choices({ field: "twin", search }))).items.length,
      );
      return offered + searched;
    },
  },
  {
    name: "export",
    look: ({ clerk }) =>
      texts(
        ["order", "line"].flatMap((entity) =>
          ["csv", "json"].map((format) => clerk.get(`/api/export/${entity}?format=${format}`)),
        ),
      ),
  },
  {
    name: "import",
    async look({ clerk }, ids) {
      const rows = ids.flatMap((id) => [2, -1, 100].map((size) => [{ id, size }]));
      const told = [];
      for (const each of rows)
        told.push(await texts([sendImport(clerk, "order", JSON.stringify(each), { dryRun: true })]));
      // A guess at a hidden value must not be told from any other guess.
      const isUnchanged = async (row: Fields) =>
        (await sendImport(clerk, "order", JSON.stringify([row]))).body.unchanged;
      if (await isUnchanged({ id: ids[1], secret: HIDDEN_FIELD })) told.push(HIDDEN_FIELD);
      if (await isUnchanged({ id: ids[1], twin: HIDDEN_ROW })) told.push(HIDDEN_ROW);
      return told.join();
    },
    async change({ clerk }, id, input) {
      const csv = `id,${Object.keys(input)}\n${id},${Object.values(input)}`;
      const { body } = await sendImport(clerk, "order", csv);
      return body.failures[0]?.code ?? body.code ?? null;
    },
  },
  { name: "history", look: (fixture, ids) => texts(ids.map((id) => orders(fixture).history(id))) },
  {
    name: "totals",
    look: (fixture) =>
      texts([
        ...["name", "secret", "echo", "twin", "twin.name"].map((by) => orders(fixture).totals({ by })),
        ...["what", "cost_note", "order.secret"].map((by) => records(fixture.clerk, "line").totals({ by })),
      ]),
  },
  {
    name: "search",
    look: (fixture) => found(async (search) => (await orders(fixture).column("id", { search })).length),
  },
  {
    name: "a filter",
    look: (fixture) =>
      found(async (word) => {
        const has = (path: string) => `contains(lower case(${path}), "${word}")`;
        const where = [
          ...["name", "secret", "echo", "twin.name"].map(has),
          `(some l in lines satisfies ${has("l.cost_note")})`,
          `(some l in Line satisfies ${has("l.what")})`,
          `(some o in Order satisfies ${has("o.name")} or ${has("o.secret")})`,
        ].join(" or ");
        return (await orders(fixture).column("id", { where })).length;
      }),
  },
  {
    name: "a cursor",
    async look(fixture) {
      const page = await ok(orders(fixture).list({ sort: "name,secret,echo,twin,twin.name", limit: 1 }));
      return Buffer.from(page.next, "base64url").toString();
    },
  },
  {
    name: "files",
    look: (fixture, ids) =>
      texts(ids.flatMap((id) => fixture.files.map((file) => orders(fixture).file(id, file)))),
  },
  {
    name: "an action's Asks",
    look: (fixture, ids) =>
      texts(ids.flatMap((id) => [{}, { size: -1 }].map((input) => orders(fixture).act(id, "resize", input)))),
    change: (fixture, id, input) => codeOf(orders(fixture).act(id, "resize", input)),
    locked: "WRONG_STATE",
  },
  {
    name: "a private link",
    async look(fixture, ids) {
      const holders = await Promise.all(ids.map((id) => linked(fixture, id)));
      return texts(
        holders.flatMap((holder) =>
          ids.flatMap((id) => [
            holder.get(`${id}?view=true`),
            holder.act(id, "resize", { size: -1 }),
            holder.choices({ id, action: "resize", field: "twin" }),
            ...fixture.files.map((file) => holder.file(id, file)),
          ]),
        ),
      );
    },
    async change(fixture, id, input) {
      return codeOf((await linked(fixture, id)).act(id, "resize", input));
    },
    locked: "WRONG_STATE",
    queued: true,
  },
  {
    name: "a calendar feed",
    async look({ app, clerk }) {
      const { url } = await ok(clerk.post("/api/feeds", { screen: "diary" }));
      return (await texts([app.anonymous.get(new URL(url).pathname)])).replaceAll("\r\n ", "");
    },
  },
  {
    name: "an effect",
    look: ({ clerk }, ids) =>
      texts(ids.map((target) => records(clerk, "errand").create({ target, amount: -1 }))),
    change: ({ clerk }, target, { size }) =>
      codeOf(records(clerk, "errand").create({ target, amount: size })),
    carries: ["size"],
    locked: "WRONG_STATE",
    missing: "INVALID",
  },
  choreChannel("a timer", "timer"),
  choreChannel("a call's Then", "call"),
  {
    name: "a schedule",
    async look(fixture, ids) {
      const told = [];
      for (const id of ids) for (const size of [-1, 2]) told.push(await scheduled(fixture, id, size));
      return told.join() + (await texts(ids.map((id) => orders(fixture).history(id))));
    },
    change: async (fixture, id, { size }) =>
      (await scheduled(fixture, id, size)).match(/^[A-Z_]+/)?.[0] ?? null,
    carries: ["size"],
    locked: "WRONG_STATE",
    missing: "INVALID",
    queued: true,
  },
  {
    name: "a webhook",
    async look(fixture, ids) {
      const replies = await Promise.all(
        ids.flatMap((id) => [-1, 2].map((size) => resized(fixture, id, size))),
      );
      return (
        replies.map(({ text }) => text).join() + (await texts(ids.map((id) => orders(fixture).history(id))))
      );
    },
    change: async (fixture, id, { size }) => (await resized(fixture, id, size)).body.code ?? null,
    carries: ["size"],
    locked: "WRONG_STATE",
    seesAll: true,
  },
  {
    name: "a mail",
    async look(fixture, ids) {
      const told: string[] = [];
      for (const id of ids) for (const size of [-1, 2]) told.push(await mailed(fixture, id, size));
      return told.join() + (await texts(ids.map((id) => orders(fixture).history(id))));
    },
    change: async (fixture, id, { size }) =>
      /undone\. (\w+)/.exec(await mailed(fixture, id, size))?.[1] ?? null,
    carries: ["size"],
    locked: "WRONG_STATE",
    queued: true,
    seesAll: true,
  },
  {
    name: "search across entities",
    look: ({ clerk }) => texts(WORDS.map((word) => clerk.get(`/api/search?search=${word}`))),
  },
  { name: "waiting records", look: (fixture) => texts([orders(fixture).list({ waiting: true })]) },
  {
    name: "comments",
    async look({ clerk, boss }, ids) {
      const paths = ids.map((id) => `/api/records/order/${id}`);
      for (const path of paths) {
        const text = (await ok(boss.get(path))).name;
        await ok(boss.post(`${path}/comments`, { text, mentions: [clerk.id], shared: true }));
        await ok(boss.post(`${path}/comments`, { text: HIDDEN_FIELD, mentions: [clerk.id] }));
      }
      const own = paths.flatMap((path) => [`${path}/comments`, `${path}/people`]);
      return texts([...own, "/api/mentions", "/api/inbox"].map((path) => clerk.get(path)));
    },
  },
  {
    name: "live updates",
    async look({ app, clerk, boss }, ids) {
      const stream = await openStream(app.url, clerk.token);
      for (const id of ids)
        await ok(boss.post(`/api/records/order/${id}/comments`, { text: "Seen", shared: true }));
      const heard = await stream.until(await records(clerk, "chore").add({ name: "Last", way: "call" }));
      // An id is all that an event holds, so it stands for the record's name.
      const told = ids.filter((id) => heard.includes(id)).map((id) => records(boss, "order").read(id));
      return heard + (await Promise.all(told)).map(({ name }) => name).join();
    },
  },
  {
    name: "a record's jobs",
    async look({ clerk }, ids) {
      const chore = await records(clerk, "chore").add({
        name: VISIBLE,
        way: "call",
        target: ids[0],
        amount: 1,
      });
      const paths = [`chore/${chore}`, ...ids.map((id) => `order/${id}`)];
      return texts(paths.map((path) => clerk.get(`/api/records/${path}/jobs`)));
    },
  },
];
