import { holdsFiles } from "../../common/field-types/index.ts";
import { emptyValue, inputForm } from "../../common/field-types/values.ts";
import type { Json } from "../../common/protocol/json.ts";
import { DAY_MS } from "../../common/values/duration.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Ability, Entity, Field, Model, SpecPromise } from "../../language/model/model.ts";
import type { LiveRecord, Transaction, UnitOfWork } from "../../runtime/engine/index.ts";
import { permitsOn, stateOf } from "../../runtime/engine/index.ts";
import type { Work } from "../../runtime/storage/database.ts";
import { writableFields } from "../symbolic/input.ts";
import type { StepTrigger } from "../symbolic/triggers.ts";
import { listed, withArticle } from "../words.ts";
import { threadAndJson } from "./mail.ts";
import { USUAL_DAY } from "./sandbox.ts";
import type { Breach, Violation } from "./witness.ts";

const NOBODY = "someone who is not signed in";

const TOLD_APART = new Set(["name", "email", "roles", "active"]);

/** Tells a counterexample in plain words as it is replayed, from what the engine really did. */
export class StepDescriber {
  readonly #model: Model;
  readonly #sentences: string[] = [];
  /** By id. */
  readonly #names = new Map<string, string>();
  readonly #introductions = new Map<string, string>();
  readonly #counts = new Map<string, number>();
  #last = Date.parse(`${USUAL_DAY}T12:00:00Z`);

  constructor(model: Model) {
    this.#model = model;
  }

  *begin(unitOfWork: UnitOfWork, users: readonly string[]): Work<void> {
    const user = entityOf(this.#model, "user");
    const people = users.map((id) => unitOfWork.record("user", id));
    yield* unitOfWork.resolve(() => {
      for (const person of people) this.#names.set(person.id, unitOfWork.field(person, "name") as string);
      for (const person of people) {
        const roles = unitOfWork.field(person, "roles") as readonly string[];
        const facts = writableFields(user).flatMap((field) => {
          const value = inputForm(field.type, unitOfWork.field(person, field.name));
          const isEmpty = JSON.stringify(value) === JSON.stringify(emptyValue(field.type));
          return TOLD_APART.has(field.name) || isEmpty
            ? []
            : `whose ${field.label} is ${this.#valueText(unitOfWork, field, value)}`;
        });
        const who = roles.length > 0 ? withArticle(listed(roles)) : "a user with no role";
        this.#introductions.set(person.id, `${[who, listed(facts)].join(" ").trim()}`);
      }
    });
  }

  /** The lines of the grants and the row that allow a step, asked before it is taken. */
  linesAllowing(unitOfWork: UnitOfWork, trigger: StepTrigger, id: string): Work<number[]> {
    return unitOfWork.resolve((): number[] => {
      const linesOf = ({ name }: Entity, can: Ability): number[] =>
        grantLines(unitOfWork, unitOfWork.record(name, id), can);
      switch (trigger.kind) {
        case "receive":
        case "mail":
          return [trigger.receiver.line];
        case "schedule":
          return [trigger.schedule.line];
        case "call end":
          return [trigger.call.line];
        case "create":
          return [];
        case "update":
        case "delete":
          return linesOf(trigger.entity, trigger.kind);
        case "action":
          return [trigger.row.line, ...linesOf(trigger.entity, "read")];
        case "timer":
          return [trigger.row.line];
      }
    });
  }

  *tell(
    transaction: Transaction,
    trigger: StepTrigger,
    id: string,
    input: Readonly<Record<string, Json>>,
    lines: readonly number[],
  ): Work<void> {
    const when = this.#passageTo(transaction.now);
    const who = this.#actorText(transaction, this.#introduced(transaction.me));
    const made = [...transaction.touched].filter((record) => record.isNew && !record.definition.parent);
    const subject =
      trigger.kind === "create" ? made[0] : trigger.entity && transaction.record(trigger.entity.name, id);
    for (const record of made) this.#names.set(record.id, this.#numbered(record.definition));
    const sentence = yield* transaction.resolve(() => {
      const [thread, json] = threadAndJson(transaction, trigger, input.json ?? null);
      const about = subject ?? thread;
      const it = about ? this.nameOf(transaction, about) : "";
      const details =
        subject && !("json" in input) ? this.#fieldsText(transaction, subject.definition, input) : "";
      const operation = operationText(trigger, {
        who,
        it,
        details,
        json: JSON.stringify(json) + headersText(input.headers ?? {}),
      });
      const allowing =
        trigger.kind === "create" && subject ? this.#creationLines(transaction, subject) : lines;
      return `${when}${operation}${linesText(allowing)}.${this.#consequences(transaction, subject ?? null, made)}`;
    });
    this.#sentences.push(capitalized(sentence));
  }

  /** For a promise that the passing of time alone breaks. */
  wait(now: string): void {
    this.#sentences.push(`${this.#passageTo(now) || "Some hours later, "}nobody has written anything.`);
  }

  end({ never, line }: SpecPromise, { record, field }: Breach): string[] {
    const { definition } = record;
    const it = this.#names.get(record.id) ?? withArticle(definition.label);
    const operation =
      never.kind === "action"
        ? `takes ${definition.workflow?.actions.get(never.action)?.label} on ${it}`
        : `${never.kind}s ${field ? `${field} of ` : ""}${it}`;
    return this.#sentences.with(
      -1,
      `${this.#sentences.at(-1)} That ${operation}, which the promise on line ${line} forbids.`,
    );
  }

