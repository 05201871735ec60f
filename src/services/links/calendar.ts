import ical, { type ICalEventData } from "ical-generator";
import { readInput } from "../../common/field-types/values.ts";
import { recordPath } from "../../common/protocol/app.ts";
import { isPlainObject, type Json, type JsonObject } from "../../common/protocol/json.ts";
import type { Page } from "../../common/protocol/records.ts";
import { DAY_MS } from "../../common/values/duration.ts";
import { dateOfInstant, instantOfDate, LAST_MS } from "../../common/values/time.ts";
import { entityOf, fieldAt, fieldsAlong } from "../../language/model/lookup.ts";
import type { Entity, Field, Model, Path, Screen } from "../../language/model/model.ts";
import { showValue } from "../../language/rules/show.ts";
import type { Actor, Engine } from "../../runtime/engine/index.ts";

/** Those that start latest are kept. */
const MAX_ENTRIES = 5000;

const REFRESH_SECONDS = 3600;

/** iCalendar can escape a line break, and no other control character. */
const UNWRITABLE = /(?![\n\r\t])\p{Cc}/gu;

/** A value of the API, as people read it. `currency` is that of an amount which has one of its own. */
function textOf(model: Model, field: Field, value: Json, currency: Json = null): string {
  if (value === null) return "";
  if (Array.isArray(value))
    return value
      .map((item) => (typeof item === "string" ? item : textOf(model, field, item)))
      .filter(Boolean)
      .join(", ");
  if (isPlainObject(value)) return String(value.title ?? value.name ?? "");
  if (field.type.kind === "money in") return `${value} ${currency ?? ""}`.trim();
  const reading = readInput(field.type, value);
  if (!("value" in reading)) return String(value);
  return showValue(reading.value, field.ruleType, { ...model, namesZone: true }, () => null);
}

function dayAfter(day: string): Date {
  return new Date(Math.min(Date.parse(day) + DAY_MS, LAST_MS));
}

/** An end is exclusive in iCalendar, and a last day is inclusive here. One that is not after the start is left out. */
function spanOf(
  { timeZone }: Model,
  from: string,
  to: Json,
): Pick<ICalEventData, "start" | "end" | "allDay"> {
  const isDay = (text: string): boolean => !text.includes("T");
  const last = typeof to === "string" ? to : from;
  if (isDay(from)) {
    const day = isDay(last) ? last : dateOfInstant(new Date(Date.parse(last) - 1).toISOString(), timeZone);
    return { allDay: true, start: new Date(from), end: dayAfter(day && day > from ? day : from) };
  }
  const end = isDay(last) ? instantOfDate(dayAfter(last).toISOString().slice(0, 10), timeZone) : last;
  return { start: new Date(from), end: end && Date.parse(end) > Date.parse(from) ? new Date(end) : null };
}

function wordsOf(
  model: Model,
  entity: Entity,
  { shows }: Screen,
  record: JsonObject,
): Pick<ICalEventData, "summary" | "description"> {
  const text = (path: Path): string => {
    const key = path.join(".");
    const currency = (record._currencies as JsonObject | undefined)?.[key];
    return textOf(model, fieldAt(model, entity, path), record[key] ?? null, currency).replace(
      UNWRITABLE,
      " ",
    );
  };
  const lines = shows.flatMap((path) => {
    const labels = fieldsAlong(model, entity, path).map(({ label }) => label);
    return text(path) ? `${labels.join(" › ")}: ${text(path)}` : [];
  });
  return { summary: (entity.title && text([entity.title])) || entity.label, description: lines.join("\n") };
}

/** A calendar screen as iCalendar text. It is made from the screen's list, and so holds only what the actor may read. */
export async function calendarOf(
  engine: Engine,
  actor: Actor,
  screen: Screen,
  origin: string,
): Promise<string> {
  const { model } = engine;
  const { view } = screen;
  if (view.kind !== "calendar") throw new Error(`${screen.label} is no calendar`);
  const entity = entityOf(model, screen.entity ?? "");
  const calendar = ical({
    name: `${model.name}: ${screen.label}`,
    prodId: { company: "Ninefold", product: "Ninefold" },
    ttl: REFRESH_SECONDS,
  });
  const query = { screen: screen.name, where: `${view.by} != null`, sort: `-${view.by}` };
  let after: string | undefined;
  do {
    const limit = Math.min(model.limits.maxPageSize, MAX_ENTRIES - calendar.length());
    const page = JSON.parse(
      await engine.list(actor, entity.name, { ...query, limit, after }),
    ) as Page<JsonObject>;
    for (const record of page.items) {
      const id = record.id as string;
      calendar.createEvent({
        id,
        stamp: new Date(engine.clock()),
        sequence: Number(record.version ?? 1) - 1,
        url: origin + recordPath(entity.name, id),
        ...spanOf(model, record[view.by] as string, view.to === null ? null : (record[view.to] ?? null)),
        ...wordsOf(model, entity, screen, record),
      });
    }
    after = page.next ?? undefined;
  } while (after !== undefined && calendar.length() < MAX_ENTRIES);
  // The library leaves out the last line's end, which the standard asks for.
  return `${calendar.toString().trimEnd()}\r\n`;
}
