import { holdsFiles } from "../../common/field-types/index.ts";
import { fromInputForm } from "../../common/field-types/values.ts";
import type { Answer, InboxEvent } from "../../common/protocol/inbox.ts";
import type { JsonObject } from "../../common/protocol/json.ts";
import type { Change, HistoryEntry } from "../../common/protocol/records.ts";
import type { RecordValue } from "../../common/values/value.ts";
import { type Decision, decisionOf } from "../../language/model/decisions.ts";
import { fieldOf } from "../../language/model/lookup.ts";
import type { Field, Model } from "../../language/model/model.ts";
import { type Thread, threadOf } from "../../language/model/threads.ts";
import { showValue } from "../../language/rules/show.ts";
import {
  isReadable,
  isUnattended,
  type LiveRecord,
  readerVisibility,
  shownEntry,
  type UnitOfWork,
} from "../../runtime/engine/index.ts";
import { firstRow, type Work } from "../../runtime/storage/database.ts";

// An entry of history as an event of the inbox. All that it says comes from `shownEntry`, so it shows what the
// record's own history would, and no more.

export interface ShownEvent {
  readonly record: LiveRecord;
  readonly event: InboxEvent;
}

/** `followed` is the id of the record whose followers were told. Null if the actor is shown nothing of the entry. */
export function* eventOfEntry(
  unitOfWork: UnitOfWork,
  position: bigint,
  followed: string,
): Work<ShownEvent | null> {
  const row = yield* firstRow("SELECT entity, record FROM _history WHERE position = ?", [position]);
  if (!row || !unitOfWork.model.entities.has(row[0] as string)) return null;
  const record = unitOfWork.record(row[0] as string, row[1] as string);
  if (!(yield* unitOfWork.resolve(() => isReadable(unitOfWork, record)))) return null;
  const entry = yield* shownEntry(unitOfWork, record, position);
  if (!entry) return null;
  if (record.id !== followed) {
    return entry.operation === "create"
      ? yield* messageEvent(unitOfWork, record, entry, followed)
      : yield* decisionEvent(unitOfWork, record, entry, position, followed);
  }
  // Such as a timer that sends a reminder every day.
  if (isUnattended(entry.via) && Object.keys(entry.changes).length === 0) return null;
  const answers = yield* answersOf(unitOfWork, record, entry, position);
  return { record, event: { kind: "change", entry, answers } };
}

function shownField(unitOfWork: UnitOfWork, record: LiveRecord, { name }: Field): unknown {
  return readerVisibility(unitOfWork).shows(record, name) ? unitOfWork.field(record, name) : null;
}

/** The followed record, if the actor may read it and may see that `record` belongs to it. */
function* shownHolder(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  belonging: Thread | Decision,
  followed: string,
): Work<LiveRecord | null> {
  const holder = unitOfWork.record(belonging.holder, followed);
  return yield* unitOfWork.resolve(() => {
    const named = shownField(unitOfWork, record, belonging.link) as RecordValue | null;
    return named?.id === followed && isReadable(unitOfWork, holder) ? holder : null;
  });
}

function* messageEvent(
  unitOfWork: UnitOfWork,
  message: LiveRecord,
  entry: HistoryEntry,
  followed: string,
): Work<ShownEvent | null> {
  const thread = threadOf(message.definition);
  const record = thread && (yield* shownHolder(unitOfWork, message, thread, followed));
  if (!thread || !record) return null;
  const text = (yield* unitOfWork.resolve(() => shownField(unitOfWork, message, thread.text))) as
    | string
    | null;
  return { record, event: { kind: "message", entity: message.entity, id: message.id, entry, text } };
}

function* decisionEvent(
  unitOfWork: UnitOfWork,
  decided: LiveRecord,
  entry: HistoryEntry,
  position: bigint,
  followed: string,
): Work<ShownEvent | null> {
  const decision = decisionOf(unitOfWork.model, decided.definition);
  const record = decision && (yield* shownHolder(unitOfWork, decided, decision, followed));
  if (!record) return null;
  const answers = yield* answersOf(unitOfWork, decided, entry, position);
  return { record, event: { kind: "decision", entity: decided.entity, id: decided.id, entry, answers } };
}

function* answersOf(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  { operation, via, changes }: HistoryEntry,
  position: bigint,
): Work<Answer[]> {
  const transitions = record.definition.workflow?.actions.get(operation)?.rows ?? [];
  const chosen = transitions.filter(({ by }) => by.kind === "roles");
  const answers: Answer[] = [];
  for (const name of new Set(transitions.flatMap(({ asks }) => asks.map(({ field }) => field)))) {
    const wasGiven =
      !isUnattended(via) &&
      chosen.every(({ asks }) => asks.some((ask) => ask.field === name && !ask.optional));
    let change = Object.hasOwn(changes, name) ? changes[name] : undefined;
    if (wasGiven) change ??= yield* changeBefore(unitOfWork, record, name, position);
    const field = fieldOf(record.definition, name);
    const text = change ? textOf(unitOfWork.model, field, change) : "";
    if (text !== "") answers.push({ field: name, label: field.label, text });
  }
  return answers;
}

/** History has only what changed, so a reason that is given a second time is in an earlier entry. */
function* changeBefore(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  name: string,
  position: bigint,
): Work<Change | undefined> {
  const select =
    "SELECT position, changes FROM _history WHERE record = ? AND position < ? AND changes LIKE ? ORDER BY position DESC LIMIT 1";
  // The pattern also finds a part's field of the same name.
  for (let before = position; ; ) {
    const row = yield* firstRow(select, [record.id, before, `%"${name}":{"from":%`]);
    if (!row) return undefined;
    before = row[0] as bigint;
    if (Object.hasOwn(JSON.parse(row[1] as string), name))
      return (yield* shownEntry(unitOfWork, record, before))?.changes[name];
  }
}

/** The new value, in words. */
function textOf(model: Model, field: Field, { to: value, currencies }: Change): string {
  const { type, ruleType } = field;
  if (value === null || type.kind === "parts") return "";
  if (typeof value === "boolean") return value ? "✓" : "✗";
  if ("entity" in type || holdsFiles(type))
    return ([value].flat() as JsonObject[]).flatMap(({ title, name }) => title ?? name ?? []).join(", ");
  if (type.kind === "money in") return [value, currencies?.to ?? []].flat().join(" ");
  const { locale, timeZone, currency } = model;
  const settings = { locale, timeZone, currency, namesZone: true };
  return showValue(fromInputForm(type, value), ruleType, settings, () => null);
}
