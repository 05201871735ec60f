import { execute, firstRow, rows, type Work } from "../../storage/database.ts";
import type { Migration } from "./findings.ts";

// How far a mailbox has been read, and the messages that are kept for Admin, are stored under the call's name.

const TABLES = ["_mailbox", "_mail_seen"];

function* forget(name: string): Work<void> {
  for (const table of TABLES) yield* execute(`DELETE FROM ${table} WHERE name = ?`, [name]);
}

function* namesRead(): Work<string[]> {
  return (yield* rows("SELECT name FROM _mailbox")).flat() as string[];
}

/** The place of a call that is merely removed is kept, in case it is put back. */
export function* carryMailboxesOver(migration: Migration): Work<void> {
  const { former, runtime, changes, refusals } = migration;
  const earlier = former.model?.mailReceivers ?? [];
  const present = runtime.model.mailReceivers;
  for (const { name, label, was } of present) {
    if (was === null || earlier.some((each) => each.name === name && each.was === was)) continue;
    if ((yield* namesRead()).includes(was)) yield* forget(name);
    for (const table of [...TABLES, "_call"])
      yield* execute(`UPDATE ${table} SET name = ? WHERE name = ?`, [name, was]);
    const before = earlier.find((each) => each.name === was);
    if (before) changes.push(`Rename the call ${before.label} to ${label}.`);
  }
  const read = yield* namesRead();
  for (const name of read.filter((each) => !present.some((receiver) => receiver.name === each))) {
    const before = earlier.find((each) => each.name === name);
    const label = before?.label ?? name;
    if (migration.mayDrop(`call.${name}`)) {
      yield* forget(name);
      changes.push(`Forget how far ${label} has read its mailbox.`);
      continue;
    }
    const heir = present.find(
      (each) =>
        !earlier.some((other) => other.name === each.name || other.name === each.was) &&
        (!before || before.mailbox === each.mailbox),
    );
    if (!heir || migration.consent.lookAlikes) continue;
    // One that has never read its mailbox has no place to lose, only the time from which it counts.
    if (yield* firstRow("SELECT 1 FROM _mailbox WHERE name = ? AND generation IS NULL", [name])) {
      if (before && !(yield* namesRead()).includes(heir.name))
        yield* execute("UPDATE _mailbox SET name = ? WHERE name = ?", [heir.name, name]);
      continue;
    }
    refusals.push({
      text: `The call ${label} is gone, and ${heir.label}, which looks like it, would miss the messages that it has not yet read`,
      waysOut: [
        `If it was renamed, write "### ${heir.label} (was ${label})".`,
        `If it is another call, run ninefold migrate with --drop call.${name}.`,
      ],
      entity: null,
      count: 0,
      samples: [],
    });
  }
}
