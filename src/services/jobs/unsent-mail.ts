import type { Job } from "../../common/protocol/jobs.ts";
import { threadOf } from "../../language/model/threads.ts";
import {
  isReadable,
  type LiveRecord,
  readerVisibility,
  type UnitOfWork,
} from "../../runtime/engine/index.ts";
import { rows, type Work } from "../../runtime/storage/database.ts";
import { columnSql, tableSql } from "../../runtime/storage/schema/tables.ts";
import type { Jobs } from "./api.ts";
import { jobsOfRecord } from "./listing.ts";
import { withheldFrom } from "./withheld.ts";

/** The messages in a record's threads that the actor sees there, and that have a call which has not ended well. */
function* messagesWithOpenCalls(unitOfWork: UnitOfWork, record: LiveRecord): Work<LiveRecord[]> {
  const messages: LiveRecord[] = [];
  for (const entity of unitOfWork.model.entities.values()) {
    const thread = threadOf(entity);
    if (thread?.holder !== record.entity || !unitOfWork.access.mayRead(entity)) continue;
    const select = `SELECT id FROM ${tableSql(entity.name)} message WHERE ${columnSql("message", thread.link.name)} = ?
      AND EXISTS (SELECT 1 FROM _call WHERE _call.record = message.id AND _call.status <> 'done') ORDER BY id`;
    for (const [id] of yield* rows(select, [record.id])) {
      const message = unitOfWork.record(entity.name, id as string);
      const isShown = (): boolean =>
        isReadable(unitOfWork, message) && readerVisibility(unitOfWork).shows(message, thread.link.name);
      if (yield* unitOfWork.resolve(isShown)) messages.push(message);
    }
  }
  return messages;
}

/** Of each Email call of a record and of its threads' messages, the latest, unless it has gone. */
export function* unsentMail(unitOfWork: UnitOfWork, jobs: Jobs, record: LiveRecord): Work<Job[]> {
  const mails = [...unitOfWork.model.calls.values()].filter(({ delivery }) => delivery.kind === "email");
  if (mails.length === 0) return [];
  const withheld = yield* withheldFrom(unitOfWork);
  const unsent: Job[] = [];
  for (const { entity, id } of [record, ...(yield* messagesWithOpenCalls(unitOfWork, record))]) {
    const newestFirst = yield* jobsOfRecord(unitOfWork, jobs, withheld, entity, id);
    for (const { label } of mails) {
      const latest = newestFirst.find((job) => job.kind === "call" && job.label === label);
      if (latest && latest.status !== "done") unsent.push(latest);
    }
  }
  return unsent;
}
