import type { Json, JsonObject } from "../../src/common/protocol/json.ts";
import { entityOf, rootOf } from "../../src/language/model/lookup.ts";
import type { Driver, Reply } from "./driver.ts";
import { Finding, firstDifference } from "./finding.ts";
import { mayHideCreator, peopleOf, rightsOf, rolesOf } from "./model/access.ts";
import type { Outcome } from "./model/app.ts";
import { isSameBody } from "./model/calls.ts";
import type { Data } from "./model/data.ts";
import { holderNamed, holdersOf } from "./model/private-links.ts";
import { timersOf } from "./model/timers.ts";
import { abilitiesOn, OPERATOR, type Reader, View } from "./model/view.ts";
import type { State } from "./model/write.ts";
import { agreeOnOrder } from "./orders.ts";
import { checkCanary } from "./promises/leaks.ts";
import { agreeOnSearch } from "./searches.ts";
import { entityOfId } from "./steps.ts";
import type { Turn } from "./walk/walk.ts";

// Holds the engine to the model. Each function throws a Finding at the first difference.

/** A When that reads the clock is asked each minute, and a loop of timers waits a moment. */
const LATEST_MS = 60_000;

export async function agreeOnOpening(driver: Driver, opening: Outcome): Promise<void> {
  await driver.nameRecords(opening.state.data);
  await agreeOnState(driver, opening, 0);
}

export async function agreeOnTurn(driver: Driver, turn: Turn): Promise<void> {
  const { step, refusal, state, write } = turn;
  const reply = await driver.perform(step, state.data);
  checkCanary(turn, reply);
  if (refusal ? !refusal.allows(reply.codes ?? []) : reply.codes) {
    const given = reply.codes
      ? `refuses it (${JSON.stringify((reply.body as JsonObject).errors)})`
      : "accepts it";
    const variety = refusal ? (reply.codes ? "other codes" : "accepted") : "refused";
    throw new Finding(
      "status",
      `The model ${refusal ? `refuses it with ${refusal}` : "accepts it"}, and the engine ${given}.`,
      variety,
    );
  }
  await agreeOnState(driver, turn, step.number);
  if (refusal || write.subject === null || !state.data.rows.has(write.subject)) return;
  const id = state.data.rootOf(write.subject);
  if (!("by" in step) || !peopleOf(state.data).includes(step.by)) return;
  // A request keeps the roles that it began with, to the end of its reply.
  const hasSameRoles = String(rolesOf(write.before, step.by)) === String(rolesOf(state.data, step.by));
  if (hasSameRoles && new View(state.data, write.asker).shows(id))
    agreeOnRecord(state.data, write.asker, id, reply);
}

/** What each person is shown of everything. */
export async function agreeOnViews(driver: Driver, { data }: State): Promise<void> {
  for (const reader of peopleOf(data)) await agreeOnLists(driver, data, reader);
  for (const holder of holdersOf(data, peopleOf(data))) {
    const id = holderNamed(holder)?.id as string;
    const actor = await driver.actor(holder);
    const reply = await driver.ask(
      async () => (await driver.engine.get(actor, entityOfId(id), driver.id(id))).json,
    );
    agreeOnRecord(data, holder, id, reply);
  }
}

/** All that is stored, and what one person is shown of it. People take turns, by the step's `number`. */
async function agreeOnState(
  driver: Driver,
  { state, refusal, write }: Outcome,
  number: number,
): Promise<void> {
  const { data } = state;
  await agreeOnTimers(driver, state);
  await agreeOnCalls(driver, refusal ? [] : write.queued);
  await agreeOnLists(driver, data, OPERATOR);
  // After a refusal it is enough that nothing is stored.
  if (refusal) return;
  const people = peopleOf(data);
  await agreeOnLists(driver, data, people[number % people.length] ?? null);
  const written = [...write.changedBy.keys()];
  const searcher = number % 2 === 0 ? OPERATOR : (people[number % people.length] ?? null);
  const searched = written[number % written.length];
  if (searched) await agreeOnSearch(driver, [write.before, data], searcher, searched, number >> 1);
  const changed = new Set(
    [...write.changedBy.keys()].filter((id) => data.rows.has(id)).map((id) => data.rootOf(id)),
  );
  for (const [index, id] of [...changed].entries()) {
    // Lists have shown the operator all but the order of parts.
    const hasParts = data.withParts(id).length > 1;
    for (const reader of [
      ...(hasParts ? [OPERATOR] : []),
      people[(number + index + 1) % people.length] ?? null,
    ]) {
      const actor = await driver.actor(reader);
      agreeOnRecord(
        data,
        reader,
        id,
        await driver.ask(async () => (await driver.engine.get(actor, entityOfId(id), driver.id(id))).json),
      );
    }
  }
}

