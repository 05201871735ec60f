import { memoized } from "../../../common/values/cache.ts";
import type { Entity, UniqueKey } from "../../../language/model/model.ts";
import { rows, type SqlValue, type Work } from "../../storage/database.ts";
import { holdersSql } from "../../storage/schema/unique-keys.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";

/** How many values one statement looks for. Each size is a statement to prepare. */
const SIZES = [1, 8, 50];

interface Claim {
  readonly id: string;
  readonly parameters: readonly SqlValue[];
}

const statementsOf = memoized((entity: Entity) =>
  memoized((key: UniqueKey) => SIZES.map((size) => ({ size, sql: holdersSql(entity.name, key, size) }))),
);

/**
 * The Unique checks of many writes' new records, made together. It tells only whether one may have failed. The caller
 * must then undo the writes, and make them again with their own checks.
 */
export class DeferredUniques {
  #mayClash = false;
  /** By the value as the key compares it. */
  readonly #claims = new Map<UniqueKey, Map<string, Claim>>();
  readonly #entities = new Set<Entity>();

  add(
    { id, definition }: LiveRecord,
    key: UniqueKey,
    compared: readonly SqlValue[],
    parameters: readonly SqlValue[],
  ): void {
    const claims = this.#claims.get(key) ?? new Map<string, Claim>();
    const value = compared.join("\0");
    this.#entities.add(definition);
    this.#mayClash ||= claims.has(value);
    this.#claims.set(key, claims.set(value, { id, parameters }));
  }

  /** Must come before these columns of a record change, which could end a clash unseen. Null stands for all of them. */
  *beforeChange(entity: Entity, columns: readonly string[] | null): Work<void> {
    for (const key of entity.unique)
      if (!columns || key.fields.some((name) => columns.includes(name))) yield* this.#check(entity, key);
  }

  /** Makes the checks that are left. */
  *mayClash(): Work<boolean> {
    for (const entity of this.#entities) yield* this.beforeChange(entity, null);
    return this.#mayClash;
  }

  *#check(entity: Entity, key: UniqueKey): Work<void> {
    const claims = [...(this.#claims.get(key)?.values() ?? [])];
    this.#claims.delete(key);
    while (claims.length > 0 && !this.#mayClash) {
      const some = claims.splice(0, SIZES.at(-1));
      const { size, sql } = statementsOf(entity)(key).find((each) => each.size >= some.length) as {
        size: number;
        sql: string;
      };
      const own = new Set<SqlValue>(some.map(({ id }) => id));
      const padded = Array.from({ length: size }, (_, at) => (some[at % some.length] as Claim).parameters);
      this.#mayClash = (yield* rows(sql, padded.flat())).some(([id]) => !own.has(id ?? null));
    }
  }
}
