import { memoized } from "../../common/values/cache.ts";
import type { Value } from "../../common/values/value.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity } from "../../language/model/model.ts";
import { firstRow, type Row, type Work } from "../storage/database.ts";
import { columnList, tableOf, tableSql } from "../storage/schema/tables.ts";
import type { Actor } from "./api.ts";
import { linkHolder, requireLiveLink } from "./links/holders.ts";
import { Problem } from "./problem.ts";
import { requireRevision, STORED_REVISION } from "./revision.ts";
import type { Runtime } from "./runtime.ts";

const NO_RECORDS = {
  record(): never {
    throw new Error("A user's built-in fields hold no reference");
  },
};

export function selectUserSql({ model }: Runtime, condition: string): string {
  return `SELECT ${columnList(tableOf(entityOf(model, "user")))} FROM ${tableSql("user")} WHERE ${condition}`;
}

const userFields = memoized(({ model, dialect }: Runtime) => {
  const entity = entityOf(model, "user");
  function reader(name: string): (row: Row) => Value {
    const [{ ruleType }, index] = [fieldOf(entity, name), tableOf(entity).columnIndex.get(name) as number];
    return (row) => dialect.decode(ruleType, row[index] ?? null, NO_RECORDS);
  }
  return { active: reader("active"), name: reader("name"), email: reader("email"), roles: reader("roles") };
});

/** Null unless the row is an active user's. */
export function actorOf(runtime: Runtime, row: Row | undefined, channel: string): Actor | null {
  const read = userFields(runtime);
  if (!row || read.active(row) !== true) return null;
  const user = {
    id: row[0] as string,
    name: read.name(row) as string,
    email: read.email(row) as string,
    roles: read.roles(row) as readonly string[],
    row,
  };
  return { user, operator: false, channel };
}

const selectWriter = memoized((runtime: Runtime) =>
  selectUserSql(runtime, `id = ? AND (${STORED_REVISION}) = ?`),
);

/**
 * The actor as this transaction sees them, since a write ahead of it may have changed their roles.
 * The same statement makes sure that the database is still at this node's revision.
 */
export function* currentWriter(runtime: Runtime, actor: Actor, revision: string): Work<Actor> {
  const row = actor.user ? yield* firstRow(selectWriter(runtime), [actor.user.id, revision]) : undefined;
  return yield* writerIn(runtime, actor, revision, row);
}

const selectWithRecord = memoized((runtime: Runtime) =>
  memoized((entity: Entity) => {
    const user = tableOf(entityOf(runtime.model, "user"));
    const from = `${tableSql("user")} u LEFT JOIN ${tableSql(entity.name)} r ON r.id = ?`;
    return {
      sql: `SELECT ${columnList(user, "u")}, ${columnList(tableOf(entity), "r")} FROM ${from} WHERE u.id = ? AND (${STORED_REVISION}) = ?`,
      split: user.columns.length,
    };
  }),
);

/** As `currentWriter`, with the row of the record that the write is about, which spares it a statement. */
export function* currentWriterAndRow(
  runtime: Runtime,
  actor: Actor,
  revision: string,
  entity: Entity,
  id: string,
): Work<{ writer: Actor; row: Row | null | undefined }> {
  if (!actor.user) return { writer: yield* currentWriter(runtime, actor, revision), row: undefined };
  const { sql, split } = selectWithRecord(runtime)(entity);
  const both = yield* firstRow(sql, [id, actor.user.id, revision]);
  const writer = yield* writerIn(runtime, actor, revision, both?.slice(0, split));
  return { writer, row: both?.[split] ? both.slice(split) : null };
}

function* writerIn(runtime: Runtime, actor: Actor, revision: string, row: Row | undefined): Work<Actor> {
  if (!row) yield* requireRevision(revision);
  if (actor.link) yield* requireLiveLink(actor.link, runtime.now());
  if (!actor.user) return actor;
  const current = actorOf(runtime, row, actor.channel);
  if (!current) throw Problem.of("UNAUTHENTICATED", (t) => t.signIn.inactive);
  return actor.link ? linkHolder(actor.link, current.user) : { ...actor, user: current.user };
}
