import type { Field, Sequence, SequencePiece } from "../../spec/model.ts";
import { firstRow, type Work } from "../../storage/database.ts";
import { matchingSql } from "../../storage/queries/rows.ts";
import { dateOfInstant } from "../../values/time.ts";
import type { LiveRecord } from "../workspace/records.ts";
import type { Cause, Transaction } from "./transaction.ts";

// The counter moves in the write's own transaction, so a write that fails uses no number.
const NEXT = `INSERT INTO _counter (entity, field, prefix, last) VALUES (?, ?, ?, 1)
  ON CONFLICT (entity, field, prefix) DO UPDATE SET last = _counter.last + 1 RETURNING last`;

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

function* nextNumber(
  transaction: Transaction,
  record: LiveRecord,
  field: Field,
  sequence: Sequence,
): Work<string> {
  const expand = (pieces: readonly SequencePiece[]): Work<string> =>
    transaction.resolve(() => pieces.map((piece) => textOf(transaction, record, piece)).join(""));
  const prefix = yield* expand(sequence.prefix);
  const suffix = yield* expand(sequence.suffix);
  yield* transaction.flush();
  for (;;) {
    const count = (yield* firstRow(NEXT, [record.entity, field.name, prefix]))?.[0];
    const number = prefix + String(count).padStart(sequence.width, "0") + suffix;
    // Two prefixes can spell one number: A1 with 1, and A with 11.
    if (!(yield* firstRow(matchingSql(record.entity, [field.name]), [number]))) return number;
  }
}

function textOf(transaction: Transaction, record: LiveRecord, piece: SequencePiece): string {
  if (piece.kind === "text") return piece.text;
  if (piece.kind === "value")
    return (transaction.evaluate(piece.rule, transaction.about(record)) as string | null) ?? "";
  return dateOfInstant(transaction.now, transaction.timeZone)?.slice(...DATE_PARTS[piece.part]) ?? "";
}
