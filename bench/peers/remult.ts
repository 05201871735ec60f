// Remult on Ninefold's own tables, with the same ownership rule, history and durability. Its replies
// are plainer: a reference is a bare id. Only the benchmark installs it, so this file is not type-checked.
import { hash } from "node:crypto";
import Sqlite from "better-sqlite3";
import Fastify from "fastify";
import { describeEntity, Fields, remult, repo, SqlDatabase } from "remult";
import { BetterSqlite3DataProvider } from "remult/remult-better-sqlite3";
import { remultApi } from "remult/remult-fastify";
import { creation, difference, FIND_USER, newId, PAGE } from "./tickets.ts";

const database = new Sqlite(process.argv[2]);
for (const setting of ["journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"])
  database.pragma(setting);
const findUser = database.prepare(`${FIND_USER} AND digest = ?`);

class History {}
describeEntity(
  History,
  "_history",
  {
    position: Fields.autoIncrement(),
    ...Object.fromEntries(
      ["entity", "record", "at", "actor", "operation", "via", "changes"].map((name) => [
        name,
        Fields.string(),
      ]),
    ),
  },
  { id: "position" },
);

const managed = { allowApiUpdate: false };

class Ticket {}
describeEntity(
  Ticket,
  "ticket",
  {
    id: Fields.id({ idFactory: newId }),
    version: Fields.integer(managed),
    created_at: Fields.string(managed),
    created_by: Fields.string(managed),
    updated_at: Fields.string(managed),
    title: Fields.string({ required: true }),
    body: Fields.string(),
    priority: Fields.literal(() => ["Low", "Normal", "High"]),
    owner: Fields.string(managed),
  },
  {
    allowApiCrud: () => remult.authenticated(),
    apiPrefilter: () => ({ owner: remult.user.id }),
    saving(ticket, { isNew }): void {
      const { id } = remult.user;
      ticket.updated_at = new Date().toISOString();
      if (isNew)
        Object.assign(ticket, { version: 0, created_at: ticket.updated_at, created_by: id, owner: id });
      ticket.version++;
    },
    async saved(ticket, { isNew, fields }): Promise<void> {
      const before = Object.fromEntries(
        fields.toArray().map((field) => [field.metadata.key, field.originalValue]),
      );
      await repo(History).insert({
        entity: "ticket",
        record: ticket.id,
        at: ticket.updated_at,
        actor: ticket.owner,
        operation: isNew ? "create" : "update",
        via: "api",
        changes: isNew ? creation(ticket, ticket.owner) : difference(before, ticket),
      });
    },
  },
);

const app = Fastify();
await app.register(
  remultApi({
    entities: [Ticket],
    rootPath: "/api/records",
    dataProvider: new SqlDatabase(new BetterSqlite3DataProvider(database)),
    defaultGetLimit: PAGE,
    ensureSchema: false,
    logApiEndPoints: false,
    getUser: async ({ headers }) =>
      findUser.get(hash("sha256", headers.authorization.slice("Bearer ".length))),
  }),
);
console.log(await app.listen({ host: "127.0.0.1", port: 0 }));
