import type { Json, JsonObject } from "../../../src/common/protocol/json.ts";
import { Decimal } from "../../../src/common/values/decimal.ts";
import { MINUTE_MS } from "../../../src/common/values/duration.ts";
import { whyFixed } from "../../../src/language/model/fields.ts";
import { fieldOf } from "../../../src/language/model/lookup.ts";
import type { Entity } from "../../../src/language/model/model.ts";
import type { Who } from "../steps.ts";
import { handleOf, mayRead, mayReadField, rightsOn } from "./access.ts";
import { along, amountJson } from "./currencies.ts";
import { type Data, type Handle, recordsIn } from "./data.ts";
import { rowsFor } from "./requests.ts";
import { toJson } from "./values.ts";

/** Someone at the command line, who reads everything. */
export const OPERATOR = "operator";

export type Reader = Who | typeof OPERATOR;

/** What one person is shown: docs/api.md, "Records". */
export class View {
  readonly #data: Data;
  readonly #grants: Data;
  readonly #reader: Reader;

  /** The grants can be asked of other data than is shown, to see what a changed value alone would change. */
  constructor(data: Data, reader: Reader, grants = data) {
    this.#data = data;
    this.#reader = reader;
    this.#grants = grants;
  }

  shows(id: string, field = "id"): boolean {
    if (!this.#data.rows.has(id) || !this.#grants.rows.has(id)) return false;
    return this.#reader === OPERATOR || mayReadField(this.#grants, this.#reader, id, field);
  }

  /** A list leaves the parts out. */
  record(id: string, withParts: boolean): JsonObject {
    const record: Record<string, Json> = {};
    for (const field of this.#data.row(id).entity.fields.values()) {
      const { name, type } = field;
      if (type.kind === "referrers" || (type.kind === "parts" && !withParts) || !this.shows(id, name))
        continue;
      const value = this.#data.get(id, name);
      if (type.kind === "parts") record[name] = recordsIn(value).map((part) => this.record(part.id, true));
      else if (type.kind === "many")
        record[name] = recordsIn(value)
          .filter((each) => each.entity === "user" || this.shows(each.id))
          .map((each) => this.#reference(each));
      else if (type.kind === "money in") {
        const currency = along(this.#data, id, type.path, (holder, step) => this.shows(holder, step)) as
          | string
          | null;
        record[name] = value === null ? null : amountJson(value as Decimal, currency);
        record._currencies = { ...(record._currencies as JsonObject), [name]: currency };
      } else record[name] = toJson(field, value, (each) => this.#reference(each));
    }
    return record;
  }

  /** By id. */
  list(entity: string): Record<string, JsonObject> {
    const shown = this.#data.all(entity).filter(({ id }) => this.shows(id));
    return Object.fromEntries(shown.map(({ id }) => [id, this.record(id, false)]));
  }

  #reference({ id }: Handle): Json {
    return { id, title: this.#title(id) };
  }

  #title(id: string, named: readonly Entity[] = []): string | null {
    const { entity } = this.#data.rows.get(id) ?? {};
    if (!entity?.title) return null;
    const isName = entity.name === "user" && entity.title === "name";
    if (!isName && !this.shows(id, entity.title)) return null;
    const value = this.#data.get(id, entity.title);
    const { ruleType } = fieldOf(entity, entity.title);
    if (value === null) return null;
    if (ruleType.kind === "record")
      return named.includes(entity) ? null : this.#title((value as Handle).id, [...named, entity]);
    if (ruleType.kind === "duration") {
      const minutes = Math.floor(Math.abs(value as number) / MINUTE_MS);
      return `${(value as number) < 0 ? "-" : ""}${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
    }
    if (ruleType.kind === "number" && ruleType.percent)
      return `${(value as Decimal).multiply(Decimal.of(100))}%`;
    // As `string()` writes it.
    return ruleType.kind === "date-time" ? (value as string).replace(".000Z", "Z") : String(value);
  }
}

export interface Abilities {
  readonly update: string[];
  readonly delete: boolean;
  readonly actions: string[];
}

/** `_can`, of a record that is not a part. */
export function abilitiesOn(data: Data, who: Who, id: string): Abilities {
  if (!mayRead(data, who, id)) return { update: [], delete: false, actions: [] };
  const { entity } = data.row(id);
  const rights = rightsOn(data, who, "update", id);
  const variables = { this: data.handle(id), me: handleOf(who) };
  const actions = [...(entity.workflow?.actions.values() ?? [])].filter((action) =>
    rowsFor(data, who, action).some(
      ({ from, when }) => from.includes(data.get(id, "state") as string) && data.holds(when, variables),
    ),
  );
  const writable = [...entity.fields.values()].filter(
    (field) => !whyFixed(field) && rights.some((right) => right.covers(field.name)),
  );
  return {
    update: writable.map(({ name }) => name).sort(),
    delete: rightsOn(data, who, "delete", id).length > 0,
    actions: actions.map(({ name }) => name).sort(),
  };
}
