import type { Json, JsonObject } from "../../../src/common/protocol/json.ts";
import type { Value } from "../../../src/common/values/value.ts";
import { entityOf } from "../../../src/language/model/lookup.ts";
import type { Entity, Field } from "../../../src/language/model/model.ts";
import { mayRead, mayReadField } from "./access.ts";
import { type Handle, recordsIn } from "./data.ts";
import { Undetermined } from "./outcome.ts";
import { fromJson } from "./values.ts";
import type { Write } from "./write.ts";

// What a person sends: docs/api.md, "Records" and "Writing".

export class Input {
  /** As grants name them: `lines`, `lines.qty`, and `lines.id` for adding or removing a part. */
  readonly paths = new Set<string>();
  /** Each parent before its parts. */
  readonly created: string[] = [];
  readonly failures: string[] = [];
  readonly #write: Write;
  /** The operator skips grants. */
  readonly #readsAll: boolean;

  constructor(write: Write, readsAll = false) {
    this.#write = write;
    this.#readsAll = readsAll;
  }

  create(entity: Entity, input: JsonObject, prefix = "", holder: Record<string, Value> = {}): string {
    const id = this.#write.add(entity, holder);
    this.created.push(id);
    this.update(id, input, prefix);
    return id;
  }

  update(id: string, input: JsonObject, prefix = ""): void {
    const write = this.#write;
    const { entity, isDraft } = write.data.row(id);
    for (const [name, json] of Object.entries(input)) {
      const field = entity.fields.get(name);
      if (!field) throw new Undetermined(`there is no field ${name}`);
      if (name === "id" && prefix !== "") continue;
      this.paths.add(prefix + field.name);
      const value =
        field.type.kind === "parts" ? this.#parts(id, field, json, prefix) : this.#value(id, field, json);
      if (value === undefined) this.failures.push("INVALID");
      else if (isDraft) write.data = write.data.with(id, { [field.name]: value });
      else write.set(id, field.name, value);
    }
  }

  #value(id: string, field: Field, json: Json): Value | undefined {
    const write = this.#write;
    if ("entity" in field.type && [json ?? []].flat().some((each) => !write.before.rows.has(each as string)))
      throw new Undetermined("a record is not there");
    const value = fromJson(write.before, field, json);
    if (value === undefined || !("entity" in field.type)) return value;
    const held = write.isNew(id) ? [] : write.before.records(id, field.name);
    const isReadable = (each: Handle): boolean =>
      this.#readsAll || mayRead(write.before, write.asker, each.id);
    const isListed = (each: Handle): boolean =>
      field.type.kind !== "many" || each.entity === "user" || isReadable(each);
    const isShown = (each: Handle): boolean =>
      held.some((other) => other.id === each.id) &&
      isListed(each) &&
      mayReadField(write.before, write.asker, id, field.name);
    if (!recordsIn(value).every((each) => isReadable(each) || isShown(each))) return undefined;
    if (field.type.kind !== "many") return value;
    // The links that the actor is not shown keep their places.
    const links = recordsIn(value);
    for (const [place, link] of held.entries()) if (!isListed(link)) links.splice(place, 0, link);
    return links;
  }

  #parts(id: string, field: Field, json: Json, prefix: string): Value {
    const write = this.#write;
    const part = entityOf(write.data.spec, (field.type as { entity: string }).entity);
    const inner = `${prefix}${field.name}.`;
    const held = write.data.records(id, field.name);
    const ids = (json as JsonObject[]).map((item) => {
      if (item.id === undefined) {
        this.paths.add(`${inner}id`);
        return this.create(part, item, inner, { [part.parent?.field as string]: write.data.handle(id) });
      }
      if (!held.some((each) => each.id === item.id)) throw new Undetermined("the part is not there");
      this.update(item.id as string, item, inner);
      return item.id as string;
    });
    for (const gone of held.filter((each) => !ids.includes(each.id))) {
      this.paths.add(`${inner}id`);
      write.data = write.data.without(gone.id);
      write.touch(id);
      write.events.add("part removed");
    }
    return ids.map((each) => write.data.handle(each));
  }
}