function requireSame(reader: Reader, what: string, expected: unknown, actual: unknown): void {
  const difference = firstDifference(expected, actual);
  if (!difference) return;
  const { path, left, right } = difference;
  const message = `In ${what}, as ${reader ?? "a visitor"} reads it, the model has ${left} at ${path || "the top"} and the engine ${right}.`;
  throw new Finding(reader === OPERATOR ? "values" : "visibility", message);
}

/** The record and its parts, with each creator put back whom the engine is free to withhold. */
function withCreators(data: Data, reader: Reader, record: JsonObject): JsonObject {
  const id = record.id as string;
  if (reader === OPERATOR || !data.rows.has(id)) return record;
  const entries = Object.entries(record).map(([name, value]) => {
    if (data.row(id).entity.fields.get(name)?.type.kind === "parts")
      return [name, (value as JsonObject[]).map((part) => withCreators(data, reader, part))];
    const isWithheld = name === "created_by" && value === null && mayHideCreator(data, reader, id);
    return [name, isWithheld ? new View(data, reader).record(id, false).created_by : value];
  });
  return Object.fromEntries(entries);
}

async function agreeOnLists(driver: Driver, data: Data, reader: Reader): Promise<void> {
  const view = new View(data, reader);
  const actor = await driver.actor(reader);
  const { spec } = data;
  const isListed = (entity: string): boolean =>
    reader === OPERATOR ||
    rightsOf(data, reader, "read", rootOf(spec, entityOf(spec, entity)).root).length > 0;
  const entities = [...spec.entities.keys()].filter(isListed);
  const replies = await Promise.all(
    entities.map((entity) => driver.ask(() => driver.engine.list(actor, entity, { limit: 500 }))),
  );
  for (const [index, { codes, body }] of replies.entries()) {
    const entity = entities[index] as string;
    const items = codes ? [] : ((body as JsonObject).items as JsonObject[]);
    requireSame(
      reader,
      `the list of ${entity}`,
      view.list(entity),
      Object.fromEntries(items.map((item) => [item.id, withCreators(data, reader, item)])),
    );
    if (index === data.rows.size % entities.length) await agreeOnOrder(driver, actor, entity, items);
  }
}

function agreeOnRecord(data: Data, reader: Reader, id: string, { codes, body }: Reply): void {
  const view = new View(data, reader);
  if (!view.shows(id) || codes) {
    requireSame(reader, id, view.shows(id) ? "a record" : "a refusal", codes ? "a refusal" : "a record");
    return;
  }
  const { _can, ...record } = body as JsonObject;
  requireSame(reader, id, view.record(id, true), withCreators(data, reader, record));
  if (reader === OPERATOR) return;
  const sorted = Object.entries(_can as JsonObject).map(([key, value]) => [
    key,
    Array.isArray(value) ? value.toSorted() : value,
  ]);
  requireSame(reader, `_can of ${id}`, abilitiesOn(data, reader, id), Object.fromEntries(sorted));
}

async function agreeOnTimers(driver: Driver, { data, timers }: State): Promise<void> {
  const expected = timersOf(data, timers).filter(({ holds }) => holds);
  const stored = await driver.timers();
  const latest = new Date(Date.parse(data.now) + LATEST_MS).toISOString();
  for (const { key, moment } of expected) {
    const dueAt = stored.find((timer) => timer.key === key)?.dueAt;
    if (dueAt !== undefined && (moment > data.now ? dueAt === moment : dueAt <= latest)) continue;
    throw new Finding(
      "timers",
      `The timer ${key} is due at ${moment}, and the engine has it due ${dueAt ? `at ${dueAt}` : "never"}.`,
    );
  }
  // The runner would pick these up. Whatever they then do shows in the records.
  const due = expected.filter(({ moment }) => moment <= data.now);
  for (const timer of stored) {
    const fellows = timer.key.slice(0, timer.key.lastIndexOf(" ") + 1);
    if (timer.dueAt > data.now || due.some(({ key }) => key.startsWith(fellows))) continue;
    const { codes } = await driver.ask(() => driver.fire(timer));
    if (codes) throw new Finding("timers", `The timer ${timer.key} is not due, but the engine fires it.`);
  }
}

async function agreeOnCalls(driver: Driver, expected: State["calls"]): Promise<void> {
  const queued = await driver.newCalls();
  const unmatched = [...queued];
  const isEach = expected.every(({ name, id, body }) => {
    // A record that one write makes and deletes is never stored, so the driver cannot name it.
    const record = id && driver.readable(driver.id(id));
    const index = unmatched.findIndex(
      (call) =>
        call.name === name &&
        call.id === record &&
        isSameBody(body, (call.content.body ?? call.content.input) as Json),
    );
    return index >= 0 && unmatched.splice(index, 1);
  });
  if (!isEach || unmatched.length > 0)
    throw new Finding(
      "calls",
      `The model queues ${JSON.stringify(expected)}, and the engine ${JSON.stringify(queued)}.`,
    );
}
