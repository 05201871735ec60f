import { entityOf, fieldOf } from "../spec/lookup.ts";
import { firstRow, type Row, type Work } from "../storage/database.ts";
import { rowStatements } from "../storage/queries/rows.ts";
import { columnList, tableOf, tableSql } from "../storage/schema/tables.ts";
import type { Value } from "../values/value.ts";
import type { Actor } from "./api.ts";
import { Problem } from "./problem.ts";
import type { Runtime } from "./runtime.ts";

const NO_RECORDS = {
  record(): never {
    throw new Error("A user's built-in fields hold no reference");
  },
};

export function selectUserSql({ model }: Runtime, condition: string): string {
  return `SELECT ${columnList(tableOf(entityOf(model, "user")))} FROM ${tableSql("user")} WHERE ${condition}`;
}

/** Null unless the row is an active user's. */
export function actorOf(runtime: Runtime, row: Row | undefined, door: string): Actor | null {
  if (!row || userField(runtime, row, "active") !== true) return null;
  const user = {
    id: row[0] as string,
    name: userField(runtime, row, "name") as string,
    email: userField(runtime, row, "email") as string,
    roles: userField(runtime, row, "roles") as readonly string[],
    row,
  };
  return { user, operator: false, door };
}

/** The actor as this transaction sees them, since a write ahead of it may have changed their roles. */
export function* currentActor(runtime: Runtime, actor: Actor): Work<Actor> {
  if (!actor.user) return actor;
  const { select } = rowStatements(entityOf(runtime.model, "user"));
  const current = actorOf(runtime, yield* firstRow(select, [actor.user.id]), actor.door);
  if (!current) throw Problem.of("UNAUTHENTICATED", (say) => say.signIn.inactive);
  return current;
}

function userField({ model, dialect }: Runtime, row: Row, name: string): Value {
  const entity = entityOf(model, "user");
  const stored = row[tableOf(entity).columnIndex.get(name) as number] ?? null;
  return dialect.decode(fieldOf(entity, name).ruleType, stored, NO_RECORDS);
}
