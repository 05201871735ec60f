import {
  dateOfInstant,
  instantOfDate,
  instantOfLocalTime,
  localTimeOf,
} from "../../../common/values/time.ts";
import type { Entity, Model } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import { nodesOf } from "../../../language/rules/walk.ts";
import { execute, firstRow, type Row, rows, type SqlValue, type Work } from "../../storage/database.ts";
import { deepDigestOf } from "../../storage/schema/shape.ts";
import { tableSql } from "../../storage/schema/tables.ts";
import { momentOf, scheduleTimer } from "../background/timer-scheduling.ts";
import { type Timer, timersOf } from "../background/timers.ts";
import { type Migration, type Records, recordCount, SAMPLES } from "./findings.ts";
import type { EntityPair } from "./pairing.ts";
import { eachBatchOfRecords } from "./sampling.ts";
import { lookAlikeOf, pairTimers, type StoredTimers, type TimerPairing } from "./timer-pairing.ts";

// A migration may rename a timer and move its time. It never makes one fire again, nor loses one that is waiting.

const BATCH = 500;
const OF_TIMER = "entity = ? AND action = ? AND ordinal = ?";
const HAS_FIRED = "fired <> '[]'";
const COPY = `INSERT INTO _timer (id, action, ordinal, fired, entity, record, status, since, anchor, moment, due_at, tries, not_to)
  SELECT ?, ?, ?, ?, entity, record, status, since, anchor, moment, due_at, tries, not_to FROM _timer WHERE id = ?`;

type TimerRow = readonly [id: string, record: string, since: string, moment: string | null, fired: string];

/** The rows of one timer, while they still have the former names. */
type Key = readonly [entity: string, action: string, ordinal: bigint];

/** Brings the rows of `_timer` to the model's actions. Must run while the tables still fit the former model. Returns the new timers. */
export function* carryTimersOver(migration: Migration): Work<Timer[]> {
  const added: Timer[] = [];
  const stored = yield* rows("SELECT DISTINCT entity, action, ordinal FROM _timer");
  for (const pair of migration.pairing.entities.values()) {
    const { before } = pair;
    if (!before) continue;
    const keys = stored
      .filter(([name]) => name === before.name)
      .map(([, action, ordinal]) => ({ action: action as string, ordinal: Number(ordinal) }));
    const timers = pairTimers(migration, pair, keys);
    yield* carryEntityOver(migration, before.name, pair.entity, timers);
    yield* renameInHistory(migration, pair);
    added.push(...timers.added);
  }
  return added;
}

function* carryEntityOver(
  migration: Migration,
  formerName: string,
  entity: Entity,
  { kept, shared, added, gone }: TimerPairing,
): Work<void> {
  const { runtime, former, consent } = migration;
  const keyOf = ({ action, ordinal }: StoredTimers): Key => [formerName, action, BigInt(ordinal)];
  // Rows wait under negative ordinals, since two may change places.
  const asideOf = ({ action, ordinal }: Timer): Key => [formerName, action.name, BigInt(-1 - ordinal)];

  for (const each of [...kept.values(), ...gone]) {
    const heirs = [...kept].flatMap(([timer, source]) => (source === each ? timer : []));
    heirs.push(...shared.flatMap(({ timer, source }) => (source === each ? timer : [])));
    if (each.former) yield* noteFormerMoments(migration, keyOf(each), each.former, heirs);
    yield* followZone(migration, keyOf(each), each.former);
  }
  for (const { timer, source } of shared) yield* mergeRows(migration, keyOf(source), asideOf(timer));
  let isAnyAside = shared.length > 0;
  for (const [timer, each] of kept) {
    const key = keyOf(each);
    // It has been put back, so a wait counts from now.
    if (former.model && !each.former)
      yield* execute(`UPDATE _timer SET since = ? WHERE ${OF_TIMER}`, [runtime.now(), ...key]);
    if (shared.some((other) => other.timer === timer)) {
      yield* mergeRows(migration, key, asideOf(timer));
      yield* retire(key, true);
    } else if (timer.action.name !== each.action || timer.ordinal !== each.ordinal) {
      const move = `UPDATE _timer SET entity = ?, action = ?, ordinal = ? WHERE ${OF_TIMER}`;
      yield* execute(move, [...asideOf(timer), ...key]);
      isAnyAside = true;
    }
  }
  for (const each of gone) {
    const dropped = migration.mayDrop(`${entity.name}.${each.action}`, `${formerName}.${each.action}`);
    const isMerged = shared.some(({ source }) => source === each);
    const heir = dropped || isMerged || consent.lookAlikes ? undefined : lookAlikeOf(migration, each, added);
    if (heir) yield* refuseLookAlike(migration, each, keyOf(each), heir);
    const hasOtherRows = timersOf(runtime.model).some(
      (timer) => timer.entity === entity && [timer.action.name, timer.action.was].includes(each.action),
    );
    yield* retire(keyOf(each), dropped || hasOtherRows || !entity.workflow);
  }
  if (isAnyAside) yield* execute("UPDATE _timer SET ordinal = -1 - ordinal WHERE ordinal < 0");
}

