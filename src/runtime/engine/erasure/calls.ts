import type { Model } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { itemType } from "../../../language/rules/types.ts";
import { execute, rows, type Work } from "../../storage/database.ts";
import { releaseAttachments } from "./files.ts";

// A call that is still to be sent is sent, since it may be the one that tells another system of the erasure. So erasing
// only marks a call, and its content goes once it has ended.

const BATCH = 500;

export const ENDED_ERASED_CALLS = `SELECT DISTINCT call_id FROM _call_source JOIN _call ON id = call_id
  WHERE erased = 1 AND due_at IS NULL LIMIT ${BATCH}`;

/** `reads` has the names of the fields that the call's content was made from, by their record's id. */
export function* noteCallSources(call: string, reads: ReadonlyMap<string, ReadonlySet<string>>): Work<void> {
  for (const [record, fields] of reads)
    yield* execute("INSERT INTO _call_source VALUES (?, ?, ?, 0)", [record, call, [...fields].join(" ")]);
}

/**
 * The lists of records whose values a query returns, as `replies.body` does, with the names of the fields. A count or a
 * total is left out, since it may be of a whole table and quotes no record.
 */
export function projectionsOf(model: Model, node: Rule): { list: Rule; fields: string[] }[] {
  if (node.kind === "concatenate") return node.items.flatMap((item) => projectionsOf(model, item));
  const givesItems = node.type.kind === "list" || node.kind === "index" || node.kind === "item-at";
  if (!("list" in node) || !givesItems) return [];
  const { list } = node;
  const item = itemType(list.type);
  if (node.kind !== "map" || item.kind !== "record") return projectionsOf(model, list);
  const read = [...readsOf(model, node.body).fields].filter(([, entity]) => entity.name === item.entity);
  return [{ list, fields: read.map(([{ name }]) => name) }];
}

export function markCallsOf(record: string): Work<void> {
  return execute("UPDATE _call_source SET erased = 1 WHERE record = ?", [record]);
}

/** Marks the calls that read a field of the record which is not among those that are `kept`. */
export function* markCallsReading(record: string, kept: (field: string) => boolean): Work<void> {
  const sources = yield* rows("SELECT call_id, fields FROM _call_source WHERE record = ?", [record]);
  for (const [call, fields] of sources as [string, string][]) {
    if (fields === "" || fields.split(" ").every(kept)) continue;
    yield* execute("UPDATE _call_source SET erased = 1 WHERE record = ? AND call_id = ?", [record, call]);
  }
}

/** For Ninefold's own mails, which name a user by their address alone. */
export function markCallsHolding(record: string, text: string): Work<void> {
  const mark = `INSERT INTO _call_source SELECT CAST(? AS TEXT), id, '*', 1 FROM _call WHERE ${containsSql("lower(content)")}
    ON CONFLICT (record, call_id) DO UPDATE SET erased = 1`;
  return execute(mark, [record, text]);
}

/** Takes the text to look for. Unlike LIKE, it gives no character a meaning. */
export function containsSql(column: string): string {
  return `replace(${column}, ?, '') <> ${column}`;
}

/** Empties the marked calls that have ended, and removes their mail from the outbox. Their names, times and results stay. */
export function* emptyEndedCalls(): Work<void> {
  for (
    let ended = yield* rows(ENDED_ERASED_CALLS);
    ended.length > 0;
    ended = yield* rows(ENDED_ERASED_CALLS)
  ) {
    for (const call of ended) {
      yield* execute(
        "UPDATE _call SET stage = 'send', content = NULL, response = NULL, not_to = NULL WHERE id = ?",
        call,
      );
      yield* execute("UPDATE _try SET outcome = 'Erased.' WHERE job = ?", call);
      yield* execute("DELETE FROM _outbox WHERE call_id = ?", call);
      yield* releaseAttachments(call[0] as string);
      yield* execute("DELETE FROM _call_source WHERE call_id = ?", call);
    }
  }
}

/** The mail about a mention quotes the comment and the record's title, and links to the record. */
export function* removeMentionMail(record: string): Work<void> {
  // One that is under way may have been composed already, and reach the outbox after this write.
  const mark = `INSERT INTO _call_source SELECT _comment.record, _call.id, '*', 1 FROM _call, _comment
    WHERE _call.due_at IS NOT NULL AND _call.name = '_mention' AND _comment.record = ?
      AND replace(_call.content, _comment.id, '') <> _call.content
    ON CONFLICT (record, call_id) DO UPDATE SET erased = 1`;
  yield* execute(mark, [record]);
  yield* execute(`DELETE FROM _outbox WHERE ${containsSql("body")}`, [record]);
}