  /** The story so far, and a last sentence about the reader that is yet to be filled in. */
  ending(unitOfWork: UnitOfWork, { line }: SpecPromise): (shown: string) => string[] {
    const { me } = unitOfWork;
    const sentences = [...this.#sentences];
    const introduction = me && this.#introductions.get(me.id);
    const reader = this.#actorText(
      unitOfWork,
      me && `${this.#names.get(me.id)}${introduction ? `, ${introduction},` : ""}`,
    );
    return (shown) => [
      ...sentences,
      capitalized(`${reader} ${shown}, which the promise on line ${line} forbids.`),
    ];
  }

  endWith(unitOfWork: UnitOfWork, promise: SpecPromise, { record, shown }: Violation): Work<string[]> {
    const ending = this.ending(unitOfWork, promise);
    const { never, line } = promise;
    return unitOfWork.resolve(() => {
      const it = this.nameOf(unitOfWork, record);
      if (never.kind !== "read") {
        const verdict = `${capitalized(it)} is now as the promise on line ${line} says that none can be.`;
        return this.#sentences.length > 0
          ? this.#sentences.with(-1, `${this.#sentences.at(-1)} ${verdict}`)
          : [verdict];
      }
      if (!shown) return ending(`reads ${it}${linesText(grantLines(unitOfWork, record, "read"))}`);
      const where = `${shown.what} of ${this.nameOf(unitOfWork, shown.record)}${linesText(grantLines(unitOfWork, shown.record, "read"))}`;
      return ending(`reads ${where}${shown.how ? `, and with it ${shown.how} ${it}` : ""}`);
    });
  }

