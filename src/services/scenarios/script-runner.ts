import { basename, extname, join } from "node:path";
import { isPlainObject, type Json } from "../../common/protocol/json.ts";
import type { Page, RecordData } from "../../common/protocol/records.ts";
import {
  type Actor,
  anonymous,
  type Engine,
  type MailReception,
  operator,
  runMailReceiver,
} from "../../runtime/engine/index.ts";
import { type Directory, openDirectory } from "../accounts/directory.ts";
import { InputError } from "../input-errors.ts";
import { receiveCall } from "../jobs/receive.ts";
import type { Calendar } from "./calendar.ts";
import { ANYONE, objectWith, readDemoFile, type Step, textAt, type Values, within } from "./script.ts";

const FILE_TYPES: ReadonlyMap<string, string> = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"],
  [".pdf", "application/pdf"],
  [".txt", "text/plain"],
  [".csv", "text/csv"],
]);

interface Named {
  readonly entity: string;
  readonly id: string;
}

/** Takes a script's steps through the engine, so that sample data obeys the specification. */
export class ScriptRunner {
  private readonly engine: Engine;
  private readonly directory: Directory;
  private readonly calendar: Calendar;
  private readonly folder: string;
  private readonly records = new Map<string, Named>();

  constructor(engine: Engine, calendar: Calendar, folder: string) {
    this.engine = engine;
    this.directory = openDirectory(engine);
    this.calendar = calendar;
    this.folder = folder;
  }

  /** Gives the user's id. */
  async addAccount(name: string, values: Values): Promise<string> {
    const actor = operator("cli");
    const { id } = await this.engine.create(actor, "user", await this.resolve(values, actor), {
      confirm: "unasked",
    });
    this.remember(name, { entity: "user", id });
    return id;
  }

  async take({ by, operation, values }: Step): Promise<void> {
    const actor = by === null ? operator("cli") : await this.actorNamed(by);
    const input = await this.resolve(values, actor);
    if (operation.kind === "create") {
      const { id } = await this.engine.create(actor, operation.entity, input, { confirm: "all" });
      if (operation.name !== null) this.remember(operation.name, { entity: operation.entity, id });
    } else if (operation.kind === "find") {
      const { entity, where, name } = operation;
      const page: Page<RecordData> = JSON.parse(await this.engine.list(actor, entity, { where, limit: 1 }));
      const [found] = page.items;
      if (!found || page.next !== null) throw new InputError(`"where" must match exactly one record.`);
      this.remember(name, { entity, id: found.id });
    } else if (operation.kind === "receive") {
      await this.receive(operation.receiver, input as Json, operation.headers);
    } else {
      const { entity, id } = this.named(operation.record);
      if (operation.kind === "update") await this.engine.update(actor, entity, id, input, { confirm: "all" });
      else await this.engine.act(actor, entity, id, operation.action, input, { confirm: "all" });
    }
  }

  private async receive(name: string, request: Json, given: Values): Promise<void> {
    const receiver = this.engine.model.receivers.find((each) => each.name === name);
    const headers = Object.fromEntries(
      Object.entries(given).map(([key, value]) => [key.toLowerCase(), String(value)]),
    );
    const outcome = await (receiver
      ? receiveCall(this.engine, receiver, request, { id: null, headers })
      : this.receiveMail(name, request));
    if (outcome === "ignored") throw new InputError("It does nothing, because its When is false.");
    if (outcome === "repeated") throw new InputError("It does nothing, because its Once per has been seen.");
  }

  private receiveMail(name: string, message: Json): Promise<MailReception> {
    const receiver = this.engine.model.mailReceivers.find((each) => each.name === name);
    if (!receiver) throw new InputError(`No call with a Receive has the name "${name}".`);
    const values = { ...(message as Record<string, Json>), files: [] };
    return this.engine.systemWrite("mail", (transaction) => runMailReceiver(transaction, receiver, values));
  }

  private remember(name: string, record: Named): void {
    if (name === ANYONE || this.records.has(name))
      throw new InputError(`The name "${name}" is already taken.`);
    this.records.set(name, record);
  }

  private named(name: string): Named {
    const record = this.records.get(name);
    if (!record) throw new InputError(`No earlier account or step has the name "${name}".`);
    return record;
  }

  private async actorNamed(name: string): Promise<Actor> {
    if (name === ANYONE) return anonymous("page");
    const actor = await this.directory.byId(this.named(name).id);
    if (!actor) throw new InputError(`"${name}" is not an active account.`);
    return actor;
  }

  /** Replaces each `$ref`, `$file` and `$daysAgo` with what the API would be sent. */
  private async resolve(value: unknown, actor: Actor): Promise<unknown> {
    if (Array.isArray(value)) {
      const items: unknown[] = [];
      for (const item of value) items.push(await this.resolve(item, actor));
      return items;
    }
    if (!isPlainObject(value)) return value;
    if ("$ref" in value) return this.lookUp(objectWith(value, "$ref", ["$ref", "field"]));
    if ("$file" in value) return this.upload(textAt(objectWith(value, "$file", ["$file"]), "$file"), actor);
    if ("$daysAgo" in value) {
      const { $daysAgo, time } = objectWith(value, "$daysAgo", ["$daysAgo", "time"]);
      if (time === undefined) return this.calendar.day($daysAgo).toString();
      return new Date(this.calendar.moment($daysAgo, time)).toISOString();
    }
    const entries: [string, unknown][] = [];
    for (const [key, item] of Object.entries(value)) entries.push([key, await this.resolve(item, actor)]);
    return Object.fromEntries(entries);
  }

  /** A named record's id, or the present value of one of its fields. */
  private async lookUp(reference: Values): Promise<unknown> {
    const { entity, id } = this.named(textAt(reference, "$ref"));
    if (reference.field === undefined) return id;
    const field = textAt(reference, "field");
    const record: Values = JSON.parse((await this.engine.get(operator("cli"), entity, id)).json);
    if (!Object.hasOwn(record, field)) throw new InputError(`"${field}" is not a field of ${entity}.`);
    return record[field];
  }

  private async upload(name: string, actor: Actor): Promise<string> {
    if (basename(name) !== name) throw new InputError(`"${name}" must name a file in the demo's own folder.`);
    const bytes = await within(name, () => readDemoFile(join(this.folder, name)));
    const type = FILE_TYPES.get(extname(name).toLowerCase()) ?? "application/octet-stream";
    return (await this.engine.upload(actor, { name, type, bytes })).id;
  }
}
