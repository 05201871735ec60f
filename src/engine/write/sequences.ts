import type { Field, Sequence, SequencePiece } from "../../spec/model.ts";
import { execute, firstRow, type Work } from "../../storage/database.ts";
import { matchingSql } from "../../storage/queries/rows.ts";
import { dateOfInstant } from "../../values/time.ts";
import type { LiveRecord } from "../workspace/records.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Cause, Transaction } from "./transaction.ts";

// The counter moves in the write's own transaction, so a write that fails uses no number.
const NEXT = `INSERT INTO _counter (entity, field, prefix, last) VALUES (?, ?, ?, 1)
  ON CONFLICT (entity, field, prefix) DO UPDATE SET last = _counter.last + 1 RETURNING last`;
const ADVANCE = `INSERT INTO _counter (entity, field, prefix, last) VALUES (?, ?, ?, ?)
  ON CONFLICT (entity, field, prefix) DO UPDATE SET last = excluded.last WHERE _counter.last < excluded.last`;

const DATE_PARTS = { YYYY: [0, 4], YY: [2, 4], MM: [5, 7], DD: [8, 10] } as const;

/** Gives the numbers that are due at this action, or at creation if it is null. */
export function* giveNumbers(
  transaction: Transaction,
  record: LiveRecord,
  at: string | null,
  cause: Cause,
): Work<void> {
  for (const field of record.table.columns) {
    if (field.sequence?.at !== at || transaction.field(record, field.name) !== null) continue;
    yield* transaction.set(
      record,
      field,
      yield* nextNumber(transaction, record, field, field.sequence),
      cause,
    );
  }
}

/** `at` is the instant that gives the date in the number. */
export function* nextNumber(
  workspace: Workspace,
  record: LiveRecord,
  field: Field,
  sequence: Sequence,
  at: string = workspace.now,
): Work<string> {
  const expand = (pieces: readonly SequencePiece[]): Work<string> =>
    workspace.resolve(() => pieces.map((piece) => textOf(workspace, record, piece, at)).join(""));
  const prefix = yield* expand(sequence.prefix);
  const suffix = yield* expand(sequence.suffix);
  yield* workspace.flush();
  for (;;) {
    const count = (yield* firstRow(NEXT, [record.entity, field.name, prefix]))?.[0];
    const number = prefix + String(count).padStart(sequence.width, "0") + suffix;
    // Two prefixes can spell one number: A1 with 1, and A with 11.
    if (!(yield* firstRow(matchingSql(record.entity, [field.name]), [number]))) return number;
  }
}

/** Moves the counter up to a number that came from elsewhere, if that has the sequence's form. */
export function* advanceCounter(workspace: Workspace, record: LiveRecord, field: Field): Work<void> {
  const { prefix = [], suffix = [] } = field.sequence ?? {};
  const patternOf = (piece: SequencePiece): string =>
    piece.kind === "date"
      ? `\\d{${piece.part.length}}`
      : textOf(workspace, record, piece, workspace.now).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const match = yield* workspace.resolve(() => {
    const form = `^(${prefix.map(patternOf).join("")})0*(\\d{1,15})${suffix.map(patternOf).join("")}$`;
    return new RegExp(form).exec(String(workspace.field(record, field.name)));
  });
  if (match) yield* execute(ADVANCE, [record.entity, field.name, match[1] ?? "", BigInt(match[2] ?? 0)]);
}

function textOf(workspace: Workspace, record: LiveRecord, piece: SequencePiece, at: string): string {
  if (piece.kind === "text") return piece.text;
  if (piece.kind === "value")
    return (workspace.evaluate(piece.rule, workspace.about(record)) as string | null) ?? "";
  return dateOfInstant(at, workspace.timeZone)?.slice(...DATE_PARTS[piece.part]) ?? "";
}
