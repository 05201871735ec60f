import type { Message } from "../../../common/i18n/server.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import { Problem } from "../problem.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { Transaction } from "./transaction.ts";

/** MAX_PARTS holds for all of a record's lists and levels together, however many writes built them. */
export function* checkPartCounts(transaction: Transaction): Work<void> {
  const grown = new Set<LiveRecord>();
  for (const record of transaction.touched) {
    if (transaction.isDueToPause()) yield* checkpoint();
    if (record.isNew && !record.deleted && record.definition.parent)
      grown.add(yield* transaction.resolve(() => wholeOf(transaction, record)));
  }
  const { maxParts } = transaction.model.limits;
  for (const whole of grown) {
    if ((yield* partsIn(transaction, whole)) <= maxParts) continue;
    const detail: Message = (t) => t.record.tooManyParts(whole.definition.label, maxParts);
    throw Problem.of("TOO_LARGE", detail);
  }
}

function wholeOf(transaction: Transaction, record: LiveRecord): LiveRecord {
  const parent = transaction.parentOf(record);
  return parent ? wholeOf(transaction, parent) : record;
}

function* partsIn(transaction: Transaction, record: LiveRecord): Work<number> {
  if (transaction.isDueToPause()) yield* checkpoint();
  let count = 0;
  for (const { name, type } of record.definition.fields.values()) {
    if (type.kind !== "parts") continue;
    for (const part of yield* transaction.resolve(() => transaction.partsOf(record, name)))
      count += 1 + (yield* partsIn(transaction, part));
  }
  return count;
}
