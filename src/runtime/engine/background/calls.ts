import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue } from "../../../common/values/value.ts";
import type { Call, Entity, Model } from "../../../language/model/model.ts";
import { bind, rootScope } from "../../../language/rules/scope.ts";
import { checkpoint, execute, type Work } from "../../storage/database.ts";
import { noteCallSources } from "../erasure/calls.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { Transaction } from "../write/transaction.ts";
import { attachToCall } from "./attachments.ts";
import { type CallContent, contentOf } from "./call-content.ts";

const INSERT = `INSERT INTO _call (id, name, entity, record, queued_at, status, stage, due_at, tries, content)
  VALUES (?, ?, ?, ?, ?, 'waiting', 'send', ?, 0, ?)`;

export interface QueuedCall {
  readonly id: string;
  readonly name: string;
  readonly record: RecordValue | null;
  readonly content: CallContent;
}

/** The outbox is a table, so a call is sent only if, and only after, its write is committed. */
export function storeCall({ id, name, record, content }: QueuedCall, now: string): Work<void> {
  return execute(INSERT, [
    id,
    name,
    record?.entity ?? null,
    record?.id ?? null,
    now,
    now,
    JSON.stringify(content),
  ]);
}

/** Fixes the call's content as things are now, if its When holds. */
export function* queueCall(transaction: Transaction, call: Call, record: LiveRecord | null): Work<void> {
  // The record's version and updated_at are settled as it is stored.
  yield* transaction.flush();
  const subject = record?.deleted ? record.past : record;
  const scope = bind(bind(rootScope(transaction, null), "old", record?.past ?? null), "this", subject);
  const { when } = call;
  if (when && (yield* transaction.resolve(() => transaction.evaluate(when, scope))) !== true) return;
  const [content, reads] = yield* transaction.watchingReads(
    record,
    contentOf(transaction, call.delivery, scope, subject),
  );
  const id = transaction.runtime.newId();
  yield* storeCall({ id, name: call.name, record, content }, transaction.now);
  transaction.queuedCalls.push(id);
  yield* noteCallSources(id, reads);
  if (content.kind === "email") yield* attachToCall(id, content.attachments ?? []);
}

const callsOn = memoized((model: Model) =>
  memoized((entity: Entity) =>
    [...model.calls.values()].filter((call) => call.entity === entity.name && call.on.length > 0),
  ),
);

/** Queues the calls that have an On, for each record as the write leaves it. */
export function* queueCallsOnChanges(transaction: Transaction): Work<void> {
  for (const record of transaction.touched) {
    if (transaction.isDueToPause()) yield* checkpoint();
    const calls = callsOn(transaction.model)(record.definition);
    if (calls.length === 0 || (record.isNew && record.deleted) || !transaction.isChanged(record)) continue;
    const stored = record.isNew ? "create" : "update";
    for (const call of calls) {
      if (call.on.includes(record.deleted ? "delete" : stored)) yield* queueCall(transaction, call, record);
    }
  }
}
