import type { ListQuery } from "../../../client/client.ts";
import type { EntityDescription, FieldDescription } from "../../../common/protocol/app.ts";
import type { FieldFailure } from "../../../common/protocol/problems.ts";
import type { RecordData } from "../../../common/protocol/records.ts";
import { failuresOf } from "../../common/messages.ts";
import { api } from "../../data/api.ts";
import type { App } from "../../data/app.ts";
import { read } from "../../data/values.ts";
import { cellText, lookUp, readCell } from "../../form/paste/cell-text.ts";
import { typeIn } from "../../values/amounts.ts";
import { runEach } from "../bulk/run-each.ts";
import { toolText } from "../messages.ts";
import { bodyOf, type Change, editableField, holds } from "./changes.ts";
import type { PasteTask } from "./tasks.ts";

// What a paste, or setting a field, would do to each record. Nothing here writes.

/** Each takes a preview and a write, which must fit a user's requests for one minute. */
export const MAX_CHANGED = 2000;

export interface PlannedChange extends Change {
  /** A record with any is left as it is. */
  readonly problems: readonly string[];
}

export interface Plan {
  readonly changes: readonly PlannedChange[];
  /** What is left out, and why. */
  readonly notes: readonly string[];
}

export interface Planning {
  readonly app: App;
  readonly entity: EntityDescription;
  readonly signal: AbortSignal;
  onProgress(done: number, all: number): void;
}

export async function loadRecords(
  { app, entity, signal }: Planning,
  query: ListQuery | null,
  most: number,
): Promise<RecordData[]> {
  // By id, since a record that is edited meanwhile can come on two pages.
  const found = new Map<string, RecordData>();
  for (let asked = query; asked && found.size < most; ) {
    const limit = Math.min(most - found.size, app.maxPageSize);
    const { items, next } = await api.list(entity.name, { ...asked, limit }, signal);
    for (const item of items) found.set(item.id, item);
    asked = next ? { ...asked, after: next } : null;
  }
  return [...found.values()];
}

/** Leaves out what the record holds already, and asks the server's preview about the rest. */
async function checked({ entity, signal }: Planning, wish: PlannedChange): Promise<PlannedChange> {
  const { row } = wish;
  const change = {
    ...wish,
    values: new Map([...wish.values].filter(([field, value]) => !holds(row, field, value))),
  };
  // What cannot be read could not be put back.
  const hidden = [...change.values.keys()].filter(({ name }) => read(row, name) === undefined);
  const problems = [...wish.problems, ...hidden.map(({ label }) => `${label}: ${toolText().paste.locked}`)];
  if (problems.length > 0 || change.values.size === 0) return { ...change, problems };
  const { _errors } = await api.preview(entity.name, { id: row.id, ...bodyOf(change) }, signal);
  return { ...change, problems: _errors.map(detailOf) };
}

function detailOf({ detail }: FieldFailure): string {
  return detail;
}

async function planEach(
  planning: Planning,
  rows: readonly RecordData[],
  wishFor: (row: RecordData, index: number) => Promise<PlannedChange> | PlannedChange,
): Promise<PlannedChange[]> {
  const changes: PlannedChange[] = rows.map((row) => ({ row, values: new Map(), problems: [] }));
  let done = 0;
  await runEach(
    [...rows.entries()],
    async ([index, row]) => {
      changes[index] = await checked(planning, await wishFor(row, index));
    },
    ([index, row], outcome) => {
      if (outcome)
        changes[index] = { row, values: new Map(), problems: failuresOf(outcome.error).map(detailOf) };
      planning.onProgress(++done, rows.length);
    },
    planning.signal,
  );
  return changes;
}

export async function planSet(
  planning: Planning,
  rows: readonly RecordData[],
  field: FieldDescription,
  value: unknown,
): Promise<Plan> {
  const values = new Map([[field, value]]);
  return { changes: await planEach(planning, rows, (row) => ({ row, values, problems: [] })), notes: [] };
}

export async function planPaste(planning: Planning, task: PasteTask): Promise<Plan> {
  const { app, entity, signal } = planning;
  const { cells } = task;
  const { formats } = app;
  const text = toolText().paste;
  if (cells.length > MAX_CHANGED) return { changes: [], notes: [text.tooMany(formats.count(MAX_CHANGED))] };
  const more = await loadRecords(planning, task.rest, cells.length - task.rows.length);
  const rows = [...task.rows, ...more.filter(({ id }) => !task.rows.some((row) => row.id === id))].slice(
    0,
    cells.length,
  );
  const width = Math.max(...cells.map((row) => row.length));
  const columns = task.columns
    .slice(0, width)
    .map(({ path, label }) => ({ label, field: editableField(app, entity, path) }));

  const changes = await planEach(planning, rows, async (row, index) => {
    const values = new Map<FieldDescription, unknown>();
    const problems: string[] = [];
    for (const [position, { field }] of columns.entries()) {
      const cell = cells[index]?.[position];
      // What was copied and comes back unchanged stays, even where its text is rounded or names several records.
      if (!field || cell === undefined || cell === cellText(field.type, read(row, field.name), formats))
        continue;
      const edit =
        readCell(typeIn(field.type, row, field.name), cell, formats) ??
        (await lookUp(field.type, cell, (search) =>
          api.choices(entity.name, { id: row.id, field: field.name, search }, signal),
        ));
      if (edit.parseError) problems.push(`${field.label}: ${edit.parseError}`);
      else values.set(field, edit.value);
    }
    return { row, values, problems };
  });

  const locked = columns.flatMap(({ label, field }) => (field ? [] : label));
  const notes = [
    locked.length > 0 ? text.leftOut(locked.join(", ")) : [],
    cells.some((row) => row.slice(columns.length).some((cell) => cell.trim() !== "")) ? text.tooWide : [],
    rows.length < cells.length ? text.tooLong(formats.count(cells.length - rows.length)) : [],
  ];
  return { changes, notes: notes.flat() };
}