/** Copies rows to another timer. Where that has one too, it keeps the dates of both, and the time of one that is running. */
function mergeRows({ runtime }: Migration, source: Key, [, action, ordinal]: Key): Work<void> {
  return eachRow(source, "TRUE", function* (batch) {
    for (const [id, record, , moment, fired] of batch as readonly TimerRow[]) {
      const target = [record, action, ordinal];
      const where = "record = ? AND action = ? AND ordinal = ?";
      const other = yield* firstRow(`SELECT fired FROM _timer WHERE ${where}`, target);
      const dates = JSON.stringify([
        ...new Set([fired, other?.[0] ?? "[]"].flatMap((each) => JSON.parse(each as string))),
      ]);
      if (other && moment === null) {
        yield* execute(`UPDATE _timer SET fired = ? WHERE ${where}`, [dates, ...target]);
        continue;
      }
      yield* execute(`DELETE FROM _timer WHERE ${where}`, target);
      yield* execute(COPY, [runtime.newId(), action, ordinal, dates, id]);
    }
  });
}

function* refuseLookAlike(migration: Migration, gone: StoredTimers, key: Key, heir: Timer): Work<void> {
  const count = Number((yield* firstRow(`SELECT count(*) FROM _timer WHERE ${OF_TIMER}`, key))?.[0]);
  if (count === 0) return;
  const firsts = yield* rows(
    `SELECT record FROM _timer WHERE ${OF_TIMER} ORDER BY record LIMIT ${SAMPLES}`,
    key,
  );
  const samples = firsts.map(([id]) => ({ id: id as string }));
  refuseHeir(migration, gone, heir, { count, samples });
}

/**
 * Of a timer that an earlier edit removed, only the dates are known. A new one looks like it if it would fire for
 * one of those in the same record. Runs once the new ones have their times.
 */
export function* checkLateLookAlikes(migration: Migration, added: readonly Timer[]): Work<void> {
  const { runtime, former, pairing, consent } = migration;
  for (const heir of consent.lookAlikes ? [] : added.filter(({ isDate }) => isDate)) {
    const { entity, action, ordinal } = heir;
    const formerName = pairing.entities.get(entity.name)?.before?.name;
    // One that this edit removes has been judged by what it said.
    const known = [runtime.model, former.model]
      .flatMap((model) => (model ? timersOf(model) : []))
      .filter((timer) => timer.entity === entity || timer.entity.name === formerName)
      .map((timer) => timer.action.name);
    const repeats = `FROM _timer heir JOIN _timer gone ON gone.record = heir.record
      WHERE heir.entity = ? AND heir.action = ? AND heir.ordinal = ? AND gone.fired LIKE '%' || heir.moment || '%'`;
    const counts = `SELECT gone.action, count(DISTINCT gone.record), min(gone.record) ${repeats} GROUP BY gone.action`;
    const found = yield* rows(counts, [entity.name, action.name, BigInt(ordinal)]);
    for (const [name, count, id] of found as [string, bigint, string][]) {
      if (known.includes(name)) continue;
      refuseHeir(migration, { action: name, former: null }, heir, {
        count: Number(count),
        samples: [{ id }],
      });
    }
  }
}

function refuseHeir(
  migration: Migration,
  gone: Pick<StoredTimers, "action" | "former">,
  { entity, action: { label: heirLabel } }: Timer,
  { count, samples }: Records,
): void {
  const label = gone.former?.action.label ?? gone.action;
  migration.refusals.push({
    count,
    samples,
    entity,
    text: `${entity.label}: the timer ${label} is gone, and ${heirLabel}, which looks like it, would start afresh in ${recordCount(count)} in which it has fired or is waiting`,
    waysOut: [
      entity.workflow?.actions.has(gone.action)
        ? `To keep what it has done, leave its row under ${label}.`
        : `If it was renamed, write "${heirLabel} (was ${label})".`,
      `If it is another timer, run ninefold migrate with --drop ${entity.name}.${gone.action}.`,
    ],
  });
}

/** Unless they are to be forgotten, the dates that it has fired for are kept, in case the timer is put back. */
function* retire(key: Key, forget: boolean): Work<void> {
  yield* execute(`DELETE FROM _try WHERE job IN (SELECT id FROM _timer WHERE ${OF_TIMER})`, key);
  yield* execute(`DELETE FROM _timer WHERE ${OF_TIMER}${forget ? "" : " AND fired = '[]'"}`, key);
  yield* execute(
    `UPDATE _timer SET status = 'idle', moment = NULL, due_at = NULL, tries = 0 WHERE ${OF_TIMER} AND moment IS NOT NULL`,
    key,
  );
}

function* eachRow(key: Key, condition: string, visit: (batch: readonly Row[]) => Work<void>): Work<void> {
  const select = `SELECT id, record, since, moment, fired FROM _timer
    WHERE ${OF_TIMER} AND ${condition} AND id > ? ORDER BY id LIMIT ${BATCH}`;
  for (let after: SqlValue | undefined = ""; after !== undefined; ) {
    const batch: readonly Row[] = yield* rows(select, [...key, after]);
    yield* visit(batch);
    after = batch[BATCH - 1]?.[0];
  }
}