  /** The record may have moved on since its grant was checked, so if none holds now, all of the actor's are given. */
  #creationLines(unitOfWork: UnitOfWork, record: LiveRecord): number[] {
    const holding = grantLines(unitOfWork, record, "create");
    return holding.length > 0
      ? holding
      : unitOfWork.access.permits(record.definition, "create").flatMap(({ line }) => line ?? []);
  }

  #consequences(transaction: Transaction, subject: LiveRecord | null, made: readonly LiveRecord[]): string {
    const others = made
      .filter((record) => record !== subject)
      .map((record) => ` That creates ${this.nameOf(transaction, record)}.`);
    const moved = [...transaction.entered].map(
      (record) =>
        ` ${record === subject ? "It" : capitalized(this.nameOf(transaction, record))} is now ${stateOf(transaction, record)}.`,
    );
    return [...others, ...moved].join("");
  }

  #passageTo(now: string): string {
    const days = Math.round((Date.parse(now) - this.#last) / DAY_MS);
    this.#last = Date.parse(now);
    if (this.#sentences.length === 0) return Math.abs(days) > 1 ? `On ${now.slice(0, 10)}, ` : "";
    return days > 0 ? `${days === 1 ? "A day" : `${days} days`} later, ` : "";
  }

  #actorText(unitOfWork: UnitOfWork, person: string | null): string {
    const { link } = unitOfWork.actor;
    if (!link) return person ?? NOBODY;
    const record = this.#names.get(link.record) ?? withArticle(entityOf(this.#model, link.entity).label);
    const holds = `a private link to ${record} as ${link.role}`;
    return person ? `${person.replace(/,$/, "")}, using ${holds},` : `someone with ${holds}`;
  }

  #introduced(person: LiveRecord | null): string | null {
    if (!person) return null;
    const introduction = this.#introductions.get(person.id);
    this.#introductions.delete(person.id);
    return `${this.#names.get(person.id)}${introduction ? `, ${introduction},` : ""}`;
  }

  #numbered({ name, label }: Entity): string {
    this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
    return `${label} ${this.#counts.get(name)}`;
  }

  nameOf(unitOfWork: UnitOfWork, record: LiveRecord): string {
    const { title, label, parent } = record.definition;
    const name = this.#names.get(record.id);
    if (name !== undefined) return name;
    if (parent)
      return `${withArticle(label)} of ${this.nameOf(unitOfWork, unitOfWork.field(record, parent.field) as LiveRecord)}`;
    const value = title && unitOfWork.field(record, title);
    return typeof value === "string" ? `the ${label} "${value}"` : withArticle(label);
  }

  #fieldsText(unitOfWork: UnitOfWork, entity: Entity, input: Readonly<Record<string, Json>>): string {
    const given = Object.entries(input).filter(([name]) => name !== "id");
    return listed(
      given.map(
        ([name, value]) =>
          `${fieldOf(entity, name).label} ${this.#valueText(unitOfWork, fieldOf(entity, name), value)}`,
      ),
    );
  }

  #valueText(unitOfWork: UnitOfWork, field: Field, value: Json): string {
    const { type } = field;
    if (value === null || (Array.isArray(value) && value.length === 0)) return "empty";
    if (Array.isArray(value)) return listed(value.map((item) => this.#valueText(unitOfWork, field, item)));
    if (type.kind === "parts")
      return `(${this.#fieldsText(unitOfWork, entityOf(this.#model, type.entity), value as Record<string, Json>) || "a blank one"})`;
    if ("entity" in type) return this.nameOf(unitOfWork, unitOfWork.record(type.entity, value as string));
    if (holdsFiles(type)) return "attached";
    if (typeof value === "boolean") return value ? "yes" : "no";
    return field.ruleType.kind === "text" ? `"${value}"` : String(value);
  }
}

function headersText(headers: Json): string {
  const text = JSON.stringify(headers);
  return text === "{}" ? "" : ` and the headers ${text}`;
}

function operationText(
  trigger: StepTrigger,
  { who, it, details, json }: Record<"who" | "it" | "details" | "json", string>,
): string {
  const withThem = details && ` with ${details}`;
  switch (trigger.kind) {
    case "create":
      return `${who} creates ${it}${withThem}`;
    case "update":
      return `${who} edits ${it}${details && `, setting ${details}`}`;
    case "delete":
      return `${who} deletes ${it}`;
    case "action":
      return `${who} takes ${trigger.action.label} on ${it}${withThem}`;
    case "timer":
      return `the timer ${trigger.action.label} fires on ${it}`;
    case "receive":
      return `the webhook ${trigger.receiver.label} arrives with ${json}`;
    case "mail":
      return `a mail reaches ${trigger.receiver.label}${it && `, in answer to ${it},`} with ${json}`;
    case "schedule":
      return `the schedule ${trigger.schedule.label} runs`;
    case "call end": {
      const ending = trigger.succeeded ? `is answered with ${json}` : "fails for the last time";
      return `the call ${trigger.call.label}${it && ` for ${it}`} ${ending}`;
    }
  }
}

function grantLines(unitOfWork: UnitOfWork, record: LiveRecord, can: Ability): number[] {
  const { parent } = record.definition;
  if (parent) return grantLines(unitOfWork, unitOfWork.field(record, parent.field) as LiveRecord, can);
  return permitsOn(unitOfWork, record, can).flatMap(({ line }) => line ?? []);
}

function linesText(lines: readonly number[]): string {
  const distinct = [...new Set(lines)].map(String);
  return distinct.length === 0 ? "" : ` (${distinct.length === 1 ? "line" : "lines"} ${listed(distinct)})`;
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
