import type { Call, Receiver } from "../../../language/model/model.ts";
import { closest } from "../../../language/rules/names.ts";
import { execute, firstRow, rows, type Work } from "../../storage/database.ts";
import type { Migration } from "./findings.ts";
import { carryMailboxesOver } from "./mailboxes.ts";

// Queued calls and the keys of `Once per` are stored under the call's name.

/** Those that are still to be sent, or that Admin may send again. */
const OPEN = "status IN ('waiting', 'retrying', 'failed')";

/** Ninefold's own mails have names that begin with `_`. */
const OPEN_CALLS = `SELECT name, entity, count(*) FROM _call WHERE ${OPEN} AND substr(name, 1, 1) <> '_' GROUP BY name, entity`;

interface Queued {
  readonly name: string;
  readonly entity: string | null;
  readonly count: number;
}

function callCount(count: number): string {
  return `${count.toLocaleString("en")} queued call${count === 1 ? "" : "s"}`;
}

function refuse({ refusals }: Migration, text: string, ...waysOut: string[]): void {
  refusals.push({ text, waysOut, entity: null, count: 0, samples: [] });
}

function dropOption(name: string): string {
  return `run ninefold migrate with --drop call.${name}`;
}

/** Those that the former model has under neither of their names. */
function addedTo<Each extends Call | Receiver>(former: readonly Each[], present: readonly Each[]): Each[] {
  return present.filter(({ name, was }) => !former.some((each) => each.name === name || each.name === was));
}

function nearest<Each extends Call | Receiver>(name: string, added: readonly Each[]): Each | undefined {
  const near = closest(
    name,
    added.map((each) => each.name),
  );
  return added.find((each) => each.name === near);
}

/** The rows of `_call` already have their entities' new names. */
export function* carryCallsOver(migration: Migration): Work<void> {
  const { former, runtime, changes } = migration;
  const formerCalls = [...(former.model?.calls.values() ?? [])];
  const calls = [...runtime.model.calls.values()];
  for (const { name, label, was } of calls) {
    if (was === null || former.model?.calls.get(name)?.was === was) continue;
    yield* execute("UPDATE _call SET name = ? WHERE name = ?", [name, was]);
    const before = former.model?.calls.get(was);
    if (before) changes.push(`Rename the call ${before.label} to ${label}.`);
  }
  yield* carryMailboxesOver(migration);
  const added = addedTo(formerCalls, calls);
  for (const [name, entity, count] of (yield* rows(OPEN_CALLS)) as [string, string | null, bigint][]) {
    const queued = { name, entity, count: Number(count) };
    const call = runtime.model.calls.get(name);
    if (call) yield* weighKeptCall(migration, queued, call);
    else if (!runtime.model.mailReceivers.some((each) => each.name === name))
      yield* weighLostCall(migration, queued, added);
  }
  yield* carryKeysOver(migration);
}

function* cancel(migration: Migration, { name, entity, count }: Queued, label: string): Work<void> {
  const update = `UPDATE _call SET status = 'skipped', due_at = NULL, content = NULL, response = NULL
    WHERE name = ? AND coalesce(entity, '') = ? AND ${OPEN}`;
  yield* execute(update, [name, entity ?? ""]);
  migration.changes.push(`Drop ${callCount(count)} of ${label}.`);
}

function* weighKeptCall(migration: Migration, queued: Queued, call: Call): Work<void> {
  const hasEffects = call.afterSuccess.length + call.afterFailure.length > 0;
  if (queued.entity === null || call.entity === null || queued.entity === call.entity || !hasEffects) return;
  if (migration.mayDrop(`call.${call.name}`)) return yield* cancel(migration, queued, call.label);
  refuse(
    migration,
    `The call ${call.label} has ${callCount(queued.count)} for another entity than its For, on which its effects cannot run`,
    "Keep the former call until those have gone, and give this one another label.",
    `To let them go, ${dropOption(call.name)}.`,
  );
}

function* weighLostCall(migration: Migration, queued: Queued, added: readonly Call[]): Work<void> {
  const { former, fingerprint } = migration;
  const { name, entity, count } = queued;
  const before = former.model?.calls.get(name);
  const label = before?.label ?? name;
  if (migration.mayDrop(`call.${name}`)) return yield* cancel(migration, queued, label);
  const heir =
    added.find(({ delivery }) => fingerprint(delivery) === fingerprint(before?.delivery)) ??
    nearest(name, added) ??
    added.find((call) => call.entity === entity && (!before || call.delivery.kind === before.delivery.kind));
  if (!heir || migration.consent.lookAlikes) {
    migration.behaviour.push(
      `The call ${label} is gone, and has ${callCount(count)}, which will wait until it is put back. To let go of what waits, ${dropOption(name)}.`,
    );
    return;
  }
  refuse(
    migration,
    `The call ${label} is gone, and ${heir.label}, which looks like it, would never send its ${callCount(count)}`,
    `If it was renamed, write "### ${heir.label} (was ${label})".`,
    `If it is another call, ${dropOption(name)}.`,
  );
}

/** The keys of a Receive that is merely removed are kept, in case it is put back. */
function* carryKeysOver(migration: Migration): Work<void> {
  const { former, runtime, fingerprint, changes } = migration;
  const formerReceivers = former.model?.receivers ?? [];
  const { receivers } = runtime.model;
  for (const { name, label, was } of receivers) {
    if (was === null || formerReceivers.some((each) => each.name === name && each.was === was)) continue;
    yield* execute(
      "DELETE FROM _received WHERE name = ? AND key_hash IN (SELECT key_hash FROM _received WHERE name = ?)",
      [was, name],
    );
    yield* execute("UPDATE _received SET name = ? WHERE name = ?", [name, was]);
    const before = formerReceivers.find((each) => each.name === was);
    if (before) changes.push(`Rename the call ${before.label} to ${label}.`);
  }
  const added = addedTo(formerReceivers, receivers);
  // Among them are those that an earlier edit removed. Nothing says what they were, so any new one could be it.
  const names = (yield* rows("SELECT DISTINCT name FROM _received")).map(([name]) => name as string);
  for (const name of names.filter((each) => !receivers.some((receiver) => receiver.name === each))) {
    const count = Number((yield* firstRow("SELECT count(*) FROM _received WHERE name = ?", [name]))?.[0]);
    if (count === 0) continue;
    const before = formerReceivers.find((each) => each.name === name);
    const label = before?.label ?? name;
    const deliveries = `${count.toLocaleString("en")} ${count === 1 ? "delivery" : "deliveries"}`;
    if (migration.mayDrop(`call.${name}`)) {
      yield* execute("DELETE FROM _received WHERE name = ?", [name]);
      changes.push(`Forget the ${deliveries} that ${label} has taken.`);
      continue;
    }
    const shares = (pick: (receiver: Receiver) => unknown): Receiver | undefined =>
      added.find((each) => !before || fingerprint(pick(each)) === fingerprint(pick(before)));
    const heir =
      shares(({ path }) => path) ??
      shares(({ effects }) => effects) ??
      shares(({ verifyWith, oncePer }) => [verifyWith, oncePer]) ??
      nearest(name, added);
    if (!heir || migration.consent.lookAlikes) continue;
    refuse(
      migration,
      `The call ${label} is gone, and ${heir.label}, which looks like it, would not know a repeat of the ${deliveries} that it has taken`,
      `If it was renamed, write "### ${heir.label} (was ${label})".`,
      `If it is another call, ${dropOption(name)}.`,
    );
  }
}