/** A record that is out of the timer's state has no time stored, but may come back to one that has fired. */
function* noteFormerMoments(
  migration: Migration,
  key: Key,
  former: Timer,
  heirs: readonly Timer[],
): Work<void> {
  const { formerRuntime, runtime } = migration;
  if (!formerRuntime) return;
  if (heirs.every((heir) => timingOf(runtime.model, heir) === timingOf(formerRuntime.model, former))) return;
  yield* eachRow(key, `${HAS_FIRED} AND moment IS NULL`, function* (batch) {
    const unitOfWork = migration.unitOfWork(formerRuntime);
    for (const [id, recordId, since] of batch as readonly TimerRow[]) {
      const record = yield* unitOfWork.load(key[0], recordId);
      const moment = yield* unitOfWork.resolve(() =>
        momentOf(unitOfWork, former, record, { since, anchor: null }),
      );
      yield* execute("UPDATE _timer SET moment = ? WHERE id = ?", [moment, id]);
    }
  });
}

function timingOf(model: Model, { after }: Timer): string {
  return model.timeZone + deepDigestOf(model, after);
}

/** Whether its After makes a date-time from a local date or time. */
function isLocalTime(model: Model, { after }: Timer): boolean {
  const formulas = [...readsOf(model, after).fields.keys()].flatMap(({ formula }) => formula?.rule ?? []);
  return [after, ...formulas]
    .flatMap(nodesOf)
    .some((node) => node.kind === "apply" && ["instantOfDate", "parseInstant"].includes(node.operation));
}

/** Dates that have fired are stored as the instants at which they began, which another time zone moves. */
function* followZone(
  { former: { partial: model }, runtime }: Migration,
  key: Key,
  timer: Timer | null,
): Work<void> {
  const to = runtime.model.timeZone;
  if (!model || model.timeZone === to) return;
  const from = model.timeZone;
  const isLocal = timer?.after.type.kind === "date-time" && isLocalTime(model, timer);
  if (timer && timer.after.type.kind !== "date" && !isLocal) return;
  function moved(instant: string): [string, ...string[]] {
    const date = dateOfInstant(instant, from);
    if (date && instantOfDate(date, from) === instant) return [instantOfDate(date, to) ?? instant];
    const local = localTimeOf(instant, from);
    const sameTime = (local && instantOfLocalTime(local, to)) ?? instant;
    // Nothing says whether one that has been removed waited for a local time, so it has fired for either.
    if (!timer) return [instant, sameTime];
    return [isLocal ? sameTime : instant];
  }
  yield* eachRow(key, HAS_FIRED, function* (batch) {
    for (const [id, , , moment, fired] of batch as readonly TimerRow[]) {
      const dates = JSON.stringify([...new Set((JSON.parse(fired) as string[]).flatMap(moved))]);
      yield* execute("UPDATE _timer SET moment = ?, fired = ? WHERE id = ?", [
        moment && moved(moment)[0],
        dates,
        id,
      ]);
    }
  });
}

/** Of every action, whoever takes it. */
function* renameInHistory(migration: Migration, { before, entity }: EntityPair): Work<void> {
  const formerActions = migration.former.model?.entities.get(before?.name ?? "")?.workflow?.actions;
  for (const { name, label, was } of entity.workflow?.actions.values() ?? []) {
    if (!before || was === null || formerActions?.get(name)?.was === was) continue;
    const rename = "UPDATE _history SET operation = ? WHERE entity = ? AND operation = ?";
    yield* execute(rename, [name, before.name, was]);
    const former = formerActions?.get(was);
    if (former) migration.changes.push(`${entity.label}: rename the action ${former.label} to ${label}.`);
  }
}

/** Works out every timer's time under the model. One that is new to a record counts from now. */
export function* rescheduleTimers(migration: Migration): Work<void> {
  const { runtime } = migration;
  for (const timer of timersOf(runtime.model)) {
    const { entity, action, ordinal, row } = timer;
    const key: Key = [entity.name, action.name, BigInt(ordinal)];
    const now = runtime.now();
    const countDue = `SELECT count(*) FROM _timer WHERE ${OF_TIMER} AND due_at <= ? AND status = 'waiting'`;
    const dueBefore = Number((yield* firstRow(countDue, [...key, now]))?.[0]);
    const hasTime = `SELECT 1 FROM _timer WHERE record = ${tableSql(entity.name)}.id AND action = ? AND ordinal = ? AND moment IS NOT NULL`;
    const condition = {
      sql: `(state IN (${row.from.map(() => "?").join(", ")}) OR EXISTS (${hasTime}))`,
      parameters: [...row.from, action.name, BigInt(ordinal)],
    };
    yield* eachBatchOfRecords(runtime, entity, condition, function* (unitOfWork, records) {
      for (const record of records) yield* scheduleTimer(unitOfWork, timer, record, "migrated");
    });
    const more = Number((yield* firstRow(countDue, [...key, now]))?.[0]) - dueBefore;
    if (more > 0)
      migration.behaviour.push(
        `${entity.label}: the timer ${action.label} becomes due at once in ${recordCount(more)}.`,
      );
  }
}
